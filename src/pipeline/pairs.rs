//! Turns existing clean/ASR pairs into a run. Loads no model.

use rayon::prelude::*;
use tokio::sync::mpsc;

use crate::corpus::{Corpus, Utterance};
use crate::run::{Failure, NewTake, RunSettings};
use crate::score::{Norm, Score};
use crate::store::{Database, Run, Source};
use crate::util::error::{Error, Result};

/// Scores the pairs, unless the run already holds this very file. `update` replaces whatever it holds.
pub async fn import(database: &Database, name: &str, corpus: Corpus, norm: Option<Norm>, update: bool) -> Result<Run> {
    let _lock = database.lock_run(name).await?;
    let (earlier, source) = (database.find_run(name).await?, Source::from(&corpus));
    let norm = super::plan::settings::norm(norm, earlier.as_ref())?;
    let settings = RunSettings::of_pairs(norm);
    match earlier {
        Some(run) if run.settings.source != settings.source => {
            return Err(Error::Conflict(format!(
                "the run {name:?} was not made from pairs; choose another name with `ImportOptions::name`"
            )));
        }
        _ if update => {}
        Some(run) => {
            let cause = if run.corpus.sha256 != source.sha256 {
                "differs from"
            } else if run.corpus.layout != source.layout {
                "is read with other columns or `ReadOptions::quoted` than"
            } else if run.settings.norm != norm {
                "is to be scored under another normaliser than"
            } else {
                return Ok(run);
            };
            return Err(Error::Conflict(format!(
                "{} {cause} the pairs of the run {name:?}; replace them with `ImportOptions::update`, or start another run with `ImportOptions::name`",
                source.path
            )));
        }
        None => {}
    }
    // The next batch is scored while SQLite writes this one.
    let (sender, batches) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let mut utterances = corpus.utterances().enumerate();
        loop {
            let rows: Vec<_> = utterances.by_ref().take(Database::IMPORT_BATCH).collect();
            let batch: Result<Vec<_>> = rows
                .into_par_iter()
                .map(|(index, row)| {
                    row.and_then(|row| score(&row, norm, || corpus.place(index)).map(|outcome| (row, outcome)))
                })
                .collect();
            let last = !batch.as_ref().is_ok_and(|batch| !batch.is_empty());
            if sender.blocking_send(batch).is_err() || last {
                break;
            }
        }
    });
    database.import(name, &settings, &source, batches).await
}

fn score(row: &Utterance, norm: Norm, place: impl Fn() -> String) -> Result<Result<NewTake, Failure>> {
    if let Some(fault) = &row.fault {
        return Ok(Err(Failure { stage: "read".into(), reason: fault.clone() }));
    }
    let asr_text = row.transcript.clone().unwrap_or_default();
    Ok(match Score::with_flags(&row.text, &asr_text, norm)? {
        (Score { ref_chars: 0, .. }, _) => Err(Failure {
            stage: "score".into(),
            reason: format!("{}: the reference is empty but for punctuation and marks", place()),
        }),
        (score, flags) => Ok(NewTake { asr_text, score, flags, heard: None }),
    })
}
