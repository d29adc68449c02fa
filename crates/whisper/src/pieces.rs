//! Cuts a clip that overflows Whisper's 30 s window at its pauses.
//!
//! Left to itself, Whisper moves its window by the timestamps that it predicts, and skips speech
//! when they are wrong. Here every sample is in exactly one piece.

use mishear_audio::RATE;

const SECOND: usize = RATE as usize;
const WINDOW: usize = 30 * SECOND;
/// Well inside the window: Whisper-base drops clauses from a full one, and stops at 220 tokens.
const LONGEST_PIECE: usize = 15 * SECOND;
const SHORTEST_PIECE: usize = 5 * SECOND;
const STEP: usize = SECOND / 100;
/// Longer than the hush before a stop consonant, so that the quietest stretch is a real pause.
const PAUSE: usize = 30 * STEP;

/// Gives each piece with the number of samples before it.
pub fn split(samples: &[f32]) -> Vec<(usize, &[f32])> {
    if samples.len() <= WINDOW {
        return vec![(0, samples)];
    }
    let (mut pieces, mut rest) = (Vec::new(), samples);
    while rest.len() > LONGEST_PIECE {
        let energy =
            |cut: &usize| rest[cut - PAUSE / 2..cut + PAUSE / 2].iter().map(|sample| sample * sample).sum::<f32>();
        let cuts = (SHORTEST_PIECE..=LONGEST_PIECE.min(rest.len() - SHORTEST_PIECE)).step_by(STEP);
        let quietest = cuts.map(|cut| (cut, energy(&cut))).min_by(|a, b| a.1.total_cmp(&b.1));
        let (piece, after) = rest.split_at(quietest.map_or(SHORTEST_PIECE, |(cut, _)| cut));
        pieces.push((samples.len() - rest.len(), piece));
        rest = after;
    }
    pieces.push((samples.len() - rest.len(), rest));
    // Whisper invents text for a piece that is all silence.
    pieces.retain(|(_, piece)| !mishear_audio::is_silent(piece));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_base::testing::tone;

    #[test]
    fn a_clip_that_fits_the_window_stays_whole() {
        assert_eq!(split(&tone(200.0, RATE, WINDOW)).len(), 1);
    }

    #[test]
    fn a_long_clip_is_cut_in_its_pauses_and_keeps_every_sample() {
        let sentence = [tone(200.0, RATE, 7 * SECOND), vec![0.0; SECOND / 2]].concat();
        let samples = sentence.repeat(10);
        let pieces = split(&samples);
        assert_eq!(pieces.iter().map(|piece| piece.1).collect::<Vec<_>>().concat(), samples);
        for (start, piece) in pieces {
            assert!(std::ptr::eq(piece, &samples[start..][..piece.len()]));
            assert!(piece.len() <= LONGEST_PIECE);
            assert!(piece[piece.len() - 1000..].iter().all(|&sample| sample == 0.0));
        }
    }

    #[test]
    fn only_silence_is_left_out() {
        let speech = tone(200.0, RATE, 3 * SECOND);
        let samples = [speech.clone(), vec![0.0; 60 * SECOND], speech].concat();
        let sounding = |samples: &[f32]| samples.iter().filter(|&&sample| sample != 0.0).count();
        let pieces = split(&samples);
        assert_eq!((pieces.len(), pieces.iter().map(|piece| sounding(piece.1)).sum()), (2, sounding(&samples)));
    }
}
