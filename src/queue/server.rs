//! The PostgreSQL server: connecting to it, and waiting out its outages.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;
use pgmq::PgmqError;
use pgmq::queue::Queue;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection, PgPool};

use super::refusal::{NEEDS_NEWER_PGMQ, code, explain, is_missing, is_outage, is_tls_failure};
use super::url::{self, TLS_ADVICE};

const CONNECTING: Duration = Duration::from_secs(20);
/// A connection that was cut without a word never answers.
const LONGEST_CALL: Duration = Duration::from_secs(120);
const LAST_CALL: Duration = Duration::from_secs(5);
const LONGEST_OUTAGE: Duration = Duration::from_secs(600);
const BETWEEN_TRIES: Duration = Duration::from_millis(500);
/// A call that races with another client, who makes or drops a queue, can be refused once and then succeed.
const MOST_REFUSALS: u32 = 6;

pub type QueueResult<T> = Result<T, PgmqError>;

/// Displays without its password.
#[derive(Clone)]
pub struct Server {
    pool: Arc<Mutex<PgPool>>,
    address: String,
}

impl Server {
    /// Installs pgmq's schema if the database lacks it.
    pub async fn connect(url: &str) -> Result<Self> {
        Self::connect_as(url, "coordinator").await
    }

    /// The server lists the connection under `name`.
    pub(super) async fn connect_as(url: &str, name: &str) -> Result<Self> {
        let options = url::parse(url).map_err(|cause| Error::Input(message!("cannot use the queue's URL: {cause}")))?;
        let options = options.application_name(&format!("mishear {name}"));
        let place = options.get_socket().map_or_else(|| options.get_host().into(), |folder| folder.to_string_lossy());
        let (user, port, database) = (options.get_username(), options.get_port(), options.get_database());
        let address = format!("postgres://{user}@{place}:{port}/{}", database.unwrap_or(user));
        let server = Self { pool: Arc::new(Mutex::new(new_pool(options.clone()))), address };
        // Not through the pool, which would hide the cause behind a time-out.
        let greet = async {
            options.connect().await?.close().await?;
            server.install().await?;
            server.check().await
        };
        let Err(cause) = within(CONNECTING, greet).await else { return Ok(server) };
        let is_unverified = matches!(options.get_ssl_mode(), PgSslMode::VerifyFull) && is_tls_failure(&cause);
        let advice = if is_unverified { format!("; {TLS_ADVICE}") } else { String::new() };
        Err(Error::Engine(format!("cannot use the queue {server}: {}{advice}", explain(&cause))))
    }

    /// The names of the workers that are connected. One that was cut off without a word falls silent, and is left out.
    pub(super) async fn workers(&self) -> QueueResult<Vec<String>> {
        const WORKERS: &str = "SELECT DISTINCT substr(application_name, length('mishear ') + 1) FROM pg_stat_activity \
            WHERE datname = current_database() AND application_name LIKE 'mishear worker %' \
            AND coalesce(state_change > now() - interval '2 minutes', true)";
        Ok(sqlx::query_scalar(WORKERS).fetch_all(&self.pool()).await?)
    }

    pub(super) fn pool(&self) -> PgPool {
        lock(&self.pool).clone()
    }

    /// A pool would wait on a connection that was cut without a word for as long as the system does.
    fn reconnect(&self) {
        let mut pool = lock(&self.pool);
        *pool = new_pool((*pool.connect_options()).clone());
    }

    pub(super) async fn install(&self) -> QueueResult<()> {
        match self.pool().list_queues().await {
            // The second is a schema without pgmq's functions.
            Err(cause) if is_missing(&cause) || code(&cause).is_some_and(|code| code == "42883") => {
                pgmq::install::install_sql_from_embedded(&self.pool()).await
            }
            listed => listed.map(drop),
        }
    }

