//! `mishear run`

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use futures_util::FutureExt;
use mishear::report::{counted, rate};
use mishear::{Corpus, Database, Job, Norm, Outcome, Population, ReadOptions, Recogniser, Status};

use super::engines::Engines;
use super::exit::Exit;
use super::options::{LanguageChoice, Leaving, Pronouncing, Reading, Recognising, Speaking};
use super::{estimate, progress, signals};

/// Speak a corpus, transcribe it and store the scored pairs. The same command again resumes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear run corpus.csv --dry-run
  mishear run corpus.csv --name two-voices --voice zf_xiaoyi,zm_yunxi
  mishear run corpus.csv --name people --speakers everyday
  mishear run corpus.csv --name quick --preset fast
  mishear run corpus.csv --name lists --alternatives 5 --tokens
  mishear run corpus.csv --name noisy --condition clean,white:10,reverb:0.6+babble:10+phone
  mishear run DRCD_dev.json --text-column '$.data[*].paragraphs[*].context' --spans squad
  mishear run corpus.csv --queue postgres://mishear@db.example.org/mishear
  mishear run corpus.csv --asr whisper-small.toml --asr sensevoice.toml
  mishear run corpus.csv --update")]
pub struct Args {
    /// A .txt file of one utterance a line, a table, nested JSON, or - for stdin. Several files, or a folder, are one corpus
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The run's name [default: the corpus file's stem]
    #[arg(long, value_name = "RUN")]
    name: Option<String>,
    /// Built-in names or voice files. Each utterance is spoken in each [default: the language's first, such as zf_xiaoxiao]
    #[arg(long, value_name = "V,..", value_delimiter = ',')]
    voice: Vec<String>,
    #[command(flatten)]
    language: LanguageChoice,
    #[command(flatten)]
    pronouncing: Pronouncing,
    #[command(flatten)]
    recognising: Recognising,
    /// Also store the N best distinct hypotheses of each take, with their scores. The transcript stays as it is
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    alternatives: usize,
    /// Also store the log probability and the times of each token
    #[arg(long)]
    tokens: bool,
    /// How speech is made and heard
    #[arg(long, value_enum, default_value = "reference")]
    preset: Preset,
    /// Speak each distinct clause once, and join utterances from them
    #[arg(long)]
    reuse_clauses: bool,
    /// Have Whisper encode only as much of its 30 s window as the clip needs
    #[arg(long, conflicts_with_all = ["asr", "asr_url"])]
    trim_encoder: bool,
    /// The normaliser of the stored scores: a version of standard, such as standard@1 [default: the run's own, or else the newest]
    #[arg(long, value_name = "NAME")]
    norm: Option<Norm>,
    /// The seed of every random draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Work on the first N rows only
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Work on every Nth row only, beginning at I, which counts from 0. `merge` joins the shards
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Leave the work to each `mishear worker` on this PostgreSQL database, and store what they make
    #[cfg(feature = "queue")]
    #[arg(long, value_name = "URL")]
    queue: Option<String>,
    /// Whether the audio is stored beside the database
    #[arg(long, value_parser = ["all", "none"], default_value = "all")]
    keep_audio: String,
    /// How many cores to keep busy [default: all, as far as memory allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    /// Take in a changed corpus, voice script or release: make again only the takes whose input changed
    #[arg(long)]
    update: bool,
    /// Use no stored speech, and make every stored take again, as when a service has changed its model
    #[arg(long)]
    refresh: bool,
    /// Go on without a trial of a voice whose files the run did not record
    #[arg(long)]
    trust_engines: bool,
    /// Estimate the time and disk needed, and stop
    #[arg(long)]
    dry_run: bool,
    /// Go on with a run that was begun on another compute backend
    #[arg(long)]
    mix_backends: bool,
    #[command(flatten)]
    speaking: Speaking,
    /// Give rows with the same cell in this column the same speaker
    #[arg(long, value_name = "COLUMN", requires = "speakers")]
    speaker_column: Option<String>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    reading: Reading,
    /// The column of recordings to transcribe in place of speaking, or none to speak every row [default: audio, path, file_name, ...]
    #[arg(long, value_name = "COLUMN")]
    audio_column: Option<String>,
    #[command(flatten)]
    leaving: Leaving,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Acoustic conditions")]
struct Conditions {
    /// A take under each. Chain with +: white:SNR, pink:SNR, babble:SNR, noise:SNR, reverb:RT60, reverb:files, phone,
    /// speed:X, clip:DB, dropout:RATE, slur:X, mic:DB, tilt:DB, agc:DB, denoise:DB, opus:KBPS;
    /// the scenes street, station and phone-call; a scene's .toml file
    #[arg(long, value_name = "C,..", value_delimiter = ',', default_value = "clean")]
    condition: Vec<String>,
    /// Your recordings, for noise:SNR
    #[arg(long, value_name = "FOLDER")]
    noise_dir: Option<PathBuf>,
    /// Your impulse responses, for reverb:files
    #[arg(long, value_name = "FOLDER")]
    impulse_dir: Option<PathBuf>,
    /// Draw one voice and condition for each utterance, in place of a take for each
    #[arg(long)]
    draw_one: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    /// What OpenAI's Whisper hears
    Reference,
    /// A similar noise profile several times sooner: --reuse-clauses and --trim-encoder
    Fast,
}

