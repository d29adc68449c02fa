//! SQuAD's answers: each a `text` and its `answer_start`. CMRC's own layout has the text alone.

use serde_json::Value;

use super::labels::{Carried, LOST_SPANS, Labels, LostSpans, Transcription, as_text, nearest, offset, offset_like};
use crate::row::edits::Edit;
use crate::row::location::Location;

const PLAUSIBLE: &str = "plausible_answers";

struct Answer {
    /// Each with its value.
    text: (Location, Value),
    start: Option<(Location, Value)>,
    /// What goes if it is lost.
    whole: Vec<Location>,
    question: usize,
    /// Its index among the spans, if it is in the context.
    span: Option<usize>,
    /// Whether it is only what a question with no answer may seem to have.
    is_plausible: bool,
}

pub fn resembles(labels: &Value) -> bool {
    let has_start = |value: &Value| value.get("answer_start").is_some();
    has_start(labels) || questions(labels).is_some() || labels.as_array().is_some_and(|all| all.iter().any(has_start))
}

fn questions(labels: &Value) -> Option<&Vec<Value>> {
    labels.as_array().filter(|items| items.iter().any(|item| item.get("question").or(item.get("answers")).is_some()))
}

/// `labels` are questions with their answers, or one question's answers.
pub fn read(context: &str, labels: &Value) -> Result<Labels, String> {
    let (root, mut answers, questions) = (Location::default(), Vec::new(), questions(labels));
    if questions.is_none() {
        answers = list(labels, &root, 0)?;
    }
    for (index, question) in questions.into_iter().flatten().enumerate() {
        for (key, own) in ["answers", PLAUSIBLE].into_iter().filter_map(|key| Some((key, question.get(key)?))) {
            let own = list(own, &root.index(index).key(key), index)?.into_iter();
            answers.extend(own.map(|answer| Answer { is_plausible: key == PLAUSIBLE, ..answer }));
        }
    }
    // A question that has no answer may have an empty one.
    answers.retain(|answer| answer.text.1 != "");
    let (mut spans, mut faults, mut unquoted) = (Vec::new(), Vec::new(), 0);
    for answer in &mut answers {
        let (text, start) = (as_text(&answer.text.1), answer.start.as_ref().and_then(|(_, start)| offset(start)));
        match (nearest(context, &text, start.unwrap_or(0)), &answer.start) {
            (Some(bytes), _) => {
                answer.span = Some(spans.len());
                spans.push((bytes, "answer".into()));
            }
            (None, Some((at, start))) => {
                faults.push(format!("{} is {start}, and the text does not have {text:?}", &at.to_string()[1..]));
            }
            (None, None) => unquoted += 1,
        }
    }
    let count = questions.map(Vec::len);
    let labels = Labels::new(context, spans, move |heard| write(&answers, count, heard));
    Ok(Labels { is_by_question: count.is_some(), faults, unquoted, ..labels })
}

/// Answers are a list of objects or of texts, or on the Hugging Face Hub an object of lists.
fn list(own: &Value, at: &Location, question: usize) -> Result<Vec<Answer>, String> {
    let count = |key| own.get(key).and_then(Value::as_array).map(Vec::len);
    let count = match own {
        Value::Null => 0,
        Value::Array(items) => items.len(),
        _ => count("text")
            .filter(|texts| Some(*texts) == count("answer_start"))
            .ok_or("there must be an answer_start for each text")?,
    };
    let answer = |index: usize| {
        let root = Location::default();
        let find = |inside: Location| Some((at.join(&inside.0), inside.get(own)?.clone()));
        let member = |key| find(if own.is_array() { root.index(index).key(key) } else { root.key(key).index(index) });
        let alone = || find(root.index(index)).filter(|(_, text)| text.is_string() || text.is_number());
        let missing = || format!("the answer {} has no text", &at.index(index).to_string()[1..]);
        let whole = own.as_object().map_or_else(
            || vec![at.index(index)],
            |lists| lists.iter().filter(|(_, list)| list.is_array()).map(|(key, _)| at.key(key).index(index)).collect(),
        );
        let text = member("text").or_else(alone).ok_or_else(missing)?;
        Ok(Answer { text, start: member("answer_start"), whole, question, span: None, is_plausible: false })
    };
    (0..count).map(answer).collect()
}

/// What became of one question's answers.
#[derive(Default, Clone)]
struct Fate {
    lost: usize,
    had_any: bool,
    has_any: bool,
}

/// `questions` is their number, if the labels are a list of them.
fn write(answers: &[Answer], questions: Option<usize>, heard: &Transcription) -> Carried {
    let (mut carried, mut fates) = (Carried::default(), vec![Fate::default(); questions.unwrap_or(1)]);
    let mut gone = Vec::new();
    for Answer { text, start, whole, question, span, is_plausible } in answers {
        let (fate, now) = (&mut fates[*question], span.and_then(|span| heard.span(span)));
        let stays = now.is_some() || span.is_none() && start.is_none();
        fate.lost += usize::from(span.is_some() && now.is_none());
        fate.had_any |= !is_plausible;
        fate.has_any |= !is_plausible && stays;
        if let Some((now, characters)) = now {
            carried.edits.extend((as_text(&text.1) != now).then(|| Edit::set(text.0.clone(), now)));
            carried
                .edits
                .extend(start.iter().map(|(at, old)| Edit::set(at.clone(), offset_like(old, characters.start))));
        } else if !stays {
            gone.push((*question, whole));
        }
    }
    // A question that is to be graded keeps its last answers, or an empty reply would be right.
    gone.retain(|(question, _)| heard.lost.is_some() || fates[*question].has_any);
    carried.edits.extend(gone.into_iter().flat_map(|(_, whole)| whole).map(|at| Edit(at.clone(), None)));
    for (index, Fate { lost, had_any, has_any }) in fates.into_iter().enumerate() {
        let (question, is_void) = (Location::default().index(index), had_any && !has_any);
        if questions.is_none() {
            return Carried { is_void, ..carried };
        }
        carried.unanswered.extend(is_void.then(|| question.clone()));
        match heard.lost {
            Some(LostSpans::Mark) => carried.edits.push(Edit::set(question.key(LOST_SPANS), lost)),
            Some(choice) if is_void || choice == LostSpans::Drop && lost > 0 => {
                carried.edits.push(Edit(question, None))
            }
            _ => {}
        }
    }
    carried
}
