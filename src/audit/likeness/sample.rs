//! Gathering the takes of two runs, and working out their likeness.

use mishear_base::random::Random;
use mishear_text::score::align::Edit;
use mishear_text::score::cause::Cause;
use mishear_text::score::stats::Statistic;

use super::classifier::{self, Example};
use super::measures::{Estimate, Measure, Sums};
use super::profile::{Profile, add, share};
use super::resample;
use super::take::Judged;
use crate::audit::errors::{Errors, Finding};

/// Texts are dealt into this many groups, which the bootstrap draws. So a million cost no more than a few thousand.
const GROUPS: usize = 2048;
/// With more, the classifier keeps only those of the first groups.
const MOST_EXAMPLES: usize = 20_000;
/// Of each run, for a verdict.
const ENOUGH_GROUPS: usize = 20;

pub struct Samples {
    groups: Vec<Sums>,
    examples: Vec<Example>,
    classified_groups: usize,
    errors: [Errors; 2],
    looping: [u64; 2],
}

#[derive(Default)]
pub struct Likeness {
    /// In the order of [`Measure::ALL`].
    pub estimates: Vec<Estimate>,
    pub(super) profiles: [Profile; 2],
    pub(super) errors: [Errors; 2],
    pub(super) looping: [u64; 2],
}

impl Default for Samples {
    fn default() -> Self {
        let (examples, errors, looping) = Default::default();
        Self { groups: vec![Sums::default(); GROUPS], classified_groups: GROUPS, examples, errors, looping }
    }
}

impl Samples {
    /// A take of the first run, 0, or of the second, with no partner.
    pub fn add(&mut self, side: usize, take: Judged) {
        self.add_to(group_of(&take), side, !take.is_looping, take);
    }

    /// Two takes of one text. If either loops, the errors of both are left out.
    pub fn add_pair(&mut self, first: Judged, second: Judged) {
        let (group, counts) = (group_of(&first), !first.is_looping && !second.is_looping);
        let sums = &mut self.groups[group];
        if counts && second.score.errors > 0 {
            add(&mut sums.false_alarms, &[u64::from(first.score.errors == 0), 1]);
        }
        for finding in first.findings.iter().filter(|finding| counts && finding.edit == Edit::Substitute) {
            let is_made = |other: &Finding| other.is_substitution_of(finding);
            let recalled = [u64::from(second.findings.iter().any(is_made)), 1];
            add(&mut sums.recalled, &recalled);
            if changes_sound(finding.cause) {
                add(&mut sums.sounds_recalled, &recalled);
            }
        }
        self.add_to(group, 0, counts, first);
        self.add_to(group, 1, counts, second);
    }

    fn add_to(&mut self, group: usize, side: usize, counts: bool, take: Judged) {
        self.looping[side] += u64::from(take.is_looping);
        self.groups[group].sides[side] += &if counts { take.profile } else { take.profile.without_errors() };
        if !counts {
            return;
        }
        self.examples.extend((group < self.classified_groups).then(|| Example::of(&take, side, group)));
        if self.examples.len() > MOST_EXAMPLES && self.classified_groups > 16 {
            self.classified_groups /= 2;
            self.examples.retain(|example| example.group < self.classified_groups);
        }
        take.findings.into_iter().for_each(|finding| self.errors[side].add(finding));
    }

    pub fn likeness(self, seed: u64) -> Likeness {
        let Self { mut groups, examples, errors, looping, .. } = self;
        for (example, placement) in classifier::placements(&examples) {
            groups[example.group].placements[example.side] += placement;
            groups[example.group].classified[example.side] += 1;
        }
        let groups = Vec::from_iter(groups.iter().filter(|group| group.sides.iter().any(|side| side.takes() > 0)));
        let mut total = Sums::default();
        groups.iter().for_each(|group| total += group);
        let has_enough =
            (0..2).all(|side| groups.iter().filter(|group| group.sides[side].takes() > 0).count() >= ENOUGH_GROUPS);
        let [found, resampled] = [resample::figures, resample::by_chance].map(|of| of(&groups, &total, seed));
        let estimates = Measure::ALL.map(|measure| {
            let found = found[measure as usize];
            let chance = worked_out_chance(measure, &total, &errors).unwrap_or(resampled[measure as usize]);
            Estimate {
                measure,
                found,
                chance: if found.value.is_some() { chance } else { Statistic::default() },
                has_enough,
            }
        });
        Likeness { estimates: estimates.into(), profiles: total.sides, errors, looping }
    }
}

/// For the figures that two samples of the first run do not give.
fn worked_out_chance(measure: Measure, total: &Sums, [first, second]: &[Errors; 2]) -> Option<Statistic> {
    // If the second run's substitutions fell at random places.
    let recall = |counts: fn(Cause) -> bool, whole: u64| {
        let shared = first.shared_with(second).into_iter().filter(|(confusion, _)| counts(confusion.cause));
        share(shared.map(|(confusion, theirs)| confusion.count * theirs).sum(), whole * total.sides[1].length)
    };
    match measure {
        Measure::ClassifierAuc => {
            // Mann and Whitney's.
            let [m, n] = total.classified.map(|count| count as f64);
            let reach = 1.96 * ((m + n + 1.0) / (12.0 * m * n)).sqrt();
            Some(Statistic::new(Some(0.5), Some([0.5 - reach, 0.5 + reach])))
        }
        // If its errors fell on texts at random.
        Measure::FalseAlarmRate => share(total.sides[0].severity[0], total.sides[0].takes()).map(Statistic::exactly),
        Measure::SubstitutionRecall => recall(|_| true, total.recalled[1]).map(Statistic::exactly),
        Measure::SoundChangeRecall => recall(changes_sound, total.sounds_recalled[1]).map(Statistic::exactly),
        _ => None,
    }
}

fn changes_sound(cause: Cause) -> bool {
    matches!(cause, Cause::NearSound | Cause::Other | Cause::Inflection | Cause::FunctionWord)
}

fn group_of(take: &Judged) -> usize {
    Random::new(0, &take.pair.text).below(GROUPS)
}
