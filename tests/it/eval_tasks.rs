//! `eval` on the tasks of published benchmarks: passages with questions, choices, classes and entities.

use serde_json::{Value, json};

use crate::benchmarks::run;
use crate::eval::orders;
use crate::harness::{Folder, json_lines, reference_data};
use crate::mock::Mock;

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

/// `answer` gets a request's body, and gives the reply's text and its `finish_reason`.
fn model(answer: impl Fn(&Value) -> (String, String) + Send + 'static) -> (Mock, String) {
    let mock = Mock::start(move |_, asked| {
        let (text, reason) = answer(&serde_json::from_str(&asked.body).unwrap());
        (200, json!({ "choices": [{ "message": { "content": text }, "finish_reason": reason }] }).to_string().into())
    });
    let options = format!("--base-url {} --model m --prompt prompt.txt -j 1", mock.url);
    (mock, options)
}

fn prompt(body: &Value) -> String {
    body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().into()
}

fn figures<const N: usize>(result: &Value, names: [&str; N]) -> [f64; N] {
    names.map(|name| (result[name].as_f64().unwrap_or(f64::NAN) * 1e4).round() / 1e4)
}

fn passages(texts: Value) -> Folder {
    let question = |id: &str, question: &str, text: &str, start: u8| json!({ "id": id, "question": question, "answers": [{ "text": text, "answer_start": start }] });
    let qas = [
        question("q1", "前面是什麼店", "書店", 3),
        question("q2", "後面呢", "聽不見", 9),
        question("q3", "誰", "我", 0),
    ];
    let folder = Folder::new();
    let file =
        json!({ "data": [{ "title": "街", "paragraphs": [{ "context": "我前面書店，後面是聽不見", "qas": qas }] }] });
    run(folder.write("a.json", file.to_string()), "a.json", json!({ "text_column": texts })).unwrap();
    folder
}

#[test]
fn the_model_gets_what_was_heard_of_a_passage_and_of_its_own_question() {
    let first_prompt = |texts: Value, options: &str| {
        let folder = passages(texts);
        let line =
            "eval --label-column answers --prompt prompt.txt --base-url http://127.0.0.1:9 --model m --dry-run --json";
        let result = folder
            .write("prompt.txt", "{title}/{context}/{question}")
            .ok(&format!("{line} --input asr{options}"))
            .json();
        assert_eq!(result["prompts"], 3);
        result["first_prompt"].clone()
    };
    for options in ["", " --question-list qas"] {
        assert_eq!(first_prompt(json!(["$..context", "$..question"]), options), "街/我前面書電，後面是/前面是什麼電");
        assert_eq!(first_prompt(json!("$..question"), options), "街/我前面書店，後面是聽不見/前面是什麼電");
    }
    assert_eq!(first_prompt(json!("$..context"), " --question-list qas"), "街/我前面書電，後面是/前面是什麼店");
}

