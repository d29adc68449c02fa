//! Which column holds recordings, where none is named or called `audio`. Its name alone does not tell: a text corpus may
//! have a `path` too.

use std::path::Path;

use mishear_base::Message;
use mishear_base::Remedy::{ReadAudioColumn, ReadAudioColumnNone};
use mishear_base::message;

use crate::io::error::Advice;
use crate::io::error::Result;
use crate::row::fields::Fields;
use crate::row::names::simplify;
use crate::schema::recording::{locate, path_in};
use crate::schema::table::Table;

pub const SPEAK_THEM: Advice = Advice("pass ", ReadAudioColumnNone, " to speak every row");

/// With those that cannot be decoded, whose rows must fail and not be spoken.
pub const EXTENSIONS: [&str; 16] = [
    "wav", "wave", "mp3", "flac", "ogg", "oga", "opus", "m4a", "aac", "wma", "webm", "sph", "aif", "aiff", "amr", "pcm",
];
/// A usual name is one of the first, one of the second, or both.
const SOUNDS: [&str; 10] = ["", "audio", "wav", "mp3", "speech", "sound", "recording", "clip", "音檔", "錄音"];
const FILES: [&str; 8] = ["", "file", "filename", "filepath", "path", "檔名", "檔案", "路徑"];
/// How many cells tell what a column holds.
const SAMPLE: usize = 100;

pub enum Found {
    Nothing,
    /// With why it cannot be used, if none of its files is there.
    Column(String, Option<Message>),
    /// Why the rows can be neither transcribed nor spoken.
    Doubt(Message),
}

/// `folder` is the file's. `taken` are the columns that have another role.
pub fn find(table: &Table, folder: &Path, taken: &[String]) -> Result<Found> {
    let held = table.recordings.as_ref().map(|recordings| &recordings.column);
    let free = Vec::from_iter(table.columns.iter().filter(|column| !taken.contains(column)));
    let (mut usual, mut others) = (Vec::new(), Vec::new());
    for (column, sample) in free.iter().copied().zip(samples(table, &free)?) {
        let names_audio = sample.names.iter().filter(|name| is_audio(name)).count() * 2 >= sample.names.len().max(1);
        let is_known = held == Some(column) || table.audio_columns.contains(column);
        if is_known || names_audio && (is_usual(column) || sample.is_of_the_hub) {
            usual.push((column, sample));
        } else if names_audio
            && (hints_at_files(column) || sample.names.iter().any(|name| locate(folder, column, name).is_some()))
        {
            others.push(column);
        }
    }
    let name_it = message!("name the one to transcribe with {ReadAudioColumn}");
    Ok(match &usual[..] {
        [] if others.is_empty() => Found::Nothing,
        [] => Found::Doubt(message!("the columns {others:?} name audio files; {name_it}, or {SPEAK_THEM}")),
        [(column, _)] if held == Some(column) && table.holds_recordings() => Found::Column((*column).clone(), None),
        [(column, sample)] => match sample.names.first() {
            None => Found::Nothing,
            Some(_) if any_is_there(table, folder, column)? => Found::Column((*column).clone(), None),
            Some(first) => Found::Column(
                (*column).clone(),
                Some(message!(
                    "its column {column:?} names recordings, such as {first}, but none is found from its folder or in clips/ there; \
                 put them there, or {SPEAK_THEM}"
                )),
            ),
        },
        // The Hub's speech sets often have a path beside the recording itself.
        _ if let Some(column) = held.filter(|_| table.holds_recordings() && table.audio_columns.len() == 1) => {
            Found::Column(column.clone(), None)
        }
        several => {
            let names = Vec::from_iter(several.iter().map(|(column, _)| column));
            Found::Doubt(message!("each of the columns {names:?} has recordings; {name_it}, or {SPEAK_THEM}"))
        }
    })
}

#[derive(Default, Clone)]
struct Sample {
    /// Its first cells that are not empty.
    names: Vec<String>,
    /// Whether those are objects with a `path`.
    is_of_the_hub: bool,
}

/// A column with a usual name is followed past any number of empty cells.
fn samples(table: &Table, columns: &[&String]) -> Result<Vec<Sample>> {
    let mut samples = vec![Sample::default(); columns.len()];
    let mut open = Vec::from_iter(0..columns.len());
    for index in 0..table.rows.len() {
        if index == SAMPLE {
            open.retain(|&column| is_usual(columns[column]) || table.audio_columns.contains(columns[column]));
        }
        open.retain(|&column| samples[column].names.len() < SAMPLE);
        if open.is_empty() {
            break;
        }
        let fields = Fields::from_json(&table.rows.get(index)?.json);
        let cells = fields.by_name();
        for &column in &open {
            let Some(cell) = cells.get(columns[column].as_str()) else { continue };
            if let Some(mut name) = path_in(cell).filter(|name| !name.is_empty()) {
                // No file's name is longer.
                name.truncate(name.floor_char_boundary(4096));
                samples[column].is_of_the_hub = cell.is_nested();
                samples[column].names.push(name);
            }
        }
    }
    Ok(samples)
}

fn any_is_there(table: &Table, folder: &Path, column: &str) -> Result<bool> {
    for index in 0..table.rows.len() {
        let name = Fields::from_json(&table.rows.get(index)?.json).get(column).and_then(path_in);
        if name.is_some_and(|name| locate(folder, column, &name).is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_usual(column: &str) -> bool {
    let name = simplify(column);
    !name.is_empty() && SOUNDS.iter().filter_map(|sound| name.strip_prefix(sound)).any(|rest| FILES.contains(&rest))
}

/// As `audio_url` and `rel_path` do.
fn hints_at_files(column: &str) -> bool {
    let name = simplify(column);
    SOUNDS.iter().chain(&FILES).any(|word| !word.is_empty() && name.contains(word))
}

pub fn is_audio(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
}
