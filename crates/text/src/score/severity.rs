//! Buckets of CER. Edges are compared in whole numbers, so 1 error in 10 is exactly 0.10.

use std::fmt;
use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::cer::Score;

/// The bucket of a take's CER. The edges named here are the defaults, and belong to the bucket.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// No errors.
    Perfect,
    /// Up to 0.10.
    Minor,
    /// Up to 0.25.
    Moderate,
    /// Up to 0.50.
    Major,
    /// Above 0.50.
    Severe,
}

impl Severity {
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Perfect, Self::Minor, Self::Moderate, Self::Major, Self::Severe];

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        ["perfect", "minor", "moderate", "major", "severe"][self as usize]
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

mishear_base::serde_as_text!(Severity);

impl FromStr for Severity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|severity| severity.name() == name);
        found.ok_or_else(|| {
            Error::Input(message!("there is no severity {name:?}; use {}", Self::ALL.map(Self::name).join(", ")))
        })
    }
}

/// A published severity distribution.
#[derive(Debug, Clone, Copy)]
pub struct Profile {
    pub name: &'static str,
    pub counts: [u64; 5],
}

const MILLION: u64 = 1_000_000;

/// The upper edges of the severities `minor`, `moderate` and `major`.
///
/// ```
/// # mod mishear { pub use {mishear_base::error::Error, mishear_text::score::{steps::align, *}}; }
/// use mishear::{Norm, Score, Severity, Thresholds};
///
/// let lenient: Thresholds = "0.2,0.4,0.8".parse()?;
/// assert_eq!(lenient.bucket(Score::of("前面是飲料店", "前面是飲料電", Norm::Standard)?), Severity::Minor);
/// # Ok::<(), mishear::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Thresholds(
    /// In millionths.
    [u64; 3],
);

impl Default for Thresholds {
    fn default() -> Self {
        Self([100_000, 250_000, 500_000])
    }
}

impl Thresholds {
    /// The severity of a score. An edge belongs to the bucket below it.
    pub fn bucket(self, score: Score) -> Severity {
        let edges = [0].into_iter().chain(self.0);
        Severity::ALL[edges.filter(|edge| score.errors * MILLION > edge * score.ref_chars).count()]
    }

    #[doc(hidden)]
    pub fn edges(self) -> [f64; 3] {
        self.0.map(|edge| edge as f64 / MILLION as f64)
    }

    /// Whether any number of errors puts a reference of this length in the bucket.
    #[doc(hidden)]
    pub fn can_reach(self, severity: Severity, ref_chars: u64) -> bool {
        let most = |index: usize| index.checked_sub(1).map_or(0, |index| self.0[index] * ref_chars / MILLION);
        matches!(severity, Severity::Perfect | Severity::Severe)
            || most(severity as usize) > most(severity as usize - 1)
    }

    /// The bucket's span in words, such as `up to 0.25`.
    #[doc(hidden)]
    pub fn span(self, severity: Severity) -> String {
        let edge = |index: usize| {
            let edge = self.edges()[index];
            if self.0[index].is_multiple_of(10_000) { format!("{edge:.2}") } else { edge.to_string() }
        };
        match severity {
            Severity::Perfect => "0".into(),
            Severity::Severe => format!("above {}", edge(2)),
            _ => format!("up to {}", edge(severity as usize - 1)),
        }
    }
}

impl Score {
    /// The bucket of this score, at the default thresholds.
    pub fn severity(self) -> Severity {
        Thresholds::default().bucket(self)
    }
}

impl serde::Serialize for Thresholds {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.edges().serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for Thresholds {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let [minor, moderate, major] = <[f64; 3]>::deserialize(deserializer)?;
        format!("{minor},{moderate},{major}").parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for Thresholds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let millionths = |edge: &str| {
            let edge: f64 = edge.trim().parse().ok().filter(|edge| (0.0..=1000.0).contains(edge))?;
            Some((edge * MILLION as f64).round() as u64)
        };
        match text.split(',').map(millionths).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[minor, moderate, major]) if 0 < minor && minor < moderate && moderate < major => {
                Ok(Self([minor, moderate, major]))
            }
            _ => Err(Error::Input("give three rising rates above 0, such as 0.10,0.25,0.50".into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Severity::*;
    use super::*;

    #[test]
    fn upper_edges_belong_to_their_bucket() {
        let buckets = [0, 1, 10, 11, 25, 26, 50, 51, 300].map(|errors| Score { errors, ref_chars: 100 }.severity());
        assert_eq!(buckets, [Perfect, Minor, Minor, Moderate, Moderate, Major, Major, Severe, Severe]);
    }

    #[test]
    fn edges_that_floats_cannot_hold_are_still_exact() {
        let thresholds: Thresholds = "0.07,0.29,0.57".parse().unwrap();
        assert_eq!(
            [7, 29, 57].map(|errors| thresholds.bucket(Score { errors, ref_chars: 100 })),
            [Minor, Moderate, Major]
        );
    }

    #[test]
    fn thresholds_must_be_three_and_rising() {
        for text in ["", "0.1,0.2", "0.3,0.2,0.5", "0,0.2,0.5", "0.1,0.2,NaN", "-1,0.2,0.5"] {
            assert!(text.parse::<Thresholds>().is_err(), "{text}");
        }
    }
}
