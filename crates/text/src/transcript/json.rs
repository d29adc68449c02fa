//! A transcript as a program, a service or a Python function gives it.

use mishear_base::error::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::types::{Alternative, Details, Token, Transcript};

#[derive(Deserialize)]
struct GivenToken {
    #[serde(alias = "word", alias = "token")]
    text: String,
    /// Where the text cannot show part of a character.
    bytes: Option<Vec<u8>>,
    logprob: Option<f64>,
    #[serde(alias = "confidence")]
    probability: Option<f64>,
    start: Option<f64>,
    end: Option<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an alternative must be a text, or have a `text` and perhaps a `score`")]
enum GivenAlternative {
    Text(String),
    Scored { text: String, score: Option<f64> },
}

impl Transcript {
    /// Adds the `tokens` and `alternatives` of a reply, if they were asked for. They are lists as a JSON Lines export has
    /// them. OpenAI's `words` and `logprobs` are read as tokens.
    #[doc(hidden)]
    pub fn with_details_of(mut self, reply: &Value, asked: Details) -> Result<Self> {
        let unusable = |key: &str, cause| Error::Take(format!("the recogniser's {key} cannot be read: {cause}"));
        let alternatives = if asked.alternatives > 0 { &reply["alternatives"] } else { &Value::Null };
        let alternatives = Option::<Vec<GivenAlternative>>::deserialize(alternatives);
        for given in alternatives.map_err(|cause| unusable("alternatives", cause))?.into_iter().flatten() {
            self.alternatives.push(match given {
                GivenAlternative::Text(text) => Alternative::new(text.trim(), None),
                GivenAlternative::Scored { text, score } => Alternative::new(text.trim(), score),
            });
        }

        let segments = reply["segments"].as_array().into_iter().flatten();
        let in_segments =
            Value::from_iter(segments.filter_map(|segment| segment["words"].as_array()).flatten().cloned());
        let lists = [&reply["tokens"], &reply["words"], &reply["logprobs"], &in_segments];
        let list = lists.into_iter().find(|list| asked.tokens && !list.is_null() && **list != Value::Array(Vec::new()));
        let given = list.map_or(Ok(Vec::new()), Vec::<GivenToken>::deserialize);
        self.with_tokens(given.map_err(|cause| unusable("tokens", cause))?.into_iter().map(|given| {
            // A probability that was rounded to 0 has no logarithm.
            let logprob = given.logprob.or(given.probability.map(|share| if share == 0.0 { 1e-9 } else { share }.ln()));
            (
                given.bytes.unwrap_or(given.text.into()),
                Token { bytes: 0..0, logprob, start: given.start, end: given.end },
            )
        }))
    }
}
