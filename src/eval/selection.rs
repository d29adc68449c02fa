//! Turns a run's takes into questions, for any task.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Location, Step};
use mishear_text::score::{Norm, Score, Thresholds};

use super::nesting::{Nesting, Slot, Unit};
use super::notices::Notices;
use super::question::{Question, ShownTake};
use crate::noisy::{Script, Spelling};
use crate::run::Scoring;
use crate::store::{Column, Database, Filter, Matcher, Pair, Run, TakeState};

/// One take of each text, with what its texts are within. `None` is one that is missing.
type Takes = Vec<(Location, Option<Arc<ShownTake>>)>;

pub struct Selection {
    pub run: Run,
    pub norm: Norm,
    spelling: Spelling,
    pub(super) thresholds: Thresholds,
    pub questions: Vec<Question>,
    /// Whether a limit left some out.
    pub(super) is_cut: bool,
    /// Takes that failed or are still to make.
    pub missing: u64,
    /// The positions of the rows that are no question, because all their texts are left as written.
    pub(super) unspoken: Vec<u64>,
    /// Of all the run's questions, whether they were chosen or not.
    pub(super) ids: HashSet<String>,
    /// The columns of voices and of conditions, each with all its values.
    pub(super) variants: [(Column, HashSet<String>); 2],
}

impl Selection {
    /// `visit` sees each question of the run once, whether it is chosen or not.
    pub async fn read(
        database: &Database,
        run: Run,
        unit: Unit<'_>,
        (filter, limit, scoring, script): (&Filter, Option<usize>, Scoring, Script),
        mut visit: impl FnMut(&Slot) + Send,
    ) -> Result<Self> {
        let (matcher, left) = (Matcher::new(filter, &run, true)?, database.rows_left(&run).await?);
        let (nesting, norm) = (Nesting::of(database, &run, unit).await?, Run::norm_for([&run], scoring.norm));
        let mut selection = Self {
            norm,
            spelling: Spelling::of(database, &run, script, norm).await?,
            thresholds: scoring.thresholds,
            questions: Vec::new(),
            is_cut: false,
            missing: 0,
            unspoken: left.iter().filter(|row| matcher.covers_row(row)).map(|row| row.position).collect(),
            ids: HashSet::new(),
            variants: [Column::voice(&run), Column::condition(&run)].map(|column| (column, HashSet::new())),
            run: run.clone(),
        };
        selection.ids.extend(left.iter().flat_map(|row| nesting.slots(&[row])).map(|slot| slot.id));
        let mut add = |states: Vec<TakeState>| {
            let mut rows = Vec::from_iter(states.iter().map(TakeState::pair));
            rows.dedup_by_key(|pair| pair.position);
            let slots = nesting.slots(&rows);
            slots.iter().for_each(&mut visit);
            selection.ids.extend(slots.iter().map(|slot| slot.id.clone()));
            let variants = selection.gather(states, &nesting, unit, &matcher)?;
            variants.iter().for_each(|takes| selection.add(takes, &slots, &matcher));
            Ok(())
        };
        let (mut group, mut states) = (None, Vec::<TakeState>::new());
        let collect = |state: TakeState| {
            let is_new_row = states.last().is_none_or(|last| last.pair().position != state.pair().position);
            if is_new_row && group.replace(nesting.group(state.pair())) != group {
                add(std::mem::take(&mut states))?;
            }
            states.push(state);
            Ok(())
        };
        database.each_take(&run, collect).await?;
        add(states)?;

        if selection.questions.is_empty() {
            let cause = match unit {
                Unit::Item(list) if selection.ids.is_empty() => format!("has no list of questions in {list:?}"),
                _ if selection.missing == 0 => "has no finished take that passes the filter".into(),
                _ => "has no finished take".into(),
            };
            return Err(Error::Input(message!("the run {:?} {cause}", run.name)));
        }
        selection.is_cut = limit.is_some_and(|limit| limit < selection.questions.len());
        selection.questions.truncate(limit.unwrap_or(usize::MAX));
        Ok(selection)
    }

    /// The first takes of all the group's texts go together, then the second, and so on.
    fn gather(
        &mut self,
        states: Vec<TakeState>,
        nesting: &Nesting,
        unit: Unit,
        matcher: &Matcher,
    ) -> Result<Vec<Takes>> {
        let (mut variants, mut text, mut number) = (Vec::<Takes>::new(), None, 0);
        for state in states {
            let pair = state.pair();
            if text.replace((pair.position, pair.text_column.clone())) != text && !matches!(unit, Unit::Take) {
                number = 0;
            }
            number += 1;
            variants.resize_with(variants.len().max(number), Vec::new);
            let severity = self.thresholds.bucket(pair.score);
            self.variants.iter_mut().for_each(|(column, names)| names.extend([column.value(pair, severity)]));
            if matcher.covers(pair) {
                let (place, row) = (nesting.place_of_texts(pair), nesting.row(pair));
                let take = match state {
                    TakeState::Done(pair) => {
                        Some(Pair { score: pair.score_under(self.norm)?, norm: self.norm, ..pair })
                    }
                    _ => None,
                };
                self.missing += u64::from(take.is_none());
                variants[number - 1].push((place, take.map(|pair| Arc::new(ShownTake::new(pair, self.spelling, row)))));
            }
        }
        Ok(variants)
    }

    /// A question has the takes within it, and those around it that are in no other item of a list that it is in.
    fn add(&mut self, takes: &Takes, slots: &[Slot], matcher: &Matcher) {
        let ways = HashSet::<_>::from_iter(slots.iter().flat_map(|slot| prefixes(&slot.place)));
        let mut by_place = HashMap::<_, Vec<_>>::new();
        for (index, (place, _)) in takes.iter().enumerate() {
            let shared = prefixes(place).rfind(|prefix| ways.contains(prefix)).unwrap_or_default();
            if !matches!(place.0.get(shared.len()), Some(Step::Index(_))) {
                by_place.entry(shared).or_default().push(index);
            }
        }
        for Slot { id, place, levels } in slots {
            let mut own = Vec::from_iter(prefixes(place).filter_map(|prefix| by_place.get(prefix)).flatten());
            own.sort_unstable();
            let Some(takes) = own.into_iter().map(|&index| takes[index].1.clone()).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let mut score = Score::default();
            takes.iter().for_each(|take| score += take.score);
            if takes.iter().any(|take| matcher.accepts(take, score, self.thresholds)) {
                let (id, place, levels, severity) =
                    (id.clone(), place.clone(), levels.clone(), self.thresholds.bucket(score));
                self.questions.push(Question { id, place, levels, takes, score, severity });
            }
        }
    }

    pub fn notices(&self) -> Notices {
        Notices { simulation: self.run.simulation_notice(), missing: self.missing, misspoken: self.misspoken() }
    }

    /// The questions with a take that its voice spoke badly.
    pub(super) fn misspoken(&self) -> usize {
        let is_misspoken =
            |take: &Arc<ShownTake>| self.norm.leaves_out(&take.text, &take.flags, self.run.settings.norm);
        self.questions.iter().filter(|question| question.takes.iter().any(is_misspoken)).count()
    }
}

fn prefixes(place: &Location) -> impl DoubleEndedIterator<Item = &[Step]> {
    (0..=place.0.len()).map(|depth| &place.0[..depth])
}
