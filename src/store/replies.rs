//! A language model's replies, kept by what was asked.

use super::database::{Database, Within};
use crate::util::error::Result;
use crate::util::files;

#[derive(Debug, Clone)]
pub struct Reply {
    pub text: String,
    /// Whether the model ran out of tokens.
    pub truncated: bool,
}

impl Database {
    pub(crate) async fn find_reply(&self, endpoint: &str, request: &str) -> Result<Option<Reply>> {
        let query = sqlx::query_as("SELECT reply, truncated FROM replies WHERE key = ?").bind(key(endpoint, request));
        Ok(query.fetch_optional(&self.pool).await.within(self)?.map(|(text, truncated)| Reply { text, truncated }))
    }

    pub(crate) async fn save_reply(&self, endpoint: &str, request: &str, reply: &Reply) -> Result<()> {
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
