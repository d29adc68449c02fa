//! The four training stages, in the authors' formats.

use std::collections::BTreeSet;

use serde_json::json;

use super::compass::{Direction, Relation, multimodal_input};
use super::row::Row;
use super::trace;
use crate::export::tables::csv_line;

/// Each file's name and content. Only training rows reach the `train` files.
pub fn files(train: &[Row], val: &[Row]) -> [(&'static str, String); 5] {
    let extraction = train.iter().map(|row| (row.text.clone(), trace::relations(&row.scene.clauses)));
    let steps = train.iter().flat_map(|row| row.scene.clauses.iter().map(|(_, place)| (&row.scene.speaker, place)));
    let vectors = steps.collect::<BTreeSet<_>>().into_iter().map(|(from, to)| {
        let ((dx, dy), lies) = (from.vector_to(to), from.direction_of(to).han());
        (format!("從({},{})到({},{})", from.x, from.y, to.x, to.y), format!("向量:({dx}, {dy}) 方向:{lies}方"))
    });
    let rotations = Direction::ALL.into_iter().flat_map(|lies| Relation::ALL.map(|relation| rotation(lies, relation)));
    [
        ("step0_train.json", examples(extraction)),
        ("step1_train.json", examples(vectors)),
        ("step2_train.json", examples(rotations)),
        ("step3_train.csv", traces(train)),
        ("step3_val.csv", traces(val)),
    ]
}

fn rotation(lies: Direction, relation: Relation) -> (String, String) {
    let (han, word) = (lies.han(), relation.word());
    let input =
        format!("任務：根據地標的絕對方向與空間關係，推理使用者的朝向\n地標絕對方向：{han}方\n空間關係：{word}");
    let analysis = format!("分析：地標在{han}方，且在使用者的{word}");
    (input, [analysis, trace::mapping(lies, relation), trace::conclusion(&[lies.facing_if(relation)])].join("\n"))
}

fn examples(pairs: impl Iterator<Item = (String, String)>) -> String {
    format!(
        "{:#}\n",
        pairs.map(|(input, output)| json!({ "input": input, "output": output })).collect::<serde_json::Value>()
    )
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
