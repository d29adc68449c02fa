//! The error rate of a model that corrects transcripts, beside that of what it was given.

use mishear_base::error::Result;
use mishear_report::{Table, interval, rate};
use mishear_text::score::Score;
use mishear_text::score::stats::{Ratio, Statistic};
use serde_json::{Value, json};

use super::grades::{Grades, Grading};
use super::paired::put;
use super::questions::Labelled;
use super::side::Side;

/// Each figure's field in JSON, and its name in a table.
const FIGURES: [(&str, &str); 5] = [
    ("transcripts", "transcripts, uncorrected"),
    ("asr", "answers on the transcripts"),
    ("change", "change"),
    ("oracle", "best of the alternatives"),
    ("clean", "answers on the clean text"),
];

/// In the order of [`FIGURES`].
pub struct Correction([Statistic; 5]);

impl Correction {
    pub fn of(set: &Labelled, grades: &Grades) -> Result<Self> {
        let mut ratios: [Ratio; 5] = Default::default();
        for &index in &grades.answered {
            let question = &set.selection.questions[index];
            let score = |text: &str| Score::of(&set.labels[index][0], text, set.selection.norm);
            let answer = |side| grades.get(index, Grading::Of(side)).map(|grade| score(&grade.answer)).transpose();
            let (before, after) = (score(&question.texts(set.layout(), Side::Asr)?.join("\n"))?, answer(Side::Asr)?);
            let listed =
                question.only_take().into_iter().flat_map(|take| &take.alternatives).map(|each| score(&each.text));
            let oracle = listed.collect::<Result<Vec<_>>>()?.into_iter().min_by_key(|score| score.errors);
            let sums = |score: Option<Score>| score.map(|score| [score.errors, score.ref_chars].map(|sum| sum as f64));
            let change = sums(after).map(|[errors, length]| [errors - before.errors as f64, length]);
            let all = [sums(Some(before)), sums(after), change, sums(oracle), sums(answer(Side::Clean)?)];
            for (ratio, sums) in ratios.iter_mut().zip(all) {
                sums.into_iter().for_each(|sums| ratio.add(&question.spoken(), sums, 1.0, []));
            }
        }
        let least = |figure: usize| if FIGURES[figure].0 == "change" { f64::NEG_INFINITY } else { 0.0 };
        Ok(Self(std::array::from_fn(|figure| {
            ratios[figure].estimate([least(figure), f64::INFINITY], set.options.seed)
        })))
    }

    pub fn to_table(&self, rate_name: &str) -> Table {
        let mut table = Table::new(["text", &format!(">corpus {rate_name}"), ">95% interval"]);
        for ((_, name), figure) in FIGURES.into_iter().zip(self.0).filter(|(_, figure)| figure.value.is_some()) {
            table.row([name.into(), rate(figure.value), interval(figure)]);
        }
        table
    }

    pub fn to_json(&self) -> Value {
        let mut json = json!({});
        FIGURES.into_iter().zip(self.0).for_each(|((name, _), figure)| put(&mut json, name, figure));
        json
    }
}
