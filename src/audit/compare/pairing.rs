//! Reading two runs, and setting each take against its partner.

use std::collections::HashMap;

use mishear_base::Remedy;
use mishear_base::Remedy::{CompareConditions, CompareUnpaired, CompareVoices};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::score::permutation;
use mishear_text::score::stats::Rates;

use super::comparison::Comparison;
use super::options::CompareOptions;
use super::side::ComparedRun;
use super::totals::Totals;
use crate::audit::likeness::{Judged, Likeness, Samples};
use crate::audit::ranking::Ranking;
use crate::audit::selection::is_misspoken;
use crate::store::{Database, Filter, Pair, Run};

impl Comparison {
    pub(crate) async fn of(database: &Database, first: &str, second: &str, options: &CompareOptions) -> Result<Self> {
        let filter = |index: usize| {
            let own = |both: &Option<[String; 2]>| both.iter().map(|both| both[index].clone()).collect();
            Filter { voices: own(&options.voices), conditions: own(&options.conditions), ..Filter::default() }
        };
        let sides =
            [ComparedRun::new(database, first, filter(0)).await?, ComparedRun::new(database, second, filter(1)).await?];
        let metric = Run::metric_for(sides.iter().map(|side| &side.run), options.scoring.norm, options.unit)?;
        let empty = || Self {
            metric,
            thresholds: options.scoring.thresholds,
            top: options.top,
            names: sides.each_ref().map(ComparedRun::name),
            simulation_notices: sides.each_ref().map(|side| side.run.simulation_notice()),
            pairs: 0,
            unpaired: [0; 2],
            missing: [0; 2],
            misspoken: [0; 2],
            totals: sides
                .each_ref()
                .map(|side| Totals { shares_clauses: side.run.settings.reuses_clauses(), ..Totals::default() }),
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
                    return Err(Error::Input(message!(
                        "{cause}. To see only how alike their errors are, pass {CompareUnpaired}"
                    )));
                }
                result => return result?.with_rates(options.seed),
            }
        }
        empty().unpaired(database, &sides, options.seed).await?.with_rates(options.seed)
    }

    fn with_rates(self, seed: u64) -> Result<Self> {
        self.totals.iter().try_for_each(|takes| takes.spacing.check(self.metric.unit))?;
        Ok(Self { rates: self.totals.each_ref().map(|takes| takes.tally.rates(seed)[0]), ..self })
    }

    async fn unpaired(mut self, database: &Database, sides: &[ComparedRun; 2], seed: u64) -> Result<Self> {
        let (metric, thresholds, mut samples) = (self.metric, self.thresholds, Samples::default());
        for (index, side) in sides.iter().enumerate() {
            let takes = &mut self.totals[index];
            let recordings = sides[0].filter.voices == sides[1].filter.voices;
            let add = |pair: Pair| {
                if is_misspoken(&pair, metric) {
                    self.misspoken[index] += 1;
                    return Ok(());
                }
                let take = Judged::new(&pair, metric, thresholds)?;
                takes.add(&take, metric.unit, takes.shares_clauses);
                samples.add(index, take);
                Ok(())
            };
            self.missing[index] = side.each(database, recordings, add).await?;
            if takes.tally.takes == 0 {
                return Err(Error::Input(message!("the run {:?} has no scored take", side.name())));
            }
        }
        Ok(Self { likeness: samples.likeness(seed), ..self })
    }

    /// Fails with [`Error::Input`] if the takes cannot be paired.
    async fn paired(mut self, database: &Database, [first, second]: &[ComparedRun; 2], seed: u64) -> Result<Self> {
        let (ours, theirs) = (first.variants(), second.variants());
        let pair_by = |index: usize, what: &str, option: Remedy| match (&ours[index], &theirs[index]) {
            (ours, theirs) if ours.len().max(theirs.len()) <= 1 => Ok(false),
            (ours, theirs) if ours == theirs => Ok(true),
            (ours, theirs) => Err(Error::Input(message!(
                "takes in the {what}s {ours:?} cannot be paired with {theirs:?}; choose with {option}"
            ))),
        };
        let by_voice = pair_by(0, "voice", CompareVoices)?;
        let by_condition = pair_by(1, "condition", CompareConditions)?;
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
        let (mut waiting, mut rates, mut samples) = (HashMap::new(), Rates::default(), Samples::default());
        let keep = |pair| {
            waiting.insert(key(&pair, &mut first_seen), pair);
            Ok(())
        };
        // Between two named voices, a recording would be compared with itself, and dilute their difference.
        let recordings = first.filter.voices == second.filter.voices;
        let first_missing = first.each(database, recordings, keep).await?;
        let second_missing = second
            .each(database, recordings, |pair| {
                self.add(waiting.remove(&key(&pair, &mut second_seen)), pair, &mut rates, &mut samples)
            })
            .await?;
        if self.pairs == 0 {
            let [first, second] = &self.names;
            return Err(Error::Input(message!(
                "the runs {first:?} and {second:?} have no id with a scored take in both"
            )));
        }
        (self.unpaired[0], self.missing) = (waiting.len() as u64, [first_missing, second_missing]);
        self.differences = rates.estimate(f64::NEG_INFINITY, seed);
        self.p_value = Some(permutation::p_value(&rates.corpus, 1.0, seed));
        Ok(Self { likeness: samples.likeness(seed), ..self })
    }

    fn add(&mut self, first: Option<Pair>, second: Pair, rates: &mut Rates, samples: &mut Samples) -> Result<()> {
        let Some(first) = first else {
            self.unpaired[1] += 1;
            return Ok(());
        };
        if first.text != second.text {
            let [a, b] = &self.names;
            return Err(Error::Input(message!(
                "the id {:?} is {:?} in {a:?} but {:?} in {b:?}; only runs of the same texts can be paired",
                first.id,
                first.text,
                second.text
            )));
        }
        let are_misspoken = [&first, &second].map(|pair| is_misspoken(pair, self.metric));
        if are_misspoken.contains(&true) {
            self.misspoken = [0, 1].map(|side| self.misspoken[side] + u64::from(are_misspoken[side]));
            return Ok(());
        }
        let by_clause = self.totals.iter().any(|takes| takes.shares_clauses);
        let [ours, theirs] = [&first, &second].map(|pair| Judged::new(pair, self.metric, self.thresholds));
        let (ours, theirs) = (ours?, theirs?);
        let (a, before) = (ours.score, self.totals[0].add(&ours, self.metric.unit, by_clause));
        let (b, after) = (theirs.score, self.totals[1].add(&theirs, self.metric.unit, by_clause));
        samples.add_pair(ours, theirs);
        let more = b.errors as f64 - a.errors as f64;
        rates.add(&first.text, more, a.ref_chars, &after.less(&before));
        self.pairs += 1;
        self.better += u64::from(more < 0.0);
        self.worse += u64::from(more > 0.0);
        self.transitions[self.thresholds.bucket(a) as usize][self.thresholds.bucket(b) as usize] += 1;
        if a != b {
            self.moved.offer(more.abs() / a.ref_chars.max(1) as f64, [(first, a), (second, b)]);
        }
        Ok(())
    }
}
