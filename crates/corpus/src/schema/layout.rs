//! What a run records of its corpus: the files, the columns and their roles.

use std::ops::Not;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::io::encoding::Charset;
use crate::row::fields::Fields;
use crate::row::location::Location;
use crate::row::names::{is_path, is_same_name, simplify};
use crate::schema::dialect::{Dialect, Quoting};
use crate::schema::leave::Leave;
use crate::schema::patterns::Patterns;
use crate::schema::utterance::Utterance;
use crate::spans::Scheme;

/// A corpus's shape, as a run stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layout {
    pub format: Dialect,
    pub charset: Charset,
    pub columns: Vec<String>,
    /// One column or JSONPath, or more.
    pub text: Vec<String>,
    pub id: Option<String>,
    pub audio: Option<String>,
    pub transcript: Option<String>,
    /// What to say in place of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spoken: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spans: Option<Scheme>,
    /// Whether its labels are to be copied as they are, though they may be spans.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub ignores_labels: bool,
    /// The marks within a text that are not spoken.
    #[serde(default, skip_serializing_if = "Patterns::is_empty")]
    pub protect: Patterns,
    /// Whether a row's texts are one utterance. Its part is then their names, as a JSON list.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub together: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leave: Option<Leave>,
    /// Empty for one file that has all the columns. Otherwise `format` and `charset` are the first one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileLayout>,
    /// The other files of its folder, such as a README. They are only copied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<FileLayout>,
    /// The hash of an xlsx file, under which its copy is stored. Older runs have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workbook: Option<String>,
}

/// What it takes to write one of a corpus's files again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileLayout {
    /// Its path in the corpus's folder. Empty if the corpus is this one file.
    pub name: String,
    /// The bytes of that path, if they are not UTF-8. `name` then has each stray byte as in `%A4`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raw_name: Vec<u8>,
    /// The position of its last row, or of the last row before it.
    pub end: u64,
    pub format: Dialect,
    pub charset: Charset,
    pub columns: Vec<String>,
    /// The hash of an xlsx file, under which its copy is stored. Older runs have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workbook: Option<String>,
}

/// A workbook's hash is stored beside its dialect, and any other within it.
fn copy_of<'a>(dialect: &'a Dialect, workbook: &'a Option<String>) -> Option<&'a str> {
    dialect.copy().or(workbook.as_deref())
}

impl FileLayout {
    /// The hash of its copy, if it is stored whole.
    pub fn copy(&self) -> Option<&str> {
        copy_of(&self.format, &self.workbook)
    }

    /// Its path in the corpus's folder.
    pub fn path(&self) -> PathBuf {
        #[cfg(unix)]
        if !self.raw_name.is_empty() {
            return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&self.raw_name).into();
        }
        self.name.clone().into()
    }
}

/// Equal where the same bytes give the same rows. So what only serves to write a file back does not count: an older run
/// lacks it, and must still match.
impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        let as_read = |layout: &Self| {
            let mut layout = Self { extras: Vec::new(), ..layout.clone() };
            let files = layout.files.iter_mut().map(|file| (&mut file.format, &mut file.workbook));
            for (dialect, workbook) in files.chain([(&mut layout.format, &mut layout.workbook)]) {
                *workbook = None;
                if let Dialect::Csv { unnamed, .. } = dialect {
                    unnamed.clear();
                }
                if let Dialect::Csv { quoting: quoting @ Quoting::Unused, .. } = dialect {
                    *quoting = Quoting::Csv;
                }
            }
            serde_json::json!(layout)
        };
        as_read(self) == as_read(other)
    }
}

impl Layout {
    pub fn is_path(&self, name: &str) -> bool {
        is_path(name, &self.columns)
    }

    /// Whether a row may have several texts, so that each needs a name.
    pub fn has_parts(&self) -> bool {
        self.text.len() > 1 || self.text.iter().any(|name| self.is_path(name))
    }

