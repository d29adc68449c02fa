//! Turns existing clean/ASR pairs into a run. Loads no model.

use mishear_base::Remedy::{ImportName, ImportUpdate, ReadQuoted};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Corpus, Utterance};
use mishear_text::score::Norm;

use super::bulk::{self, Replacement};
use super::losses::Asked;
use crate::run::RunSettings;
use crate::store::{Database, Imported};

/// Scores the pairs, unless the run already holds this very file. `update` replaces the pairs that it holds.
pub async fn import(
    database: &Database,
    name: Option<&str>,
    corpus: Corpus,
    (language, norm): (Option<&str>, Option<Norm>),
    update: bool,
) -> Result<Imported> {
    let asked = Asked { is_named: name.is_some(), update, naming: ImportName };
    let name = name.map_or_else(|| corpus.stem(), String::from);
    let _lock = database.lock_run(&name).await?;
    let earlier = database.find_run(&name).await?;
    let norm = super::plan::settings::norm(norm, language, earlier.as_ref())?;
    let settings = RunSettings::of_pairs(norm);
    let replacement = match earlier {
        Some(run) if run.settings.source != settings.source => {
            return Err(Error::Conflict(message!(
                "the run {name:?} was not made from pairs; choose another name with {ImportName}"
            )));
        }
        Some(run) if update => Some(Replacement::of(database, run, &corpus, asked).await?),
        Some(run) if run.settings.norm == norm && bulk::is_recorded(database, &run, &corpus) => {
            return database.recount(run).await;
        }
        Some(run) => {
            let (has_other_bytes, has_other_norm) = (run.corpus.sha256 != corpus.sha256, run.settings.norm != norm);
            let cause = match Replacement::of(database, run, &corpus, asked).await? {
                other if !other.is_the_same && has_other_bytes => message!("differs from"),
                other if !other.is_the_same => message!("is read with other columns, spans or {ReadQuoted} than"),
                _ if has_other_norm => message!("is to be scored under another normaliser than"),
                same => return same.keep(database, &corpus).await,
            };
            return Err(Error::Conflict(message!(
                "{} {cause} the pairs of the run {name:?}; replace them with {ImportUpdate}, or start another run with {ImportName}",
                corpus.path.display()
            )));
        }
        None => None,
    };
    // Counting the characters or words of any text is what it was asked for, so this is no refusal.
    if let Err(doubt) = super::plan::language::require(&corpus, norm.language()) {
        tracing::warn!("{}", message!("{doubt}, for its own normaliser"));
    }
    let transcript = |row: &Utterance| Ok(vec![row.transcript.clone().unwrap_or_default()]);
    bulk::store(database, &name, &settings, corpus, replacement, transcript).await
}
