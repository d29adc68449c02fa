//! Several processes, users and kills on one database.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

use mishear::{Asr, Result};
use serde_json::{Value, json};

use crate::background::wait_until;
use crate::harness::{Folder, json_lines};
use crate::stand_ins::Engines;

/// A recogniser that does something while it loads, which is before its run is stored.
struct WhileLoading<F>(F);

impl<F: Fn() + Send + Sync> Asr for WhileLoading<F> {
    fn settings(&self) -> Result<Value> {
        Ok(json!({}))
    }

    fn load(&self) -> Result<String> {
        self.0();
        Ok("cpu".into())
    }

    fn transcribe(&self, _: &[f32]) -> Result<String> {
        Ok(String::new())
    }
}

#[test]
fn remove_and_merge_are_refused_while_a_run_is_starting() {
    let folder = Arc::new(Folder::with_run("a.txt", "甲"));
    let meanwhile = Arc::clone(&folder);
    let asr = WhileLoading(move || {
        for line in ["remove a", "merge mishear.db --db all.db"] {
            meanwhile.run(line).exits(2).says("another process is working");
        }
    });
    assert_eq!(folder.job("a.txt", |job| Engines::default().install(job).name("b").asr(asr)).unwrap().takes, 1);
    folder.ok("remove a");
    folder.ok("export b --format kaldi --out k");
}

#[test]
fn merge_does_not_open_a_shard_that_is_in_use() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("0.db.audio/locks")).unwrap();
    // Opening an empty file would give it its tables.
    let lock = File::create(folder.write("0.db", "").path("0.db.audio/locks/audio")).unwrap();
    lock.lock_shared().unwrap();
    folder.run("merge 0.db").exits(2).says("another process is working on a run in 0.db");
    assert_eq!(folder.read("0.db"), "");
}

#[test]
fn an_export_selects_and_writes_from_one_snapshot() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text\n甲,甲\n乙,丙\n。,丁").run("score a.csv").exits(1);
    // Between selecting and writing, the export warns of the failed row. A full socket holds it there.
    let (mut stderr, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 1024]).is_ok() {}
    full.set_nonblocking(false).unwrap();
    let mut command = folder.command("export a --severity perfect --allow-partial");
    let export = command.stderr(std::os::fd::OwnedFd::from(full)).spawn().unwrap();
    drop(command);
    let waits_in = || fs::read_to_string(format!("/proc/{}/wchan", export.id())).unwrap_or_default();
    let mut looks = 0..300;
    wait_until(|| waits_in().contains("sock") || looks.next().is_none());

    folder.write("a.csv", "text,asr_text\n乙,丙\n甲,甲").ok("score a.csv --update");
    stderr.read_to_end(&mut Vec::new()).unwrap();
    let takes = json_lines(&String::from_utf8(export.wait_with_output().unwrap().stdout).unwrap());
    assert!(takes.len() == 1 && takes[0]["text"] == "甲", "{takes:?}");
}

#[test]
fn a_database_in_a_read_only_folder_can_be_read_and_merged() {
    let (folder, elsewhere) = (Folder::with_run("a.txt", "書店"), Folder::new());
    let export = folder.ok("export").stdout;
    // In the first release's format, which cannot be upgraded there.
    folder.sql("DROP TABLE copies; DROP VIEW pairs; DROP TABLE shared_rows; DROP TABLE staged; DROP TABLE reply_uses; DELETE FROM _sqlx_migrations WHERE version > 4");
    let set_mode = |folder: &Folder, mode| fs::set_permissions(folder.path(""), fs::Permissions::from_mode(mode));
    // Root may write anywhere, so it runs as another user, who needs a binary within reach.
    let (is_root, binary) = (folder.path("").metadata().unwrap().uid() == 0, elsewhere.path("mishear"));
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_mishear")).arg(&binary).status().unwrap().success());
    set_mode(&folder, 0o555).and(set_mode(&elsewhere, 0o777)).unwrap();
    let run = |line: &str| {
        let mut command = Command::new(&binary);
        if is_root {
            command.uid(65_534).gid(65_534);
        }
        let output = command.args(line.split(' ')).current_dir(folder.path("")).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(run("audit").contains("0.5000") && run("runs").contains("stand-in"));
    let merged = format!("--db {}", elsewhere.path("all.db").display());
    run(&format!("merge mishear.db {merged}"));
    assert_eq!([run("export"), run(&format!("export {merged}"))], [&*export; 2]);
    set_mode(&folder, 0o755).unwrap();
}

#[test]
fn the_drafts_of_a_killed_process_are_cleared_by_the_next() {
    let folder = Folder::with_run("a.txt", "甲");
    let drafts =
        ["mishear.db.audio/00/.Ab3dEf.part", "mishear.db.audio/recipes/00/.x1Y2z3.part"].map(|name| folder.path(name));
    for draft in &drafts {
        fs::create_dir_all(draft.parent().unwrap()).and_then(|()| fs::write(draft, "RIFF")).unwrap();
    }
    assert_eq!(folder.job("a.txt", |job| Engines::default().install(job)).unwrap().takes, 1);
    assert!(!drafts.iter().any(|draft| draft.exists()));

    // With no room for a file, the system kills an export as it writes its draft.
    folder.write("b.csv", format!("text,asr_text\n{}", "很長的句子,很長的句子\n".repeat(3000))).ok("score b.csv");
    folder.write(".mine.part", "");
    let drafts = || {
        let names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().ends_with(".part")).count()
    };
    for line in ["export --out b.jsonl", "export --format trn --out trn"] {
        let script = format!("ulimit -f 100; exec \"$0\" {line} --norm strict");
        let mut killed = Command::new("bash");
        killed.args(["-c", &script, env!("CARGO_BIN_EXE_mishear")]).current_dir(folder.path(""));
        assert_eq!((killed.output().unwrap().status.code(), drafts()), (None, 2));
        folder.ok(line);
        assert_eq!(drafts(), 1);
    }
}