#[test]
fn an_answer_is_held_against_its_clean_label_and_against_its_carried_span() {
    let folder = passages(json!("$..context"));
    // The noisy copy lacks the second question, which so counts as wrong and not as missing.
    folder
        .write("noisy.json", r#"{"q1": "書電", "q3": "我"}"#)
        .write("clean.json", r#"{"q1": "書店", "q2": "聽不見", "q3": "我"}"#);
    let line = "eval --question-list qas --label-column answers --metric cmrc --predictions noisy.json --clean-predictions clean.json";
    let result = folder.ok(&format!("{line} --json")).json();
    assert_eq!(
        figures(&result, ["clean_accuracy", "asr_accuracy", "carried_accuracy", "carried_drop"]),
        [1.0, 0.5, 0.6667, 0.3333]
    );
    let first = &result["answers"][0];
    assert_eq!(
        json!([first["id"], first["asr_answer"], first["asr_score"], first["carried_score"]]),
        json!(["q1", "書電", 0.5, 1.0])
    );
    folder.ok(line).prints("drop, by carried spans");
}

#[test]
fn carried_spans_are_only_those_that_the_copy_has() {
    let good = json!({ "text": "書店", "answer_start": 2 });
    let answers = json!([good, good, { "text": "那家書店", "answer_start": -1 }]);
    let row = json!({ "id": "q", "text": "這是書店", "asr_text": "這是書電", "answers": answers });
    let folder = Folder::new();
    folder.write("a.jsonl", lines([row])).write("p.json", r#"{"q": "那家書店"}"#).ok("score a.jsonl --spans squad");
    let result = folder.ok("eval --label-column answers --metric cmrc --predictions p.json --json").json();
    assert_eq!(figures(&result, ["asr_accuracy", "carried_accuracy"]), [1.0, 0.3333]);
}

#[test]
fn the_control_parts_the_cost_of_punctuation_from_that_of_mishearing() {
    let (mock, options) = model(|body| {
        let prompt = prompt(body);
        (if prompt.ends_with('。') && !prompt.contains('電') { "yes" } else { "no" }.into(), "stop".into())
    });
    let folder = Folder::new();
    let rows = "text,asr_text,label\n買書。,买书,yes\n書店。,書電。,yes\n花店。,花電,yes\n回家。,回家。,yes\n";
    folder.write("a.csv", rows).write("prompt.txt", "{text}").ok("score a.csv");
    let result =
        folder.ok(&format!("eval --label-column label {options} --control --json --save-predictions p.jsonl")).json();
    let parts = ["control_accuracy", "drop", "form_drop", "mishearing_drop"];
    assert_eq!(figures(&result, parts), [0.5, 0.75, 0.5, 0.25]);
    assert_eq!(
        figures(&folder.ok("eval --label-column label --predictions p.jsonl --json").json(), parts),
        figures(&result, parts)
    );
    assert!(mock.asked().iter().any(|asked| asked.body.contains("\"買書\"")) && mock.asked().len() == 8);
    let asked =
        json!([result["prompt"], result["temperature"], result["endpoint"], result["max_tokens"], result["script"]]);
    assert_eq!(asked, json!(["{text}", 0.0, mock.url, 32768, "source"]));
}

#[test]
#[ignore = "needs the reference data"]
fn every_reply_is_graded_as_a_reader_would() {
    let replies = json_lines(&std::fs::read_to_string(reference_data("field-2/replies.jsonl")).unwrap());
    let row = |index: usize| json!({ "id": index, "text": "哪一種？(A)聯盟(B)合併(C)合作(D)加盟", "asr_text": "哪一種", "answer": "B" });
    let (folder, given) = (Folder::new(), replies.clone());
    folder.write("a.jsonl", lines((0..replies.len()).map(row))).write("prompt.txt", "{id} {text}").ok("score a.jsonl");
    let (_mock, options) = model(move |body| {
        let reply = &given[prompt(body).split(' ').next().unwrap().parse::<usize>().unwrap()];
        (reply["reply"].as_str().unwrap().into(), reply["finish_reason"].as_str().unwrap().into())
    });
    let result = folder.ok(&format!("eval --label-column answer {options} --json")).json();
    let answers = result["answers"].as_array().unwrap();
    let is_misread =
        |(reply, answer): &(&Value, &Value)| reply["choice"].as_str().unwrap_or_default() != answer["asr_answer"];
    assert_eq!(
        (Vec::from_iter(replies.iter().zip(answers).filter(is_misread)), answers.len()),
        (vec![], replies.len())
    );
}

#[test]
fn a_reply_that_was_cut_off_is_no_answer_also_once_it_is_saved() {
    let (_mock, options) = model(|_| ("嗯，答案是buy。等等".into(), "length".into()));
    let (folder, line) = (orders(), "eval --label-column intent --metric choice --json");
    let asked = folder.write("prompt.txt", "{text}").ok(&format!("{line} {options} --save-predictions p.jsonl")).json();
    folder.write("q.jsonl", std::fs::read_to_string(folder.path("p.jsonl")).unwrap().replace("truncated", "Truncated"));
    let read = |name| folder.ok(&format!("{line} --predictions {name}")).json();
    for result in [asked, read("p.jsonl"), read("q.jsonl")] {
        assert_eq!(json!([result["asr_accuracy"], result["asr_replies"]["truncated"]]), json!([0.0, 5]));
    }
}

#[test]
fn the_usual_token_limit_yields_to_a_model_that_has_no_room_for_it_and_a_chosen_one_does_not() {
    let mock = Mock::start(|_, asked| match asked.body.contains("max_tokens") {
        true => (400, br#"{"error": {"message": "Range of max_tokens should be [1, 8192]"}}"#.into()),
        false => (200, json!({ "choices": [{ "message": { "content": "buy" } }] }).to_string().into()),
    });
    let (folder, line) =
        (orders(), format!("eval --label-column intent --base-url {} --model m --prompt prompt.txt -j 1", mock.url));
    assert_eq!(folder.write("prompt.txt", "{text}").ok(&format!("{line} --json")).json()["max_tokens"], Value::Null);
    let asked = mock.asked().len();
    assert_eq!((folder.ok(&line).code, mock.asked().len()), (Some(0), asked));
    folder.run(&format!("{line} --max-tokens 9000")).exits(1).says("Range of max_tokens");
}

#[test]
fn an_option_may_be_given_by_its_text_and_an_answer_by_a_pattern() {
    let folder = Folder::new();
    let row = |id: u8| json!({ "id": id, "question": "哪裡賣書", "choices": ["花店", "書店"], "answer": 1 });
    let rows =
        lines([row(1), row(2), row(3), json!({ "id": 4, "question": "花", "choices": ["花店", "書店"], "answer": 0 })]);
    run(
        folder.write("a.jsonl", rows),
        "a.jsonl",
        json!({ "text_column": ["question", "$.choices[*]"], "together": true }),
    )
    .unwrap();
    folder.write("p.json", r#"{"1": "書電", "2": "應該去書店", "3": "A? no ==> B", "4": "B ==> A"}"#);
    let answers = |options: &str| {
        let result =
            folder.ok(&format!("eval --label-column answer --choices A,B --predictions p.json --json{options}")).json();
        Value::from_iter(result["answers"].as_array().unwrap().iter().map(|answer| answer["asr_answer"].clone()))
    };
    assert_eq!(answers(""), json!(["B", "B", "B", ""]));
    assert_eq!(answers(" --answer-pattern ==>.(.)"), json!(["", "", "B", "A"]));
}

#[test]
fn numbers_are_compared_and_shown_as_they_were_written() {
    let folder = Folder::new();
    let row = r#"{"id": 1, "text": "甲", "asr_text": "乙", "label": [100000000000000000001], "order": {"n": 1.50}}"#;
    folder.write("a.jsonl", row).write("prompt.txt", "{text} {order.n}").ok("score a.jsonl");
    for (prediction, accuracy) in [("100000000000000000001", 1.0), ("100000000000000000000", 0.0)] {
        folder.write("p.jsonl", format!(r#"{{"id": 1, "prediction": {prediction}}}"#));
        assert_eq!(
            folder.ok("eval --label-column label --predictions p.jsonl --json").json()["asr_accuracy"],
            accuracy
        );
    }
    folder
        .ok("eval --label-column label --prompt prompt.txt --base-url http://127.0.0.1:9 --model m --dry-run")
        .prints("甲 1.50");
}

#[test]
fn a_prompt_may_have_a_system_message_examples_and_a_rows_own_turns() {
    let (mock, options) = model(|_| ("buy".into(), "stop".into()));
    let folder = Folder::new();
    let row = json!({ "turns": [{ "role": "assistant", "content": "去哪個店" }, { "role": "user", "content": "書店" }], "intent": "buy" });
    run(
        folder.write("a.jsonl", row.to_string()),
        "a.jsonl",
        json!({ "text_column": "$.turns[?@.role=='user'].content" }),
    )
    .unwrap();
    folder
        .write("prompt.json", r#"[{"role": "user", "content": "你好"}, "{turns}"]"#)
        .write("system.txt", "Be brief.\n");
    folder.ok(&format!(
        "eval --label-column intent {} --system system.txt --input asr",
        options.replace(".txt", ".json")
    ));
    let expected = [("system", "Be brief."), ("user", "你好"), ("assistant", "去哪個店"), ("user", "書電")];
    let messages = serde_json::from_str::<Value>(&mock.asked()[0].body).unwrap()["messages"].take();
    assert_eq!(messages, Value::from_iter(expected.map(|(role, content)| json!({ "role": role, "content": content }))));
}

#[test]
fn macro_f1_is_the_mean_of_each_class() {
    let result = orders().ok("eval --label-column intent --metric macro-f1 --predictions p.csv --json").json();
    // On the clean text buy has 4/5, sell 1 and go 2/3. On the transcripts they have 0, 2/3 and 2/3.
    assert_eq!(figures(&result, ["clean_accuracy", "asr_accuracy", "drop"]), [0.8222, 0.4444, 0.3778]);
}

#[test]
fn slot_f1_pools_the_entities_of_tags_offsets_or_values() {
    let folder = Folder::new();
    let clean = "聽 O\n不 O\n見 O\n書 B-X\n店 E-X\n\n！ O\n\n甲 S-Y\n和 O\n乙 S-Y\n";
    run(folder.write("a.bmes", clean), "a.bmes", json!({})).unwrap();
    let scores = |name: &str, predictions: &str| {
        let line =
            format!("eval --label-column tags --metric slot-f1 --predictions {name} --clean-predictions a.bmes --json");
        figures(
            &folder.write(name, predictions).ok(&line).json(),
            ["clean_accuracy", "asr_accuracy", "carried_accuracy"],
        )
    };
    assert_eq!(scores("p.bmes", "書 B-X\n電 E-X\n\n！ O\n\n甲 S-Y\n和 S-Y\n乙 S-X\n"), [1.0, 0.5714, 0.5714]);
    let ids = folder.sql("SELECT id FROM pairs");
    let by_id = |first: Value, second: Value| json!({ &ids[0]: first, &ids[1]: second }).to_string();
    assert_eq!(scores("p.json", &by_id(json!([[0, 2, "X"]]), json!(["B-Y", "O"]))), [1.0, 0.5, 0.5]);
    assert_eq!(
        scores("p.json", &by_id(json!({ "X": "書電" }), json!("有 {\"Y\": [\"甲\", \"乙\"]}"))),
        [1.0, 0.6667, 1.0]
    );
}

#[test]
fn any_number_of_runs_and_models_go_into_one_table() {
    let (_mock, options) = model(|body| (if body["model"] == "m" { "buy" } else { "sell" }.into(), "stop".into()));
    let folder = orders();
    folder.write("prompt.txt", "{text}").ok("score orders.csv --name again");
    let line = format!("eval orders again --label-column intent {options} --model n --predictions again=p.csv");
    let result = folder.ok(&format!("{line} --json")).json();
    let row = |each: &Value| format!("{} {} {}", each["run"], each["method"], each["asr_accuracy"]).replace('"', "");
    let rows = Vec::from_iter(result["evaluations"].as_array().unwrap().iter().map(row));
    assert_eq!(rows, ["orders m 0.4", "orders n 0.2", "again p.csv 0.4", "again m 0.4", "again n 0.2"]);
    folder.ok(&format!("{line} --format latex --figures figures")).prints("by run and model");
    assert!(folder.path("figures/accuracy-runs.svg").exists());
    folder.run("eval orders again --label-column intent --predictions p.csv").exits(2).says("as in orders=p.csv");
}
