//! A Kaldi data folder: its `text`, joined with the files that say where each recording is and who speaks.

use std::collections::HashMap;
use std::path::Path;

use mishear_base::files;
use mishear_base::message;

use crate::io::error::{ReadError, Result};
use crate::row::fields::Fields;
use crate::row::store::{Row, RowStore};
use crate::schema::recording::CHANNEL;
use crate::schema::table::Table;

pub const TEXT: &str = "text";
pub const RECORDINGS: &str = "wav.scp";
/// The files that go with a noisy copy of `text`.
pub const COMPANIONS: [&str; 8] =
    [RECORDINGS, "segments", "utt2spk", "spk2utt", "spk2gender", "utt2dur", "reco2dur", "reco2file_and_channel"];

/// Whether a folder is one that Kaldi's `split_data.sh` made: `split4` or `split4utt`, with its parent's rows again.
pub fn is_split(folder: &Path) -> bool {
    let rest = folder.file_name().and_then(|name| name.to_str()?.strip_prefix("split")).unwrap_or_default();
    let unit = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    unit.len() < rest.len()
        && ["", "utt", "reco"].contains(&unit)
        && [TEXT, RECORDINGS].iter().any(|name| folder.with_file_name(name).is_file())
}

/// Adds the columns that a NeMo manifest has, and the speaker as `voice`.
pub fn join(mut table: Table, folder: &Path) -> Result<Table> {
    let read = |name| entries(&folder.join(name));
    let (recordings, segments, speakers) = (read(RECORDINGS)?.unwrap_or_default(), read("segments")?, read("utt2spk")?);
    let add = |fields: &mut Fields| -> Result<(), String> {
        let mut id = fields.text("id");
        speakers.iter().filter_map(|speakers| speakers.get(&id)).for_each(|speaker| fields.push("voice", speaker));
        if let Some(segments) = &segments {
            let segment = segments.get(&id).ok_or("its id is not in segments")?;
            let parts = Vec::from_iter(segment.split_whitespace());
            let ([recording, start, end] | [recording, start, end, _]) = parts[..] else {
                return Err(format!(
                    "its segment {segment:?} is not a recording, a start, an end and perhaps a channel"
                ));
            };
            let (Ok(start), Ok(end)) = (start.parse::<f64>(), end.parse::<f64>()) else {
                return Err(format!("its segment {segment:?} has a time that is no number"));
            };
            if (0.0..=start).contains(&end) {
                return Err(format!("its segment {segment:?} does not end after it starts"));
            }
            fields.push("offset", start);
            // An end of -1 is that of the recording.
            fields.push("duration", (end >= 0.0).then(|| ((end - start) * 1e6).round() / 1e6));
            if let Some(&channel) = parts.get(3) {
                // NIST's files call a telephone's two sides A and B.
                let number = ["A", "B"].iter().position(|side| *side == channel).or_else(|| channel.parse().ok());
                fields.push(CHANNEL, number.ok_or_else(|| format!("its segment {segment:?} names no channel"))?);
            }
            id = recording.into();
        }
        let path = recordings
            .get(&id)
            .filter(|path| !path.is_empty())
            .ok_or_else(|| format!("{id:?} is not in {RECORDINGS}"))?;
        if path.ends_with('|') {
            return Err(format!(
                "{RECORDINGS} gives a command for {id:?}, and commands are not run; convert the recording first"
            ));
        }
        // Kaldi takes a path from its own working folder. A folder that has been moved has its paths from itself.
        let from_here =
            std::path::absolute(path).ok().filter(|from_here| from_here.exists() && !folder.join(path).exists());
        fields.push("audio_filepath", from_here.as_deref().and_then(Path::to_str).unwrap_or(path));
        Ok(())
    };
    let join = |index| -> Result<Row> {
        let row = table.rows.get(index)?;
        let mut fields = Fields::from_json(&row.json);
        let outcome = add(&mut fields);
        let row = Row { json: fields.to_json(), ..row };
        Ok(if let Err(cause) = outcome { row.faulty("", cause) } else { row })
    };
    let rows = RowStore::collect((0..table.rows.len()).map(join))?;
    let added = [
        ("voice", speakers.is_some()),
        ("offset", segments.is_some()),
        ("duration", segments.is_some()),
        (CHANNEL, segments.iter().flat_map(HashMap::values).any(|line| line.split_whitespace().count() == 4)),
        ("audio_filepath", true),
    ];
    let own = table.columns.len();
    table.columns.extend(added.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name.into()));
    Ok(Table { rows, joined: table.columns.len() - own, ..table })
}

/// What follows each id, or `None` if there is no such file.
fn entries(path: &Path) -> Result<Option<HashMap<String, String>>> {
    if !path.exists() {
        return Ok(None);
    }
    let refuse = |cause: String| ReadError::Refused(message!("{}{cause}", path.display()));
    let mut entries = HashMap::new();
    let text = files::read_text(path).map_err(|cause| refuse(format!(": {cause}")))?.replace("\r\n", "\n");
    for (number, line) in (1..).zip(text.split(['\r', '\n'])) {
        let (id, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        if !id.is_empty() && entries.insert(id.into(), rest.trim().into()).is_some() {
            return Err(refuse(format!(", line {number}: the id {id:?} is there twice")));
        }
    }
    Ok(Some(entries))
}
