//! The fields that an export gives for each take.

use std::ops::Range;

use mishear_base::error::Result;
use mishear_corpus::{Cell, Fields, characters_of};
use mishear_text::score::ErrorUnit;
use mishear_text::score::spans::Moved;
use mishear_text::score::steps::{AlignmentStep, align_errors};
use serde_json::{Value, json};

use super::sink::Export;
use crate::store::Pair;

const OURS: [&str; 19] = [
    "id",
    "position",
    "file",
    "text_column",
    "text",
    "asr_text",
    "cer",
    "errors",
    "ref_chars",
    "severity",
    "voice",
    "speaker",
    "condition",
    "flags",
    "norm",
    "unit",
    "spans",
    "alternatives",
    "tokens",
];

/// Where each row is an error, these follow.
const OF_AN_ERROR: [&str; 8] = ["edit", "cause", "said", "heard", "start", "end", "asr_start", "asr_end"];

/// With a window of context, these follow too, and stand in for the whole texts.
const AROUND: [&str; 4] = ["before", "after", "asr_before", "asr_after"];

pub struct Records<'a> {
    pub export: &'a Export<'a>,
    /// Each of the corpus's own columns, and its name in the export.
    pub own: Vec<(&'a String, String)>,
}

impl<'a> Records<'a> {
    /// `reserved` are the names that the format gives a meaning of its own.
    pub fn new(export: &'a Export, reserved: &[&str]) -> Self {
        let layout = &export.run.corpus.layout;
        let mut own: Vec<(&String, String)> = Vec::new();
        for column in layout.own_columns() {
            let taken = |name: &String| {
                let by_corpus =
                    name != column && (layout.columns.contains(name) || own.iter().any(|own| own.1 == *name));
                let is_ours =
                    OURS.iter().chain(&OF_AN_ERROR).chain(&AROUND).any(|ours| ours == name) && gives(export, name);
                by_corpus || is_ours || name == "text_column" || reserved.contains(&name.as_str())
            };
            let mut name = column.clone();
            while taken(&name) {
                name.insert_str(0, "corpus_");
            }
            own.push((column, name));
        }
        Self { export, own }
    }

    pub fn columns(&self) -> Vec<String> {
        let ours = OURS
            .into_iter()
            .chain(OF_AN_ERROR)
            .chain(AROUND)
            .filter(|name| gives(self.export, name))
            .map(str::to_owned);
        ours.chain(self.own.iter().map(|(_, name)| name.clone())).collect()
    }

    /// A column that this row lacked is left out.
    pub fn of(&self, pair: &Pair) -> Result<Fields> {
        Ok(self.with_spans(pair, spans(self.export, pair)?))
    }

    fn with_spans(&self, pair: &Pair, spans: Value) -> Fields {
        let (voice, condition) = pair.own_variant(self.export.run);
        let ours = [
            Cell::new(&pair.id),
            Cell::new(pair.position),
            Cell::new(self.export.run.corpus.layout.file_name(pair.position)),
            Cell::new(&pair.text_column),
            Cell::new(&pair.text),
            Cell::new(&pair.asr_text),
            Cell::new(pair.score.cer()),
            Cell::new(pair.score.errors),
            Cell::new(pair.score.ref_chars),
            Cell::new(self.export.thresholds.bucket(pair.score).name()),
            Cell::new(voice),
            Cell::new(gives(self.export, "speaker").then(|| pair.speaker_name())),
            Cell::new(condition),
            Cell::new(&pair.flags),
            Cell::new(self.export.norm.to_string()),
            Cell::new(self.export.options.unit.to_string()),
            Cell::new(spans),
            Cell::new(&pair.alternatives),
            Cell::new(&pair.tokens),
        ];
        let ours = OURS
            .into_iter()
            .zip(ours)
            .filter(|(name, _)| gives(self.export, name))
            .map(|(name, cell)| (name.to_owned(), cell));
        let row = Fields::from_json(&pair.fields);
        let own = self.own.iter().filter_map(|(column, name)| Some((name.clone(), row.get(column)?.clone())));
        Fields(ours.chain(own).collect())
    }

