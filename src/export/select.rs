//! Which takes an export holds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Export;
use crate::error::{Error, Result};
use crate::random::Random;
use crate::score::Severity;
use crate::store::{CLEAN, Column, Database, Pair, Slot};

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
    /// Indices among the run's slots, rising.
    pub chosen: Vec<usize>,
    /// Takes that the filter would have considered, had they been made.
    pub failed: u64,
    pub pending: u64,
}

/// What is chosen or left as one: a take, or all the takes of a row.
struct Candidate {
    position: u64,
    slots: Vec<usize>,
    passes: bool,
    stratum: String,
    /// Its place in the draw, which depends on the seed and on what it is, and on nothing else.
    ticket: u64,
}

struct Test<'a> {
    column: Column,
    allowed: Vec<&'a str>,
    barred: Vec<&'a str>,
}

impl Selection {
    pub async fn of(export: &Export<'_>, database: &Database) -> Result<Self> {
        let filter = &export.filter;
        let tests = tests(export)?;
        let stratify = filter.stratify.as_ref().map(|name| Column::find(name, export.run)).transpose()?;
        let (mut selection, mut candidates) = (Self::default(), Vec::<Candidate>::new());
        let (mut slots, mut previous) = (0.., None);
        let visit = |slot| {
            let index = slots.next().unwrap_or_default();
            let (pair, unmade) = match slot {
                Slot::Done(pair) => (export.present(pair)?, None),
                Slot::Failed(pair, _) => (pair, Some(&mut selection.failed)),
                Slot::Pending(pair) => (pair, Some(&mut selection.pending)),
            };
            let severity = export.thresholds.bucket(pair.score);
            let passes = |of_result: bool| {
                tests.iter().filter(|test| test.is_of_result() == of_result).all(|test| test.passes(&pair, severity))
            };
            if !passes(false) {
                return Ok(());
            }
            let cer = pair.score.cer().unwrap_or(0.0);
            let in_range = filter.min_cer.is_none_or(|min| cer >= min) && filter.max_cer.is_none_or(|max| cer <= max);
            let passes = unmade.map(|count| *count += 1).is_none() && passes(true) && in_range;

            let text = Some((pair.position, pair.text_column.clone()));
            if export.format.by_row && std::mem::replace(&mut previous, text.clone()) == text {
                let voices = export.run.voices().join(", ");
                return Err(Error::Input(format!(
                    "the row {:?} has several takes, and room for one; choose with --voice: {voices}",
                    pair.id
                )));
            }
            match candidates.last_mut().filter(|last| export.format.by_row && last.position == pair.position) {
                Some(row) => {
                    row.slots.push(index);
                    row.passes &= passes;
                }
                None => candidates.push(Candidate {
                    position: pair.position,
                    slots: vec![index],
                    passes,
                    stratum: stratify.as_ref().map(|column| column.value(&pair, severity)).unwrap_or_default(),
                    ticket: filter.sample.map_or(0, |_| ticket(filter.seed, &pair)),
                }),
            }
            Ok(())
        };
        database.each_slot(export.run, visit).await?;
        candidates.retain(|candidate| candidate.passes);
        if let Some(size) = filter.sample {
            candidates = sample(candidates, size)?;
        }
        selection.chosen = candidates.into_iter().flat_map(|candidate| candidate.slots).collect();
        selection.chosen.sort_unstable();
        Ok(selection)
    }
}

fn ticket(seed: u64, pair: &Pair) -> u64 {
    Random::new(seed, &serde_json::json!(["sample", pair.id, pair.text_column, pair.voice, pair.condition]).to_string())
        .next()
}

fn tests<'a>(export: &'a Export) -> Result<Vec<Test<'a>>> {
    let filter = &export.filter;
    filter.voices.iter().try_for_each(|voice| export.run.require_voice(voice))?;
    if let Some(condition) = filter.conditions.iter().find(|condition| *condition != CLEAN) {
        return Err(Error::Input(format!(
            "the run {:?} has no condition {condition:?}, only {CLEAN:?}",
            export.run.name
        )));
    }
    let any_of = |column, allowed| Test { column, allowed, barred: Vec::new() };
    let mut tests = vec![
        any_of(Column::Severity, filter.severities.iter().map(|severity| severity.name()).collect()),
        any_of(Column::Voice, filter.voices.iter().map(String::as_str).collect()),
        any_of(Column::Condition, filter.conditions.iter().map(String::as_str).collect()),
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

    fn passes(&self, pair: &Pair, severity: Severity) -> bool {
        let value = self.column.value(pair, severity);
        let is = |wanted: &&str| {
            value == *wanted || matches!(self.column, Column::Flags) && pair.flags.iter().any(|flag| flag == wanted)
        };
        (self.allowed.is_empty() || self.allowed.iter().any(is)) && !self.barred.iter().any(is)
    }
}

/// Each stratum gets its share of the sample, rounded by largest remainder.
fn sample(candidates: Vec<Candidate>, size: usize) -> Result<Vec<Candidate>> {
    let total = candidates.len();
    if size > total {
        return Err(Error::Input(format!("cannot draw a sample of {size}: only {total} pass the filter")));
    }
    let mut strata = BTreeMap::<String, Vec<Candidate>>::new();
    candidates.into_iter().for_each(|candidate| strata.entry(candidate.stratum.clone()).or_default().push(candidate));
    let mut strata: Vec<_> = strata.into_values().collect();
    strata.iter_mut().for_each(|stratum| stratum.sort_by_key(|candidate| candidate.ticket));
    strata.sort_by_key(|stratum| (std::cmp::Reverse(stratum.len() * size % total), stratum[0].ticket));
    let spare = size - strata.iter().map(|stratum| stratum.len() * size / total).sum::<usize>();
    for (rank, stratum) in strata.iter_mut().enumerate() {
        stratum.truncate(stratum.len() * size / total + usize::from(rank < spare));
    }
    Ok(strata.into_iter().flatten().collect())
}
