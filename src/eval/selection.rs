//! Turns a run's takes into questions, for any task.

use std::collections::HashSet;
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::Location;
use mishear_report::{Report, counted};
use mishear_text::score::{Norm, Score, Thresholds};
use serde_json::Value;

use super::question::{Question, as_text, row_of};
use crate::run::Scoring;
use crate::store::{Column, Database, Filter, Matcher, Pair, Run, TakeState};

const ID_KEYS: [&str; 4] = ["id", "qid", "query_id", "question_id"];

/// What one question is made of.
#[derive(Clone, Copy)]
pub enum Unit<'a> {
    Take,
    /// A row, with one take of each of its texts.
    Row,
    /// An item of the list in this column, with its row.
    Item(&'a str),
}

/// A question's id, and its place if it is an item of a list.
pub type Slot = (String, Option<Location>);

pub struct Selection {
    pub run: Run,
    pub norm: Norm,
    pub(super) thresholds: Thresholds,
    pub questions: Vec<Question>,
    /// Whether a limit left some out.
    pub(super) is_cut: bool,
    /// Takes that failed or are still to make.
    pub missing: u64,
    /// Rows that are no question, because all their texts are left as written.
    pub(super) unspoken: usize,
    /// Of all the run's questions, whether they were chosen or not.
    pub(super) ids: HashSet<String>,
    /// The columns of voices and of conditions, each with all its values.
    pub(super) variants: [(Column, HashSet<String>); 2],
}

impl Selection {
    /// `visit` sees each question of the run once, whether it is chosen or not, with its row.
    pub async fn read(
        database: &Database,
        run: &str,
        unit: Unit<'_>,
        (filter, limit, scoring): (&Filter, Option<usize>, Scoring),
        mut visit: impl FnMut(&Run, &Pair, &Slot) + Send,
    ) -> Result<Self> {
        let run = database.run(Some(run)).await?;
        let (matcher, left) = (Matcher::new(filter, &run, true)?, database.rows_left(&run).await?);
        let mut selection = Self {
            norm: Run::norm_for([&run], scoring.norm),
            thresholds: scoring.thresholds,
            questions: Vec::new(),
            is_cut: false,
            missing: 0,
            unspoken: left.iter().filter(|row| matcher.covers_row(row)).count(),
            ids: HashSet::new(),
            variants: [Column::voice(&run), Column::condition(&run)].map(|column| (column, HashSet::new())),
            run: run.clone(),
        };
        selection.ids.extend(left.iter().flat_map(|row| slots(&run, row, unit)).map(|(id, _)| id));
        let mut add = |row: Vec<TakeState>| {
            let Some(first) = row.first().map(TakeState::pair) else { return Ok(()) };
            let slots = slots(&run, first, unit);
            slots.iter().for_each(|slot| visit(&run, first, slot));
            selection.add_row(row, &slots, unit, &matcher)
        };
        let mut row = Vec::<TakeState>::new();
        let collect = |state: TakeState| {
            if row.last().is_some_and(|last| last.pair().position != state.pair().position) {
                add(std::mem::take(&mut row))?;
            }
            row.push(state);
            Ok(())
        };
        database.each_take(&run, collect).await?;
        add(row)?;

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

    fn add_row(&mut self, row: Vec<TakeState>, slots: &[Slot], unit: Unit, matcher: &Matcher) -> Result<()> {
        self.ids.extend(slots.iter().map(|(id, _)| id.clone()));
        // The first takes of all the row's texts go together, then the second, and so on. `None` is one that is missing.
        let (mut groups, mut text, mut number) = (Vec::<Vec<(Location, Option<Arc<Pair>>)>>::new(), None, 0);
        for state in row {
            let pair = state.pair();
            if !matches!(unit, Unit::Take) && text != pair.text_column {
                (text, number) = (pair.text_column.clone(), 0);
            }
            number += 1;
            groups.resize_with(groups.len().max(number), Vec::new);
            let severity = self.thresholds.bucket(pair.score);
            self.variants.iter_mut().for_each(|(column, names)| names.extend([column.value(pair, severity)]));
            if matcher.covers(pair) {
                let location = self.run.corpus.layout.location(pair.text_column.as_deref());
                let take = match state {
                    TakeState::Done(pair) => {
                        Some(Pair { score: pair.score_under(self.norm)?, norm: self.norm, ..pair })
                    }
                    _ => None,
                };
                self.missing += u64::from(take.is_none());
                groups[number - 1].push((location, take.map(Arc::new)));
            }
        }
        for (group, (id, place)) in groups.iter().flat_map(|group| slots.iter().map(move |slot| (group, slot))) {
            let own = group.iter().filter(|(text, _)| place.as_ref().is_none_or(|place| !is_of_another(text, place)));
            let Some(takes) = own.map(|(_, take)| take.clone()).collect::<Option<Vec<_>>>() else { continue };
            let mut score = Score::default();
            takes.iter().for_each(|take| score += take.score);
            if takes.iter().any(|take| matcher.accepts(take, score, self.thresholds)) {
                let severity = self.thresholds.bucket(score);
                self.questions.push(Question { id: id.clone(), place: place.clone(), takes, score, severity });
            }
        }
        Ok(())
    }

    pub fn notices(&self) -> Notices {
        Notices { simulation: self.run.simulation_notice(), missing: self.missing, misspoken: self.misspoken() }
    }

    /// The questions with a take that its voice spoke badly.
    pub(super) fn misspoken(&self) -> usize {
        let is_misspoken = |take: &Arc<Pair>| self.norm.leaves_out(&take.text, &take.flags, self.run.settings.norm);
        self.questions.iter().filter(|question| question.takes.iter().any(is_misspoken)).count()
    }
}

/// What a reader of any figure must be told.
pub struct Notices {
    pub simulation: Option<String>,
    /// Takes that failed or are still to make.
    pub missing: u64,
    misspoken: usize,
}

impl Notices {
    /// `failed` prompts have no reply.
    pub fn add_to(&self, report: &mut Report, failed: u64) {
        if let Some(notice) = &self.simulation {
            report.warn(notice);
        }
        if self.missing + failed > 0 {
            let (takes, questions) = (counted(self.missing, "take"), counted(failed, "question"));
            report.warn(format!("INCOMPLETE: {takes} failed or unfinished, and {questions} with no reply"));
        }
        if self.misspoken > 0 {
            report.warn(format!(
                "MISSPOKEN: the voice left out part of the text in {}, whose transcripts are judged like the others",
                counted(self.misspoken, "question")
            ));
        }
    }
}

fn slots(run: &Run, take: &Pair, unit: Unit) -> Vec<Slot> {
    let Unit::Item(name) = unit else { return vec![(take.id.clone(), None)] };
    let list = Location::default().key(run.corpus.layout.column(name).map_or(name, String::as_str));
    let row = row_of(take).unwrap_or_default();
    let slot = |(index, item): (usize, &Value)| {
        let id = ID_KEYS.iter().find_map(|key| item.get(key)).map(as_text);
        (id.unwrap_or_else(|| format!("{}#{}", take.id, index + 1)), Some(list.index(index)))
    };
    list.get(&row).and_then(Value::as_array).into_iter().flatten().enumerate().map(slot).collect()
}

/// Whether a text is in the same list as the question at `place`, but in another item.
fn is_of_another(text: &Location, place: &Location) -> bool {
    text.0.first() == place.0.first() && !text.0.starts_with(&place.0)
}
