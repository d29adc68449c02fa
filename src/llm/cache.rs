//! Finds and stores replies by what was asked.

use mishear_base::error::Result;

use super::completion::Reply;
use super::message::ChatMessage;
use super::request::{Parameters, Refused};
use crate::store::{Database, StoredReply};

/// Messages are looked up together, since a query for each would take minutes on a large set.
const AT_ONCE: usize = 256;

/// Earlier releases stored their replies under this limit. One that finished within it is the same under a higher one.
const SHORT_LIMIT: u32 = 1024;

/// What may have become of a request.
#[derive(Clone, Copy)]
struct Form {
    refused: Refused,
    declined: bool,
    /// Whether it had the [`SHORT_LIMIT`].
    is_short: bool,
}

pub struct Cache<'a> {
    pub database: &'a Database,
    /// Its address, with the hash of any query.
    pub endpoint: String,
    /// The run whose texts are asked about. Its replies are removed with it.
    pub run: Option<&'a str>,
    pub parameters: &'a Parameters,
}

impl Cache<'_> {
    /// Each message's reply, with what was given up to get it.
    pub async fn find(&self, messages: &[&ChatMessage]) -> Result<Vec<Option<(Reply, Refused)>>> {
        let (forms, mut found) = (self.forms(), Vec::new());
        for keys in self.keys(messages) {
            for stored in self.database.find_replies(&self.endpoint, &keys).await?.chunks_mut(forms.len()) {
                found.push(stored.iter_mut().zip(&forms).find_map(|(stored, form)| {
                    let StoredReply { text, truncated } =
                        stored.take().filter(|reply| !(reply.truncated && form.is_short))?;
                    Some((Reply { text, truncated, declined: form.declined }, form.refused))
                }));
            }
        }
        Ok(found)
    }

    /// Notes that the run uses these messages' stored replies, so that they outlast the run that first asked.
    pub async fn share(&self, messages: &[&ChatMessage]) -> Result<()> {
        for keys in self.keys(messages) {
            self.database.share_replies(&self.endpoint, &keys, self.run).await?;
        }
        Ok(())
    }

    pub async fn forget(&self, messages: &[&ChatMessage]) -> Result<()> {
        self.database.forget_replies(&self.endpoint, self.keys(messages).flatten()).await
    }

    pub async fn save(&self, message: &ChatMessage, reply: &Reply, refused: Refused) -> Result<()> {
        let stored = StoredReply { text: reply.text.clone(), truncated: reply.truncated };
        self.database
            .save_reply(
                &self.endpoint,
                &self.key(message, Form { refused, declined: reply.declined, is_short: false }),
                &stored,
                self.run,
            )
            .await
    }

    fn forms(&self) -> Vec<Form> {
        let possible = Refused::all().filter(|&refused| self.parameters.can_yield(refused));
        let forms =
            possible.flat_map(|refused| [false, true].map(|declined| Form { refused, declined, is_short: false }));
        let mut forms = Vec::from_iter(forms);
        let short = forms.iter().filter(|form| self.parameters.is_usual_limit && !form.refused.limit);
        forms.extend(Vec::from_iter(short.map(|&form| Form { is_short: true, ..form })));
        forms
    }

    /// In batches, each message's key in each form.
    fn keys(&self, messages: &[&ChatMessage]) -> impl Iterator<Item = Vec<String>> + Send {
        let forms = self.forms();
        messages.chunks(AT_ONCE).map(move |messages| {
            let mut keys = Vec::new();
            for message in messages {
                keys.extend(forms.iter().map(|&form| self.key(message, form)));
            }
            keys
        })
    }

    /// The request, with what became of it. So a reply that was sampled by choice is never taken for the best that a
    /// model can do, nor a refusal for an answer.
    fn key(&self, message: &ChatMessage, Form { refused, declined, is_short }: Form) -> String {
        let short = is_short.then(|| Parameters { max_tokens: Some(SHORT_LIMIT), ..self.parameters.clone() });
        let mut body = short.as_ref().unwrap_or(self.parameters).body(message, message.content_to_store(), refused);
        if refused.temperature {
            body["refused"] = "temperature".into();
        }
        if declined {
            body["declined"] = true.into();
        }
        body.to_string()
    }
}
