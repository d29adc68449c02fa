//! Where someone stands and looks. x is east, y is north, and a heading is clockwise from north.

use serde_json::{Value, json};

use super::direction::wrap;
use super::values::{clock, degrees, number, optional, require_order, required, rounded, seconds};

/// A pose holds for this long before the first that is known, and after the last.
const HOLDS_FOR: f64 = 0.5;

pub type Point = [f64; 2];

/// The heading from one point to another.
pub fn heading_between(from: Point, to: Point) -> f64 {
    (to[0] - from[0]).atan2(to[1] - from[1]).to_degrees()
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub fn along(from: Point, heading: f64, metres: f64) -> Point {
    let (east, north) = heading.to_radians().sin_cos();
    [from[0] + metres * east, from[1] + metres * north]
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub place: Point,
    pub heading: f64,
}

impl Pose {
    /// From the fields `a_world` and `a_orientation_deg`, each with this suffix. `None` if it has neither.
    pub fn read(object: &Value, suffix: &str) -> Result<Option<Self>, String> {
        let [world, orientation] = ["a_world", "a_orientation_deg"].map(|name| format!("{name}{suffix}"));
        let place = |value: &Value| match value.as_array().map(Vec::as_slice) {
            Some([x, y] | [x, y, _]) => Ok([number(x)?, number(y)?]),
            _ => Err(format!("{value} is not [x, y, z]")),
        };
        match (optional(object, &world, place)?, optional(object, &orientation, degrees)?) {
            (Some(place), Some(heading)) => Ok(Some(Self { place, heading })),
            (None, None) => Ok(None),
            (place, _) => Err(format!("A's pose lacks {}", if place.is_some() { orientation } else { world })),
        }
    }

    /// The height takes no part in any answer, and is written as 0.
    pub fn write(self, object: &mut Value, suffix: &str) {
        object[format!("a_world{suffix}")] = json!([rounded(self.place[0], 3), rounded(self.place[1], 3), 0.0]);
        object[format!("a_orientation_deg{suffix}")] = json!(rounded(self.heading.rem_euclid(360.0), 2));
    }

    /// Where a point is, as seen from here.
    pub fn bearing_of(self, point: Point) -> f64 {
        wrap(heading_between(self.place, point) - self.heading)
    }
}

/// Poses in the order of their times.
#[derive(Debug, Clone, Default)]
pub struct Track(pub Vec<(f64, Pose)>);

impl Track {
    /// From objects with a `time` and a pose.
    pub fn read(list: &[Value]) -> Result<Self, String> {
        let read =
            |object| Ok((required(object, "time", seconds)?, Pose::read(object, "")?.ok_or("it has no a_world")?));
        let numbered = |(index, object)| read(object).map_err(|cause: String| format!("pose {}: {cause}", index + 1));
        let poses = list.iter().enumerate().map(numbered).collect::<Result<Vec<_>, _>>()?;
        require_order(poses.iter().map(|(time, _)| *time))?;
        Ok(Self(poses))
    }

    /// Between two poses, one walks straight and turns the shorter way.
    pub fn at(&self, time: f64) -> Option<Pose> {
        let (before, after) = self.0.split_at(self.0.partition_point(|(known, _)| *known <= time));
        let Some((&(start, a), &(end, b))) = before.last().zip(after.first()) else {
            return before
                .last()
                .or(after.first())
                .filter(|(known, _)| (known - time).abs() <= HOLDS_FOR)
                .map(|(_, pose)| *pose);
        };
        let share = (time - start) / (end - start);
        let place = [0, 1].map(|axis| a.place[axis] + share * (b.place[axis] - a.place[axis]));
        Some(Pose { place, heading: a.heading + share * wrap(b.heading - a.heading) })
    }

    pub fn require(&self, time: f64) -> Result<Pose, String> {
        self.at(time)
            .ok_or_else(|| format!("A's pose is missing at {}: it needs a_world and a_orientation_deg", clock(time)))
    }
}
