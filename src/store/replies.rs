//! A language model's replies, kept by what was asked, for as long as a run that they were asked for.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, MatchKind};
use futures_util::TryStreamExt;
use mishear_base::error::Result;
use mishear_base::files;
use serde_json::{Value, json};
use sqlx::SqliteConnection;

use super::database::{Database, Within};
use super::format::has_table;

const USES: &str = "reply_uses";
const SQLITE_READONLY: i32 = 8;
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
        let query = sqlx::query_as(
            "SELECT asked.key, reply, truncated FROM json_each(?) asked CROSS JOIN replies ON replies.key = asked.value",
        );
        let rows: Vec<(u32, String, bool)> =
            query.bind(keys(endpoint, requests)).fetch_all(&self.pool).await.within(self)?;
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
        let (key, mut transaction) = (key(endpoint, request), self.begin_write().await.within(self)?);
        let query = sqlx::query(
            "INSERT OR IGNORE INTO replies (key, endpoint, request, reply, truncated) VALUES (?, ?, ?, ?, ?)",
        );
        let query = query.bind(&key).bind(endpoint).bind(request).bind(&reply.text).bind(reply.truncated);
        query.execute(&mut *transaction).await.within(self)?;
        add_uses(&mut transaction, &[key], run).await.within(self)?;
        transaction.commit().await.within(self)
    }

    /// Notes that `run` uses those of these replies that are stored. One from an older release stays untied, since its
    /// other users are not known.
    pub(crate) async fn share_replies(&self, endpoint: &str, requests: &[String], run: Option<&str>) -> Result<()> {
        if !has_table(&self.pool, "main", USES).await.within(self)? {
            return Ok(());
        }
        let others = sqlx::query_scalar(
            "SELECT reply FROM reply_uses WHERE reply IN (SELECT value FROM json_each(?))
             GROUP BY reply HAVING NOT max(run IS (SELECT key FROM runs WHERE name = ?))",
        );
        let others: Vec<String> =
            others.bind(keys(endpoint, requests)).bind(run).fetch_all(&self.pool).await.within(self)?;
        if others.is_empty() {
            return Ok(());
        }
        let share = async {
            let mut transaction = self.begin_write().await?;
            add_uses(&mut transaction, &others, run).await?;
            transaction.commit().await
        };
        let is_read_only = |code: &str| code.parse::<i32>().is_ok_and(|code| code & 0xFF == SQLITE_READONLY);
        match share.await {
            // Nothing can be removed from such a file either.
            Err(sqlx::Error::Database(cause)) if cause.code().is_some_and(|code| is_read_only(&code)) => Ok(()),
            shared => shared.within(self),
        }
    }

    /// Their uses stay, for the replies that take their place.
    pub(crate) async fn forget_replies(&self, endpoint: &str, requests: impl Iterator<Item = String>) -> Result<()> {
        let (keys, mut transaction) = (keys(endpoint, requests), self.begin_write().await.within(self)?);
        delete(&mut transaction, keys).await.within(self)?;
        transaction.commit().await.within(self)
    }
}

/// Deletes the replies that only this run uses. Call it while the run's texts are there, in a file of any format.
pub(super) async fn remove_of_run(connection: &mut SqliteConnection, run: i64) -> sqlx::Result<()> {
    let mut untied = "SELECT key, request FROM replies";
    if has_table(&mut *connection, "main", USES).await? {
        let own = "DELETE FROM replies WHERE key IN
            (SELECT reply FROM reply_uses WHERE run = ?1 EXCEPT SELECT reply FROM reply_uses WHERE run IS NOT ?1)";
        sqlx::query(own).bind(run).execute(&mut *connection).await?;
        untied = "SELECT key, request FROM replies WHERE key NOT IN (SELECT reply FROM reply_uses)";
    }
    if sqlx::query(untied).fetch_optional(&mut *connection).await?.is_none() {
        return Ok(());
    }
    let (texts, mut own) = (Texts::read(connection, run).await?, Vec::new());
    let mut replies = sqlx::query_as::<_, (String, String)>(untied).fetch(&mut *connection);
    while let Some((key, request)) = replies.try_next().await? {
        let request: Value = serde_json::from_str(&request).unwrap_or_default();
        if texts.is_own(request["messages"][0]["content"].as_str().unwrap_or_default()) {
            own.push(key);
        }
    }
    drop(replies);
    delete(connection, json!(own).to_string()).await
}

/// Every run's texts and transcripts. An older release did not note a reply's run, so its prompt must tell.
struct Texts {
    finder: AhoCorasick,
    /// For each, whether only the run that is being removed has it.
    are_own: Vec<bool>,
}

impl Texts {
    async fn read(connection: &mut SqliteConnection, run: i64) -> sqlx::Result<Self> {
        let query = "SELECT text, run = ?1 FROM utterances
            UNION ALL SELECT asr_text, run = ?1 FROM takes JOIN utterances u ON u.key = utterance";
        let (mut rows, mut texts) =
            (sqlx::query_as::<_, (String, bool)>(query).bind(run).fetch(connection), HashMap::new());
        while let Some((text, is_own)) = rows.try_next().await? {
            // Any prompt has an `A` or a `1` in it.
            if !text.is_ascii() || text.len() >= DISTINCTIVE {
                *texts.entry(text).or_insert(true) &= is_own;
            }
        }
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts.keys());
        Ok(Self {
            finder: finder.map_err(|cause| sqlx::Error::Decode(cause.into()))?,
            are_own: texts.into_values().collect(),
        })
    }

    /// Whether a prompt has a text that no other run has. A short one counts only if the prompt has none longer.
    fn is_own(&self, prompt: &str) -> bool {
        let found = self.finder.find_iter(prompt);
        let found = found.map(|text| (prompt[text.range()].chars().count(), self.are_own[text.pattern().as_usize()]));
        found.map(|(length, is_own)| (length.min(DISTINCTIVE), is_own)).max().is_some_and(|(_, is_own)| is_own)
    }
}

async fn add_uses(connection: &mut SqliteConnection, keys: &[String], run: Option<&str>) -> sqlx::Result<()> {
    let query =
        "INSERT OR IGNORE INTO reply_uses SELECT value, (SELECT key FROM runs WHERE name = ?) FROM json_each(?)";
    sqlx::query(query).bind(run).bind(json!(keys).to_string()).execute(connection).await.map(drop)
}

async fn delete(connection: &mut SqliteConnection, keys: String) -> sqlx::Result<()> {
    let query = sqlx::query("DELETE FROM replies WHERE key IN (SELECT value FROM json_each(?))");
    query.bind(keys).execute(connection).await.map(drop)
}

fn key(endpoint: &str, request: &str) -> String {
    files::sha256(format!("{endpoint}\n{request}"))
}

/// As a JSON list.
fn keys(endpoint: &str, requests: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Value::from_iter(requests.into_iter().map(|request| key(endpoint, request.as_ref()))).to_string()
}
