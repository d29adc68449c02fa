//! An evaluation for programs: its figures, and the replies that it was made from.

use serde_json::{Map, Value, json};

use super::breakdown::Groups;
use super::evaluation::Evaluation;
use super::grades::Grading;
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
            "answer_pattern": set.options.answer_pattern,
            "script": set.options.script,
            "text_columns": set.layout().text,
            "norm": selection.norm.to_string(),
            "missing_takes": selection.missing,
            "misspoken_questions": selection.misspoken(),
            "unspoken_rows": selection.unspoken.len(),
            "failed": self.failed(),
        });
        add_means(&mut json, self.total);
        json["cer"] = json!(self.correction.as_ref().map(|correction| correction.to_json()));
        json["p_value"] = json!(self.p_value);
        for name in ["model", "endpoint", "prompt", "temperature", "max_tokens", "extra_body"] {
            json[name] = self.replies.request[name].clone();
        }
        put(&mut json, "carried_accuracy", self.carried.each[1]);
        put(&mut json, "carried_drop", self.carried.difference);
        json["carried_exact_match"] = json!(self.grades.exact_match(Grading::Carried));
        put(&mut json, "control_accuracy", self.accuracy(Side::Control));
        put(&mut json, "form_drop", self.form.difference);
        put(&mut json, "mishearing_drop", self.mishearing.difference);
        for side in Side::ALL {
            json[format!("{}_exact_match", side.name())] = json!(self.grades.exact_match(Grading::Of(side)));
            json[format!("{}_replies", side.name())] = json!(self.mishaps(side));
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
        json["flipped"] = self.flipped().into_iter().map(|(index, _)| self.flip(index)).collect();
        json["answers"] = self.grades.answered.iter().map(|&index| self.answers(index)).collect();
        json
    }

    /// What was read from each of a question's replies, and its score.
    fn answers(&self, index: usize) -> Value {
        let mut json = self.set.identify(index);
        json["labels"] = json!(self.set.labels[index]);
        for (side, grade) in
            Side::ALL.into_iter().filter_map(|side| Some((side, self.grades.get(index, Grading::Of(side))?)))
        {
            json[format!("{}_answer", side.name())] = json!(grade.answer);
            json[format!("{}_kind", side.name())] = json!(grade.kind.name());
            json[format!("{}_score", side.name())] = json!(grade.score);
        }
        self.grades
            .get(index, Grading::Carried)
            .into_iter()
            .for_each(|grade| json["carried_score"] = grade.score.into());
        json
    }

    fn flip(&self, index: usize) -> Value {
        let (question, mut json) = (&self.set.selection.questions[index], self.answers(index));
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
