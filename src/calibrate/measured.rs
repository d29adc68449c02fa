//! The habits that can be heard in recordings, found by measuring them beside the plain voices.

use std::collections::BTreeMap;

use mishear_audio::Clip;
use mishear_audio::measure::{BANDS, Measurements, quantile};
use mishear_base::error::{FileContext, Result};

use crate::pipeline::execute::synthesis::clauses;
use crate::speakers::{Habit, Spread};
use crate::store::Pair;

/// Where a spread's values lie among the recordings. The last twentieth at each end is too often an error of measurement.
const PLACES: [f64; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

// How each measurement follows its habit, by least squares over synthetic speech with known habits.
/// The share of the speech that a slower pace stretches.
const STRETCHED: f64 = 0.9;
/// The seconds by which a pause outlasts its silence.
const AROUND_A_PAUSE: f64 = 0.12;
/// The pauses for each syllable at a hesitation of 1.
const HESITATIONS: f64 = 0.5;
/// A sound's fall, in a room whose echoes are as loud as it is, and what each decibel less of echo adds.
const FALL: [f64; 2] = [11.3, 0.67];

/// Echoes and noise that lie this many decibels below the speech are not heard.
const INAUDIBLE: [f64; 2] = [30.0, 70.0];
/// No lossless file of speech is as small as this, in kilobits a second.
const LOSSY: f64 = 96.0;

/// One take's audio.
pub struct Measured {
    audio: Measurements,
    syllables: f64,
    /// The places where its punctuation calls for a pause.
    breaks: f64,
    bit_rate: Option<f64>,
}

impl Measured {
    /// `None` if it has no audio, or none that stands out from its noise.
    pub fn of(pair: &Pair, bit_rate: Option<f64>) -> Result<Option<Self>> {
        let Some(path) = pair.audio.as_ref().filter(|_| pair.score.ref_chars > 0) else { return Ok(None) };
        let clip = Clip::from_audio(mishear_audio::decode(&std::fs::read(path).cannot("read", path)?)?)?;
        let (syllables, breaks) = (pair.score.ref_chars as f64, clauses(&pair.text).len() as f64 - 1.0);
        Ok(Measurements::of(&clip)?.map(|audio| Self { audio, syllables, breaks, bit_rate }))
    }

    /// The slope of its spectrum, in decibels an octave.
    fn tilt(&self) -> f64 {
        let sum = |of: &dyn Fn(usize) -> f64| (0..BANDS).map(|band| octave(band) * of(band)).sum::<f64>();
        sum(&|band| self.audio.spectrum[band]) / sum(&octave)
    }

    /// What is left of each band without that slope.
    fn bump(&self, band: usize) -> f64 {
        self.audio.spectrum[band] - self.tilt() * octave(band)
    }
}

/// The spreads that make the `plain` voices measure as the `real` recordings do. A habit in which they do not differ is
/// left out.
pub fn habits(real: &[&Measured], plain: &[&Measured]) -> BTreeMap<Habit, Spread> {
    let both = |of: &dyn Fn(&Measured) -> Option<f64>| {
        [real, plain].map(|takes| Vec::from_iter(takes.iter().filter_map(|take| of(take))))
    };
    let (mut habits, length) = (BTreeMap::new(), |take: &Measured| Some((take.audio.speaking / take.syllables).ln()));
    let mut set =
        |habit: Habit, spread: Option<Spread>| habits.extend(spread.map(|spread| (habit, within(habit, spread))));

    let pace = |slower: f64| (1.0 + (slower.exp() - 1.0) / STRETCHED).max(0.1).recip();
    set(Habit::Pace, differences(both(&length), 0.05).map(|values| Spread::of_all(values.map(pace).into_iter().rev())));
    let ranges = both(&|take| take.audio.pitch_range.filter(|range| *range > 0.0).map(f64::ln));
    set(Habit::PitchRange, differences(ranges, 0.15).map(|values| Spread::of_all(values.map(f64::exp))));
    set(Habit::MicTilt, differences(both(&|take| Some(take.tilt())), 1.0).map(Spread::of_all));
    let unexplained = |band| {
        let [real, plain] = both(&|take| Some(take.bump(band)));
        (variance(&real) - variance(&plain)) / BANDS as f64
    };
    let ripple = (0..BANDS).map(unexplained).sum::<f64>().max(0.0).sqrt();
    set(Habit::MicRipple, (ripple > 1.0).then(|| Spread::of_all([0.4 * ripple, 1.5 * ripple])));

    let [pauses, _] = both(&|take| {
        let count = take.breaks.max(take.audio.pauses.len() as f64);
        (count > 0.0).then(|| (take.audio.pauses.iter().sum::<f64>() / count - AROUND_A_PAUSE).max(0.0))
    });
    set(Habit::Pause, spread(&pauses).filter(|_| mean(&pauses) > 0.08));
    let unwritten =
        both(&|take| Some((take.audio.pauses.len() as f64 - take.breaks).max(0.0) / take.syllables / HESITATIONS));
    let hesitation = mean(&unwritten[0]) - mean(&unwritten[1]);
    // Half of the speakers read straight through.
    set(
        Habit::Hesitation,
        (hesitation > 0.01).then(|| Spread { share: 0.5, ..Spread::of_all([0.0, 4.0 * hesitation]) }),
    );

    set(Habit::RoomDrr, worse(both(&|take| Some((take.audio.fall - FALL[0]) / FALL[1])), INAUDIBLE[0]));
    set(Habit::Snr, worse(both(&|take| Some(take.audio.snr)), INAUDIBLE[1]));
    let [rates, _] = both(&|take| take.bit_rate.filter(|rate| *rate < LOSSY));
    set(
        Habit::Opus,
        quantile(&rates, 0.5).and_then(|rate| of_some(rates.len(), real.len(), Spread::of_all([rate.round()]))),
    );
    habits
}

/// How far the first values lie from the mean of the second, without the part of their spread that the second have too:
/// that is the voices' and the texts'. `None` if that is nowhere more than `least`.
fn differences([real, plain]: [Vec<f64>; 2], least: f64) -> Option<[f64; PLACES.len()]> {
    let (middle, own) = (mean(&real), (1.0 - variance(&plain) / variance(&real)).max(0.0).sqrt());
    let values =
        PLACES.map(|place| quantile(&real, place).map_or(0.0, |value| middle - mean(&plain) + own * (value - middle)));
    (!plain.is_empty() && [values[1], values[3]].iter().any(|value| value.abs() > least)).then_some(values)
}

/// The first values that lie below nearly all of the second, unless they are all `inaudible`.
fn worse([mut real, plain]: [Vec<f64>; 2], inaudible: f64) -> Option<Spread> {
    let (all, limit) = (real.len(), quantile(&plain, PLACES[0])?);
    real.retain(|value| *value < limit);
    of_some(real.len(), all, spread(&real).filter(|spread| spread.values[0] < inaudible)?)
}

/// `None` for so few that plain speech could have given them.
fn of_some(count: usize, all: usize, spread: Spread) -> Option<Spread> {
    let share = (100.0 * count as f64 / all as f64).round() / 100.0;
    (share > 3.0 * PLACES[0]).then_some(Spread { share, ..spread })
}

fn spread(values: &[f64]) -> Option<Spread> {
    PLACES.iter().map(|&place| quantile(values, place)).collect::<Option<Vec<_>>>().map(Spread::of_all)
}

/// In the habit's range, and no more exact than it can be measured.
fn within(habit: Habit, spread: Spread) -> Spread {
    let (range, scale) = (habit.range(), if habit.step() < 1.0 { 100.0 } else { 10.0 });
    let values =
        spread.values.iter().map(|value| ((value * scale).round() / scale).clamp(*range.start(), *range.end()));
    Spread { share: spread.share, ..Spread::of_all(values) }
}

/// A band's distance from the middle one.
fn octave(band: usize) -> f64 {
    band as f64 - (BANDS - 1) as f64 / 2.0
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

fn variance(values: &[f64]) -> f64 {
    mean(&Vec::from_iter(values.iter().map(|value| value * value))) - mean(values).powi(2)
}

#[cfg(test)]
mod tests {
    use mishear_base::random::Random;

    use super::*;

    fn takes(seed: u64, change: impl Fn(&mut Measured)) -> Vec<Measured> {
        let mut random = Random::new(seed, "takes");
        let take = |_| {
            let mut near = |middle: f64| middle * (1.0 + 0.05 * random.normal());
            let spectrum = std::array::from_fn(|band| near(-3.0 * octave(band)));
            let audio = Measurements {
                speaking: near(4.0),
                pauses: vec![],
                pitch_range: Some(near(6.0)),
                spectrum,
                fall: near(38.0),
                snr: near(80.0),
            };
            let mut take = Measured { audio, syllables: 20.0, breaks: 1.0, bit_rate: Some(256.0) };
            change(&mut take);
            take
        };
        (0..200).map(take).collect()
    }

    fn medians(change: impl Fn(&mut Measured)) -> Vec<(&'static str, f64)> {
        let (real, plain) = (takes(1, change), takes(2, |_| {}));
        let found = habits(&Vec::from_iter(&real), &Vec::from_iter(&plain));
        found.iter().map(|(habit, spread)| (habit.name(), spread.at(spread.share / 2.0).unwrap())).collect()
    }

    #[test]
    fn recordings_like_the_plain_voices_have_no_habits_and_others_have_just_their_own() {
        assert_eq!(medians(|_| {}), []);
        let found = medians(|take| {
            take.audio.speaking *= 1.225;
            take.audio.pitch_range = take.audio.pitch_range.map(|range| range / 2.0);
            (take.audio.pauses, take.audio.fall, take.audio.snr, take.bit_rate) = (vec![0.42], 18.0, 40.0, Some(32.2));
            (0..BANDS).for_each(|band| take.audio.spectrum[band] -= 2.0 * octave(band));
        });
        let made = [
            ("pace", 0.8),
            ("pitch_range", 0.5),
            ("pause", 0.3),
            ("room_drr", 10.0),
            ("mic_tilt", -2.0),
            ("snr", 40.0),
            ("opus", 32.0),
        ];
        assert_eq!(Vec::from_iter(found.iter().map(|each| each.0)), made.map(|each| each.0));
        assert!(found.iter().zip(made).all(|(found, made)| (found.1 / made.1 - 1.0).abs() < 0.04), "{found:?}");
    }
}
