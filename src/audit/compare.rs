//! Two runs of the same texts, take against take.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::json::{buckets, identify, join};
use super::labels::{diff, name_of};
use super::ranking::Ranking;
use crate::report::{Report, Table, counted, interval, rate};
use crate::run::Scoring;
use crate::score::stats::{Ratios, Statistic};
use crate::score::{ErrorUnit, Metric, Score, Severity, Thresholds};
use crate::store::{Column, Database, Filter, Matcher, Pair, Run, TakeState};
use crate::util::error::{Error, Result};

/// How to compare two runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The voice to take from the first run, and from the second. By default takes are paired by voice.
    pub voices: Option<[String; 2]>,
    /// The condition to take from the first run, and from the second. By default takes are paired by condition.
    pub conditions: Option<[String; 2]>,
    /// How many of the takes that moved most to list.
    pub top: usize,
    /// The seed of the bootstrap.
    pub seed: u64,
    /// How the takes are scored.
    pub scoring: Scoring,
    /// What the errors and rates count.
    pub unit: ErrorUnit,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self { voices: None, conditions: None, top: 5, seed: 0, scoring: Scoring::default(), unit: ErrorUnit::Char }
    }
}

/// A run, or its takes in one voice or under one condition.
struct Side {
    run: Run,
    filter: Filter,
    matcher: Matcher,
}

/// Two runs of the same texts, take against take. [`Database::compare`] makes one.
pub struct Comparison {
    metric: Metric,
    thresholds: Thresholds,
    names: [String; 2],
    pairs: u64,
    /// Takes of each side that the other lacks, and takes that failed or are still to make.
    unpaired: [u64; 2],
    missing: [u64; 2],
    scores: [Score; 2],
    /// The second less the first, in corpus CER and in mean CER.
    differences: [Statistic; 2],
    /// From the first's bucket to the second's.
    transitions: [[u64; 5]; 5],
    better: u64,
    worse: u64,
    moved: Ranking<[(Pair, Score); 2]>,
}

impl Side {
    /// `index` is 0 for the first run, and 1 for the second.
    async fn new(database: &Database, name: &str, options: &CompareOptions, index: usize) -> Result<Self> {
        let own = |both: &Option<[String; 2]>| both.iter().map(|both| both[index].clone()).collect();
        let filter = Filter { voices: own(&options.voices), conditions: own(&options.conditions), ..Filter::default() };
        let run = database.run(Some(name)).await?;
        Ok(Self { matcher: Matcher::new(&filter, &run, true)?, filter, run })
    }

    fn name(&self) -> String {
        [std::slice::from_ref(&self.run.name), &self.filter.voices, &self.filter.conditions].concat().join(" ")
    }

    /// Its voices and its conditions.
    fn variants(&self) -> [BTreeSet<&str>; 2] {
        let choices = [(&self.filter.voices, self.run.voices()), (&self.filter.conditions, self.run.conditions())];
        choices.map(|(one, all)| one.first().map_or(all.into_iter().collect(), |one| [one.as_str()].into()))
    }

    /// Visits its finished takes, and returns the number of the others.
    async fn each(
        &self,
        database: &Database,
        recordings: bool,
        mut visit: impl FnMut(Pair) -> Result<()>,
    ) -> Result<u64> {
        let (mut missing, voice) = (0, Column::voice(&self.run));
        let chosen = |pair: &Pair| {
            self.matcher.covers(pair) && (recordings || !voice.value(pair, pair.score.severity()).is_empty())
        };
        let state = |state| match state {
            TakeState::Done(pair) if chosen(&pair) => visit(Pair { fields: String::new(), audio: None, ..pair }),
            TakeState::Done(pair) | TakeState::Failed(pair, _) | TakeState::Pending(pair) => {
                missing += u64::from(chosen(&pair));
                Ok(())
            }
        };
        database.each_take(&self.run, state).await?;
        Ok(missing)
    }
}

