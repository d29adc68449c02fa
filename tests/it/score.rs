//! `score`: existing pairs become a run.

use serde_json::json;

use crate::harness::Folder;

#[test]
fn an_empty_transcript_is_scored_and_an_empty_reference_is_listed() {
    let folder = Folder::new();
    folder.write("p.csv", "id,sentence,pred_text,n\n007,書店,書電,1\nb,你好,,2\nblank,,你好,3\ndots,。,你好,4\n");
    folder.run("score p.csv").exits(1).says("\"blank\" is not scored").says("\"dots\" is not scored");
    let audit = folder.ok("audit --json").json();
    assert_eq!([&audit["takes"], &audit["failed"], &audit["corpus_cer"]], [&json!(2), &json!(2), &json!(0.75)]);
    let takes = folder.ok("export --allow-partial").json_lines();
    assert_eq!(
        [&takes[0]["id"], &takes[0]["voice"], &takes[0]["n"], &takes[1]["flags"]],
        [&json!("007"), &json!(null), &json!("1"), &json!(["empty"])]
    );
}

#[test]
fn a_missing_transcript_is_not_taken_for_an_empty_one() {
    let pairs = "{\"text\":\"甲\",\"asr_text\":null}\n{\"text\":\"乙\"}";
    Folder::new().pipe(pairs, "score -").exits(1).says("stdin, line 2: it has no \"asr_text\"").says("1 scored");
    Folder::new()
        .pipe("text,asr_text\n甲,#N/A\n#NAME?,乙\n丙,#1", "score -")
        .exits(1)
        .says("line 2: \"asr_text\" holds the spreadsheet error #N/A")
        .says("1 scored");
    Folder::new().pipe("text,guess\n甲,乙", "score -").exits(2).says("--asr-column");
    Folder::new().pipe("text,guess\n甲,乙", "score - --asr-column guess").exits(0).says("CER 1.0000");
}

#[test]
fn other_pairs_under_the_same_name_need_update() {
    let folder = Folder::with_run("spoken.txt", "甲\n");
    let pairs = |count: usize| "text,asr_text\n".to_owned() + &"書店,書電\n".repeat(count);
    folder.write("p.csv", pairs(1200)).ok("score p.csv");
    folder.ok("score p.csv").says("1200 scored");
    folder.write("p.csv", pairs(3)).run("score p.csv").exits(2).says("--update");
    folder.ok("score p.csv --update").says("3 scored");
    folder.run("score p.csv --name spoken --update").exits(2).says("--name");
    assert_eq!(folder.sql("SELECT run || count(*) FROM pairs GROUP BY run"), ["p3", "spoken1"]);
}
