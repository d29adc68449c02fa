//! What the first release stored opens whole, prints what it printed, and can be resumed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::{Folder, json_lines, reference_data};

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release-1")
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        return fs::write(to, fs::read(from).unwrap()).unwrap();
    }
    fs::create_dir_all(to).unwrap();
    fs::read_dir(from).unwrap().map(Result::unwrap).for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
}

/// Copies a release's files, with its database as `mishear.db`.
fn copy_of(release: &Path, db: &str, folder: Folder) -> Folder {
    copy(release, &folder.path(""));
    for suffix in ["", ".audio"] {
        fs::rename(folder.path(&format!("{db}{suffix}")), folder.path(&format!("mishear.db{suffix}"))).unwrap();
    }
    folder
}

pub fn first_release() -> Folder {
    copy_of(&fixture(), "stored.db", Folder::new())
}

/// Fields may have been added, but none dropped or changed. An interval is computed and not stored, so its ends may move.
fn holds(now: &Value, recorded: &Value) -> bool {
    match (now, recorded) {
        (Value::Object(now), Value::Object(recorded)) => {
            let is_interval = |key: &str, now: &Value| key.ends_with("_interval") && now.is_array();
            recorded.iter().all(|(key, value)| {
                now.get(key).is_some_and(|now| is_interval(key, now) && value.is_array() || holds(now, value))
            })
        }
        (Value::Array(now), Value::Array(recorded)) => {
            now.len() == recorded.len() && now.iter().zip(recorded).all(|(now, recorded)| holds(now, recorded))
        }
        _ => now == recorded,
    }
}

fn export(folder: &Folder, run: &str) -> Vec<Value> {
    folder.ok(&format!("export {run} --format jsonl --allow-partial")).json_lines()
}

#[track_caller]
fn prints_as_recorded(folder: &Folder, runs: &[&str]) {
    for run in runs {
        let (now, recorded) = (export(folder, run).into(), json_lines(&folder.read(&format!("{run}.export.jsonl"))));
        assert!(holds(&now, &recorded.into()), "{now:#}");
        let now = folder.ok(&format!("audit {run} --json")).json();
        let recorded = serde_json::from_str(&folder.read(&format!("{run}.audit.json"))).unwrap();
        assert!(holds(&now, &recorded), "{now:#}");
    }
}

const DONE: &str = "run done.csv --preset fast --condition clean,white:10";

#[test]
fn it_opens_whole_and_a_finished_run_stays_as_it_is() {
    let folder = first_release();
    let tables = folder.sql("SELECT name FROM sqlite_schema WHERE type = 'table'");
    let is_empty = |table: &&String| folder.sql(format!("SELECT 'row' FROM {table}").leak()).is_empty();
    assert_eq!(tables.iter().find(is_empty), None);
    folder.run("doctor").prints("mishear.db: whole, with 4 runs");

    folder.run(DONE).exits(1).says("is finished").says("front_end_version: was 3").says("4 done, 2 failed");
    folder.ok(&format!("{DONE} --dry-run")).prints("0 to make");
    folder.run("score pairs.jsonl").exits(1).says("2 scored");
    let answers = folder.ok("cor eval cor --base-url http://127.0.0.1:18431/v1 --model north --json").says("2 stored");
    assert!(holds(&answers.json(), &serde_json::from_str(&folder.read("cor.eval.json")).unwrap()), "{answers:?}");
    prints_as_recorded(&folder, &["done", "half", "pairs", "cor"]);
}

#[test]
fn an_old_run_keeps_its_normaliser_and_can_be_scored_under_the_new() {
    let folder = first_release();
    let errors = |line: &str| {
        let audit = folder.ok(&format!("audit --json {line}")).json();
        assert_eq!(audit["norms"]["standard"]["errors"], audit["errors"]);
        format!("{} {}", audit["norm"].as_str().unwrap(), audit["errors"])
    };
    folder.run("score pairs.jsonl --update").exits(1);
    folder.run("score pairs.jsonl --name new").exits(1);
    let lines = ["pairs", "pairs --norm standard@2", "new", "new --norm standard@1", "pairs new"];
    assert_eq!(lines.map(errors), ["standard@1 4", "standard@2 2", "standard@3 2", "standard@1 4", "standard@3 4"]);
    let comparison = folder.ok("compare pairs new --json").says("\"pairs\" was made under standard@1").json();
    assert_eq!(comparison["corpus_cer_difference"], 0.0);
}

#[test]
fn an_unfinished_run_says_what_changed_and_an_update_makes_those_takes_again() {
    let folder = copy_of(&fixture(), "stored.db", Folder::with_models());
    let audio = || folder.sql("SELECT audio FROM pairs WHERE run = 'half'");
    let before = audio();
    folder
        .run("run half.txt")
        .exits(2)
        .says("front_end_version: was 3")
        .says("vocoder_version: was 2")
        .says("--update");
    folder.ok("run half.txt --dry-run").prints("asr.version: was 1").prints("3 to make (3 to synthesise");
    folder.ok("run half.txt --update").says("2 takes to make again").says("3 done");

    let (after, takes) = (audio(), export(&folder, "half"));
    assert!(after[0] != before[0] && after[1] != before[1]);
    let recorded = &json_lines(&folder.read("half.export.jsonl"))[0];
    assert_eq!(
        ["id", "position", "text"].map(|key| &takes[0][key]),
        ["id", "position", "text"].map(|key| &recorded[key])
    );
    assert!(takes.iter().all(|take| take["norm"] == "standard@1"));
    assert!(!folder.ok("run half.txt").stderr.contains("changed"));
    prints_as_recorded(&folder, &["done"]);
    folder.run("doctor").prints("mishear.db: whole");
}

#[test]
#[ignore = "needs the reference data"]
fn the_reference_database_prints_as_recorded_and_resumes() {
    let folder = copy_of(&reference_data("released"), "released.db", Folder::with_models());
    let small = "run small.csv --preset fast --condition clean,white:10";
    folder.run(small).exits(1).says("4 done, 2 failed");
    folder.ok("run half.txt --update").says("2 done, 0 failed, 0 pending");
    prints_as_recorded(&folder, &["small", "pairs"]);
    assert_eq!(folder.sql("SELECT '' || count(*) FROM replies"), ["3"]);
    folder.run("doctor").prints("mishear.db: whole, with 4 runs");
}

#[test]
#[ignore = "needs the reference data"]
fn the_second_reference_database_prints_as_recorded_before_and_after_its_upgrade() {
    let folder = copy_of(&reference_data("released-2"), "released.db", Folder::new());
    for format in ["5", "8"] {
        prints_as_recorded(&folder, &["qa", "hub", "half", "pairs", "drawn"]);
        assert_eq!(folder.ok("export qa --replace --script heard").stdout, folder.read("qa.replaced.json"));
        assert_eq!(folder.sql("SELECT '' || max(version) FROM _sqlx_migrations"), [format]);
        folder.ok("score pairs.jsonl").says("40 scored");
        folder.ok("run qa.json --spans squad").says("1 done");
        folder.ok("run hub.parquet --leave-no-han").says("1 done");
    }
    folder.run("doctor").prints("mishear.db: whole, with 5 runs");
}
