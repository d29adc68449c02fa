//! What an experiment does with a run that is made: its exports and its evaluations.

use std::path::Path;

use mishear_base::error::Result;
use serde_json::{Value, json};

use super::file::{CorpusEntry, EvaluationEntry, ExperimentFile, ExportEntry};
use super::outcome::ExperimentOutcome;
use super::results::{Results, fingerprint};
use crate::api::RunSummary;
use crate::eval::{Evaluation, Predictions, Questions};
use crate::export::ExportOptions;
use crate::run::Status;
use crate::store::Database;

/// All of a run that its outputs depend on.
pub fn state(run: &RunSummary) -> Value {
    json!([run.provenance, run.takes, run.failed, run.pending, run.score.errors, run.score.ref_chars])
}

/// An export's path in the folder of results. A noisy copy has its corpus's own name, which its loader may expect.
pub fn export_path(name: &str, options: &ExportOptions, run: &str, corpus: &CorpusEntry) -> String {
    let own = match (&corpus.paths[..], options.format.as_deref().unwrap_or("jsonl")) {
        ([file], _) if options.replace && file.is_file() => {
            format!("/{}", file.file_name().unwrap_or_default().display())
        }
        _ if options.replace => String::new(),
        (_, "nemo") => ".jsonl".into(),
        (_, format) if ExportOptions::is_table(format) => format!(".{format}"),
        _ => String::new(),
    };
    format!("exports/{name}/{run}{own}")
}

pub struct Tasks<'a> {
    pub file: &'a ExperimentFile,
    /// `None` in a dry run before anything is stored.
    pub database: Option<&'a Database>,
    pub results: &'a mut Results,
    pub outcome: &'a mut ExperimentOutcome,
}

impl Tasks<'_> {
    /// `made` is the run, unless a dry run has found it unfinished.
    pub async fn export(&mut self, path: &str, entry: &ExportEntry, made: Option<&RunSummary>) -> Result<()> {
        let own = made.map(|run| fingerprint(&json!([state(run), entry.options])));
        let is_kept = own.as_ref().is_some_and(|own| self.results.has(path, own));
        if let (Some(database), Some(run), Some(own), false) =
            (self.database, made, own, is_kept || self.outcome.is_dry)
        {
            let output = self.results.begin(path)?;
            // Only a corpus's limit leaves takes to make.
            let allow_partial = entry.options.allow_partial || run.failed == 0;
            let (out, overwrite) = (Some(output.path().into()), output.overwrites());
            database
                .export(&run.name, &ExportOptions { out, overwrite, allow_partial, ..entry.options.clone() })
                .await?;
            self.results.finish(path, &own)?;
        }
        self.outcome.add(
            "export",
            path.trim_start_matches("exports/"),
            "exports",
            is_kept.into(),
            Some((!is_kept).into()),
        );
        Ok(())
    }

    /// Each model's results on one run. A dry run has them only if no request is to be sent.
    pub async fn evaluate(
        &mut self,
        name: &str,
        entry: &EvaluationEntry,
        run: &str,
        is_made: bool,
    ) -> Result<Vec<Evaluation>> {
        let Some(database) = self.database.filter(|_| is_made) else {
            self.outcome.add("evaluation", &format!("{name}: {run}"), "replies", 0, None);
            return Ok(Vec::new());
        };
        let (questions, mut evaluations) = (Questions::read(database, run, &entry.options).await?, Vec::new());
        for (chat, prompt) in
            entry.asking.iter().flat_map(|(chats, prompt)| chats.iter().map(move |chat| (chat, prompt)))
        {
            let count = questions.count_requests(database, chat, prompt, entry.sides).await?;
            let step = format!("{name}: {run}, {}", chat.model());
            self.outcome.add("evaluation", &step, "replies", count.stored as u64, Some(count.requests as u64));
            if count.requests == 0 || !self.outcome.is_dry {
                let evaluation = questions.ask(database, chat, prompt, entry.sides).await?;
                if let Some(reason) = evaluation.stopped() {
                    self.outcome.status = Status::Stopped(reason.clone());
                    break;
                }
                evaluations.push(evaluation);
            }
        }
        for files in &entry.predictions {
            let read = |(side, path): &(_, String)| {
                Predictions::read_side(self.file.folder().join(Path::new(&path.replace("{run}", run))), *side)
            };
            let files = files.iter().map(read).collect::<Result<Vec<_>>>()?;
            evaluations
                .extend(files.into_iter().reduce(Predictions::and).map(|all| questions.score(&all)).transpose()?);
        }
        Ok(evaluations)
    }
}
