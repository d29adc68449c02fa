//! What real chat services answer in place of a reply, and what they must be sent.

use serde_json::{Value, json};

use crate::cor::questions;
use crate::eval::orders;
use crate::eval_chat::prompt_of;
use crate::harness::Folder;
use crate::mock::Mock;

pub fn says(text: &str) -> (u16, Vec<u8>) {
    (200, json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] }).to_string().into())
}

fn error(status: u16, code: &str, message: &str) -> (u16, Vec<u8>) {
    (status, json!({ "error": { "code": code, "message": message } }).to_string().into())
}

/// The command that asks `url` about the newest run.
pub fn asking(folder: &Folder, url: &str) -> String {
    folder.write("prompt.txt", "{text}");
    format!("eval --script heard --label-column intent --prompt prompt.txt --model m -j 1 --json --base-url {url}")
}

/// A run whose clean texts are `買0`, `買1` and so on, and whose transcripts are `賣0`, `賣1`.
fn numbered(rows: usize) -> Folder {
    let (folder, rows) = (Folder::new(), String::from_iter((0..rows).map(|n| format!("買{n},賣{n},buy\n"))));
    folder.write("a.csv", format!("text,asr_text,intent\n{rows}")).ok("score a.csv");
    folder
}

fn filtered(form: usize) -> (u16, Vec<u8>) {
    let finished = |reason| (200, json!({ "choices": [{ "finish_reason": reason }] }).to_string().into());
    match form % 6 {
        0 => error(400, "content_filter", "The prompt was filtered."),
        1 => finished("content_filter: PROHIBITED_CONTENT"),
        2 => error(400, "invalid_request_error", "Content Exists Risk"),
        3 => error(400, "data_inspection_failed", "No."),
        4 => finished("SAFETY"),
        _ => error(200, "content_filter", "Passed on by a gateway."),
    }
}

#[test]
fn a_content_filter_is_a_refusal_in_each_services_words() {
    let mock = Mock::start(|_, asked| match prompt_of(&asked.body).strip_prefix('賣') {
        Some(number) => filtered(number.parse().unwrap()),
        None => says("buy"),
    });
    let folder = numbered(12);
    for _ in 0..2 {
        let result = folder.ok(&asking(&folder, &mock.url)).json();
        assert_eq!([&result["drop"], &result["asr_replies"]["refusals"]], [&json!(1.0), &json!(12)]);
        assert_eq!(mock.asked().len(), 24);
    }
    let mock = Mock::start(|number, _| filtered(number));
    let result = questions().ok(&format!("cor eval --json --base-url {} --model m", mock.url)).json();
    assert_eq!([&result["failed"], &result["asr_accuracy"]], [&json!(0), &json!(0.0)]);
}

#[test]
fn a_400_about_the_output_limit_is_a_truncation() {
    let message = "Could not finish the message because max_tokens or model output limit was reached.";
    let (folder, mock) = (numbered(1), Mock::start(move |_, _| error(400, "", message)));
    let result = folder.ok(&asking(&folder, &mock.url)).says("cut off at --max-tokens 32768").json();
    assert_eq!(result["asr_replies"], json!({ "unparsable": 0, "refusals": 0, "failed": 0, "truncated": 1 }));
}

#[test]
fn rows_that_the_model_always_rejects_do_not_block_the_rest() {
    let mock = Mock::start(|_, asked| match prompt_of(&asked.body).as_str() {
        "買12" | "賣12" => says("buy"),
        // A server that repeats the request must not pass for a filter.
        _ => error(400, "context_length_exceeded", "too long: content_filter"),
    });
    let folder = numbered(13);
    for _ in 0..2 {
        let result = folder.run(&asking(&folder, &mock.url)).exits(1).json();
        assert_eq!([&result["questions"], &result["failed"]], [1, 24]);
    }
    let mock = Mock::start(|_, _| error(400, "", "no such model"));
    folder.run(&asking(&folder, &mock.url)).exits(3).says("10 questions in a row failed");
}

