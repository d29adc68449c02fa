//! Opening the database for one command.

use std::path::Path;

use anyhow::Result;
use mishear::Database;

/// Lends an existing database to `command`.
pub async fn with_existing<T>(path: &Path, command: impl AsyncFnOnce(&Database) -> Result<T>) -> Result<T> {
    lend(Database::open_existing(path).await?, command).await
}

/// Closes the database however `command` ends.
pub async fn lend<T>(database: Database, command: impl AsyncFnOnce(&Database) -> Result<T>) -> Result<T> {
    let result = command(&database).await;
    database.close().await;
    result
}

/// This name, or that of the newest run, which is then named on stderr.
pub async fn choose_run(database: &Database, name: Option<String>) -> Result<String> {
    if let Some(name) = name {
        return Ok(name);
    }
    let name = database.newest_run().await?;
    tracing::info!("using the newest run, {name:?}");
    Ok(name)
}
