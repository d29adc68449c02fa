//! Which takes an export holds.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::matched::Matched;
use super::{Export, Target};
use crate::report::counted;
use crate::score::Severity;
use crate::store::{Column, Database, Pair, Run, TakeState, require_known};
use crate::util::error::{Error, Result};
use crate::util::random::Random;

/// A take must pass every part that is set.
#[derive(Default, Serialize)]
pub struct Filter {
    #[serde(serialize_with = "names")]
    pub severities: Vec<Severity>,
    pub min_cer: Option<f64>,
    pub max_cer: Option<f64>,
    pub voices: Vec<String>,
    pub conditions: Vec<String>,
    /// Each `COLUMN=VALUE` or `COLUMN!=VALUE`. Values that one column may equal are alternatives.
    pub columns: Vec<String>,
    pub sample: Option<usize>,
    pub stratify: Option<String>,
    pub seed: u64,
}

fn names<S: serde::Serializer>(severities: &[Severity], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(severities.iter().map(|severity| severity.name()))
}

#[derive(Default)]
pub struct Selection {
    /// Indices among the run's takes, rising.
    pub chosen: Vec<usize>,
    /// Takes that the filter would have considered, had they been made.
    pub failed: u64,
    pub pending: u64,
    pub matched: Option<Matched>,
}

/// A take that the run calls for, and that no test of its utterance, voice or condition rules out.
struct Candidate {
    index: usize,
    id: String,
    position: u64,
    part: Option<String>,
    condition: String,
    /// `None` if it is not made, or its result fails a test.
    severity: Option<Severity>,
    stratum: String,
    /// Its place in a draw, which depends on the seed and on what it is, and on nothing else.
    random_rank: u64,
}

impl Candidate {
    fn same_utterance(&self, other: &Self) -> bool {
        self.position == other.position && self.part == other.part
    }
}

type Texts = BTreeMap<u64, BTreeSet<Option<String>>>;

