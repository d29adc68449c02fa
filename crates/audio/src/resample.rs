//! Any sample rate to 16 kHz, with the filter's delay removed and the clip's tail kept.

use mishear_base::error::{Error, Result};
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

use super::samples::{Audio, RATE};

const RATES: std::ops::RangeInclusive<u32> = 4000..=384_000;
/// Output frames in one block, which is also the filter's length: flat to 7.7 kHz.
const BLOCK: usize = 1280;

pub fn to_16k(audio: Audio) -> Result<Vec<f32>> {
    if audio.rate == RATE {
        return Ok(audio.samples);
    }
    if !RATES.contains(&audio.rate) {
        let (rate, low, high) = (audio.rate, RATES.start(), RATES.end());
        return Err(Error::Take(format!("the sample rate is {rate} Hz, outside {low} to {high}")));
    }
    let resample = || -> Result<_, Box<dyn std::error::Error>> {
        let (from, to, frames) = (audio.rate as usize, RATE as usize, audio.samples.len());
        let mut resampler = Fft::new_custom(from, to, BLOCK, 1, 1, WindowFunction::BlackmanHarris2, FixedSync::Output)?;
        Ok(resampler.process_all(&InterleavedSlice::new(&audio.samples, 1, frames)?, frames, None)?.take_data())
    };
    resample().map_err(|cause| Error::Take(format!("cannot resample from {} Hz: {cause}", audio.rate)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use mishear_base::testing::{seeded, tone};

    fn rates() -> impl Strategy<Value = u32> {
        prop::sample::select(vec![8000, 11_025, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000])
    }

    fn peak(samples: &[f32]) -> (usize, f32) {
        samples.iter().map(|sample| sample.abs()).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn the_duration_is_kept(rate in rates(), frames in prop_oneof![1..100_usize, 100..20_000_usize]) {
            let out = to_16k(Audio::new(vec![0.1; frames], rate)).unwrap();
            prop_assert!((out.len() as f64 - frames as f64 * 16_000.0 / f64::from(rate)).abs() <= 1.0);
        }

        #[test]
        fn a_tone_keeps_its_pitch_level_and_phase(rate in rates(), hertz in 100.0..3000.0_f32) {
            let out = to_16k(Audio::new(tone(hertz, rate, rate as usize / 4), rate)).unwrap();
            let difference: Vec<f32> = out.iter().zip(tone(hertz, RATE, 4000)).map(|(a, b)| a - b).collect();
            prop_assert!(peak(&difference[700..3300]).1 < 0.002, "{:?}", peak(&difference[700..3300]));
        }

        #[test]
        fn a_click_at_the_very_end_survives_in_place(rate in rates(), frames in 100..10_000_usize) {
            let mut samples = vec![0.0; frames];
            samples[frames - 8] = 1.0;
            let (index, height) = peak(&to_16k(Audio::new(samples, rate)).unwrap());
            prop_assert!((index as f64 - (frames - 8) as f64 * 16_000.0 / f64::from(rate)).abs() <= 1.0);
            prop_assert!(height > 0.1);
        }

        #[test]
        fn nothing_above_8k_folds_back(hertz in 8200.0..11_900.0_f32) {
            let out = to_16k(Audio::new(tone(hertz, 24_000, 6000), 24_000)).unwrap();
            prop_assert!(peak(&out[700..3300]).1 < 0.0005);
        }
    }

    #[test]
    fn the_top_of_the_band_is_flat() {
        let out = to_16k(Audio::new(tone(7700.0, 24_000, 6000), 24_000)).unwrap();
        assert!((peak(&out[700..3300]).1 - 0.5).abs() < 0.005);
    }

    #[test]
    fn an_absurd_rate_is_refused() {
        for rate in [0, 1, u32::MAX] {
            assert!(matches!(to_16k(Audio::new(vec![0.1; 10], rate)), Err(Error::Take(_))));
        }
    }
}
