//! Databases in each earlier format open whole.

use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use crate::harness::{Folder, block_on};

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

#[test]
fn each_earlier_format_opens_whole() {
    let migrator = sqlx::migrate!();
    for version in 1..migrator.iter().count() as i64 {
        let folder = Folder::new();
        block_on(async {
            let options = SqliteConnectOptions::new().filename(folder.path("mishear.db")).create_if_missing(true);
            let mut connection = options.connect().await.unwrap();
            migrator.run_direct(Some(1), &mut connection, false).await.unwrap();
            sqlx::raw_sql(sqlx::AssertSqlSafe(ROWS.replace("LAYOUT", LAYOUT))).execute(&mut connection).await.unwrap();
            migrator.run_direct(Some(version), &mut connection, false).await.unwrap();
        });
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
