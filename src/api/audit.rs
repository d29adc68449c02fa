//! Auditing and comparing runs.

use std::path::PathBuf;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_report::Page;
use mishear_text::score::{ErrorUnit, Profile};

use crate::audit::compare::{CompareOptions, Comparison};
use crate::audit::page::{self, Accuracy};
use crate::audit::{Audit, Options, selection};
use crate::eval::Evaluation;
use crate::run::Scoring;
use crate::store::{Database, Filter, Run};
use crate::tasks::PROFILES;

/// What an audit shows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AuditOptions {
    /// Which takes to audit, such as those under one condition. By default, all.
    pub filter: Filter,
    /// Break the figures down by `voice`, `condition`, `severity`, `flags`, `text_column` or a column of the corpus.
    /// Several, as in `voice,condition`, give a group for each combination of their values.
    pub by: Option<String>,
    /// Set the severities beside those of one of the [`profiles`](Self::profiles).
    pub against: Option<String>,
    /// How many of the worst takes and the commonest confusions to list.
    pub top: usize,
    /// The seed of the bootstrap.
    pub seed: u64,
    /// Also write one page with every take. It replaces an earlier page. That of two whole runs also shows their likeness.
    pub html: Option<PathBuf>,
    /// Whether that page may replace another kind of file. It never replaces a run's corpus or the database.
    pub overwrite: bool,
    /// Put the audio into that page, in place of links to it.
    pub embed_audio: bool,
    /// Show these on that page too. Each is compared with the one before it, if that is of the same questions.
    pub evaluations: Vec<Evaluation>,
    /// How the takes are scored.
    pub scoring: Scoring,
    /// What the errors and rates count.
    pub unit: ErrorUnit,
}

impl Default for AuditOptions {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            by: None,
            against: None,
            top: 10,
            seed: 0,
            html: None,
            overwrite: false,
            embed_audio: false,
            evaluations: Vec::new(),
            scoring: Scoring::default(),
            unit: ErrorUnit::Auto,
        }
    }
}

impl AuditOptions {
    /// The names of the published severity distributions.
    pub fn profiles() -> Vec<&'static str> {
        PROFILES.iter().map(|profile| profile.name).collect()
    }
}

impl Database {
    /// Shows how noisy these runs are, where, and why. Several are pooled, and each has its own row too.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// let audit = database.audit(&["shops"], &mishear::AuditOptions::default()).await?;
    /// assert_eq!(audit.total().corpus_cer.value, Some(1.0 / 11.0));
    /// assert_eq!(audit.to_json()["confusions"][0]["heard"], "電");
    /// println!("{}", audit.to_report()?);
    /// # Ok(()) }
    /// ```
    pub async fn audit(&self, runs: &[impl AsRef<str>], options: &AuditOptions) -> Result<Audit> {
        let (audit, page) = self.audit_with_page(runs, options).await?;
        page.iter().try_for_each(Page::save)?;
        Ok(audit)
    }

    /// As [`audit`](Self::audit), but it writes nothing. The page of [`AuditOptions::html`] is returned, to be saved once
    /// the caller's other outputs are checked.
    pub async fn audit_with_page(
        &self,
        runs: &[impl AsRef<str>],
        options: &AuditOptions,
    ) -> Result<(Audit, Option<Page>)> {
        let snapshot = self.snapshot().await?;
        let audit = audit(&snapshot, runs, options).await;
        snapshot.closing(audit).await
    }

    /// Pairs the takes of two runs of the same texts by id, and says how alike their errors are. Differences are the
    /// second's figures less the first's. [`CompareOptions::unpaired`] is for runs of different texts.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料店"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("better", pairs)?, &Default::default()).await?;
    /// let comparison = database.compare("shops", "better", &mishear::CompareOptions::default()).await?;
    /// assert_eq!((comparison.pairs(), comparison.difference().value), (2, Some(-1.0 / 11.0)));
    /// # Ok(()) }
    /// ```
    pub async fn compare(&self, first: &str, second: &str, options: &CompareOptions) -> Result<Comparison> {
        let snapshot = self.snapshot().await?;
        let comparison = Comparison::of(&snapshot, first, second, options).await;
        snapshot.closing(comparison).await
    }
}