#[test]
fn dashscopes_throttle_is_waited_out_and_a_spent_balance_is_not() {
    let cases = [
        ("Allocated quota exceeded, please increase your quota limit.", 0, 6),
        ("You exceeded your current quota. For details, see: error-code#token-limit", 0, 6),
        ("You exceeded your current quota, please check your plan.", 3, 4),
        ("You exceeded your current quota. Read the docs at platform.openai.com", 3, 1),
        ("Free allocated quota exceeded.", 3, 1),
    ];
    let folder = numbered(1);
    for (message, exit, requests) in cases {
        let mock = Mock::start(move |n, _| if n < 5 { error(429, "insufficient_quota", message) } else { says("buy") });
        folder.run(&format!("{} --input clean", asking(&folder, &mock.url))).exits(exit);
        assert_eq!(mock.asked().len(), requests, "{message}");
    }
}

#[test]
fn extra_fields_are_sent_and_tell_one_request_from_another() {
    let mock = Mock::start(|_, asked| match serde_json::from_str::<Value>(&asked.body).unwrap() {
        body if body["enable_thinking"] != false => error(400, "", "parameter.enable_thinking must be set to false"),
        body => says(if body["seed"] == 1 { "buy" } else { "sell" }),
    });
    let folder = numbered(1);
    let line = asking(&folder, &mock.url);
    folder.run(&line).exits(3).says(r#"pass --extra-body '{"enable_thinking": false}'"#);
    let fields = [
        r#"{"enable_thinking":false,"seed":1}"#,
        r#"{"seed":1,"enable_thinking":false}"#,
        r#"{"enable_thinking":false}"#,
    ];
    let accuracy = |fields| folder.ok(&format!("{line} --extra-body {fields}")).json()["asr_accuracy"].clone();
    assert_eq!((fields.map(accuracy), mock.asked().len()), ([1.0, 1.0, 0.0].map(Value::from), 5));
    for (fields, cause) in
        [(r#"{"temperature":1}"#, "--temperature"), (r#"{"api_key":"k"}"#, "stored"), ("[]", "object")]
    {
        folder.run(&format!("{line} --extra-body {fields}")).exits(2).says(cause);
    }
}

#[test]
fn a_schema_is_sent_as_one_that_must_be_obeyed() {
    let (folder, mock) = (Folder::new(), Mock::start(|_, _| says(r#"{"belief_direction": "left"}"#)));
    folder.write("e.jsonl", crate::belief::evidence("a").to_string());
    folder.run(&format!("belief solve e.jsonl --solver llm --json-schema --model m --base-url {}", mock.url));
    let body: Value = serde_json::from_str(&mock.asked()[0].body).unwrap();
    assert_eq!(body["response_format"]["json_schema"]["strict"], true);
}

#[test]
fn a_key_in_the_url_is_not_printed_when_the_server_repeats_it() {
    let (folder, mock) = (orders(), Mock::start(|_, asked| error(404, "", &format!("no route {}", asked.path))));
    let line = asking(&folder, &format!("{}?key=SECRET1&unheard_of=SECRET%2F2", mock.url));
    let output = folder.run(&line).exits(3).says("no route /v1/chat/completions?key=[secret]&unheard_of=[secret]");
    assert!(!output.stderr.contains("SECRET"));
}

#[test]
fn a_key_for_this_machine_does_not_pass_through_a_proxy() {
    let [mock, proxy] = [(); 2].map(|()| Mock::start(|_, _| says("buy")));
    let folder = numbered(1).env("KEY", "k").env("HTTP_PROXY", &proxy.url).env("NO_PROXY", "").env("no_proxy", "");
    folder.ok(&format!("{} --api-key-env KEY", asking(&folder, &mock.url)));
    assert_eq!([mock.asked().len(), proxy.asked().len()], [2, 0]);
}
