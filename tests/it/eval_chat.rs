//! `eval`, against a chat endpoint on the loopback address.

use serde_json::{Value, json};

use crate::eval::orders;
use crate::harness::Folder;
use crate::mock::Mock;

pub fn prompt_of(body: &str) -> String {
    serde_json::from_str::<Value>(body).unwrap()["messages"][0]["content"].as_str().unwrap().into()
}

/// `choice` gets the prompt. Null stands for a request that the server rejects.
fn model(choice: impl Fn(&str) -> Value + Send + 'static) -> (Mock, String) {
    let mock = Mock::start(move |_, asked| match choice(&prompt_of(&asked.body)) {
        Value::Null => (400, b"too long".into()),
        choice => (200, json!({ "choices": [choice] }).to_string().into()),
    });
    let options = format!("--base-url {} --model m --prompt prompt.txt -j 1 --script heard", mock.url);
    (mock, options)
}

fn says(text: &str) -> Value {
    json!({ "message": { "content": text }, "finish_reason": "stop" })
}

fn prompts(mock: &Mock) -> Vec<String> {
    mock.asked().iter().map(|asked| prompt_of(&asked.body)).collect()
}

#[test]
fn an_unparsable_reply_a_refusal_and_a_failure_are_counted_apart() {
    let (mock, options) = model(|prompt| match prompt {
        "我要卖车" => says("buy or sell"),
        "我要去飲料電" => json!({ "message": { "content": null, "refusal": "No." }, "finish_reason": "stop" }),
        "我要買菜" => json!({ "message": { "content": "" }, "finish_reason": "content_filter" }),
        "我要賣菜" => says("很抱歉，我無法協助。"),
        "我要唱歌" => Value::Null,
        _ => says("I would say: buy."),
    });
    let (folder, line) = (orders(), "eval --label-column intent --metric choice --json");
    folder.write("prompt.txt", "{text}\n");
    let counts =
        |result: Value| ["questions", "clean_replies", "asr_replies", "asr_accuracy"].map(|name| result[name].clone());
    let replies = |[unparsable, refusals, failed]: [u8; 3]| json!({ "unparsable": unparsable, "refusals": refusals, "failed": failed, "truncated": 0 });
    let expected = [json!(4), replies([0, 1, 0]), replies([1, 2, 1]), json!(0.25)];
    // Only the failure is asked again.
    for asked in [9, 10] {
        let output = folder.run(&format!("{line} {options} --save-predictions saved.jsonl"));
        assert_eq!((counts(output.exits(1).says("too long").json()), mock.asked().len()), (expected.clone(), asked));
    }
    assert_eq!(counts(folder.run(&format!("{line} --predictions saved.jsonl")).exits(1).json()), expected);
    folder.write("mine.jsonl", "{}");
    for (name, cause) in [("mine.jsonl", "mine.jsonl exists; pass --force"), ("new.csv", "must end in .jsonl")] {
        folder.run(&format!("{line} {options} --save-predictions {name}")).exits(2).says(cause);
    }
    assert_eq!(mock.asked().len(), 10, "an output is checked before anything is asked");
}

#[test]
fn a_dry_run_counts_what_is_still_to_ask() {
    let ((mock, options), folder) = (model(|_| says("buy")), orders());
    folder.write("prompt.txt", "店{shop}：{text}");
    let line = format!("eval --label-column intent {options}");
    folder.ok(&format!("{line} --dry-run")).prints("Would send 9 requests").prints("  店1：我要買書\n");
    assert_eq!(mock.asked().len(), 0);
    folder.ok(&format!("{line} --limit 2"));
    let count = folder.ok(&format!("{line} --dry-run --json")).json();
    assert_eq!([&count["prompts"], &count["stored"], &count["requests"]], [10, 3, 6]);
    folder.ok(&line);
    assert_eq!(mock.asked().len(), 9);
}