struct Test<'a> {
    column: Column,
    allowed: Vec<&'a str>,
    barred: Vec<&'a str>,
}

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
            let (voices, conditions) = (export.run.voices().join(", "), export.run.conditions().join(", "));
            return Err(Error::Input(format!(
                "the row {:?} has several takes, and room for one; choose with --voice: {voices}; with --condition: {conditions}; or with --match",
                pair[0].id
            )));
        }
        // What is chosen or left as one: a take, or all the takes of a row.
        let groups = candidates.chunk_by(|a, b| by_row && a.position == b.position);
        // A row with a take of only some of its texts would keep the others clean.
        let (groups, partial): (Vec<_>, Vec<_>) =
            groups.partition(|group| !by_row || group.len() == texts[&group[0].position].len());
        if let Some(first) = partial.first() {
            let (rows, id) = (counted(partial.len(), "row"), &first[0].id);
            tracing::warn!(
                "leaving out {rows}, such as {id:?}, where the filters pass a take of only some of the texts"
            );
        }
        let mut eligible: Vec<_> =
            groups.into_iter().filter(|group| group.iter().all(|candidate| candidate.severity.is_some())).collect();
        if let Some(size) = export.filter.sample {
            eligible = sample(eligible, size)?;
        }
        selection.chosen = eligible.into_iter().flatten().map(|candidate| candidate.index).collect();
        selection.chosen.sort_unstable();
        Ok(selection)
    }

    /// With, for a format that writes whole rows, the text columns of the row at each position.
    async fn candidates(&mut self, export: &Export<'_>, database: &Database) -> Result<(Vec<Candidate>, Texts)> {
        let (filter, tests) = (&export.filter, tests(export)?);
        let stratify = filter.stratify.as_ref().map(|name| Column::find(name, export.run)).transpose()?;
        let (mut candidates, mut texts, mut indices) = (Vec::new(), Texts::new(), 0..);
        let visit = |state| {
            let index = indices.next().unwrap_or_default();
            let (pair, unmade) = match state {
                TakeState::Done(pair) => (export.present(pair)?, None),
                TakeState::Failed(pair, _) => (pair, Some(&mut self.failed)),
                TakeState::Pending(pair) => (pair, Some(&mut self.pending)),
            };
            if export.format.by_row {
                texts.entry(pair.position).or_default().insert(pair.text_column.clone());
            }
            let severity = export.thresholds.bucket(pair.score);
            let passes = |of_result: bool| {
                tests
                    .iter()
                    .filter(|test| test.is_of_result() == of_result)
                    .all(|test| test.passes(export.run, &pair, severity))
            };
            if !passes(false) {
                return Ok(());
            }
            let cer = pair.score.cer().unwrap_or(0.0);
            let in_range = filter.min_cer.is_none_or(|min| cer >= min) && filter.max_cer.is_none_or(|max| cer <= max);
            let passes = unmade.map(|count| *count += 1).is_none() && passes(true) && in_range;
            candidates.push(Candidate {
                index,
                severity: passes.then_some(severity),
                stratum: stratify.as_ref().map(|column| column.value(&pair, severity)).unwrap_or_default(),
                random_rank: if filter.sample.is_some() || export.target.is_some() {
                    random_rank(filter.seed, &pair)
                } else {
                    0
                },
                id: pair.id,
                position: pair.position,
                part: pair.text_column,
                condition: pair.condition,
            });
            Ok(())
        };
        database.each_take(export.run, visit).await?;
        Ok((candidates, texts))
    }

    /// One candidate for each utterance. Among choices that are equally good, their random ranks decide.
    fn match_to<'a>(&mut self, target: &Target, candidates: &'a [Candidate]) -> Vec<&'a Candidate> {
        let (mut chosen, mut utterances) = (Vec::new(), Vec::new());
        let mut by_condition = BTreeMap::<String, [u64; 5]>::new();
        for candidates in candidates.chunk_by(Candidate::same_utterance) {
            let mut takes: Vec<_> =
                candidates.iter().filter_map(|candidate| Some((candidate, candidate.severity?))).collect();
            takes.iter().for_each(|(candidate, severity)| {
                by_condition.entry(candidate.condition.clone()).or_default()[*severity as usize] += 1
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
        .next()
}

fn tests<'a>(export: &'a Export) -> Result<Vec<Test<'a>>> {
    let filter = &export.filter;
    require_known(export.run, &filter.voices, &filter.conditions)?;
    let any_of = |column, allowed| Test { column, allowed, barred: Vec::new() };
    // Where a voice is chosen to get one take of each row, a recording belongs with every voice.
    let recordings =
        (export.format.by_row && export.run.corpus.layout.audio.is_some() && !filter.voices.is_empty()).then_some("");
    let mut tests = vec![
        any_of(Column::Severity, filter.severities.iter().map(|severity| severity.name()).collect()),
        any_of(Column::voice(export.run), filter.voices.iter().map(String::as_str).chain(recordings).collect()),
        any_of(Column::condition(export.run), filter.conditions.iter().map(String::as_str).collect()),
    ];
    let mut by_name = BTreeMap::new();
    for text in &filter.columns {
        let (left, value) = text
            .split_once('=')
            .ok_or_else(|| Error::Input(format!("--where takes COLUMN=VALUE or COLUMN!=VALUE, not {text:?}")))?;
        let name = left.trim_end_matches('!');
        let test = by_name.entry(name).or_insert(any_of(Column::find(name, export.run)?, Vec::new()));
        if name == left { &mut test.allowed } else { &mut test.barred }.push(value);
    }
    tests.extend(by_name.into_values());
    tests.retain(|test| !test.allowed.is_empty() || !test.barred.is_empty());
    Ok(tests)
}

impl Test<'_> {
    /// Whether only a finished take can be put to it.
    fn is_of_result(&self) -> bool {
        matches!(self.column, Column::Severity | Column::Flags)
    }

    fn passes(&self, run: &Run, pair: &Pair, severity: Severity) -> bool {
        let is = |wanted: &&str| self.column.is(wanted, run, pair, severity);
        (self.allowed.is_empty() || self.allowed.iter().any(is)) && !self.barred.iter().any(is)
    }
}

/// Each stratum gets its share of the sample, rounded by largest remainder.
fn sample<'a>(eligible: Vec<&'a [&'a Candidate]>, size: usize) -> Result<Vec<&'a [&'a Candidate]>> {
    let total = eligible.len();
    if size > total {
        return Err(Error::Input(format!("cannot draw a sample of {size}: only {total} pass the filter")));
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
