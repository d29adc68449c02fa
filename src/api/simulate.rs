//! Learning a run's errors, and drawing a new run from them.

use mishear_base::Remedy::{SimulateCer, SimulateProfile, SimulateRepeats};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;
use mishear_corpus::Corpus;
use mishear_report::percent;
use mishear_text::score::{Severity, stats};

use super::runs::RunSummary;
use crate::export::Target;
use crate::pipeline::simulated::Simulation;
use crate::simulate::{ErrorModel, Sample, require_simulated};
use crate::store::{Database, Filter, Run};
use crate::tasks::PROFILES;

const MOST_REPEATS: usize = 1000;

/// How to draw a run from an [`ErrorModel`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SimulateOptions {
    /// The run's name. By default, the stem of the corpus's file.
    pub name: Option<String>,
    /// The code of the corpus's language. It must be the model's, which is the default.
    pub language: Option<String>,
    /// The takes of each utterance, up to 1,000. Their conditions are `simulated:1`, `simulated:2` and so on.
    pub repeats: usize,
    /// The seed of every draw.
    pub seed: u64,
    /// Scale the noise to this corpus CER, or WER in English, from 0 to 1.
    pub cer: Option<f64>,
    /// Scale it to these shares of the severities, written as [`ExportOptions::profile`](crate::ExportOptions::profile) is.
    pub profile: Option<String>,
    /// Whether this may replace a simulated run of the same name.
    pub update: bool,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self { name: None, language: None, repeats: 1, seed: 0, cer: None, profile: None, update: false }
    }
}

impl SimulateOptions {
    fn check(&self) -> Result<()> {
        Err(Error::Input(match self.cer {
            _ if !(1..=MOST_REPEATS).contains(&self.repeats) => {
                message!("{SimulateRepeats} must be from 1 to {MOST_REPEATS}, not {}", self.repeats)
            }
            Some(_) if self.profile.is_some() => {
                message!("{SimulateCer} cannot go with {SimulateProfile}")
            }
            Some(cer) if !(0.0..=1.0).contains(&cer) => {
                message!("{SimulateCer} must be a rate from 0 to 1, such as 0.15, not {cer}")
            }
            _ => return Ok(()),
        }))
    }
}

impl Database {
    /// Learns the errors of a run's takes that pass the filter. Logs a warning if they are too few.
    pub async fn learn(&self, run: &str, filter: &Filter) -> Result<ErrorModel> {
        let (run, filter) = (self.run(Some(run)).await?, filter.clone());
        require_simulated(&run.settings.language)?;
        let sample = Sample::of(self, &run, &filter).await?;
        if sample.missing > 0 {
            tracing::warn!(
                "the run {:?} has {} failed or unfinished takes, which are left out",
                run.name,
                sample.missing
            );
        }
        blocking(move || ErrorModel::learn(&sample, &run, &filter)).await
    }

    /// Draws transcripts for a corpus and stores them as a run, all or none. Loads no speech model. A row that cannot
    /// be read or scored is stored as a failed take, so check [`RunSummary::failed`].
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// # std::fs::write("train.txt", "左邊是書店\n後面是公園\n")?;
    /// let model = database.learn("shops", &mishear::Filter::default()).await?;
    /// let mut options = mishear::SimulateOptions::default();
    /// options.repeats = 3;
    /// let run = database.simulate(mishear::Corpus::read("train.txt")?, &model, &options).await?;
    /// assert_eq!((run.takes, run.settings.source), (6, Some(mishear::Origin::Simulated)));
    /// # Ok(()) }
    /// ```
    pub async fn simulate(&self, corpus: Corpus, model: &ErrorModel, options: &SimulateOptions) -> Result<RunSummary> {
        options.check()?;
        let SimulateOptions { name, repeats, seed, cer, profile, update, language } = options.clone();
        let own = model.noise().language().code();
        if let Some(language) = language.filter(|language| language != own) {
            require_simulated(&language)?;
            return Err(Error::Input(message!(
                "the errors were learnt in {own:?}, and cannot be drawn in {language:?}; learn them from a run in that language"
            )));
        }
        let target = profile.map(|profile| Target::parse(&profile, PROFILES)).transpose()?;
        let simulation =
            Simulation { model: model.clone(), seed, repeats, cer, shares: target.as_ref().map(Target::shares) };
        let imported = simulation.store(self, name.as_deref(), corpus, update).await?;
        if let Some(target) = target {
            self.report_match(&imported.run, &target).await?;
        }
        Ok(RunSummary::of_import(imported))
    }

    async fn report_match(&self, run: &Run, Target { name, weights }: &Target) -> Result<()> {
        let counts = self.severities(run).await?;
        let share =
            |severity: Severity| format!("{severity} {}", percent(counts[severity as usize], counts.iter().sum()));
        let (shares, distance) = (Severity::ALL.map(share).join(", "), stats::distance(counts, *weights));
        tracing::info!("{shares}: a distance of {distance:.3} from {name}");
        Ok(())
    }
}
