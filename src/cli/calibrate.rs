//! `mishear calibrate`

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mishear::{Calibrated, Calibration, Database, Job, Output, ReadOptions, Recogniser};

use super::database::lend;
use super::engines::Engines;
use super::exit::Exit;
use super::options::{LanguageChoice, Pronouncing, Reading, Recognising};
use super::printing::Printing;
use super::{progress, signals};

/// Fit a population of speakers to your recordings, for `run --speakers`. The same command again resumes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear calibrate recordings.jsonl --out mine.toml
  mishear calibrate validated.tsv --out mine.toml --budget 1500 --model openai/whisper-small
  mishear calibrate pairs.csv --out mine.toml --asr service.toml

Its runs are kept in a database of their own, such as mine.calibration.db, unless --db names one.")]
pub struct Args {
    /// A corpus with a recording for each text, or a table of texts and what your recogniser heard people say
    #[arg(required = true)]
    recordings: Vec<PathBuf>,
    /// The population's file
    #[arg(long, short, value_name = "FILE.toml")]
    out: PathBuf,
    /// Replace what --out names, if it is not a calibration's own file
    #[arg(long)]
    force: bool,
    /// The most takes to make, which is 7 or 8 for each recording. Of more recordings, a sample is taken
    #[arg(long, value_name = "TAKES", default_value_t = Calibration::BUDGET)]
    budget: usize,
    /// The column that says who made each recording [default: speaker, client_id, ...]
    #[arg(long, value_name = "COLUMN")]
    speaker_column: Option<String>,
    /// The population's voices: built-in names or voice files [default: the built-in ones but for any outlier]
    #[arg(long, value_name = "V,..", value_delimiter = ',')]
    voice: Vec<String>,
    #[command(flatten)]
    language: LanguageChoice,
    #[command(flatten)]
    pronouncing: Pronouncing,
    #[command(flatten)]
    recognising: Recognising,
    /// The seed of every random draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cores to keep busy [default: all, as far as memory allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    reading: Reading,
    /// The column of recordings [default: audio, path, file_name, ...]
    #[arg(long, value_name = "COLUMN")]
    audio_column: Option<String>,
    /// The column of transcripts, to use in place of any recordings [default, with no recordings: asr_text, hypothesis, ...]
    #[arg(long, value_name = "COLUMN", conflicts_with = "audio_column")]
    asr_column: Option<String>,
}

impl Args {
    /// `db` is `None` unless the user has named one.
    pub async fn run(self, db: Option<&Path>) -> Result<Exit> {
        let stop = signals::stop_request()?;
        let db = db.map_or_else(|| self.out.with_extension("calibration.db"), Path::to_owned);
        let read = self.recordings.iter().chain(&self.pronouncing.lexicon).chain([&db]);
        let output = Output::new(&self.out).overwrite(self.force).inputs(read).inputs(&self.voice);
        Calibrated::check_output(output.clone())?;
        let mut display = progress::Display::default();
        let calibration =
            Calibration::new(self.job()?.on_progress(move |progress| display.show(progress))).budget(self.budget);
        let work = async |database: &Database| Ok(calibration.run_until(database, stop).await?);
        let calibrated = match lend(Database::open(&db).await?, work).await? {
            Ok(calibrated) => calibrated,
            Err(ended) => return Ok(Exit::ended_early(&ended)),
        };
        calibrated.save(output)?;
        tracing::info!("wrote {}; its trials are in {}, which nothing else needs", self.out.display(), db.display());
        if let Some(warning) = calibrated.warning().filter(|_| self.printing.is_json()) {
            tracing::warn!("{warning}");
        }
        self.printing.print(|| calibrated.to_json(), || Ok(calibrated.to_report())).map(|()| Exit::Done)
    }

    fn job(&self) -> Result<Job> {
        ensure!(
            self.recordings.iter().all(|path| path.as_os_str() != "-"),
            "a calibration cannot read stdin; save it to a file"
        );
        let mut options = ReadOptions::from(self.reading.clone());
        (options.audio_column, options.asr_column) = (self.audio_column.clone(), self.asr_column.clone());
        let recognisers = self.recognising.files(false)?;
        ensure!(recognisers.len() < 2, "a population is fitted for one recogniser; give --asr once");
        let mut job = Job::new(Calibration::read(&self.recordings, &options)?)
            .shared_asr(recognisers.first().map_or_else(|| self.recognising.recogniser(false), Recogniser::asr))
            .seed(self.seed);
        if let Some(column) = &self.speaker_column {
            job = job.speaker_column(column);
        }
        Engines {
            voices: &self.voice,
            language: &self.language,
            pronouncing: &self.pronouncing,
            devices: &self.recognising.devices,
            jobs: self.jobs,
        }
        .set(job)
    }
}
