//! Nested JSON, read by JSONPath and written back.

use serde_json::{Value, json};

use crate::harness::Folder;
use crate::stand_ins::Services;

pub const SQUAD: &str = r#"{
  "version": 1.30,
  "data": [{"title": "書店", "paragraphs": [
    {"context": "前面聽不見是書店，後面是銀行。", "id": "1-1", "qas": [
      {"id": "1-1-1", "question": "哪家店在前面？", "answers": [{"text": "書店", "answer_start": 6}]},
      {"id": "1-1-2", "question": "什麼不見了？", "answers": [{"answer_start": 2, "text": "聽不見"}]}
    ]},
    {"context": "\u516c園很大", "id": "1-2", "qas": []}
  ]}]
}
"#;

fn with_services() -> (Folder, String) {
    let folder = Folder::new();
    let options = Services::start(&folder, || ()).options;
    (folder, options)
}

#[test]
fn only_the_strings_that_a_path_matches_change_and_the_file_need_not_stay() {
    let (folder, engines) = with_services();
    folder.write("a.json", SQUAD);
    folder.ok(&format!("run a.json --text-column $..context,$..qas[0,1].question {engines}")).says("4 done");
    std::fs::remove_file(folder.path("a.json")).unwrap();
    let expected =
        SQUAD.replace("是書店", "是書電").replace(r#""text": "書店""#, r#""text": "書電""#).replace("哪家店", "哪家電");
    assert_eq!(folder.ok("export --replace").stdout, expected);
    assert_eq!(folder.sql("SELECT id || text_column FROM pairs")[..2], ["1-1$.context", "1-1-1$.question"]);
}

#[test]
fn a_row_that_is_not_exported_is_taken_out_of_its_list() {
    let (folder, engines) = with_services();
    folder.write("a.json", SQUAD);
    folder.ok(&format!("run a.json --text-column $..context --limit 1 {engines}"));
    folder.run("export --replace --out b.json").exits(2).says("1 unfinished");
    assert!(!folder.path("b.json").exists());
    assert_eq!(
        folder.ok("export --replace --allow-partial").json()["data"][0]["paragraphs"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn a_path_applies_to_each_line_of_json_lines_and_a_line_with_no_match_stays() {
    let (folder, engines) = with_services();
    let chat = |user: &str| {
        let messages = [("system", "你是店員"), ("user", user), ("user", "")]
            .map(|(role, content)| json!({ "role": role, "content": content }));
        [json!({ "n": 1.5 }), json!({ "messages": messages }), json!({ "messages": null })]
    };
    folder.write("a.jsonl", chat("書店在哪").map(|row| format!("{row}\n")).concat());
    folder
        .ok(&format!("run a.jsonl --text-column $.messages[?@.role=='user'].content {engines}"))
        .says("1 done, 0 failed");
    assert_eq!(folder.ok("export --replace").json_lines(), chat("書電在哪"));
}

#[test]
fn a_list_of_strings_is_as_many_rows() {
    let (folder, engines) = with_services();
    for (name, file, path) in
        [("a", json!(["書店", 1, "銀行"]), "$[*]"), ("b", json!({ "texts": ["書店", "銀行"] }), "$.texts[*]")]
    {
        folder.write("a.json", file.to_string());
        folder.ok(&format!("run a.json --name {name} --text-column {path} {engines}")).says("2 done");
        assert_eq!(
            folder.ok("export --replace").json(),
            file.to_string().replace('店', "電").parse::<Value>().unwrap()
        );
    }
}

#[test]
fn without_a_path_that_matches_the_error_lists_those_with_chinese_text() {
    let folder = Folder::new();
    let one_line = SQUAD.parse::<Value>().unwrap().to_string();
    folder
        .write("a.json", SQUAD)
        .write("b.json", one_line)
        .write("c.jsonl", "{\"turns\": [{\"said\": \"你好\"}]}\n".repeat(2));
    for line in ["a.json", "b.json", "a.json --text-column context", "a.json --text-column $.data[*].context"] {
        folder
            .run(&format!("run {line}"))
            .exits(2)
            .says("\n  $.data[*].paragraphs[*].context\n")
            .says("qas[*].question");
    }
    folder.run("run c.jsonl").exits(2).says("--text-column; text is at:\n  $.turns[*].said\n");
    folder
        .write("d.jsonl", r#"{"turns": [{"said": "你好"}]}"#)
        .ok("run d.jsonl --text-column $.turns[*].said --dry-run");
    folder
        .write("f.json", SQUAD.replace("1.30", "one"))
        .run("run f.json --spans squad")
        .exits(2)
        .says("at line 2 column");
    folder.write("e.json", r#"{"a": [{"b": "你"}], "a": [{"b": "好"}]}"#);
    folder.run("run e.json --text-column $..b").exits(2).says("\"a\" appears twice");
    folder.run("run c.jsonl --text-column $.turns").exits(2).says("c.jsonl: the path $.turns matches no string");
    folder.run("run a.json --text-column $.data[").exits(2).says("$.data[ is not a JSONPath");
    folder
        .write("a.json", &SQUAD[..SQUAD.find("\"qas").unwrap()])
        .run("run a.json --text-column $..context")
        .exits(2)
        .says("line 4");
}

#[test]
fn the_copy_of_a_file_follows_its_run_through_an_update_a_merge_and_a_removal() {
    let (folder, engines) = with_services();
    let run = |options: &str| folder.ok(&format!("run a.json --text-column $..context {engines} {options}"));
    folder.write("a.json", SQUAD);
    run("--shard 0/2 --db 0.db");
    run("--shard 1/2 --db 1.db");
    folder.ok("merge 0.db 1.db");
    assert_eq!(
        folder.ok("export --replace").stdout,
        SQUAD.replace("是書店", "是書電").replace(r#""text": "書店""#, r#""text": "書電""#)
    );
    folder.write("a.json", SQUAD.replace("1.30", "2"));
    run("--update");
    assert_eq!(folder.ok("export --replace").json()["version"], 2);
    assert_eq!(folder.sql("SELECT '' || count(*) FROM copies"), ["1"]);
    folder.sql("UPDATE copies SET bytes = x'00'");
    folder.run("export --replace").exits(2).says("the copy of a.json in mishear.db is damaged");
    folder.ok("remove a");
    assert_eq!(folder.sql("SELECT '' || count(*) FROM copies"), ["0"]);
}
