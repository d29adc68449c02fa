//! One pass over the takes, which gathers all that an audit shows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mishear_base::error::Result;
use mishear_text::score::{ErrorUnit, Flagged, Metric, Norm, Profile, Score, Severity, Spacing, Thresholds};
use rayon::prelude::*;

use super::analysis::Analysis;
use super::confidence::Confidence;
use super::errors::Errors;
use super::grouping::{column_names, natural_order};
use super::oracle::Oracle;
use super::ranking::Ranking;
use super::selection::Chooser;
use super::sets::{Figures, Group, Set};
use super::spans::Spans;
use crate::run::Failure;
use crate::store::{Column, Database, Filter, Pair, Run, TakeState};

pub const QUANTILES: [f64; 7] = [0.0, 0.25, 0.5, 0.75, 0.9, 0.95, 1.0];

pub struct Options {
    pub metric: Metric,
    pub thresholds: Thresholds,
    pub filter: Filter,
    /// Whether a filter on voices passes the recordings that name no speaker.
    pub with_recordings: bool,
    pub seed: u64,
    pub by: Option<String>,
    pub against: Option<Profile>,
    /// How many of the worst takes and the commonest confusions to list.
    pub top: usize,
}

/// The total under one normaliser.
pub struct NormTotal {
    pub norm: Norm,
    pub score: Score,
    /// The takes that it sets apart, though the audit's own normaliser scores them.
    pub misspoken: u64,
}

/// What the noise of one run or several looks like. [`Database::audit`] makes one.
pub struct Audit {
    pub(super) options: Options,
    pub(super) runs: Vec<Run>,
    /// One for each run.
    pub(super) choosers: Vec<Chooser>,
    pub(super) total: Set,
    /// One for each run, where there are several.
    pub(super) each_run: Vec<Set>,
    /// The columns that it is broken down by.
    pub(super) by: Vec<String>,
    pub(super) groups: Vec<Group>,
    /// Empty unless there are several.
    pub(super) conditions: BTreeMap<String, Set>,
    /// Those of each run's takes.
    pub(super) voices: Vec<BTreeSet<String>>,
    /// `strict`, `surface` and one version of `standard`.
    pub(super) norms: [NormTotal; 3],
    pub(super) errors: Errors,
    pub(super) flags: BTreeMap<String, u64>,
    pub(super) flagged: Flagged,
    /// `None` unless some text has spans.
    pub(super) spans: Option<Spans>,
    /// `None` unless some take has alternatives.
    pub(super) oracle: Option<Oracle>,
    /// `None` unless some token has a log probability.
    pub(super) confidence: Option<Confidence>,
    /// The texts that are left as written.
    pub(super) left: u64,
    /// These two name each take's run by its index.
    pub(super) failures: Vec<(usize, Pair, Failure)>,
    pub(super) worst: Ranking<(usize, Pair, Score)>,
}

/// What is needed only while one run is read.
struct Reading<'a> {
    run: usize,
    by: Vec<Column>,
    groups: &'a mut HashMap<Vec<String>, Set>,
    /// Whether takes are counted by condition too.
    by_condition: bool,
    spacing: Spacing,
}

impl Audit {
    pub(crate) async fn of(database: &Database, runs: Vec<Run>, options: Options) -> Result<Self> {
        let Options { metric, thresholds, ref filter, with_recordings, .. } = options;
        let standard = if metric.norm.is_standard() { metric.norm } else { Run::common_norm(&runs) };
        let norms = [Norm::Strict, Norm::Surface, standard];
        let chooser = |run| Chooser::new(run, filter, with_recordings, metric, thresholds);
        let choosers = runs.iter().map(chooser).collect::<Result<Vec<_>>>()?;
        let by_condition = BTreeSet::from_iter(runs.iter().flat_map(Run::conditions)).len() > 1
            || runs.iter().any(|run| run.condition_column().is_some());
        let mut audit = Self {
            choosers: Vec::new(),
            conditions: BTreeMap::new(),
            voices: vec![BTreeSet::new(); runs.len()],
            total: Set::default(),
            each_run: runs.iter().filter(|_| runs.len() > 1).map(|_| Set::default()).collect(),
            by: options.by.iter().flat_map(|list| column_names(list, &runs[0])).collect(),
            groups: Vec::new(),
            norms: norms.map(|norm| NormTotal { norm, score: Score::default(), misspoken: 0 }),
            errors: Errors::default(),
            flags: BTreeMap::new(),
            flagged: Flagged::default(),
            spans: None,
            oracle: None,
            confidence: None,
            left: 0,
            failures: Vec::new(),
            worst: Ranking::new(options.top),
            runs: runs.clone(),
            options,
        };
        let mut groups = HashMap::new();
        for (index, (run, chooser)) in runs.iter().zip(&choosers).enumerate() {
            let by = audit.by.iter().map(|name| Column::find(name, run)).collect::<Result<_>>()?;
            let mut reading =
                Reading { run: index, by, groups: &mut groups, by_condition, spacing: Spacing::default() };
            let analyse = |state| {
                let analyse = |state| Ok((Analysis::of(&state, run, metric, norms)?, state));
                chooser.choose(state)?.map(analyse).transpose()
            };
            // Each batch is added while the next is analysed, so an empty one comes last.
            let mut analysed = Vec::new();
            let mut visit = |states: Vec<TakeState>| {
                let add = || {
                    analysed.drain(..).flatten().for_each(|(analysis, state)| audit.add(&mut reading, state, analysis))
                };
                let ((), next) = rayon::join(add, || states.into_par_iter().map(analyse).collect::<Result<_>>());
                next.map(|next| analysed = next)
            };
            database.each_batch(run, &mut visit).await?;
            visit(Vec::new())?;
            reading.spacing.check(metric.unit)?;
            audit.left += database.count_left(run).await?;
        }
        audit.choosers = choosers;
        audit.finish(groups);
        Ok(audit)
    }