impl Comparison {
    pub(crate) async fn of(database: &Database, first: &str, second: &str, options: &CompareOptions) -> Result<Self> {
        let first = Side::new(database, first, options, 0).await?;
        let second = Side::new(database, second, options, 1).await?;
        let (ours, theirs) = (first.variants(), second.variants());
        let pair_by = |index: usize, what: &str, option: &str| match (&ours[index], &theirs[index]) {
            (ours, theirs) if ours.len().max(theirs.len()) <= 1 => Ok(false),
            (ours, theirs) if ours == theirs => Ok(true),
            (ours, theirs) => Err(Error::Input(format!(
                "takes in the {what}s {ours:?} cannot be paired with {theirs:?}; choose with {option}"
            ))),
        };
        let by_voice = pair_by(0, "voice", "`CompareOptions::voices`")?;
        let by_condition = pair_by(1, "condition", "`CompareOptions::conditions`")?;
        // Where a file's own rows hold the voices or conditions, no two share an id. They go by their texts, in order.
        let by_text = first.run.name == second.run.name
            && (first.filter.voices != second.filter.voices && first.run.voice_column().is_some()
                || first.filter.conditions != second.filter.conditions && first.run.condition_column().is_some());
        let [mut first_seen, mut second_seen] = [(); 2].map(|()| HashMap::<String, u64>::new());
        let key = |pair: &Pair, seen: &mut HashMap<String, u64>| {
            let id = match by_text {
                true => format!(
                    "{} {}",
                    seen.entry(pair.text.clone()).and_modify(|count| *count += 1).or_default(),
                    pair.text
                ),
                false => pair.id.clone(),
            };
            let (voice, condition) =
                (pair.voice.clone().filter(|_| by_voice), by_condition.then(|| pair.condition.clone()));
            (id, pair.text_column.clone(), voice, condition)
        };
        let mut comparison = Self {
            names: [first.name(), second.name()],
            pairs: 0,
            unpaired: [0; 2],
            missing: [0; 2],
            scores: Default::default(),
            differences: Default::default(),
            transitions: Default::default(),
            better: 0,
            worse: 0,
            moved: Ranking::new(options.top),
            metric: Metric { norm: Run::norm_for([&first.run, &second.run], options.scoring.norm), unit: options.unit },
            thresholds: options.scoring.thresholds,
        };
        let (mut waiting, mut ratios) = (HashMap::new(), Ratios::default());
        let keep = |pair| {
            waiting.insert(key(&pair, &mut first_seen), pair);
            Ok(())
        };
        // Between two named voices, a recording would be compared with itself, and dilute their difference.
        let recordings = first.filter.voices == second.filter.voices;
        let first_missing = first.each(database, recordings, keep).await?;
        let second_missing = second
            .each(database, recordings, |pair| {
                comparison.add(waiting.remove(&key(&pair, &mut second_seen)), pair, &mut ratios)
            })
            .await?;
        if comparison.pairs == 0 {
            let [first, second] = &comparison.names;
            return Err(Error::Input(format!("the runs {first:?} and {second:?} have no id with a take in both")));
        }
        (comparison.unpaired[0], comparison.missing) = (waiting.len() as u64, [first_missing, second_missing]);
        comparison.differences = ratios.estimate(options.seed);
        Ok(comparison)
    }

    fn add(&mut self, first: Option<Pair>, second: Pair, ratios: &mut Ratios) -> Result<()> {
        let Some(first) = first else {
            self.unpaired[1] += 1;
            return Ok(());
        };
        if first.text != second.text {
            let [a, b] = &self.names;
            return Err(Error::Input(format!(
                "the id {:?} is {:?} in {a:?} but {:?} in {b:?}; only runs of the same texts can be compared",
                first.id, first.text, second.text
            )));
        }
        let (a, b) = (first.score_under(self.metric)?, second.score_under(self.metric)?);
        let (more, characters) = (b.errors as f64 - a.errors as f64, a.ref_chars as f64);
        // Scored again under another normaliser, a reference may have no characters left.
        let change = if a.ref_chars > 0 { more / characters } else { 0.0 };
        ratios.add(&first.text, [more, characters, change, 1.0]);
        self.pairs += 1;
        self.scores[0] += a;
        self.scores[1] += b;
        self.better += u64::from(more < 0.0);
        self.worse += u64::from(more > 0.0);
        self.transitions[self.thresholds.bucket(a) as usize][self.thresholds.bucket(b) as usize] += 1;
        if a != b {
            self.moved.offer(change.abs(), [(first, a), (second, b)]);
        }
        Ok(())
    }

