//! Calling SQLite directly, for takes in bulk. sqlx copies each value and sends it to another thread, which costs more
//! than SQLite's own work on it.

use sqlx::SqliteConnection;

/// Runs `work` on this thread, within any transaction that the connection has begun.
pub async fn directly<T>(
    connection: &mut SqliteConnection,
    work: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>,
) -> sqlx::Result<T> {
    let mut handle = connection.lock_handle().await?;
    // SAFETY: sqlx keeps the connection open and does not use it while `handle` lives, which is longer than `direct`.
    // A connection from `from_handle` does not close it.
    #[allow(unsafe_code)]
    let direct = unsafe { rusqlite::Connection::from_handle(handle.as_raw_handle().as_ptr()) };
    direct.and_then(|direct| work(&direct)).map_err(|cause| sqlx::Error::Decode(cause.into()))
}
