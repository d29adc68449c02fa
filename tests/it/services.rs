//! Services that stall, limit their rate, or answer 200 with something wrong.

use serde_json::{Value, json};

use crate::harness::{Folder, wav_samples};
use crate::mock::Mock;

/// A folder with `rows` recordings, and the command that has `mock` transcribe them.
fn recordings(rows: usize, mock: &Mock) -> (Folder, String) {
    let folder = Folder::new();
    folder.write("a.csv", "text,audio\n".to_owned() + &"餐廳1,tone.mp3\n".repeat(rows));
    folder.write("tone.mp3", include_bytes!("../../crates/audio/tests/fixtures/tone.mp3"));
    (folder, format!("run a.csv -j 1 --asr-url {} --model m", mock.url))
}

fn heard() -> (u16, Vec<u8>) {
    (200, json!({ "text": "餐廳1" }).to_string().into())
}

#[test]
fn a_transcript_that_holds_a_short_key_is_stored_as_it_came() {
    let (folder, line) = recordings(1, &Mock::start(|_, _| heard()));
    let output = folder.command(&format!("{line} --asr-key-env TEST_KEY")).env("TEST_KEY", "1").output().unwrap();
    assert!(output.status.success());
    assert_eq!(folder.sql("SELECT asr_text FROM pairs"), ["餐廳1"]);
}

#[test]
fn only_an_empty_string_is_an_empty_transcript() {
    let replies = [
        json!({ "text": null }),
        json!({}),
        json!({ "text": "", "error": "out of memory" }),
        json!({ "text": "好".repeat(10_001) }),
        json!({ "text": "", "error": null }),
    ];
    let (folder, line) = recordings(5, &Mock::start(move |number, _| (200, replies[number].to_string().into())));
    folder.run(&line).exits(1).says("1 done, 4 failed").says("out of memory").says("more than 10000 characters");
    assert_eq!(folder.sql("SELECT flags FROM pairs"), ["empty"]);
}

#[test]
fn qwens_language_markers_are_no_part_of_a_transcript() {
    let texts = [
        "language Chinese<asr_text>餐廳1",
        "language Chinese<asr_text>餐language Chinese<asr_text>廳1",
        "language None<asr_text>",
        "language model",
    ];
    let (folder, line) = recordings(4, &Mock::start(move |n, _| (200, json!({ "text": texts[n] }).to_string().into())));
    folder.ok(&line);
    assert_eq!(folder.sql("SELECT asr_text FROM pairs ORDER BY asr_text"), ["", "language model", "餐廳1", "餐廳1"]);
}

#[test]
fn a_recognisers_query_is_a_setting_of_the_run_but_its_key_is_not() {
    let (folder, line) = recordings(1, &Mock::start(|_, _| heard()));
    let at = |query: &str| folder.run(&line.replace("/v1", &format!("/v1?{query}")));
    at("deployment=a&key=1").exits(0);
    at("key=2&deployment=a").exits(0);
    at("deployment=b").exits(2).says("asr.query_sha256");
}

#[test]
fn a_stalled_recogniser_is_reported_and_given_up_on_at_the_time_out() {
    let (folder, line) = recordings(1, &Mock::start(|number, _| if number == 0 { (0, Vec::new()) } else { heard() }));
    folder
        .ok(&format!("{line} --asr-timeout 2"))
        .says("still waiting for a reply")
        .says("timed out after 2 s; waiting 0.5 s before retry 1 of 3");
    // Neither limit is a setting of the run.
    folder.ok(&format!("{line} --asr-requests-per-minute 5")).says("1 done");
}

#[test]
fn a_429_is_tried_more_often_than_a_fault_and_each_wait_is_said_as_it_begins() {
    for (status, refusals, exit) in [(429, 10, 0), (429, 11, 3), (503, 3, 0), (503, 4, 1)] {
        let mock = Mock::start(move |number, _| if number < refusals { (status, Vec::new()) } else { heard() });
        let (folder, line) = recordings(1, &mock);
        folder.run(&line).exits(exit);
    }
    for (retry_after, said) in [(None, "waiting 1.0 s before retry 2 of 10"), (Some("100"), "waiting 100.0 s")] {
        let (folder, line) = recordings(1, &Mock::with_retry_after(retry_after, |_, _| (429, Vec::new())));
        assert!(!folder.start(&line).after(said).has_ended());
    }
}

