//! Which takes an export holds.

use std::collections::BTreeMap;

use mishear_base::Remedy::{ExportProfile, FilterConditions, FilterVoices};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::random::Random;
use mishear_report::counted;
use mishear_text::score::{ErrorUnit, Severity, Spacing};

use super::matched::Matched;
use super::matching::Target;
use super::outcomes::{Faults, Outcomes};
use super::sink::Export;
use crate::store::{Column, Database, Matcher, Pair, TakeState};

#[derive(Default)]
pub struct Selection {
    /// Indices among the run's takes, rising.
    pub chosen: Vec<usize>,
    /// Takes that the filter would have considered, had they been made.
    pub failed: u64,
    pub pending: u64,
    /// Whether those are among the chosen.
    pub has_unmade: bool,
    pub matched: Option<Matched>,
    pub outcomes: Outcomes,
    /// The rows that have no take, and are written as they are.
    pub unchanged: Vec<Pair>,
}

/// A take that the run calls for, and that no test of its utterance, voice or condition rules out.
struct Candidate {
    index: usize,
    id: Box<str>,
    position: u64,
    part: Option<Box<str>>,
    condition: Box<str>,
    /// `None` if it is not made, or its result fails a test.
    severity: Option<Severity>,
    /// Whether it is not made, and is written all the same.
    is_kept_unmade: bool,
    faults: Faults,
    stratum: Box<str>,
    /// Its place in a draw, which depends on the seed and on what it is, and on nothing else.
    random_rank: u64,
}

impl Candidate {
    fn same_utterance(&self, other: &Self) -> bool {
        self.position == other.position && self.part == other.part
    }
}

/// The number of texts that have takes, for the row at each position.
type Texts = Vec<u32>;

impl Selection {
    pub async fn of(export: &Export<'_>, database: &Database) -> Result<Self> {
        let mut selection = Self::default();
        let (all, texts) = selection.candidates(export, database).await?;
        let candidates = match &export.target {
            Some(target) => selection.match_to(target, &all),
            None => all.iter().collect(),
        };
        let by_row = export.format.by_row;
        if let Some(pair) = candidates.windows(2).find(|pair| by_row && pair[0].same_utterance(pair[1])) {
            let ways = [(FilterVoices, export.run.voices_of_each()), (FilterConditions, export.run.conditions())];
            let ways = ways.into_iter().filter(|(_, names)| names.len() > 1);
            let ways = ways
                .fold(message!(""), |ways, (option, names)| message!("{ways}with {option}: {}; ", names.join(", ")));
            return Err(Error::Input(message!(
                "the row {:?} has several takes, and room for one; choose {ways}or with {ExportProfile}",
                pair[0].id
            )));
        }
        // What is chosen or left as one: a take, or all the takes of a row.
        let groups = candidates.chunk_by(|a, b| by_row && a.position == b.position);
        // A row with a take of only some of its texts would keep the others clean.
        let (groups, partial): (Vec<_>, Vec<_>) =
            groups.partition(|group| !by_row || group.len() == texts[group[0].position as usize] as usize);
        if let Some(first) = partial.first() {
            let (rows, id) = (counted(partial.len(), "row"), &first[0].id);
            tracing::warn!(
                "leaving out {rows}, such as {id:?}, where the filters pass a take of only some of the texts"
            );
        }
        let (dropped, mut eligible): (Vec<_>, Vec<_>) = groups
            .into_iter()
            .filter(|group| group.iter().all(|candidate| candidate.severity.is_some() || candidate.is_kept_unmade))
            .partition(|group| group.iter().any(|candidate| candidate.faults.is_dropped));
        if let Some(size) = export.options.sample {
            eligible = sample(eligible, size)?;
        }
        let dropped = dropped.into_iter().flatten().filter(|candidate| candidate.faults.is_dropped);
        eligible
            .iter()
            .copied()
            .flatten()
            .chain(dropped)
            .for_each(|candidate| selection.outcomes.add(candidate.faults));
        selection.chosen = eligible.into_iter().flatten().map(|candidate| candidate.index).collect();
        selection.chosen.sort_unstable();
        Ok(selection)
    }

