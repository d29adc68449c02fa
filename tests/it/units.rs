//! Error rates in words and in mixed units.

use std::process::Command;

use mishear::{ErrorUnit, Norm, Score};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::harness::{Folder, python_output, reference_data, seeded};

#[test]
fn audit_compare_and_export_count_in_the_unit_and_name_it() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text\n我要 new york 的票,我要 new yolk 的票\n").ok("score a.csv");
    folder.write("b.csv", "text,asr_text\n我要 new york 的票,我要 new york 的票\n").ok("score b.csv");
    for (unit, length) in [("char", 11), ("word", 4), ("mixed", 6)] {
        let audit = folder.ok(&format!("audit a --json --unit {unit}")).json();
        assert_eq!(json!([audit["unit"], audit["errors"], audit["ref_chars"]]), json!([unit, 1, length]));
        assert_eq!(folder.ok(&format!("export a --unit {unit}")).json()["ref_chars"], length);
        let difference = &folder.ok(&format!("compare b a --json --unit {unit}")).json()["corpus_cer_difference"];
        assert_eq!(*difference, 1.0 / f64::from(length));
    }
    let report = folder
        .ok("audit a --unit mixed")
        .prints("Mixed error rate (standard@3, mixed units)")
        .prints("york  yolk")
        .prints("said   我要 new york 的票\n");
    assert!(!report.stdout.contains("CER"), "{}", report.stdout);
    folder.ok("compare a b --unit word").prints("Word error rate (standard@3, words)");
    folder.ok("export a --unit mixed --format trn --out trn");
    assert!(folder.read("trn/hyp.trn").starts_with("我 要 new yolk 的 票 ("));
}

#[test]
fn words_of_uncut_chinese_are_refused_before_anything_is_written() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text\n前面是書店,前面是書電\n").ok("score a.csv");
    folder.run("export a --unit word --out a.jsonl").exits(2).says("not cut into words").says("--unit mixed");
    assert!(!folder.path("a.jsonl").exists());
}

#[test]
#[ignore = "needs the reference data"]
fn every_reported_pair_has_the_right_count() {
    let table = std::fs::read_to_string(reference_data("field-2/units.tsv")).unwrap();
    let rows = Vec::from_iter(table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t'))));
    let count = |row: &Vec<&str>| Score::in_units(row[1], row[2], Norm::default(), row[0].parse().unwrap()).unwrap();
    let wrong = Vec::from_iter(rows.iter().filter(|row| count(row).errors.to_string() != row[3]));
    assert!(!rows.is_empty() && wrong.is_empty(), "{wrong:?}");
}

#[test]
fn they_agree_with_jiwer_on_the_same_tokens() {
    const JIWER: &str = r#"
import json, re, sys, jiwer
for pair in json.load(open(sys.argv[1])):
    for pattern in r"\S+", r"[a-z0-9]+|\S":
        found = jiwer.process_words(*(" ".join(re.findall(pattern, text)) for text in pair))
        print(found.substitutions + found.deletions + found.insertions, len(found.references[0]))
"#;
    let pairs = prop::collection::vec(("[書店ab1][書店電ab12 ]{0,14}", "[書店電ab12 ]{0,14}"), 500);
    let pairs = pairs.new_tree(&mut TestRunner::new(seeded(1))).unwrap().current();
    let folder = Folder::new();
    folder.write("pairs.json", json!(pairs).to_string());
    let mut python = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/python"));
    let theirs = python_output(python.args(["jiwer", "--", "-c", JIWER]).arg(folder.path("pairs.json")));
    let ours = pairs.iter().flat_map(|(said, heard)| {
        [ErrorUnit::Word, ErrorUnit::Mixed].map(|unit| Score::in_units(said, heard, Norm::Surface, unit).unwrap())
    });
    let ours = String::from_iter(ours.map(|score| format!("{} {}\n", score.errors, score.ref_chars)));
    assert_eq!(ours, theirs);
}
