//! `mishear experiment`

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mishear::{Database, Experiment, Status};

use super::database::lend;
use super::devices::Devices;
use super::exit::Exit;
use super::printing::Printing;
use super::signals;

/// Make the runs, exports, evaluations and report of a study from one file. Only what is missing is made
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear experiment study.toml --dry-run
  mishear experiment study.toml

The database is FILE.db beside the file, unless --db names another.")]
pub struct Args {
    /// The experiment's TOML file
    file: PathBuf,
    /// List what would be made, and stop
    #[arg(long)]
    dry_run: bool,
    /// Take in corpora and engines that have changed, as `run --update` does
    #[arg(long)]
    update: bool,
    /// Replace files in the folder of results that the experiment did not write
    #[arg(long)]
    force: bool,
    /// How many cores to keep busy [default: all, as far as memory allows]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    #[command(flatten)]
    devices: Devices,
    #[command(flatten)]
    printing: Printing,
}

impl Args {
    pub async fn run(self, db: Option<&Path>) -> Result<Exit> {
        let (stop, machine) = (signals::stop_request()?, self.devices.into_machine(self.jobs));
        let experiment = Experiment::read(&self.file)?.machine(machine).update(self.update).overwrite(self.force);
        let db = db.map_or_else(|| experiment.database(), PathBuf::from);
        let outcome = match self.dry_run {
            true => experiment.plan(db).await?,
            false => {
                lend(Database::open(db).await?, async |database| Ok(experiment.run_until(database, stop).await?))
                    .await?
            }
        };
        self.printing.print(|| outcome.to_json(), || Ok(outcome.to_report()))?;
        outcome.problems.iter().for_each(|problem| tracing::warn!("{problem}"));
        Ok(match outcome.status {
            Status::Finished if outcome.problems.is_empty() || self.dry_run => Exit::Done,
            Status::Finished => Exit::SomeFailed,
            ended => Exit::ended_early(&ended),
        })
    }
}
