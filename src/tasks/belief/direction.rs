//! Angles, and the answers that they fall into.

use std::str::FromStr;

use mishear_base::error::{Error, Result};
use mishear_base::message;

/// The same angle, above -180 and up to 180.
pub fn wrap(degrees: f64) -> f64 {
    180.0 - (180.0 - degrees).rem_euclid(360.0)
}

/// Of the angles, the one that is nearest to all of them. Each has a weight.
pub fn median(angles: &[(f64, f64)]) -> Option<f64> {
    let spread = |centre: f64| angles.iter().map(|(angle, weight)| weight * wrap(angle - centre).abs()).sum::<f64>();
    // Rounded, so that rounding errors do not choose between two that are equally near.
    angles.iter().map(|(angle, _)| *angle).min_by_key(|&angle| (spread(angle) * 1e6).round() as u64)
}

/// Which answers a question has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// `front-left`, `front-right`, `back-left` and `back-right`.
    #[default]
    Hard,
    /// `left`, `right` and `back`.
    Simple,
}

impl Level {
    pub(super) const BOTH: [Self; 2] = [Self::Hard, Self::Simple];

    pub(super) fn name(self) -> &'static str {
        ["hard", "simple"][self as usize]
    }

    pub(super) fn answers(self) -> &'static [Direction] {
        let (hard, simple) = Direction::ALL.split_at(4);
        [hard, simple][self as usize]
    }

    /// At the simple level, `back` is beyond `back_angle` on either side.
    pub(super) fn answer(self, angle: f64, back_angle: f64) -> Direction {
        let angle = wrap(angle);
        match (self, angle < 0.0) {
            (Self::Hard, true) if angle >= -90.0 => Direction::FrontLeft,
            (Self::Hard, true) => Direction::BackLeft,
            (Self::Hard, false) if angle <= 90.0 => Direction::FrontRight,
            (Self::Hard, false) => Direction::BackRight,
            (Self::Simple, _) if angle.abs() > back_angle => Direction::Back,
            (Self::Simple, true) => Direction::Left,
            (Self::Simple, false) => Direction::Right,
        }
    }

    /// The answer that a text is, in any case, and with any mark between its two words.
    pub(super) fn parse(self, text: &str) -> Result<Direction, String> {
        let name = text.trim().to_lowercase().replace(['_', ' '], "-");
        let found = self.answers().iter().copied().find(|answer| answer.name() == name);
        found.ok_or_else(|| format!("{text:?} is not one of {}", self.names().join(", ")))
    }

    pub(super) fn names(self) -> Vec<&'static str> {
        self.answers().iter().map(|answer| answer.name()).collect()
    }
}

impl FromStr for Level {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::BOTH.into_iter().find(|level| level.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| Error::Input(message!("there is no level {name:?}; use hard or simple")))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    FrontLeft,
    FrontRight,
    BackLeft,
    BackRight,
    Left,
    Right,
    Back,
}

impl Direction {
    const ALL: &[Self; 7] =
        &[Self::FrontLeft, Self::FrontRight, Self::BackLeft, Self::BackRight, Self::Left, Self::Right, Self::Back];

    pub fn name(self) -> &'static str {
        ["front-left", "front-right", "back-left", "back-right", "left", "right", "back"][self as usize]
    }

    /// The quadrant that an angle is in.
    pub fn quadrant(angle: f64) -> Self {
        Level::Hard.answer(angle, 0.0)
    }

    pub fn middle(self) -> f64 {
        [-45.0, 45.0, -135.0, 135.0, -90.0, 90.0, 180.0][self as usize]
    }
}

/// Who sees whom at the end of a clip, by `2 * (A does not see B) + (B does not see A)`.
pub const VISIBILITIES: [&str; 4] = ["mutually_visible", "a_only_sees_b", "b_only_sees_a", "mutually_invisible"];
