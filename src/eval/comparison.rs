//! Two models on the same questions.

use std::collections::HashMap;

use mishear_base::error::{Error, Result};
use mishear_report::{Figure, Report, Table, counted, rate};
use mishear_text::score::Severity;
use mishear_text::score::stats::Statistic;
use serde_json::{Map, Value, json};

use super::breakdown::Groups;
use super::evaluation::Evaluation;
use super::grades::BOTH;
use super::paired::{Means, Paired, interval, points, put};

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
        let theirs =
            HashMap::<_, _>::from_iter(second.grades.answered.iter().map(|&index| (key(second, index), index)));
        let shared = self.grades.answered.iter().filter_map(|&index| Some((*theirs.get(&key(self, index))?, index)));
        let (shared, selection, seed) = (Vec::from_iter(shared), &self.set.selection, self.set.options.seed);
        // The clean text, the transcript and the drop.
        let paired = |shared: &[(usize, usize)]| {
            let (theirs, ours): (Vec<_>, Vec<_>) = shared.iter().copied().unzip();
            let [[a_clean, a_asr, a_drop], [b_clean, b_asr, b_drop]] =
                [(second, &theirs), (self, &ours)].map(|(model, questions)| {
                    let [clean, asr] = BOTH.map(|grading| model.grades.values(questions, grading));
                    let drop = clean
                        .as_ref()
                        .zip(asr.as_ref())
                        .map(|(clean, asr)| clean.iter().zip(asr).map(|(a, b)| a - b).collect());
                    [clean, asr, drop]
                });
            let [clean, asr] = [[a_clean, b_clean], [a_asr, b_asr]].map(|values| Paired::new(selection, &ours, values));
            [clean, asr, Paired::of_differences(selection, &ours, [a_drop, b_drop])]
        };
        let rows = paired(&shared).map(|paired| (paired.means(seed), paired.p_value(seed)));
        let of_severity = |severity: Severity| {
            let own = shared.iter().copied().filter(|&(_, index)| selection.questions[index].severity == severity);
            (severity.to_string(), paired(&Vec::from_iter(own))[1].means(seed))
        };
        Ok(ModelComparison {
            models: [second.clone(), self.clone()],
            rows,
            severity: Severity::ALL.map(of_severity).into(),
        })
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
        [first, second].into_iter().for_each(|model| model.note_mishaps(&mut report, &model.replies.method));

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
