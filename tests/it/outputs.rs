//! What a command may write over, and what a written file may hold.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::Folder;
use crate::parquet_files::rows_of;
use crate::stand_ins::Services;

const PAIRS: &str = "id,text,asr_text\n1,前面是書店,前面是書電\n2,右邊是銀行,右邊是銀行\n";

fn scored(name: &str, content: &str) -> Folder {
    let folder = Folder::new();
    folder.write(name, content).run(&format!("score {name}"));
    folder
}

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn say_replaces_no_file_unasked_and_no_input_or_database_ever() {
    let folder = scored("a.csv", PAIRS);
    folder.write("words.txt", "書店 = shu1 dian4\n");
    // No model is within reach, so each refusal comes before one is loaded.
    for (options, cause) in [
        ("--out a.csv", "a.csv exists; pass --force"),
        ("--out mishear.db --force", "is a database"),
        ("--out mishear.db-wal --force", "is a database"),
        ("--out mishear.db --force --db other.db", "is a database"),
        ("--out other.db --db other.db", "is an input"),
        ("--out ./words.txt --force --lexicon words.txt", "is an input"),
        ("--out a.MP3", "should end in .wav"),
    ] {
        folder.run(&format!("say 你好 {options}")).exits(2).says(cause);
    }
    assert_eq!(folder.read("a.csv"), PAIRS);
    folder.ok("export").prints("前面是書電");
}

#[test]
fn an_export_never_replaces_its_corpus_by_any_name() {
    let folder = scored("a.csv", PAIRS);
    symlink("a.csv", folder.path("soft.csv")).unwrap();
    fs::hard_link(folder.path("a.csv"), folder.path("hard.csv")).unwrap();
    for name in ["a.csv", "soft.csv", "hard.csv"] {
        folder.run(&format!("export --replace --force --out {name}")).exits(2).says("is an input");
    }
    fs::create_dir(folder.path("below")).unwrap();
    let mut elsewhere = folder.command("export --db ../mishear.db --replace --force --out ../a.csv");
    assert_eq!(elsewhere.current_dir(folder.path("below")).output().unwrap().status.code(), Some(2));
    assert_eq!(folder.read("a.csv"), PAIRS);

    folder.write("b.csv.provenance.json", "my notes").run("export --out b.csv").exits(2).says("provenance.json exists");
    assert!(!folder.path("b.csv").exists());
}

#[test]
fn a_link_is_followed_a_mode_is_kept_and_a_pipe_is_written_to() {
    let folder = scored("a.csv", PAIRS);
    folder.write("private.csv", "old");
    fs::set_permissions(folder.path("private.csv"), Permissions::from_mode(0o600)).unwrap();
    symlink("private.csv", folder.path("link.csv")).unwrap();
    folder.ok("export --out link.csv --force");
    assert!(folder.path("link.csv").is_symlink() && folder.read("private.csv").contains("書電"));
    assert_eq!(mode(&folder, "private.csv"), 0o600);
    fs::set_permissions(folder.path("private.csv"), Permissions::from_mode(0o444)).unwrap();
    folder.run("export --out link.csv --force").exits(2).says("is read-only");

    folder.ok("export --out /dev/stdout").prints("書電");
    assert!(Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success());
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| folder.read("pipe"));
        folder.ok("export --out pipe");
        assert_eq!(reader.join().unwrap().lines().count(), 2);
    });
    assert!(!folder.path("pipe").is_file() && !folder.path("pipe.provenance.json").exists());
}

