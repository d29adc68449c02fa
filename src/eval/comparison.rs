//! Two models on the same questions.

use std::collections::HashMap;

use mishear_base::error::{Error, Result};
use mishear_report::{Figure, Report, Table, counted, rate};
use mishear_text::score::stats::Statistic;
use serde_json::{Map, Value, json};

use super::breakdown::{Groups, Scored, by_severity};
use super::evaluation::Evaluation;
use super::paired::{Means, Paired, interval, points, put};
use super::side::Side;

/// Each row's name in tables and in JSON.
const ROWS: [(&str, &str); 3] = [("clean", "clean_accuracy"), ("ASR", "asr_accuracy"), ("drop", "drop")];

/// Two models, on the questions that both answered. Differences are the second's figures less the first's.
pub struct ModelComparison {
    /// Here and in each pair of means, the second model comes first.
    models: [Evaluation; 2],
    /// By [`ROWS`], each with its p-value.
    rows: [(Means, Option<f64>); 3],
    /// On the transcripts.
    severity: Groups,
}

impl Evaluation {
    /// Sets another model beside this one. Both must be of one run, with the same labels and metric.
    pub fn compare(&self, second: &Self) -> Result<ModelComparison> {
        let basis = |Self { set, .. }: &Self| {
            let run = &set.selection.run;
            (run.name.clone(), run.corpus.sha256.clone(), set.options.label_column.clone(), set.grader.metric)
        };
        if basis(self) != basis(second) {
            return Err(Error::Input("two models can be compared only on one run, label column and metric".into()));
        }
        let key = |evaluation: &Self, index: usize| {
            let question = &evaluation.set.selection.questions[index];
            (question.takes[0].position, question.place.clone(), evaluation.set.identify(index))
        };
        let theirs = HashMap::<_, _>::from_iter(second.answered().map(|(index, scores)| (key(second, index), scores)));
        let shares_clauses = self.set.selection.run.settings.reuses_clauses();
        let (mut rows, mut on_asr) = (ROWS.map(|_| Paired::new(shares_clauses)), Vec::<Scored>::new());
        for (index, ours) in self.answered() {
            let Some(&theirs) = theirs.get(&key(self, index)) else { continue };
            let question = &self.set.selection.questions[index];
            let [a, b] =
                [theirs, ours].map(|[clean, asr]| [clean, asr, clean.zip(asr).map(|(clean, asr)| clean - asr)]);
            rows.iter_mut().enumerate().for_each(|(row, paired)| paired.add(&question.spoken(), [a[row], b[row]]));
            on_asr.push((question, [a[1], b[1]]));
        }
        let seed = self.set.options.seed;
        let rows = rows.map(|paired| (paired.means(seed), paired.p_value(seed)));
        Ok(ModelComparison { models: [second.clone(), self.clone()], rows, severity: by_severity(&on_asr, &self.set) })
    }
}

impl ModelComparison {
    /// The difference in accuracy on the transcripts, with a paired interval.
    pub fn difference(&self) -> Statistic {
        self.rows[1].0.difference
    }

    /// Every figure, and in `models` those of each model alone.
    pub fn to_json(&self) -> Value {
        let pair = |means: &Means| {
            let mut json = json!({ "first": means.each[1].value, "second": means.each[0].value });
            put(&mut json, "difference", means.difference);
            json
        };
        let mut json = json!({ "run": self.models[0].run(), "questions": self.rows[0].0.questions });
        for ((_, name), (means, p_value)) in ROWS.into_iter().zip(&self.rows) {
            json[name] = pair(means);
            json[name]["p_value"] = json!(p_value);
        }
        json["by_severity"] =
            Map::from_iter(self.severity.iter().map(|(name, means)| (name.clone(), pair(means)))).into();
        json["models"] = self.models.iter().rev().map(|model| model.to_json()).collect();
        json
    }

    /// Its tables: `models` and `severity`.
    pub fn to_report(&self) -> Report {
        let [second, first] = &self.models;
        let mut report = Report::about([first.run(), "models"]);
        report.note(format!(
            "Run {}: {} that both models answered",
            first.run(),
            counted(self.rows[0].0.questions, "question")
        ));
        first.set.selection.notices().add_to(&mut report, first.failed() + second.failed());
        let names = [first, second].map(|model| format!(">{}", model.replies.method));
        let headings = |first: &'static str| [first, &names[0], &names[1], ">difference", ">95% interval"];
        let cells = |name: &str, Means { each, difference, .. }: &Means| {
            [name.into(), points(each[1].value), points(each[0].value), points(difference.value), interval(*difference)]
        };

        let mut table = Table::new(headings("text").into_iter().chain([">p"]));
        for ((name, _), (means, p_value)) in ROWS.into_iter().zip(&self.rows) {
            table.row(cells(name, means).into_iter().chain([rate(*p_value)]));
        }
        report.table("models", first.title(" of two models"), table);
        report.note("A difference is the second model's figure less the first's.");
        for model in [first, second] {
            let counts = Side::BOTH.into_iter().filter_map(|side| model.mishaps(side));
            let (unparsable, refused) =
                counts.fold((0, 0), |sum, counts| (sum.0 + counts.unparsable, sum.1 + counts.refusals));
            if unparsable + refused > 0 {
                let name = &model.replies.method;
                report.note(format!(
                    "Of the replies of {name}, {unparsable} unparsable and {refused} refused count as wrong."
                ));
            }
        }

        let mut table = Table::new(headings("severity"));
        self.severity.iter().for_each(|(name, means)| table.row(cells(name, means)));
        report.table(
            "severity",
            first.title(&format!(" on transcripts by severity ({})", first.set.selection.norm)),
            table,
        );
        report
    }

    /// Its chart, `accuracy-models`: both models on the transcripts, by severity.
    pub fn to_figures(&self) -> Result<Vec<Figure>> {
        let [second, first] = &self.models;
        let swap =
            |(name, means): &(String, Means)| (name.clone(), Means { each: [means.each[1], means.each[0]], ..*means });
        let names = [first, second].map(|model| model.replies.method.as_str());
        first.severity_figure("accuracy-models", names, &self.severity.iter().map(swap).collect()).map(Vec::from_iter)
    }
}
