//! How a solver or a model did, on clean and on ASR text.

use std::collections::BTreeMap;

use mishear_base::Message;
use mishear_base::error::Result;
use mishear_report::{Report, Table, counted};
use mishear_text::score::{Norm, Severity};
use serde_json::{Map, Value, json};

use super::case::Case;
use super::compass::{Direction, Relation};
use super::curve::Curve;
use super::published;
use super::questions::Questions;
use crate::eval::{Mishaps, Notices, Side};

pub struct Answer {
    /// Empty if none could be extracted.
    pub directions: Vec<Direction>,
    /// Only a model's reply has one.
    pub review: Option<Review>,
}

/// A reply's reasoning, held against the right trace.
pub struct Review {
    /// The share of the four headings that are there, and of the three steps that are right.
    pub headings: f64,
    pub steps: f64,
    /// Whether it lists relations, and they are not the right ones.
    pub wrong_relations: bool,
}

#[derive(Clone, Copy, Default)]
struct Share {
    part: f64,
    whole: u64,
}

impl Share {
    fn add(&mut self, part: impl Into<f64>) {
        self.part += part.into();
        self.whole += 1;
    }

    fn value(self) -> Option<f64> {
        (self.whole > 0).then(|| self.part / self.whole as f64)
    }

    fn percent(self) -> String {
        self.value().map_or("-".into(), |value| format!("{:.2}%", 100.0 * value))
    }
}

/// How a solver or a model did, on clean text and on transcripts.
pub struct Results {
    run: String,
    notices: Notices,
    norm: Norm,
    takes: usize,
    method: String,
    paper: Vec<(&'static str, &'static str, &'static str)>,
    /// Each pair of figures is by [`Side`].
    right: [Share; 2],
    unanswered: [Share; 2],
    headings: [Share; 2],
    steps: [Share; 2],
    /// By [`CLASSES`].
    errors: [[u64; 3]; 2],
    by_severity: BTreeMap<Severity, [Share; 2]>,
    by_variation: BTreeMap<String, [Share; 2]>,
    curve: Curve,
    landmarks_survived: Share,
    words_survived: Share,
    wrong: Vec<String>,
    /// Empty for a solver.
    pub(super) mishaps: Vec<(Side, Option<Mishaps>)>,
    /// How a model was asked.
    pub(super) request: Value,
    /// Replies that were wanted and did not come. Their questions are in no figure, on either side.
    pub failed: u64,
    /// Why the asking stopped early, if it did. The same call again goes on from there.
    pub stopped: Option<Message>,
}

const CLASSES: [&str; 3] = ["direction", "relation", "asr"];

impl Results {
    /// `answers` has each case's answer to each side, where there is one.
    pub(super) fn new(
        cases: &Questions,
        method: String,
        answers: Vec<[Option<Answer>; 2]>,
        paper: Vec<(&'static str, &'static str, &'static str)>,
    ) -> Result<Self> {
        let none = [Share::default(); 2];
        let mut results = Self {
            run: cases.selection.run.name.clone(),
            notices: cases.selection.notices(),
            norm: cases.selection.norm,
            takes: cases.list.len(),
            method,
            paper,
            right: none,
            unanswered: none,
            headings: none,
            steps: none,
            errors: Default::default(),
            by_severity: Severity::ALL.map(|severity| (severity, none)).into(),
            by_variation: BTreeMap::new(),
            curve: Curve::default(),
            landmarks_survived: Share::default(),
            words_survived: Share::default(),
            wrong: Vec::new(),
            mishaps: Vec::new(),
            request: Value::Null,
            failed: 0,
            stopped: None,
        };
        for (case, answers) in cases.list.iter().zip(&answers) {
            results.count_survivors(case)?;
            let clean_is_wrong = answers[0].as_ref().is_some_and(|answer| !case.accepts(&answer.directions));
            let noise_is_to_blame = !clean_is_wrong
                && Norm::Surface.text(case.text(Side::Clean))? != Norm::Surface.text(case.text(Side::Asr))?;
            for (side, answer) in Side::BOTH.into_iter().zip(answers) {
                answer
                    .iter()
                    .for_each(|answer| results.add(case, side, answer, side == Side::Asr && noise_is_to_blame));
            }
        }
        Ok(results)
    }

    fn add(&mut self, case: &Case, side: Side, answer: &Answer, noise_is_to_blame: bool) {
        let (right, at) = (case.accepts(&answer.directions), side as usize);
        self.right[at].add(right);
        self.unanswered[at].add(answer.directions.is_empty());
        self.by_severity.entry(case.severity).or_default()[at].add(right);
        case.variation
            .iter()
            .for_each(|variation| self.by_variation.entry(variation.clone()).or_default()[at].add(right));
        if side == Side::Asr {
            self.curve.add(case, right);
        }
        self.wrong.extend((!right && side == Side::Asr).then(|| case.id.clone()));
        if let Some(review) = &answer.review {
            self.headings[at].add(review.headings);
            self.steps[at].add(review.steps);
            let class = if noise_is_to_blame { 2 } else { usize::from(review.wrong_relations) };
            self.errors[at][class] += u64::from(!right && !answer.directions.is_empty());
        }
    }

    /// Of the names and direction words in the clean text, those that are in the transcript to the letter.
    fn count_survivors(&mut self, case: &Case) -> Result<()> {
        let (said, heard) = (Norm::Surface.text(case.text(Side::Clean))?, Norm::Surface.text(case.text(Side::Asr))?);
        for place in &case.landmarks {
            let name = Norm::Surface.text(&place.name)?;
            if said.contains(&name) {
                self.landmarks_survived.add(heard.contains(&name));
            }
        }
        let words =
            Relation::ALL.into_iter().filter_map(|relation| relation.words().iter().find(|word| said.contains(**word)));
        words.for_each(|word| self.words_survived.add(heard.contains(word)));
        Ok(())
    }

    fn is_of_a_model(&self) -> bool {
        self.headings.iter().any(|share| share.whole > 0)
    }

    /// The share of right answers, from 0 to 1. `None` if no question was answered on that side.
    pub fn accuracy(&self, side: Side) -> Option<f64> {
        self.right.get(side as usize)?.value()
    }

    /// Every figure. `docs/cor.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let group = |[clean, asr]: &[Share; 2]| json!({ "takes": clean.whole.max(asr.whole), "clean_accuracy": clean.value(), "asr_accuracy": asr.value() });
        let mut json = json!({
            "run": self.run,
            "simulated": self.notices.simulation.is_some(),
            "method": self.method,
            "norm": self.norm.to_string(),
            "takes": self.takes,
            "missing_takes": self.notices.missing,
            "failed": self.failed,
        });
        for (at, side) in Side::BOTH.map(Side::name).into_iter().enumerate() {
            let mut put = |name: &str, value| json[format!("{side}_{name}")] = value;
            put("answers", json!(self.right[at].whole));
            put("accuracy", json!(self.right[at].value()));
            put(
                if self.is_of_a_model() { "format_error_rate" } else { "extraction_failure_rate" },
                json!(self.unanswered[at].value()),
            );
            if self.is_of_a_model() {
                put(
                    "reasoning_quality",
                    json!({ "steps": self.steps[at].value(), "headings": self.headings[at].value() }),
                );
                put("errors", CLASSES.into_iter().zip(self.errors[at]).collect());
            }
        }
        self.mishaps.iter().for_each(|(side, counts)| json[format!("{}_replies", side.name())] = json!(counts));
        self.request.as_object().into_iter().flatten().for_each(|(name, value)| json[name] = value.clone());
        json["landmarks_survived"] = json!(self.landmarks_survived.value());
        json["direction_words_survived"] = json!(self.words_survived.value());
        json["by_severity"] = self
            .by_severity
            .iter()
            .map(|(name, shares)| (name.to_string(), group(shares)))
            .collect::<Map<_, _>>()
            .into();
        json["by_variation"] =
            self.by_variation.iter().map(|(name, shares)| (name.clone(), group(shares))).collect::<Map<_, _>>().into();
        self.curve.add_to_json(&mut json);
        json["wrong_on_asr"] = json!(self.wrong);
        json
    }

