//! `mishear reproduce`

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mishear::{Database, Filter, Reproduction, Voice};

use super::database::lend;
use super::exit::Exit;
use super::options::Recognising;
use super::printing::Printing;
use super::signals;
use super::simulate::find_model;

/// Make an export again from its provenance, and report any difference
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear reproduce noisy.jsonl
  mishear reproduce noisy.jsonl.provenance.json --corpus data/test.jsonl --db again.db --out again

Every take is made anew, in a temporary database. With --db, the takes that it has are kept, so the same command resumes.
Exit status: 0 the same bytes; 1 some difference.")]
pub struct Args {
    /// The export, or its .provenance.json
    export: PathBuf,
    /// The corpus, if it is not where the provenance says. May be repeated
    #[arg(long, value_name = "PATH")]
    corpus: Vec<PathBuf>,
    /// Keep the new export in this folder
    #[arg(long, short, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// The files of the run's voices that are not built in
    #[arg(long, value_name = "V,..", value_delimiter = ',')]
    voice: Vec<String>,
    /// For a simulated run: the run that it learnt from, or the model's file
    #[arg(long, value_name = "RUN|FILE")]
    like: Option<String>,
    /// The run's lexicon
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// The run's conditions, if some are scenes in files of your own
    #[arg(long, value_name = "C,..", value_delimiter = ',')]
    condition: Vec<String>,
    /// The run's recordings for noise:SNR
    #[arg(long, value_name = "FOLDER")]
    noise_dir: Option<PathBuf>,
    /// The run's impulse responses for reverb:files
    #[arg(long, value_name = "FOLDER")]
    impulse_dir: Option<PathBuf>,
    /// How many cores to keep busy [default: all, as far as memory allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    #[command(flatten)]
    recognising: Recognising,
    #[command(flatten)]
    printing: Printing,
}

impl Args {
    pub async fn run(self, db: Option<&Path>) -> Result<Exit> {
        let (stop, mut work) = (signals::stop_request()?, Reproduction::read(&self.export)?);
        (work.corpus, work.out, work.lexicon, work.conditions) = (self.corpus, self.out, self.lexicon, self.condition);
        (work.noise_dir, work.impulse_dir) = (self.noise_dir, self.impulse_dir);
        work.voices = self.voice.iter().map(|voice| Voice::find(voice)).collect::<Result<_, _>>()?;
        work.asr = self.recognising.named()?;
        work.machine = self.recognising.devices.into_machine(self.jobs);
        if let Some(like) = &self.like {
            work.error_model = Some(find_model(db.unwrap_or(Path::new("mishear.db")), like, &Filter::default()).await?);
        }
        let temporary = tempfile::tempdir()?;
        let database = Database::open(db.map_or_else(|| temporary.path().join("again.db"), PathBuf::from)).await?;
        match lend(database, async |database| Ok(work.run_until(database, stop).await?)).await? {
            Ok(again) => {
                self.printing.print(|| again.to_json(), || Ok(again.to_report()))?;
                Ok(if again.is_same() { Exit::Done } else { Exit::SomeFailed })
            }
            Err(ended) => Ok(Exit::ended_early(&ended)),
        }
    }
}
