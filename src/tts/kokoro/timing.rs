//! How long a speaker holds each syllable, and where they pause.

use mishear_base::random::Random;
use mishear_kokoro::Timing;

use super::lines::Timed;
use crate::tts::Manner;

/// The standard deviation of the logarithm of a pause's length.
const PAUSE_SPREAD: f64 = 0.35;
/// A speaker hesitates this much less often inside a word than after one.
const INSIDE_A_WORD: f64 = 0.25;
/// Held for longer, a syllable would break into two.
const LONGEST_STRETCH: f64 = 2.5;

pub struct Word {
    /// Each one's phonemes, and whether it is weak.
    pub syllables: Vec<(String, bool)>,
    /// The punctuation after it.
    pub marks: String,
}

/// A hesitation is a comma to the model, so a word may come back in pieces.
pub fn of(words: &[Word], manner: &Manner) -> Vec<Timed> {
    let (mut random, mut timed) = (Random::new(manner.seed, "timing"), Vec::new());
    let reduced = |is_weak: bool| if is_weak { 1.0 - manner.reduction } else { 1.0 };
    // The other syllables gain what the weak ones lose, so that the pace stays.
    let lengths = Vec::from_iter(words.iter().flat_map(|word| &word.syllables).map(|(_, is_weak)| reduced(*is_weak)));
    let pace = manner.pace * lengths.iter().sum::<f64>() / lengths.len() as f64;
    for (index, Word { syllables, marks }) in words.iter().enumerate() {
        let mut piece = Timed::new();
        for (at, (phonemes, is_weak)) in syllables.iter().enumerate() {
            let [length, pause] = [manner.unevenness, PAUSE_SPREAD].map(|spread| varied(spread, &mut random));
            let stretch = (length * reduced(*is_weak) / pace).min(LONGEST_STRETCH) as f32;
            piece.extend(phonemes.chars().map(|phoneme| (phoneme, Timing { stretch, pause: 0.0 })));

            let ends_word = at + 1 == syllables.len();
            let ends_text = ends_word && index + 1 == words.len();
            let hesitates = random.fraction() < manner.hesitation * if ends_word { 1.0 } else { INSIDE_A_WORD };
            let marks = match (ends_word && !marks.is_empty(), hesitates && !ends_text) {
                (true, _) => marks,
                (false, true) => ",",
                (false, false) => "",
            };
            let mut pause = if ends_text { 0.0 } else { (manner.pause * pause) as f32 };
            piece.extend(marks.chars().map(|mark| (mark, Timing { stretch: 1.0, pause: std::mem::take(&mut pause) })));
            if ends_word || !marks.is_empty() {
                timed.push(std::mem::take(&mut piece));
            }
        }
    }
    timed
}

/// A factor with a mean of about 1, whose logarithm has this standard deviation.
fn varied(spread: f64, random: &mut Random) -> f64 {
    (spread * random.normal().clamp(-2.5, 2.5) - spread * spread / 2.0).exp()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tts::kokoro::lines;

    fn form(manner: Manner) -> String {
        let word = |syllables: &[(&str, bool)], marks: &str| Word {
            syllables: syllables.iter().map(|&(phonemes, is_weak)| (phonemes.into(), is_weak)).collect(),
            marks: marks.into(),
        };
        let words = [word(&[("a", false)], ""), word(&[("i", true)], ";"), word(&[("u", false)], ".")];
        lines::form(&of(&words, &manner), manner.pitch_range)
    }

    #[test]
    fn each_habit_changes_its_own_part_of_the_line() {
        let plain = Manner::default;
        assert_eq!(form(plain()), "a i; u.");
        assert_eq!(form(Manner { hesitation: 1.0, ..plain() }), "a, i; u.");
        let slow = Manner { pace: 0.5, reduction: 0.5, pitch_range: 0.8, ..plain() };
        assert_eq!(form(slow), "a i; u.\t0.80 2.40 1.00 1.20 1.00 1.00 2.40 1.00");
        let paused = form(Manner { pause: 0.4, ..plain() });
        assert_eq!(paused.split(['\t', ' ']).skip(4).position(|timing| timing.contains('+')), Some(3), "{paused}");
        assert_eq!(paused.matches('+').count(), 1, "none at the end");
    }
}
