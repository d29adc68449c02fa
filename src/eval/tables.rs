//! An evaluation for people.

use console::truncate_str;
use mishear_audio::conditions::CLEAN;
use mishear_base::error::Result;
use mishear_report::{Diff, Report, Table, counted, rate};

use super::breakdown::Groups;
use super::evaluation::Evaluation;
use super::grades::Grading;
use super::grading::Grade;
use super::mishaps::Mishaps;
use super::options::Metric;
use super::paired::{interval, points};
use super::reading::ReplyKind;
use super::side::Side;
use crate::audit::{diff, marked};

/// In Latin letters.
const LONGEST_ANSWER: usize = 30;

impl Evaluation {
    /// Its tables: `cer`, `accuracy`, `replies`, `severity`, `conditions`, `causes`, `by` and `flipped`.
    pub fn to_report(&self) -> Result<Report> {
        let (selection, mut report) = (&self.set.selection, Report::about([self.run(), "eval"]));
        let questions = counted(self.total.questions, "question");
        report.note(format!("Run {}: {questions}, answered by {}", self.run(), self.replies.method));
        selection.notices().add_to(&mut report, self.failed());
        if !selection.unspoken.is_empty() {
            report.warn(format!("Left out: {} with no spoken text", counted(selection.unspoken.len(), "row")));
        }
        if let Some(correction) = &self.correction {
            let rate_name = selection.norm.unit().rate();
            let title = format!("{rate_name} after correction by {} ({})", self.replies.method, selection.norm);
            report.table("cer", self.qualified(&title), correction.to_table(rate_name));
        }
        self.add_accuracy(&mut report);
        self.add_replies(&mut report);

        let norm = selection.norm;
        self.add_groups(&mut report, "severity", ["severity", &format!(" ({norm})")], &self.breakdown.severity);
        if self.breakdown.condition.len() > 1 {
            self.add_groups(&mut report, "conditions", ["condition", ""], &self.breakdown.condition);
        }
        if self.breakdown.cause.len() > 1 {
            self.add_groups(&mut report, "causes", ["cause", " of error"], &self.breakdown.cause);
            report.note("A question with errors of several causes is under each.");
        }
        self.add_groups(&mut report, "by", [&self.by_name(), ""], &self.breakdown.by);
        self.add_flipped(&mut report)?;
        Ok(report)
    }

    pub(super) fn by_name(&self) -> String {
        Vec::from_iter(self.set.by.iter().map(|(name, _)| name.as_str())).join(", ")
    }

    /// A table is often shown alone, so its title says what is measured, on which questions, and whether the noise is simulated.
    pub(super) fn title(&self, rest: &str) -> String {
        self.qualified(&format!("{} (%){rest}", self.set.grader.metric.title()))
    }

    fn qualified(&self, title: &str) -> String {
        let only = self.set.chosen().map(|chosen| format!(", only {chosen}")).unwrap_or_default();
        marked(&format!("{title}{only}"), self.set.selection.run.is_simulated())
    }

    fn add_accuracy(&self, report: &mut Report) {
        let has_f1 = !matches!(self.set.grader.metric, Metric::Exact | Metric::Choice);
        let mut table = Table::new(["text", ">%", ">95% interval"].into_iter().chain(has_f1.then_some(">exact match")));
        let [clean, asr, control] = Side::ALL.map(|side| self.grades.exact_match(Grading::Of(side)));
        let carried = self.grades.exact_match(Grading::Carried);
        let less = |first: Option<f64>, second: Option<f64>| Some(first? - second?);
        let rows = [
            ("clean", self.accuracy(Side::Clean), clean),
            ("control", self.accuracy(Side::Control), control),
            ("ASR", self.accuracy(Side::Asr), asr),
            ("drop", self.accuracy_drop(), less(clean, asr)),
            ("drop from form", self.form.difference, less(clean, control)),
            ("drop from mishearing", self.mishearing.difference, less(control, asr)),
            ("ASR, by carried spans", self.carried_accuracy(), carried),
            ("drop, by carried spans", self.carried.difference, less(clean, carried)),
        ];
        for (name, figure, exact) in rows.into_iter().filter(|(_, figure, _)| figure.value.is_some()) {
            table.row(
                [name.into(), points(figure.value), interval(figure)].into_iter().chain(has_f1.then(|| points(exact))),
            );
        }
        report.table("accuracy", self.title(&format!(" of {}", self.replies.method)), table);
        if control.is_some() {
            report.note("The control has the transcript's punctuation, script and numerals, and none of its errors.");
        }
        if carried.is_some() {
            report.note("By carried spans, an answer is held against what was heard in its label's place.");
        }
        if self.p_value.is_some() {
            let flipped = self.flipped();
            let worse = flipped.iter().filter(|(_, [clean, asr])| asr.score < clean.score).count();
            let (better, p) = (flipped.len() - worse, rate(self.p_value));
            report.note(format!(
                "On the transcripts, {} got worse and {better} better (p = {p}).",
                counted(worse, "answer")
            ));
        }
    }

