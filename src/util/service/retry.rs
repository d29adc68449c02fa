//! Which failed requests are tried again, and after how long.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// A service that asks for a longer wait than this is taken to be down.
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq)]
pub enum Retry {
    Never,
    /// A time-out or a server's fault, which passes in seconds if it passes at all.
    Briefly,
    /// A rate limit, whose window is a minute or more.
    Patiently,
}

impl Retry {
    pub fn attempts(self) -> u32 {
        match self {
            Self::Never => 1,
            Self::Briefly => 4,
            Self::Patiently => 11,
        }
    }

    /// The wait after this many failures of this kind, if the service names none. `None` after the last attempt.
    pub fn backoff(self, failures: u32) -> Option<Duration> {
        (failures < self.attempts()).then(|| LONGEST_BACKOFF.min(FIRST_WAIT * 2_u32.pow(failures - 1)))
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
        let total = |retry: Retry| (1..).map_while(|failures| retry.backoff(failures)).sum::<Duration>().as_secs_f64();
        assert_eq!([Retry::Never, Retry::Briefly, Retry::Patiently].map(total), [0.0, 3.5, 243.5]);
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
