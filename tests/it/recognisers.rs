//! Recognisers that files describe.

use crate::harness::Folder;
use crate::stand_ins::Services;

/// A corpus of one recording, so that no voice is needed.
fn with_recording() -> Folder {
    let folder = Folder::new();
    folder.write("a.csv", "text,audio\n書店,tone.wav\n").write_wav("tone.wav", 16_000, &[3000, -3000].repeat(4000));
    folder
}

fn shell(script: &str, arguments: &str) -> String {
    format!("backend = 'command'\ncommand = ['sh', '-c', '{script}', 'sh', {arguments}]")
}

#[test]
fn a_file_gives_the_settings_that_the_flags_give() {
    let folder = Folder::new();
    let services = Services::start(&folder, || {});
    let url = services.asr.split(' ').nth(1).unwrap();
    folder.write("a.txt", "書店\n").write("m.toml", format!("backend = 'openai'\nbase_url = '{url}'\nmodel = 'm'"));
    folder.ok(&format!("run a.txt --name flags {}", services.options));
    folder.ok("run a.txt --name file --voice service.toml --asr m.toml");
    assert_eq!(folder.sql("SELECT DISTINCT settings FROM runs").len(), 1);
    assert_eq!(folder.sql("SELECT asr_text FROM pairs"), ["書電"; 2]);

    std::fs::create_dir(folder.path("tiny")).unwrap();
    folder.write_hollow_whisper("tiny/model.bin", 0).write("tiny/w.toml", "backend = 'whisper'\nmodel = 'model.bin'");
    folder.ok("run a.txt --db w.db --limit 0 --preset fast --model tiny/model.bin");
    folder.ok("run a.txt --db w.db --limit 0 --preset fast --asr tiny/w.toml");
    folder.run("run a.txt --db w.db --limit 0 --reuse-clauses --asr tiny/w.toml").exits(2).says("audio_context");
}

#[test]
fn a_program_takes_its_audio_and_gives_its_text_by_pipes_or_by_files() {
    let folder = with_recording();
    folder.write("pipes.toml", shell("head -c 4; echo $1", "'{language}'"));
    folder.write("files.toml", shell("head -c 4 $1 > $2; echo 電 >> $2; echo log", "'{input}', '{output}'"));
    folder.ok("run a.csv --asr pipes.toml --asr files.toml").says("\"a-pipes\": 1 done").says("\"a-files\": 1 done");
    assert_eq!(
        folder.sql("SELECT asr_text || ' ' || backend FROM pairs ORDER BY 1"),
        ["RIFFzh command", "RIFF電 command"]
    );
    folder.run("run a.csv --asr pipes.toml --asr pipes.toml").exits(2).says("have one name");
    folder.run("run - --asr pipes.toml --asr files.toml").exits(2).says("stdin can be read only once");
}

#[test]
fn a_program_that_gives_no_transcript_fails_its_row_and_no_key_is_stored() {
    let cases = [
        (shell("echo bad $1 >&2; exit 3", "'--api-key=hunter2hunter2'"), "exit status: 3"),
        (shell("true", "'{output}'"), "it wrote no file"),
        (shell("cat", ""), "not UTF-8"),
        (shell("sleep 30", "") + "\ntimeout = 1", "did not finish in 1 s"),
    ];
    for (file, cause) in cases {
        let folder = with_recording();
        folder.write("r.toml", file).write("good.toml", shell("echo 書店", ""));
        folder.run("run a.csv --asr r.toml --asr good.toml").exits(1).says(cause).says("\"a-good\": 1 done");
        assert!(!folder.run("audit a-r --json").stdout.contains("hunter2"));
        assert!(!folder.sql("SELECT settings FROM runs").concat().contains("hunter2"));
    }
}

#[test]
fn an_edited_script_needs_an_update_which_transcribes_again() {
    let folder = with_recording();
    folder.write("r.toml", "backend = 'command'\ncommand = ['sh', 'hear.sh']").write("hear.sh", "echo 書電");
    folder.ok("run a.csv --asr r.toml");
    folder.write("hear.sh", "echo 書店");
    folder.run("run a.csv --asr r.toml").exits(2).says("hear.sh").says("--update");
    folder.ok("run a.csv --asr r.toml --update");
    assert_eq!(folder.sql("SELECT asr_text FROM pairs"), ["書店"]);
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_its_cause() {
    let folder = with_recording();
    let cases = [
        ("model = 'm'", "missing field `backend`"),
        ("backend = 'nope'", "use one of: whisper, openai, command"),
        ("backend = 'whisper'\nmodle = 'm'", "unknown field `modle`"),
        ("backend = 'openai'\nmodel = 'm'", "missing field `base_url`"),
        ("backend = 'command'\ncommand = []", "must list a program"),
        ("backend = 'command'\ncommand = ['true']\ntimeout = 0", "timeout must be"),
    ];
    for (file, cause) in cases {
        folder.write("r.toml", file).run("run a.csv --asr r.toml").exits(2).says("recogniser file r.toml").says(cause);
    }
    folder.write("r.toml", "backend = 'command'\ncommand = ['./absent']");
    folder.run("run a.csv --asr r.toml").exits(2).says("cannot find the recogniser's program");
    folder.run("run a.csv --asr r.toml --model m").exits(2).says("cannot be used with");
}
