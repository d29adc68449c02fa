//! One pass over the takes, which gathers all that an audit shows.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::errors::{self, Errors};
use super::grouping::{column_names, natural_order};
use super::ranking::Ranking;
use super::spans::Spans;
use crate::corpus::Layout;
use crate::run::Failure;
use crate::score::stats::{Statistic, Tally};
use crate::score::{Flagged, Metric, Norm, Profile, Score, Severity, Thresholds};
use crate::store::{Column, Database, Pair, Run, TakeState};
use crate::util::error::Result;

pub const QUANTILES: [f64; 7] = [0.0, 0.25, 0.5, 0.75, 0.9, 0.95, 1.0];

pub struct Options {
    pub metric: Metric,
    pub thresholds: Thresholds,
    pub seed: u64,
    pub by: Option<String>,
    pub against: Option<Profile>,
    /// How many of the worst takes and the commonest confusions to list.
    pub top: usize,
}

/// Some takes: a run's, a group's, or all.
#[derive(Default)]
pub struct Set {
    pub(super) tally: Tally,
    pub(super) failed: u64,
    pub(super) pending: u64,
    /// The corpus CER and the mean CER, once every take is in.
    pub(super) rates: [Statistic; 2],
}

/// The takes that have the same values in the columns that an audit is broken down by.
pub struct Group {
    pub(super) values: Vec<String>,
    /// The values, with commas between them.
    pub(super) name: String,
    pub(super) set: Set,
}

impl Group {
    /// The values as a table has them.
    pub(super) fn shown(&self) -> Vec<String> {
        self.values.iter().map(|value| if value.is_empty() { "(none)" } else { value }.into()).collect()
    }
}

/// The headline figures of some takes. Those that failed or are still to make are in no rate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Figures {
    /// The takes that have a transcript.
    pub takes: u64,
    /// Those that failed.
    pub failed: u64,
    /// Those that were not tried.
    pub pending: u64,
    /// All errors over all characters.
    pub corpus_cer: Statistic,
    /// The mean of each take's CER.
    pub mean_cer: Statistic,
    /// The number of takes with each severity.
    pub severity: BTreeMap<Severity, u64>,
}

/// The costly part of auditing a take, which is done on every core.
struct Analysis {
    /// Under each of [`Audit::norms`].
    scores: [Score; 3],
    /// Under the one that was asked for.
    score: Score,
    findings: Vec<errors::Finding>,
    spans: Option<Spans>,
}

impl Analysis {
    fn of(state: &TakeState, layout: &Layout, metric: Metric, norms: [Norm; 3]) -> Result<Option<Self>> {
        let TakeState::Done(pair) = state else { return Ok(None) };
        let [strict, surface, standard] = norms.map(|norm| pair.score_under(Metric { norm, ..metric }));
        let scores = [strict?, surface?, standard?];
        let score = scores[norms.iter().position(|each| *each == metric.norm).unwrap_or_default()];
        let findings = if score.errors > 0 { errors::find(pair, metric)? } else { Vec::new() };
        Ok(Some(Self { scores, score, findings, spans: Spans::of(pair, layout, metric.norm)? }))
    }
}

/// What the noise of one run or several looks like. [`Database::audit`] makes one.
pub struct Audit {
    pub(super) options: Options,
    pub(super) runs: Vec<Run>,
    pub(super) total: Set,
    /// One for each run, where there are several.
    pub(super) each_run: Vec<Set>,
    /// The columns that it is broken down by.
    pub(super) by: Vec<String>,
    pub(super) groups: Vec<Group>,
    /// Empty unless there are several.
    pub(super) conditions: BTreeMap<String, Set>,
    /// The total under `strict`, `surface` and one version of `standard`.
    pub(super) norms: [(Norm, Score); 3],
    pub(super) errors: Errors,
    pub(super) flags: BTreeMap<String, u64>,
    pub(super) flagged: Flagged,
    /// `None` unless some text has spans.
    pub(super) spans: Option<Spans>,
    /// The texts that are left as written.
    pub(super) left: u64,
    /// These two name each take's run by its index.
    pub(super) failures: Vec<(usize, Pair, Failure)>,
    pub(super) worst: Ranking<(usize, Pair, Score)>,
}

