//! Which column holds the text, the id and the recording.

use mishear_base::Message;
use mishear_base::Remedy;
use mishear_base::Remedy::{ReadAsrColumn, ReadAudioColumn, ReadColumns, ReadIdColumn, ReadTextColumns};
use mishear_base::message;

use crate::io::error::Advice;
use crate::io::error::{ReadError, Result};
use crate::row::names::{is_path, is_same_name, simplify};
use crate::schema::dialect::Dialect;
use crate::schema::layout::Layout;
use crate::schema::leave::Leave;
use crate::schema::options::{Embedded, ReadOptions};
use crate::schema::table::Table;
use crate::spans::{Scheme, TOKEN_COLUMNS};

pub const NAME_THE_COLUMNS: Advice =
    Advice("if the file has no header, name all its columns with ", ReadColumns, ", such as id,text");

/// A role's option, then the names that it is found by. The first name wins over the others.
struct Role(Remedy, &'static [&'static str]);

const TEXT: Role = Role(
    ReadTextColumns,
    &["text", "sentence", "original_text", "clean_text", "reference", "ref", "utterance", "文本", "句子"],
);
const ID: Role = Role(ReadIdColumn, &["id", "sample_id", "utt_id", "utterance_id", "編號"]);
const TRANSCRIPT: Role =
    Role(ReadAsrColumn, &["asr_text", "pred_text", "hypothesis", "hyp", "prediction", "asr", "辨識結果"]);
const AUDIO: Role = Role(ReadAudioColumn, &["audio", "audio_filepath", "audio_path"]);

/// No option names another column for this.
const SPOKEN: &[&str] = &["spoken"];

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

/// Whether the user has asked for no column in this role.
fn is_none(name: &Option<String>, columns: &[String]) -> bool {
    name.as_ref().is_some_and(|name| name == "none" && !columns.contains(name))
}

impl ReadOptions {
    pub(crate) fn is_header(&self, cells: &[String]) -> bool {
        !matches!(TEXT.find(self.text_columns.first().map(String::as_str), cells), Ok(None) | Err(Miss::Absent(_)))
            || self.text_columns.is_empty() && Embedded::find(self.embedded_texts, cells, &[]).is_some()
    }

    /// Columns that are not named are looked for under their usual names.
    pub(crate) fn assign(&self, table: &Table) -> Result<Layout> {
        let columns = &table.columns;
        let find =
            |role: &Role, name: Option<&str>| role.find(name, columns).map_err(|miss| miss.explain(role, columns));
        let need = |role: &Role, name, embedded, taken: &[String]| {
            let found = find(role, name)?.or_else(|| Embedded::find(embedded, columns, taken));
            found.ok_or_else(|| Miss::Absent(role.1[0].into()).explain(role, columns))
        };
        let ignores_labels = self.spans.as_deref() == Some(Scheme::NONE);
        let spans = self.spans.as_deref().filter(|_| !ignores_labels).map(Scheme::parse).transpose()?;
        let among = |names: &[&str]| names.iter().find_map(|name| columns.iter().find(|own| is_same_name(own, name)));
        let has_no_text = matches!(TEXT.find(None, columns), Ok(None));
        let usual = among(spans.as_ref().map_or(&[], Scheme::usual_texts));
        let usual = usual.or_else(|| among(&TOKEN_COLUMNS[..1]).filter(|_| has_no_text));
        let named = |name| if is_path(name, columns) { Ok(name.to_owned()) } else { need(&TEXT, Some(name), &[], &[]) };
        let text = match (self.text_columns.as_slice(), usual) {
            _ if !table.paths.is_empty() => table.paths.clone(),
            ([], Some(usual)) => vec![usual.into()],
            ([], None) => vec![need(&TEXT, None, self.embedded_texts, &[])?],
            (names, _) => names.iter().map(|name| named(name)).collect::<Result<_, _>>()?,
        };
        let is_several = text.len() > 1 || is_path(&text[0], columns);
        let transcript = self
            .is_pairs
            .then(|| need(&TRANSCRIPT, self.asr_column.as_deref(), self.embedded_transcripts, &text))
            .transpose()?;
        let is_heard = transcript.is_none() && !is_none(&self.audio_column, columns);
        let audio = if is_heard { find(&AUDIO, self.audio_column.as_deref())? } else { None };
        let spoken = find_column(SPOKEN, None, columns)
            .ok()
            .flatten()
            .filter(|column| transcript.is_none() && !text.contains(column));
        if let Some(column) = transcript.as_ref().or(audio.as_ref()).or(spoken.as_ref()).filter(|_| is_several) {
            return Err(message!(
                "the one column {column:?} cannot go with several text columns, or with a path; name just one with {ReadTextColumns}"
            ).into());
        }
        let used: Vec<_> = text.iter().chain(&transcript).collect();
        if let Some((_, column)) = used.iter().enumerate().find(|(index, column)| used[..*index].contains(column)) {
            return Err(format!("the column {column:?} is named twice").into());
        }
        let id = if is_none(&self.id_column, columns) { None } else { find(&ID, self.id_column.as_deref())? };
        Ok(Layout {
            format: table.format.clone(),
            charset: table.charset.clone(),
            columns: columns.clone(),
            text,
            id,
            audio,
            transcript,
            spoken,
            spans,
            ignores_labels,
            protect: Default::default(),
            together: self.together && is_several,
            leave: Leave::of(self)?,
            files: Vec::new(),
            extras: Vec::new(),
            workbook: table.workbook.clone(),
        })
    }

