//! The tags that keep apart the stored speech of models that have had one name.

use mishear_base::error::Result;
use rusqlite::Connection;

use super::database::Database;
use super::sql::Queries;

impl Database {
    /// The runs with a tag for this voice, newest first, each with that tag. Any other run's is empty.
    pub(crate) async fn speech_tags(&self, voice: &str) -> Result<Vec<(String, String)>> {
        let query = "SELECT name, tag FROM speech_tags JOIN runs ON key = run WHERE voice = ? ORDER BY key DESC";
        let voice = voice.to_owned();
        self.query(move |connection| match connection.has_table("main", "speech_tags")? {
            true => connection.rows(query, [voice]),
            false => Ok(Vec::new()),
        })
        .await
    }
}

pub(super) fn put(connection: &Connection, run: i64, voice: &str, tag: &str) -> rusqlite::Result<()> {
    match tag {
        "" => connection.execute("DELETE FROM speech_tags WHERE run = ? AND voice = ?", (run, voice)),
        _ => connection
            .execute("INSERT OR REPLACE INTO speech_tags (run, voice, tag) VALUES (?, ?, ?)", (run, voice, tag)),
    }
    .map(drop)
}
