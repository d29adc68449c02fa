//! Databases in each earlier format open whole.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use crate::harness::Folder;

/// Rows as the first format holds them: a take, a failure, an unfinished take and a recording.
const ROWS: &str = r#"
    INSERT INTO runs (key, name, settings, corpus) VALUES (1, 'old',
        '{"conditions":["clean"],"voices":{"v":{}},"norm":"standard@1"}',
        '{"path":"old.csv","sha256":"0","layout":LAYOUT}');
    INSERT INTO voices VALUES (1, 'v');
    INSERT INTO utterances (key, run, id, position, text, fields, recording) VALUES
        (1, 1, 'a', 1, '書店', '{"kind":"x"}', NULL), (2, 1, 'b', 2, '銀行', '{}', NULL),
        (3, 1, 'c', 3, '公園', '{}', NULL), (4, 1, 'd', 4, '車站', '{}', 'd.wav');
    INSERT INTO takes (utterance, voice, condition, asr_text, errors, ref_chars, severity, flags) VALUES
        (1, 'v', 'clean', '書電', 1, 2, 'major', 'unspoken'), (4, '', 'clean', '車站', 0, 2, 'perfect', '');
    INSERT INTO failures (utterance, voice, condition, stage, reason) VALUES (2, 'v', 'clean', 'speak', 'hoarse');"#;
const LAYOUT: &str = r#"{"format":{"csv":{"delimiter":"\t","above":""}},"charset":{"name":"UTF-8","bom":false},
    "columns":["text","kind"],"text":["text"],"id":null,"audio":null,"transcript":null}"#;

const HISTORY: &str = "
    SELECT sql FROM sqlite_schema WHERE name = '_sqlx_migrations'
    UNION ALL SELECT concat_ws(' ', version, description, success, hex(checksum)) FROM _sqlx_migrations";

/// The name and the text of each file in migrations/, in order.
fn migrations() -> Vec<(String, String)> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations")).unwrap().map(Result::unwrap);
    let named =
        |file: fs::DirEntry| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap());
    let mut files = Vec::from_iter(files.map(named));
    files.sort();
    files
}

fn with_a_new_database() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text\n書店,書電\n").ok("score a.csv");
    folder
}

/// With `ROWS`, which were written in the first format.
fn in_format(version: usize) -> Folder {
    let (folder, new) = (Folder::new(), with_a_new_database());
    let connection = Connection::open(folder.path("mishear.db")).unwrap();
    connection.execute_batch(&new.sql(HISTORY)[0]).unwrap();
    let rows = ROWS.replace("LAYOUT", LAYOUT);
    for ((_, sql), rows) in migrations()[..version].iter().zip([&*rows].into_iter().chain(std::iter::repeat(""))) {
        connection.execute_batch(&format!("BEGIN; {sql}\n{rows}; COMMIT")).unwrap();
    }
    connection.execute("ATTACH ? AS new", [new.path("mishear.db").to_str()]).unwrap();
    let copy = "INSERT INTO main._sqlx_migrations SELECT * FROM new._sqlx_migrations WHERE version <= ?";
    connection.execute(copy, [version]).unwrap();
    folder
}

#[test]
fn a_new_database_records_every_migration_as_the_first_release_did() {
    let (folder, released) = (with_a_new_database(), Folder::new());
    let names = "SELECT format('%04d_%s.sql', version, replace(description, ' ', '_')) FROM _sqlx_migrations";
    assert_eq!(folder.sql(names), Vec::from_iter(migrations().into_iter().map(|(name, _)| name)));

    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release-1/stored.db");
    fs::copy(fixture, released.path("mishear.db")).unwrap();
    assert_eq!(folder.sql(HISTORY)[..5], released.sql(HISTORY));
}

#[test]
fn a_file_whose_migration_was_another_is_not_upgraded() {
    let folder = in_format(4);
    folder.sql("UPDATE _sqlx_migrations SET checksum = x'00' WHERE version = 2");
    folder.write("a.csv", "text,asr_text\n甲,乙\n").run("score a.csv").says("migration 2 was previously applied");
    assert_eq!(folder.sql("SELECT '' || max(version) FROM _sqlx_migrations"), ["4"]);
}

#[test]
fn each_earlier_format_opens_whole() {
    for version in 1..migrations().len() {
        let folder = in_format(version);
        assert_eq!(folder.sql("SELECT '' || max(version) FROM _sqlx_migrations"), [version.to_string()]);

        let audit = folder.ok("audit --json").json();
        assert_eq!(["takes", "failed", "pending"].map(|count| audit[count].as_u64()), [2, 1, 1].map(Some));
        assert_eq!(audit["failures"][0]["reason"], "hoarse");
        let take = &folder.ok("export --allow-partial").json_lines()[0];
        assert_eq!(
            [&take["asr_text"], &take["condition"], &take["kind"], &take["flags"][0]],
            ["書電", "clean", "x", "unspoken"]
        );
        assert_eq!(folder.sql("SELECT id || asr_text FROM pairs"), ["a書電", "d車站"]);
    }
}
