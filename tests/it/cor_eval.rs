//! `cor eval`, against a chat endpoint on the loopback address.

use serde_json::{Value, json};

use crate::cor::questions;
use crate::mock::Mock;

const KEY: &str = "sk-not-a-real-key";

struct Endpoint {
    options: String,
    mock: Mock,
}

/// `answer` gets the request's number.
fn endpoint(answer: impl Fn(usize) -> (u16, String) + Send + 'static) -> Endpoint {
    let mock = Mock::start(move |number, asked| {
        assert_eq!(asked.path, "/v1/chat/completions");
        let (status, body) = answer(number);
        (status, body.into())
    });
    Endpoint { options: format!("cor eval --json --base-url {} --model mock --jobs 1", mock.url), mock }
}

impl Endpoint {
    /// Each request's question and its Authorization header.
    fn asked(&self) -> Vec<(String, String)> {
        let question = |body: &str| {
            serde_json::from_str::<Value>(body).unwrap()["messages"][0]["content"].as_str().unwrap().to_owned()
        };
        self.mock
            .asked()
            .into_iter()
            .map(|asked| (question(&asked.body), asked.headers.get("authorization").cloned().unwrap_or_default()))
            .collect()
    }
}

fn says(text: &str) -> (u16, String) {
    (200, json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] }).to_string())
}

#[test]
fn passing_faults_are_retried_and_stored_replies_are_not_asked_for_again() {
    let folder = questions();
    let mock = endpoint(|number| {
        [429, 500, 0].get(number).map_or_else(|| says("結論：使用者面朝北方"), |&status| (status, String::new()))
    });
    for _ in 0..2 {
        let result = folder.ok(&format!("{} --timeout 3", mock.options)).json();
        assert_eq!(
            [&result["clean_accuracy"], &result["asr_accuracy"], &result["asr_format_error_rate"]],
            [0.5, 0.5, 0.0]
        );
        assert_eq!(mock.asked().len(), 3 + 6, "two transcripts equal their text");
    }
    assert!(mock.asked().iter().all(|(_, key)| key.is_empty()));
}

