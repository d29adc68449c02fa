//! The options of every command that asks a chat model.

use std::num::NonZero;

use mishear::eval::Side;
use mishear::{Chat, Temperature};
use serde_json::{Map, Value};

use super::options::endpoint;

#[derive(clap::Args)]
#[command(next_help_heading = "Requests")]
pub struct Asking {
    /// The environment variable that holds the key. Without this, none is sent
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// The longest reply, or none to send no limit [default: 32768, unless the model refuses it]
    #[arg(long, value_name = "N", value_parser = token_limit)]
    max_tokens: Option<TokenLimit>,
    /// The sampling temperature, or none to send none [default: 0, unless the model refuses it]
    #[arg(long, value_name = "T", value_parser = temperature)]
    temperature: Option<Temperature>,
    /// More fields for each request, such as '{"enable_thinking": false}'
    #[arg(long, value_name = "JSON", value_parser = fields)]
    extra_body: Option<Map<String, Value>>,
    /// Ask again, and replace the stored replies
    #[arg(long)]
    refresh: bool,
    /// The longest wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = Chat::TIMEOUT_SECONDS)]
    timeout: NonZero<u32>,
    /// The most requests to send in a minute [default: no limit]
    #[arg(long, value_name = "N")]
    requests_per_minute: Option<NonZero<u32>>,
    /// How many requests to have in flight
    #[arg(long, short, value_name = "N", default_value = "4")]
    jobs: NonZero<u16>,
}

impl Asking {
    pub fn chat(&self, base_url: &str, model: &str) -> Chat {
        let chat =
            Chat::new(endpoint(base_url, self.api_key_env.clone(), self.timeout, self.requests_per_minute), model)
                .temperature(self.temperature.unwrap_or_default())
                .extra_body(self.extra_body.clone().unwrap_or_default())
                .refresh(self.refresh)
                .jobs(self.jobs.get().into());
        self.max_tokens.into_iter().fold(chat, |chat, limit| chat.max_tokens(limit.0))
    }
}

/// Which text the model is given.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Input {
    Clean,
    Asr,
    Both,
}

impl Input {
    pub fn sides(self) -> &'static [Side] {
        match self {
            Self::Clean => &[Side::Clean],
            Self::Asr => &[Side::Asr],
            Self::Both => &Side::BOTH,
        }
    }
}

#[derive(Clone, Copy)]
struct TokenLimit(Option<u32>);

fn token_limit(text: &str) -> Result<TokenLimit, &'static str> {
    (text != "none").then(|| text.parse()).transpose().map(TokenLimit).map_err(|_| "give a whole number, or none")
}

fn fields(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|cause| format!("give a JSON object: {cause}"))
}

fn temperature(text: &str) -> Result<Temperature, &'static str> {
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() && number >= 0.0 => Ok(Temperature::Exactly(number)),
        _ if text == "none" => Ok(Temperature::NotSent),
        _ => Err("give a number from 0 up, or none"),
    }
}
