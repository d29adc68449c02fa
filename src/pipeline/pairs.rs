//! Turns existing clean/ASR pairs into a run. Loads no model.

use super::bulk::{self, Replacement};
use super::losses::Asked;
use crate::corpus::{Corpus, Utterance};
use crate::run::RunSettings;
use crate::score::Norm;
use crate::store::{Database, Imported};
use crate::util::error::{Error, Result};

/// Scores the pairs, unless the run already holds this very file. `update` replaces the pairs that it holds.
pub async fn import(
    database: &Database,
    name: Option<&str>,
    corpus: Corpus,
    norm: Option<Norm>,
    update: bool,
) -> Result<Imported> {
    let asked = Asked { is_named: name.is_some(), update, naming: "`ImportOptions::name`" };
    let name = name.map_or_else(|| corpus.stem(), String::from);
    let _lock = database.lock_run(&name).await?;
    let earlier = database.find_run(&name).await?;
    let norm = super::plan::settings::norm(norm, earlier.as_ref())?;
    let settings = RunSettings::of_pairs(norm);
    let replacement = match earlier {
        Some(run) if run.settings.source != settings.source => {
            return Err(Error::Conflict(format!(
                "the run {name:?} was not made from pairs; choose another name with `ImportOptions::name`"
            )));
        }
        Some(run) if update => Some(Replacement::of(database, run, &corpus, asked).await?),
        Some(run) if run.settings.norm == norm && bulk::is_recorded(database, &run, &corpus) => {
            return database.recount(run).await;
        }
        Some(run) => {
            let (has_other_bytes, has_other_norm) = (run.corpus.sha256 != corpus.sha256, run.settings.norm != norm);
            let cause = match Replacement::of(database, run, &corpus, asked).await? {
                other if !other.is_the_same && has_other_bytes => "differs from",
                other if !other.is_the_same => "is read with other columns, spans or `ReadOptions::quoted` than",
                _ if has_other_norm => "is to be scored under another normaliser than",
                same => return same.keep(database, &corpus).await,
            };
            return Err(Error::Conflict(format!(
                "{} {cause} the pairs of the run {name:?}; replace them with `ImportOptions::update`, or start another run with `ImportOptions::name`",
                corpus.path.display()
            )));
        }
        None => None,
    };
    let transcript = |row: &Utterance| Ok(vec![row.transcript.clone().unwrap_or_default()]);
    bulk::store(database, &name, &settings, corpus, replacement, transcript).await
}
