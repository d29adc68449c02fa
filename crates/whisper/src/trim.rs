//! Whisper on a window that is cut to the clip, and on the full one where that goes wrong.

use mishear_audio::RATE;
use mishear_base::error::Result;
use mishear_text::score;
use mishear_text::transcript::Transcript;

use super::windows::Hearing;

/// The encoder has one position for each 20 ms of its 30 s.
const SAMPLES_A_POSITION: usize = 320;
const FULL: usize = 1500;
/// Whisper needs some silence after the speech to know that it has ended.
const MARGIN: usize = 128;
/// In a shorter window Whisper often stops after a word or two, or changes language.
const FEWEST: usize = 384;
/// Three times the pace of ordinary speech.
const MOST_CHARS_A_SECOND: usize = 14;

/// `hear` takes the number of positions to encode, or `None` for all.
pub fn transcribe(samples: usize, mut hear: impl FnMut(Option<usize>) -> Result<Hearing>) -> Result<Transcript> {
    let positions = (samples / SAMPLES_A_POSITION + MARGIN).next_multiple_of(64).max(FEWEST);
    if positions < FULL {
        let Hearing { transcript, is_unsure } = hear(Some(positions))?;
        let text = &transcript.text;
        let too_long =
            text.chars().filter(|c| !c.is_ascii()).count() > MOST_CHARS_A_SECOND * samples.div_ceil(RATE as usize);
        if !is_unsure && !too_long && !text.contains(char::REPLACEMENT_CHARACTER) && !score::is_degenerate(text)? {
            return Ok(transcript);
        }
    }
    Ok(hear(None)?.transcript)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_looping_empty_broken_or_unsure_transcript_is_redone_on_the_full_window() {
        let cases = [
            (6, "前面是銀行", vec![Some(448)]),
            (6, " 。", vec![Some(448), None]),
            (6, "前面是銀行,是銀行,是銀行,是銀行", vec![Some(448), None]),
            (1, "前面是銀行後面是公園左邊是書局右邊是車站", vec![Some(384), None]),
            (2, "運作可以\u{FFFD}", vec![Some(384), None]),
            (2, "The", vec![Some(384), None]),
            (28, "前面是銀行", vec![None]),
        ];
        for (seconds, trimmed, expected) in cases {
            let mut asked = Vec::new();
            let text = transcribe(seconds * RATE as usize, |positions| {
                asked.push(positions);
                let text = positions.map_or("full", |_| trimmed);
                Ok(Hearing { transcript: text.to_owned().into(), is_unsure: text == "The" })
            });
            assert_eq!(text.unwrap().text, if expected.contains(&None) { "full" } else { trimmed });
            assert_eq!(asked, expected);
        }
    }
}
