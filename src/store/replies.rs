//! A language model's replies, kept by what was asked, for as long as a run that they were asked for.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, MatchKind};
use mishear_base::error::Result;
use mishear_base::files;
use rusqlite::{Connection, ErrorCode};
use serde_json::{Value, json};

use super::database::{Database, Within};
use super::sql::Queries;

const USES: &str = "reply_uses";
/// A text of fewer characters may be in a prompt by chance.
const DISTINCTIVE: usize = 4;

pub struct StoredReply {
    pub text: String,
    /// Whether the model ran out of tokens.
    pub truncated: bool,
}

impl Database {
    /// In the order of the requests.
    pub(crate) async fn find_replies(&self, endpoint: &str, requests: &[String]) -> Result<Vec<Option<StoredReply>>> {
        let query = "SELECT asked.key, reply, truncated FROM json_each(?) asked CROSS JOIN replies ON replies.key = asked.value";
        let keys = keys(endpoint, requests);
        let rows: Vec<(u32, String, bool)> = self.query(|connection| connection.rows(query, [keys])).await?;
        let mut replies = Vec::from_iter(requests.iter().map(|_| None));
        for (index, text, truncated) in rows {
            replies[index as usize] = Some(StoredReply { text, truncated });
        }
        Ok(replies)
    }

    /// `run` names the run whose text was asked about, if there is one.
    pub(crate) async fn save_reply(
        &self,
        endpoint: &str,
        request: &str,
        reply: &StoredReply,
        run: Option<&str>,
    ) -> Result<()> {
        let key = key(endpoint, request);
        let query = "INSERT OR IGNORE INTO replies (key, endpoint, request, reply, truncated) VALUES (?, ?, ?, ?, ?)";
        self.write(|connection| {
            connection.execute(query, (&key, endpoint, request, &reply.text, reply.truncated))?;
            add_uses(connection, &[key], run)
        })
        .await
    }

    /// Notes that `run` uses those of these replies that are stored. One from an older release stays untied, since its
    /// other users are not known.
    pub(crate) async fn share_replies(&self, endpoint: &str, requests: &[String], run: Option<&str>) -> Result<()> {
        let query = "
            SELECT reply FROM reply_uses WHERE reply IN (SELECT value FROM json_each(?))
            GROUP BY reply HAVING NOT max(run IS (SELECT key FROM runs WHERE name = ?))";
        let values = (keys(endpoint, requests), run.map(String::from));
        let find = |connection: &Connection| match connection.has_table("main", USES)? {
            true => connection.column(query, values),
            false => Ok(Vec::new()),
        };
        let others: Vec<String> = self.query(find).await?;
        if others.is_empty() {
            return Ok(());
        }
        let share = async {
            let transaction = self.begin_write().await?;
            add_uses(&transaction, &others, run)?;
            transaction.commit().await
        };
        let code = |cause: &anyhow::Error| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code();
        match share.await {
            // Nothing can be removed from such a file either.
            Err(cause) if code(&cause) == Some(ErrorCode::ReadOnly) => Ok(()),
            shared => shared.within(self),
        }
    }

    /// Their uses stay, for the replies that take their place.
    pub(crate) async fn forget_replies(&self, endpoint: &str, requests: impl Iterator<Item = String>) -> Result<()> {
        let keys = keys(endpoint, requests);
        self.write(|connection| delete(connection, keys)).await
    }
}

/// Deletes the replies that only this run uses. Call it while the run's texts are there, in a file of any format.
pub(super) fn remove_of_run(connection: &Connection, run: i64) -> anyhow::Result<()> {
    let mut untied = "SELECT key, request FROM replies";
    if connection.has_table("main", USES)? {
        let own = "DELETE FROM replies WHERE key IN
            (SELECT reply FROM reply_uses WHERE run = ?1 EXCEPT SELECT reply FROM reply_uses WHERE run IS NOT ?1)";
        connection.execute(own, [run])?;
        untied = "SELECT key, request FROM replies WHERE key NOT IN (SELECT reply FROM reply_uses)";
    }
    let mut untied = connection.prepare(untied)?;
    if !untied.exists([])? {
        return Ok(());
    }
    let (texts, mut own) = (Texts::read(connection, run)?, Vec::new());
    for reply in untied.query_map([], |row| row.try_into())? {
        let (key, request): (String, String) = reply?;
        let request: Value = serde_json::from_str(&request).unwrap_or_default();
        if texts.is_own(request["messages"][0]["content"].as_str().unwrap_or_default()) {
            own.push(key);
        }
    }
    delete(connection, json!(own).to_string())
}

/// Every run's texts and transcripts. An older release did not note a reply's run, so its prompt must tell.
struct Texts {
    finder: AhoCorasick,
    /// For each, whether only the run that is being removed has it.
    are_own: Vec<bool>,
}

impl Texts {
    fn read(connection: &Connection, run: i64) -> anyhow::Result<Self> {
        let query = "SELECT text, run = ?1 FROM utterances
            UNION ALL SELECT asr_text, run = ?1 FROM takes JOIN utterances u ON u.key = utterance";
        let (mut select, mut texts) = (connection.prepare(query)?, HashMap::new());
        for row in select.query_map([run], |row| row.try_into())? {
            let (text, is_own): (String, bool) = row?;
            // Any prompt has an `A` or a `1` in it.
            if !text.is_ascii() || text.len() >= DISTINCTIVE {
                *texts.entry(text).or_insert(true) &= is_own;
            }
        }
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts.keys())?;
        Ok(Self { finder, are_own: texts.into_values().collect() })
    }

    /// Whether a prompt has a text that no other run has. A short one counts only if the prompt has none longer.
    fn is_own(&self, prompt: &str) -> bool {
        let found = self.finder.find_iter(prompt);
        let found = found.map(|text| (prompt[text.range()].chars().count(), self.are_own[text.pattern().as_usize()]));
        found.map(|(length, is_own)| (length.min(DISTINCTIVE), is_own)).max().is_some_and(|(_, is_own)| is_own)
    }
}

fn add_uses(connection: &Connection, keys: &[String], run: Option<&str>) -> anyhow::Result<()> {
    let query =
        "INSERT OR IGNORE INTO reply_uses SELECT value, (SELECT key FROM runs WHERE name = ?) FROM json_each(?)";
    connection.execute(query, (run, json!(keys).to_string()))?;
    Ok(())
}

fn delete(connection: &Connection, keys: String) -> anyhow::Result<()> {
    connection.execute("DELETE FROM replies WHERE key IN (SELECT value FROM json_each(?))", [keys])?;
    Ok(())
}

fn key(endpoint: &str, request: &str) -> String {
    files::sha256(format!("{endpoint}\n{request}"))
}

/// As a JSON list.
fn keys(endpoint: &str, requests: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Value::from_iter(requests.into_iter().map(|request| key(endpoint, request.as_ref()))).to_string()
}
