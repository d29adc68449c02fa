//! Exact string matching: each `前面是X` must name a landmark to the letter, or the row fails.

use super::reading::Reading;
use crate::tasks::cor::compass::{Place, Relation};

pub fn read(text: &str, speaker: &Place, landmarks: &[Place]) -> Option<Reading> {
    let openings = Relation::ALL.map(|relation| (relation, format!("{}是", relation.word())));
    let found = openings.iter().flat_map(|(relation, opening)| {
        text.match_indices(opening).map(|(at, opening)| (at, at + opening.len(), *relation))
    });
    let mut starts: Vec<_> = found.collect();
    starts.sort_unstable();
    let ends = starts.iter().skip(1).map(|next| next.0).chain([text.len()]);
    let clause = |(&(_, start, relation), end): (&(usize, usize, Relation), usize)| {
        let name = text[start..end].split(|c| "，,。!！?？".contains(c)).next()?.trim();
        Some((relation, landmarks.iter().find(|place| place.name == name)?.clone()))
    };
    let clauses: Vec<_> = starts.iter().zip(ends).map(clause).collect::<Option<_>>()?;
    let (relation, place) = clauses.first()?;
    Some(Reading { facing: speaker.direction_of(place).facing_if(*relation), clauses })
}
