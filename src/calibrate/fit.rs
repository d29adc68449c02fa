//! Finds the carelessness and the amounts whose errors are closest to the recordings'. It makes no take: a
//! population's figures are predicted from its trials'.

use std::array::from_fn;
use std::collections::HashMap;

use super::figures::Figures;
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
/// A test of a whole population has less error than a prediction from several trials, but it is a sample too.
const TRUST_IN_A_TEST: f64 = 2.0 / 3.0;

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

    /// The figures of its speakers together, without their levers. Errors grow about with the square of the carelessness.
    fn predict(&self, levels: &[Figures]) -> Figures {
        const SPEAKERS: u8 = 40;
        let spread = self.carelessness();
        let speaker = |rank: u8| {
            let place = (f64::from(rank) + 0.5) / f64::from(SPEAKERS);
            let value = spread.as_ref().and_then(|spread| spread.at(place)).unwrap_or(0.0);
            let upper = (1..levels.len()).find(|&level| value <= LEVELS[level]).unwrap_or(levels.len() - 1);
            let [low, high] = [LEVELS[upper - 1], LEVELS[upper]].map(|level| level * level);
            levels[upper - 1].toward((value * value - low) / (high - low), levels[upper])
        };
        (0..SPEAKERS).fold(Figures::default(), |sum, rank| sum.plus(f64::from(SPEAKERS).recip(), speaker(rank)))
    }

    /// What it must gain in loss to be preferred to a plainer or more usual one.
    fn penalty(&self) -> f64 {
        let habits = self.amounts.iter().chain([&self.median]).filter(|amount| **amount > 0.0).count();
        LEAST_GAIN * habits as f64 + ((self.width - USUAL_WIDTH[0]) / USUAL_WIDTH[1]).powi(2)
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
        self.fit_after(&[], &self.real)
    }

    /// As [`fit`](Self::fit), where these fits have been `tried` and have given these takes together. What the trials
    /// predict is first moved toward what came of them.
    pub fn fit_after(&self, tried: &[Fit], takes: &Profiles) -> Fit {
        let sums = in_common(&Vec::from_iter([&self.real, takes].into_iter().chain(&self.levels)));
        let (real, length) = (Figures::of(&sums[0]), sums[0].length as f64);
        let levels = Vec::from_iter(sums[2..].iter().map(Figures::of));
        let effects = self.levers.each_ref().map(|lever| {
            let both = in_common(&[lever, &self.levels[1]]);
            Figures::of(&both[0]).plus(-1.0, Figures::of(&both[1]))
        });
        let with_levers = |figures: Figures, amounts: [f64; Lever::ALL.len()]| {
            amounts.into_iter().zip(effects).fold(figures, |sum, (amount, effect)| sum.plus(amount, effect))
        };
        let correction = tried.iter().fold(Figures::default(), |sum, fit| {
            let miss = Figures::of(&sums[1]).plus(-1.0, with_levers(fit.predict(&levels), fit.amounts));
            sum.plus(TRUST_IN_A_TEST / tried.len() as f64, miss)
        });

        let most = LEVELS[levels.len() - 1];
        let medians = (0..=(50.0 * most) as u32).map(|step| f64::from(step) / 50.0);
        let widths = (2..=10).map(|step| f64::from(step) / 10.0);
        let grid =
            medians.flat_map(|median| widths.clone().map(move |width| Fit { median, width, most, ..Fit::default() }));
        let candidates = Vec::from_iter(grid.map(|fit| (fit, fit.predict(&levels))));
        let best_with = |amounts: [f64; Lever::ALL.len()]| {
            let added = with_levers(correction, amounts);
            let judged = |&(fit, predicted): &(Fit, Figures)| {
                let fit = Fit { amounts, ..fit };
                (fit, predicted.plus(1.0, added).loss(&real, length) + fit.penalty())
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
    use mishear_text::score::align::Edit;
    use mishear_text::score::cause::Cause;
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

    fn evidence(real: Profiles) -> Evidence {
        let at = |level| Some(Spread::of_all([level]));
        let levels = LEVELS[..3].iter().map(|&level| hear(at(level), [0.0; 3])).collect();
        let levers = from_fn(|lever| hear(at(LEVELS[1]), from_fn(|other| f64::from(other == lever))));
        Evidence { real, levels, levers }
    }

    fn fit(real: Profiles) -> Fit {
        evidence(real).fit()
    }

    #[test]
    fn a_fit_whose_test_came_out_too_careless_is_made_milder() {
        let evidence = evidence(hear(Some(Spread::of_all([0.5, 1.3])), [0.0; 3]));
        let first = evidence.fit();
        let after =
            |median| evidence.fit_after(&[first], &hear(Fit { median, ..first }.carelessness(), first.amounts)).median;
        let [as_fitted, too_careless] = [first.median, first.median + 0.3].map(after);
        assert!(too_careless < as_fitted - 0.06, "{as_fitted} and {too_careless}, after {first:?}");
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
