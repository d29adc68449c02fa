//! Which failed requests are tried again, and after how long.
//!
//! `backon` gives the waits. Its blocking loop cannot take a wait from an error, as `Retry-After` needs.

use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::HeaderMap;

use super::error::{Error, Result};

const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_delay(Duration::from_secs(60));
/// A service that asks for a longer wait than this is taken to be down.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Each kind has its own count of retries, which is its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    Never = 0,
    /// A time-out or a server's fault, which passes in seconds if it passes at all.
    Briefly = 3,
    /// A rate limit, whose window is a minute or more.
    Patiently = 10,
}

impl Retry {
    fn waits(self) -> impl Iterator<Item = Duration> {
        BACKOFF.with_max_times(self as usize).build()
    }
}

pub struct RetryError {
    /// What the caller gets if this attempt is the last.
    pub error: Error,
    pub retry: Retry,
    /// The wait that the server asks for.
    pub wait: Option<Duration>,
}

impl From<Error> for RetryError {
    fn from(error: Error) -> Self {
        Self { error, retry: Retry::Never, wait: None }
    }
}

/// Blocks until an attempt succeeds or none is left, and logs each wait as it begins.
pub fn retry<T>(mut attempt: impl FnMut() -> Result<T, RetryError>) -> Result<T> {
    let [mut brief, mut patient] = [Retry::Briefly, Retry::Patiently].map(|retry| retry.waits().zip(1..));
    loop {
        let RetryError { error, retry, wait } = match attempt() {
            Ok(value) => return Ok(value),
            Err(failure) => failure,
        };
        let next = match retry {
            Retry::Never => return Err(error),
            Retry::Briefly => brief.next(),
            Retry::Patiently => patient.next(),
        };
        if let Some(wait) = wait.filter(|&wait| wait > LONGEST_WAIT) {
            return Err(Error::Engine(format!("{error}; it asks for a wait of {} s", wait.as_secs())));
        }
        let Some((backoff, number)) = next else { return Err(error) };
        let wait = wait.unwrap_or(backoff);
        tracing::warn!("{error}; waiting {:.1} s before retry {number} of {}", wait.as_secs_f64(), retry as usize);
        std::thread::sleep(wait);
    }
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.trim().parse::<f64>().ok()? * unit).ok();
    let date = || {
        Some(
            httpdate::parse_http_date(text("retry-after")?).ok()?.duration_since(SystemTime::now()).unwrap_or_default(),
        )
    };
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_is_waited_out_for_minutes_and_a_fault_for_seconds() {
        let total = |retry: Retry| retry.waits().sum::<Duration>().as_secs_f64();
        assert_eq!([Retry::Never, Retry::Briefly, Retry::Patiently].map(total), [0.0, 3.5, 243.5]);
    }

    #[test]
    fn each_kind_of_failure_has_its_own_retries() {
        let mut kinds = [Retry::Briefly, Retry::Patiently].into_iter().cycle().zip(1..);
        let outcome: Result<()> = retry(|| {
            let (retry, attempt) = kinds.next().unwrap();
            Err(RetryError { error: Error::Take(format!("attempt {attempt}")), retry, wait: Some(Duration::ZERO) })
        });
        assert_eq!(outcome.unwrap_err().to_string(), "attempt 7");
    }

    #[test]
    fn a_wait_is_read_in_each_of_its_forms() {
        let wait = |name: &'static str, value: &str| {
            retry_after(&HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]))
        };
        assert_eq!(wait("retry-after-ms", "250"), Some(Duration::from_millis(250)));
        assert_eq!(wait("retry-after", "7"), Some(Duration::from_secs(7)));
        assert_eq!(wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!([wait("retry-after", "-1"), wait("retry-after", "soon")], [None, None]);
    }
}