#[test]
fn a_rate_limit_holds_the_second_recording_back() {
    let mock = Mock::start(|_, _| heard());
    let (folder, line) = recordings(2, &mock);
    let _running = folder.start(&format!("{line} --asr-requests-per-minute 1")).after("1 requests a minute");
    assert_eq!(mock.asked().len(), 1);
}

/// A voice that speaks at `rate`, for as many milliseconds as `length` gives for a text.
fn speech_service(rate: u32, length: fn(&str) -> u32) -> Mock {
    Mock::start(move |_, asked| {
        let (body, folder): (Value, _) = (serde_json::from_str(&asked.body).unwrap(), Folder::new());
        let count = length(body["input"].as_str().unwrap()) * rate / 1000;
        folder.write_wav("a.wav", rate, &(0..count).map(|n| (n % 50 * 200) as i16).collect::<Vec<_>>());
        let wav = std::fs::read(folder.path("a.wav")).unwrap();
        (200, wav[if body["response_format"] == "pcm" { 44 } else { 0 }..].into())
    })
}

fn voice_file(mock: &Mock, more: &str) -> String {
    format!("backend = 'openai'\nbase_url = '{}'\nmodel = 'm'\nvoice = 'v'\n{more}", mock.url)
}

#[test]
fn a_voice_at_another_query_does_not_get_the_first_ones_speech() {
    let voice = speech_service(16_000, |_| 1000);
    let (folder, line) = recordings(0, &Mock::start(|_, _| heard()));
    folder.write("a.csv", "text\n銀行\n");
    for (name, query, requests) in [("a", "deployment=a", 1), ("b", "deployment=b", 2), ("c", "deployment=a&key=1", 2)]
    {
        folder.write("v.toml", voice_file(&voice, "").replace("/v1", &format!("/v1?{query}")));
        folder.ok(&format!("{line} --voice v.toml --name {name}"));
        assert_eq!(voice.asked().len(), requests);
    }
}

#[test]
fn a_pcm_rate_that_is_not_the_services_is_refused() {
    let folder = Folder::new();
    let say = |rate, keys| {
        folder.write("v.toml", voice_file(&speech_service(rate, |_| 1000), keys)).run("say 銀行 --force --voice v.toml")
    };
    for keys in ["pcm_rate = 16000", "pcm_rate = 48000\nresponse_format = 'pcm'"] {
        say(24_000, keys).exits(2).says("speaks at 24000 Hz").says("remove pcm_rate");
    }
    for (rate, keys) in [(24_000, "response_format = 'pcm'"), (22_050, "pcm_rate = 22050")] {
        say(rate, keys).exits(0);
        assert_eq!(wav_samples(&folder.path("say.wav")).len(), 16_000);
    }
}

#[test]
fn speech_that_lacks_one_clause_of_three_is_flagged_and_quick_speech_is_not() {
    let voice = speech_service(16_000, |text| 220 * text.replace("這一句會被漏掉，", "").chars().count() as u32);
    let (folder, line) = recordings(0, &Mock::start(|_, _| heard()));
    folder.write(
        "a.csv",
        "text\n我們先走到路口，再往左邊轉個彎，就看得到學校了\n我們先走到路口，這一句會被漏掉，就看得到學校了\n",
    );
    folder.write("v.toml", voice_file(&voice, "")).ok(&format!("{line} --voice v.toml")).says("too little audio");
    folder.write("v.toml", voice_file(&voice, "speed = 1.5")).ok(&format!("{line} --voice v.toml --name quick"));
    assert_eq!(folder.sql("SELECT run || position FROM pairs WHERE flags LIKE '%short_audio%'"), ["a2"]);
}
