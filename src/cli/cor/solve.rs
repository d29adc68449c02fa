//! `mishear cor solve`

use anyhow::{Result, ensure};

use super::Questions;
use crate::Database;
use crate::cli::options::Printing;
use crate::cli::{Exit, terminal};
use crate::report::printable;
use crate::tasks::cor::solve::Solver;

/// Answer a run's questions without a language model, to see what the noise costs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear cor solve test --solver phonetic
  mishear cor solve test --trace --id test-0001")]
pub struct Args {
    /// exact is the paper's rule-based baseline; phonetic matches names by sound
    #[arg(long, value_parser = ["exact", "phonetic"], default_value = "exact")]
    solver: String,
    /// Print the reasoning about each transcript, and not the report
    #[arg(long, conflicts_with_all = ["json", "format"])]
    trace: bool,
    /// With --trace, only these ids
    #[arg(long, value_name = "ID,..", value_delimiter = ',', requires = "trace")]
    id: Vec<String>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    questions: Questions,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        let cases = self.questions.read(database).await?;
        let solver = if self.solver == "exact" { Solver::Exact } else { Solver::Phonetic };
        if !self.trace {
            let results = solver.solve(&cases)?;
            self.printing.print(|| results.to_json(), || Ok(results.to_report()))?;
            return Ok(Exit::Done);
        }
        for id in &self.id {
            ensure!(cases.list.iter().any(|case| case.id == *id), "the run has no take with the id {id:?}");
        }
        for case in cases.list.iter().filter(|case| self.id.is_empty() || self.id.contains(&case.id)) {
            terminal::print(
                solver.explain(case)?.lines().map(|line| printable(line) + "\n").collect::<String>() + "\n",
            )?;
        }
        Ok(Exit::Done)
    }
}