    /// Where the text of this name is in its row.
    fn location(&self, part: Option<&str>) -> Location {
        let name = part.filter(|part| !part.is_empty()).unwrap_or(&self.text[0]);
        Some(name)
            .filter(|name| self.is_path(name))
            .and_then(Location::parse)
            .unwrap_or_else(|| Location::default().key(name))
    }

    /// The names of the texts that the utterance of this name speaks.
    pub fn names(&self, part: &str) -> Vec<String> {
        let several = self.together.then(|| serde_json::from_str(part).ok()).flatten();
        several.filter(|names: &Vec<_>| !names.is_empty()).unwrap_or_else(|| vec![part.into()])
    }

    /// Where those are in its row.
    pub fn locations(&self, part: Option<&str>) -> Vec<Location> {
        self.names(part.unwrap_or_default()).iter().map(|name| self.location(Some(name))).collect()
    }

    /// Whether each utterance is just its cell, with no spans.
    pub fn is_plain(&self) -> bool {
        self.spans.is_none() && self.protect.is_empty() && !self.together
    }

    /// Whether some row may have no take.
    pub fn may_leave(&self) -> bool {
        self.leave.is_some() || self.has_parts() || !self.is_plain()
    }

    /// Whether a text is left as written, where its row has more to it. So one with nothing to say costs no row.
    pub fn leaves_among_others(&self, text: &str) -> bool {
        !text.contains(char::is_alphanumeric) || self.leave.as_ref().is_some_and(|leave| leave.leaves(text))
    }

    /// The columns that have a role other than text.
    pub fn other_roles(&self) -> Vec<&String> {
        [&self.id, &self.audio, &self.transcript, &self.spoken].into_iter().flatten().collect()
    }

    /// Whether it was given as a folder, or as several files.
    pub fn is_folder(&self) -> bool {
        self.files.first().is_some_and(|file| !file.name.is_empty())
    }

    pub fn each_file(&self) -> Vec<FileLayout> {
        let (format, charset, columns) = (self.format.clone(), self.charset.clone(), self.columns.clone());
        if self.files.is_empty() {
            let (name, raw_name, workbook) = (String::new(), Vec::new(), self.workbook.clone());
            vec![FileLayout { name, raw_name, end: u64::MAX, format, charset, columns, workbook }]
        } else {
            self.files.clone()
        }
    }

    /// The name of the file that has the row at this position.
    pub fn file_name(&self, position: u64) -> &str {
        self.files.get(self.files.partition_point(|file| file.end < position)).map_or("", |file| &file.name)
    }

    /// The hashes of the files that are stored whole.
    pub fn copies(&self) -> impl Iterator<Item = &str> {
        let own = copy_of(&self.format, &self.workbook).filter(|_| self.files.is_empty());
        own.into_iter().chain(self.files.iter().chain(&self.extras).filter_map(FileLayout::copy))
    }

    /// The columns that an export does not already give under the same name.
    pub fn own_columns(&self) -> impl Iterator<Item = &String> {
        let text = self.text.first().filter(|_| !self.has_parts());
        let given = [(text, "text"), (self.id.as_ref(), "id"), (self.transcript.as_ref(), "asr_text")];
        self.columns.iter().filter(move |column| {
            !given.iter().any(|(role, name)| *role == Some(column) && simplify(column) == simplify(name))
        })
    }

    /// What a voice is given for this utterance.
    pub fn to_say(&self, utterance: &Utterance) -> String {
        let spoken = self.spoken.as_ref().map(|column| Fields::from_json(&utterance.fields).text(column));
        spoken.filter(|spoken| !spoken.trim().is_empty()).unwrap_or_else(|| utterance.text.clone())
    }

    /// The column that a user means by `name`.
    pub fn column(&self, name: &str) -> Option<&String> {
        let exact = self.columns.iter().find(|column| *column == name);
        exact.or_else(|| self.columns.iter().find(|column| is_same_name(column, name)))
    }
}
