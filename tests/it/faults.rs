//! Faults of the machine. Each ends in a clear error, with the database whole.

use std::fs;
use std::process::Command;

use mishear::Status;

use crate::harness::Folder;
use crate::mock::Mock;
use crate::stand_ins::Engines;

#[test]
fn a_disk_that_fills_stops_the_run_and_the_same_command_finishes_it() {
    let folder = Folder::new();
    let mock = Mock::start(|_, _| (200, format!(r#"{{"text": "{}"}}"#, "長".repeat(2000)).into()));
    folder.write("a.csv", (0..400).fold("text,audio\n".to_owned(), |rows, row| format!("{rows}第{row}句,a.wav\n")));
    folder.write_wav("a.wav", 16_000, &[9000, -9000]);
    let line = format!("run a.csv --asr-url {} --model m", mock.url);

    // No file may pass 1,500 kB: writes fail as they do on a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 1500; exec \"$0\" {line}");
    let output = Command::new("bash")
        .args(["-c", &script, env!("CARGO_BIN_EXE_mishear")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(3) && stderr.contains("cannot use the database mishear.db"), "{stderr}");
    assert!(folder.sql("SELECT id FROM pairs").len() < 400 && folder.sql("SELECT id FROM failed").is_empty());

    folder.ok(&line).says("400 done");
    folder.run("doctor").prints("mishear.db: whole");
}

#[test]
fn an_audio_folder_that_cannot_be_written_stops_the_run_and_fails_no_row() {
    let folder = Folder::new();
    // A file in a folder's place stops root too, which permissions do not.
    fs::create_dir(folder.path("mishear.db.audio")).unwrap();
    folder.write("a.txt", "甲\n乙").write("mishear.db.audio/recipes", "");
    let run = || folder.job("a.txt", |job| Engines::default().install(job)).unwrap();
    let outcome = run();
    assert!(
        matches!(&outcome.status, Status::Stopped(cause) if cause.contains("recipes")) && outcome.failed == 0,
        "{outcome:?}"
    );
    fs::remove_file(folder.path("mishear.db.audio/recipes")).unwrap();
    assert_eq!(run().takes, 2);
}

#[test]
fn doctor_finds_damaged_audio_and_a_damaged_database() {
    let folder = Folder::with_run("a.txt", (0..300).map(|row| format!("第{row}句\n")).collect::<String>());
    folder.run("doctor").prints("mishear.db: whole, with 1 run and 300 audio files");
    let clip = folder.sql("SELECT audio FROM pairs").remove(7);
    folder.write(&format!("mishear.db.audio/{clip}"), "RIFF");
    folder.run("doctor").exits(1).prints("1 of 300 audio files").prints(&clip);

    let mut bytes = fs::read(folder.path("mishear.db")).unwrap();
    let last_page = bytes.len() - 4096;
    bytes[last_page..].fill(0xAA);
    folder.write("mishear.db", bytes).run("doctor").exits(1).prints("mishear.db is damaged");
}
