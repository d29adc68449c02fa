//! A language model's replies, kept by what was asked.

use super::database::{Database, Within};
use crate::util::error::Result;
use crate::util::files;

pub struct StoredReply {
    pub text: String,
    /// Whether the model ran out of tokens.
    pub truncated: bool,
}

impl Database {
    /// In the order of the requests.
    pub(crate) async fn find_replies(&self, endpoint: &str, requests: &[String]) -> Result<Vec<Option<StoredReply>>> {
        let keys = serde_json::Value::from_iter(requests.iter().map(|request| key(endpoint, request)));
        let query = sqlx::query_as(
            "SELECT asked.key, reply, truncated FROM json_each(?) asked CROSS JOIN replies ON replies.key = asked.value",
        );
        let rows: Vec<(u32, String, bool)> = query.bind(keys.to_string()).fetch_all(&self.pool).await.within(self)?;
        let mut replies = Vec::from_iter(requests.iter().map(|_| None));
        for (index, text, truncated) in rows {
            replies[index as usize] = Some(StoredReply { text, truncated });
        }
        Ok(replies)
    }

    pub(crate) async fn save_reply(&self, endpoint: &str, request: &str, reply: &StoredReply) -> Result<()> {
        let query = sqlx::query(
            "INSERT OR IGNORE INTO replies (key, endpoint, request, reply, truncated) VALUES (?, ?, ?, ?, ?)",
        );
        let query =
            query.bind(key(endpoint, request)).bind(endpoint).bind(request).bind(&reply.text).bind(reply.truncated);
        query.execute(&self.pool).await.map(drop).within(self)
    }
}

fn key(endpoint: &str, request: &str) -> String {
    files::sha256(format!("{endpoint}\n{request}"))
}
