//! Sounds that the speakers of a region do not tell apart.

/// One sound said as another, wherever it occurs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Merger {
    /// What users call it, such as `zh-z`.
    pub name: &'static str,
    /// Which sounds become which.
    pub description: &'static str,
    /// The regions whose accents have it. A region's name stands for all of its mergers.
    pub regions: &'static [&'static str],
    /// The share of speakers who have it, where 1 is that of the commonest. A calibration scales all by one number.
    pub commonness: f64,
}
