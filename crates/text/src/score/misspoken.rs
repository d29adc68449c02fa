//! Takes that the voice is known to have spoken badly. Their errors are not the recogniser's.

use super::norm::Norm;

/// The flags that keep a take out of an error rate under any normaliser since `standard@3`.
const SPOKEN_BADLY: [&str; 2] = ["short_audio", "unspoken_word"];

/// Whether a transcript that lacks this character has an error. An emoji or a dash does not count.
pub fn is_counted(c: char) -> bool {
    Norm::Standard.apply(c.encode_utf8(&mut [0; 4])).is_ok_and(|units| !units.is_empty())
}

impl Norm {
    /// Whether a take of this text, with these flags, stays out of the error rate. `stored` is its run's normaliser.
    #[doc(hidden)]
    pub fn leaves_out(self, text: &str, flags: &[String], stored: Self) -> bool {
        let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
        // The flags of an earlier release do not tell an emoji from a word.
        let lost_a_word = || stored != self && has("unspoken") && self.language().had_unread_word(text);
        matches!(self, Self::Standard | Self::Other(_)) && (SPOKEN_BADLY.into_iter().any(has) || lost_a_word())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lost_speech_keeps_a_take_out_and_only_under_the_third_version() {
        let (new, old) = (Norm::Standard, Norm::Standard2);
        let cases = [
            ("你好", "short_audio", new, true),
            ("好の", "unspoken_word", new, true),
            ("好😀", "unspoken", new, false),
            ("你好", "guessed", new, false),
            ("好の", "unspoken", old, true),
            ("⻄方", "unspoken", old, true),
            ("好😀，出口-5號", "unspoken", old, false),
        ];
        for (text, flag, stored, is_left_out) in cases {
            let flags = [flag.to_owned()];
            assert_eq!([new, old].map(|norm| norm.leaves_out(text, &flags, stored)), [is_left_out, false], "{text}");
        }
    }
}
