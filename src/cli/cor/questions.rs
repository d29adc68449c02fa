//! The options that `cor solve` and `cor eval` share.

use anyhow::Result;
use mishear::Database;
use mishear::cor::{self, QuestionOptions};

use crate::cli::database::choose_run;
use crate::cli::options::Scoring;

/// Which takes are the questions.
#[derive(clap::Args)]
pub struct Questions {
    /// [default: the newest]
    run: Option<String>,
    /// Only the takes in this voice
    #[arg(long, value_name = "V")]
    voice: Option<String>,
    /// Only the takes under this condition
    #[arg(long, value_name = "C")]
    condition: Option<String>,
    /// Only the first N takes
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    scoring: Scoring,
}

impl Questions {
    pub async fn read(self, database: &Database) -> Result<cor::Questions> {
        let mut options = QuestionOptions::default();
        options.filter.voices.extend(self.voice);
        options.filter.conditions.extend(self.condition);
        options.limit = self.limit;
        options.scoring = self.scoring.into();
        Ok(cor::Questions::read(database, &choose_run(database, self.run).await?, &options).await?)
    }
}
