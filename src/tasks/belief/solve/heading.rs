//! Which way B faces. A frame gives only a quadrant, but frames from different places narrow it down.

use crate::tasks::belief::direction::wrap;

/// The chance that B has turned between two frames: if B seemed still in both, and if not.
const TURN: [f64; 2] = [0.03, 0.5];

/// What one frame says: B's heading is within 45 degrees of `middle`.
pub struct Clue {
    pub middle: f64,
    pub confidence: f64,
    pub is_static: bool,
}

impl Clue {
    /// The chance that it is wrong. With the cube, a frame of confidence 0.7 or more outweighs all those before it,
    /// which is the paper's first rule. A frame of confidence 0 still counts a little.
    fn doubt(&self) -> f64 {
        (0.74 * (1.0 - self.confidence).powi(3)).max(1e-4)
    }
}

/// Cuts the circle into arcs, at `edges` too, and gives each arc's middle with the chance that B's heading is in it.
///
/// This is a hidden Markov model's forward pass. Arcs, unlike a grid, turn with the world.
pub fn chances(clues: &[Clue], edges: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
    let of_clues = clues.iter().flat_map(|clue| [-135.0, -45.0, 45.0, 135.0].map(|offset| clue.middle + offset));
    let mut edges = Vec::from_iter(of_clues.chain(edges).map(wrap));
    edges.sort_by(f64::total_cmp);
    edges.extend(edges.first().map(|first| first + 360.0));
    let arcs = Vec::from_iter(edges.windows(2).map(|ends| (ends[0].midpoint(ends[1]), (ends[1] - ends[0]) / 360.0)));
    let (mut chances, mut was_static) = (arcs.clone(), true);
    for clue in clues {
        let turn = TURN[usize::from(!(was_static && clue.is_static))];
        for ((middle, chance), (_, share)) in chances.iter_mut().zip(&arcs) {
            let likelihood =
                if wrap(*middle - clue.middle).abs() < 45.0 { 1.0 - clue.doubt() } else { clue.doubt() / 3.0 };
            *chance = ((1.0 - turn) * *chance + turn * share) * likelihood;
        }
        let total = chances.iter().map(|(_, chance)| chance).sum::<f64>();
        chances.iter_mut().for_each(|(_, chance)| *chance /= total);
        was_static = clue.is_static;
    }
    chances
}
