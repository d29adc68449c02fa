//! Grades one reply.

use std::collections::BTreeSet;

use mishear_base::Remedy::{EvalAnswerPattern, EvalChoices};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::score::{Norm, Score};
use regex::Regex;

use super::metrics::slots::Matched;
use super::metrics::{Counts, cmrc, f1, normalise, squad};
use super::options::{EvalOptions, Metric};
use super::reading::{Choices, ReplyKind, finished, is_letter, is_refusal, stated_answer};
use crate::llm::Reply;

#[derive(Clone)]
pub struct Grade {
    pub kind: ReplyKind,
    /// What was read from the reply. Empty unless it is an answer.
    pub answer: String,
    /// From 0 to 1. A text with more errors than characters is below 0.
    pub score: f64,
    pub is_exact: bool,
    /// Under a metric that pools them.
    pub counts: Counts,
}

impl Grade {
    fn wrong(kind: ReplyKind) -> Self {
        Self { kind, answer: String::new(), score: 0.0, is_exact: false, counts: Counts::new() }
    }

    /// For a reply that should be this text. One that cannot be read has left all of it out.
    pub fn of_text(reply: Result<&str, ReplyKind>, label: &str, norm: Norm) -> Result<Self> {
        let (answer, kind) = (reply.unwrap_or_default(), reply.err().unwrap_or(ReplyKind::Answer));
        let score @ Score { errors, ref_chars, .. } = Score::of(label, answer, norm)?;
        // Pooled as an F1 is, these give 1 less the corpus CER.
        let counts = vec![(String::new(), [(ref_chars as f64 - errors as f64) / 2.0, ref_chars as f64])];
        Ok(Self { kind, answer: answer.into(), score: 1.0 - score.cer().unwrap_or(0.0), is_exact: errors == 0, counts })
    }

    /// For a reply with these slots, or else of this kind, where the clean text has this many.
    pub fn of_slots(matched: Result<Matched, ReplyKind>, labels: usize) -> Self {
        let counts = |right: usize, all: usize| vec![(String::new(), [right as f64, all as f64])];
        match matched {
            Ok(Matched { given, right, expected }) => {
                let (all, answer) =
                    (given.len() + expected, Vec::from_iter(given.iter().map(ToString::to_string)).join("|"));
                let score = if all == 0 { 1.0 } else { 2.0 * right as f64 / all as f64 };
                Self { kind: ReplyKind::Answer, answer, score, is_exact: 2 * right == all, counts: counts(right, all) }
            }
            Err(kind) => Self { counts: counts(0, labels), ..Self::wrong(kind) },
        }
    }
}

pub struct Grader {
    pub metric: Metric,
    /// Empty unless that takes choices.
    pub choices: Choices,
    pattern: Option<Regex>,
    /// Whether a label is a choice's place, from 0.
    labels_are_places: bool,
}

impl Grader {
    /// `labels` are all of the run's.
    pub fn new(options: &EvalOptions, labels: &BTreeSet<String>, columns: &[String]) -> Result<Self> {
        let are_letters = !labels.is_empty() && labels.iter().all(|label| is_letter(label));
        let usual = if are_letters || !options.choices.is_empty() { Metric::Choice } else { Metric::Exact };
        let metric = options.metric.unwrap_or(usual);
        let names = match metric {
            Metric::Choice | Metric::MacroF1 if !options.choices.is_empty() => options.choices.clone(),
            Metric::Choice | Metric::MacroF1 if are_letters => {
                let letters = labels.iter().chain(columns).filter(|name| is_letter(name));
                ('A'..=letters.flat_map(|name| name.trim().chars()).fold('D', char::max)).map(String::from).collect()
            }
            Metric::Choice | Metric::MacroF1 => {
                let mut seen = BTreeSet::new();
                labels
                    .iter()
                    .filter(|label| !label.trim().is_empty() && seen.insert(normalise(label)))
                    .cloned()
                    .collect()
            }
            _ if options.choices.is_empty() => Vec::new(),
            _ => {
                return Err(Error::Input(message!("{EvalChoices} cannot go with the metric {}", metric.name())));
            }
        };
        let choices = Choices::new(names)?;
        // Without a 0 among them, they might count from 1.
        let labels_are_places = labels.iter().any(|label| normalise(label) == "0")
            && labels.iter().all(|label| choices.named(label).is_none());
        let pattern = options.answer_pattern.as_deref().map(Regex::new).transpose();
        let pattern =
            pattern.map_err(|cause| Error::Input(message!("{EvalAnswerPattern} is a bad pattern: {cause}")))?;
        Ok(Self { metric, choices, pattern, labels_are_places })
    }

    /// A label as replies are held against it. The error says why no reply could match it.
    pub fn label(&self, label: String) -> Result<String, String> {
        if !self.metric.takes_choices() {
            return Ok(label);
        }
        let at_place = || self.choices.names().get(normalise(&label).parse::<usize>().ok()?).map(String::as_str);
        let found = if self.labels_are_places { at_place() } else { self.choices.named(&label) };
        found.map(Into::into).ok_or_else(|| format!("its label {label:?} is not among {:?}", self.choices.names()))
    }

