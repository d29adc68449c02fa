//! An export from its first check to its provenance.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_text::score::Severity;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::destination::Destination;
use super::matched::Matched;
use super::options::ExportOptions;
use super::select::Selection;
use super::sink::Export;
use crate::build_info;
use crate::store::{Database, TakeState};

impl Export<'_> {
    /// Returns the number of takes written.
    pub async fn write(&self, database: &Database) -> Result<usize> {
        let destination = Destination::new(self.output(database));
        let mut sink = (self.format.open)(self, &destination)?;
        let selection = Selection::of(self, database).await?;
        let (run, Selection { failed, pending, .. }) = (&self.run.name, &selection);
        if failed + pending > 0 {
            if !self.options.allow_partial && !self.options.keep_failed {
                return Err(Error::incomplete(run, *failed, *pending));
            }
            let fate = if selection.has_unmade { "have no transcript" } else { "are left out" };
            tracing::warn!("the run {run:?} has {failed} failed and {pending} unfinished takes, which {fate}");
        }
        self.run.simulation_notice().iter().for_each(|notice| tracing::warn!("{notice}"));
        selection.matched.iter().for_each(Matched::log);
        selection.outcomes.log(self.options);
        let (mut indices, mut chosen, mut unchanged) =
            (0.., selection.chosen.iter().peekable(), selection.unchanged.iter().peekable());
        let (mut hasher, mut last_position, mut written) = (Sha256::new(), 0, 0);
        let visit = |mut states: Vec<TakeState>| {
            let made = states.iter().rfind(|state| matches!(state, TakeState::Done(_)));
            last_position = made.map_or(last_position, |state| state.pair().position);
            states.retain(|_| indices.next().is_some_and(|index| chosen.next_if_eq(&&index).is_some()));
            written += states.len();
            let mut pairs = Vec::new();
            for (state, _) in self.present_all(states, |_| Ok(()))? {
                while let Some(row) = unchanged.next_if(|row| row.position < state.pair().position) {
                    sink.write_all(&std::mem::take(&mut pairs)).and_then(|()| sink.write_unchanged(row))?;
                }
                match state {
                    TakeState::Done(pair) => {
                        [&pair.id, "\0", &pair.text, "\0", &pair.asr_text, "\0"]
                            .iter()
                            .for_each(|part| hasher.update(part));
                        pairs.push(pair);
                    }
                    unmade => {
                        sink.write_all(&std::mem::take(&mut pairs)).and_then(|()| sink.write_unmade(unmade.pair()))?
                    }
                }
            }
            sink.write_all(&pairs)
        };
        database.each_batch(self.run, visit).await?;
        if written != selection.chosen.len() {
            return Err(Error::Conflict(message!("the run {run:?} changed during the export; try again")));
        }
        unchanged.try_for_each(|row| sink.write_unchanged(row))?;
        sink.finish()?;
        destination.commit(&self.provenance(&selection, hex::encode(hasher.finalize()), last_position))?;
        Ok(written)
    }

    fn output(&self, database: &Database) -> Option<Output> {
        let output = Output::new(self.options.out.as_ref()?.components()).overwrite(self.options.overwrite);
        Some(output.inputs([database.path()]).inputs(self.run.corpus.files(database.path())))
    }

    fn provenance(&self, selection: &Selection, takes_sha256: String, last_position: u64) -> Value {
        let ExportOptions { filter, sample, stratify, seed, .. } = self.options;
        let mut provenance = self.run.provenance();
        provenance["export"] = json!({
            "mishear": build_info::VERSION,
            "commit": build_info::COMMIT,
            "format": self.format.name,
            "rows": if self.options.errors { "errors" } else { "takes" },
            "norm": self.norm.to_string(),
            "unit": self.options.unit.to_string(),
            "thresholds": self.thresholds.edges(),
            "script": self.spelling.script,
            "filter": {
                "severities": filter.severities.iter().map(Severity::to_string).collect::<Value>(),
                "min_cer": filter.min_cer,
                "max_cer": filter.max_cer,
                "voices": filter.voices,
                "conditions": filter.conditions,
                "columns": filter.columns,
                "sample": sample,
                "stratify": stratify,
                "seed": seed,
            },
            "match": selection.matched.as_ref().map(Matched::to_json),
            "takes": selection.chosen.len(),
            "takes_sha256": takes_sha256,
            "failed": selection.failed,
            "pending": selection.pending,
            "last_position": last_position,
            "name": self.options.out.as_ref().and_then(|out| out.file_name()).map(|name| name.to_string_lossy()),
            "options": self.options,
        });
        for (name, value) in selection.outcomes.to_json(self.options) {
            provenance["export"][name] = value;
        }
        provenance
    }
}