    /// The record of a take that failed or is unfinished.
    pub fn of_unmade(&self, take: &Pair) -> Fields {
        let mut record = self.with_spans(take, Value::Null);
        for name in ["asr_text", "cer", "errors", "ref_chars", "severity", "alternatives", "tokens"] {
            if gives(self.export, name) {
                record.set(name, ());
            }
        }
        record
    }

    /// The take's record, once for each of its errors.
    pub fn of_errors(&self, pair: &Pair) -> Result<Vec<Fields>> {
        let (Fields(take), Export { norm, options, .. }) = (self.of(pair)?, self.export);
        let (ours, own) = take.split_at(OURS.iter().filter(|name| gives(self.export, name)).count());
        let characters = [&pair.text, &pair.asr_text].map(|text| Vec::from_iter(text.chars()));
        let record = |AlignmentStep { edit, cause, said, heard, said_at, heard_at, .. }| {
            let texts = [edit, cause?, &said, &heard].map(Cell::new);
            let places = [said_at.start, said_at.end, heard_at.start, heard_at.end].map(Cell::new);
            let error = OF_AN_ERROR.map(String::from).into_iter().zip(texts.into_iter().chain(places));
            let around = options.context.map(|width| {
                let sides = characters.iter().zip([said_at, heard_at]).flat_map(move |(text, Range { start, end })| {
                    [&text[start.saturating_sub(width)..start], &text[end..text.len().min(end.saturating_add(width))]]
                });
                AROUND.map(String::from).into_iter().zip(sides.map(|side| Cell::new(String::from_iter(side))))
            });
            Some(Fields(
                ours.iter()
                    .cloned()
                    .chain(error)
                    .chain(around.into_iter().flatten())
                    .chain(own.iter().cloned())
                    .collect(),
            ))
        };
        Ok(align_errors(&pair.text, &pair.asr_text, *norm, options.unit)?.into_iter().filter_map(record).collect())
    }
}

/// Some fields are given only where they have something to say.
fn gives(export: &Export, name: &str) -> bool {
    let layout = &export.run.corpus.layout;
    match name {
        "text" | "asr_text" | "spans" if export.options.context.is_some() => false,
        _ if AROUND.contains(&name) => export.options.context.is_some(),
        "file" => layout.is_folder(),
        "text_column" => layout.has_parts(),
        "unit" => export.options.unit != ErrorUnit::Char || export.norm.unit() != ErrorUnit::Char,
        "speaker" => export.run.settings.has_speakers(),
        "spans" => layout.spans.is_some(),
        // A control was not heard, and an error's row would only repeat them.
        "alternatives" | "tokens" if export.options.control || export.options.errors => false,
        "alternatives" => export.run.settings.alternatives > 0,
        "tokens" => export.run.settings.tokens,
        _ => export.options.errors || !OF_AN_ERROR.contains(&name),
    }
}

/// Each span in the text and in the transcript, with its offsets in characters.
fn spans(export: &Export, pair: &Pair) -> Result<Value> {
    let span = |(label, bytes, Moved { state, bytes: heard }): (_, Range<usize>, _)| {
        let (ours, theirs) =
            (characters_of(&pair.text, &bytes), heard.as_ref().map(|heard| characters_of(&pair.asr_text, heard)));
        json!({
            "label": label, "state": state.name(), "text": pair.text[bytes], "start": ours.start, "end": ours.end,
            "asr_text": heard.map(|heard| &pair.asr_text[heard]),
            "asr_start": theirs.as_ref().map(|span| span.start), "asr_end": theirs.map(|span| span.end),
        })
    };
    Ok(export.spans(pair)?.into_iter().map(span).collect())
}
