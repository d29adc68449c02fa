//! The figures of likeness, and when each says that two runs are alike.

use std::ops::AddAssign;

use mishear_text::score::align::Edit;
use mishear_text::score::stats::{Statistic, distance};

use super::profile::{Profile, add, share};

/// What the figures are worked out from, for some of the texts.
#[derive(Clone, Default)]
pub struct Sums {
    pub sides: [Profile; 2],
    /// Of paired takes, each as a part and its whole: the second's takes with errors that the first has right, the
    /// first's substitutions that the second makes too, and the same for those that change the sound.
    pub false_alarms: [u64; 2],
    pub recalled: [u64; 2],
    pub sounds_recalled: [u64; 2],
    /// For each run, the sum of the classifier's [placements](super::classifier::placements), and their number.
    pub placements: [f64; 2],
    pub classified: [u64; 2],
}

impl AddAssign<&Self> for Sums {
    fn add_assign(&mut self, other: &Self) {
        for side in 0..2 {
            self.sides[side] += &other.sides[side];
            self.placements[side] += other.placements[side];
        }
        add(&mut self.false_alarms, &other.false_alarms);
        add(&mut self.recalled, &other.recalled);
        add(&mut self.sounds_recalled, &other.sounds_recalled);
        add(&mut self.classified, &other.classified);
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Measure {
    CerRatio,
    SeverityDistance,
    CauseDistance,
    EditMixDistance,
    DeletionRatio,
    InsertionRatio,
    ClassifierAuc,
    FalseAlarmRate,
    SubstitutionRecall,
    SoundChangeRecall,
}

impl Measure {
    pub const ALL: [Self; 10] = [
        Self::CerRatio,
        Self::SeverityDistance,
        Self::CauseDistance,
        Self::EditMixDistance,
        Self::DeletionRatio,
        Self::InsertionRatio,
        Self::ClassifierAuc,
        Self::FalseAlarmRate,
        Self::SubstitutionRecall,
        Self::SoundChangeRecall,
    ];

    /// Its key in JSON, and what people call it.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::CerRatio => ["corpus_cer_ratio", "error rate ratio"],
            Self::SeverityDistance => ["severity_distance", "severity distance"],
            Self::CauseDistance => ["cause_distance", "cause distance"],
            Self::EditMixDistance => ["edit_mix_distance", "edit mix distance"],
            Self::DeletionRatio => ["deletion_ratio", "deletion ratio"],
            Self::InsertionRatio => ["insertion_ratio", "insertion ratio"],
            Self::ClassifierAuc => ["classifier_auc", "classifier's AUC"],
            Self::FalseAlarmRate => ["false_alarm_rate", "false alarm rate"],
            Self::SubstitutionRecall => ["substitution_recall", "substitution recall"],
            Self::SoundChangeRecall => ["sound_change_recall", "sound change recall"],
        }
    }

    pub(super) fn of(self, sums: &Sums) -> Option<f64> {
        let [first, second] = &sums.sides;
        let ratio = |edit| Some(second.rate(edit)? / first.rate(edit).filter(|rate| *rate > 0.0)?);
        let have_errors = first.errors().min(second.errors()) > 0;
        let placement =
            |side: usize| (sums.classified[side] > 0).then(|| sums.placements[side] / sums.classified[side] as f64);
        match self {
            Self::CerRatio => ratio(None),
            Self::SeverityDistance => {
                (first.takes().min(second.takes()) > 0).then(|| distance(first.severity, second.severity))
            }
            Self::CauseDistance => have_errors.then(|| distance(first.causes, second.causes)),
            Self::EditMixDistance => have_errors.then(|| distance(first.edits, second.edits)),
            Self::DeletionRatio => ratio(Some(Edit::Delete)),
            Self::InsertionRatio => ratio(Some(Edit::Insert)),
            Self::ClassifierAuc => Some((placement(0)? + placement(1)?) / 2.0),
            Self::FalseAlarmRate => share(sums.false_alarms[0], sums.false_alarms[1]),
            Self::SubstitutionRecall => share(sums.recalled[0], sums.recalled[1]),
            Self::SoundChangeRecall => share(sums.sounds_recalled[0], sums.sounds_recalled[1]),
        }
    }

    /// Its value for runs from one source with no end of takes, and the range that still counts as alike. The figures
    /// of single takes have neither: how often two people's takes would agree is not known.
    pub(super) fn target(self) -> Option<(f64, [f64; 2])> {
        match self {
            Self::CerRatio => Some((1.0, [0.9, 1.1])),
            Self::SeverityDistance | Self::CauseDistance => Some((0.0, [0.0, 0.1])),
            Self::EditMixDistance => Some((0.0, [0.0, 0.05])),
            Self::DeletionRatio | Self::InsertionRatio => Some((1.0, [0.5, 2.0])),
            Self::ClassifierAuc => Some((0.5, [0.0, 0.6])),
            _ => None,
        }
    }

    pub(super) fn is_distance(self) -> bool {
        self.target().is_some_and(|(ideal, _)| ideal == 0.0)
    }
}

/// A figure, and what chance alone would make of it.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub measure: Measure,
    pub found: Statistic,
    pub chance: Statistic,
    /// Whether there are enough texts to trust a bootstrap.
    pub has_enough: bool,
}

impl Estimate {
    pub fn verdict(&self) -> Option<&'static str> {
        let ((_, [least, most]), _) = self.measure.target().zip(self.found.value)?;
        // A classifier that has learnt from few pairs fails to tell any runs apart.
        let unseen =
            self.chance.interval.filter(|_| self.measure == Measure::ClassifierAuc).map_or(0.0, |[_, high]| high);
        Some(match self.found.interval.filter(|_| self.has_enough) {
            Some([low, high]) if least <= low && high.max(unseen) <= most => "alike",
            Some(_) if self.is_beyond_chance() => "differ",
            _ => "too few to say",
        })
    }

    /// Whether it is outside the range that counts as alike, and nothing shows that chance may have put it there.
    pub fn is_far(&self) -> bool {
        let target = self.measure.target().zip(self.found.value);
        let is_outside = target.is_some_and(|((_, [least, most]), value)| value < least || value > most);
        is_outside && (self.found.interval.is_none() || self.is_beyond_chance())
    }

    fn is_beyond_chance(&self) -> bool {
        let (Some((ideal, [least, _])), Some([low, high])) = (self.measure.target(), self.found.interval) else {
            return false;
        };
        let is_usual = self.chance.interval.zip(self.found.value).is_some_and(|([_, most], value)| value <= most);
        low > ideal && !(self.measure.is_distance() && is_usual) || least > 0.0 && high < ideal
    }
}
