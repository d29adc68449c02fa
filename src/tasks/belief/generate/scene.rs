//! Two people in a room, for eight seconds.
//!
//! A watches B for three seconds while walking part of the way round, and then turns and walks to any side of B. B may
//! turn at the start, and may walk ahead later. Both keep still in the last second.

use mishear_base::random::Random;

use crate::tasks::belief::direction::{Direction, Level};
use crate::tasks::belief::pose::{Point, Pose, Track, along, distance, heading_between};
use crate::tasks::belief::solve::FIELD_OF_VIEW;

pub const SECONDS: u32 = 8;
/// The walls are this many metres from the middle.
pub const WALL: f64 = 6.0;
/// In degrees: that of Aria's colour camera.
const CAMERA: f64 = 110.0;
/// In metres.
const NEAREST: f64 = 0.8;
/// In degrees. A truth that is nearer than this to the edge of its answer makes no fair question.
const MARGIN: f64 = 5.0;
/// In metres a second.
const BRISK: f64 = 1.6;

pub struct Scene {
    a: Track,
    b: Track,
}

impl Scene {
    /// Draws until A sees B and B sees A at the end just as `visibility` says, which is an index of their names.
    /// Unless `level` is `None`, exact evidence settles its answer at that level and back angle.
    pub fn draw(random: &mut Random, visibility: usize, level: Option<(Level, f64)>) -> Self {
        loop {
            let scene = Self::any(random);
            if scene.visibility() == visibility
                && scene.is_possible()
                && level.is_none_or(|level| scene.is_answerable(level))
            {
                return scene;
            }
        }
    }

    fn any(random: &mut Random) -> Self {
        let mut within = |low: f64, high: f64| low + (high - low) * random.fraction();
        let stands = Pose { place: [within(-2.0, 2.0), within(-2.0, 2.0)], heading: within(0.0, 360.0) };
        let turn = if within(0.0, 4.0) < 1.0 { within(-150.0, 150.0) } else { 0.0 };
        let walk = if within(0.0, 3.0) < 1.0 { within(1.0, 2.5) } else { 0.0 };
        let before = Pose { heading: stands.heading - turn, ..stands };
        let after = Pose { place: along(stands.place, stands.heading, walk), ..stands };

        let (side, round) = (within(0.0, 360.0), within(-70.0, 70.0));
        let [start, middle] = [side, side + round].map(|side| along(stands.place, side, within(1.5, 3.5)));
        let end = Pose { place: along(after.place, within(0.0, 360.0), within(1.0, 3.5)), heading: within(0.0, 360.0) };
        let sets_off = Pose { place: middle, heading: heading_between(middle, end.place) };
        let mut watching = |place| Pose { place, heading: heading_between(place, stands.place) + within(-35.0, 35.0) };
        let last = f64::from(SECONDS);
        Self {
            a: Track(vec![(0.0, watching(start)), (3.0, watching(middle)), (3.5, sets_off), (7.0, end), (last, end)]),
            b: Track(vec![(0.0, before), (0.5, before), (1.5, stands), (4.5, stands), (6.5, after), (last, after)]),
        }
    }

    /// A's pose and B's.
    pub fn at(&self, time: f64) -> [Pose; 2] {
        [&self.a, &self.b].map(|track| track.at(time.clamp(0.0, SECONDS.into())).unwrap_or(track.0[0].1))
    }

    pub fn a_sees_b(&self, time: f64) -> bool {
        let [a, b] = self.at(time);
        a.bearing_of(b.place).abs() <= CAMERA / 2.0
    }

    pub fn b_is_static(&self, time: f64) -> bool {
        self.at(time - 0.1)[1] == self.at(time + 0.1)[1]
    }

    /// Where A is in B's frame.
    pub fn angle(&self, time: f64) -> f64 {
        let [a, b] = self.at(time);
        b.bearing_of(a.place)
    }

    fn visibility(&self) -> usize {
        2 * usize::from(!self.a_sees_b(SECONDS.into()))
            + usize::from(self.angle(SECONDS.into()).abs() > FIELD_OF_VIEW / 2.0)
    }

    fn is_possible(&self) -> bool {
        let is_inside = |place: Point| place.iter().all(|metres| metres.abs() < WALL - 0.5);
        let mut poses = (0..=10 * SECONDS).map(|tenth| self.at(f64::from(tenth) / 10.0));
        self.a.0.windows(2).all(|leg| distance(leg[0].1.place, leg[1].1.place) <= BRISK * (leg[1].0 - leg[0].0))
            && poses.all(|[a, b]| is_inside(a.place) && is_inside(b.place) && distance(a.place, b.place) >= NEAREST)
    }

    /// A frame gives only the quadrant of B's heading. The question is answerable if every heading that fits the frames
    /// since B was last seen moving gives the same answer.
    fn is_answerable(&self, (level, back_angle): (Level, f64)) -> bool {
        let seen = Vec::from_iter((0..=SECONDS).map(f64::from).filter(|&time| self.a_sees_b(time)));
        let since = seen.iter().rposition(|&time| !self.b_is_static(time)).unwrap_or(0);
        let (angles, truth) =
            (Vec::from_iter(seen[since..].iter().map(|&time| self.angle(time))), self.angle(SECONDS.into()));
        let fits = |offset: &f64| {
            angles.iter().all(|angle| Direction::quadrant(angle + offset) == Direction::quadrant(*angle))
        };
        let mut offsets = (-180..180).map(f64::from).filter(fits).chain([-MARGIN, MARGIN]);
        offsets.all(|offset| level.answer(truth + offset, back_angle) == level.answer(truth, back_angle))
    }
}
