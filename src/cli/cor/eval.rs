//! `mishear cor eval`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use mishear::Database;
use mishear::cor::Prompt;

use super::questions::Questions;
use crate::cli::asking::{Asking, Input};
use crate::cli::exit::Exit;
use crate::cli::printing::Printing;
use crate::cli::signals;

/// Put a run's questions to a language model, or score its answers from a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear cor eval test --base-url http://localhost:8080/v1 --model mine --prompt few-shot-trace
  mishear cor eval test --predictions answers.jsonl")]
pub struct Args {
    /// An OpenAI-compatible endpoint, up to and including /v1
    #[arg(long, value_name = "URL", required_unless_present = "predictions", requires = "model")]
    base_url: Option<String>,
    /// The model's name at that endpoint
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How the question is put. bare is the input alone, for a fine-tuned model
    #[arg(long, value_parser = PossibleValuesParser::new(Prompt::ALL.iter().map(|prompt| prompt.name())), default_value = "zero-shot")]
    prompt: String,
    /// Which text the model is given
    #[arg(long, value_enum, default_value = "both")]
    input: Input,
    /// Score this table of id, and prediction or clean_prediction, and ask no model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base_url", "model", "prompt", "input", "limit"])]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    asking: Asking,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        // Never polled, so a signal ends the process at once: each reply is stored already.
        let _stop = signals::stop_request()?;
        let questions = self.questions.read(database).await?;
        let results = match &self.predictions {
            Some(path) => questions.score_predictions(path)?,
            None => {
                let chat = self.asking.chat(&self.base_url.unwrap_or_default(), &self.model.unwrap_or_default());
                let prompt =
                    Prompt::ALL.iter().find(|prompt| prompt.name() == self.prompt).unwrap_or(&Prompt::ZeroShot);
                questions.ask(database, &chat, *prompt, self.input.sides()).await?
            }
        };
        if let Some(reason) = &results.stopped {
            return Ok(Exit::stopped_early(reason));
        }
        self.printing.print(|| results.to_json(), || Ok(results.to_report()))?;
        Ok(Exit::after_replies(results.failed))
    }
}
