//! Tells a server that is out of service from one that refuses a call, and says what to do about a refusal.

use pgmq::PgmqError;

pub const NEEDS_NEWER_PGMQ: &str = "mishear needs pgmq 1.13 or later: upgrade it (as an extension, with ALTER EXTENSION \
    pgmq UPDATE), or name an empty database, where mishear installs its own";

/// The SQLSTATE that PostgreSQL answered with.
pub fn code(error: &PgmqError) -> Option<String> {
    let PgmqError::DatabaseError(sqlx::Error::Database(error)) = error else { return None };
    error.code().map(String::from)
}

/// Whether a queue, or pgmq's whole schema, is not there.
pub fn is_missing(error: &PgmqError) -> bool {
    matches!(code(error).as_deref(), Some("42P01" | "3F000"))
}

/// A certificate that is refused comes as invalid data.
pub fn is_tls_failure(error: &PgmqError) -> bool {
    match error {
        PgmqError::DatabaseError(sqlx::Error::Io(cause)) => cause.kind() == std::io::ErrorKind::InvalidData,
        other => matches!(other, PgmqError::DatabaseError(sqlx::Error::Tls(_))),
    }
}

/// Whether waiting may help.
pub fn is_outage(error: &PgmqError) -> bool {
    use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
    match code(error) {
        Some(code) => is_outage_code(&code),
        None => matches!(
            error,
            PgmqError::DatabaseError(Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed)
        ),
    }
}

fn is_outage_code(code: &str) -> bool {
    /// A lost connection; a deadlock; a full disk or too many clients; a lock that is held; a shutdown; failed I/O.
    const CLASSES: [&str; 6] = ["08", "40", "53", "55", "57", "58"];
    /// Read-only during a failover; idle for too long; pgmq lost with the data, until a coordinator installs it again.
    const CODES: [&str; 3] = ["25006", "25P03", "3F000"];
    CLASSES.iter().any(|class| code.starts_with(class)) || CODES.contains(&code)
}

/// The cause, and the remedy where one is known.
pub fn explain(error: &PgmqError) -> String {
    let cause = match error {
        PgmqError::DatabaseError(sqlx::Error::Database(cause)) => cause.message().into(),
        PgmqError::DatabaseError(sqlx::Error::Io(cause)) => cause.to_string(),
        PgmqError::DatabaseError(sqlx::Error::Tls(cause)) => cause.to_string(),
        PgmqError::DatabaseError(sqlx::Error::PoolTimedOut) => "it takes no connections".into(),
        PgmqError::InstallationError(cause) => cause.clone(),
        other => other.to_string(),
    };
    let remedy = match code(error).as_deref() {
        Some("42703" | "42704" | "42883") => NEEDS_NEWER_PGMQ,
        Some("42501") => {
            "connect as the user who owns the schema pgmq and its queues, or name a database that this user owns"
        }
        Some("28000" | "28P01") => "check the user, the password and the server's pg_hba.conf",
        Some("3D000") => "create the database, or name another",
        _ => return cause,
    };
    format!("{cause}; {remedy}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_pass_by_itself_is_an_outage() {
        assert_eq!(["08006", "40P01", "53300", "57P01", "57P03", "25006"].map(is_outage_code), [true; 6]);
        assert_eq!(["42703", "42883", "42501", "28P01", "22P05", "P0001"].map(is_outage_code), [false; 6]);
        assert!(!is_outage(&sqlx::Error::ColumnNotFound("vt".into()).into()));
    }
}
