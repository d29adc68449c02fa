//! The body of a chat request, and how it is mended for a model that refuses a parameter.

use mishear_base::Remedy::{ChatExtraBody, ChatMaxTokens, ChatTemperature};
use mishear_base::error::{Error, Result};
use mishear_base::http::names_a_key;
use mishear_base::message;
use serde_json::{Map, Value, json};

use super::message::ChatMessage;

/// The longest reply unless another is chosen. A reasoning model can finish in it.
pub const USUAL_LIMIT: u32 = 32_768;

/// How a [`Chat`](crate::Chat) model is sampled.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Temperature {
    /// At 0, unless the model refuses that.
    #[default]
    ZeroIfAccepted,
    /// At this temperature. A refusal fails the question.
    Exactly(f64),
    /// At the model's own default.
    NotSent,
}

#[derive(Clone)]
pub struct Parameters {
    pub model: String,
    pub temperature: Temperature,
    pub max_tokens: Option<u32>,
    /// Whether nobody chose that limit, so that it is given up for a model that has no room for it.
    pub is_usual_limit: bool,
    /// Further fields of the request, sorted by name.
    pub extra: Map<String, Value>,
}

/// The parameters that a model has refused, as reasoning models do.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Refused {
    pub temperature: bool,
    pub max_tokens: bool,
    /// The usual limit, under either name.
    pub limit: bool,
}

impl Refused {
    /// From the least given up. With no limit, its name does not matter.
    pub fn all() -> impl Iterator<Item = Self> {
        let limits = [(false, false), (true, false), (false, true)];
        [false, true]
            .into_iter()
            .flat_map(move |temperature| limits.map(|(max_tokens, limit)| Self { temperature, max_tokens, limit }))
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            temperature: self.temperature || other.temperature,
            max_tokens: self.max_tokens || other.max_tokens,
            limit: self.limit || other.limit,
        }
    }
}

impl Parameters {
    pub fn check(&self) -> Result<()> {
        if let Temperature::Exactly(value) = self.temperature
            && !(0.0..f64::INFINITY).contains(&value)
        {
            return Err(Error::Input(message!("a temperature must be a number from 0 up, not {value}")));
        }
        for name in self.extra.keys() {
            let cause = match name.as_str() {
                "temperature" => message!("set it with {ChatTemperature}"),
                "max_tokens" | "max_completion_tokens" => message!("set it with {ChatMaxTokens}"),
                "model" | "messages" | "stream" => "mishear sets it".into(),
                _ if names_a_key(name) => "requests are stored, so a key must come from the environment".into(),
                _ => continue,
            };
            return Err(Error::Input(message!("{ChatExtraBody} cannot have {name:?}: {cause}")));
        }
        Ok(())
    }

    /// Replies are stored by this text, so the order and spelling of its keys never change.
    pub fn body(&self, message: &ChatMessage, content: Value, refused: Refused) -> Value {
        let earlier = message.earlier.iter().map(|(role, text)| json!({ "role": role, "content": text }));
        let messages = Value::from_iter(earlier.chain([json!({ "role": "user", "content": content })]));
        let mut body = json!({ "model": self.model, "messages": messages });
        if let Some(temperature) = self.temperature(refused) {
            body["temperature"] = if temperature == 0.0 { json!(0) } else { json!(temperature) };
        }
        if let Some(limit) = self.limit(refused) {
            body[if refused.max_tokens { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
        }
        self.extra.iter().for_each(|(name, value)| body[name] = value.clone());
        if let Some(schema) = &message.schema {
            body["response_format"] =
                json!({ "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } });
        }
        body
    }

    pub fn limit(&self, refused: Refused) -> Option<u32> {
        self.max_tokens.filter(|_| !refused.limit)
    }

    pub fn temperature(&self, refused: Refused) -> Option<f64> {
        match self.temperature {
            Temperature::ZeroIfAccepted if !refused.temperature => Some(0.0),
            Temperature::Exactly(temperature) => Some(temperature),
            _ => None,
        }
    }

    /// Whether these refusals are of parameters that are sent and may be given up.
    pub fn can_yield(&self, refused: Refused) -> bool {
        (!refused.temperature || matches!(self.temperature, Temperature::ZeroIfAccepted))
            && (!refused.max_tokens || self.max_tokens.is_some())
            && (!refused.limit || self.is_usual_limit)
    }

    /// The parameters that an error message refuses. A limit that was chosen is not given up for being too large.
    pub fn refused_in(&self, objection: &str) -> Refused {
        const REFUSALS: [&str; 8] = [
            "unsupported",
            "not support",
            "deprecated",
            "unrecognized",
            "not allowed",
            "not permitted",
            "only",
            "instead",
        ];
        let objection = objection.to_lowercase();
        let refuses = |name| objection.contains(name) && REFUSALS.iter().any(|word| objection.contains(word));
        let max_tokens = refuses("max_tokens") && self.max_tokens.is_some() && !objection.contains("too large");
        let is_renamed = max_tokens && objection.contains("max_completion_tokens");
        Refused {
            limit: self.is_usual_limit
                && !is_renamed
                && (objection.contains("tokens") || objection.contains(&USUAL_LIMIT.to_string())),
            temperature: refuses("temperature") && matches!(self.temperature, Temperature::ZeroIfAccepted),
            max_tokens,
        }
    }
}
