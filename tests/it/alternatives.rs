//! N-best lists and tokens, from the recogniser to everything that reads them.

use mishear::{Alternative, Asr, Job, Result, Token, Transcript};
use serde_json::{Value, json};

use crate::eval_chat::prompt_of;
use crate::harness::Folder;
use crate::mock::Mock;
use crate::stand_ins::Engines;

/// As the stand-in hears. Each byte is a token of 1 ms, and it doubts only 電 and 公. Its second guess mends 電.
#[derive(Clone, Default)]
struct Detailed(Engines);

impl Asr for Detailed {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "backend": "detailed" }))
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        self.0.transcribe(samples)
    }

    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        let hear = |clip: &&[f32]| {
            let text = self.transcribe(clip)?;
            let doubts = text.chars().flat_map(|c| {
                vec![
                    [('電', -0.3), ('公', -0.5)].iter().find(|own| own.0 == c).map_or(0.0, |own| own.1);
                    c.len_utf8()
                ]
            });
            let token = |(at, (byte, logprob)): (usize, _)| {
                ([byte], Token::new(Some(logprob), Some(at as f64 / 1e3..(at + 1) as f64 / 1e3)))
            };
            let mut heard =
                Transcript::from(text.clone()).with_tokens(text.bytes().zip(doubts).enumerate().map(token))?;
            let guesses = [
                (format!("{text}啊"), -0.9),
                (text.clone(), -0.1),
                (format!("{text}!"), -0.2),
                (text.replace('電', "店"), -0.3),
            ];
            heard.alternatives = guesses.map(|(text, score)| Alternative::new(text, Some(score))).into();
            Ok(heard)
        };
        clips.iter().map(hear).collect()
    }
}

fn detailed(job: Job) -> Job {
    Engines::default().install(job).asr(Detailed::default()).alternatives(3).tokens(true)
}

fn with_run(corpus: &str) -> Folder {
    let folder = Folder::new();
    assert_eq!(folder.write("a.txt", corpus).job("a.txt", detailed).unwrap().failed, 0);
    folder
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|each| each["text"].as_str().unwrap()).collect()
}