    /// The number of takes that were paired.
    pub fn pairs(&self) -> u64 {
        self.pairs
    }

    /// The second run's corpus CER less the first's, over the paired takes.
    pub fn difference(&self) -> Statistic {
        self.differences[0]
    }

    /// Every figure, with the takes that moved most. `docs/auditing.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let side = |index: usize| json!({ "run": self.names[index], "corpus_cer": self.scores[index].cer(), "unpaired": self.unpaired[index], "failed_or_pending": self.missing[index] });
        let moved = self.moved.iter().map(|takes| {
            let take = |(pair, score): &(Pair, Score)| json!({ "asr_text": pair.asr_text, "cer": score.cer() });
            join([identify(&takes[0].0), json!({ "first": take(&takes[0]), "second": take(&takes[1]) })])
        });
        let [corpus, mean] = self.differences;
        json!({
            "norm": self.metric.norm.to_string(),
            "unit": self.metric.unit.to_string(),
            "pairs": self.pairs,
            "first": side(0),
            "second": side(1),
            "corpus_cer_difference": corpus.value,
            "corpus_cer_difference_interval": corpus.interval,
            "mean_cer_difference": mean.value,
            "mean_cer_difference_interval": mean.interval,
            "better": self.better,
            "worse": self.worse,
            "transitions": buckets(self.transitions.map(buckets)),
            "moved": moved.collect::<Value>(),
        })
    }

    /// Its tables and the takes that moved most, for people.
    pub fn to_report(&self) -> Result<Report> {
        let ([first, second], metric, mut report) = (&self.names, self.metric, Report::default());
        report.note(format!(
            "{} paired. From {first} to {second}, {} got better and {} worse.",
            counted(self.pairs, "take"),
            self.better,
            self.worse
        ));
        for (name, (unpaired, missing)) in self.names.iter().zip(self.unpaired.into_iter().zip(self.missing)) {
            if unpaired + missing > 0 {
                report.warn(format!("Left out of {name}: {unpaired} with no partner, {missing} failed or unfinished."));
            }
        }
        let mut table = Table::new(["", &format!(">{}", metric.unit.rate()), ">95% interval"]);
        self.names
            .iter()
            .zip(self.scores)
            .for_each(|(name, score)| table.row([name.clone(), rate(score.cer()), String::new()]));
        for (name, estimate) in ["corpus difference", "mean difference"].into_iter().zip(self.differences) {
            table.row([name.into(), format!("{:+.4}", estimate.value.unwrap_or(0.0)), interval(estimate)]);
        }
        report.table(format!("{} ({metric})", metric.unit.rate_in_full()), table);

        let mut table =
            Table::new([String::new()].into_iter().chain(Severity::ALL.map(|severity| format!(">{severity}"))));
        for (severity, counts) in Severity::ALL.into_iter().zip(self.transitions) {
            table.row([severity.to_string()].into_iter().chain(counts.map(|count| count.to_string())));
        }
        report.table(format!("Severity, {first} in rows and {second} in columns ({metric})"), table);

        let takes = self.moved.iter().flat_map(|takes| self.names.iter().zip(takes));
        let diffs = takes.map(|(name, (pair, score))| {
            diff(format!("{}  in {name}  {} {}", name_of(pair), metric.unit.rate(), rate(score.cer())), pair, metric)
        });
        report.diffs(format!("Moved most ({metric})"), diffs.collect::<Result<_>>()?);
        Ok(report)
    }
}
