//! What an update has made while the takes that it replaces still stand.

use std::collections::HashMap;

use mishear_base::error::Result;
use rusqlite::Connection;

use super::database::Database;
use super::runs::Run;
use super::sql::Queries;
use super::takes::{Outcomes, TakeRecord, hold_speech, save_one};

impl Database {
    /// Whether each recipe gave a take, and not a failure.
    pub(crate) async fn staged(&self, run: &Run) -> Result<HashMap<String, bool>> {
        if !self.query(|connection| connection.has_table("main", "staged")).await? {
            return Ok(HashMap::new());
        }
        Ok(self.rows_of(run, "SELECT recipe, made FROM staged WHERE run = ?").await?.into_iter().collect())
    }

    /// Stages each record under its recipe, all or none.
    pub(crate) async fn stage(&self, run: &Run, records: &[TakeRecord], recipes: &[String]) -> Result<()> {
        let stage = |connection: &Connection| {
            let mut insert = connection.prepare("INSERT OR REPLACE INTO staged VALUES (?, ?, ?, ?)")?;
            for (record, recipe) in records.iter().zip(recipes) {
                hold_speech(connection, run.key, record.clips())?;
                insert.execute((run.key, recipe, record.outcome.is_ok(), serde_json::json!(record).to_string()))?;
            }
            Ok(())
        };
        self.write(stage).await
    }

    pub(crate) async fn unstage(&self, run: &Run, recipes: Vec<String>) -> Result<()> {
        if recipes.is_empty() {
            return Ok(());
        }
        let query = "DELETE FROM staged WHERE run = ? AND recipe IN (SELECT value FROM json_each(?))";
        let recipes = serde_json::json!(recipes).to_string();
        self.write(|connection| Ok(connection.execute(query, (run.key, recipes))?)).await.map(drop)
    }
}

/// Moves all that is staged into the run, whose rows are the updated ones.
pub(super) fn adopt(connection: &Connection, run: i64) -> anyhow::Result<()> {
    let (mut outcomes, mut select) =
        (Outcomes::new(connection)?, connection.prepare("SELECT record FROM staged WHERE run = ?")?);
    let mut rows = select.query([run])?;
    while let Some(row) = rows.next()? {
        let record = serde_json::from_str(row.get_ref(0)?.as_str()?)?;
        save_one(connection, &mut outcomes, run, &record)?;
    }
    connection.execute("DELETE FROM staged WHERE run = ?", [run])?;
    Ok(())
}