    /// Its tables, beside the paper's figures.
    pub fn to_report(&self) -> Report {
        let mut report = Report::default();
        report.note(format!("Run {}: {}, answered by {}", self.run, counted(self.takes, "take"), self.method));
        self.notices.add_to(&mut report, self.failed);
        let row =
            |table: &mut Table, name: &str, cells: [String; 2]| table.row([name.to_owned()].into_iter().chain(cells));
        let mut table = Table::new(["", ">clean", ">ASR"]);
        row(&mut table, &self.method, self.right.map(Share::percent));
        self.paper.iter().for_each(|&(name, clean, asr)| row(&mut table, name, [clean.into(), asr.into()]));
        report.table("accuracy", "Accuracy", table);
        report.note("The paper's figures are for its own transcripts.");

        let mut table = Table::new(["", ">clean", ">ASR"]);
        if self.is_of_a_model() {
            row(&mut table, "format errors", self.unanswered.map(Share::percent));
            row(&mut table, "reasoning: steps that match", self.steps.map(Share::percent));
            row(&mut table, "reasoning: headings present", self.headings.map(Share::percent));
            (0..3).for_each(|class| {
                row(
                    &mut table,
                    &format!("{} errors", CLASSES[class]),
                    self.errors.map(|counts| counts[class].to_string()),
                )
            });
        } else {
            row(&mut table, "extraction failures", self.unanswered.map(Share::percent));
            row(
                &mut table,
                "paper: the same, for its rules",
                ["-".into(), published::RULES_EXTRACTION_FAILURES.into()],
            );
        }
        row(&mut table, "landmarks that survived", ["-".into(), self.landmarks_survived.percent()]);
        row(&mut table, "direction words that survived", ["-".into(), self.words_survived.percent()]);
        report.table("mistakes", "What went wrong", table);
        if !self.mishaps.is_empty() {
            report.table("replies", "Replies that went wrong", Mishaps::table(&self.mishaps));
        }

        let groups = |heading: &str, groups: Vec<(String, &[Share; 2])>| {
            let mut table = Table::new([heading, ">takes", ">clean", ">ASR"]);
            groups.into_iter().for_each(|(name, [clean, asr])| {
                table.row([name, clean.whole.max(asr.whole).to_string(), clean.percent(), asr.percent()])
            });
            table
        };
        let by_severity = self.by_severity.iter().map(|(name, shares)| (name.to_string(), shares)).collect();
        report.table("severity", format!("Accuracy by severity ({})", self.norm), groups("severity", by_severity));
        self.curve.add_to_report(&mut report, self.norm);
        report.table(
            "variations",
            "Accuracy by variation",
            groups("variation", self.by_variation.iter().map(|(name, shares)| (name.clone(), shares)).collect()),
        );
        report
    }
}
