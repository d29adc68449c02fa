//! Turns existing clean/ASR pairs into a run. Loads no model.

use crate::corpus::{Corpus, Utterance};
use crate::run::RunSettings;
use crate::score::Norm;
use crate::store::{Database, Imported, Source};
use crate::util::error::{Error, Result};

/// Scores the pairs, unless the run already holds this very file. `update` replaces whatever it holds.
pub async fn import(
    database: &Database,
    name: &str,
    corpus: Corpus,
    norm: Option<Norm>,
    update: bool,
) -> Result<Imported> {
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
                return database.recount(run).await;
            };
            return Err(Error::Conflict(format!(
                "{} {cause} the pairs of the run {name:?}; replace them with `ImportOptions::update`, or start another run with `ImportOptions::name`",
                source.path
            )));
        }
        None => {}
    }
    let transcript = |row: &Utterance| Ok(vec![row.transcript.clone().unwrap_or_default()]);
    super::bulk::store(database, name, &settings, corpus, transcript).await
}
