//! An evaluation for people.

use console::truncate_str;
use mishear_audio::conditions::CLEAN;
use mishear_base::error::Result;
use mishear_report::{Diff, Report, Table, counted, rate};

use super::breakdown::Groups;
use super::evaluation::{Evaluation, Mishaps};
use super::grading::{Grade, ReplyKind};
use super::options::Metric;
use super::paired::{interval, points};
use super::side::Side;
use crate::audit::{diff, marked};

/// In Latin letters.
const LONGEST_ANSWER: usize = 30;

impl Evaluation {
    /// Its tables: `accuracy`, `replies`, `severity`, `conditions`, `causes`, `by` and `flipped`.
    pub fn to_report(&self) -> Result<Report> {
        let (selection, mut report) = (&self.set.selection, Report::about([self.run(), "eval"]));
        let questions = counted(self.total.questions, "question");
        report.note(format!("Run {}: {questions}, answered by {}", self.run(), self.replies.method));
        selection.notices().add_to(&mut report, self.failed());
        if selection.unspoken > 0 {
            report.warn(format!("Left out: {} with no spoken text", counted(selection.unspoken, "row")));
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
        let has_f1 = self.set.grader.metric == Metric::F1;
        let mut table = Table::new(["text", ">%", ">95% interval"].into_iter().chain(has_f1.then_some(">exact match")));
        let exact = Side::BOTH.map(|side| self.exact_match(side));
        let sides = Side::BOTH.map(|side| (side.title(), self.accuracy(side), exact[side as usize]));
        let drop = ("drop", self.accuracy_drop(), exact[0].zip(exact[1]).map(|(clean, asr)| clean - asr));
        for (name, figure, exact) in sides.into_iter().chain([drop]).filter(|(_, figure, _)| figure.value.is_some()) {
            table.row(
                [name.into(), points(figure.value), interval(figure)].into_iter().chain(has_f1.then(|| points(exact))),
            );
        }
        report.table("accuracy", self.title(&format!(" of {}", self.replies.method)), table);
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
        type Count = fn(&Mishaps) -> usize;
        let rows: [(&str, Count); 4] = [
            ("unparsable (wrong)", |counts| counts.unparsable),
            ("refused (wrong)", |counts| counts.refusals),
            ("no reply (left out)", |counts| counts.failed),
            ("cut off at the token limit", |counts| counts.truncated),
        ];
        let (mishaps, mut table) = (Side::BOTH.map(|side| self.mishaps(side)), Table::new(["", ">clean", ">ASR"]));
        for (name, count) in rows {
            let counts =
                mishaps.iter().map(|counts| counts.as_ref().map_or("-".into(), |counts| count(counts).to_string()));
            table.row([name.into()].into_iter().chain(counts));
        }
        report.table("replies", self.qualified("Replies that went wrong"), table);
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
