//! Stage II with no model.

use serde_json::{Value, json};

use super::heading::{self, Clue};
use super::options::SolveOptions;
use super::position;
use crate::tasks::belief::direction::{Direction, Level, wrap};
use crate::tasks::belief::evidence::Evidence;
use crate::tasks::belief::key_frames::{KeyFrame, Visibility};
use crate::tasks::belief::pose::heading_between;
use crate::tasks::belief::values::{clock, rounded};

pub struct Belief {
    pub direction: Direction,
    /// Where A is, as B sees or hears it.
    pub angle: f64,
    pub evidence: Vec<String>,
}

impl Belief {
    pub fn to_json(&self, options: &SolveOptions) -> Value {
        let mut json = json!({ "belief_direction": self.direction.name() });
        if options.explain {
            let sees = self.angle.abs() <= options.field_of_view / 2.0;
            json["pathway"] = json!(if sees { "visual" } else { "audio" });
            json["angle"] = json!(rounded(self.angle, 1));
            json["evidence"] = json!(self.evidence);
        }
        json
    }
}

/// `None` if no frame says which way B faces.
pub fn solve(evidence: &Evidence, level: Level, options: &SolveOptions) -> Option<Belief> {
    let frames = usable(evidence);
    let place = |frame: &KeyFrame| Some(position::seen_at(frame, frame.pose?, &evidence.sounds));
    let clue = |frame: &&KeyFrame| {
        let towards_a = heading_between(place(frame)?, frame.pose?.place);
        let confidence = frame.confidence * if frame.visibility == Visibility::Visible { 1.0 } else { 0.5 };
        Some(Clue { middle: towards_a - frame.orientation?.middle(), confidence, is_static: frame.is_static })
    };
    let clues = Vec::from_iter(frames.iter().filter_map(clue));
    let oriented = frames.iter().rfind(|frame| frame.orientation.is_some())?;
    let is_placed = |frame: &&&KeyFrame| frame.direction.is_some();
    let last = frames.iter().filter(|frame| frame.visibility == Visibility::Visible).rfind(is_placed);
    let last = last.or_else(|| frames.iter().rfind(is_placed)).unwrap_or(oriented);
    let (towards_b, why) = position::at_the_end(evidence, last.time, place(last)?);

    let (towards_a, back) = (towards_b + 180.0, options.back_angle);
    let arcs = heading::chances(&clues, [0.0, 90.0, -90.0, 180.0, back, -back].map(|edge| towards_a - edge));
    let angles = |answer| {
        let angles = arcs.iter().map(|(heading, chance)| (wrap(towards_a - heading), *chance));
        angles.filter(move |(angle, _)| level.answer(*angle, back) == answer)
    };
    let chance = |answer| angles(answer).map(|(_, chance)| chance).sum::<f64>();
    // Rounded, so that rounding errors do not choose between two that are equally likely.
    let direction = level.answers().iter().copied().max_by_key(|&answer| (chance(answer) * 1e9).round() as u64)?;
    let offset = angles(direction).map(|(angle, chance)| wrap(angle - direction.middle()) * chance).sum::<f64>();
    let angle = wrap(direction.middle() + offset / chance(direction));
    let faces = format!(
        "B faces {:.0} degrees from north, by {} of the frames, up to {}",
        (towards_a - angle).rem_euclid(360.0),
        clues.len(),
        clock(oriented.time)
    );
    Some(Belief { direction, angle, evidence: vec![faces, why] })
}

/// The baseline, which repeats the last orientation that was seen.
pub fn last_seen(evidence: &Evidence, level: Level, options: &SolveOptions) -> Option<Belief> {
    let (time, seen) = usable(evidence).iter().rev().find_map(|frame| Some((frame.time, frame.orientation?)))?;
    let (angle, why) = (seen.middle(), format!("A saw B's {} at {}", seen.name(), clock(time)));
    Some(Belief { direction: level.answer(angle, options.back_angle), angle, evidence: vec![why] })
}

/// What is said of B while B is hidden is a guess. It is used only if there is nothing else.
fn usable(evidence: &Evidence) -> Vec<&KeyFrame> {
    let seen = Vec::from_iter(evidence.frames.iter().filter(|frame| frame.visibility != Visibility::Occluded));
    if seen.iter().any(|frame| frame.orientation.is_some()) { seen } else { evidence.frames.iter().collect() }
}
