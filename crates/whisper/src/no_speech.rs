//! Which windows hold no speech. Whisper writes something for any window, so their text is left out.

use mishear_text::score;

/// OpenAI's `no_speech_threshold` and `logprob_threshold`.
const NO_SPEECH: f32 = 0.6;
const UNSURE: f32 = -1.0;

/// What was decoded in one window.
pub struct Window {
    /// As bytes, because a character can span two windows.
    pub text: Vec<u8>,
    /// The log probability of each token.
    pub logprobs: Vec<f32>,
}

/// The text of a clip's windows, less those with no speech.
#[derive(Default)]
pub struct Transcript {
    pub text: Vec<u8>,
    last_was_invented: bool,
}

impl Transcript {
    /// `no_speech` asks the model how likely it is that the window has none.
    ///
    /// OpenAI's Whisper believes that only where it is unsure of the text. But it is also sure of whatever it repeats,
    /// in a loop or from an invented window before.
    pub fn push(&mut self, window: Window, no_speech: impl FnOnce() -> f32) {
        if window.text.is_empty() {
            return;
        }
        // The token that ends the text counts too.
        let is_unsure = window.logprobs.iter().sum::<f32>() / ((window.logprobs.len() + 1) as f32) < UNSURE;
        let loops = || score::is_degenerate(&String::from_utf8_lossy(&window.text)).unwrap_or(false);
        self.last_was_invented = (self.last_was_invented || is_unsure || loops()) && no_speech() > NO_SPEECH;
        if !self.last_was_invented {
            self.text.extend(window.text);
        }
    }
}

/// The probability of one token among all.
pub fn probability(logits: &[f32], token: usize) -> f32 {
    logits.get(token).map_or(0.0, |own| 1.0 / logits.iter().map(|logit| (logit - own).exp()).sum::<f32>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_is_left_out_only_if_its_text_is_doubtful_and_the_model_hears_no_speech() {
        let windows = [
            ("甲", -0.2, 0.9),
            ("乙", -3.0, 0.5),
            ("水", -3.0, 0.7),
            ("水", -0.2, 0.7),
            ("丙", -0.2, 0.1),
            ("想到你想到你想到你", -0.2, 0.7),
            ("哈哈哈哈哈哈哈哈", -0.2, 0.1),
        ];
        let mut transcript = Transcript::default();
        for (text, logprob, no_speech) in windows {
            transcript.push(Window { text: text.into(), logprobs: vec![logprob; 3] }, || no_speech);
        }
        assert_eq!(String::from_utf8(transcript.text).unwrap(), "甲乙丙哈哈哈哈哈哈哈哈");
    }
}
