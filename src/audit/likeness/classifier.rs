//! How well a logistic regression tells one run's pairs from the other's. No population is fitted to this.

use std::array::from_fn;

use mishear_text::score::align::Edit;
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::regression::{binary, dot, fit};

use super::take::Judged;

const FOLDS: usize = 5;
/// Of each run. With fewer, a fold could lack one of them.
const FEWEST: usize = 4 * FOLDS;
const FEATURES: usize = 13;

pub struct Example {
    /// 0 for the first run, and 1 for the second.
    pub side: usize,
    /// Its text's group. All of a group are in one fold.
    pub group: usize,
    features: [f32; FEATURES],
}

impl Example {
    /// It sees what became of the text, and nothing of the text itself.
    pub fn of(take: &Judged, side: usize, group: usize) -> Self {
        let (profile, text, heard) = (&take.profile, &take.pair.text, &take.pair.asr_text);
        let rate = |count: u64| (count as f32 / profile.length.max(1) as f32).min(1.0);
        let more = |is_it: fn(&char) -> bool| {
            let [said, heard] = [text, heard].map(|text| text.chars().filter(is_it).count() as u64);
            rate(heard) - rate(said)
        };
        let places = Vec::from_iter(take.findings.iter().map(|finding| finding.place));
        let is_next = |pair: &&[usize]| text.get(pair[0]..pair[1]).is_some_and(|between| between.chars().count() < 2);
        let (cause, edit) =
            (|cause: Cause| rate(profile.causes[cause as usize]), |edit: Edit| rate(profile.edits[edit as usize]));
        let features = [
            1.0,
            cause(Cause::Homophone),
            // No language has both. Each is the nearest miss after a homophone.
            cause(Cause::ToneOnly) + cause(Cause::Inflection),
            cause(Cause::NearSound) + cause(Cause::WordBoundary),
            cause(Cause::Other) + cause(Cause::FunctionWord),
            edit(Edit::Delete),
            edit(Edit::Insert),
            rate(profile.errors()).powi(2),
            f32::from(profile.errors() == 0),
            f32::from(places.first() == Some(&0)),
            rate(places.windows(2).filter(is_next).count() as u64),
            more(|c| !c.is_alphanumeric()),
            more(char::is_ascii_alphabetic),
        ];
        Self { side, group, features }
    }
}

/// For each example, the share of the other run's in its fold that a model which saw none of them puts on the right
/// side of it. Either run's mean of these is the area under the curve. Empty if there are too few.
pub fn placements(examples: &[Example]) -> Vec<(&Example, f64)> {
    if (0..2).any(|side| examples.iter().filter(|example| example.side == side).count() < FEWEST) {
        return Vec::new();
    }
    let mean = |of: &dyn Fn(&Example) -> f32| examples.iter().map(of).sum::<f32>() / examples.len() as f32;
    let means: [f32; FEATURES] = from_fn(|i| mean(&|example| example.features[i]));
    let spreads: [f32; FEATURES] = from_fn(|i| mean(&|example| (example.features[i] - means[i]).powi(2)).sqrt());
    let scaled = |example: &Example| {
        from_fn(|i| if i == 0 { 1.0 } else { (example.features[i] - means[i]) / spreads[i].max(1e-6) })
    };
    let fold = |fold: usize| {
        let (unseen, seen): (Vec<_>, Vec<_>) = examples.iter().partition(|example| example.group % FOLDS == fold);
        let choices = Vec::from_iter(seen.into_iter().map(|example| binary(scaled(example), example.side == 1)));
        let weights = fit(&choices, [0.0; FEATURES]);
        let scored = Vec::from_iter(unseen.into_iter().map(|example| (example, dot(&weights, &scaled(example)))));
        let sorted = [0, 1].map(|side| {
            let mut scores =
                Vec::from_iter(scored.iter().filter(|(example, _)| example.side == side).map(|(_, score)| *score));
            scores.sort_by(f32::total_cmp);
            scores
        });
        scored.into_iter().filter_map(move |(example, score)| {
            let others = Some(&sorted[1 - example.side]).filter(|others| !others.is_empty())?;
            let ranks =
                others.partition_point(|other| *other < score) + others.partition_point(|other| *other <= score);
            let below = ranks as f64 / (2 * others.len()) as f64;
            Some((example, if example.side == 1 { below } else { 1.0 - below }))
        })
    };
    (0..FOLDS).flat_map(fold).collect()
}
