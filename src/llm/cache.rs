//! Finds and stores replies by what was asked.

use mishear_base::error::Result;

use super::completion::Reply;
use super::message::ChatMessage;
use super::request::{Parameters, Refused};
use crate::store::{Database, StoredReply};

/// Messages are looked up together, since a query for each would take minutes on a large set.
const AT_ONCE: usize = 256;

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
                found.push(stored.iter_mut().zip(&forms).find_map(|(stored, &(refused, declined))| {
                    let StoredReply { text, truncated } = stored.take()?;
                    Some((Reply { text, truncated, declined }, refused))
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
        self.database.save_reply(&self.endpoint, &self.key(message, refused, reply.declined), &stored, self.run).await
    }

    /// All that may have become of a request: what was given up, and whether it was declined.
    fn forms(&self) -> Vec<(Refused, bool)> {
        let possible = Refused::all().into_iter().filter(|&refused| self.parameters.can_yield(refused));
        possible.flat_map(|refused| [(refused, false), (refused, true)]).collect()
    }

    /// In batches, each message's key in each form.
    fn keys(&self, messages: &[&ChatMessage]) -> impl Iterator<Item = Vec<String>> + Send {
        let forms = self.forms();
        messages.chunks(AT_ONCE).map(move |messages| {
            let mut keys = Vec::new();
            for message in messages {
                keys.extend(forms.iter().map(|&(refused, declined)| self.key(message, refused, declined)));
            }
            keys
        })
    }

    /// The request, with what became of it. So a reply that was sampled by choice is never taken for the best that a
    /// model can do, nor a refusal for an answer.
    fn key(&self, message: &ChatMessage, refused: Refused, declined: bool) -> String {
        let mut body = self.parameters.body(message.content_to_store(), message.schema.as_ref(), refused);
        if refused.temperature {
            body["refused"] = "temperature".into();
        }
        if declined {
            body["declined"] = true.into();
        }
        body.to_string()
    }
}
