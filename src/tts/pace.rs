//! How long a text takes to say at the least. A service may drop part of it and still report success.

use std::time::Duration;

use mishear_text::unicode::is_han;

/// A little above the quickest of the built-in voices, even with no silence around its speech.
const MOST_SYLLABLES_A_SECOND: f64 = 5.8;

/// `speed` is 1 for a voice's usual pace.
pub fn shortest(text: &str, speed: f64) -> Duration {
    // A zero may go unsaid, as in 3000, and a Latin word is one syllable or more.
    let syllables = text.matches(|c| is_han(c) || matches!(c, '1'..='9')).count()
        + text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).count();
    Duration::try_from_secs_f64(syllables as f64 / (MOST_SYLLABLES_A_SECOND * speed)).unwrap_or_default()
}
