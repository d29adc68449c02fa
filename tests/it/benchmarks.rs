//! Noisy copies of files in the layouts of published benchmarks. The stand-ins hear 店 as 電, and nothing of 聽不見.

use std::fs;

use mishear::{Corpus, Job, ReadOptions};
use serde_json::{Value, json};

use crate::harness::Folder;
use crate::stand_ins::Engines;

/// `reading` has the Python package's keywords.
pub fn run(folder: &Folder, name: &str, reading: Value) -> mishear::Result<Vec<String>> {
    let (engines, options) = (Engines::default(), serde_json::from_value::<ReadOptions>(reading).unwrap());
    let job = engines.install(Job::new(Corpus::read_with(folder.path(name), &options)?));
    assert_eq!(folder.database(async |database| job.run(database).await)?.failed, 0);
    Ok(engines.take_spoken())
}

#[track_caller]
fn copy(name: &str, content: &str, reading: Value) -> String {
    let folder = Folder::new();
    run(folder.write(name, content), name, reading).unwrap();
    folder.ok("export --replace").stdout
}

#[track_caller]
fn copy_of_row(row: Value, reading: Value) -> Value {
    serde_json::from_str(&copy("a.jsonl", &row.to_string(), reading)).unwrap()
}

#[track_caller]
fn refusal(row: Value, reading: Value) -> String {
    run(Folder::new().write("a.jsonl", row.to_string()), "a.jsonl", reading).unwrap_err().to_string()
}

#[test]
fn a_copy_is_in_the_script_of_its_source_unless_another_is_named() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text\n为什么儿子在后面,為什么兒子在後棉嗎\n你好,妳好嗎\n").ok("score a.csv");
    let texts = |options: &str| {
        let copy = folder.ok(format!("export --replace {options}").trim()).stdout;
        Vec::from_iter(copy.lines().skip(1).filter_map(|line| line.split(',').next())).join(" ")
    };
    assert_eq!(texts(""), "为什么儿子在后棉吗 妳好吗");
    assert_eq!(texts("--script simplified"), texts("--script source"));
    assert_eq!(texts("--script traditional"), "為什麼兒子在後棉嗎 妳好嗎");
    assert_eq!(texts("--script heard"), "為什么兒子在後棉嗎 妳好嗎");
    assert_eq!(texts("--control"), "为什么儿子在后面 妳好");
    assert_eq!(folder.ok("export").json_lines()[0]["asr_text"], "為什么兒子在後棉嗎");
}

#[test]
fn a_bad_answer_costs_itself_and_a_question_with_none_left_is_counted() {
    let answer = |text: &str, start: i32| json!({ "text": text, "answer_start": start });
    let qas = json!([
        { "id": "1", "question": "哪裡", "answers": [answer("書店", 6), answer("一家書店", -1), answer("是書店", -1)] },
        { "id": "2", "question": "什麼", "answers": [answer("聽不見", 0)] },
        { "id": "3", "question": "誰", "answers": [] },
    ]);
    let file = |context: &str| json!({ "data": [{ "paragraphs": [{ "context": context, "qas": qas }] }] }).to_string();
    let (folder, contexts) = (Folder::new(), json!({ "text_column": "$..context" }));
    run(folder.write("a.json", file("聽不見前面是書店")), "a.json", contexts).unwrap();
    let output =
        folder.ok("export --replace").says("left out: 1 label that").says("left out: 1 question with no answer");
    let expected = json!([
        { "id": "1", "question": "哪裡", "answers": [answer("書電", 3), answer("是書電", 2)] },
        { "id": "3", "question": "誰", "answers": [] },
    ]);
    assert_eq!(output.json()["data"][0]["paragraphs"][0]["qas"], expected);

    let unchanged = file("聽不見前面是書店").replace('店', "局").replace("聽不見", "看不到");
    assert_eq!(copy("a.json", &unchanged, json!({ "spans": "squad" })), unchanged);
}

