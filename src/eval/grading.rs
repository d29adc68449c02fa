//! Grades one reply.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use mishear_base::Remedy::EvalChoices;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::pattern;
use regex::Regex;

use super::choice::{Choices, is_letter};
use super::matching::{Characters, fold, normalise};
use super::options::{EvalOptions, Metric};
use crate::llm::{Reply, without_thinking};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ReplyKind {
    Answer,
    Unparsable,
    Refusal,
}

impl ReplyKind {
    pub fn name(self) -> &'static str {
        ["answer", "unparsable", "refusal"][self as usize]
    }
}

pub struct Grade {
    pub kind: ReplyKind,
    /// What was read from the reply. Empty unless it is an answer.
    pub answer: String,
    /// From 0 to 1.
    pub score: f64,
    pub is_exact: bool,
}

pub struct Grader {
    pub metric: Metric,
    /// Empty unless that is [`Metric::Choice`].
    pub choices: Choices,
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
            Metric::Choice if !options.choices.is_empty() => options.choices.clone(),
            Metric::Choice if are_letters => {
                let letters = labels.iter().chain(columns).filter(|name| is_letter(name));
                ('A'..=letters.flat_map(|name| name.trim().chars()).fold('D', char::max)).map(String::from).collect()
            }
            Metric::Choice => {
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
        Ok(Self { metric, choices, labels_are_places })
    }

    /// A label as replies are held against it. The error says why no reply could match it.
    pub fn label(&self, label: String) -> Result<String, String> {
        if self.metric != Metric::Choice {
            return Ok(label);
        }
        let at_place = || self.choices.names().get(normalise(&label).parse::<usize>().ok()?).map(String::as_str);
        let found = if self.labels_are_places { at_place() } else { self.choices.named(&label) };
        found.map(Into::into).ok_or_else(|| format!("its label {label:?} is not among {:?}", self.choices.names()))
    }

    pub fn grade(&self, reply: &Reply, labels: &[String]) -> Grade {
        let wrong = |kind| Grade { kind, answer: String::new(), score: 0.0, is_exact: false };
        let text = without_thinking(&reply.text).trim();
        let normalised_labels = Vec::from_iter(labels.iter().map(|label| normalise(label)));
        let is_label = |text: &str| normalised_labels.contains(&normalise(text));
        let answer = match self.metric {
            Metric::Choice => {
                self.choices.named(text).or_else(|| self.choices.found_in(stated_answer(text).unwrap_or(text)))
            }
            _ if is_label(text) => Some(text),
            _ if is_refusal(text) && !labels.iter().any(|label| is_refusal(label)) => None,
            _ if labels.iter().any(|label| stated_answer(label).is_some()) && !text.is_empty() => Some(text),
            _ => Some(stated_answer(text).unwrap_or(text)).filter(|answer| !answer.is_empty()),
        };
        match answer {
            _ if reply.declined => wrong(ReplyKind::Refusal),
            _ if labels.is_empty() && text.is_empty() && !reply.truncated => {
                Grade { score: 1.0, is_exact: true, ..wrong(ReplyKind::Answer) }
            }
            None => wrong(if is_refusal(text) { ReplyKind::Refusal } else { ReplyKind::Unparsable }),
            Some(answer) => {
                let is_exact = is_label(answer);
                let overlap = || {
                    let answer = Characters::of(&normalise(answer));
                    normalised_labels.iter().map(|label| answer.f1(&Characters::of(label))).fold(0.0, f64::max)
                };
                let score = if self.metric == Metric::F1 { overlap() } else { is_exact.into() };
                Grade { kind: ReplyKind::Answer, answer: answer.into(), score, is_exact }
            }
        }
    }
}

/// The rest of the line after the last `答案：` or the like.
fn stated_answer(reply: &str) -> Option<&str> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"答案(?:應該|应该|應|应|就)?[是為为]|(?:答案|答|結論|结论|\banswer)[* ]*[:：]|\banswer is\b";
        pattern(&format!(r"(?i)(?:{words})[*:：\s]*"))
    });
    reply[MARK.find_iter(reply).last()?.end()..].lines().next()
}

/// Whether a reply begins by declining. Not knowing is no refusal.
fn is_refusal(reply: &str) -> bool {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        let chinese = "(?:无法|不能|不便|不会|拒绝)(?:为[你您])?(?:回答|回复|回应|提供|协助|帮|处理|讨论)";
        let english = "(?:can ?not|can['’]t|won['’]t|unable to|not able to) (?:answer|help|assist|provide|comply)";
        pattern(&format!(
            r"(?is)^(?:(?:.{{0,25}}(?:我|抱歉|对不起).{{0,12}})?{chinese}|.{{0,60}}\bI\b.{{0,12}}{english})"
        ))
    });
    REFUSAL.is_match(&fold(reply))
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
            let grade = grader.grade(&Reply { text: text.into(), ..Reply::default() }, &labels);
            assert_eq!((grade.kind, grade.score), (kind, score), "{text}");
        }
    }
}
