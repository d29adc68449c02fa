//! SQuAD's answers: each a `text` and its `answer_start`.

use serde_json::Value;

use super::labels::{LOST_SPANS, Labels, LostSpans, Transcription, as_text, bytes_of, offset, offset_like};
use crate::row::edits::Edit;
use crate::row::location::Location;

struct Answer {
    /// Each with its value.
    text: (Location, Value),
    start: (Location, Value),
    /// What goes if it is lost.
    whole: Vec<Location>,
    question: Option<usize>,
}

/// `labels` are questions with their answers, or one question's answers.
pub fn read(context: &str, labels: &Value) -> Result<Labels, String> {
    let questions = labels
        .as_array()
        .filter(|items| items.iter().any(|item| item.get("question").or(item.get("answers")).is_some()));
    let (root, mut answers) = (Location::default(), Vec::new());
    match questions {
        None => list(labels, &root, None, &mut answers)?,
        Some(questions) => {
            for (index, question) in questions.iter().enumerate() {
                for (key, own) in
                    ["answers", "plausible_answers"].into_iter().filter_map(|key| Some((key, question.get(key)?)))
                {
                    list(own, &root.index(index).key(key), Some(index), &mut answers)?;
                }
            }
        }
    }
    // A question that has no answer may have an empty one.
    answers.retain(|answer| answer.text.1 != "");
    let span = |Answer { text: (_, text), start: (at, start), .. }: &Answer| {
        let (text, at) = (as_text(text), &at.to_string()[1..]);
        let bytes =
            offset(start).and_then(|start| bytes_of(context, start..start.saturating_add(text.chars().count())));
        match bytes {
            Some(bytes) if context[bytes.clone()] == text => Ok((bytes, "answer".into())),
            Some(bytes) => Err(format!("{at} is {start}, where the text has {:?} and not {text:?}", &context[bytes])),
            None => Err(format!("{at} is {start}, where the text has no room for {text:?}")),
        }
    };
    let (spans, count) = (answers.iter().map(span).collect::<Result<_, _>>()?, questions.map(Vec::len));
    Ok(Labels {
        is_by_question: count.is_some(),
        ..Labels::new(context, spans, move |heard| write(&answers, count.unwrap_or(0), heard))
    })
}

/// Answers are a list of objects, or on the Hugging Face Hub an object of lists.
fn list(own: &Value, at: &Location, question: Option<usize>, answers: &mut Vec<Answer>) -> Result<(), String> {
    let count = |key| own.get(key).and_then(Value::as_array).map(Vec::len);
    let count = match own {
        Value::Null => 0,
        Value::Array(items) => items.len(),
        _ => count("text")
            .filter(|texts| Some(*texts) == count("answer_start"))
            .ok_or("there must be an answer_start for each text")?,
    };
    for index in 0..count {
        let member = |key: &str| {
            let root = Location::default();
            let inside = if own.is_array() { root.index(index).key(key) } else { root.key(key).index(index) };
            let missing = || format!("the answer {} has no {key}", &at.index(index).to_string()[1..]);
            Ok::<_, String>((at.join(&inside.0), inside.get(own).ok_or_else(missing)?.clone()))
        };
        let whole = own.as_object().map_or_else(
            || vec![at.index(index)],
            |lists| lists.iter().filter(|(_, list)| list.is_array()).map(|(key, _)| at.key(key).index(index)).collect(),
        );
        answers.push(Answer { text: member("text")?, start: member("answer_start")?, whole, question });
    }
    Ok(())
}

fn write(answers: &[Answer], questions: usize, heard: &Transcription) -> Vec<Edit> {
    let (mut edits, mut lost) = (Vec::new(), vec![0; questions]);
    for (index, Answer { text, start, whole, question }) in answers.iter().enumerate() {
        if let Some((now, characters)) = heard.span(index) {
            edits.extend((as_text(&text.1) != now).then(|| Edit::set(text.0.clone(), now)));
            edits.push(Edit::set(start.0.clone(), offset_like(&start.1, characters.start)));
        } else {
            edits.extend(whole.iter().map(|at| Edit(at.clone(), None)));
            question.iter().for_each(|&question| lost[question] += 1);
        }
    }
    for (question, lost) in lost.into_iter().enumerate().map(|(index, lost)| (Location::default().index(index), lost)) {
        match heard.lost {
            LostSpans::Drop if lost > 0 => edits.push(Edit(question, None)),
            LostSpans::Mark => edits.push(Edit::set(question.key(LOST_SPANS), lost)),
            _ => {}
        }
    }
    edits
}
