//! Which windows hold no speech. Whisper writes something for any window, so their text is left out.

use mishear_base::error::Result;
use mishear_text::score;

use super::vocabulary::TokenId;

/// OpenAI's `no_speech_threshold` and `logprob_threshold`.
const NO_SPEECH: f32 = 0.6;
const UNSURE: f32 = -1.0;

/// What was decoded in one window.
pub struct Window {
    /// Where it starts in the spectrogram.
    pub frame: usize,
    /// With its timestamps.
    pub tokens: Vec<TokenId>,
    pub logprobs: Vec<f32>,
}

/// Is shown a clip's windows in order.
#[derive(Default)]
pub struct Filter {
    last_was_invented: bool,
}

impl Filter {
    /// `no_speech` asks the model how likely it is that the window has none.
    ///
    /// OpenAI's Whisper believes that only where it is unsure of the text. But it is also sure of whatever it repeats,
    /// in a loop or from an invented window before.
    pub fn keeps(&mut self, text: &[u8], logprobs: &[f32], no_speech: impl FnOnce() -> Result<f32>) -> Result<bool> {
        if text.is_empty() {
            return Ok(false);
        }
        let loops = || score::is_degenerate(&String::from_utf8_lossy(text)).unwrap_or(false);
        self.last_was_invented = (self.last_was_invented || is_unsure(logprobs) || loops()) && no_speech()? > NO_SPEECH;
        Ok(!self.last_was_invented)
    }
}

pub fn is_unsure(logprobs: &[f32]) -> bool {
    // The token that ends the text counts too.
    logprobs.iter().sum::<f32>() / ((logprobs.len() + 1) as f32) < UNSURE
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
        let mut filter = Filter::default();
        let kept = windows.into_iter().filter(|&(text, logprob, no_speech)| {
            filter.keeps(text.as_bytes(), &[logprob; 3], || Ok(no_speech)).unwrap()
        });
        assert_eq!(String::from_iter(kept.map(|window| window.0)), "甲乙丙哈哈哈哈哈哈哈哈");
    }
}
