//! N-best lists: which hypotheses are one, and their order.

use std::collections::HashSet;

use super::tokens::to_places;
use super::types::{Alternative, Transcript};
use crate::lang::Language;
use crate::score::Unit;
use crate::score::norm::surface;

impl Alternative {
    /// `score` is `None` where a recogniser only ranks its hypotheses.
    pub fn new(text: impl Into<String>, score: Option<f64>) -> Self {
        Self { text: text.into(), score: score.map(to_places) }
    }
}

/// What is left of a text without its punctuation, spacing, letter case and script. Texts with one wording are one
/// hypothesis.
pub fn wording(text: &str, language: &dyn Language) -> String {
    language.fold(&Unit::join(&surface(text)))
}

impl Transcript {
    /// Leaves the best `count` alternatives that differ in wording. Its own text is one of them, exactly as it is.
    #[doc(hidden)]
    pub fn keep_distinct(&mut self, count: usize, language: &dyn Language) {
        let (own, mut seen) = (wording(&self.text, language), HashSet::new());
        let mut list = std::mem::take(&mut self.alternatives);
        if !list.iter().any(|other| wording(&other.text, language) == own) {
            list.insert(0, Alternative::new(&self.text, None));
        }
        rank(&mut list);
        let mut others = count.saturating_sub(1);
        for mut alternative in list.into_iter().filter(|_| count > 0) {
            match wording(&alternative.text, language) {
                wording if !seen.insert(wording.clone()) => continue,
                wording if wording == own => alternative.text.clone_from(&self.text),
                _ if others == 0 => continue,
                _ => others -= 1,
            }
            self.alternatives.push(alternative);
        }
    }
}

/// A list that lacks a score stays in the order in which it came.
pub(super) fn rank(list: &mut [Alternative]) {
    if list.iter().all(|alternative| alternative.score.is_some()) {
        list.sort_by(|a, b| b.score.unwrap_or_default().total_cmp(&a.score.unwrap_or_default()));
    }
}