#[test]
fn force_removes_from_a_folder_only_what_the_earlier_export_wrote() {
    let folder = Folder::with_run("a.csv", "text\n書店\n花店\n麵店\n");
    folder.ok("export --format audiofolder --out set");
    folder.write("set/README.md", "mine").write("set/test/notes.txt", "mine").write("set/test/000003.wav", "edited");
    fs::set_permissions(folder.path("set"), Permissions::from_mode(0o700)).unwrap();
    folder.ok("export --format audiofolder --out set --sample 1 --force");
    let is_there = ["README.md", "test/notes.txt", "test/000001.wav", "test/000002.wav", "test/000003.wav"]
        .map(|name| folder.path("set").join(name).exists());
    assert_eq!((is_there, mode(&folder, "set")), ([true, true, true, false, true], 0o700));

    folder
        .write("set/ref.trn", "mine")
        .run("export --format trn --out set --force")
        .exits(2)
        .says("ref.trn is in the way");
    assert_eq!(
        (folder.read("set/ref.trn"), folder.read("set/test/metadata.jsonl").lines().count()),
        ("mine".into(), 1)
    );
    assert_eq!(fs::read_dir(folder.path("set")).unwrap().count(), 3, "no draft is left");
}

#[test]
fn a_folder_whose_provenance_lists_no_files_loses_none_but_those_written_again() {
    let folder = scored("a.csv", PAIRS);
    folder.ok("export --format trn --out trn");
    let mut record: Value = serde_json::from_str(&folder.read("trn.provenance.json")).unwrap();
    record["export"].as_object_mut().unwrap().remove("files").unwrap();
    folder.write("trn.provenance.json", format!("{record:#}")).write("trn/notes.txt", "mine");
    folder.run("export --format trn --out trn --force").exits(2).says("notes.txt may be yours");
    fs::remove_file(folder.path("trn/notes.txt")).unwrap();
    folder.ok("export --format trn --out trn --force");
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = scored("a.csv", PAIRS);
    for (options, cause) in [
        ("--out o.csv.xz", "cannot pack o.csv.xz"),
        ("--out o.ZIP --format csv", "cannot pack"),
        ("--out o.csv.zstd", "cannot pack"),
        ("--out o.xls", "--format"),
        ("--out o.rds", "--format"),
        ("--out o.feather.gz", "--format"),
        ("--out o.tsv --replace", "should end in .csv"),
    ] {
        folder.run(&format!("export {options}")).exits(2).says(cause);
        assert!(!folder.path(options.split(' ').nth(1).unwrap()).exists());
    }
    folder.ok("export --out noisy.v2");
}

#[test]
fn a_simulated_run_is_exported_only_by_name_and_its_model_replaces_nothing_unasked() {
    let folder = scored("a.csv", PAIRS);
    folder.write("b.txt", "左邊是書店\n").ok("simulate b.txt --like a --save a.model");
    assert_eq!(folder.run("export").exits(2).says("\"b\", is simulated").stdout, "");
    folder.ok("export b").prints("左邊是書店");
    folder.ok("simulate --like a --save a.model");
    folder.write("c.csv", "text,asr_text\n花店,花電\n").ok("score c.csv");
    folder.run("simulate --like c --save a.model").exits(2).says("--force");
}

#[test]
fn a_csv_with_a_formula_is_refused_until_the_user_chooses() {
    let folder = scored("a.csv", "text,asr_text,note\n零下五度,-5度,=A1\n等於一,=HYPERLINK(1),\n");
    let refused = folder.run("export --format csv").exits(2).says("row 1, column \"note\"");
    assert_eq!(refused.says("xlsx").says("--spreadsheet").says("--exact").stdout, "");
    folder.run("export --out o.tsv").exits(2);
    assert!(!folder.path("o.tsv").exists());
    folder.ok("export --format csv --exact").prints(",=HYPERLINK(1),");

    // In a noisy copy, only the cells that we wrote count.
    assert_eq!(folder.run("export --replace").exits(2).says("row 2, column \"text\"").stdout, "");
    folder.ok("export --replace --where text=零下五度").prints("\n-5度,-5度,=A1\n");
    folder.ok("export --replace --exact").prints("\n=HYPERLINK(1),");
}

