//! Scores and stores a whole run whose transcripts need no speech, all or none.

use tokio::sync::mpsc;

use crate::corpus::{Corpus, Utterance};
use crate::run::{Failure, NewTake, RunSettings};
use crate::score::{Norm, Score};
use crate::store::{Database, Imported, Source};
use crate::util::error::Result;

const TAKES_IN_A_BATCH: usize = 1000;

/// Enough utterances to share among the cores, where each has many takes.
const FEWEST_IN_A_BATCH: usize = 32;

/// `transcripts` gives an utterance one for each of the run's conditions.
pub async fn store(
    database: &Database,
    name: &str,
    settings: &RunSettings,
    corpus: Corpus,
    transcripts: impl Fn(&Utterance) -> Result<Vec<String>> + Send + Sync + 'static,
) -> Result<Imported> {
    let (source, norm, takes) = (Source::from(&corpus), settings.norm, settings.conditions.len());
    // The next batch is scored while SQLite writes this one.
    let (sender, batches) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let outcomes = |index, row: Utterance| {
            let outcomes = match &row.fault {
                _ if row.is_left => Vec::new(),
                Some(fault) => {
                    (0..takes).map(|_| Err(Failure { stage: "read".into(), reason: fault.clone() })).collect()
                }
                None => {
                    let score = |transcript| score(&row.text, transcript, norm, || corpus.place(index));
                    transcripts(&row)?.into_iter().map(score).collect::<Result<_>>()?
                }
            };
            Ok((row, outcomes))
        };
        let size = (TAKES_IN_A_BATCH / takes).max(FEWEST_IN_A_BATCH);
        // The receiver goes at the first error.
        corpus.map_batches(size, outcomes).chain([Ok(Vec::new())]).all(|batch| sender.blocking_send(batch).is_ok())
    });
    database.import(name, settings, &source, batches).await
}

fn score(text: &str, asr_text: String, norm: Norm, place: impl Fn() -> String) -> Result<Result<NewTake, Failure>> {
    Ok(match Score::with_flags(text, &asr_text, norm)? {
        (Score { ref_chars: 0, .. }, _) => Err(Failure {
            stage: "score".into(),
            reason: format!("{}: the reference is empty but for punctuation and marks", place()),
        }),
        (score, flags) => Ok(NewTake { asr_text, score, flags, heard: None }),
    })
}