impl Audit {
    pub(crate) async fn of(database: &Database, runs: Vec<Run>, options: Options) -> Result<Self> {
        let mut conditions: BTreeMap<_, _> =
            runs.iter().flat_map(Run::conditions).map(|name| (name.to_owned(), Set::default())).collect();
        if conditions.len() == 1 {
            conditions.clear();
        }
        let asked = options.metric.norm;
        let standard = if asked.is_standard() { asked } else { Run::common_norm(&runs) };
        let norms = [Norm::Strict, Norm::Surface, standard];
        let mut audit = Self {
            conditions,
            total: Set::default(),
            each_run: runs.iter().filter(|_| runs.len() > 1).map(|_| Set::default()).collect(),
            by: options.by.iter().flat_map(|list| column_names(list, &runs[0])).collect(),
            groups: Vec::new(),
            norms: norms.map(|norm| (norm, Score::default())),
            errors: Errors::default(),
            flags: BTreeMap::new(),
            flagged: Flagged::default(),
            spans: None,
            left: 0,
            failures: Vec::new(),
            worst: Ranking::new(options.top),
            runs: runs.clone(),
            options,
        };
        let mut groups = HashMap::new();
        for (index, run) in runs.iter().enumerate() {
            let by = audit.by.iter().map(|name| Column::find(name, run)).collect::<Result<Vec<_>>>()?;
            let (metric, mut analysed) = (audit.options.metric, (Vec::new(), Vec::new()));
            let analyse = |state: &TakeState| Analysis::of(state, &run.corpus.layout, metric, norms);
            // Each batch is added while the next is analysed, so an empty one comes last.
            let mut visit = |states: Vec<TakeState>| {
                let mut last = analysed.0.drain(..).zip(analysed.1.drain(..));
                let add = |(state, analysis): (_, Result<_>)| {
                    analysis.map(|analysis| audit.add(index, &by, &mut groups, state, analysis))
                };
                let (added, analyses) =
                    rayon::join(|| last.try_for_each(add), || states.par_iter().map(analyse).collect());
                drop(last);
                analysed = (states, analyses);
                added
            };
            database.each_batch(run, &mut visit).await?;
            visit(Vec::new())?;
            audit.left += database.count_left(run).await?;
        }
        audit.groups.extend(groups.into_iter().map(|(values, set)| Group { name: values.join(", "), values, set }));
        audit.groups.sort_by_cached_key(|group| Vec::from_iter(group.values.iter().map(|value| natural_order(value))));
        let groups = audit.groups.iter_mut().map(|group| &mut group.set).chain(audit.conditions.values_mut());
        for set in [&mut audit.total].into_iter().chain(&mut audit.each_run).chain(groups) {
            set.rates = set.tally.rates(audit.options.seed);
        }
        Ok(audit)
    }

    /// The figures of all its runs together.
    pub fn total(&self) -> Figures {
        self.figures(&self.total)
    }

    /// Each run's name and figures.
    pub fn runs(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.by_run().map(|(run, set)| (run.name.as_str(), self.figures(set)))
    }

    /// Each value of the column that it was [broken down by](crate::AuditOptions::by), with its figures. Numbers are in
    /// numeric order. With several columns, their values are joined by a comma and a space.
    pub fn groups(&self) -> impl Iterator<Item = (&str, Figures)> {
        self.groups.iter().map(|group| (group.name.as_str(), self.figures(&group.set)))
    }

    fn figures(&self, &Set { ref tally, failed, pending, rates: [corpus_cer, mean_cer] }: &Set) -> Figures {
        let severity = Severity::ALL.into_iter().zip(tally.severity(self.options.thresholds)).collect();
        Figures { takes: tally.takes, failed, pending, corpus_cer, mean_cer, severity }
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

    fn add(
        &mut self,
        run: usize,
        by: &[Column],
        groups: &mut HashMap<Vec<String>, Set>,
        state: TakeState,
        analysis: Option<Analysis>,
    ) {
        let pair = state.pair();
        let score = analysis.map(|analysis| self.count(pair, analysis));
        // A take that was not scored has no severity and no flags to be grouped by.
        let has_group = !by.is_empty() && (score.is_some() || !by.iter().any(Column::is_of_a_result));
        let value = |column: &Column| column.value(pair, self.options.thresholds.bucket(score.unwrap_or_default()));
        let group = has_group.then(|| groups.entry(by.iter().map(value).collect()).or_default());
        let condition = self.conditions.get_mut(&pair.condition);
        for set in [Some(&mut self.total), self.each_run.get_mut(run), group, condition].into_iter().flatten() {
            match score {
                Some(score) => set.tally.add(&pair.text, score),
                None if matches!(state, TakeState::Failed(..)) => set.failed += 1,
                None => set.pending += 1,
            }
        }
        match (state, score) {
            (TakeState::Done(pair), Some(score)) if score.errors > 0 => {
                self.worst.offer(score.cer().unwrap_or(0.0), (run, pair, score))
            }
            (TakeState::Failed(pair, failure), _) => self.failures.push((run, pair, failure)),
            _ => {}
        }
    }

    fn count(&mut self, pair: &Pair, analysis: Analysis) -> Score {
        pair.flags.iter().for_each(|flag| *self.flags.entry(flag.clone()).or_default() += 1);
        self.norms.iter_mut().zip(analysis.scores).for_each(|((_, total), score)| *total += score);
        analysis.findings.into_iter().for_each(|finding| self.errors.add(finding));
        if let Some(spans) = analysis.spans {
            self.spans.get_or_insert_default().add(spans);
        }
        self.flagged.offer(&pair.flags, analysis.score);
        analysis.score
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
