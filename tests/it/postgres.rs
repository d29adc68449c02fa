//! A real PostgreSQL of a test's own.

use std::process::Command;

use sqlx::{Connection, PgConnection};

use crate::harness::block_on;

pub struct Postgres {
    folder: tempfile::TempDir,
    pub url: String,
}

impl Postgres {
    pub fn start() -> Self {
        let mut server = Self { folder: tempfile::tempdir().unwrap(), url: String::new() };
        server.url = server.control("start").unwrap().trim().into();
        server
    }

    /// Without a checkpoint, as after a crash.
    pub fn restart(&self) {
        self.control("restart").unwrap();
    }

    /// Drops every queue, and pgmq with them.
    pub fn wipe(&self) {
        let drop = async || {
            let mut connection = PgConnection::connect(&self.url).await?;
            sqlx::query("DROP SCHEMA pgmq CASCADE").execute(&mut connection).await
        };
        // It can lose a deadlock with a worker.
        assert!((0..10).any(|_| block_on(drop()).is_ok()));
    }

    pub fn password(&self) -> &str {
        self.url.split([':', '@']).nth(2).unwrap()
    }

    pub fn queues(&self) -> Vec<String> {
        block_on(async {
            let mut connection = PgConnection::connect(&self.url).await.unwrap();
            sqlx::query_scalar("SELECT queue_name::text FROM pgmq.list_queues()")
                .fetch_all(&mut connection)
                .await
                .unwrap()
        })
    }

    fn control(&self, action: &str) -> Result<String, String> {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres"));
        let output = command.arg(action).arg(self.folder.path()).arg("fsync=off").output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.control("stop");
    }
}
