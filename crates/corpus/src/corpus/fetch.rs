//! One utterance of a file: its text, its recording, and what to say of its place.

use std::path::Path;

use serde_json::Value;

use crate::corpus::file::File;
use crate::io::spool::Spool;
use crate::row::fields::Fields;
use crate::row::location::Location;
use crate::row::parsed::ParsedRow;
use crate::schema::dialect::Dialect;
use crate::schema::faults::{RowCheck, too_long};
use crate::schema::options::Embedded;
use crate::schema::recording::{self, Recent, Recording, Segment};
use crate::schema::utterance::Utterance;

impl File {
    /// Where a text is, for a message: `a.csv, line 3, column "text"`.
    pub fn place(&self, row: usize, part: Option<&str>) -> String {
        let (path, line) = (self.path.display(), self.table.rows.line(row));
        let part = part.filter(|part| self.layout.names(part) == [*part]);
        if let Some(record) = self.table.records.get(row) {
            let inside = part.and_then(Location::parse).filter(|_| !record.is_string).unwrap_or_default();
            return format!("{path}, {}", record.at.join(&inside.0));
        }
        let inside = part.filter(|_| self.layout.format != Dialect::Txt).map(|name| match self.layout.is_path(name) {
            true => format!(", {name}"),
            false => format!(", column {name:?}"),
        });
        match line {
            // It is from the file of transcripts.
            0 => format!("{path}, at its end"),
            _ => format!("{path}, {} {line}{}", self.layout.format.place_word(), inside.unwrap_or_default()),
        }
    }

    /// Its position is that in this file.
    pub fn utterance(&self, index: usize, row: &ParsedRow, part: &str) -> Utterance {
        let (fields, layout) = (row.fields(), &self.layout);
        let names = layout.names(part);
        let cells = Vec::from_iter(names.iter().map(|name| self.text(index, row, name)));
        let mut fault = cells.iter().find_map(|(_, fault)| fault.clone());
        let mut text = cells.into_iter().next().map(|(text, _)| text).unwrap_or_default();
        let mut is_left = part == "$" || layout.is_plain() && self.leaves(&text);
        if fault.is_none() && part != "$" && !layout.is_plain() {
            match row.value().and_then(|value| layout.spoken_text_in(value, Some(part), &text)) {
                Ok(spoken) if spoken.text.is_empty() || spoken.cells.iter().all(|cell| self.leaves(&cell.text)) => {
                    (text, is_left) = (spoken.cells[0].text.clone(), true);
                }
                Ok(spoken) => (fault, text) = (too_long(&spoken.text), spoken.text),
                Err(cause) => fault = Some(cause),
            }
            fault = fault.map(|cause| format!("{}: {cause}", self.place(index, None)));
        }
        let recording = self.recording_name(index, fields);
        if let Some(Err(cause)) = layout.audio.as_ref().map(|column| Segment::of(fields, column)) {
            fault.get_or_insert(format!("{}: {cause}", self.place(index, None)));
        }
        Utterance {
            id: self.ids.get(index).into(),
            part: part.into(),
            position: index + 1,
            is_left: is_left && fault.is_none(),
            text,
            recording,
            transcript: layout.transcript.as_deref().and_then(|column| self.extract(fields, column)),
            fault,
            fields: row.json(),
        }
    }

    fn leaves(&self, text: &str) -> bool {
        match &self.layout {
            layout if layout.has_parts() || layout.spans.is_some() => layout.leaves_among_others(text),
            layout => layout.leave.as_ref().is_some_and(|leave| leave.leaves(text)),
        }
    }

    /// With why it cannot be used.
    fn text(&self, index: usize, parsed: &ParsedRow, part: &str) -> (String, Option<String>) {
        let (row, fields, layout) = (&parsed.row, parsed.fields(), &self.layout);
        let check = RowCheck { row, fields, layout, embedded: &self.embedded };
        let placed = |part, cause| format!("{}: {cause}", self.place(index, part));
        if layout.is_path(part) {
            let text = parsed.value().ok().and_then(|value| layout.locations(Some(part))[0].get(value));
            let text = text.and_then(Value::as_str).unwrap_or_default();
            return (
                text.into(),
                check.fault_at_path(text).map(|cause| placed(Some(part).filter(|part| *part != "$"), cause)),
            );
        }
        let column = layout.text.iter().find(|column| *column == part).unwrap_or(&layout.text[0]);
        let text =
            self.extract(fields, column).filter(|_| row.fault.is_none()).unwrap_or_else(|| row.text(fields, column));
        let fault = check.fault(column, &text).map(|(column, cause)| placed(column, cause));
        (text, fault)
    }

    fn extract(&self, fields: &Fields, column: &str) -> Option<String> {
        Embedded::extract(&self.embedded, column, fields.text(column))
    }

    fn recording_name(&self, index: usize, fields: &Fields) -> Option<String> {
        let path = fields.get(self.layout.audio.as_ref()?).and_then(recording::path_in).filter(|path| !path.is_empty());
        path.or_else(|| self.held(index).map(|_| format!("of row {}", index + 1)))
    }

    fn held(&self, index: usize) -> Option<(Spool, usize)> {
        let recordings =
            self.table.recordings.as_ref().filter(|held| self.layout.audio.as_ref() == Some(&held.column))?;
        let (start, &end) =
            (index.checked_sub(1).map_or(Some(&0), |before| recordings.ends.get(before))?, recordings.ends.get(index)?);
        (end > *start).then(|| (recordings.bytes.after(*start), end - start))
    }

    pub fn recording(&self, index: usize, utterance: &Utterance, recent: Recent) -> Option<Recording> {
        let (name, column, held) = (utterance.recording.as_ref()?, self.layout.audio.as_ref()?, self.held(index));
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let path = match held {
            Some(_) => name.into(),
            None => recording::locate(folder, column, name).unwrap_or_else(|| folder.join(name)),
        };
        let segment = Segment::of(&Fields::from_json(&utterance.fields), column).ok().flatten();
        Some(Recording { path, held, segment, recent })
    }
}
