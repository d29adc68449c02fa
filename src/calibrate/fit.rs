//! Finds the carelessness and the amounts whose errors are closest to the recordings'. It makes no take: a
//! population's figures are predicted as a mixture of its trials'.

use std::array::from_fn;
use std::collections::HashMap;

use mishear_text::score::align::Edit;
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::shares;

use super::levers::Lever;
use crate::audit::likeness::Profile;
use crate::speakers::Spread;

/// The takes of one trial, or the recordings, by their ids. One that loops has no errors.
pub type Profiles = HashMap<String, Profile>;

/// The carelessness of each trial. The last is tried only where the others are too mild, and the second has the levers.
pub const LEVELS: [f64; 4] = [0.0, 0.9, 1.7, 2.6];

/// Carelessness is log-normal. These are a normal distribution's values at the places of a spread.
const DEVIATIONS: [f64; 5] = [-1.64, -0.67, 0.0, 0.67, 1.64];
/// The usual standard deviation of its logarithm, and how far the severities must argue for another.
const USUAL_WIDTH: [f64; 2] = [0.55, 0.2];
/// A lever that lessens the loss by less than this is left at 0.
const LEAST_GAIN: f64 = 2.0;

const CAUSES: usize = Cause::ALL.len();
const FIGURES: usize = CAUSES + 7;

/// Errors for each character, by cause; deletions and insertions; and the shares of the severities.
#[derive(Clone, Copy)]
struct Figures([f64; FIGURES]);

#[derive(Default)]
pub struct Evidence {
    pub real: Profiles,
    /// For each of the first [`LEVELS`].
    pub levels: Vec<Profiles>,
    /// For each lever, on some of the sentences.
    pub levers: [Profiles; Lever::ALL.len()],
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Fit {
    /// Of the carelessness: its median, the standard deviation of its logarithm, and its limit.
    pub median: f64,
    width: f64,
    most: f64,
    pub amounts: [f64; Lever::ALL.len()],
}

impl Figures {
    fn of(profile: &Profile) -> Self {
        let (rate, severity) = (|count: u64| count as f64 / profile.length.max(1) as f64, shares(profile.severity));
        let counts =
            profile.causes.into_iter().chain([Edit::Delete, Edit::Insert].map(|edit| profile.edits[edit as usize]));
        let mut values = counts.map(rate).chain(severity);
        Self(from_fn(|_| values.next().unwrap_or_default()))
    }

    fn plus(self, weight: f64, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + weight * other.0[i]))
    }

    fn cer(&self) -> f64 {
        self.0[..CAUSES].iter().sum::<f64>().max(1e-6)
    }

    /// The sum of the squared misses, each in a unit that is about as hard to meet. `length` is that of the recordings' texts.
    fn loss(&self, real: &Self, length: f64) -> f64 {
        let miss = |i: usize| match i {
            _ if i < CAUSES => (self.0[i] / self.cer() - real.0[i] / real.cer()) / 0.015,
            _ if i < CAUSES + 2 => (self.0[i] - real.0[i]) * length / (real.0[i] * length + 4.0).sqrt(),
            _ => (self.0[i] - real.0[i]) / 0.025,
        };
        // Not squared when it is large, or a CER out of reach would be bought with slips that nobody made.
        let cer = ((self.cer() / real.cer()).ln() / 0.01).hypot(1.0);
        2.0 * cer + (0..FIGURES).map(|i| miss(i).powi(2)).sum::<f64>()
    }
}

/// The sum of each, over the sentences that all have. A sentence that loops in any counts only among the severities.
pub fn in_common(all: &[&Profiles]) -> Vec<Profile> {
    let mut sums = vec![Profile::default(); all.len()];
    for id in all[0].keys() {
        let Some(takes) = all.iter().map(|profiles| profiles.get(id)).collect::<Option<Vec<_>>>() else { continue };
        let loops = takes.iter().any(|take| take.length == 0);
        sums.iter_mut().zip(takes).for_each(|(sum, take)| *sum += &if loops { take.without_errors() } else { *take });
    }
    sums
}

impl Fit {
    pub fn carelessness(&self) -> Option<Spread> {
        let value =
            |deviation: f64| (100.0 * (self.median * (self.width * deviation).exp()).min(self.most)).round() / 100.0;
        (self.median > 0.0).then(|| Spread::of_all(DEVIATIONS.map(value)))
    }

    /// The share of its speakers that each level stands for. Errors grow about with the square of the carelessness.
    fn weights(&self) -> [f64; LEVELS.len()] {
        const SPEAKERS: u8 = 40;
        let (spread, mut weights) = (self.carelessness(), [0.0; LEVELS.len()]);
        for place in (0..SPEAKERS).map(|rank| (f64::from(rank) + 0.5) / f64::from(SPEAKERS)) {
            let value = spread.as_ref().and_then(|spread| spread.at(place)).unwrap_or(0.0);
            let upper = LEVELS[1..].iter().position(|level| value <= *level).map_or(LEVELS.len() - 1, |at| at + 1);
            let [low, high] = [LEVELS[upper - 1], LEVELS[upper]].map(|level| level * level);
            let share = (value * value - low) / (high - low);
            weights[upper] += share / f64::from(SPEAKERS);
            weights[upper - 1] += (1.0 - share) / f64::from(SPEAKERS);
        }
        weights
    }
}

impl Evidence {
    /// That of both, at the levels that both have.
    pub fn joined([mut first, second]: [Self; 2]) -> Self {
        first.levels.truncate(second.levels.len());
        first.real.extend(second.real);
        let trials = first.levels.iter_mut().zip(second.levels).chain(first.levers.iter_mut().zip(second.levers));
        trials.for_each(|(ours, theirs)| ours.extend(theirs));
        first
    }