    fn finish(&mut self, groups: HashMap<Vec<String>, Set>) {
        if self.conditions.len() == 1 {
            self.conditions.clear();
        }
        self.groups.extend(groups.into_iter().map(|(values, set)| Group { name: values.join(", "), values, set }));
        self.groups.sort_by_cached_key(|group| Vec::from_iter(group.values.iter().map(|value| natural_order(value))));
        let groups = self.groups.iter_mut().map(|group| &mut group.set).chain(self.conditions.values_mut());
        for set in [&mut self.total].into_iter().chain(&mut self.each_run).chain(groups) {
            set.rates = set.tally.rates(self.options.seed);
        }
    }

    /// The figures of all its runs together.
    pub fn total(&self) -> Figures {
        self.total.figures(self.options.thresholds)
    }

    /// Each run's name and figures.
    pub fn runs(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.by_run().map(|(run, set)| (run.name.as_str(), set.figures(self.options.thresholds)))
    }

    /// Each value of the column that it was [broken down by](crate::AuditOptions::by), with its figures. Numbers are in
    /// numeric order. With several columns, their values are joined by a comma and a space.
    pub fn groups(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.groups.iter().map(|group| (group.name.as_str(), group.set.figures(self.options.thresholds)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.total.all() == 0
    }

    pub(super) fn by_run(&self) -> impl Iterator<Item = (&Run, &Set)> {
        self.runs.iter().zip(self.each_run.iter().chain([&self.total]))
    }

    /// In numeric order. None for simulated runs, whose conditions are repeats of one thing.
    pub(super) fn shown_conditions(&self) -> Vec<(String, &Set)> {
        let conditions = self.conditions.iter().filter(|_| !self.runs.iter().all(Run::is_simulated));
        let mut conditions = Vec::from_iter(conditions.map(|(name, set)| (name.clone(), set)));
        conditions.sort_by_cached_key(|(name, _)| natural_order(name));
        conditions
    }

    fn add(&mut self, reading: &mut Reading, state: TakeState, analysis: Option<Analysis>) {
        let (pair, &mut Reading { run, ref by, ref mut groups, by_condition, ref mut spacing }) =
            (state.pair(), reading);
        let score = analysis.as_ref().map(|analysis| analysis.score);
        // A take that was not scored has no severity and no flags to be grouped by.
        let has_group = !by.is_empty() && (score.is_some() || !by.iter().any(Column::is_of_a_result));
        let value = |column: &Column| column.value(pair, self.options.thresholds.bucket(score.unwrap_or_default()));
        let group = has_group.then(|| groups.entry(by.iter().map(value).collect()).or_default());
        let condition = by_condition.then(|| self.conditions.entry(pair.condition.clone()).or_default());
        for set in [Some(&mut self.total), self.each_run.get_mut(run), group, condition].into_iter().flatten() {
            match (&analysis, &state) {
                (Some(analysis), _) => set.tally.add(&pair.text, analysis.score, &analysis.clauses),
                (None, TakeState::Done(_)) => set.misspoken += 1,
                (None, TakeState::Failed(..)) => set.failed += 1,
                (None, TakeState::Pending(_)) => set.pending += 1,
            }
        }
        self.voices[run].extend(pair.voice.clone());
        pair.flags.iter().for_each(|flag| *self.flags.entry(flag.clone()).or_default() += 1);
        if let Some(analysis) = analysis {
            if self.options.metric.unit == ErrorUnit::Word {
                spacing.add(&pair.text, &pair.asr_text);
            }
            self.count(pair, analysis);
        }
        match (state, score) {
            (TakeState::Done(pair), Some(score)) if score.errors > 0 => {
                self.worst.offer(score.cer().unwrap_or(0.0), (run, pair, score))
            }
            (TakeState::Failed(pair, failure), _) => self.failures.push((run, pair, failure)),
            _ => {}
        }
    }

    fn count(&mut self, pair: &Pair, analysis: Analysis) {
        for (total, score) in self.norms.iter_mut().zip(analysis.scores) {
            total.score += score.unwrap_or_default();
            total.misspoken += u64::from(score.is_none());
        }
        analysis.findings.into_iter().for_each(|finding| self.errors.add(finding));
        if let Some(spans) = analysis.spans {
            self.spans.get_or_insert_default().add(spans);
        }
        analysis.oracle.into_iter().for_each(|own| self.oracle.get_or_insert_default().add(own));
        analysis.confidence.into_iter().for_each(|own| self.confidence.get_or_insert_default().add(own));
        self.flagged.offer(&pair.flags, analysis.score);
    }

    /// For each bucket, the takes whose reference is too short for any number of errors to land in it.
    pub(super) fn too_short(&self) -> impl Iterator<Item = (Severity, u64)> {
        let count = |severity| {
            let scores = self.total.tally.scores();
            scores
                .filter(|(score, _)| !self.options.thresholds.can_reach(severity, score.ref_chars))
                .map(|(_, takes)| takes)
                .sum()
        };
        Severity::ALL.map(|severity| (severity, count(severity))).into_iter().filter(|(_, takes)| *takes > 0)
    }
}
