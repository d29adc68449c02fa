//! What a run records of its corpus: the files, the columns and their roles.

use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::leave::Leave;
use super::location::Location;
use super::names::{is_path, simplify};
use super::spans::{Labels, Scheme};
use super::table::{Charset, Format};
use super::utterance::Utterance;

/// A corpus's shape, as a run stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub format: Format,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leave: Option<Leave>,
    /// Empty for one file that has all the columns. Otherwise `format` and `charset` are the first one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileLayout>,
}

/// What it takes to write one of a corpus's files again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileLayout {
    /// Its path in the corpus's folder. Empty if the corpus is this one file.
    pub name: String,
    /// The position of its last row, or of the last row before it.
    pub end: u64,
    pub format: Format,
    pub charset: Charset,
    pub columns: Vec<String>,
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
    pub fn location(&self, part: Option<&str>) -> Location {
        let name = part.filter(|part| !part.is_empty()).unwrap_or(&self.text[0]);
        Some(name)
            .filter(|name| self.is_path(name))
            .and_then(Location::parse)
            .unwrap_or_else(|| Location::default().key(name))
    }

    /// The spans of a text, if it has any. `row` is JSON.
    pub fn labels(&self, row: &str, part: Option<&str>) -> Result<Option<Labels>, String> {
        let Some(scheme) = &self.spans else { return Ok(None) };
        scheme.read(&serde_json::from_str(row).map_err(|cause| cause.to_string())?, &self.location(part), &self.text[0])
    }

    /// Whether it was given as a folder, or as several files.
    pub fn is_folder(&self) -> bool {
        self.files.first().is_some_and(|file| !file.name.is_empty())
    }

    pub fn each_file(&self) -> Vec<FileLayout> {
        let (format, charset, columns) = (self.format.clone(), self.charset.clone(), self.columns.clone());
        if self.files.is_empty() {
            vec![FileLayout { name: String::new(), end: u64::MAX, format, charset, columns }]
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
        let own = Some(&self.format).filter(|_| self.files.is_empty());
        own.into_iter().chain(self.files.iter().map(|file| &file.format)).filter_map(Format::copy)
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
        exact.or_else(|| self.columns.iter().find(|column| simplify(column) == simplify(name)))
    }
}
