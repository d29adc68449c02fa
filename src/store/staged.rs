//! What an update has made while the takes that it replaces still stand.

use std::collections::HashMap;

use mishear_base::error::Result;
use rusqlite::Connection;
use rusqlite::types::Type;

use super::database::{Database, Within};
use super::direct::directly;
use super::format::has_table;
use super::runs::Run;
use super::takes::{Outcomes, Record, hold_speech, save_one};

impl Database {
    /// Whether each recipe gave a take, and not a failure.
    pub(crate) async fn staged(&self, run: &Run) -> Result<HashMap<String, bool>> {
        if !has_table(&self.pool, "main", "staged").await.within(self)? {
            return Ok(HashMap::new());
        }
        let query = sqlx::query_as("SELECT recipe, made FROM staged WHERE run = ?").bind(run.key);
        Ok(query.fetch_all(&self.pool).await.within(self)?.into_iter().collect())
    }

    /// Stages each record under its recipe, all or none.
    pub(crate) async fn stage(&self, run: &Run, records: &[Record], recipes: &[String]) -> Result<()> {
        let stage = |connection: &Connection| {
            let mut insert = connection.prepare("INSERT OR REPLACE INTO staged VALUES (?, ?, ?, ?)")?;
            for (record, recipe) in records.iter().zip(recipes) {
                hold_speech(connection, run.key, record.clips())?;
                insert.execute((run.key, recipe, record.outcome.is_ok(), serde_json::json!(record).to_string()))?;
            }
            Ok(())
        };
        let mut transaction = self.begin_write().await.within(self)?;
        directly(&mut transaction, stage).await.within(self)?;
        transaction.commit().await.within(self)
    }

    pub(crate) async fn unstage(&self, run: &Run, recipes: Vec<String>) -> Result<()> {
        if recipes.is_empty() {
            return Ok(());
        }
        let mut transaction = self.begin_write().await.within(self)?;
        let query = sqlx::query("DELETE FROM staged WHERE run = ? AND recipe IN (SELECT value FROM json_each(?))");
        query
            .bind(run.key)
            .bind(serde_json::json!(recipes).to_string())
            .execute(&mut *transaction)
            .await
            .within(self)?;
        transaction.commit().await.within(self)
    }
}

/// Moves all that is staged into the run, whose rows are the updated ones.
pub(super) fn adopt(connection: &Connection, run: i64) -> rusqlite::Result<()> {
    let (mut outcomes, mut select) =
        (Outcomes::new(connection)?, connection.prepare("SELECT record FROM staged WHERE run = ?")?);
    let mut rows = select.query([run])?;
    while let Some(row) = rows.next()? {
        let record = serde_json::from_str(row.get_ref(0)?.as_str()?)
            .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, cause.into()))?;
        save_one(connection, &mut outcomes, run, &record)?;
    }
    connection.execute("DELETE FROM staged WHERE run = ?", [run]).map(drop)
}
