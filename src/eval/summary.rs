//! Any number of runs and models in one table.

use mishear_base::error::Result;
use mishear_report::{Chart, Figure, Marks, Report, Table, rate};
use mishear_text::score::stats::Statistic;
use serde_json::{Value, json};

use super::evaluation::Evaluation;
use super::paired::{interval, points};
use super::side::Side;
use crate::audit::marked;

/// Evaluations side by side, a row each. Unlike in a [`ModelComparison`](super::ModelComparison), each is of its own questions.
pub struct Summary(Vec<Evaluation>);

impl Summary {
    /// The name of its chart.
    pub const FIGURE: &str = "accuracy-runs";

    /// They are shown in this order.
    pub fn new(evaluations: impl IntoIterator<Item = Evaluation>) -> Self {
        Self(evaluations.into_iter().collect())
    }

    /// In `evaluations`, each one's own JSON.
    pub fn to_json(&self) -> Value {
        json!({ "evaluations": Value::from_iter(self.0.iter().map(Evaluation::to_json)) })
    }

    /// What all of them measure, if that is one thing.
    fn measure(&self) -> Option<&'static str> {
        let mut titles = self.0.iter().map(|each| each.set.grader.metric.title());
        titles.next().filter(|first| titles.all(|other| other == *first))
    }

    /// Its table, `results`.
    pub fn to_report(&self) -> Report {
        type Part = fn(&Evaluation) -> Statistic;
        let parts: [(&str, Part); 3] = [
            (">from form", |each| each.form.difference),
            (">from mishearing", |each| each.mishearing.difference),
            (">drop by carried spans", |each| each.carried.difference),
        ];
        let parts =
            Vec::from_iter(parts.into_iter().filter(|(_, part)| self.0.iter().any(|each| part(each).value.is_some())));
        let names_metrics = self.measure().is_none();
        let headings = ["run", "model"].into_iter().chain(names_metrics.then_some("metric"));
        let headings = headings.chain([">questions", ">clean", ">ASR", ">drop", ">95% interval of the drop", ">p"]);
        let mut table = Table::new(headings.chain(parts.iter().map(|(heading, _)| *heading)));
        for each in &self.0 {
            let names = [run_name(each), each.replies.method.clone()].into_iter();
            let figures = [each.accuracy(Side::Clean), each.accuracy(Side::Asr), each.accuracy_drop()];
            table.row(
                (names.chain(names_metrics.then(|| each.set.grader.metric.to_string())))
                    .chain([each.total.questions.to_string()])
                    .chain(figures.map(|figure| points(figure.value)))
                    .chain([interval(each.accuracy_drop()), rate(each.p_value)])
                    .chain(parts.iter().map(|(_, part)| points(part(each).value))),
            );
        }
        let mut report = Report::about(self.0.first().map(Evaluation::run).into_iter().chain(["summary"]));
        report.table("results", format!("{} (%) by run and model", self.measure().unwrap_or("Scores")), table);
        for each in &self.0 {
            let name = format!("{} on {}", each.replies.method, each.run());
            if each.set.selection.missing + each.failed() > 0 {
                report.warn(format!("INCOMPLETE: {name} lacks takes or replies, and those questions are left out"));
            }
            each.note_mishaps(&mut report, &name);
        }
        report
    }

    /// Its chart: each one's figure on the transcripts.
    pub fn to_figures(&self) -> Result<Vec<Figure>> {
        let has_one_model = self.0.windows(2).all(|pair| pair[0].replies.method == pair[1].replies.method);
        let name = |each: &Evaluation| {
            if has_one_model { run_name(each) } else { format!("{}, {}", run_name(each), each.replies.method) }
        };
        let bars = self.0.iter().map(|each| (name(each), each.accuracy(Side::Asr).in_percent()));
        let marks = Marks::rows("result", bars.filter(|(_, figure)| figure.value.is_some()).collect());
        let axes = [format!("{} on transcripts (%)", self.measure().unwrap_or("Score")), String::new()];
        let is_incomplete = self.0.iter().any(|each| each.set.selection.missing + each.failed() > 0);
        let notice = if is_incomplete { "incomplete".into() } else { String::new() };
        marks.map(|marks| Chart { notice, axes, marks }.to_figure(Self::FIGURE)).into_iter().collect()
    }
}

fn run_name(evaluation: &Evaluation) -> String {
    let only = evaluation.set.chosen().map(|chosen| format!(", only {chosen}")).unwrap_or_default();
    marked(&format!("{}{only}", evaluation.run()), evaluation.set.selection.run.is_simulated())
}