    pub(crate) fn id_column_among(&self, columns: &[String]) -> Option<String> {
        ID.find(self.id_column.as_deref(), columns).ok().flatten()
    }

    pub(crate) fn audio_column_among(&self, columns: &[String]) -> Option<String> {
        AUDIO.find(self.audio_column.as_deref(), columns).ok().flatten().filter(|_| !self.is_pairs)
    }

    /// Whether a column may be taken for recordings because of what its cells hold.
    pub(crate) fn looks_for_audio(&self) -> bool {
        !self.is_pairs && self.audio_column.is_none()
    }

    /// Whether it has no rows. One whose only line is no header may have a row, and lack a header.
    pub(crate) fn finds_empty(&self, table: &Table) -> bool {
        let has_schema = matches!(table.format, Dialect::Parquet { .. });
        table.rows.len() == 0 && (has_schema || table.columns.is_empty() || self.is_header(&table.columns))
    }

    /// In a file that has only transcripts, they may be called the text.
    pub(crate) fn transcript_column_among(&self, columns: &[String]) -> Result<String, Message> {
        let found = TRANSCRIPT.find(self.asr_column.as_deref(), columns).and_then(|found| match found {
            None => TEXT.find(None, columns)?.ok_or(Miss::Absent(TRANSCRIPT.1[0].into())),
            Some(found) => Ok(found),
        });
        found.map_err(|miss| miss.cause(&TRANSCRIPT, columns))
    }
}

enum Miss {
    Absent(String),
    Several(Vec<String>),
}

impl Miss {
    fn explain(self, role: &Role, columns: &[String]) -> ReadError {
        let error = if role.0 == TEXT.0 { ReadError::NoTextColumn } else { ReadError::Refused };
        error(self.cause(role, columns))
    }

    fn cause(self, role: &Role, columns: &[String]) -> Message {
        match self {
            Self::Absent(name) => {
                let other = if role.0 == TEXT.0 { message!(", or {NAME_THE_COLUMNS}") } else { Message::default() };
                message!("it has no column {name:?}, only {columns:?}; name the right one with {}{other}", role.0)
            }
            Self::Several(names) => {
                message!("any of the columns {names:?} could be the {}; name one with {}", role.1[0], role.0)
            }
        }
    }
}

impl Role {
    fn find(&self, named: Option<&str>, columns: &[String]) -> Result<Option<String>, Miss> {
        find_column(self.1, named, columns)
    }
}

fn find_column(usual: &[&str], named: Option<&str>, columns: &[String]) -> Result<Option<String>, Miss> {
    let first = named.unwrap_or(usual[0]);
    if columns.iter().any(|column| column == first) {
        return Ok(Some(first.into()));
    }
    let like = |names: &[&str]| -> Vec<String> {
        columns.iter().filter(|column| names.iter().any(|name| simplify(name) == simplify(column))).cloned().collect()
    };
    let mut found = like(&[first]);
    if found.is_empty() && named.is_none() {
        found = like(usual);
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
