//! The tags that keep apart the stored speech of models that have had one name.

use mishear_base::error::Result;
use sqlx::SqliteConnection;

use super::database::{Database, Within};
use super::format::has_table;

impl Database {
    /// The runs with a tag for this voice, newest first, each with that tag. Any other run's is empty.
    pub(crate) async fn speech_tags(&self, voice: &str) -> Result<Vec<(String, String)>> {
        if !has_table(&self.pool, "main", "speech_tags").await.within(self)? {
            return Ok(Vec::new());
        }
        let query = "SELECT name, tag FROM speech_tags JOIN runs ON key = run WHERE voice = ? ORDER BY key DESC";
        sqlx::query_as(query).bind(voice).fetch_all(&self.pool).await.within(self)
    }
}

pub(super) async fn put(connection: &mut SqliteConnection, run: i64, voice: &str, tag: &str) -> sqlx::Result<()> {
    let query = match tag {
        "" => sqlx::query("DELETE FROM speech_tags WHERE voice = ? AND run = ?"),
        tag => sqlx::query("INSERT OR REPLACE INTO speech_tags (tag, voice, run) VALUES (?, ?, ?)").bind(tag),
    };
    query.bind(voice).bind(run).execute(connection).await.map(drop)
}
