//! Two runs: take against take where they have the same texts, and how alike their errors are.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::json::{buckets, identify, join};
use super::labels::{diff, marked, name_of};
use super::likeness::Likeness;
use super::ranking::Ranking;
use super::side::Side;
use crate::report::{Report, Table, counted, interval, rate};
use crate::run::Scoring;
use crate::score::stats::{Ratios, Statistic};
use crate::score::{ErrorUnit, Metric, Score, Severity, Thresholds, permutation};
use crate::store::{Database, Filter, Pair, Run};
use crate::util::error::{Error, Result};

/// How to compare two runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The voice to take from the first run, and from the second. By default takes are paired by voice.
    pub voices: Option<[String; 2]>,
    /// The condition to take from the first run, and from the second. By default takes are paired by condition.
    pub conditions: Option<[String; 2]>,
    /// Pair no takes, and only say how alike the errors are, so that the texts may differ. Where a run is simulated and
    /// its takes cannot be paired, this need not be set.
    pub unpaired: bool,
    /// How many of the takes that moved most, and of the shared confusions, to list.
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
        Self {
            voices: None,
            conditions: None,
            unpaired: false,
            top: 5,
            seed: 0,
            scoring: Scoring::default(),
            unit: ErrorUnit::Char,
        }
    }
}

/// Two runs, take against take, and the likeness of their errors. [`Database::compare`] makes one.
pub struct Comparison {
    metric: Metric,
    thresholds: Thresholds,
    top: usize,
    names: [String; 2],
    simulation_notices: [Option<String>; 2],
    /// 0 if they are compared unpaired.
    pairs: u64,
    /// Takes of each side that the other lacks, and takes that failed or are still to make.
    unpaired: [u64; 2],
    missing: [u64; 2],
    likeness: Likeness,
    /// Each side's corpus CER.
    rates: [Statistic; 2],
    p_value: Option<f64>,
    /// The second less the first, in corpus CER and in mean CER.
    differences: [Statistic; 2],
    /// From the first's bucket to the second's.
    transitions: [[u64; 5]; 5],
    better: u64,
    worse: u64,
    moved: Ranking<[(Pair, Score); 2]>,
}

impl Comparison {
    pub(crate) async fn of(database: &Database, first: &str, second: &str, options: &CompareOptions) -> Result<Self> {
        let filter = |index: usize| {
            let own = |both: &Option<[String; 2]>| both.iter().map(|both| both[index].clone()).collect();
            Filter { voices: own(&options.voices), conditions: own(&options.conditions), ..Filter::default() }
        };
        let sides = [Side::new(database, first, filter(0)).await?, Side::new(database, second, filter(1)).await?];
        let norm = Run::norm_for(sides.iter().map(|side| &side.run), options.scoring.norm);
        let empty = || Self {
            metric: Metric { norm, unit: options.unit },
            thresholds: options.scoring.thresholds,
            top: options.top,
            names: sides.each_ref().map(Side::name),
            simulation_notices: sides.each_ref().map(|side| side.run.simulation_notice()),
            pairs: 0,
            unpaired: [0; 2],
            missing: [0; 2],
            likeness: Likeness::default(),
            rates: Default::default(),
            p_value: None,
            differences: Default::default(),
            transitions: Default::default(),
            better: 0,
            worse: 0,
            moved: Ranking::new(options.top),
        };
        if !options.unpaired {
            match empty().paired(database, &sides, options.seed).await {
                Err(Error::Input(_)) if sides.iter().any(|side| side.run.is_simulated()) => {}
                Err(Error::Input(cause)) => {
                    return Err(Error::Input(format!(
                        "{cause}. To see only how alike their errors are, pass `CompareOptions::unpaired`"
                    )));
                }
                result => return Ok(result?.with_rates(options.seed)),
            }
        }
        Ok(empty().unpaired(database, &sides).await?.with_rates(options.seed))
    }

    fn with_rates(self, seed: u64) -> Self {
        Self { rates: self.likeness.0.each_ref().map(|takes| takes.tally.rates(seed)[0]), ..self }
    }

    async fn unpaired(mut self, database: &Database, sides: &[Side; 2]) -> Result<Self> {
        let (metric, thresholds) = (self.metric, self.thresholds);
        for (index, side) in sides.iter().enumerate() {
            let takes = &mut self.likeness.0[index];
            let recordings = sides[0].filter.voices == sides[1].filter.voices;
            self.missing[index] =
                side.each(database, recordings, |pair| takes.add(&pair, metric, thresholds).map(drop)).await?;
            if takes.count() == 0 {
                return Err(Error::Input(format!("the run {:?} has no finished take", side.name())));
            }
        }
        Ok(self)
    }

