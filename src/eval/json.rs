//! An evaluation for programs: its figures, and the replies that it was made from.

use serde_json::{Map, Value, json};

use super::breakdown::Groups;
use super::evaluation::Evaluation;
use super::grading::Grade;
use super::paired::{Means, put};
use super::side::Side;

impl Evaluation {
    /// Every figure. `docs/evaluating.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let (set, selection) = (&self.set, &self.set.selection);
        let mut json = json!({
            "run": self.run(),
            "simulated": selection.run.is_simulated(),
            "method": self.replies.method,
            "selection": set.chosen(),
            "label_column": set.options.label_column,
            "metric": set.grader.metric.name(),
            "choices": set.grader.choices.names(),
            "norm": selection.norm.to_string(),
            "missing_takes": selection.missing,
            "misspoken_questions": selection.misspoken(),
            "unspoken_rows": selection.unspoken,
            "failed": self.failed(),
        });
        add_means(&mut json, self.total);
        json["p_value"] = json!(self.p_value);
        for side in Side::BOTH {
            json[format!("{}_exact_match", side.name())] = json!(self.exact_match(side));
            json[format!("{}_replies", side.name())] = json!(self.mishaps(side).map(|counts| json!({
                "unparsable": counts.unparsable,
                "refusals": counts.refusals,
                "failed": counts.failed,
                "truncated": counts.truncated,
            })));
        }
        let group = |mut json, means: &Means| {
            add_means(&mut json, *means);
            json
        };
        let listed =
            |groups: &Groups| groups.iter().map(|(name, means)| group(json!({ "value": name }), means)).collect();
        let severities = self.breakdown.severity.iter().map(|(name, means)| (name.clone(), group(json!({}), means)));
        json["by_severity"] = Map::from_iter(severities).into();
        json["by_condition"] = listed(&self.breakdown.condition);
        json["by_cause"] = listed(&self.breakdown.cause);
        json["by_columns"] = set.by.iter().map(|(name, _)| name.as_str()).collect();
        json["groups"] = listed(&self.breakdown.by);
        json["flipped"] = self.flipped().into_iter().map(|(index, grades)| self.flip(index, grades)).collect();
        json
    }

    fn flip(&self, index: usize, grades: [&Grade; 2]) -> Value {
        let (question, mut json) = (&self.set.selection.questions[index], self.set.identify(index));
        json["labels"] = json!(self.set.labels[index]);
        for (side, grade) in Side::BOTH.into_iter().zip(grades) {
            json[format!("{}_answer", side.name())] = json!(grade.answer);
            json[format!("{}_kind", side.name())] = json!(grade.kind.name());
            json[format!("{}_score", side.name())] = json!(grade.score);
        }
        json["cer"] = json!(question.score.cer());
        let texts = question.takes.iter();
        json["texts"] = texts
            .map(|take| json!({ "text_column": take.text_column, "text": take.text, "asr_text": take.asr_text }))
            .collect();
        json
    }
}

fn add_means(json: &mut Value, means: Means) {
    json["questions"] = json!(means.questions);
    put(json, "clean_accuracy", means.each[0]);
    put(json, "asr_accuracy", means.each[1]);
    put(json, "drop", means.difference);
}
