//! Leaving out most of the silence at an utterance's ends, which is a third of a short sentence's frames.
//!
//! The instance norms measure every frame, and without the silence they would mute the first and last syllables. So a
//! frame that is kept stands in for those that are left out beside it.

use std::ops::Range;

/// The predicted energy is about -9 in silence, and 8 in a vowel.
const QUIET: f32 = -8.0;
/// The silent frames that are kept at each end of the utterance, and at each end of its sound.
const MARGIN: usize = 2;

/// The frames that are left out.
pub struct Silence {
    frames: usize,
    gaps: [Range<usize>; 2],
}

impl Silence {
    pub const NONE: Self = Self { frames: 0, gaps: [0..0, 0..0] };

    /// `energy` has two values for each frame.
    pub fn of(energy: &[f32]) -> Self {
        let sounds = |frame: &[f32]| frame.iter().any(|energy| *energy > QUIET);
        let (frames, Some(first), Some(last)) =
            (energy.len() / 2, energy.chunks(2).position(sounds), energy.chunks(2).rposition(sounds))
        else {
            return Self::NONE;
        };
        let within = |start: usize, end: usize| if start < end { start..end } else { 0..0 };
        Self {
            frames,
            gaps: [
                within(MARGIN, first.saturating_sub(MARGIN)),
                within(last + 1 + MARGIN, frames.saturating_sub(MARGIN)),
            ],
        }
    }

    /// Takes the frames out of values that have `width` for each.
    pub fn cut<T>(&self, values: &mut Vec<T>, width: usize) {
        for gap in self.gaps.iter().rev() {
            values.drain(gap.start * width..gap.end * width);
        }
    }

    /// The rows that stand in for others in what has been cut to so many `rows`, and how many more each counts for.
    pub fn stand_ins(&self, rows: usize) -> impl Iterator<Item = (usize, usize)> {
        let [lead, tail] = &self.gaps;
        let each = rows / (self.frames - lead.len() - tail.len()).max(1);
        let frames = [(lead.start, lead.len()), (tail.start.saturating_sub(lead.len() + 1), tail.len())];
        let rows_of = move |(frame, count)| (frame * each..(frame + 1) * each).map(move |row| (row, count));
        frames.into_iter().filter(|(_, count)| *count > 0).flat_map(rows_of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames that are kept, and the stand-ins at two rows to a frame.
    fn kept(lead: usize, sound: usize, tail: usize) -> (Vec<usize>, Vec<(usize, usize)>) {
        let silence = Silence::of(&[vec![-9.0; 2 * lead], vec![5.0; 2 * sound], vec![-9.0; 2 * tail]].concat());
        let mut frames = Vec::from_iter(0..lead + sound + tail);
        silence.cut(&mut frames, 1);
        let stand_ins = silence.stand_ins(2 * frames.len()).collect();
        (frames, stand_ins)
    }

    #[test]
    fn the_middle_of_a_long_silence_is_left_out_and_a_frame_beside_it_counts_for_it() {
        let stand_ins = vec![(4, 3), (5, 3), (12, 6), (13, 6)];
        assert_eq!(kept(7, 1, 10), (vec![0, 1, 5, 6, 7, 8, 9, 16, 17], stand_ins));
        assert_eq!(kept(0, 1, 5), (vec![0, 1, 2, 4, 5], vec![(4, 1), (5, 1)]));
        assert_eq!(kept(4, 1, 1), (Vec::from_iter(0..6), vec![]));
        assert_eq!(kept(9, 0, 0), (Vec::from_iter(0..9), vec![]));
    }
}
