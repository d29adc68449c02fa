//! The figures that a population is fitted to, and how far one set of them is from another.

use std::array::from_fn;

use mishear_text::score::align::Edit;
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::shares;

use crate::audit::likeness::Profile;

const CAUSES: usize = Cause::ALL.len();
/// Where the severities start.
const SEVERITIES: usize = CAUSES + 2;
const FIGURES: usize = SEVERITIES + 5;

/// Errors for each character, by cause; deletions and insertions; and the shares of the severities.
#[derive(Clone, Copy, Default)]
pub struct Figures([f64; FIGURES]);

impl Figures {
    pub fn of(profile: &Profile) -> Self {
        let (rate, severity) = (|count: u64| count as f64 / profile.length.max(1) as f64, shares(profile.severity));
        let counts =
            profile.causes.into_iter().chain([Edit::Delete, Edit::Insert].map(|edit| profile.edits[edit as usize]));
        let mut values = counts.map(rate).chain(severity);
        Self(from_fn(|_| values.next().unwrap_or_default()))
    }

    pub fn plus(self, weight: f64, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + weight * other.0[i]))
    }

    /// Those of a speaker who stands this share of the way to `other`. A mixture of the two would have too many takes
    /// of the mildest and the worst severity, so each edge between severities moves instead, in log odds.
    pub fn toward(self, share: f64, other: Self) -> Self {
        let (mut between, mut below) = (self.plus(-share, self).plus(share, other), 0.0);
        for severity in SEVERITIES..FIGURES {
            let [from, to] = [self, other].map(|figures| {
                let below = figures.0[SEVERITIES..=severity].iter().sum::<f64>().clamp(0.002, 0.998);
                (below / (1.0 - below)).ln()
            });
            let up_to = if severity + 1 < FIGURES { 1.0 / (1.0 + (share * (from - to) - from).exp()) } else { 1.0 };
            (between.0[severity], below) = (up_to - below, up_to);
        }
        between
    }

    fn cer(&self) -> f64 {
        self.0[..CAUSES].iter().sum::<f64>().max(1e-6)
    }

    /// The sum of the squared misses, each in a unit that is about as hard to meet. `length` is that of the recordings' texts.
    pub fn loss(&self, real: &Self, length: f64) -> f64 {
        let miss = |i: usize| match i {
            _ if i < CAUSES => (self.0[i] / self.cer() - real.0[i] / real.cer()) / 0.015,
            _ if i < SEVERITIES => (self.0[i] - real.0[i]) * length / (real.0[i] * length + 4.0).sqrt(),
            _ => (self.0[i] - real.0[i]) / 0.025,
        };
        // Not squared when it is large, or a CER out of reach would be bought with slips that nobody made.
        let cer = ((self.cer() / real.cer()).ln() / 0.01).hypot(1.0);
        2.0 * cer + (0..FIGURES).map(|i| miss(i).powi(2)).sum::<f64>()
    }
}