    pub fn fit(&self) -> Fit {
        let sums = in_common(&Vec::from_iter([&self.real].into_iter().chain(&self.levels)));
        let (real, length) = (Figures::of(&sums[0]), sums[0].length as f64);
        let levels = Vec::from_iter(sums[1..].iter().map(Figures::of));
        let effects = self.levers.each_ref().map(|lever| {
            let both = in_common(&[lever, &self.levels[1]]);
            Figures::of(&both[0]).plus(-1.0, Figures::of(&both[1]))
        });

        let most = LEVELS[levels.len() - 1];
        let grid = (0..=(50.0 * most) as u32)
            .flat_map(|step| (2..=10).map(move |width| (f64::from(step) / 50.0, f64::from(width) / 10.0)));
        let candidates = Vec::from_iter(grid.map(|(median, width)| {
            let fit = Fit { median, width, most, ..Fit::default() };
            let mixed = fit
                .weights()
                .into_iter()
                .zip(&levels)
                .fold(Figures([0.0; FIGURES]), |sum, (weight, level)| sum.plus(weight, *level));
            (
                fit,
                mixed,
                ((width - USUAL_WIDTH[0]) / USUAL_WIDTH[1]).powi(2) + if median > 0.0 { LEAST_GAIN } else { 0.0 },
            )
        }));
        let best_with = |amounts: [f64; Lever::ALL.len()]| {
            let added = amounts
                .into_iter()
                .zip(effects)
                .fold(Figures([0.0; FIGURES]), |sum, (amount, effect)| sum.plus(amount, effect));
            let cost = LEAST_GAIN * amounts.iter().filter(|amount| **amount > 0.0).count() as f64;
            let judged = |(fit, mixed, prior): &(Fit, Figures, f64)| {
                (Fit { amounts, ..*fit }, mixed.plus(1.0, added).loss(&real, length) + prior + cost)
            };
            candidates.iter().map(judged).fold((Fit::default(), f64::INFINITY), lesser)
        };
        // One lever at a time, each with the best carelessness for it.
        let improve = |best: (Fit, f64), lever: usize| {
            let with =
                |step: u8| from_fn(|other| if other == lever { f64::from(step) / 50.0 } else { best.0.amounts[other] });
            (0..=50).map(|step| best_with(with(step))).fold(best, lesser)
        };
        (0..Lever::ALL.len()).cycle().take(3 * Lever::ALL.len()).fold(best_with([0.0; Lever::ALL.len()]), improve).0
    }
}

fn lesser(first: (Fit, f64), second: (Fit, f64)) -> (Fit, f64) {
    if second.1 < first.1 { second } else { first }
}

#[cfg(test)]
mod tests {
    use mishear_base::random::Random;
    use mishear_text::score::{Score, Thresholds};

    use super::*;

    /// A made-up recogniser, which hears 3,000 sentences of 20 characters by speakers with these habits.
    fn hear(carelessness: Option<Spread>, [swallowing, additions, mergers]: [f64; 3]) -> Profiles {
        let mut random = Random::new(0, "hear");
        let take = |id: usize| {
            let place = random.fraction();
            let careless = carelessness.as_ref().and_then(|spread| spread.at(place)).unwrap_or(0.0).powi(2);
            let kinds = [
                (0.12, Cause::Homophone, Edit::Substitute),
                (0.02 + 0.03 * careless + 0.04 * mergers, Cause::NearSound, Edit::Substitute),
                (0.01 + 0.07 * careless, Cause::Other, Edit::Substitute),
                (0.04 * swallowing, Cause::Other, Edit::Delete),
                (0.03 * additions, Cause::Other, Edit::Insert),
            ];
            let mut profile = Profile { length: 20, ..Profile::default() };
            for (chance, cause, edit) in kinds {
                let errors = (0..20).filter(|_| random.fraction() < chance).count() as u64;
                profile.causes[cause as usize] += errors;
                profile.edits[edit as usize] += errors;
            }
            profile.severity[Thresholds::default().bucket(Score::new(profile.errors(), 20)) as usize] = 1;
            (id.to_string(), profile)
        };
        (0..3000).map(take).collect()
    }

    fn fit(real: Profiles) -> Fit {
        let at = |level| Some(Spread::of_all([level]));
        let levels = LEVELS[..3].iter().map(|&level| hear(at(level), [0.0; 3])).collect();
        let levers = from_fn(|lever| hear(at(LEVELS[1]), from_fn(|other| f64::from(other == lever))));
        Evidence { real, levels, levers }.fit()
    }

    #[test]
    fn known_habits_are_found_again_and_none_are_found_where_there_are_none() {
        let known = Fit { median: 0.8, width: 0.5, most: LEVELS[2], amounts: [0.3, 0.0, 0.6] };
        let found = fit(hear(known.carelessness(), known.amounts));
        let misses = found
            .amounts
            .iter()
            .zip(known.amounts)
            .map(|(found, known)| found - known)
            .chain([found.median - known.median]);
        assert!(misses.into_iter().all(|miss| miss.abs() < 0.09) && found.amounts[1] == 0.0, "{found:?}");
        let found = fit(hear(None, [0.0; 3]));
        assert_eq!((found.carelessness(), found.amounts), (None, [0.0; 3]));
    }

    #[test]
    fn a_cer_out_of_reach_is_not_made_up_with_slips() {
        let found = fit(hear(Some(Spread::of_all([3.0])), [0.0; 3]));
        assert!(found.median > 1.5 && found.amounts[..2] == [0.0; 2], "{found:?}");
    }
}
