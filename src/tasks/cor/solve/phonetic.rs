//! Matching by sound: 引溜電4 is 飲料店4, and 981 is 酒吧1.
//!
//! Each facing fixes which relation every landmark has, and so which clauses could have been said.
//! Those clauses are looked for in the transcript, in any order and without overlap. Each one found
//! votes for the facing with how well it matches, and the facing with the most wins.

use std::collections::HashMap;

use mishear_base::error::Result;
use mishear_text::lang::zh::{Script, Syllable, sound};
use mishear_text::score::Norm;

use super::reading::Reading;
use crate::tasks::cor::compass::{Direction, Place, Relation};

/// What a character that is missing or extra costs, where a perfect match earns 10.
const GAP: i32 = 5;
/// 前, 後, 左 and 右 count this many times: they are what tells one clause from another.
const KEY_WEIGHT: i32 = 3;
/// Less than this is not even one recognisable direction word.
const LEAST_SCORE: i32 = 20;

/// How A to Z sound to a Mandarin recogniser.
const LETTERS: [&str; 26] = [
    "ei", "bi", "xi", "di", "yi", "fu", "ji", "qu", "ai", "jie", "kei", "lou", "mu", "en", "ou", "pi", "qiu", "a",
    "si", "ti", "you", "wei", "liu", "ke", "wai", "li",
];

/// The transcript, with each character's likeness to each of its own, worked out once.
struct Sounded {
    sounds: Vec<(char, Vec<Syllable>)>,
    likeness: HashMap<char, Vec<i32>>,
}

/// A stretch of the transcript that could be a clause.
struct Match<'a> {
    start: usize,
    score: i32,
    /// `None` for the speaker's own clause.
    clause: Option<(Relation, &'a Place)>,
}

pub fn read(text: &str, speaker: &Place, landmarks: &[Place]) -> Result<Option<Reading>> {
    let mut heard =
        Sounded { sounds: plain(text)?.into_iter().map(|c| (c, sounds(c))).collect(), likeness: HashMap::new() };
    let mut votes = Vec::new();
    for facing in Direction::ALL {
        // By where they end.
        let mut matches: Vec<Vec<Match>> = (0..=heard.sounds.len()).map(|_| Vec::new()).collect();
        heard.find(&["在", &speaker.name], None, &mut matches)?;
        for place in landmarks {
            let lies = speaker.direction_of(place);
            for relation in Relation::ALL.into_iter().filter(|&relation| facing.towards(relation) == lies) {
                for word in relation.words() {
                    // The word alone stands for a clause whose landmark is called something else.
                    for parts in [&[*word, "是", &place.name][..], &[&place.name, "在我的", word], &[word, "是"]] {
                        heard.find(parts, Some((relation, place)), &mut matches)?;
                    }
                }
            }
        }
        let (score, clauses) = best_cover(&matches);
        votes.push((score, Reading { clauses, facing }));
    }
    votes.sort_by_key(|(score, _)| -score);
    let clear = votes[0].0 > votes[1].0;
    Ok(votes.into_iter().next().map(|(_, reading)| reading).filter(|reading| clear && !reading.clauses.is_empty()))
}

/// Simplified, without punctuation. Numerals stay as they are: 四十 may be 4 and then 是.
fn plain(text: &str) -> Result<Vec<char>> {
    Ok(Script::shared().fold(&Norm::Surface.text(text)?).chars().collect())
}

fn sounds(c: char) -> Vec<Syllable> {
    match c {
        'a'..='z' => Syllable::parse(LETTERS[c as usize - 'a' as usize]).into_iter().collect(),
        _ => sound::readings(c),
    }
}

impl Sounded {
    fn likeness(&mut self, c: char) -> &[i32] {
        self.likeness.entry(c).or_insert_with(|| {
            let said = sounds(c);
            let between = |a: &Syllable, b: &Syllable| match sound::distance(a, b) {
                0 if a.tone == b.tone => 10,
                distance => 8 - 2 * i32::from(distance),
            };
            let to = |(other, heard): &(char, Vec<Syllable>)| {
                let best = said.iter().flat_map(|a| heard.iter().map(move |b| between(a, b))).max();
                if c == *other { 10 } else { best.unwrap_or(-GAP).max(-GAP) }
            };
            self.sounds.iter().map(to).collect()
        })
    }

    /// Aligns the whole phrase with the best stretch that ends at each place in the transcript.
    fn find<'a>(
        &mut self,
        parts: &[&str],
        clause: Option<(Relation, &'a Place)>,
        matches: &mut [Vec<Match<'a>>],
    ) -> Result<()> {
        // Each cell is a score, and where its stretch starts.
        let mut row: Vec<(i32, usize)> = (0..=self.sounds.len()).map(|start| (0, start)).collect();
        for part in parts {
            let is_relation = clause.is_some_and(|(relation, _)| relation.words().contains(part));
            for c in plain(part)? {
                let weight = if is_relation && "前后左右".contains(c) { KEY_WEIGHT } else { 1 };
                let mut diagonal = row[0];
                row[0].0 -= GAP * weight;
                for (at, likeness) in self.likeness(c).iter().enumerate() {
                    let (matched, missing) =
                        ((diagonal.0 + likeness * weight, diagonal.1), (row[at + 1].0 - GAP * weight, row[at + 1].1));
                    diagonal = row[at + 1];
                    row[at + 1] = matched.max(missing).max((row[at].0 - GAP, row[at].1));
                }
            }
        }
        for (ending_here, (score, start)) in matches.iter_mut().zip(row).filter(|(_, (score, _))| *score >= LEAST_SCORE)
        {
            ending_here.push(Match { start, score, clause });
        }
        Ok(())
    }
}

/// The best set of matches that do not overlap, with each relation and the speaker at most once.
fn best_cover(matches: &[Vec<Match>]) -> (i32, Vec<(Relation, Place)>) {
    // For each place in the transcript, and each set of kinds allowed: the best score before it.
    let mut best: Vec<[(i32, Vec<&Match>); 32]> = Vec::new();
    for ending_here in matches {
        let mut here = best.last().cloned().unwrap_or_default();
        for found in ending_here {
            let kind = 1 << found.clause.map_or(4, |(relation, _)| relation as usize);
            for allowed in (0..32).filter(|allowed| allowed & kind != 0) {
                let (score, before) = &best[found.start][allowed ^ kind];
                if score + found.score > here[allowed].0 {
                    here[allowed] = (score + found.score, [before.as_slice(), &[found]].concat());
                }
            }
        }
        best.push(here);
    }
    let [.., (score, found)] = best.pop().unwrap_or_default();
    (score, found.iter().filter_map(|found| found.clause).map(|(relation, place)| (relation, place.clone())).collect())
}