    /// Finds what would fail every run before one is begun.
    async fn check(&self) -> QueueResult<()> {
        // A pgmq that was installed as plain SQL records no version. This column came with 1.13.
        const FACTS: &str = "SELECT current_setting('transaction_read_only')::bool, EXISTS (SELECT FROM pg_attribute \
            WHERE attrelid = to_regclass('pgmq.metrics_result') AND attname = 'default_partition_length')";
        let fault = match sqlx::query_as(FACTS).fetch_one(&self.pool()).await? {
            (true, _) => "it is read-only; name the primary server, not a replica".into(),
            (_, false) => format!("its pgmq is too old; {NEEDS_NEWER_PGMQ}"),
            (false, true) => return Ok(()),
        };
        Err(PgmqError::InstallationError(fault))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.address)
    }
}

fn new_pool(options: PgConnectOptions) -> PgPool {
    /// Or a worker that is cut off inside a transaction would keep its tasks locked for hours.
    const END_ABANDONED: &str = "SET idle_in_transaction_session_timeout = '120s'";
    let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(CONNECTING);
    pool.after_connect(|connection, _| {
        Box::pin(async { sqlx::query(END_ABANDONED).execute(connection).await.map(drop) })
    })
    .connect_lazy_with(options)
}

async fn within<T>(limit: Duration, call: impl Future<Output = QueueResult<T>>) -> QueueResult<T> {
    let silence = || sqlx::Error::Io(std::io::Error::other(format!("no answer in {} s", limit.as_secs())));
    tokio::time::timeout(limit, call).await.map_err(|_| silence())?
}

/// Gives up on a call that hangs.
pub async fn with_timeout<T>(call: impl Future<Output = QueueResult<T>>) -> QueueResult<T> {
    within(LONGEST_CALL, call).await
}

/// For tidying up on the way out, which is not worth a wait.
pub async fn with_short_timeout<T>(call: impl Future<Output = QueueResult<T>>) -> QueueResult<T> {
    within(LAST_CALL, call).await
}

/// The server's failures since its last answer.
#[derive(Default)]
pub struct Outage {
    /// When it will have gone on too long.
    deadline: Option<Instant>,
    /// The errors since the last answer that were no outage.
    refusals: u32,
}

impl Outage {
    /// The answer, or `None` after a pause if the call should be repeated. An error once that has gone on too long,
    /// which is soon where the server is up and refuses the call.
    pub async fn retry<T>(&mut self, server: &Server, answer: QueueResult<T>) -> Result<Option<T>> {
        let error = match answer {
            Ok(value) => {
                if std::mem::take(self).deadline.is_some() {
                    tracing::info!("the queue is back");
                }
                return Ok(Some(value));
            }
            Err(error) => error,
        };
        server.reconnect();
        if is_outage(&error) {
            self.note_outage(server, &explain(&error))?;
        } else {
            self.refusals += 1;
            if self.refusals >= MOST_REFUSALS {
                return Err(Error::Engine(format!("cannot use the queue {server}: {}", explain(&error))));
            }
        }
        tokio::time::sleep(BETWEEN_TRIES).await;
        Ok(None)
    }

    fn note_outage(&mut self, server: &Server, cause: &str) -> Result<()> {
        let minutes = LONGEST_OUTAGE.as_secs() / 60;
        let deadline = *self.deadline.get_or_insert_with(|| {
            tracing::warn!("cannot use the queue {server}: {cause}; trying again for {minutes} minutes");
            Instant::now() + LONGEST_OUTAGE
        });
        if Instant::now() >= deadline {
            return Err(Error::Engine(format!("the queue {server} has failed for {minutes} minutes: {cause}")));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_is_retried_until_it_has_lasted_too_long() {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let server =
                Server { pool: Arc::new(Mutex::new(new_pool(PgConnectOptions::new()))), address: "there".into() };
            let (mut outage, down) = (Outage::default(), || Err::<(), _>(sqlx::Error::PoolTimedOut.into()));
            assert!(matches!(outage.retry(&server, down()).await, Ok(None)));
            assert!(outage.deadline.is_some_and(|deadline| deadline > Instant::now() + LONGEST_OUTAGE / 2));
            assert!(matches!(outage.retry(&server, Ok(7)).await, Ok(Some(7))) && outage.deadline.is_none());
            outage.deadline = Some(Instant::now());
            let error = outage.retry(&server, down()).await.unwrap_err().to_string();
            assert_eq!(error, "the queue there has failed for 10 minutes: it takes no connections");
        });
    }
}