    /// Fails with [`Error::Input`] if the takes cannot be paired.
    async fn paired(mut self, database: &Database, [first, second]: &[Side; 2], seed: u64) -> Result<Self> {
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
                self.add(waiting.remove(&key(&pair, &mut second_seen)), pair, &mut ratios)
            })
            .await?;
        if self.pairs == 0 {
            let [first, second] = &self.names;
            return Err(Error::Input(format!("the runs {first:?} and {second:?} have no id with a take in both")));
        }
        (self.unpaired[0], self.missing) = (waiting.len() as u64, [first_missing, second_missing]);
        self.differences = ratios.estimate(seed);
        self.p_value = Some(permutation::p_value(ratios.numerators(), seed));
        Ok(self)
    }

    fn add(&mut self, first: Option<Pair>, second: Pair, ratios: &mut Ratios) -> Result<()> {
        let Some(first) = first else {
            self.unpaired[1] += 1;
            return Ok(());
        };
        if first.text != second.text {
            let [a, b] = &self.names;
            return Err(Error::Input(format!(
                "the id {:?} is {:?} in {a:?} but {:?} in {b:?}; only runs of the same texts can be paired",
                first.id, first.text, second.text
            )));
        }
        let a = self.likeness.0[0].add(&first, self.metric, self.thresholds)?;
        let b = self.likeness.0[1].add(&second, self.metric, self.thresholds)?;
        let (more, characters) = (b.errors as f64 - a.errors as f64, a.ref_chars as f64);
        // Scored again under another normaliser, a reference may have no characters left.
        let change = if a.ref_chars > 0 { more / characters } else { 0.0 };
        ratios.add(&first.text, [more, characters, change, 1.0]);
        self.pairs += 1;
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

    /// The second run's corpus CER less the first's, over the paired takes. It has no value if none are paired.
    pub fn difference(&self) -> Statistic {
        self.differences[0]
    }

    /// The corpus CER of the first run and of the second, over the takes that are compared.
    pub fn rates(&self) -> [Statistic; 2] {
        self.rates
    }

    /// How often a difference in corpus CER this large would arise by chance, from a two-sided paired permutation test
    /// over distinct texts. `None` if no takes are paired.
    pub fn p_value(&self) -> Option<f64> {
        self.p_value
    }

    /// Every figure, with the takes that moved most. `docs/auditing.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let side = |index: usize| {
            json!({
                "run": self.names[index], "simulated": self.simulation_notices[index].is_some(),
                "corpus_cer": self.rates[index].value, "corpus_cer_interval": self.rates[index].interval,
                "unpaired": self.unpaired[index], "failed_or_pending": self.missing[index],
            })
        };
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
            "p_value": self.p_value,
            "better": self.better,
            "worse": self.worse,
            "transitions": buckets(self.transitions.map(buckets)),
            "moved": moved.collect::<Value>(),
            "likeness": self.likeness.to_json(self.top),
        })
    }

    /// Its tables and the takes that moved most, for people.
    pub fn to_report(&self) -> Result<Report> {
        let names = [0, 1].map(|index| marked(&self.names[index], self.simulation_notices[index].is_some()));
        let ([first, second], metric, mut report) = (&self.names, self.metric, Report::about(&self.names));
        let [ours, theirs] = self.likeness.0.each_ref().map(|takes| counted(takes.count(), "take"));
        report.note(match self.pairs {
            0 => format!("Not paired: {ours} of {first}, and {theirs} of {second}."),
            _ => {
                format!("{ours} paired. From {first} to {second}, {} got better and {} worse.", self.better, self.worse)
            }
        });
        self.simulation_notices.iter().flatten().for_each(|notice| report.warn(notice));
        for (name, (unpaired, missing)) in self.names.iter().zip(self.unpaired.into_iter().zip(self.missing)) {
            if unpaired + missing > 0 {
                report.warn(format!("Left out of {name}: {unpaired} with no partner, {missing} failed or unfinished."));
            }
        }
        report.table("rate", format!("{} ({metric})", metric.unit.rate_in_full()), self.rate_table(&names));

        let mut table =
            Table::new([String::new()].into_iter().chain(Severity::ALL.map(|severity| format!(">{severity}"))));
        for (severity, counts) in Severity::ALL.into_iter().zip(self.transitions).filter(|_| self.pairs > 0) {
            table.row([severity.to_string()].into_iter().chain(counts.map(|count| count.to_string())));
        }
        report.table("transitions", format!("Severity, {first} in rows and {second} in columns ({metric})"), table);
        self.likeness.add_to(&mut report, &names, metric, self.top);

        let takes = self.moved.iter().flat_map(|takes| self.names.iter().zip(takes));
        let diffs = takes.map(|(name, (pair, score))| {
            diff(format!("{}  in {name}  {} {}", name_of(pair), metric.unit.rate(), rate(score.cer())), pair, metric)
        });
        report.diffs("moved", format!("Moved most ({metric})"), diffs.collect::<Result<_>>()?);
        Ok(report)
    }

    fn rate_table(&self, names: &[String; 2]) -> Table {
        let rate_name = format!(">{}", self.metric.unit.rate());
        let mut table = Table::new(["", &rate_name, ">95% interval"].into_iter().chain(self.p_value.map(|_| ">p")));
        for (name, cer) in names.iter().zip(self.rates) {
            table
                .row([name.clone(), rate(cer.value), interval(cer)].into_iter().chain(self.p_value.map(|_| "".into())));
        }
        if let Some(p_value) = self.p_value {
            let rows = [("corpus difference", rate(Some(p_value))), ("mean difference", String::new())];
            for ((name, p_value), change) in rows.into_iter().zip(self.differences) {
                table.row([name.into(), format!("{:+.4}", change.value.unwrap_or(0.0)), interval(change), p_value]);
            }
        }
        table
    }
}
