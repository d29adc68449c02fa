//! Labels that follow their text onto the transcript.

use mishear::{Corpus, ReadOptions};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::harness::{Folder, seeded};
use crate::nested::SQUAD;
use crate::stand_ins::Engines;

fn scored(scheme: &str, rows: &[Value]) -> Folder {
    let folder = Folder::new();
    folder.write("a.jsonl", String::from_iter(rows.iter().map(|row| format!("{row}\n"))));
    folder.ok(&format!("score a.jsonl --spans {scheme}"));
    folder
}

#[test]
fn squad_answers_move_and_a_question_whose_answer_is_lost_is_dropped_or_marked() {
    let folder = Folder::new();
    let mut options = ReadOptions::default();
    options.spans = Some("squad".into());
    let corpus = Corpus::read_with(folder.write("a.json", SQUAD).path("a.json"), &options).unwrap();
    let job = Engines::default().install(mishear::Job::new(corpus));
    assert_eq!(folder.database(async |database| job.run(database).await).unwrap().takes, 2);

    let questions = |choice: &str, says: &str| {
        let output =
            folder.ok(&format!("export --replace --lost-spans {choice}")).says("lost: 1 span in 1 take").says(says);
        let paragraph = &output.json()["data"][0]["paragraphs"][0];
        assert_eq!(paragraph["context"], "前面是書電，後面是銀行。");
        json!(Vec::from_iter(
            paragraph["qas"].as_array().unwrap().iter().map(|each| [&each["answers"], &each["lost_spans"]])
        ))
    };
    let moved = json!([{ "text": "書電", "answer_start": 3 }]);
    assert_eq!(questions("keep", "left out: 1 question"), json!([[moved, null]]));
    assert_eq!(questions("drop", "dropped"), json!([[moved, null]]));
    assert_eq!(questions("mark", "marked"), json!([[moved, 0], [[], 1]]));

    let counts = json!({ "exact": 0, "changed": 1, "lost": 1, "cer_inside": 0.8 });
    let spans = &folder.ok("audit --json").json()["spans"];
    assert_eq!((&spans["labels"]["answer"], &spans["cer_outside"]), (&counts, &json!(0.0)));
    folder.ok("audit").prints("answer      2      0        1     1      0.8000");
}

#[test]
fn slots_are_spoken_without_their_marks_and_get_them_back() {
    let row = json!({ "utt": "週五九點叫醒我", "annot_utt": "[date : 週五] [time : 九點] 叫醒我", "asr_text": "嗯周五酒店叫醒我[笑]" });
    let noisy = "嗯[date : 週五] [time : 酒店] 叫醒我［笑］";
    let folder = scored("brackets", std::slice::from_ref(&row));
    assert_eq!(folder.sql("SELECT text FROM pairs"), ["週五 九點 叫醒我"]);
    let copy = folder.ok("export --replace").json();
    assert_eq!([&copy["utt"], &copy["annot_utt"]], ["嗯週五酒店叫醒我[笑]", noisy]);
    let span = json!({ "label": "time", "state": "changed", "text": "九點", "start": 3, "end": 5, "asr_text": "酒店", "asr_start": 3, "asr_end": 5 });
    assert_eq!(folder.ok("export").json()["spans"][1], span);

    let copy = scored("brackets:annot_utt --text-column utt", &[row]).ok("export --replace").json();
    assert_eq!([&copy["utt"], &copy["annot_utt"]], ["嗯週五酒店叫醒我[笑]", noisy]);
}

#[test]
fn tags_and_offsets_are_also_read_from_the_cells_of_a_table() {
    let folder = Folder::new();
    let header = "Text,asr_text,NER tags,entities";
    folder.write(
        "a.csv",
        format!(
            "{header}\n去台北,我去太北,O B-LOC I-LOC,\"[[1, 3, \"\"LOC\"\"]]\"\n去台北,去,O B-LOC I-LOC,\"[[1, 3]]\"\n"
        ),
    );
    folder.ok("score a.csv --spans bio");
    folder.ok("export --replace --lost-spans mark").prints(",O O B-LOC I-LOC,").prints("\n去,去,O,\"[[1, 3]]\",1\n");
    folder.ok("score a.csv --spans offsets --update");
    folder.ok("export --replace").prints("\"[[2, 4, \"\"LOC\"\"]]\"\n").prints(",[]\n");
    assert_eq!(folder.ok("export --replace --lost-spans drop").stdout.lines().count(), 2);
}

