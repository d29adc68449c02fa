//! Where the microphones are.

use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;

use crate::tasks::belief::direction::wrap;
use crate::tasks::belief::pose::{Point, distance, heading_between};

/// As SAVVY (arXiv:2506.05414) places them: right, up and forward, in metres.
pub const ARIA: [[f64; 3]; 7] = [
    [0.05, -0.04, 0.0],
    [-0.005, 0.0, 0.0],
    [-0.05, -0.04, 0.0],
    [-0.07, 0.0, 0.0],
    [0.07, 0.0, 0.0],
    [-0.07, 0.0, -0.10],
    [0.07, 0.0, -0.10],
];
/// In metres. A wider array is more likely to be in centimetres.
const WIDEST: f64 = 2.0;
const MOST: usize = 64;

/// The microphones of a recording, one for each channel.
#[derive(Debug, Clone)]
pub struct MicrophoneArray {
    pub(super) name: String,
    pub(super) channels: usize,
    /// The channels that are listened to, from left to right, each with its place: right and forward.
    pub(super) used: Vec<(usize, Point)>,
}

impl MicrophoneArray {
    /// Project Aria's glasses, which have seven. As in SAVVY, the last four are used.
    pub fn aria() -> Self {
        Self::using("aria", &ARIA, 3)
    }

    /// Reads a file with each microphone's metres to the right, up and forward: three numbers a line, or a JSON array
    /// of such triples.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = files::read_text(path).cannot("read", path)?;
        let bad = |cause| Error::Input(message!("cannot use {}: {cause}", path.display()));
        let positions = match text.trim_start().starts_with(['[', '{']) {
            true => serde_json::from_str(&text)
                .map_err(|cause| format!("it is no JSON array of [right, up, forward]: {cause}")),
            false => of_lines(&text),
        };
        Self::checked(&path.display().to_string(), &positions.map_err(bad)?).map_err(bad)
    }

    /// With each microphone's metres to the right, up and forward.
    pub fn new(positions: &[[f64; 3]]) -> Result<Self> {
        Self::checked("that was given", positions)
            .map_err(|cause| Error::Input(message!("cannot use the array: {cause}")))
    }

    fn checked(name: &str, positions: &[[f64; 3]]) -> Result<Self, String> {
        if !(2..=MOST).contains(&positions.len()) {
            return Err(format!("it must have the positions of 2 to {MOST} microphones, and has {}", positions.len()));
        }
        if let Some(index) = positions.iter().position(|place| !place.iter().all(|metres| metres.is_finite())) {
            return Err(format!("microphone {} is at {:?}, which is no place", index + 1, positions[index]));
        }
        let array = Self::using(name, positions, 0);
        let (a, b) = array.farthest_apart();
        match distance(a, b) {
            width if width > WIDEST => Err(format!("it is {width:.1} wide; give the positions in metres")),
            width if width < 0.005 => Err("its microphones are in one place, or one above another".into()),
            _ => Ok(array),
        }
    }

    fn using(name: &str, positions: &[[f64; 3]], first: usize) -> Self {
        let mut used =
            Vec::from_iter(positions.iter().map(|&[right, _, forward]| [right, forward]).enumerate().skip(first));
        used.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        Self { name: name.into(), channels: positions.len(), used }
    }

    fn farthest_apart(&self) -> (Point, Point) {
        let pairs = self.used.iter().flat_map(|a| self.used.iter().map(|b| (a.1, b.1)));
        pairs.max_by(|a, b| distance(a.0, a.1).total_cmp(&distance(b.0, b.1))).unwrap_or_default()
    }

    /// The bearing of the line that the microphones are on, if they are. They cannot tell its two sides apart.
    pub(super) fn axis(&self) -> Option<f64> {
        let (a, b) = self.farthest_apart();
        let axis = heading_between(a, b);
        let is_on_it = |point| distance(a, point) * (heading_between(a, point) - axis).to_radians().sin().abs() < 0.002;
        self.used.iter().all(|(_, point)| is_on_it(*point)).then_some(wrap(axis))
    }
}

fn of_lines(text: &str) -> Result<Vec<[f64; 3]>, String> {
    let mut positions = Vec::new();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let cells = line.split('#').next().unwrap_or_default().split([',', ';', ' ', '\t', '"']);
        let cells = Vec::from_iter(cells.filter(|cell| !cell.is_empty()).map(str::to_lowercase));
        match Vec::from_iter(cells.iter().map(|cell| cell.parse()))[..] {
            [] => {}
            [Ok(right), Ok(up), Ok(forward)] => positions.push([right, up, forward]),
            _ if cells == ["right", "up", "forward"] => {}
            _ => return Err(format!("line {number} must be three numbers: the metres to the right, up and forward")),
        }
    }
    Ok(positions)
}
