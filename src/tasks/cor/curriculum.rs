//! The four training stages, in the authors' formats and as chat messages.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::compass::{Direction, Place, Relation, multimodal_input};
use super::row::Row;
use super::trace;
use mishear_corpus::csv_line;

struct Example<'a> {
    /// The row whose utterance is in the input.
    row: Option<&'a Row>,
    input: String,
    output: String,
}

type Stage = fn(&[Row]) -> Vec<Example<'_>>;

/// `direct` is what the paper sets against the curriculum: the same input as the last stage, and the answer alone.
const STAGES: [(&str, Stage); 5] =
    [("step0", relations), ("step1", vectors), ("step2", rotations), ("step3", whole_traces), ("direct", conclusions)];

/// Each file's name and content. The first two `sets` are for training and validation. Only the last stage has the others.
pub fn files(sets: &[(&str, Vec<Row>)]) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for (stage, examples) in &STAGES[..3] {
        let pairs = examples(&sets[0].1).into_iter().map(|each| json!({ "input": each.input, "output": each.output }));
        files.push((format!("{stage}_train.json"), format!("{:#}\n", Value::from_iter(pairs))));
    }
    files.extend(sets[..2].iter().map(|(set, rows)| (format!("step3_{set}.csv"), traces(rows))));
    for (stage, examples) in STAGES {
        for (set, rows) in if stage == "step3" { sets } else { &sets[..2] } {
            files.push((format!("messages/{stage}_{set}.jsonl"), messages(stage, examples(rows))));
        }
    }
    files
}

fn relations(rows: &[Row]) -> Vec<Example<'_>> {
    let example =
        |row| Example { row: Some(row), input: row.text.clone(), output: trace::relations(&row.scene.clauses) };
    rows.iter().map(example).collect()
}

fn vectors(rows: &[Row]) -> Vec<Example<'_>> {
    let steps = rows.iter().flat_map(|row| row.scene.clauses.iter().map(|(_, place)| (&row.scene.speaker, place)));
    let example = |(from, to): (&Place, &Place)| {
        let ((dx, dy), lies) = (from.vector_to(to), from.direction_of(to).han());
        let input = format!("從({},{})到({},{})", from.x, from.y, to.x, to.y);
        Example { row: None, input, output: format!("向量:({dx}, {dy}) 方向:{lies}方") }
    };
    steps.collect::<BTreeSet<_>>().into_iter().map(example).collect()
}

fn rotations(_: &[Row]) -> Vec<Example<'_>> {
    let pairs = Direction::ALL.into_iter().flat_map(|lies| Relation::ALL.map(|relation| rotation(lies, relation)));
    pairs.map(|(input, output)| Example { row: None, input, output }).collect()
}

fn whole_traces(rows: &[Row]) -> Vec<Example<'_>> {
    let input = |row: &Row| multimodal_input(&row.text, &row.landmarks);
    rows.iter().map(|row| Example { row: Some(row), input: input(row), output: row.training_target.clone() }).collect()
}

fn conclusions(rows: &[Row]) -> Vec<Example<'_>> {
    let last_line = |trace: &str| trace.lines().last().unwrap_or_default().into();
    whole_traces(rows).into_iter().map(|example| Example { output: last_line(&example.output), ..example }).collect()
}

fn rotation(lies: Direction, relation: Relation) -> (String, String) {
    let (han, word) = (lies.han(), relation.word());
    let input =
        format!("任務：根據地標的絕對方向與空間關係，推理使用者的朝向\n地標絕對方向：{han}方\n空間關係：{word}");
    let analysis = format!("分析：地標在{han}方，且在使用者的{word}");
    (input, [analysis, trace::mapping(lies, relation), trace::conclusion(&[lies.facing_if(relation)])].join("\n"))
}

/// `utterance` is there so that a trainer can put a transcript in its place.
fn messages(stage: &str, examples: Vec<Example>) -> String {
    let line = |(number, Example { row, input, output })| {
        let id = row.map_or_else(|| format!("{stage}-{number:04}"), |row| row.id.clone());
        let messages = json!([{ "role": "user", "content": input }, { "role": "assistant", "content": output }]);
        format!("{}\n", json!({ "id": id, "utterance": row.map_or("", |row| &row.text), "messages": messages }))
    };
    (1..).zip(examples).map(line).collect()
}

fn traces(rows: &[Row]) -> String {
    let header = ["sample_id", "multimodal_input_clean", "training_target", "target_direction"].map(str::to_owned);
    let record = |row: &Row| {
        [
            row.id.clone(),
            multimodal_input(&row.text, &row.landmarks),
            row.training_target.clone(),
            row.target_direction.clone(),
        ]
    };
    [header].into_iter().chain(rows.iter().map(record)).map(|record| csv_line(&record, ',')).collect()
}
