//! Where B is. All of it is in the world's frame, which takes A's own motion out.

use crate::tasks::belief::direction::{median, wrap};
use crate::tasks::belief::evidence::Evidence;
use crate::tasks::belief::key_frames::KeyFrame;
use crate::tasks::belief::pose::{Point, Pose, along, distance, heading_between};
use crate::tasks::belief::sounds::Sound;
use crate::tasks::belief::values::clock;

/// In metres, where no frame gives a distance: that of a conversation.
const USUAL_DISTANCE: f64 = 2.0;
/// In seconds. A sound this near a frame stands in for the direction that the frame lacks.
const NEAR: f64 = 0.4;
/// In seconds. A sound that is this much older counts 1/e as much.
const MEMORY: f64 = 0.75;
/// In degrees. Two bearings that differ by less are of one place.
const AGREEMENT: f64 = 10.0;

/// B's place in a frame. With no direction and no sound, B is taken to be straight ahead.
pub fn seen_at(frame: &KeyFrame, pose: Pose, sounds: &[Sound]) -> Point {
    let near = sounds.iter().filter(|sound| (sound.middle() - frame.time).abs() <= NEAR);
    let heard =
        || median(&Vec::from_iter(near.filter_map(|sound| Some((heading_of(sound, pose.heading)?, sound.confidence)))));
    let heading = frame.direction.map(|direction| pose.heading + direction).or_else(heard);
    along(pose.place, heading.unwrap_or(pose.heading), frame.distance.unwrap_or(USUAL_DISTANCE))
}

/// The heading from A to B at the end, and why. B was last seen at `time`, in `place`.
pub fn at_the_end(evidence: &Evidence, time: f64, place: Point) -> (f64, String) {
    let (end, seen) = (evidence.pose.place, clock(time));
    let stayed = heading_between(end, place);
    // A sound gives no distance, so the last known one carries it to where A stands at the end.
    let from_the_end = |sound: &Sound| {
        let from = sound.pose?.place;
        let source = along(from, heading_of(sound, heading_between(from, place))?, distance(from, place).max(0.5));
        Some((heading_between(end, source), sound.confidence, sound.time))
    };
    let sounds = Vec::from_iter(evidence.sounds.iter().filter(|sound| sound.middle() > time).filter_map(from_the_end));
    let last = sounds.last().map_or(0.0, |(.., time)| *time);
    let weighted = Vec::from_iter(
        sounds.iter().map(|&(heading, weight, time)| (heading, weight * ((time - last) / MEMORY).exp())),
    );
    let support =
        |heard: f64| weighted.iter().filter(|(heading, _)| wrap(heading - heard).abs() <= 2.0 * AGREEMENT).count();
    // One sound alone may be an echo.
    match median(&weighted).filter(|&heard| support(heard) > 1).map(|heard| (heard, wrap(heard - stayed))) {
        None => (stayed, format!("B is taken to be where A saw B at {seen}")),
        Some((_, offset)) if offset.abs() <= AGREEMENT => {
            (stayed + offset / 2.0, format!("{} sounds agree that B is still where A saw B at {seen}", sounds.len()))
        }
        Some((heard, offset)) => {
            (heard, format!("{} sounds put B {:.0} degrees from where A saw B at {seen}", sounds.len(), offset.abs()))
        }
    }
}

/// Of the two that microphones in a line leave open, the one nearer to what is `expected`.
fn heading_of(sound: &Sound, expected: f64) -> Option<f64> {
    let facing = sound.pose?.heading;
    let headings = [Some(sound.angle), sound.mirror_angle].into_iter().flatten().map(|angle| facing + angle);
    headings.min_by(|a, b| wrap(a - expected).abs().total_cmp(&wrap(b - expected).abs()))
}
