//! The counts that likeness is judged by. Those of several takes add up.

use std::iter::Sum;
use std::ops::AddAssign;

use mishear_text::score::align::Edit;
use mishear_text::score::cause::Cause;

/// A take that loops counts only among the severities, since its errors alone could outweigh all others.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Profile {
    /// Takes, by [`Severity`](mishear_text::score::Severity).
    pub severity: [u64; 5],
    /// The characters or words of the references.
    pub length: u64,
    /// Errors, by [`Cause`] and by [`Edit`].
    pub causes: [u64; Cause::ALL.len()],
    pub edits: [u64; 4],
}

impl Profile {
    pub fn takes(&self) -> u64 {
        self.severity.iter().sum()
    }

    pub fn errors(&self) -> u64 {
        self.edits.iter().sum()
    }

    /// The errors of one kind, or else all, for each unit of the references.
    pub fn rate(&self, edit: Option<Edit>) -> Option<f64> {
        share(edit.map_or(self.errors(), |edit| self.edits[edit as usize]), self.length)
    }

    pub fn without_errors(self) -> Self {
        Self { severity: self.severity, ..Self::default() }
    }
}

pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub fn add<const N: usize>(sums: &mut [u64; N], more: &[u64; N]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

impl AddAssign<&Self> for Profile {
    fn add_assign(&mut self, other: &Self) {
        add(&mut self.severity, &other.severity);
        add(&mut self.causes, &other.causes);
        add(&mut self.edits, &other.edits);
        self.length += other.length;
    }
}

impl Sum for Profile {
    fn sum<I: Iterator<Item = Self>>(profiles: I) -> Self {
        profiles.fold(Self::default(), |mut sum, profile| {
            sum += &profile;
            sum
        })
    }
}
