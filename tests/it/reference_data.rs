//! Checks against reference data that is not part of the project: see docs/development.md.

use std::fs;
use std::path::PathBuf;

use mishear::{Norm, Score};
use serde_json::{Value, json};

use crate::harness::{Folder, json_lines, reference_data as data, wav_samples};

fn rows(name: &str) -> Vec<Value> {
    json_lines(&fs::read_to_string(data(name)).unwrap())
}

fn text<'a>(row: &'a Value, key: &str) -> &'a str {
    row[key].as_str().unwrap()
}

fn clip_path(clip: &Value) -> PathBuf {
    data("whisper-parity").join(text(clip, "audio"))
}

/// Runs the rows on the real models, and gives their export.
fn transcribe(folder: &Folder, rows: impl IntoIterator<Item = Value>) -> Vec<Value> {
    folder.write("a.jsonl", rows.into_iter().map(|row| format!("{row}\n")).collect::<String>()).ok("run a.jsonl");
    folder.ok("export").json_lines()
}

fn spoken_cer(texts: impl Iterator<Item = String>) -> f64 {
    let folder = Folder::with_models();
    transcribe(&folder, texts.map(|text| json!({ "text": text })));
    folder.ok("audit --json").json()["corpus_cer"].as_f64().unwrap()
}

#[test]
#[ignore = "needs the reference data"]
fn strict_counts_equal_jiwers() {
    let pairs = rows("asr-pairs/pairs.jsonl");
    let ours = |pair: &Value| Score::of(text(pair, "text"), text(pair, "asr_text"), Norm::Strict).unwrap().errors;
    let wrong: Vec<_> = pairs.iter().filter(|pair| pair["jiwer_errors"] != ours(pair)).collect();
    assert!(pairs.len() == 1000 && wrong.is_empty(), "{wrong:?}");
}

#[test]
#[ignore = "needs the reference data"]
fn clips_are_heard_as_openais_whisper_hears_them() {
    let clips = rows("whisper-parity/clips.jsonl");
    let against_openai = clips.iter().map(|clip| json!({ "text": clip["openai_whisper"], "audio": clip_path(clip) }));
    let (same, other): (Vec<_>, _) =
        transcribe(&Folder::with_models(), against_openai).into_iter().partition(|take| take["errors"] == 0);
    assert!(same.len() == 20 && other.is_empty(), "{other:#?}");
}

#[test]
#[ignore = "needs the reference data"]
fn the_best_of_five_alternatives_has_fewer_errors_than_the_transcript_and_confidence_finds_errors() {
    let (folder, recordings) = (Folder::with_models(), data("speakers/zh/recordings.jsonl"));
    folder.ok(&format!("run {} --shard 0/12 --alternatives 5 --tokens", recordings.display()));
    let audit = folder.ok("audit --json").json();
    let figure = |path: &str| audit.pointer(path).unwrap().as_f64().unwrap();
    assert!(figure("/oracle/best_of/4/errors") <= 0.85 * figure("/errors"), "{}", audit["oracle"]);
    let by_chance = figure("/confidence/wrong") / figure("/confidence/units");
    assert!(figure("/confidence/average_precision") > 1.5 * by_chance, "{}", audit["confidence"]);
}

#[test]
#[ignore = "needs the reference data"]
fn long_clips_lose_no_clause() {
    let (folder, clips) = (Folder::with_models(), rows("whisper-parity/clips.jsonl"));
    let joined = [(10, 31), (0, 74)].map(|(first, seconds)| {
        let (mut samples, mut said) = (Vec::new(), String::new());
        for clip in &clips[first..] {
            if samples.len() < (seconds - 1) * 16_000 {
                samples.extend(wav_samples(&clip_path(clip)));
                said += text(clip, "text");
            }
        }
        folder.write_wav(&format!("{seconds}.wav"), 16_000, &samples);
        json!({ "text": said, "audio": format!("{seconds}.wav") })
    });
    for take in transcribe(&folder, joined) {
        // Each clause opens with one of these, which Whisper hears reliably.
        let openings = |key| {
            let chars: Vec<char> =
                text(&take, key).replace('现', "現").replace('后', "後").replace('边', "邊").chars().collect();
            let pairs = chars.windows(2).map(String::from_iter);
            pairs.filter(|pair| ["現在", "前面", "後面", "左邊", "右邊"].contains(&pair.as_str())).collect::<Vec<_>>()
        };
        assert_eq!(openings("asr_text"), openings("text"));
        assert!(take["cer"].as_f64().unwrap() < 0.17, "{take}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn directions_come_back_about_as_noisy_as_from_the_python_pipeline() {
    let cer = spoken_cer(rows("whisper-parity/clips.jsonl").iter().map(|clip| text(clip, "text").to_owned()));
    assert!((0.05..=0.17).contains(&cer), "{cer}");
}

#[test]
#[ignore = "needs the reference data"]
fn free_text_comes_back_no_noisier_than_it_should() {
    let cer =
        spoken_cer(fs::read_to_string(data("free-text/sentences.txt")).unwrap().lines().take(40).map(str::to_owned));
    assert!(cer <= 0.17, "{cer}");
}

/// The rows of a table of readings, each with what `say --pinyin` prints for its first cell.
fn readings(table: &str, accent: &str) -> Vec<(String, String, String)> {
    let (folder, table) = (Folder::new(), fs::read_to_string(data("readings").join(table)).unwrap());
    let rows: Vec<_> = table.lines().skip(1).map(|line| line.split_once('\t').unwrap()).collect();
    folder.write("texts", rows.iter().map(|(text, _)| text.replace('▁', "") + "\n").collect::<String>());
    let texts = fs::File::open(folder.path("texts")).unwrap();
    let output = folder.command(&format!("say --pinyin --accent {accent}")).stdin(texts).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.lines().count(), rows.len());
    rows.into_iter()
        .zip(printed.lines())
        .map(|((text, right), ours)| (text.into(), right.into(), ours.into()))
        .collect()
}

#[test]
#[ignore = "needs the reference data"]
fn polyphones_are_read_by_their_context() {
    let rows = readings("polyphones.tsv", "cn");
    let is_right = |(text, right, ours): &&(String, String, String)| {
        let (before, after) = text.split_once('▁').unwrap();
        let c = after.chars().next().unwrap();
        let read = ours.split(' ').filter(|token| token.starts_with(c)).nth(before.matches(c).count());
        read == Some(&format!("{c}/{}", right.replace("u:", "v")))
    };
    let right = rows.iter().filter(is_right).count();
    assert!(right * 100 >= rows.len() * 92, "{right} of {}", rows.len());
}

#[test]
#[ignore = "needs the reference data"]
fn words_are_read_as_in_taiwan() {
    let rows = readings("taiwan-words.tsv", "tw");
    let syllables =
        |ours: &str| ours.split(' ').map(|token| token.split_once('/').unwrap().1).collect::<Vec<_>>().join(" ");
    let wrong: Vec<_> = rows.iter().filter(|(_, right, ours)| syllables(ours) != *right).collect();
    assert!(rows.len() >= 30 && wrong.len() * 10 <= rows.len(), "{wrong:?}");
}

#[test]
#[ignore = "needs the reference data"]
fn english_recordings_are_heard_and_scored_in_words() {
    let (folder, recordings) = (Folder::with_models(), data("speakers/en/recordings.jsonl"));
    folder.ok(&format!("run {} --language en --limit 16", recordings.display()));
    let audit = folder.ok("audit --json").json();
    assert!(audit["unit"] == "word" && audit["corpus_cer"].as_f64() < Some(0.3), "{audit}");
}
