//! The commands that need no model, through the binary.

use serde_json::json;

use crate::harness::Folder;

/// A run of four takes: perfect, minor, major and severe.
pub fn with_a_run() -> Folder {
    let corpus = r#"{"id":"007","text":"前面是銀行","cer":1.50,"tags":["a"]}
        {"id":"b","text":"我現在在，飲料店的前面"}
        {"id":"=1+1","text":"書店"}
        {"id":"d","text":"聽不見"}"#;
    Folder::with_run("a.jsonl", corpus)
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let folder = with_a_run();
    for line in ["export a", "export a --format csv --exact", "audit a", "voices"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"),
            "{line}: {output:?}"
        );
    }
}

#[test]
fn the_view_has_one_row_for_each_pair() {
    let rows = with_a_run().sql("SELECT run || id || cer || severity || norm FROM pairs WHERE errors = 1");
    assert_eq!(rows, ["ab0.1minorstandard@3", "a=1+10.5majorstandard@3"]);
}

#[test]
fn runs_voices_and_doctor_say_what_there_is() {
    let folder = with_a_run();
    folder.ok("runs").prints("0.2500").prints("stand-in");
    assert_eq!(folder.ok("runs --json").json()[0]["takes"], 4);
    folder.run("audit b").exits(2).says("no run \"b\", only [\"a\"]");
    assert_eq!(folder.ok("voices").prints("outlier").stdout.matches("kokoro").count(), 8 + 28);
    folder.run("doctor").exits(1).prints("fast kernels  on").prints("not downloaded, and HF_HUB_OFFLINE is set");
}

#[test]
fn say_shows_readings_without_a_model() {
    let lines = Folder::new().pipe("銀行12號\n\n一個不是\n", "say --pinyin").exits(0).stdout;
    assert_eq!(lines, "銀/yin2 行/hang2 十/shi2 二/er4 號/hao4\n\n一/yi1 個/ge5 不/bu4 是/shi4\n");
    Folder::new().run("say 😀").exits(2).says("nothing that can be spoken");
}

#[test]
fn a_dry_run_estimates_and_leaves_no_trace() {
    let folder = Folder::new();
    folder.write("a.txt", "前面是銀行\n前面是銀行\n😀\n");
    let output = folder.ok("run a.txt --dry-run").says("will fail").prints("3 to make (1 to synthesise, 1 will fail)");
    output.prints("time      about").prints("disk      about").prints("587.40 MiB");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn what_cannot_start_is_refused_with_the_remedy() {
    let folder = Folder::new();
    folder.write("a.txt", "甲\n").write("twice.csv", "id,text\n1,甲\n1,乙\n").write("words.csv", "id,words\n1,甲\n");
    folder.run("audit").exits(2).says("no database mishear.db");
    folder.run("run absent.txt").exits(2).says("absent.txt");
    folder.run("run twice.csv").exits(2).says("duplicate id \"1\" is on lines 2 and 3");
    folder.run("run words.csv").exits(2).says("--text-column");
    folder.run("run a.txt --voice nobody").exits(2).says("zf_xiaoxiao");
    assert!(!folder.path("mishear.db").exists());

    folder.run("run a.txt").exits(2).says("HF_HUB_OFFLINE");
    folder.run("run a.txt --voice zm_yunxi,zm_yunxi").exits(2).says("a name of its own");
    folder.run("run a.txt --model ../nowhere").exits(2).says("no file or folder");
    folder.run("run a.txt --model words.csv").exits(2).says("not a ggml file");
    folder.run("run a.txt --model .").exits(2).says("config.json");
    #[cfg(not(any(feature = "cuda", feature = "metal", feature = "vulkan")))]
    folder.run("run a.txt --device gpu").exits(2).says("no GPU support");
    assert_eq!(folder.ok("runs --json").json(), json!([]));
}

#[test]
fn a_database_that_is_newer_or_not_ours_is_left_untouched() {
    let newer = with_a_run();
    newer.sql("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, '', 1, x'', 0)");
    let foreign = Folder::new();
    foreign.sql("CREATE TABLE theirs (a)");
    let junk = Folder::new();
    junk.write("mishear.db", "Some text, long enough to be taken for a header.");
    for (folder, cause) in [(newer, "newer version"), (foreign, "another program"), (junk, "not a database")] {
        let before = std::fs::read(folder.path("mishear.db")).unwrap();
        folder.write("b.txt", "甲\n").run("run b.txt").exits(2).says(cause);
        folder.run("audit").exits(2).says(cause);
        assert_eq!(std::fs::read(folder.path("mishear.db")).unwrap(), before);
    }
}

#[test]
fn each_shell_can_complete_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Folder::new().ok(&format!("completions {shell}")).prints("merge").prints("keep-audio");
    }
}

#[test]
fn a_run_records_the_commit_that_the_command_names() {
    let folder = Folder::with_run("a.txt", "甲\n");
    let recorded =
        "SELECT (builds ->> '$[0].mishear') || coalesce(' (' || (builds ->> '$[0].commit') || ')', '') FROM runs";
    assert_eq!(folder.sql(recorded), [mishear::version()]);
    folder.ok("--version").prints(mishear::version());
    folder.run("doctor").prints(mishear::version());
}