async fn audit(
    database: &Database,
    names: &[impl AsRef<str>],
    options: &AuditOptions,
) -> Result<(Audit, Option<Page>)> {
    let AuditOptions { filter, by, against, top, seed, html, overwrite, embed_audio, evaluations, scoring, unit } =
        options.clone();
    let against = against.as_deref().map(profile).transpose()?;
    let mut runs = Vec::<Run>::new();
    for name in names {
        let run = database.run(Some(name.as_ref())).await?;
        if runs.iter().any(|earlier| earlier.name == run.name) {
            return Err(Error::Input(message!("the run {:?} is named twice", run.name)));
        }
        runs.push(run);
    }
    if runs.is_empty() {
        return Err(Error::Input("an audit needs at least one run".into()));
    }
    if let Some(other) = evaluations.iter().map(Evaluation::run).find(|name| runs.iter().all(|run| run.name != *name)) {
        return Err(Error::Input(message!("an evaluation is of the run {other:?}, which is not audited")));
    }
    let corpora = runs.iter().flat_map(|run| run.corpus.files(database.path()));
    let output = html.map(|path| Output::new(path).overwrite(overwrite).inputs(corpora));
    output.iter().cloned().try_for_each(Page::check)?;

    let (metric, thresholds) = (Run::metric_for(&runs, scoring.norm, unit)?, scoring.thresholds);
    // Beside an evaluation, the filter means what it meant there.
    let (chosen, with_recordings) = (selection(&filter, metric.unit), !evaluations.is_empty());
    let is_whole = chosen.is_none();
    let audit =
        Audit::of(database, runs, Options { metric, thresholds, filter, with_recordings, seed, by, against, top })
            .await?;
    if let Some(chosen) = chosen.filter(|_| audit.is_empty() && evaluations.is_empty()) {
        return Err(Error::Input(message!("no take passes the filter: {chosen}")));
    }
    let Some(output) = output else { return Ok((audit, None)) };
    let comparison = match names {
        [first, second] if is_whole => side_by_side(database, [first.as_ref(), second.as_ref()], options).await?,
        _ => None,
    };
    let page =
        page::render(&audit, comparison.as_ref(), &accuracies(&evaluations)?, database, output, embed_audio).await?;
    Ok((audit, Some(page)))
}

/// Paired where they can be. `None` if one has no scored take.
async fn side_by_side(
    database: &Database,
    [first, second]: [&str; 2],
    audit: &AuditOptions,
) -> Result<Option<Comparison>> {
    for unpaired in [false, true] {
        let AuditOptions { seed, scoring, unit, .. } = *audit;
        let options = CompareOptions { unpaired, seed, scoring, unit, ..CompareOptions::default() };
        match Comparison::of(database, first, second, &options).await {
            Err(Error::Input(_)) => {}
            compared => return compared.map(Some),
        }
    }
    Ok(None)
}

fn accuracies(evaluations: &[Evaluation]) -> Result<Vec<Accuracy>> {
    let compared = evaluations.windows(2).filter_map(|pair| pair[0].compare(&pair[1]).ok());
    let compared = compared.map(|both| Ok(Accuracy { report: both.to_report(), json: Default::default() }));
    compared
        .chain(evaluations.iter().map(|one| Ok(Accuracy { report: one.to_report()?, json: one.to_json() })))
        .collect()
}

fn profile(name: &str) -> Result<Profile> {
    let unknown =
        || Error::Input(message!("there is no profile {name:?}; use {}", AuditOptions::profiles().join(", ")));
    PROFILES.iter().copied().find(|profile| profile.name == name).ok_or_else(unknown)
}
