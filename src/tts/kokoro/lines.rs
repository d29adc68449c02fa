//! Words in lines that are short enough to speak at once.

use mishear_kokoro::{Delivery, Timing};

/// About 14 s of speech. The model takes 509, but hurries long input, and memory grows with length.
pub const LONGEST: usize = 300;

/// A word's phonemes, with any punctuation.
pub type Timed = Vec<(char, Timing)>;

/// What the voice is given. A line has a [`Delivery`] only where that changes something.
pub fn form(words: &[Timed], pitch_range: f64) -> String {
    let line = |words: &[Timed]| {
        // The model would fill a stretched space with a vowel of its own.
        let (phonemes, timings): (String, Vec<_>) = words.join(&(' ', Timing::PLAIN)).into_iter().unzip();
        match pitch_range == 1.0 && timings.iter().all(|timing| *timing == Timing::PLAIN) {
            true => phonemes,
            false => format!("{phonemes}\t{}", Delivery { pitch_range: pitch_range as f32, timings }),
        }
    };
    Vec::from_iter(split(words).into_iter().map(line)).join("\n")
}

/// Breaks after a sentence if it can, else after a clause, else after a word.
fn split(mut words: &[Timed]) -> Vec<&[Timed]> {
    let mut lines = Vec::new();
    while !words.is_empty() {
        let mut length = 0;
        let fit = words.iter().take_while(|word| {
            length += word.len() + 1;
            length <= LONGEST + 1
        });
        let fit = fit.count().max(1);
        let ends_with = |index: usize, marks: &str| words[index].last().is_some_and(|(last, _)| marks.contains(*last));
        let after = |marks| (fit / 3..fit).rfind(|&index| ends_with(index, marks)).map(|index| index + 1);
        let end = if fit == words.len() { fit } else { after(".!?").or(after(",;:")).unwrap_or(fit) };
        lines.push(&words[..end]);
        words = &words[end..];
    }
    lines
}
