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
    let pairs =
        [json!({ "text": "甲", "asr_text": null }), json!({ "text": "乙" }), json!({ "text": "丙", "asr_text": "" })];
    Folder::new()
        .pipe(&pairs.map(|pair| format!("{pair}\n")).concat(), "score -")
        .exits(1)
        .says("stdin, line 1: \"asr_text\" is null")
        .says("stdin, line 2: it has no \"asr_text\"")
        .says("1 scored");
    Folder::new()
        .pipe("text,asr_text,note\n甲\n乙,\n丙,丙\n丁,NA,", "score -")
        .exits(1)
        .says("line 2: it has no \"asr_text\"")
        .says("line 5: \"asr_text\" is \"NA\", which stands for a missing value")
        .says("2 scored");
    Folder::new()
        .pipe("text,asr_text\n甲,#N/A\n#NAME?,乙\n丙,#1", "score -")
        .exits(1)
        .says("line 2: \"asr_text\" holds the spreadsheet error #N/A")
        .says("1 scored");
    Folder::new().pipe("text,guess\n甲,乙", "score -").exits(2).says("--asr-column");
    Folder::new().pipe("text,guess\n甲,乙", "score - --asr-column guess").exits(0).says("CER 1.0000");
}

#[test]
fn a_blank_cell_in_a_workbook_is_missing_unless_our_export_flagged_it_empty() {
    let (folder, mut book) = (Folder::new(), rust_xlsxwriter::Workbook::new());
    book.add_worksheet().write_row_matrix(0, 0, [["text", "asr_text"], ["甲", ""], ["乙", "乙"]]).unwrap();
    folder.write("a.xlsx", book.save_to_buffer().unwrap());
    folder.run("score a.xlsx").exits(1).says("line 2: \"asr_text\" is blank").says("1 scored");
    folder.write("b.csv", "text,asr_text\n甲,\n乙,乙").ok("score b.csv");
    folder.ok("export b --out c.xlsx");
    folder.ok("score c.xlsx").says("2 scored, 0 not; corpus CER 0.5000");
}

#[test]
fn a_row_past_the_length_limit_fails_with_its_line_and_column() {
    let (folder, most, more) = (Folder::new(), "好".repeat(10_000), "好".repeat(10_001));
    folder.write("a.csv", format!("text,asr_text\n{more},好\n好,{more}\n{most},好\n")).write("b.txt", &more);
    folder
        .run("score a.csv")
        .exits(1)
        .says("a.csv, line 2, column \"text\": it has 10001 characters, and the limit is 10000")
        .says("a.csv, line 3, column \"asr_text\": it has 10001")
        .says("1 scored");
    folder.ok("run b.txt --dry-run").says("b.txt, line 1: it has 10001");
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

#[test]
fn each_transcript_is_stored_with_its_own_text_across_batches_and_beside_other_runs() {
    let folder = Folder::new();
    let pairs = |name: &str, count| {
        let rows = (0..count)
            .map(|n| format!("{name}{n},{}\n", if n == 1000 { "#N/A".into() } else { format!("{name}{n}!") }));
        "text,asr_text\n".to_owned() + &String::from_iter(rows)
    };
    folder.write("a.csv", pairs("a", 7)).ok("score a.csv");
    folder.write("b.csv", pairs("b", 2345)).run("score b.csv").exits(1);
    // The keys that this frees are below those of the other run.
    folder.write("a.csv", pairs("c", 60)).ok("score a.csv --update");
    let matching = "SELECT run || count(*) FROM pairs WHERE asr_text = text || '!' GROUP BY run";
    assert_eq!(folder.sql(matching), ["a60", "b2344"]);
    assert_eq!(folder.sql("SELECT text FROM failures JOIN utterances ON key = utterance"), ["b1000"]);
}