impl Args {
    #[cfg_attr(not(feature = "queue"), allow(unused_mut))]
    pub async fn run(mut self, db: &Path) -> Result<Exit> {
        let stop = signals::stop_request()?.shared();
        #[cfg(feature = "queue")]
        if self.queue.is_some() && (self.recognising.devices.drop_device() || self.jobs.is_some()) {
            tracing::warn!("with --queue, --device and --jobs count only where they are given to the workers");
        }
        let trim_encoder = self.preset == Preset::Fast || self.trim_encoder;
        let recognisers = self.recognising.files(trim_encoder)?;
        if recognisers.len() < 2 {
            let asr = recognisers.first().map_or_else(|| self.recognising.recogniser(trim_encoder), Recogniser::asr);
            return self.work(self.job()?.shared_asr(asr), db, stop).await;
        }
        let names = BTreeSet::from_iter(recognisers.iter().map(Recogniser::name));
        ensure!(names.len() == recognisers.len(), "two files of --asr have one name; give each a `name` of its own");
        ensure!(
            self.corpus.iter().all(|path| path.as_os_str() != "-"),
            "stdin can be read only once; with several --asr, save the corpus to a file"
        );
        let mut worst = Exit::Done;
        // Each is dropped after its run, and its model with it.
        for recogniser in recognisers {
            let job = self.job()?.name_suffix(recogniser.name()).shared_asr(recogniser.asr());
            match self.work(job, db, stop.clone()).await? {
                Exit::Done => {}
                Exit::SomeFailed => worst = Exit::SomeFailed,
                stopped => return Ok(stopped),
            }
        }
        Ok(worst)
    }

    async fn work(&self, job: Job, db: &Path, stop: impl Future<Output = ()>) -> Result<Exit> {
        if self.dry_run {
            return estimate::report(&job.estimate(db).await?, db);
        }
        let database = Database::open(db).await?;
        let mut display = progress::Display::default();
        let outcome = job.on_progress(move |progress| display.show(progress)).run_until(&database, stop).await;
        database.close().await;
        Ok(report(&outcome?))
    }

    /// With all but its recogniser.
    fn job(&self) -> Result<Job> {
        let mut options = ReadOptions::from(self.reading.clone());
        options.audio_column = self.audio_column.clone();
        self.leaving.clone().apply(&mut options);
        let (shard, shards) = self.shard.unwrap_or((0, 1));
        let mut job = Job::new(Corpus::read_all(&self.corpus, &options)?)
            .reuse_clauses(self.preset == Preset::Fast || self.reuse_clauses)
            .conditions(&self.conditions.condition)
            .mergers(&self.speaking.mergers)
            .draw_one(self.conditions.draw_one)
            .alternatives(self.alternatives)
            .tokens(self.tokens)
            .seed(self.seed)
            .limit(self.limit.unwrap_or(usize::MAX))
            .shard(shard, shards)
            .keep_audio(self.keep_audio == "all")
            .update(self.update)
            .refresh(self.refresh)
            .trust_engines(self.trust_engines)
            .mix_backends(self.mix_backends);
        if let Some(population) = &self.speaking.speakers {
            job = job.speakers(Population::find(population)?);
        }
        if let Some(column) = &self.speaker_column {
            job = job.speaker_column(column);
        }
        if let Some(name) = &self.name {
            job = job.name(name);
        }
        if let Some(noise_dir) = &self.conditions.noise_dir {
            job = job.noise_dir(noise_dir);
        }
        if let Some(impulse_dir) = &self.conditions.impulse_dir {
            job = job.impulse_dir(impulse_dir);
        }
        if let Some(norm) = self.norm {
            job = job.norm(norm);
        }
        #[cfg(feature = "queue")]
        if let Some(queue) = &self.queue {
            job = job.queue(queue);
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

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parsed = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    parsed.filter(|(index, count)| index < count).ok_or("give I/N with I from 0 to N - 1, such as 0/8")
}

fn report(outcome: &Outcome) -> Exit {
    let Outcome { run, takes, misspoken, failed, pending, lost_audio, score, unit, status, .. } = outcome;
    let without = (*misspoken > 0).then(|| format!(", without {}", counted(*misspoken, "misspoken take")));
    let cer = rate(score.cer()) + &without.unwrap_or_default();
    tracing::info!("run {run:?}: {takes} done, {failed} failed, {pending} pending; corpus {} {cer}", unit.rate());
    if *lost_audio > 0 {
        tracing::warn!(
            "the audio of {} is lost, and could not be made the same again. --update makes those takes anew, given their voices or recordings; --keep-audio none leaves them",
            counted(*lost_audio, "take")
        );
    }
    match status {
        Status::Finished if *failed == 0 && *lost_audio == 0 => Exit::Done,
        Status::Finished if *failed == 0 => Exit::SomeFailed,
        Status::Finished => {
            tracing::info!("`mishear audit` lists the failures, and the same command retries them");
            Exit::SomeFailed
        }
        ended => Exit::ended_early(ended),
    }
}
