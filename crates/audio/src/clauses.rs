//! Joins clauses that were spoken one by one.

use super::clip::Clip;
use super::samples::RATE;

const MILLISECOND: usize = RATE as usize / 1000;
const PAUSE: usize = 150 * MILLISECOND;
/// Kept around the speech, for the soft start of an s and the fade of a vowel.
const MARGIN: usize = 30 * MILLISECOND;
/// A clause's ends count as silent below this fraction of its peak: -40 dB.
const QUIET: u16 = 100;

impl Clip {
    /// Each clause without the silence at its ends, with an even pause around them all.
    pub fn join(clauses: &[Self]) -> Self {
        let mut joined = vec![0; PAUSE];
        for Self(samples) in clauses {
            let floor = samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap_or(0) / QUIET;
            let sounds = |sample: &i16| sample.unsigned_abs() > floor;
            let start = samples.iter().position(sounds).map_or(0, |first| first.saturating_sub(MARGIN));
            let end = samples.iter().rposition(sounds).map_or(0, |last| samples.len().min(last + 1 + MARGIN));
            joined.extend(&samples[start..end]);
            joined.extend([0; PAUSE]);
        }
        Self(joined)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_silence_at_the_ends_is_cut() {
        let speech = [vec![9000; 10], vec![0; 5000], vec![-200; 10]].concat();
        let padded = Clip([vec![50; 8000], speech.clone(), vec![0; 8000]].concat());
        let expected = [&[0; PAUSE][..], &[50; MARGIN], &speech, &[0; MARGIN + PAUSE], &speech, &[0; PAUSE]].concat();
        assert_eq!(Clip::join(&[padded, Clip(speech)]).0, expected);
    }
}