#[test]
fn questions_are_spoken_alone_or_first_and_their_answers_stay_with_the_passage() {
    let file = json!({ "data": [{ "paragraphs": [{ "context": "聽不見有書店", "qas": [
        { "id": "1", "question": "有什麼店", "answers": [{ "text": "書店", "answer_start": 4 }] },
    ] }] }] });
    let answer = |paths: Value| {
        let copy = copy("a.json", &file.to_string(), json!({ "text_column": paths, "spans": "squad" }));
        let question = &serde_json::from_str::<Value>(&copy).unwrap()["data"][0]["paragraphs"][0]["qas"][0];
        json!([question["question"], question["answers"][0]["text"], question["answers"][0]["answer_start"]])
    };
    assert_eq!(answer(json!("$..question")), json!(["有什麼電", "書店", 4]));
    assert_eq!(answer(json!(["$..question", "$..context"])), json!(["有什麼電", "書電", 1]));
}

#[test]
fn answers_without_offsets_follow_their_passage_where_it_has_them() {
    let row = |text: &str, answer: &str| json!({ "context_text": text, "qas": [{ "query_id": "q", "answers": [answer, "一家店", 1.5] }] });
    assert_eq!(copy_of_row(row("有書店", "書店"), json!({ "spans": "squad" })), row("有書電", "書電"));
}

