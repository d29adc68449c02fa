//! The transcript of a clip that was heard in parts.

use super::alternatives::rank;
use super::tokens::to_millis;
use super::types::{Alternative, Details, Token, Transcript};

impl Transcript {
    /// Adds what was heard in the next part of the audio, which starts at this many seconds.
    #[doc(hidden)]
    pub fn append(&mut self, separator: impl Fn(&str, &str) -> &'static str, next: Self, seconds: f64) {
        self.alternatives = of_both(self, &next, &separator);
        let length = self.text.len();
        self.text += separator(&self.text, &next.text);
        let later = |time: Option<f64>| time.map(|time| to_millis(time + seconds));
        for (index, token) in next.tokens.into_iter().enumerate() {
            // The separator goes with the token after it.
            let first = if index == 0 { length } else { self.text.len() + token.bytes.start };
            let bytes = first..self.text.len() + token.bytes.end;
            self.tokens.push(Token { bytes, start: later(token.start), end: later(token.end), ..token });
        }
        self.text += &next.text;
    }

    /// Without the white space at its ends, or at those of its alternatives.
    #[doc(hidden)]
    pub fn trimmed(mut self) -> Self {
        let (cut, text) = (self.text.len() - self.text.trim_start().len(), self.text.trim().to_owned());
        let moved = |at: usize| at.saturating_sub(cut).min(text.len());
        self.tokens.iter_mut().for_each(|token| token.bytes = moved(token.bytes.start)..moved(token.bytes.end));
        self.tokens.retain(|token| !token.bytes.is_empty());
        self.alternatives.iter_mut().for_each(|other| other.text = other.text.trim().into());
        Self { text, ..self }
    }
}

/// The best ways to join a hypothesis of each. A score is the mean of the two, weighted by the transcripts' lengths.
fn of_both(
    first: &Transcript,
    second: &Transcript,
    separator: impl Fn(&str, &str) -> &'static str,
) -> Vec<Alternative> {
    if first.alternatives.is_empty() && second.alternatives.is_empty() {
        return Vec::new();
    }
    let weights = [first, second].map(|part| part.text.chars().count() as f64);
    let [firsts, seconds] = [first, second].map(|part| match &*part.alternatives {
        [] => vec![Alternative::new(&part.text, None)],
        list => list.to_vec(),
    });
    let mut joined = Vec::new();
    for (rank, a) in firsts.iter().enumerate() {
        for (other_rank, b) in seconds.iter().enumerate() {
            let score = match (a.score, b.score) {
                (_, score) if weights[0] == 0.0 && firsts.len() == 1 => score,
                (score, _) if weights[1] == 0.0 && seconds.len() == 1 => score,
                (a, b) => {
                    let [own, other] = weights.map(|weight| weight.max(1.0));
                    a.zip(b).map(|(a, b)| (a * own + b * other) / (own + other))
                }
            };
            let text = [&*a.text, separator(&a.text, &b.text), &b.text].concat();
            joined.push((rank + other_rank, Alternative::new(text, score)));
        }
    }
    joined.sort_by_key(|(ranks, _)| *ranks);
    let mut joined = Vec::from_iter(joined.into_iter().map(|(_, alternative)| alternative));
    rank(&mut joined);
    // Some may yet prove to be one. The transcript itself stays, wherever it ranks.
    let (own, mut place) = ([&*first.text, separator(&first.text, &second.text), &second.text].concat(), 0);
    joined.retain(|alternative| {
        place += 1;
        place <= 2 * Details::MOST_ALTERNATIVES || alternative.text == own
    });
    joined
}
