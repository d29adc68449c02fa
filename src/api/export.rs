//! Exporting a run: which format is meant, and which options go together.

use mishear_base::Remedy::{
    ExportContext, ExportControl, ExportErrors, ExportExact, ExportFlagged, ExportFormat, ExportKeepFailed,
    ExportLostSpans, ExportProfile, ExportReplace, ExportSample, ExportSpreadsheet, ExportStratify, ExportUtf8,
    ReadSpans,
};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_corpus::{self as corpus, LostSpans};
use mishear_text::score::Metric;

use crate::export::{Export, ExportOptions, Exporter, FORMATS, FlaggedTakes, REPLACE, Target, names};
use crate::noisy::{self, Script, Spelling};
use crate::store::{Database, Run};
use crate::tasks;

fn formats() -> impl Iterator<Item = Exporter> {
    FORMATS.into_iter().chain(tasks::FORMATS)
}

impl ExportOptions {
    /// The names of the formats.
    pub fn formats() -> Vec<&'static str> {
        formats().map(|format| format.name).collect()
    }

    /// Whether the format of this name is one file that ends in it.
    pub(crate) fn is_table(name: &str) -> bool {
        formats().any(|format| format.is_table && format.name == name)
    }

    fn chosen_format(&self) -> Result<Exporter> {
        let find = |name: &str| formats().find(|format| format.name == name);
        let by_extension = || find(&corpus::extension(self.out.as_ref()?));
        match &self.format {
            Some(name) => find(name).ok_or_else(|| {
                Error::Input(message!("there is no format {name:?}; use {}", Self::formats().join(", ")))
            }),
            None if self.replace => Ok(REPLACE),
            None if let Some(format) = by_extension() => Ok(format),
            None => {
                let why = message!("no format is named by its ending or by {ExportFormat}");
                let tables = formats().filter(|format| format.is_table);
                let endings = Vec::from_iter(tables.flat_map(|format| corpus::endings_of(format.name)).copied());
                self.out.iter().try_for_each(|out| names::require_ending(out, &endings, &why))?;
                Ok(FORMATS[0])
            }
        }
    }

    /// Refuses an option that would be ignored.
    fn check(&self, run: &Run, Exporter { name, splits, is_table, .. }: Exporter) -> Result<()> {
        let fault = match &self.split {
            _ if self.replace && self.format.is_some() => message!("{ExportReplace} keeps the input's format"),
            _ if (self.errors || self.keep_failed) && !is_table => {
                let option = if self.errors { ExportErrors } else { ExportKeepFailed };
                let tables = Vec::from_iter(formats().filter(|format| format.is_table).map(|format| format.name));
                message!("{option} goes with a format that is a table: {}", tables.join(", "))
            }
            _ if self.exact && self.spreadsheet => {
                message!("{ExportExact} cannot go with {ExportSpreadsheet}")
            }
            _ if self.control && self.errors => {
                message!("{ExportControl} has no errors, and cannot go with {ExportErrors}")
            }
            _ if self.context.is_some() && !self.errors => message!("{ExportContext} goes with {ExportErrors}"),
            _ if self.utf8 && !self.replace => message!("{ExportUtf8} goes with {ExportReplace}"),
            _ if self.stratify.is_some() && self.sample.is_none() => {
                message!("{ExportStratify} goes with {ExportSample}")
            }
            _ if self.profile.is_some() && self.sample.is_some() => {
                message!("{ExportProfile} cannot go with {ExportSample}")
            }
            _ if !self.replace && self.flagged == FlaggedTakes::Original => {
                message!("with {ExportFlagged}, original goes with {ExportReplace}")
            }
            _ if self.lost_spans != LostSpans::Keep && run.corpus.layout.spans.is_none() => {
                message!("{ExportLostSpans} is for a run that was made with {ReadSpans}")
            }
            Some(_) if splits.is_empty() => message!("the format {name} has no splits or sets to choose from"),
            Some(split) if !splits.contains(&split.as_str()) => {
                message!("the format {name} has no split {split:?}; use {}", splits.join(", "))
            }
            _ => return Ok(()),
        };
        Err(Error::Input(fault))
    }
}

impl Database {
    /// Writes a run's pairs for other tools, and returns the number of takes written. Files appear
    /// whole, or not at all.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// let mut options = mishear::ExportOptions::default();
    /// options.out = Some("errors.csv".into());
    /// options.filter.min_cer = Some(0.1);
    /// assert_eq!(database.export("shops", &options).await?, 1);
    /// assert!(std::fs::read_to_string("errors.csv")?.contains("前面是飲料店,前面是飲料電"));
    /// # Ok(()) }
    /// ```
    pub async fn export(&self, run: &str, options: &ExportOptions) -> Result<usize> {
        let snapshot = self.snapshot().await?;
        let written = export(&snapshot, run, options).await;
        snapshot.closing(written).await
    }

    /// Refuses if the [newest run](Self::newest_run) is simulated. Nothing in an export's rows shows that their errors
    /// were drawn, so call this before you export a run that the user has not named.
    pub async fn require_newest_run_heard(&self) -> Result<()> {
        let runs = self.stored_runs().await?;
        let Some(Run { name, .. }) = runs.last().filter(|run| run.is_simulated()) else { return Ok(()) };
        let names = Vec::from_iter(runs.iter().map(|run| &run.name));
        Err(Error::Input(message!("the newest run, {name:?}, is simulated; name the run to export, one of {names:?}")))
    }
}

async fn export(database: &Database, run: &str, options: &ExportOptions) -> Result<usize> {
    options.out.iter().filter(|out| out.is_file()).try_for_each(|out| Output::new(out).check_place())?;
    let (run, format) = (database.run(Some(run)).await?, options.chosen_format()?);
    let run = &if options.replace { noisy::with_spans(database, &run).await? } else { run };
    options.check(run, format)?;
    options.out.iter().try_for_each(|out| names::require_known_packing(out))?;
    let target = options.profile.as_ref().map(|profile| Target::parse(profile, tasks::PROFILES)).transpose()?;
    let Metric { norm, unit } = Run::metric_for([run], options.scoring.norm, options.unit)?;
    let (options, thresholds) = (&ExportOptions { unit, ..options.clone() }, options.scoring.thresholds);
    let copies = if format.needs_copies { database.copies(run).await? } else { Default::default() };
    let script = options.script.unwrap_or(if options.replace { Script::Source } else { Script::Heard });
    let spelling = Spelling::of(database, run, script, norm).await?;
    Export { run, options, format, norm, thresholds, spelling, target, copies }.write(database).await
}
