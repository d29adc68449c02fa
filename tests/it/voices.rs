//! Voices behind services and programs, through the binary.

use serde_json::Value;

use crate::harness::{Folder, wav_samples};
use crate::mock::Mock;
use crate::stand_ins::Engines;

const KEY: &str = "not-a-real-key-123";
const MP3: &[u8] = include_bytes!("../../crates/audio/tests/fixtures/tone.mp3");
const SAMPLES: [i16; 3] = [1000, -2000, 3000];

fn streamed_wav(folder: &Folder) -> Vec<u8> {
    folder.write_wav("source.wav", 16_000, &SAMPLES);
    let mut bytes = std::fs::read(folder.path("source.wav")).unwrap();
    bytes[4..8].fill(0xFF);
    bytes[40..44].fill(0xFF);
    bytes
}

fn voice_files(url: &str) -> [String; 2] {
    let shared =
        format!("base_url = '{url}'\nvoice = 'v'\napi_key_env = 'TEST_KEY'\ntimeout = 3\nrequests_per_minute = 6000");
    [format!("backend = 'openai'\nmodel = 'm'\n{shared}"), format!("backend = 'azure'\n{shared}")]
}

fn say(folder: &Folder, voice: &str, text: &str) -> (Option<i32>, String) {
    let output = folder
        .write("v.toml", voice)
        .command("say --force --voice v.toml --")
        .arg(text)
        .env("TEST_KEY", KEY)
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn each_service_is_asked_in_its_own_way_and_its_audio_is_told_by_its_bytes() {
    let folder = Folder::new();
    let wav = streamed_wav(&folder);
    let mock = Mock::start(move |number, _| (200, if number == 0 { wav.clone() } else { MP3.into() }));
    let [openai, azure] = voice_files(&mock.url);
    assert_eq!(say(&folder, &(openai + "\nsimplify = true"), "銀行").0, Some(0));
    assert_eq!(wav_samples(&folder.path("say.wav")), SAMPLES);
    assert_eq!(say(&folder, &azure, "</voice>&").0, Some(0));
    assert!(wav_samples(&folder.path("say.wav")).len() >= 8000);

    let asked = mock.asked();
    let body: Value = serde_json::from_str(&asked[0].body).unwrap();
    assert_eq!([&body["input"], &body["model"], &body["voice"]], ["银行", "m", "v"]);
    assert_eq!((&*asked[0].path, &asked[0].headers["authorization"]), ("/v1/audio/speech", &format!("Bearer {KEY}")));
    assert!(asked[1].body.ends_with("<voice name=\"v\">&lt;/voice&gt;&amp;</voice></speak>"), "{}", asked[1].body);
    assert_eq!((&*asked[1].path, &*asked[1].headers["ocp-apim-subscription-key"]), ("/cognitiveservices/v1", KEY));
}

#[test]
fn passing_faults_are_retried_and_others_are_named_without_the_key() {
    let folder = Folder::new();
    let replies = [
        (429, Vec::new()),
        (500, Vec::new()),
        (0, Vec::new()),
        (200, MP3.into()),
        (200, Vec::new()),
        (200, b"<html>Log in</html>".into()),
        (401, format!("bad {KEY}").into()),
    ];
    let mock = Mock::start(move |number, _| replies[number % replies.len()].clone());
    for voice in voice_files(&mock.url) {
        assert_eq!(say(&folder, &voice, "你好").0, Some(0));
        for cause in ["no audio came", "Log in", "401 Unauthorized: bad [secret]"] {
            let (code, stderr) = say(&folder, &voice, "你好");
            assert!(code == Some(2) && stderr.contains(cause), "{stderr}");
        }
    }
}

#[test]
fn a_run_pays_once_flags_short_audio_and_stops_at_a_wrong_key() {
    let folder = Folder::with_models();
    let mock = Mock::start(|number, _| if number == 1 { (401, Vec::new()) } else { (200, MP3.into()) });
    folder
        .write("v.toml", voice_files(&mock.url)[0].clone() + "\nconcurrency = 1")
        .write("a.txt", "好\n這一句話不可能在半秒之內說完\n");
    let run = |line| folder.command(line).env("TEST_KEY", KEY).output().unwrap().status.code();
    assert_eq!([run("run a.txt --voice v.toml"), run("run a.txt --voice v.toml")], [Some(3), Some(0)]);
    assert_eq!(mock.asked().len(), 3);
    assert_eq!(folder.sql("SELECT '' || position FROM pairs WHERE flags LIKE '%short_audio%'"), ["2"]);
    folder.ok("export --out a.jsonl");
    for file in ["mishear.db", "a.jsonl", "a.jsonl.provenance.json"] {
        assert!(!String::from_utf8_lossy(&std::fs::read(folder.path(file)).unwrap()).contains(KEY), "{file}");
    }
}

#[test]
fn a_program_gets_the_text_as_text_and_its_failures_are_reported() {
    let folder = Folder::new();
    streamed_wav(&folder);
    let script = |script: &str| {
        format!("backend = 'command'\ntimeout = 2\ncommand = ['sh', '-c', '{script}', 'sh', '{{text}}', '{{output}}']")
    };
    assert_eq!(say(&folder, &script("printf %s \"$1\" > said; cp source.wav \"$2\""), "-x $(id); {output}").0, Some(0));
    assert_eq!(
        (folder.read("said"), wav_samples(&folder.path("say.wav"))),
        (" -x $(id); {output}".into(), SAMPLES.into())
    );
    let missing = "backend = 'command'\ncommand = ['no-such-program']".to_owned();
    for (voice, cause) in [
        (script("echo broken >&2; exit 7"), "7; its stderr: \"broken\""),
        (script("echo usage: --key sk-1 TTS_TOKEN=sk-2 >&2; false"), "usage: --key [secret] TTS_TOKEN=[secret]"),
        (script("sleep 60"), "in 2 s"),
        (script("true"), "no audio"),
        (missing, "cannot find"),
    ] {
        let (code, stderr) = say(&folder, &voice, "你好");
        assert!(code == Some(2) && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_real_program_speaks_from_stdin_to_stdout() {
    let folder = Folder::new();
    assert_eq!(
        say(&folder, "backend = 'command'\ncommand = ['espeak-ng', '-v', 'cmn', '--stdin', '--stdout']", "前面是銀行")
            .0,
        Some(0)
    );
    assert!(wav_samples(&folder.path("say.wav")).len() > 16_000);
}

#[test]
fn the_example_voice_files_are_valid() {
    let folder = Folder::new();
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/voices/examples")).unwrap();
    let voices: Vec<_> =
        examples.map(|entry| mishear::Voice::find(entry.unwrap().path().to_str().unwrap()).unwrap()).collect();
    // With no row to make, no service is called.
    let outcome =
        folder.write("a.txt", "甲").job("a.txt", |job| Engines::default().install(job).voices(voices).limit(0));
    assert_eq!(outcome.unwrap().pending, 9);
}

#[test]
fn a_transcription_endpoint_can_stand_in_for_whisper() {
    let folder = Folder::new();
    let mock = Mock::start(|number, _| (200, if number == 0 { "<html>" } else { r#"{"text": " 書電"}"# }.into()));
    folder.write("a.csv", "text,audio\n書店,tone.mp3").write("tone.mp3", MP3);
    let line = format!("run a.csv --asr-url {} --model big", mock.url);
    folder.run(&line).exits(1).says("did not send a transcript");
    folder.ok(&line);
    assert_eq!(folder.sql("SELECT asr_text || cer || backend FROM pairs"), ["書電0.5service"]);
    let asked = &mock.asked()[1];
    assert_eq!(asked.path, "/v1/audio/transcriptions");
    assert!(
        ["name=\"model\"\r\n\r\nbig\r\n", "name=\"language\"\r\n\r\nzh\r\n", "\r\n\r\nRIFF"]
            .iter()
            .all(|part| asked.body.contains(part))
    );
}

#[test]
fn audio_from_a_cut_connection_is_not_used() {
    use std::io::{Read, Write};
    let (folder, listener) = (Folder::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let voices = voice_files(&format!("http://{}", listener.local_addr().unwrap()));
    let wav = streamed_wav(&folder);
    std::thread::spawn(move || {
        for (missing, stream) in [2, 0, 2, 0].into_iter().zip(listener.incoming()) {
            let mut stream = stream.unwrap();
            let (mut request, mut byte) = (Vec::new(), [0]);
            while !request.ends_with(b"}") && !request.ends_with(b"</speak>") {
                stream.read_exact(&mut byte).unwrap();
                request.extend(byte);
            }
            write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", wav.len()).unwrap();
            stream.write_all(&wav[..wav.len() - missing]).unwrap();
        }
    });
    for voice in voices {
        assert_eq!(say(&folder, &voice, "你好").0, Some(0));
        assert_eq!(wav_samples(&folder.path("say.wav")), SAMPLES);
    }
}