#[test]
fn exports_and_views_have_whole_characters_and_distinct_hypotheses() {
    let folder = with_run("書店OK\n");
    let take = &folder.ok("export").json_lines()[0];
    let scored = json!([{"text": "書電OK", "score": -0.1}, {"text": "書店OK", "score": -0.3}, {"text": "書電OK啊", "score": -0.9}]);
    assert_eq!((&take["alternatives"], texts(&take["tokens"])), (&scored, vec!["書", "電", "OK"]));
    assert_eq!(take["tokens"][1], json!({ "text": "電", "logprob": -0.9, "start": 0.003, "end": 0.006 }));
    assert_eq!(folder.sql("SELECT '' || count(*) FROM take_tokens"), ["8"]);
    let view = "SELECT concat_ws(' ', number, text, logprob, start, end) FROM tokens WHERE run = 'a'";
    assert_eq!(folder.sql(view), ["1 書 0.0 0.0 0.003", "2 電 -0.9 0.003 0.006", "3 OK 0.0 0.006 0.008"]);
    assert_eq!(
        folder.sql("SELECT rank || text || is_transcript FROM alternatives"),
        ["1書電OK1", "2書店OK0", "3書電OK啊0"]
    );

    let take = &folder.ok("export --script simplified").json_lines()[0];
    assert_eq!((texts(&take["tokens"]), texts(&take["alternatives"])[1]), (vec!["书", "电", "OK"], "书店OK"));
    assert!(folder.ok("export --control").json_lines()[0].get("tokens").is_none());
    folder.ok("export --format csv").prints(r#""[{""text"":""書電OK"""#);

    let row = json!({"input": ["書電OK", "書店OK", "書電OK啊"], "output": "書店OK", "input1": "書電OK", "input2": "書店OK\n書電OK啊"});
    assert_eq!(folder.ok("export --format hyporadise").json(), json!([row]));
    folder.ok("export --format hyporadise --out a.jsonl");
    assert_eq!(crate::harness::json_lines(&folder.read("a.jsonl")), [row]);
    folder.run("export --format hyporadise --out a.csv").exits(2).says("should end in .json");
}

#[test]
fn a_run_that_does_not_ask_stores_none_and_one_that_asks_in_vain_fails() {
    let folder = Folder::new();
    assert_eq!(
        folder.write("a.txt", "書店\n").job("a.txt", |job| detailed(job).alternatives(0).tokens(false)).unwrap().failed,
        0
    );
    assert_eq!(
        folder.sql("SELECT '' || count(*) FROM take_tokens UNION SELECT '' || count(*) FROM take_alternatives"),
        ["0"]
    );
    assert!(
        !folder.ok("export").stdout.contains("tokens")
            && !folder.sql("SELECT settings FROM runs")[0].contains("tokens")
    );
    folder.run("export --format hyporadise").exits(2).says("made without --alternatives");
    assert!(folder.job("a.txt", detailed).unwrap_err().to_string().contains("alternatives: was null, now 3"));

    let plain = |job: Job| Engines::default().install(job);
    assert_eq!(folder.job("a.txt", |job| plain(job).name("b").tokens(true)).unwrap().failed, 1);
    assert_eq!(folder.job("a.txt", |job| plain(job).name("c").alternatives(2)).unwrap().failed, 1);
    let reasons =
        ["tokens", "alternatives"].map(|what| format!("the recogniser gave no {what}, and the run asks for them"));
    assert_eq!(folder.sql("SELECT reason FROM failed"), reasons);
    folder.run("run a.txt --alternatives 21").exits(2).says("--alternatives is 21, but can be at most 20");
    folder.run("run a.txt --beam-size 0").exits(2).says("--beam-size is 0");
}

#[test]
fn a_passage_has_one_list_and_times_that_count_from_its_start() {
    let sentences = ["一", "二"].map(|number| format!("第{number}家店，{}。", "好".repeat(40)));
    let take = &with_run(&sentences.concat()).ok("export").json_lines()[0];
    assert_eq!(texts(&take["tokens"]).concat(), take["asr_text"]);
    let first_parts =
        Value::from_iter(take["tokens"].as_array().unwrap().iter().filter(|token| token["text"] == "第").cloned());
    assert!(first_parts[0]["start"] == 0.0 && first_parts[1]["start"].as_f64() > Some(0.008), "{first_parts}");
    let mended = Vec::from_iter(texts(&take["alternatives"]).iter().map(|text| text.matches('店').count()));
    assert_eq!((mended, &take["alternatives"][1]["score"]), (vec![0, 1, 1], &json!(-0.2)));
}

#[test]
fn they_follow_their_take_through_an_update_a_merge_and_a_removal() {
    let (whole, folder) = (with_run("書店\n公園\n飯店\n"), with_run("書店\n銀行\n飯店\n"));
    folder.write("a.txt", "書店\n公園\n飯店\n");
    for refresh in [false, true] {
        assert_eq!(folder.job("a.txt", |job| detailed(job).update(true).refresh(refresh)).unwrap().failed, 0);
        assert_eq!(folder.ok("export").stdout, whole.ok("export").stdout);
    }
    let part = Folder::new();
    assert_eq!(part.write("a.txt", "書店\n公園\n飯店\n").job("a.txt", |job| detailed(job).limit(2)).unwrap().failed, 0);
    part.ok(&format!("merge {}", whole.path("mishear.db").display()));
    assert_eq!(part.ok("export").stdout, whole.ok("export").stdout);
    part.ok("remove a");
    assert_eq!(part.sql("SELECT text FROM take_alternatives UNION SELECT condition FROM take_tokens"), [""; 0]);
}

#[test]
fn an_audit_has_the_oracle_and_how_well_confidence_finds_errors() {
    let folder = with_run("書店\n公園\n飯店聽不見\n");
    let audit = folder.ok("audit --json --figures figures").json();
    let errors =
        Vec::from_iter(audit["oracle"]["best_of"].as_array().unwrap().iter().map(|best| best["errors"].clone()));
    assert_eq!((errors, &audit["oracle"]["short_lists"]), ([5, 3, 3].map(Value::from).into(), &json!(1)));
    // The least sure character is right, and the next two are wrong.
    let confidence = &audit["confidence"];
    assert_eq!(["units", "wrong", "deletions"].map(|name| &confidence[name]), [6, 2, 3]);
    assert!((confidence["average_precision"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-9);
    let bins = confidence["calibration"]
        .as_array()
        .unwrap()
        .iter()
        .map(|bin| json!([bin["to"], bin["units"], bin["accuracy"]]));
    assert_eq!(Value::from_iter(bins), json!([[0.3, 1, 1.0], [0.5, 2, 0.0], [1.0, 3, 1.0]]));
    let gap = (1.0 - (-1.5_f64).exp() + 2.0 * (-0.9_f64).exp()) / 6.0;
    assert!((confidence["calibration_error"].as_f64().unwrap() - gap).abs() < 1e-9);
    assert!(folder.path("figures/oracle.svg").exists() && folder.path("figures/calibration.pdf").exists());
    folder.ok("audit").prints("best of 3").prints("precision-recall curve is 0.6667");
}

#[test]
fn a_corrector_is_given_the_list_and_scored_by_its_cer() {
    let folder = with_run("書店|好\n公園\n");
    // It picks the second guess, if there is one.
    let model = Mock::start(|_, asked| {
        let prompt = prompt_of(&asked.body);
        let answer = prompt.lines().take(2).last().unwrap();
        (200, json!({ "choices": [{ "message": { "content": answer }, "finish_reason": "stop" }] }).to_string().into())
    });
    let ask = format!("eval --metric cer --base-url {} --model m --prompt prompt.txt", model.url);
    let found = folder.write("prompt.txt", "{alternatives}").ok(&format!("{ask} --json")).json();
    let figures =
        ["transcripts", "asr", "change", "oracle", "clean"].map(|name| found["cer"][name].as_f64().unwrap() * 5.0);
    assert_eq!((figures, &found["answers"][0]["asr_answer"]), ([1.0, 1.0, 0.0, 0.0, 0.0], &json!("書店|好")));
    assert!((found["asr_accuracy"].as_f64().unwrap() - 0.8).abs() < 1e-9);
    folder.ok(&ask).prints("CER after correction by m");

    // More errors than characters.
    let ids = folder.sql("SELECT id FROM pairs");
    folder.write("p.csv", format!("id,prediction\n{},{}\n{},\n", ids[0], "喔".repeat(10), ids[1]));
    let found = folder.ok("eval --metric cer --predictions p.csv --json").json();
    assert_eq!(found["cer"]["asr"], 2.4);
    assert!(found["asr_accuracy_interval"][0].as_f64() <= found["asr_accuracy"].as_f64());
    folder.run("eval --metric f1 --predictions p.csv").exits(2).says("--label-column");
    Folder::with_run("a.txt", "書店\n")
        .write("prompt.txt", "{alternatives}")
        .run(&ask)
        .exits(2)
        .says("without --alternatives");
}

#[test]
fn a_service_and_a_program_are_asked_for_them() {
    let folder = Folder::new();
    folder.write("a.csv", "text,audio\n書店,tone.wav\n").write_wav("tone.wav", 16_000, &[3000, -3000].repeat(4000));
    let service = Mock::start(|_, asked| {
        let reply = match asked.body.contains("verbose_json") {
            true => {
                json!({ "text": "書電。", "words": [{"word": "書", "start": 0, "end": 0.2}, {"word": "電", "start": 0.2, "end": 0.5}] })
            }
            false => {
                json!({ "text": "書電。", "logprobs": [{"token": "書電", "logprob": -0.5}, {"token": "。", "logprob": 0}] })
            }
        };
        (200, reply.to_string().into())
    });
    for model in ["whisper-1", "gpt-4o-transcribe"] {
        folder.ok(&format!(
            "run a.csv --name {model} --tokens --initial-prompt 書店 --asr-url {} --model {model}",
            service.url
        ));
    }
    assert_eq!(
        folder.sql("SELECT concat_ws(' ', text, logprob, end) FROM tokens"),
        ["書 0.2", "電。 0.5", "書電 -0.5", "。 0.0"]
    );
    let [whisper, gpt] = &service.asked()[..] else { panic!() };
    assert!(
        whisper.body.contains("timestamp_granularities[]")
            && gpt.body.contains("include[]")
            && gpt.body.contains("書店")
    );
    folder
        .run(&format!("run a.csv --alternatives 2 --asr-url {} --model m", service.url))
        .exits(1)
        .says("gave no alternatives");

    let program = r#"backend = 'command'
        command = ['printf', '{"text": "書電", "alternatives": ["書電", "書店%s"]}', '{alternatives}']"#;
    folder
        .write("r.toml", program)
        .run("run a.csv --name r --asr r.toml --alternatives 4")
        .exits(2)
        .says(r#"format = "json""#);
    folder
        .write("r.toml", format!("{program}\nformat = 'json'"))
        .ok("run a.csv --name r --asr r.toml --alternatives 4");
    assert_eq!(folder.sql("SELECT text FROM alternatives"), ["書電", "書店4"]);
}
