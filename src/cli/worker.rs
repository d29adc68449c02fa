//! `mishear worker`

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use mishear::{Status, Voice, Worker};

use super::exit::Exit;
use super::options::Recognising;
use super::signals;

/// Speak and transcribe for the runs on a PostgreSQL queue. It needs no corpus and no database
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear worker --queue postgres://mishear@db.example.org/mishear
  mishear worker --queue postgres://mishear@db.example.org/mishear --voice azure.toml --idle-exit 60

The password is read from PGPASSWORD or ~/.pgpass, if the URL has none.")]
pub struct Args {
    /// The queue that `run --queue` was given
    #[arg(long, value_name = "URL")]
    queue: String,
    /// Voice files that runs may call for, beside the built-in voices
    #[arg(long, value_name = "V,..", value_delimiter = ',')]
    voice: Vec<String>,
    #[command(flatten)]
    recognising: Recognising,
    /// How many cores to keep busy [default: all, as far as memory allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    /// This machine's copy of a run's recordings, for noise:SNR
    #[arg(long, value_name = "FOLDER")]
    noise_dir: Option<PathBuf>,
    /// This machine's copy of a run's impulse responses, for reverb:files
    #[arg(long, value_name = "FOLDER")]
    impulse_dir: Option<PathBuf>,
    /// End after this long with nothing to do [default: wait for ever]
    #[arg(long, value_name = "SECONDS")]
    idle_exit: Option<u64>,
    /// How long after this worker dies its tasks go to others
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    lease: u64,
}

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let stop = signals::stop_request()?;
        let voices = self.voice.iter().map(|voice| Voice::find(voice)).collect::<Result<Vec<_>, _>>()?;
        let mut worker = Worker::new(self.queue).voices(voices).lease(Duration::from_secs(self.lease));
        for trim_encoder in [false, true] {
            let files = self.recognising.files(trim_encoder)?;
            if files.is_empty() {
                worker = worker.shared_asr(self.recognising.recogniser(trim_encoder));
            }
            for file in files {
                worker = worker.shared_asr(file.asr());
            }
        }
        let (speech_device, speech_gpus) = self.recognising.devices.speech();
        let mut worker = worker.speech_device(speech_device).speech_gpus(speech_gpus);
        if let Some(jobs) = self.jobs {
            worker = worker.jobs(jobs.get().into());
        }
        if let Some(noise_dir) = self.noise_dir {
            worker = worker.noise_dir(noise_dir);
        }
        if let Some(impulse_dir) = self.impulse_dir {
            worker = worker.impulse_dir(impulse_dir);
        }
        if let Some(idle_exit) = self.idle_exit {
            worker = worker.idle_exit(Duration::from_secs(idle_exit));
        }
        Ok(match worker.run_until(stop).await? {
            Status::Finished => Exit::Done,
            Status::Interrupted => Exit::Interrupted,
            Status::Stopped(reason) => Exit::stopped_early(&reason),
            other => Exit::stopped_early(format!("{other:?}")),
        })
    }
}