    fn add_replies(&self, report: &mut Report) {
        let sides = Vec::from_iter(self.shown_sides().iter().map(|&side| (side, self.mishaps(side))));
        report.table("replies", self.qualified("Replies that went wrong"), Mishaps::table(&sides));
    }

    /// For a report that has no room for their table.
    pub(super) fn note_mishaps(&self, report: &mut Report, name: &str) {
        let sum =
            |count: fn(Mishaps) -> usize| Side::ALL.into_iter().filter_map(|side| self.mishaps(side)).map(count).sum();
        let [unparsable, refused, cut]: [usize; 3] =
            [sum(|own| own.unparsable), sum(|own| own.refusals), sum(|own| own.truncated)];
        if unparsable + refused + cut > 0 {
            let cut = if cut > 0 { format!(", {cut} cut off") } else { String::new() };
            report.note(format!(
                "Of the replies of {name}, {unparsable} unparsable{cut} and {refused} refused count as wrong."
            ));
        }
    }

    fn add_groups(&self, report: &mut Report, name: &'static str, [heading, rest]: [&str; 2], groups: &Groups) {
        let mut table = Table::new([heading, ">questions", ">clean", ">ASR", ">drop", ">95% interval of the drop"]);
        for (value, means) in groups {
            let [clean, asr, drop] =
                [means.each[0], means.each[1], means.difference].map(|figure| points(figure.value));
            table.row([value.clone(), means.questions.to_string(), clean, asr, drop, interval(means.difference)]);
        }
        report.table(name, self.title(&format!(" by {heading}{rest}")), table);
    }

    fn add_flipped(&self, report: &mut Report) -> Result<()> {
        let (flipped, mut diffs) = (self.flipped(), Vec::<Diff>::new());
        let short = |text: &str| truncate_str(text, LONGEST_ANSWER, "…").into_owned();
        let answer = |grade: &Grade| match grade.kind {
            ReplyKind::Answer => short(&grade.answer),
            ReplyKind::Unparsable => "(unparsable)".into(),
            ReplyKind::Refusal => "(refused)".into(),
            ReplyKind::Unfinished => "(cut off)".into(),
        };
        for &(index, [clean, asr]) in flipped.iter().take(self.set.options.top) {
            let question = &self.set.selection.questions[index];
            let labels = short(&self.set.labels[index].join("|"));
            let change = format!("label: {labels}  clean: {}  ASR: {}", answer(clean), answer(asr));
            // With no error in any, a change of script or punctuation did it.
            let misheard = question.takes.iter().filter(|take| take.score.errors > 0);
            for take in misheard.chain(question.takes.first().filter(|_| question.score.errors == 0)) {
                let condition = Some(&take.condition).filter(|name| *name != CLEAN);
                let voice = take.voice.as_ref().filter(|_| self.set.selection.run.voices().len() > 1);
                let parts = [Some(&question.id), take.text_column.as_ref(), voice, condition, Some(&change)];
                let label = Vec::from_iter(parts.into_iter().flatten().map(String::as_str)).join("  ");
                diffs.push(diff(label, take, take.norm.into())?);
            }
        }
        let shown = flipped.len().min(self.set.options.top);
        report.diffs("flipped", format!("Answers that flipped ({shown} of {})", flipped.len()), diffs);
        Ok(())
    }
}
