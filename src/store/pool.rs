//! Connections to one SQLite file. Whatever may wait for the disk or for another writer is done off the runtime's threads.

use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use mishear_base::threads::lock;
use rusqlite::Connection;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;

const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct Pool {
    open: Box<dyn Fn() -> Result<Connection> + Send + Sync>,
    idle: Mutex<Vec<Connection>>,
    places: Arc<Semaphore>,
    size: u32,
}

impl Pool {
    /// A connection is opened when it is first needed.
    pub fn new(size: u32, open: impl Fn() -> Result<Connection> + Send + Sync + 'static) -> Arc<Self> {
        let places = Arc::new(Semaphore::new(size as usize));
        Arc::new(Self { open: Box::new(open), idle: Mutex::default(), places, size })
    }

    pub async fn lease(self: &Arc<Self>) -> Result<Lease> {
        let place = tokio::time::timeout(LONGEST_WAIT, self.places.clone().acquire_owned()).await;
        let place = place.context("all its connections stay in use")??;
        let (pool, idle) = (self.clone(), lock(&self.idle).pop());
        let lease = |connection, pool| Lease { connection: Some(connection), pool, is_reusable: true, _place: place };
        match idle {
            Some(connection) => Ok(lease(connection, pool)),
            None => spawn_blocking(move || Ok(lease((pool.open)()?, pool))).await?,
        }
    }

    /// Waits until every connection is back.
    pub async fn close(&self) {
        let _places = self.places.acquire_many(self.size).await;
        let connections = std::mem::take(&mut *lock(&self.idle));
        // The last one to close moves the log into the file.
        let _ = spawn_blocking(|| drop(connections)).await;
    }
}

/// A connection that goes back to its pool when it is dropped. A transaction that was not committed is rolled back.
pub struct Lease {
    /// `None` only while it is dropped.
    connection: Option<Connection>,
    pool: Arc<Pool>,
    is_reusable: bool,
    _place: OwnedSemaphorePermit,
}

impl Lease {
    /// Does `work` on a thread that may block.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<(Self, T)> {
        spawn_blocking(move || work(&self).map(|value| (self, value))).await?
    }

    /// It is closed after use, so that no later query finds what was done to it.
    pub fn single_use(mut self) -> Self {
        self.is_reusable = false;
        self
    }

    /// Takes the write lock at once: a read that turns into a write would ignore the busy timeout.
    pub async fn begin_write(self) -> Result<Self> {
        Ok(self.single_use().run(|connection| Ok(connection.execute_batch("BEGIN IMMEDIATE")?)).await?.0)
    }

    pub async fn commit(self) -> Result<()> {
        let (mut lease, ()) = self.run(|connection| Ok(connection.execute_batch("COMMIT")?)).await?;
        lease.is_reusable = true;
        Ok(())
    }
}

impl Deref for Lease {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("a lease has its connection until it is dropped")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let connection = self.connection.take().filter(|_| self.is_reusable);
        lock(&self.pool.idle).extend(connection);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One thread runs both writers, so the second must wait without holding it.
    #[tokio::test]
    async fn a_writer_waits_for_another_and_an_abandoned_write_is_undone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.db");
        let pool = Pool::new(2, move || Ok(Connection::open(&path)?));
        pool.lease().await.unwrap().execute_batch("CREATE TABLE t (n)").unwrap();
        let first = pool.lease().await.unwrap().begin_write().await.unwrap();
        first.execute_batch("INSERT INTO t VALUES (1)").unwrap();
        let second = async {
            let second = pool.lease().await.unwrap().begin_write().await.unwrap();
            second.execute_batch("INSERT INTO t VALUES (2)").unwrap();
            second.commit().await.unwrap();
        };
        let abandon = async {
            tokio::time::sleep(Duration::from_millis(100)).await;
            drop(first);
        };
        tokio::join!(second, abandon);
        assert_eq!(pool.lease().await.unwrap().query_one("SELECT sum(n) FROM t", [], |row| row.get(0)), Ok(2));
    }
}