#[test]
fn labels_that_mostly_miss_their_text_are_refused_and_tags_that_do_not_fit_fail_their_row() {
    let cases = [
        (
            "squad",
            json!({ "answers": [{ "text": "花店", "answer_start": 0 }] }),
            "[0].answer_start is 0, and the text does not have \"花店\"",
        ),
        (
            "squad",
            json!({ "answers": { "text": ["花店"], "answer_start": [-1] } }),
            "is -1, and the text does not have",
        ),
        ("bio", json!({ "tags": ["O"] }), "in tags, there are 1 tags for 3 characters"),
        ("bio", json!({ "tags": [0, 1, 2], "text": "書店" }), "there are 3 tags"),
        ("offsets", json!({ "spans": [[1, 4]] }), "[1,4] is no stretch"),
        ("offsets", json!({ "spans": [{ "start": 0, "end": 2, "text": "書店" }] }), "misses its text"),
        ("brackets", json!({ "text": "是[書店]" }), "the bracket at character 2"),
    ];
    for (scheme, mut row, cause) in cases {
        row.as_object_mut().unwrap().entry("text").or_insert("是書店".into());
        row["asr_text"] = "好".into();
        let folder = Folder::new();
        folder
            .write("a.jsonl", row.to_string())
            .run(&format!("score a.jsonl --spans {scheme}"))
            .exits(if scheme == "brackets" { 1 } else { 2 })
            .says("a.jsonl")
            .says(cause);
    }
    let folder = Folder::new();
    let rows = "text,asr_text,tags\n書店,書電,B-X I-X\n花店,花電,B-X I-X\n是書店,是書電,B-X I-X\n";
    folder.write("a.csv", rows).run("score a.csv").exits(1).says("a.csv, line 4: in tags, there are 2 tags for 3");
    folder.write("a.txt", "書店").run("run a.txt --spans bio").exits(2).says("has a span");
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn with_any_transcript_each_kept_span_points_at_its_text(
        pairs in prop::collection::vec(("[書店十二15a𠮷]{6}", "[書店電十二15a𠮷 ，\\[]{0,9}"), 100),
    ) {
        let slice = |text: &Value, start: &Value, length: usize| String::from_iter(text.as_str().unwrap().chars().skip(start.as_u64().unwrap() as usize).take(length));
        let row = |(text, heard): &(String, String)| {
            let [a, b, c] = [0, 2, 4].map(|start| slice(&json!(text), &json!(start), 2));
            json!({
                "text": text, "asr_text": heard, "marked": format!("{a}[x : {b}][y : {c}]"), "tags": "O O B-x I-x B-y I-y",
                "answers": { "text": [b, c], "answer_start": [2, 4] },
                "spans": [{ "start": 2, "end": 4, "text": b }, { "start": 4, "end": 6, "text": c }],
            })
        };
        let rows = Vec::from_iter(pairs.iter().map(row));
        let [squad, offsets, bio, brackets] = ["squad", "offsets", "bio", "brackets:marked"].map(|scheme| scored(scheme, &rows).ok("export --replace --lost-spans mark").json_lines());
        let mut kept = 0;
        for (index, (_, heard)) in pairs.iter().enumerate() {
            let (answers, spans) = (&squad[index]["answers"], offsets[index]["spans"].as_array().unwrap());
            let tags = Vec::from_iter(bio[index]["tags"].as_str().unwrap().split_whitespace());
            let marked = brackets[index]["marked"].as_str().unwrap();
            prop_assert_eq!(&squad[index]["text"], heard);
            prop_assert_eq!(tags.len(), heard.chars().count());
            prop_assert_eq!(marked.replace("[x : ", "").replace("[y : ", "").replace(']', "").replace('［', "["), heard.clone());
            prop_assert_eq!([answers["text"].as_array().unwrap().len(), marked.matches('[').count()], [spans.len(); 2]);
            for (at, span) in spans.iter().enumerate() {
                let [start, end] = ["start", "end"].map(|key| span[key].as_u64().unwrap() as usize);
                let text = slice(&json!(heard), &span["start"], end - start);
                prop_assert!(!text.is_empty() && span["text"] == text && answers["text"][at] == text && answers["answer_start"][at] == start);
                prop_assert!(tags[start].starts_with('B') && tags[start + 1..end].iter().all(|tag| tag.starts_with('I')));
                let slot = format!(" : {}]", text.replace('[', "［"));
                prop_assert!(marked.contains(&slot));
                kept += 1;
            }
        }
        prop_assert!(kept > 50);
    }
}