#[test]
fn a_noisy_copy_holds_no_clean_text_in_another_column() {
    let spoken = Folder::with_run("a.csv", "text,Spoken\n7家店,七家店\n書店,\n");
    assert_eq!(spoken.ok("export --replace").stdout, "text,Spoken\n七家電,\n書電,\n");

    let folder = Folder::new();
    let row = |marked: &str, plain: &str, heard: &str| json!({ "annot_utt": marked, "utt": plain, "source": plain, "city": "台北", "asr_text": heard });
    let rows = [row("去 [city : 台北]", "去台北", "去太北"), row("[city : 台北]", "台北", "太北")];
    folder.write("a.jsonl", rows.map(|row| format!("{row}\n")).concat()).ok("score a.jsonl --spans brackets");
    let copy = folder.ok("export --replace").json_lines();
    assert_eq!(copy[0], row("去 [city : 太北]", "去太北", "去太北"));
    assert_eq!([&copy[1]["utt"], &copy[1]["city"]], ["太北", "台北"]);
}

#[test]
fn a_text_that_is_left_out_of_a_list_does_not_move_the_others() {
    let folder = Folder::new();
    let engines = Services::start(&folder, || ()).options;
    let choices = |first: Value, last: &str| json!({ "all": [{ "choices": [first, { "text": last }], "answer": 1 }] });
    let cases = [
        (
            "$.texts[*]",
            json!({ "texts": ["銀行", "書店"], "labels": [0, 1] }),
            json!({ "texts": [null, "書電"], "labels": [0, 1] }),
        ),
        ("$[*][*]", json!([["銀行", "書店"]]), json!([[null, "書電"]])),
        ("$..text", choices(json!({ "text": "銀行" }), "書店"), choices(Value::Null, "書電")),
        (
            "$.rows[*].text",
            json!({ "v": 1, "rows": [{ "text": "銀行" }, { "text": "書店" }] }),
            json!({ "v": 1, "rows": [{ "text": "書電" }] }),
        ),
    ];
    for (number, (path, input, copy)) in cases.into_iter().enumerate() {
        folder
            .write("a.json", input.to_string())
            .ok(&format!("run a.json --name {number} --text-column {path} {engines}"));
        assert_eq!(folder.ok("export --replace --min-cer 0.1").json(), copy);
    }
}

#[test]
fn a_table_can_keep_the_rows_of_failed_takes() {
    let folder = scored("a.jsonl", "{\"text\":\"甲\",\"n\":1}\n{\"text\":\"乙\",\"asr_text\":\"乙\",\"n\":2}\n");
    let rows = folder.ok("export --keep-failed").json_lines();
    assert_eq!(
        json!(Vec::from_iter(rows.iter().map(|row| [&row["n"], &row["asr_text"], &row["cer"]]))),
        json!([[1, null, null], [2, "乙", 0.0]])
    );
    folder.run("export --keep-failed --replace").exits(2).says("a format that is a table");
}

#[test]
fn parquet_rounds_no_nested_number() {
    let row = |ids: &str| {
        format!(r#"{{"text":"甲","asr_text":"甲","a":{{"id":9007199254740993,"p":0.5}},"b":{ids},"c":{{}}}}"#)
    };
    let folder = scored("a.jsonl", &[row("[18446744073709551615]"), row("[1]")].join("\n"));
    folder.ok("export --out a.parquet");
    let first = &rows_of(&folder, "a.parquet")[0];
    let expected = json!([{ "id": 9_007_199_254_740_993_u64, "p": 0.5 }, "[18446744073709551615]", "{}"]);
    assert_eq!(json!([first["a"], first["b"], first["c"]]), expected);
}

#[test]
fn a_workbook_that_cannot_be_written_is_an_error() {
    let rows = String::from_iter((0..1000).map(|row| format!("甲店{row},甲電\n")));
    let folder = scored("a.csv", &format!("text,asr_text\n{rows}"));
    let script = format!("trap '' XFSZ; ulimit -f 80; exec {} export --out a.xlsx", env!("CARGO_BIN_EXE_mishear"));
    let output = Command::new("sh").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("cannot write a.xlsx") && !said.contains("panic"), "{said}");
    assert_eq!((output.status.code(), folder.path("a.xlsx").exists()), (Some(2), false));
}