    /// The part of a reply in which its answer is looked for.
    pub fn text_of<'a>(&self, reply: &'a Reply) -> Result<&'a str, ReplyKind> {
        let text = finished(reply)?;
        let Some(pattern) = &self.pattern else { return Ok(text) };
        match pattern.captures_iter(text).last() {
            Some(found) => Ok(found.iter().skip(1).flatten().next().unwrap_or(found.get_match()).as_str().trim()),
            None => Err(if is_refusal(text) { ReplyKind::Refusal } else { ReplyKind::Unparsable }),
        }
    }

    /// `options` gives the texts of the question's choices, should they be needed.
    pub fn grade(&self, reply: &Reply, labels: &[String], options: impl Fn() -> Vec<(usize, String)>) -> Grade {
        let mut grade = match self.text_of(reply).and_then(|text| self.answer_in(text, labels, options)) {
            Ok(answer) => self.score(answer, labels),
            Err(kind) => Grade::wrong(kind),
        };
        if self.metric == Metric::MacroF1 {
            let given = (grade.kind == ReplyKind::Answer).then_some(&grade.answer);
            let expected = if grade.is_exact { given } else { labels.first() };
            let classes = given.map(|class| (class, grade.score)).into_iter().chain(expected.map(|class| (class, 0.0)));
            grade.counts = classes.map(|(class, right)| (class.clone(), [right, 1.0])).collect();
        }
        grade
    }

    fn answer_in(
        &self,
        text: &str,
        labels: &[String],
        options: impl Fn() -> Vec<(usize, String)>,
    ) -> Result<String, ReplyKind> {
        let is_label = || labels.iter().any(|label| normalise(label) == normalise(text));
        match self.metric {
            _ if text.is_empty() && labels.is_empty() => Ok(String::new()),
            _ if text.is_empty() => Err(ReplyKind::Unparsable),
            // Those scorers take an answer as it is.
            Metric::Cmrc | Metric::Squad => Ok(text.into()),
            _ if let Some(choice) = self.choices.named(text) => Ok(choice.into()),
            _ if is_refusal(text) && !labels.iter().any(|label| is_refusal(label)) => Err(ReplyKind::Refusal),
            Metric::Choice | Metric::MacroF1 => {
                self.choices.picked_in(text, &options()).map(String::from).ok_or(ReplyKind::Unparsable)
            }
            // A label may itself look like a statement with its reasons.
            _ if self.pattern.is_some()
                || is_label()
                || labels.iter().any(|label| stated_answer(label) != label.trim()) =>
            {
                Ok(text.into())
            }
            _ => Some(stated_answer(text)).filter(|answer| !answer.is_empty()).ok_or(ReplyKind::Unparsable),
        }
    }

    fn score(&self, answer: String, labels: &[String]) -> Grade {
        type Scorer = (fn(&str, &str) -> bool, Option<fn(&str, &str) -> f64>);
        let is_same = |answer: &str, label: &str| normalise(answer) == normalise(label);
        let (is_same, overlap): Scorer = match self.metric {
            Metric::Cmrc => (cmrc::is_exact, Some(cmrc::f1)),
            Metric::Squad => (squad::is_exact, Some(squad::f1)),
            Metric::F1 => (is_same, Some(f1)),
            _ => (is_same, None),
        };
        let is_exact = labels.iter().any(|label| is_same(&answer, label)) || labels.is_empty() && is_same(&answer, "");
        let best = overlap.and_then(|overlap| labels.iter().map(|label| overlap(&answer, label)).reduce(f64::max));
        // An answer that differs from its label only in its spaces has other tokens, and is right all the same.
        let score = best.filter(|_| !(is_exact && self.metric == Metric::F1)).unwrap_or(is_exact.into());
        Grade { kind: ReplyKind::Answer, answer, score, is_exact, counts: Counts::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_an_answer_a_refusal_or_unparsable() {
        let cases = [
            (Metric::Choice, "B", "A不對，C也不對。\n**答案**：B", ReplyKind::Answer, 1.0),
            (Metric::Choice, "B", "<think>答案是B</think>The answer is C.", ReplyKind::Answer, 0.0),
            (Metric::Choice, "B", "<think>答案是B", ReplyKind::Unparsable, 0.0),
            (Metric::Choice, "B", "我不知道", ReplyKind::Unparsable, 0.0),
            (Metric::Choice, "B", "抱歉，我無法回答這個問題。", ReplyKind::Refusal, 0.0),
            (Metric::Choice, "A", "I'm sorry, but I can't help with that.", ReplyKind::Refusal, 0.0),
            (Metric::Exact, "台北", "答案是：臺北。\n因為……", ReplyKind::Answer, 1.0),
            (Metric::Exact, "台北", "在台北", ReplyKind::Answer, 0.0),
            (Metric::Exact, "答案是風", "答案是風", ReplyKind::Answer, 1.0),
            (Metric::Exact, "台北", " ", ReplyKind::Unparsable, 0.0),
            (Metric::F1, "台北|台北市政府", "台北市", ReplyKind::Answer, 0.8),
            (Metric::F1, "問題", "我不能回答這個問題", ReplyKind::Refusal, 0.0),
            (Metric::F1, "我不能幫你", "我不能幫他", ReplyKind::Answer, 0.8),
            (Metric::F1, "答案是風", "答案是雨", ReplyKind::Answer, 0.75),
            (Metric::F1, "", "", ReplyKind::Answer, 1.0),
            (Metric::F1, "", "台北", ReplyKind::Answer, 0.0),
        ];
        for (metric, labels, text, kind, score) in cases {
            let labels = Vec::from_iter(labels.split_terminator('|').map(String::from));
            let options = EvalOptions { metric: Some(metric), ..EvalOptions::new("") };
            let grader = Grader::new(&options, &labels.iter().cloned().collect(), &[]).unwrap();
            let grade = grader.grade(&Reply { text: text.into(), ..Reply::default() }, &labels, Vec::new);
            assert_eq!((grade.kind, grade.score), (kind, score), "{text}");
        }
    }
}