#[test]
fn a_malformed_reply_is_a_failure_and_an_unreadable_answer_is_a_format_error() {
    let folder = questions();
    let mock = endpoint(|number| match number {
        0 => (200, "<html>Welcome</html>".into()),
        1 => (400, r#"{"error":{"message":"too long"}}"#.into()),
        2 => says("我不知道"),
        _ => says("南方"),
    });
    let line = format!("{} --input clean", mock.options);
    let result = folder.run(&line).exits(1).says("did not send a chat completion").says("too long").json();
    assert_eq!(
        [&result["failed"], &result["clean_format_error_rate"], &result["asr_accuracy"]],
        [&json!(2), &json!(0.5), &json!(null)]
    );
    assert_eq!(folder.ok(&line).says("2 to ask").json()["clean_accuracy"], 0.25);
}

#[test]
fn a_wrong_key_or_a_spent_quota_stops_at_once_and_the_key_is_kept_nowhere() {
    for (status, body) in [(401, format!("bad key {KEY}")), (429, r#"{"error":{"type":"insufficient_quota"}}"#.into())]
    {
        let folder = questions();
        let mock = endpoint(move |number| if number == 0 { says("北") } else { (status, body.clone()) });
        let output =
            folder.command(&format!("{} --api-key-env TEST_KEY", mock.options)).env("TEST_KEY", KEY).output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        let asked = mock.asked();
        assert_eq!((asked.len(), &asked[0].1), (2, &format!("Bearer {KEY}")));
        assert_eq!(folder.sql("SELECT reply FROM replies"), ["北"]);
        for bytes in [output.stderr, output.stdout, std::fs::read(folder.path("mishear.db")).unwrap()] {
            assert!(!String::from_utf8_lossy(&bytes).contains(KEY));
        }
    }
}

#[test]
fn a_reply_that_holds_a_short_key_is_stored_as_it_came() {
    let (folder, mock) = (questions(), endpoint(|_| says("關係1：北")));
    let line = format!("{} --limit 1 --api-key-env TEST_KEY", mock.options);
    assert!(folder.command(&line).env("TEST_KEY", "1").output().unwrap().status.success());
    assert_eq!(folder.sql("SELECT reply FROM replies"), ["關係1：北"]);
}

#[test]
fn a_reply_that_the_server_cut_off_is_neither_stored_nor_scored() {
    let folder = questions();
    let mock = endpoint(|number| {
        let parts = json!([{ "type": "text", "text": "結論：使用者" }, { "type": "text", "text": "面朝北方" }]);
        let choice = match number {
            0 => json!({ "message": { "content": "" }, "finish_reason": "abort" }),
            1 => json!({ "message": { "content": "南" }, "finish_reason": "error" }),
            2 => json!({ "message": { "content": "" }, "error": { "message": "overloaded" } }),
            _ => json!({ "message": { "content": parts }, "finish_reason": "stop" }),
        };
        (200, json!({ "choices": [choice] }).to_string())
    });
    let line = format!("{} --input clean", mock.options);
    assert_eq!(folder.run(&line).exits(1).says("abort").says("overloaded").json()["failed"], 3);
    assert_eq!(folder.sql("SELECT reply FROM replies"), ["結論：使用者面朝北方"]);
    assert_eq!(folder.ok(&line).says("3 to ask").json()["clean_format_error_rate"], 0.0);
}

/// Each request's body, without the model and the question.
fn parameters(mock: &Mock) -> Vec<String> {
    mock.asked().iter().map(|asked| asked.body.split_once("}]").unwrap().1.to_owned()).collect()
}

#[test]
fn a_parameter_that_the_model_refuses_is_given_up_once_and_in_the_open() {
    let mock = Mock::start(|_, asked| {
        let refusals = [
            ("\"max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
            ("\"temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        ];
        match refusals.iter().find(|(key, _)| asked.body.contains(key)) {
            Some((_, message)) => (400, json!({ "error": { "message": message } }).to_string().into()),
            None => (200, says("北").1.into()),
        }
    });
    let (folder, line) = (questions(), format!("cor eval --base-url {} --model m -j 1 --input clean", mock.url));
    for _ in 0..2 {
        folder.ok(&line).says("refuses temperature 0").prints("default temperature");
        assert_eq!(parameters(&mock)[2..], [r#","max_completion_tokens":32768}"#; 4]);
    }
    folder.run(&format!("{line} --temperature 0")).exits(1).says("does not support 0");
}

#[test]
fn parameters_can_be_chosen_and_a_request_keeps_its_stored_spelling() {
    let (folder, mock) = (questions(), endpoint(|_| says("北")));
    // A reply that finished within the limit of earlier releases serves under the usual one.
    for options in
        [" --temperature none", " --max-tokens 1024", "", " --temperature 0", " --temperature 0.5 --max-tokens none"]
    {
        folder.ok(&format!("{} --limit 1 --prompt bare{options}", mock.options));
    }
    let expected = [r#","max_tokens":32768}"#, r#","temperature":0,"max_tokens":1024}"#, r#","temperature":0.5}"#];
    assert_eq!(parameters(&mock.mock), expected);
    let released = r#"{"model":"mock","messages":[{"role":"user","content":"Audio: 前面是藥局 | Coordinates: 公園(4,6), 藥局(4,7)"}],"temperature":0,"max_tokens":1024}"#;
    assert!(folder.sql("SELECT request FROM replies").contains(&released.into()));
}

#[test]
fn a_rate_limit_holds_the_second_question_back() {
    let (folder, mock) = (questions(), endpoint(|_| says("北")));
    let _running = folder.start(&format!("{} --requests-per-minute 1", mock.options)).after("1 requests a minute");
    assert_eq!(mock.asked().len(), 1);
}

#[test]
fn each_condition_puts_the_question_in_its_own_way() {
    let (folder, mock) = (questions(), endpoint(|_| says("北")));
    let [zero, few, trace, blind, bare] =
        ["zero-shot", "few-shot", "few-shot-trace", "no-coordinates", "bare"].map(|prompt| {
            folder.ok(&format!("{} --limit 1 --prompt {prompt}", mock.options));
            mock.asked().pop().unwrap().0
        });
    assert_eq!(bare, "Audio: 前面是藥局 | Coordinates: 公園(4,6), 藥局(4,7)");
    assert_eq!(
        [&zero, &few, &trace].map(|text| (
            text.ends_with(&bare),
            text.matches("Audio:").count(),
            text.contains("第一步")
        )),
        [(true, 1, false), (true, 5, false), (true, 5, true)]
    );
    assert!(blind.ends_with("前面是藥局") && !blind.contains("(4,6)"));
}

#[test]
fn predictions_from_a_file_get_reasoning_scores_and_error_classes() {
    let trace = |relation: &str, name: &str, facing: &str| {
        format!(
            "第一步：提取空間關係\n關係1：空間關係={relation}，參考地標={name}\n第二步：計算絕對方向\n參考地標1={name}，方向向量：(0,1)，方向：北方\n第三步：推理朝向\n結論：使用者面朝{facing}方"
        )
    };
    let rows = [
        json!({ "id": "a", "clean_prediction": trace("前面", "藥局", "東"), "prediction": trace("後面", "藥局", "南") }),
        json!({ "id": "b", "clean_prediction": trace("左邊", "書店", "東"), "prediction": "西" }),
        json!({ "id": "c", "clean_prediction": "East", "prediction": "" }),
    ];
    let folder = questions();
    folder.write("p.jsonl", rows.map(|row| format!("{row}\n")).concat());
    let result =
        folder.run("cor eval --predictions p.jsonl --json").exits(1).says("2 of the questions have no reply").json();
    assert_eq!(result["clean_errors"], json!({ "direction": 1, "relation": 0, "asr": 0 }));
    assert_eq!(result["asr_errors"], json!({ "direction": 0, "relation": 1, "asr": 1 }));
    let quality =
        ["steps", "headings"].map(|key| (result["clean_reasoning_quality"][key].as_f64().unwrap() * 9.0).round());
    assert_eq!(quality, [5.0, 6.0]);
    folder.write("p.csv", "id,prediction\nz,北").run("cor eval --predictions p.csv").exits(2).says("the id \"z\"");
}

#[test]
fn missing_refused_and_unfinished_replies_count_as_in_any_evaluation() {
    let folder = questions();
    let ids = folder.sql("SELECT id FROM pairs");
    let rows = [
        json!({ "id": ids[0], "clean_prediction": "抱歉，我無法回答是否朝北。", "prediction": "北", "truncated": true }),
        json!({ "id": ids[1], "clean_prediction": "北" }),
    ];
    folder.write("p.jsonl", format!("{}\n{}", rows[0], rows[1]));
    let result = folder.run("cor eval --predictions p.jsonl --json").exits(1).json();
    let counts = ["clean_answers", "asr_answers", "clean_accuracy", "asr_accuracy"].map(|name| result[name].clone());
    assert_eq!(counts, [json!(1), json!(1), json!(0.0), json!(0.0)]);
    assert_eq!([&result["clean_replies"]["refusals"], &result["asr_replies"]["truncated"]], [1, 1]);
}
