//! The fields that an export gives for each take.

use super::Options;
use crate::corpus::{Cell, Fields};
use crate::error::Result;
use crate::store::{Pair, Run};

const OURS: [&str; 12] = [
    "id",
    "position",
    "text",
    "asr_text",
    "cer",
    "errors",
    "ref_chars",
    "severity",
    "voice",
    "condition",
    "flags",
    "norm",
];

pub struct Records<'a> {
    options: &'a Options,
    /// Each of the corpus's own columns, and its name in the export.
    own: Vec<(&'a String, String)>,
}

impl<'a> Records<'a> {
    pub fn new(run: &'a Run, options: &'a Options) -> Self {
        let layout = &run.corpus.layout;
        let mut own: Vec<(&String, String)> = Vec::new();
        for column in layout.own_columns() {
            let mut name = column.clone();
            while OURS.contains(&name.as_str())
                || name != *column && (layout.columns.contains(&name) || own.iter().any(|own| own.1 == name))
            {
                name.insert_str(0, "corpus_");
            }
            own.push((column, name));
        }
        Self { options, own }
    }

    pub fn columns(&self) -> Vec<String> {
        OURS.iter().map(|&name| name.to_owned()).chain(self.own.iter().map(|(_, name)| name.clone())).collect()
    }

    /// A column that this row lacked is left out.
    pub fn of(&self, pair: &Pair) -> Result<Fields> {
        let Options { norm, thresholds, .. } = self.options;
        let score = pair.score_under(*norm)?;
        let ours = [
            Cell::new(&pair.id),
            Cell::new(pair.position),
            Cell::new(&pair.text),
            Cell::new(&pair.asr_text),
            Cell::new(score.cer()),
            Cell::new(score.errors),
            Cell::new(score.ref_chars),
            Cell::new(thresholds.bucket(score).name()),
            Cell::new(&pair.voice),
            Cell::new(&pair.condition),
            Cell::new(&pair.flags),
            Cell::new(norm.to_string()),
        ];
        let row = Fields::from_json(&pair.fields);
        let own = self.own.iter().filter_map(|(column, name)| Some((name.clone(), row.get(column)?.clone())));
        Ok(Fields(OURS.iter().map(|&name| name.to_owned()).zip(ours).chain(own).collect()))
    }
}
