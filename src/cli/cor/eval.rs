//! `mishear cor eval`

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use mishear::cor::{Prompt, Side};
use mishear::{Chat, Database, Temperature};

use super::questions::Questions;
use crate::cli::exit::Exit;
use crate::cli::options::{Printing, endpoint};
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
    /// The environment variable that holds the key. Without this, none is sent
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// How the question is put. bare is the input alone, for a fine-tuned model
    #[arg(long, value_parser = PossibleValuesParser::new(Prompt::ALL.iter().map(|prompt| prompt.name())), default_value = "zero-shot")]
    prompt: String,
    /// Which text the model is given
    #[arg(long, value_parser = ["clean", "asr", "both"], default_value = "both")]
    input: String,
    /// The longest reply, or none to send no limit
    #[arg(long, value_name = "N", default_value = "1024", value_parser = token_limit)]
    max_tokens: TokenLimit,
    /// The sampling temperature, or none to send none [default: 0, unless the model refuses it]
    #[arg(long, value_name = "T", value_parser = temperature)]
    temperature: Option<Temperature>,
    /// The longest wait for one reply
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: NonZero<u32>,
    /// The most requests to send in a minute [default: no limit]
    #[arg(long, value_name = "N")]
    requests_per_minute: Option<NonZero<u32>>,
    /// How many requests to have in flight
    #[arg(long, short, value_name = "N", default_value = "4")]
    jobs: NonZero<u16>,
    /// Score this table of id, and prediction or clean_prediction, and ask no model
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base_url", "model", "prompt", "input", "limit"])]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    questions: Questions,
}

#[derive(Clone, Copy)]
struct TokenLimit(Option<u32>);

fn token_limit(text: &str) -> Result<TokenLimit, &'static str> {
    (text != "none").then(|| text.parse()).transpose().map(TokenLimit).map_err(|_| "give a whole number, or none")
}

fn temperature(text: &str) -> Result<Temperature, &'static str> {
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(Temperature::Exactly(number)),
        _ if text == "none" => Ok(Temperature::NotSent),
        _ => Err("give a number from 0 up, or none"),
    }
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        // Never polled, so a signal ends the process at once: each reply is stored already.
        let _stop = signals::stop_request()?;
        let questions = self.questions.read(database).await?;
        let results = match &self.predictions {
            Some(path) => questions.score_predictions(path)?,
            None => {
                let url = self.base_url.unwrap_or_default();
                let endpoint = endpoint(&url, self.api_key_env, self.timeout, self.requests_per_minute);
                let chat = Chat::new(endpoint, self.model.unwrap_or_default())
                    .temperature(self.temperature.unwrap_or_default())
                    .max_tokens(self.max_tokens.0)
                    .jobs(self.jobs.get().into());
                let prompt =
                    Prompt::ALL.iter().find(|prompt| prompt.name() == self.prompt).unwrap_or(&Prompt::ZeroShot);
                let sides: &[_] = match self.input.as_str() {
                    "clean" => &[Side::Clean],
                    "asr" => &[Side::Asr],
                    _ => &Side::BOTH,
                };
                questions.ask(database, &chat, *prompt, sides).await?
            }
        };
        if let Some(reason) = &results.stopped {
            return Ok(Exit::stopped_early(reason));
        }
        self.printing.print(|| results.to_json(), || Ok(results.to_report()))?;
        if results.failed > 0 {
            tracing::warn!("{} of the questions have no reply, and are in no figure", results.failed);
        }
        Ok(if results.failed == 0 { Exit::Done } else { Exit::SomeFailed })
    }
}
