//! Kaldi's `text` file: an id, white space, and the rest of the line.

mod folder;

use crate::formats::support::format::Format;
use crate::formats::support::lines::{Lines, text_on_one_line};
use crate::formats::txt::id_and_text;
use crate::io::error::Result;
use crate::io::spool::Spool;
use crate::io::text::lines;
use crate::row::fields::Fields;
use crate::schema::table::Table;
pub use folder::{COMPANIONS, RECORDINGS, TEXT, is_split, join};

pub const KALDI: Format = Format {
    write: Some(|out, shape| Ok(Lines::new(out, &shape.charset, |_, row| Ok(line(row))))),
    copy_endings: Some(|_| &["csv"]),
    is_extensible: false,
    ..Format::new("kaldi", &[], |text, _| read(text))
};

pub fn read(text: &Spool) -> Result<Table> {
    id_and_text(text, ' ')
}

/// Whether each line begins with what may be an id.
pub fn has_ids(text: &Spool) -> Result<bool> {
    let is_no_word = |id: &str| id.is_ascii() && id.contains(|c: char| c.is_ascii_digit() || matches!(c, '_' | '-'));
    let has_id = |line: &str| line.split_whitespace().next().is_some_and(is_no_word);
    Ok(lines(text).try_fold(true, |all, line| line.map(|(_, line)| all && has_id(&line)))?)
}

fn line(row: &Fields) -> String {
    format!("{} {}\n", row.text("id"), text_on_one_line(row))
}
