//! Which column holds the text, the id and the recording.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::error::{ReadError, Result};
use super::fields::Fields;
use super::options::{Embedded, ReadOptions};
use super::table::{Charset, Format, Table};
use super::utterance::Utterance;

pub const NAME_THE_COLUMNS: &str =
    "if the file has no header, name all its columns with `ReadOptions::columns`, such as id,text";

/// A role's option, then the names that it is found by. The first name wins over the others.
struct Role(&'static str, &'static [&'static str]);

const TEXT: Role = Role(
    "`ReadOptions::text_columns`",
    &["text", "sentence", "original_text", "clean_text", "reference", "ref", "utterance", "文本", "句子"],
);
const ID: Role = Role("`ReadOptions::id_column`", &["id", "sample_id", "utt_id", "utterance_id", "編號"]);
const TRANSCRIPT: Role =
    Role("`ReadOptions::asr_column`", &["asr_text", "pred_text", "hypothesis", "hyp", "prediction", "asr", "辨識結果"]);
const AUDIO: Role = Role("`ReadOptions::audio_column`", &["audio", "audio_filepath", "audio_path"]);

const SPOKEN: Role = Role("", &["spoken"]);

impl Embedded {
    /// The text in a cell of `column`, which is all of it unless one of `known` is that column.
    pub fn extract(known: &[Self], column: &str, cell: String) -> Option<String> {
        match known.iter().find(|embedded| simplify(embedded.column) == simplify(column)) {
            Some(embedded) => Some(cell[(embedded.span)(&cell)?].to_owned()),
            None => Some(cell),
        }
    }

    fn find(known: &[Self], columns: &[String], taken: &[String]) -> Option<String> {
        let free = || columns.iter().filter(|column| !taken.contains(column));
        known.iter().find_map(|embedded| free().find(|column| simplify(column) == simplify(embedded.column))).cloned()
    }
}

/// A corpus file's shape, as a run stores it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub format: Format,
    pub charset: Charset,
    pub columns: Vec<String>,
    /// One column or more.
    pub text: Vec<String>,
    pub id: Option<String>,
    pub audio: Option<String>,
    pub transcript: Option<String>,
    /// What to say in place of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spoken: Option<String>,
}

impl ReadOptions {
    pub(super) fn is_header(&self, cells: &[String]) -> bool {
        !matches!(TEXT.find(self.text_columns.first().map(String::as_str), cells), Ok(None) | Err(Miss::Absent(_)))
            || self.text_columns.is_empty() && Embedded::find(self.embedded_texts, cells, &[]).is_some()
    }

    /// Columns that are not named are looked for under their usual names.
    pub(super) fn assign(&self, table: &Table) -> Result<Layout> {
        let columns = &table.columns;
        let find = |role: &Role, name: Option<&String>| {
            role.find(name.map(String::as_str), columns).map_err(|miss| miss.explain(role, columns))
        };
        let need = |role: &Role, name, embedded, taken: &[String]| {
            let found = find(role, name)?.or_else(|| Embedded::find(embedded, columns, taken));
            found.ok_or_else(|| Miss::Absent(role.1[0].into()).explain(role, columns))
        };
        let text = match self.text_columns.as_slice() {
            [] => vec![need(&TEXT, None, self.embedded_texts, &[])?],
            names => names.iter().map(|name| need(&TEXT, Some(name), &[], &[])).collect::<Result<_, _>>()?,
        };
        let transcript = self
            .is_pairs
            .then(|| need(&TRANSCRIPT, self.asr_column.as_ref(), self.embedded_transcripts, &text))
            .transpose()?;
        let audio = if transcript.is_some() { None } else { find(&AUDIO, self.audio_column.as_ref())? };
        let spoken =
            SPOKEN.find(None, columns).ok().flatten().filter(|column| transcript.is_none() && !text.contains(column));
        if let Some(column) = transcript.as_ref().or(audio.as_ref()).or(spoken.as_ref()).filter(|_| text.len() > 1) {
            return Err(format!(
                "the one column {column:?} cannot go with several text columns; name just one with `ReadOptions::text_columns`"
            ).into());
        }
        let used: Vec<_> = text.iter().chain(&transcript).collect();
        if let Some((_, column)) = used.iter().enumerate().find(|(index, column)| used[..*index].contains(column)) {
            return Err(format!("the column {column:?} is named twice").into());
        }
        let (format, charset, id) = (table.format.clone(), table.charset.clone(), find(&ID, self.id_column.as_ref())?);
        Ok(Layout { format, charset, columns: columns.clone(), text, id, audio, transcript, spoken })
    }
}

impl Layout {
    /// The columns that an export does not already give under the same name.
    pub fn own_columns(&self) -> impl Iterator<Item = &String> {
        let text = self.text.first().filter(|_| self.text.len() == 1);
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

enum Miss {
    Absent(String),
    Several(Vec<String>),
}

impl Miss {
    fn explain(self, role: &Role, columns: &[String]) -> ReadError {
        let error = if role.0 == TEXT.0 { ReadError::NoTextColumn } else { ReadError::Refused };
        error(match self {
            Self::Absent(name) => {
                let other = if role.0 == TEXT.0 { format!(", or {NAME_THE_COLUMNS}") } else { String::new() };
                format!("it has no column {name:?}, only {columns:?}; name the right one with {}{other}", role.0)
            }
            Self::Several(names) => {
                format!("any of the columns {names:?} could be the {}; name one with {}", role.1[0], role.0)
            }
        })
    }
}

impl Role {
    fn find(&self, named: Option<&str>, columns: &[String]) -> Result<Option<String>, Miss> {
        let first = named.unwrap_or(self.1[0]);
        if columns.iter().any(|column| column == first) {
            return Ok(Some(first.into()));
        }
        let like = |names: &[&str]| -> Vec<String> {
            columns
                .iter()
                .filter(|column| names.iter().any(|name| simplify(name) == simplify(column)))
                .cloned()
                .collect()
        };
        let mut found = like(&[first]);
        if found.is_empty() && named.is_none() {
            found = like(self.1);
            // A name that says `clean` leaves no doubt.
            if let Some(clean) = found.iter().position(|column| simplify(column).starts_with("clean")) {
                found = vec![found.swap_remove(clean)];
            }
        }
        match found.len() {
            0 if named.is_some() => Err(Miss::Absent(first.into())),
            0 | 1 => Ok(found.pop()),
            _ => Err(Miss::Several(found)),
        }
    }
}

/// ` Sample ID ` and `sample_id` are the same name.
fn simplify(name: &str) -> String {
    name.nfkc()
        .filter(|&c| !c.is_whitespace() && !matches!(c, '_' | '-' | '"' | '\u{FEFF}' | '\u{200B}'))
        .flat_map(char::to_lowercase)
        .collect()
}
