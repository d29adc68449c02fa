//! `mishear cor solve`

use anyhow::Result;
use mishear::Database;
use mishear::cor::Solver;
use mishear::report::printable;

use super::questions::Questions;
use crate::cli::exit::Exit;
use crate::cli::printing::Printing;
use crate::cli::terminal;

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
        let questions = self.questions.read(database).await?;
        let solver = if self.solver == "exact" { Solver::Exact } else { Solver::Phonetic };
        if !self.trace {
            let results = questions.solve(solver)?;
            self.printing.print(|| results.to_json(), || Ok(results.to_report()))?;
            return Ok(Exit::Done);
        }
        for trace in questions.explain(solver, &self.id)? {
            terminal::print(trace.lines().map(|line| printable(line) + "\n").collect::<String>() + "\n")?;
        }
        Ok(Exit::Done)
    }
}
