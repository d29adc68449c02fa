//! Which column holds the text, the id and the recording.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::table::Format;

/// A role's flag, then the names that it is found by. The first name wins over the others.
struct Role(&'static str, &'static [&'static str]);

const TEXT: Role = Role(
    "--text-column",
    &["text", "sentence", "original_text", "clean_text", "reference", "ref", "utterance", "文本", "句子"],
);
const ID: Role = Role("--id-column", &["id", "sample_id", "utt_id", "utterance_id", "編號"]);
const AUDIO: Role = Role("--audio-column", &["audio", "audio_filepath", "audio_path"]);

/// The columns that the user named. Those left out are looked for under their usual names.
#[derive(Debug, Clone, Default)]
pub struct Wanted {
    pub text: Option<String>,
    pub id: Option<String>,
    pub audio: Option<String>,
}

/// A corpus file's shape, as a run stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layout {
    pub format: Format,
    pub columns: Vec<String>,
    pub text: String,
    pub id: Option<String>,
    pub audio: Option<String>,
}

impl Wanted {
    pub fn is_header(&self, cells: &[String]) -> bool {
        !matches!(TEXT.find(self.text.as_deref(), cells), Ok(None) | Err(Miss::Absent(_)))
    }

    pub fn assign(&self, format: Format, columns: Vec<String>) -> Result<Layout, String> {
        let find = |role: &Role, name: &Option<String>| {
            role.find(name.as_deref(), &columns).map_err(|miss| miss.explain(role, &columns))
        };
        let text = find(&TEXT, &self.text)?.ok_or_else(|| Miss::Absent("text".into()).explain(&TEXT, &columns))?;
        Ok(Layout { text, id: find(&ID, &self.id)?, audio: find(&AUDIO, &self.audio)?, format, columns })
    }
}

impl Layout {
    /// The columns that an export does not already give under the same name.
    pub fn own_columns(&self) -> impl Iterator<Item = &String> {
        let given = |column: &String, role: Option<&String>, name| role == Some(column) && simplify(column) == name;
        self.columns
            .iter()
            .filter(move |column| !given(column, Some(&self.text), "text") && !given(column, self.id.as_ref(), "id"))
    }
}

enum Miss {
    Absent(String),
    Several(Vec<String>),
}

impl Miss {
    fn explain(self, role: &Role, columns: &[String]) -> String {
        match self {
            Self::Absent(name) => {
                format!("it has no column {name:?}, only {columns:?}; name the right one with {}", role.0)
            }
            Self::Several(names) => {
                format!("any of the columns {names:?} could be the {}; name one with {}", role.1[0], role.0)
            }
        }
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