#[test]
fn what_a_cell_holds_is_never_expanded() {
    let ((mock, options), folder) = (model(|_| says("是")), Folder::new());
    let row = json!({ "text": "請說{label}}}", "asr_text": "請說{{note}", "note": "{text}$1", "label": "是" });
    folder.write("a.jsonl", row.to_string()).write("prompt.txt", "{{{text}|{note}}}").ok("score a.jsonl");
    folder.ok(&format!("eval --label-column label {options}"));
    assert_eq!(prompts(&mock), ["{請說{label}}}|{text}$1}", "{請說{{note}|{text}$1}"]);
}

#[test]
fn a_prompt_that_would_hide_the_noise_or_give_the_answer_away_is_refused() {
    let ((mock, options), folder) = (model(|_| says("buy")), orders());
    let cases = [
        ("{shop}", "none of the texts that were spoken"),
        ("{text} {Intent}", "which is the right answer"),
        ("{asr_text}", "write {text}"),
        ("{text} {town}", "the prompt has {town}, but the row \"a\" has only"),
        ("{text}\n{\"a\": 1}", "prompt.txt: line 2"),
    ];
    for (prompt, cause) in cases {
        folder.write("prompt.txt", prompt).run(&format!("eval --label-column intent {options}")).exits(2).says(cause);
    }
    assert_eq!(mock.asked().len(), 0);
}

#[test]
fn a_row_with_several_texts_is_one_question_with_all_its_transcripts() {
    let ((mock, options), folder) = (model(|_| says("答案：B")), orders());
    folder.write("quiz.csv", "id,question,A,B,answer\n1,我要去哪一家飲料店,我要買書,±2,B\n2,1+1,2,3,A");
    folder.ok("simulate quiz.csv --like orders --text-column question,A,B --leave-no-han --cer 0.5");
    folder.write("prompt.txt", "{question}|{A}|{B}");
    let result = folder.ok(&format!("eval --label-column answer --json {options}")).json();
    assert_eq!(
        [&result["metric"], &result["questions"], &result["unspoken_rows"]],
        [&json!("choice"), &json!(1), &json!(1)]
    );
    let takes = folder.ok("export quiz").json_lines();
    let heard =
        |column: &str| takes.iter().find(|take| take["text_column"] == column).unwrap()["asr_text"].as_str().unwrap();
    assert_eq!(
        prompts(&mock),
        ["我要去哪一家飲料店|我要買書|±2".into(), format!("{}|{}|±2", heard("question"), heard("A"))]
    );
}

#[test]
fn a_wrong_key_stops_it_and_the_same_command_goes_on() {
    let mock = Mock::start(|number, _| match number {
        2 => (401, b"bad key".into()),
        _ => (200, json!({ "choices": [says("buy")] }).to_string().into()),
    });
    let (folder, line) =
        (orders(), format!("eval --label-column intent --base-url {} --model m --prompt t -j 1", mock.url));
    assert_eq!(folder.write("t", "{text}").run(&line).exits(3).says("bad key").stdout, "");
    folder.ok(&line).says("6 to ask").says("2 stored");
}

#[test]
fn no_output_replaces_a_users_file_and_each_is_checked_before_anything_is_asked() {
    let ((mock, options), folder) = (model(|_| says("buy")), orders());
    folder
        .write("prompt.txt", "{text}")
        .write("mine.html", "mine")
        .write("accuracy.svg", "mine")
        .write("mine.jsonl", "mine");
    let line = format!("eval --label-column intent {options}");
    let outputs = ["--html mine.html", "--figures .", "--save-predictions mine.jsonl"];
    for output in outputs {
        folder.run(&format!("{line} {output}")).exits(2).says("exists; pass --force");
    }
    for (name, cause) in [("prompt.txt", "an input"), ("orders.csv", "an input"), ("mishear.db", "a database")] {
        folder.run(&format!("{line} --html {name} --force")).exits(2).says(cause);
    }
    assert_eq!(mock.asked().len(), 0);
    let line = format!("{line} {}", outputs.join(" "));
    folder.ok(&format!("{line} --force"));
    folder.ok(&line);
}