    /// With, for a format that writes whole rows, the texts of each.
    async fn candidates(&mut self, export: &Export<'_>, database: &Database) -> Result<(Vec<Candidate>, Texts)> {
        // Where a voice is chosen to get one take of each row, a recording belongs with every voice.
        let (options, matcher) =
            (export.options, Matcher::new(&export.options.filter, export.run, export.format.by_row)?);
        let stratify = options.stratify.as_ref().map(|name| Column::find(name, export.run)).transpose()?;
        let (mut candidates, mut texts, mut indices) = (Vec::new(), Texts::new(), 0..);
        if options.replace && options.sample.is_none() {
            self.unchanged = database.rows_left(export.run).await?;
            self.unchanged.retain(|row| matcher.covers_row(row));
        }
        let draws = options.sample.is_some() || export.target.is_some();
        self.has_unmade = options.keep_failed && !matcher.needs_a_result() && !draws && !options.errors;
        let (mut last_text, mut spacing) = (None, Spacing::default());
        let mut visit = |(state, faults): (TakeState, Option<Faults>)| {
            let index = indices.next().unwrap_or_default();
            let (pair, unmade) = match state {
                TakeState::Done(pair) => (pair, None),
                TakeState::Failed(pair, _) => (pair, Some(&mut self.failed)),
                TakeState::Pending(pair) => (pair, Some(&mut self.pending)),
            };
            let text = Some((pair.position, pair.text_column.clone()));
            if export.format.by_row && std::mem::replace(&mut last_text, text) != last_text {
                texts.resize(texts.len().max(pair.position as usize + 1), 0);
                texts[pair.position as usize] += 1;
            }
            if !matcher.covers(&pair) {
                return;
            }
            let severity = export.thresholds.bucket(pair.score);
            let is_made = unmade.map(|count| *count += 1).is_none();
            let passes = is_made && matcher.accepts(&pair, pair.score, export.thresholds);
            if passes && options.unit == ErrorUnit::Word {
                spacing.add(&pair.text, &pair.asr_text);
            }
            candidates.push(Candidate {
                index,
                severity: passes.then_some(severity),
                is_kept_unmade: self.has_unmade && !is_made,
                faults: faults.filter(|_| passes).unwrap_or_default(),
                stratum: stratify.as_ref().map(|column| column.value(&pair, severity)).unwrap_or_default().into(),
                random_rank: if draws { random_rank(options.seed, &pair) } else { 0 },
                id: pair.id.into(),
                position: pair.position,
                part: pair.text_column.map(Into::into),
                condition: pair.condition.into(),
            });
        };
        let faults = |pair: &Pair| if matcher.covers(pair) { Faults::of(export, pair) } else { Ok(Faults::default()) };
        let visit_all = |states| export.present_all(states, faults).map(|all| all.into_iter().for_each(&mut visit));
        database.each_batch(export.run, visit_all).await?;
        spacing.check(options.unit)?;
        Ok((candidates, texts))
    }

    /// One candidate for each utterance. Among choices that are equally good, their random ranks decide.
    fn match_to<'a>(&mut self, target: &Target, candidates: &'a [Candidate]) -> Vec<&'a Candidate> {
        let (mut chosen, mut utterances) = (Vec::new(), Vec::new());
        let mut by_condition = BTreeMap::<String, [u64; 5]>::new();
        for candidates in candidates.chunk_by(Candidate::same_utterance) {
            let mut takes: Vec<_> = candidates
                .iter()
                .filter(|candidate| !candidate.faults.is_dropped)
                .filter_map(|candidate| Some((candidate, candidate.severity?)))
                .collect();
            takes.iter().for_each(|(candidate, severity)| {
                by_condition.entry(candidate.condition.to_string()).or_default()[*severity as usize] += 1
            });
            takes.sort_by_key(|(candidate, _)| candidate.random_rank);
            if takes.is_empty() { chosen.push(&candidates[0]) } else { utterances.push(takes) }
        }
        utterances.sort_by_key(|takes| takes[0].0.random_rank.reverse_bits());
        let severities: Vec<Vec<_>> =
            utterances.iter().map(|takes| takes.iter().map(|take| take.1).collect()).collect();
        let (mut counts, left_out) = ([0; 5], chosen.len() as u64);
        for (index, takes) in target.choose(&severities).into_iter().zip(utterances) {
            chosen.push(takes[index].0);
            counts[takes[index].1 as usize] += 1;
        }
        self.matched = Some(Matched { target: target.clone(), counts, by_condition, left_out });
        chosen.sort_by_key(|candidate| candidate.index);
        chosen
    }
}

fn random_rank(seed: u64, pair: &Pair) -> u64 {
    Random::new(seed, &serde_json::json!(["sample", pair.id, pair.text_column, pair.voice, pair.condition]).to_string())
        .bits()
}

/// Each stratum gets its share of the sample, rounded by largest remainder.
fn sample<'a>(eligible: Vec<&'a [&'a Candidate]>, size: usize) -> Result<Vec<&'a [&'a Candidate]>> {
    let total = eligible.len();
    if size > total {
        return Err(Error::Input(message!("cannot draw a sample of {size}: only {total} pass the filter")));
    }
    let mut strata = BTreeMap::<&str, Vec<_>>::new();
    eligible.into_iter().for_each(|group| strata.entry(&group[0].stratum).or_default().push(group));
    let mut strata: Vec<_> = strata.into_values().collect();
    strata.iter_mut().for_each(|stratum| stratum.sort_by_key(|group| group[0].random_rank));
    strata.sort_by_key(|stratum| (std::cmp::Reverse(stratum.len() * size % total), stratum[0][0].random_rank));
    let spare = size - strata.iter().map(|stratum| stratum.len() * size / total).sum::<usize>();
    for (rank, stratum) in strata.iter_mut().enumerate() {
        stratum.truncate(stratum.len() * size / total + usize::from(rank < spare));
    }
    Ok(strata.into_iter().flatten().collect())
}