#[test]
fn labels_go_with_the_text_that_they_fit_or_the_command_asks() {
    let row = |title: &str, text: &str, spans: Value| json!({ "title": title, "text": text, "spans": spans });
    let both = || json!({ "text_column": ["title", "text"] });
    let copied = copy_of_row(row("標題", "聽不見是書店", json!([[4, 6, "X"], [5, 99, "Y"], [3, 4, "Z"]])), both());
    assert_eq!(copied, row("標題", "是書電", json!([[1, 3, "X"], [0, 1, "Z"]])));

    let doubtful = row("很長很長的標題", "聽不見是書店", json!([[4, 6, "X"]]));
    assert!(refusal(doubtful.clone(), both()).contains(r#"could belong to any of the texts ["text", "title"]"#));
    let named = json!({ "text_column": ["title", "text"], "spans": "offsets:spans:text" });
    assert_eq!(copy_of_row(doubtful.clone(), named)["spans"], json!([[1, 3, "X"]]));
    assert_eq!(copy_of_row(doubtful, json!({ "spans": "none" }))["spans"], json!([[4, 6, "X"]]));

    let inclusive = json!({ "text": "前面是書店", "entities": [{ "start": 3, "end": 4, "text": "書店" }] });
    assert!(refusal(inclusive, json!({ "spans": "offsets" })).contains("misses its text"));
    let times = json!({ "text": "書店", "annotations": [{ "start": 1200, "end": 1800 }] });
    assert_eq!(copy_of_row(times.clone(), json!({}))["annotations"], times["annotations"]);
}

#[test]
fn a_run_of_an_earlier_release_has_its_labels_carried_too() {
    let folder = Folder::new();
    let row = json!({ "text": "聽不見是書店", "spans": [[4, 6, "X"]] });
    run(folder.write("a.jsonl", row.to_string()), "a.jsonl", json!({})).unwrap();
    folder.sql("UPDATE runs SET corpus = json_remove(corpus, '$.reading', '$.layout.spans')");
    assert_eq!(folder.ok("export --replace").json()["spans"], json!([[1, 3, "X"]]));
}

#[test]
fn nested_offsets_winograd_spans_and_slot_values_are_recognised() {
    let nested = json!({ "text": "聽不見去書店和書店", "label": { "shop": { "書店": [[4, 5], [7, 8]] }, "x": { "聽不見": [[0, 2]] } } });
    assert_eq!(copy_of_row(nested, json!({}))["label"], json!({ "shop": { "書電": [[1, 2], [4, 5]] } }));

    let winograd = |text: &str, noun: &str, [first, second]: [u8; 2]| json!({ "text": text, "target": { "span1_text": noun, "span1_index": first, "span2_text": "它", "span2_index": second } });
    let rows =
        format!("{}\n{}", winograd("聽不見書店關了它", "書店", [3, 7]), winograd("聽不見就是它", "聽不見", [0, 5]));
    assert_eq!(copy("a.jsonl", &rows, json!({})), format!("{}\n", winograd("書電關了它", "書電", [0, 4])));

    let dialogue = |content: &str, shop: &str| {
        let acts = json!([
            ["Inform", "店家", "名稱", shop],
            ["Inform", "店家", "停車", "是"],
            ["Request", "店家", "電話", ""]
        ]);
        json!({ "7": { "messages": [{ "content": content, "dialog_act": acts }, { "content": "？", "dialog_act": [] }] } }).to_string()
    };
    let turns = json!({ "text_column": "$.*.messages[*].content" });
    assert_eq!(copy("a.json", &dialogue("是去書店", "書店"), turns), dialogue("是去書電", "書電"));
}

#[test]
fn conll_keeps_its_scheme_its_columns_and_the_lines_between_its_sentences() {
    let lines = |text: &str| text.replace('|', "\r\n");
    let cases = [
        ("a.char.bmes", "聽 B-X|不 M-X|見 M-X|店 E-X|。 O||好 S-Y||", "電 S-X|。 O||好 S-Y||"),
        ("a.train", "聽0\tO|不1\tO|見2\tB-X|書3\tI-X|店4\tI-X|好0\tO|", "書0\tB-X|電1\tI-X|好0\tO|"),
        (
            "a.txt",
            "-DOCSTART- -X- O||聽不見 V O||台北 NR B-LOC|書店 NN I-LOC|聽不見 V O|New NR B-LOC|York NR I-LOC||！ PU O|",
            "-DOCSTART- -X- O||台北 NR B-LOC|書電 NN I-LOC|New NR B-LOC|York NR I-LOC||！ PU O|",
        ),
    ];
    for (name, before, after) in cases {
        assert_eq!(copy(name, &lines(before), json!({})), lines(after), "{name}");
    }
    let folder = Folder::new();
    folder.write("a.conll", "書 B-X\n店 I-X\n\n好\n的 O\n").run("run a.conll --dry-run").says("line 4 has 1 cell,");
}

#[test]
fn tokens_with_class_numbers_stay_a_list_with_a_number_each() {
    let row = |tokens: &str, tags: &[u8]| json!({ "tokens": Vec::from_iter(tokens.chars()), "ner_tags": tags });
    let usual = row("去聽不見書店了吧", &[0, 3, 4, 4, 4, 4, 0, 0]);
    assert_eq!(copy_of_row(usual, json!({})), row("去書電了吧", &[0, 3, 4, 0, 0]));

    let other = row("去聽不見書店", &[2, 0, 1, 1, 1, 1]);
    assert!(refusal(other.clone(), json!({})).contains("list their names"));
    assert_eq!(copy_of_row(other, json!({ "tag_names": ["B-X", "I-X", "O"] })), row("去書電", &[2, 0, 1]));

    let beside = json!({ "text": "聽不見 書店", "tokens": ["聽不見", "書店"], "tags": ["O", "B-X"] });
    assert_eq!(copy_of_row(beside, json!({})), json!({ "text": " 書電", "tokens": ["書電"], "tags": ["B-X"] }));
}

#[test]
fn marks_within_a_text_are_not_spoken_and_stay_in_their_places() {
    let folder = Folder::new();
    let text =
        |[shop, lost]: [&str; 2]| format!("哪一家？\n(A) 書{shop} (B){lost}（C）N2O (D)他#idiom#，去<b>花{shop}</b>。");
    folder.write("a.jsonl", json!({ "text": text(["店", "聽不見"]) }).to_string());
    let spoken = run(&folder, "a.jsonl", json!({ "protect": "</?b>", "leave_no_han": true })).unwrap();
    assert_eq!(spoken, ["哪一家？書店，聽不見，他，去，花店"]);
    assert_eq!(folder.ok("export --replace").json()["text"], text(["電", ""]));

    let folder = Folder::new();
    assert_eq!(run(folder.write("a.txt", "選(A)"), "a.txt", json!({ "protect": "none" })).unwrap(), ["選(A)"]);
}

#[test]
fn a_rows_texts_are_spoken_as_one_and_cut_back() {
    let folder = Folder::new();
    folder.write("a.csv", "question,A,B,C,answer\n哪裡賣書,書店,42,花店。,A\n,,1,2,B\n");
    let reading = json!({ "text_column": ["question", "A", "B", "C"], "together": true, "leave_no_han": true });
    assert_eq!(run(&folder, "a.csv", reading).unwrap(), ["哪裡賣書，書店，花店。"]);
    assert_eq!(folder.ok("export --replace").stdout, "question,A,B,C,answer\n哪裡賣書,書電,42,花電。,A\n,,1,2,B\n");
}

#[test]
fn the_other_files_of_a_folder_are_copied_as_they_were() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("set/math")).unwrap();
    let others = [
        ("README.md", "---\nconfigs: []\n---\n"),
        ("math/labels.json", "{\"1\": \"書店\"}\n"),
        ("notes.gz", "plain"),
        ("counts.json", "true:2\n"),
    ];
    for (name, content) in others {
        folder.write(&format!("set/{name}"), content);
    }
    folder.write("set/math/test.csv", "text\n書店\n").write("set/.env", "KEY=1").write("set/a.wav", "RIFF");
    run(&folder, "set", json!({})).unwrap();
    fs::remove_dir_all(folder.path("set")).unwrap();
    folder.ok("export --replace --out noisy");
    assert_eq!(others.map(|(name, _)| folder.read(&format!("noisy/{name}"))), others.map(|other| other.1));
    assert_eq!(folder.read("noisy/math/test.csv"), "text\n書電\n");
    assert!(!folder.path("noisy/.env").exists() && !folder.path("noisy/a.wav").exists());

    fs::create_dir(folder.path("two")).unwrap();
    folder.write("two/a.jsonl", r#"{"text": "書店"}"#).write("two/b.jsonl", r#"{"txt": "這是一個欄名寫錯了的句子"}"#);
    assert!(run(&folder, "two", json!({})).unwrap_err().to_string().contains("b.jsonl"));
    folder.write("two/b.jsonl", r#"{"txt": "公園"}"#);
    assert!(run(&folder, "two", json!({})).unwrap_err().to_string().contains("b.jsonl"));
    fs::remove_file(folder.path("two/a.jsonl")).unwrap();
    folder.write("two/labels.txt", "材料科學與工程的各個分支\n");
    assert_eq!(run(&folder, "two", json!({ "text_column": "txt" })).unwrap().len(), 1);
    folder.write("two/c.json", "version https://git-lfs.github.com/spec/v1\nsize 9\n");
    assert!(run(&folder, "two", json!({})).unwrap_err().to_string().contains("c.json"));
}

#[test]
fn a_file_alone_in_a_zip_archive_is_read_and_written_so() {
    let folder = Folder::with_run("a.jsonl", r#"{"text": "書店"}"#);
    folder.ok("export --replace --out b.jsonl.zip");
    assert_eq!(run(&folder, "b.jsonl.zip", json!({})).unwrap(), ["書電"]);
    assert!(fs::read(folder.path("b.jsonl.zip")).unwrap().starts_with(b"PK"));
}

#[test]
fn a_column_with_no_name_has_none_in_the_copy() {
    for header in [",text", "Unnamed: 0,text"] {
        assert_eq!(copy("a.csv", &format!("{header}\n0,書店\n"), json!({})), format!("{header}\n0,書電\n"));
    }
}

#[test]
fn a_file_with_a_key_for_each_dialogue_is_told_one_path_for_all() {
    let dialogues =
        Value::from_iter((0..20).map(|id| (id.to_string(), json!({ "messages": [{ "content": "書店" }] }))));
    let refusal = run(Folder::new().write("a.json", dialogues.to_string()), "a.json", json!({})).unwrap_err();
    assert!(refusal.to_string().ends_with("is at:\n  $.*.messages[*].content"), "{refusal}");
}

#[test]
fn a_file_whose_ids_repeat_can_be_read_without_them() {
    let file = "id,text\n7,書店\n7,花店\n";
    assert_eq!(copy("a.csv", file, json!({ "id_column": "none" })), file.replace('店', "電"));
}
