//! A queue's URL, and how safely its server is reached.

use mishear_base::http::is_this_machine;
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

pub const TLS_ADVICE: &str = "a server on another machine must have a certificate that can be verified: name your own \
    authority with sslrootcert=FILE in the URL, or choose another sslmode there";

/// No error repeats any part of the URL that could be the password.
pub fn parse(url: &str) -> Result<PgConnectOptions, String> {
    let rest = url.strip_prefix("postgres://").or_else(|| url.strip_prefix("postgresql://"));
    let rest = rest.ok_or("it must look like postgres://USER@HOST/DATABASE")?;
    // The rest of such a password would be taken for the database's name, and printed.
    if rest.split_once(['/', '?', '#']).is_some_and(|(_, after_host)| after_host.contains('@')) {
        return Err("it has an @ after the host; percent-encode the password, or put it in PGPASSWORD".into());
    }
    let mut options: PgConnectOptions = url.parse().map_err(|cause: sqlx::Error| cause.to_string())?;
    if !is_local(&options) && !chooses_ssl_mode(url) {
        options = options.ssl_mode(PgSslMode::VerifyFull);
    }
    Ok(options.disable_statement_logging())
}

fn is_local(options: &PgConnectOptions) -> bool {
    options.get_socket().is_some() || options.get_host().starts_with('/') || is_this_machine(options.get_host())
}

fn chooses_ssl_mode(url: &str) -> bool {
    let in_url = |url: reqwest::Url| url.query_pairs().any(|(name, _)| name == "sslmode" || name == "ssl-mode");
    url.parse().is_ok_and(in_url) || std::env::var("PGSSLMODE").is_ok_and(|mode| mode.parse::<PgSslMode>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_on_another_machine_is_verified_unless_the_url_chooses_otherwise() {
        let cases = [
            ("db.example.org/queue", "VerifyFull"),
            ("192.0.2.7/queue?sslrootcert=own.pem", "VerifyFull"),
            ("localhost.example.org/queue", "VerifyFull"),
            ("localhost/queue?host=db.example.org", "VerifyFull"),
            ("db.example.org/queue?sslmode=disable", "Disable"),
            ("db.example.org/queue?sslmode=prefer", "Prefer"),
            ("localhost/queue?sslmode=verify-ca", "VerifyCa"),
            ("localhost/queue", "Prefer"),
            ("127.0.0.1:5433/queue", "Prefer"),
            ("[::1]/queue", "Prefer"),
            ("%2Frun%2Fpostgresql/queue", "Prefer"),
        ];
        let mode = |place| format!("{:?}", parse(&format!("postgres://me@{place}")).unwrap().get_ssl_mode());
        assert_eq!(cases.map(|(place, _)| mode(place)), cases.map(|(_, mode)| mode));
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        let cases = [
            ("mysql://me:hunter2@db/queue", "must look like"),
            ("host=db password=hunter2", "must look like"),
            ("postgres://me:12/hunter2@db/queue", "percent-encode"),
            ("postgres://me:#hunter2@db/queue", "percent-encode"),
            ("postgres://me:hunter2/queue", "port"),
            ("postgres://me:hunter2@db/queue?sslmode=maybe", "maybe"),
        ];
        for (url, cause) in cases {
            let error = parse(url).err().unwrap();
            assert!(error.contains(cause) && !error.contains("hunter2"), "{url}: {error}");
        }
    }
}
