//! The bootstrap of every figure at once, over groups of texts.

use mishear_audio::measure::quantile;
use mishear_base::random::Random;
use mishear_text::score::stats::{RESAMPLES, Statistic};
use rayon::prelude::*;

use super::measures::{Measure, Sums};
use super::profile::Profile;

/// The figure over these groups, with its 95% interval.
pub fn figures(groups: &[&Sums], total: &Sums, seed: u64) -> [Statistic; Measure::ALL.len()] {
    let resamples = resampled(seed, "likeness", |random| {
        let mut sums = Sums::default();
        groups.iter().for_each(|_| sums += groups[random.below(groups.len())]);
        sums
    });
    Measure::ALL.map(|measure| {
        let value = measure.of(total);
        let interval = value.zip(spread(measure, &resamples).interval).filter(|_| groups.len() > 1);
        let corrected = |(value, [low, high]): (f64, [f64; 2])| match measure {
            // Resampling adds noise, and noise only lengthens a distance. So the low end is also mirrored from the high one.
            _ if measure.is_distance() => [low.min(2.0 * value - high).clamp(0.0, value), high.max(value)],
            // Each run's takes add their own variance to the area, and the mean of the two has half of that spread.
            Measure::ClassifierAuc => [low, high].map(|end| (2.0 * end - value).clamp(0.0, 1.0)),
            _ => [low, high],
        };
        Statistic::new(value, interval.map(corrected))
    })
}

/// What two samples from the first run's source would show, as large as the two runs: the median, and the range of 95%.
pub fn by_chance(groups: &[&Sums], total: &Sums, seed: u64) -> [Statistic; Measure::ALL.len()] {
    /// A second run that is larger still would change little.
    const MOST_TIMES: f64 = 8.0;
    let source = Vec::from_iter(groups.iter().map(|group| group.sides[0]).filter(|profile| profile.takes() > 0));
    let times = (total.sides[1].takes() as f64 / total.sides[0].takes().max(1) as f64).min(MOST_TIMES);
    let sizes = [source.len(), (times * source.len() as f64).ceil() as usize];
    let resamples = resampled(seed, "chance", |random| {
        let sides = sizes.map(|size| (0..size).map(|_| source[random.below(source.len())]).sum::<Profile>());
        Sums { sides, ..Sums::default() }
    });
    Measure::ALL.map(|measure| spread(measure, &resamples))
}

fn resampled(seed: u64, purpose: &str, draw: impl Fn(&mut Random) -> Sums + Sync) -> Vec<Sums> {
    (0..RESAMPLES).into_par_iter().map(|number| draw(&mut Random::new(seed, &format!("{purpose} {number}")))).collect()
}

/// It has no interval where too many resamples have no value.
fn spread(measure: Measure, resamples: &[Sums]) -> Statistic {
    let values = Vec::from_iter(resamples.iter().filter_map(|sums| measure.of(sums)));
    let ends = quantile(&values, 0.025).zip(quantile(&values, 0.975)).filter(|_| 40 * values.len() >= 39 * RESAMPLES);
    Statistic::new(quantile(&values, 0.5), ends.map(Into::into))
}
