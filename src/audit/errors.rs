//! Errors counted by kind, by cause, and by the characters confused.

use mishear_base::error::Result;
use mishear_text::score::Metric;
use mishear_text::score::align::Edit;
use mishear_text::score::cause::{self, Cause};
use mishear_text::score::diff::{Alignment, Column, Step};
use mishear_text::score::stats::ClauseErrors;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::store::Pair;

#[derive(Default)]
pub struct Errors {
    /// By [`Edit`].
    pub edits: [u64; 4],
    /// By [`Cause`].
    pub causes: [u64; Cause::ALL.len()],
    /// Keyed by the normalised characters, so that 電 and 电 count together where they are equal.
    confusions: FxHashMap<[Key; 2], Confusion>,
}

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Key {
    Character(char),
    Word(Box<str>),
}

/// One character or word heard as another, spelt as it was first met.
pub struct Confusion {
    pub said: String,
    pub heard: String,
    pub cause: Cause,
    pub count: u64,
}

/// One error, with the characters confused if it is a substitution.
pub struct Finding {
    pub edit: Edit,
    pub cause: Cause,
    /// The byte of the text at which it is. An insertion is at the character before it.
    pub place: usize,
    confusion: Option<([Key; 2], Confusion)>,
}

impl Finding {
    /// Whether both are one substitution, at one place of one text.
    pub fn is_substitution_of(&self, other: &Self) -> bool {
        let confused = self.confusion.as_ref().zip(other.confusion.as_ref());
        self.place == other.place && confused.is_some_and(|((ours, _), (theirs, _))| ours == theirs)
    }
}

pub fn find(pair: &Pair, metric: Metric) -> Result<Vec<Finding>> {
    let alignment = Alignment::new(&pair.text, &pair.asr_text, metric)?;
    let finding = |(step, cause): (Step, Cause)| {
        let Column { said, heard, .. } = alignment.column(&step);
        // To standard@1, 十 is two digits. It is still what was written.
        let written = alignment.written_for(std::slice::from_ref(&step));
        let spelt = |written: &str, shown| if written.chars().count() == 1 { written.to_owned() } else { shown };
        let (said, heard) = (spelt(written.0, said), spelt(written.1, heard));
        let place = step.said.end.checked_sub(1).map_or(0, |last| alignment.said[last].source.start);
        let units = alignment.said[step.said].first().zip(alignment.heard[step.heard].first());
        let confusion = units.map(|(a, b)| {
            (
                [a, b].map(|unit| alignment.word(unit).map_or(Key::Character(unit.c), |word| Key::Word(word.into()))),
                Confusion { said, heard, cause, count: 0 },
            )
        });
        Finding { edit: step.edit, cause, place, confusion }
    };
    Ok(cause::of_errors(&alignment)?.into_iter().map(finding).collect())
}

/// As JSON: the count of each cause that the language has, or that has an error.
pub fn causes(counts: [u64; Cause::ALL.len()], metric: Metric) -> Value {
    let own = Cause::ALL
        .into_iter()
        .zip(counts)
        .filter(|(cause, count)| *count > 0 || metric.norm.language().causes().contains(cause));
    own.map(|(cause, count)| (cause.name(), count)).collect()
}

/// Where a take's errors are, if it `shares_clauses` with other takes.
pub fn by_clause(pair: &Pair, findings: &[Finding], shares_clauses: bool) -> ClauseErrors {
    let places = findings.iter().map(|finding| finding.place);
    if shares_clauses { ClauseErrors::new(&pair.text, places) } else { ClauseErrors::default() }
}

impl Errors {
    pub fn add(&mut self, finding: Finding) {
        self.edits[finding.edit as usize] += 1;
        self.causes[finding.cause as usize] += 1;
        if let Some((characters, confusion)) = finding.confusion {
            self.confusions.entry(characters).or_insert(confusion).count += 1;
        }
    }

    /// Each confusion that both have, with its count in the other, from the one with the greatest lesser share.
    pub fn shared_with(&self, other: &Self) -> Vec<(&Confusion, u64)> {
        let both = self.confusions.iter().filter_map(|(key, own)| Some((key, own, other.confusions.get(key)?.count)));
        let mut both = Vec::from_iter(both);
        let lesser = |own: u64, theirs: u64| (own * other.substitutions()).min(theirs * self.substitutions());
        both.sort_unstable_by_key(|&(key, own, theirs)| (std::cmp::Reverse(lesser(own.count, theirs)), key));
        both.into_iter().map(|(_, own, theirs)| (own, theirs)).collect()
    }

    pub fn substitutions(&self) -> u64 {
        self.edits[Edit::Substitute as usize]
    }

    pub fn commonest(&self, count: usize) -> impl Iterator<Item = &Confusion> {
        let mut all: Vec<_> = self.confusions.iter().collect();
        all.sort_unstable_by_key(|&(key, confusion)| (std::cmp::Reverse(confusion.count), key));
        all.into_iter().take(count).map(|(_, confusion)| confusion)
    }
}
