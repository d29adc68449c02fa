//! An update deletes a take only for its successor, or because its row is gone from a corpus that was read whole.

use std::fs;
use std::sync::atomic::Ordering::SeqCst;

use mishear::Status;

use crate::harness::Folder;
use crate::postgres::Postgres;
use crate::stand_ins::{Engines, Services, samples};

fn heard(folder: &Folder) -> Vec<String> {
    folder.sql("SELECT asr_text FROM pairs")
}

#[test]
fn an_update_that_cannot_replace_a_take_leaves_the_run_and_its_audio_as_they_were() {
    let engines = Engines { refuse: Some("拒絕"), ..Engines::default() };
    let lines = r#"{"id":1,"text":"甲"}
{"id":2,"text":"乙"}"#;
    let cases = [
        ("a.csv", "id,text,audio\n1,甲,gone.wav", "id,text,audio\n1,甲。,gone.wav", "gone.wav"),
        ("a.csv", "text,audio\n甲,gone.wav", "text,audio\n甲。,gone.wav", "gone.wav"),
        ("a.csv", "id,text,audio\n1,甲,a.wav", "id,text,audio\n1,甲,mistyped.wav", "mistyped.wav"),
        ("a.csv", "id,text,audio\n1,甲,a.wav", "id,text,audio\n1,甲,noise.wav", "noise.wav"),
        ("a.csv", "id,text,audio\n1,甲,a.wav", "id,text,audio\n01,甲。,noise.wav", "noise.wav"),
        ("a.csv", "text,audio\n甲,a.wav\n乙,a.wav", "text,audio\n乙。,noise.wav\n甲,a.wav", "noise.wav"),
        ("a.csv", "id,text\n1,甲\n2,乙", "id,text\n1,甲\n2,", "line 3"),
        ("a.csv", "id,text\n1,甲\n2,乙", "id,text\n1,丙\n2,拒絕", "the voice refuses"),
        ("a.txt", "甲\n乙\n丙", "甲\n拒絕\n丙", "the voice refuses"),
        ("a.jsonl", lines, &lines[..lines.len() - 1], "line 2"),
        ("a.jsonl", lines, &lines.replace(r#"{"id":2"#, "{id:2"), "line 2"),
    ];
    for (name, before, after, cause) in cases {
        let folder = Folder::new();
        ["a.wav", "gone.wav"].iter().for_each(|name| folder.write_wav(name, 16_000, &samples("錄音")));
        assert_eq!(folder.write(name, before).job(name, |job| engines.install(job)).unwrap().failed, 0);
        let (takes, audio) = (heard(&folder), folder.audio("mishear.db"));
        fs::remove_file(folder.path("gone.wav")).unwrap();
        folder.write("noise.wav", "RIFF").write(name, after);
        let refusal = folder.job(name, |job| engines.install(job).update(true)).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{after}: {refusal}");
        assert!(heard(&folder) == takes && folder.audio("mishear.db").is_superset(&audio), "{after}");
    }
}

#[test]
fn a_row_that_gets_another_id_keeps_its_take_until_it_has_a_new_one() {
    let folder = Folder::with_run("a.csv", "id,text\n1,甲\n2,乙");
    fs::remove_dir_all(folder.path("mishear.db.audio")).unwrap();
    let engines = Engines { refuse: Some("乙"), ..Engines::default() };
    let refusal = folder.write("a.csv", "id,text\n1,甲\nb,乙").job("a.csv", |job| engines.install(job).update(true));
    assert!(refusal.unwrap_err().to_string().contains("the voice refuses"));
    assert_eq!(heard(&folder), ["甲", "乙"]);
}

#[test]
fn a_file_of_a_folder_loses_its_takes_when_it_is_deleted_and_not_when_it_is_emptied() {
    let folder = Folder::new();
    let update = || folder.job("set", |job| Engines::default().install(job).update(true)).map(|outcome| outcome.takes);
    fs::create_dir(folder.path("set")).unwrap();
    folder.write("set/a.jsonl", r#"{"text":"甲"}"#).write("set/b.jsonl", r#"{"text":"乙"}"#);
    assert_eq!(update().unwrap(), 2);
    folder.write("set/b.jsonl", "");
    assert!(update().unwrap_err().to_string().contains("b.jsonl has lost all its rows"));
    fs::remove_file(folder.path("set/b.jsonl")).unwrap();
    assert_eq!(update().unwrap(), 1);
}

#[test]
fn what_a_stopped_or_refused_update_has_made_is_not_made_twice() {
    let folder = Folder::with_run("a.csv", "id,text\n1,甲\n2,乙\n3,丙");
    let update = |engines: &Engines| folder.job("a.csv", |job| engines.install(job).update(true).jobs(1));
    folder.write("a.csv", "id,text\n1,丁\n2,戊\n4,己\n5,拒絕");
    let down = Engines { outage: Some("丁"), ..Engines::default() };
    assert!(matches!(update(&down).unwrap().status, Status::Stopped(_)));
    update(&Engines { refuse: Some("戊"), ..Engines::default() }).unwrap_err();
    assert_eq!(heard(&folder), ["甲", "乙", "丙"]);

    // The first row's staged take is of a text that it has no more.
    folder.write("a.csv", "id,text\n1,庚\n2,戊\n4,己\n6,不");
    let engines = Engines { refuse: Some("不"), ..Engines::default() };
    assert_eq!(update(&engines).map(|outcome| (outcome.takes, outcome.failed)).unwrap(), (3, 1));
    assert_eq!((heard(&folder), engines.heard.load(SeqCst)), (["庚", "戊", "己"].map(String::from).into(), 2));
    assert_eq!((folder.audio("mishear.db").len(), folder.sql("SELECT recipe FROM staged").len()), (6, 0));
}

#[test]
fn a_fault_that_the_run_already_has_keeps_no_other_row_from_going() {
    let folder = Folder::with_run("a.txt", "甲\n。\n乙\n丙");
    let outcome = folder.write("a.txt", "丁\n。\n丙").job("a.txt", |job| Engines::default().install(job).update(true));
    assert_eq!((outcome.unwrap().failed, heard(&folder)), (1, vec!["丁".into(), "丙".into()]));
}

#[test]
fn on_a_queue_too_a_take_stays_until_its_successor_is_stored() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let options = format!("{} --queue {}", Services::start(&folder, || {}).options, server.url);
    let (_worker, run) = (folder.start(&format!("worker {options}")), format!("run a.csv {options} --update"));
    folder.write("a.csv", "id,text\n1,甲\n2,乙").ok(&run);
    folder.write("a.csv", "id,text\n1,丙\n2,拒絕").run(&run).exits(2).says("\"2\" cannot be made again");
    assert_eq!(heard(&folder), ["甲", "乙"]);
    folder.write("a.csv", "id,text\n1,丙\n2,丁").ok(&run).says("1 to make");
    assert_eq!(heard(&folder), ["丙", "丁"]);
}

#[test]
fn scored_and_simulated_takes_outlive_a_damaged_file() {
    let folder = Folder::new();
    let row = |id: u8, text: &str| format!("{{\"id\":{id},\"text\":\"{text}\",\"asr_text\":\"書電\"}}\n");
    let whole = row(1, "書店") + &row(2, "花店");
    folder.write("a.jsonl", &whole).ok("score a.jsonl");
    folder.ok("simulate a.jsonl --like a --name drawn");
    let takes = heard(&folder);
    for damaged in [whole.replace("{\"id\":2", "{id:2"), row(1, "書店") + &row(2, ""), row(1, "書店") + &row(2, "。")]
    {
        folder.write("a.jsonl", damaged);
        for line in ["score a.jsonl --update", "simulate a.jsonl --like a --name drawn --update"] {
            folder.run(line).exits(2).says("the run is left as it was").says("line 2");
        }
        assert_eq!(heard(&folder), takes);
    }
    folder.write("a.jsonl", row(1, "書店")).ok("score a.jsonl --update").says("1 scored");
}
