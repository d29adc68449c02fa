//! What becomes of stored takes when a stage, a voice's script or the audio folder changes.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::Ordering;

use mishear::{Asr, Audio, Job, Result, Spoken, Tts, Voice};
use serde_json::{Value, json};

use crate::harness::Folder;
use crate::stand_ins::{Engines, Services, samples};

/// The stand-ins, with versions. From its second, the front end reads 乙 as 乙乙.
#[derive(Clone)]
struct Release {
    engines: Engines,
    front_end: u32,
    decoder: u32,
}

impl Release {
    fn new(front_end: u32, decoder: u32) -> Self {
        Self { engines: Engines::default(), front_end, decoder }
    }

    fn install(&self, job: Job) -> Job {
        job.voices([Voice::new("v", self.clone())]).asr(self.clone())
    }

    fn heard(&self) -> usize {
        self.engines.heard.load(Ordering::SeqCst)
    }
}

impl Tts for Release {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "front_end_version": self.front_end }))
    }

    fn versions(&self) -> &[&str] {
        &["front_end_version"]
    }

    fn speech_key(&self, _: Value) -> Value {
        Value::Null
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        Ok(Spoken::new(if self.front_end > 1 { text.replace('乙', "乙乙") } else { text.into() }))
    }

    fn speak(&self, form: &str) -> Result<Audio> {
        self.engines.speak(form)
    }
}

impl Asr for Release {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "version": self.decoder }))
    }

    fn versions(&self) -> &[&str] {
        &["version"]
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        self.engines.heard.fetch_add(1, Ordering::SeqCst);
        Ok(samples.len().to_string())
    }
}

#[test]
fn an_update_makes_again_only_the_takes_whose_audio_changes() {
    // The new reading of the second row is the old one of the third.
    let (folder, fresh) = (Folder::new(), Folder::new());
    let run = |folder: &Folder, release: &Release, configure: fn(Job) -> Job| {
        folder.write("a.txt", "甲\n乙\n乙乙\n丙");
        folder.job("a.txt", |job| configure(release.install(job).conditions(["clean", "white:20"])))
    };
    assert_eq!(run(&folder, &Release::new(1, 1), |job| job.limit(3)).unwrap().takes, 6);
    let new = Release::new(2, 1);
    let refusal = run(&folder, &new, |job| job).unwrap_err().to_string();
    assert!(
        refusal.contains("voices.v.front_end_version: was 1, now 2") && refusal.contains("`Job::update`"),
        "{refusal}"
    );
    assert_eq!(run(&folder, &new, |job| job.limit(3)).unwrap().takes, 6);
    assert_eq!(new.heard(), 0);

    assert_eq!(run(&folder, &new, |job| job.update(true)).unwrap().takes, 8);
    assert_eq!((new.heard(), new.engines.take_spoken()), (6, vec!["丙".into(), "乙乙乙乙".into()]));
    assert_eq!(run(&fresh, &new, |job| job).unwrap().takes, 8);
    assert_eq!(folder.ok("export").stdout, fresh.ok("export").stdout);
    assert_eq!(folder.audio("mishear.db"), fresh.audio("mishear.db"));
}

#[test]
fn where_nothing_shows_that_a_take_stands_an_update_makes_it_again() {
    for (keep_audio, new, spoken) in [(true, Release::new(1, 2), 0), (false, Release::new(2, 1), 2)] {
        let folder = Folder::new();
        let run = |release: &Release, update| {
            folder.job("a.txt", |job| release.install(job).keep_audio(keep_audio).update(update)).unwrap().takes
        };
        folder.write("a.txt", "甲\n丙");
        assert_eq!((run(&Release::new(1, 1), false), run(&new, false), new.heard()), (2, 2, 0));
        assert_eq!((run(&new, true), new.heard(), new.engines.take_spoken().len()), (2, 2, spoken));
    }
}

#[test]
fn an_update_deletes_the_audio_that_no_run_uses_any_more() {
    let (folder, fresh, engines) = (Folder::new(), Folder::new(), Engines::default());
    let run = |folder: &Folder, name: &str, rows: &str| {
        let job = |job| engines.install(job).name(name).reuse_clauses(true).update(true);
        assert_eq!(folder.write("a.csv", format!("id,text\n{rows}")).job("a.csv", job).unwrap().pending, 0);
    };
    run(&folder, "a", "1,甲，乙\n2,丙\n3,丁\n4,己");
    for folder in [&folder, &fresh] {
        run(folder, "other", "1,丁");
        run(folder, "a", "1,甲，戊\n9,丙");
    }
    assert_eq!(folder.audio("mishear.db"), fresh.audio("mishear.db"));
}

#[test]
fn a_run_puts_back_audio_that_is_lost_and_changes_no_take() {
    let (folder, engines) = (Folder::new(), Engines::default());
    let run = |update| folder.job("a.txt", |job| engines.install(job).update(update)).unwrap().lost_audio;
    folder.write("a.txt", "甲\n乙\n丙");
    run(false);
    let clips = folder.sql("SELECT 'mishear.db.audio/' || audio FROM pairs");
    let (export, whole) = (folder.ok("export").stdout, folder.audio("mishear.db"));

    fs::remove_file(folder.path(&clips[0])).unwrap();
    folder.write(&clips[1], "RIFF").run("export --format kaldi --out k").exits(2).says("--update");
    assert_eq!(run(false), 0);
    folder.ok("export --format kaldi --out k");

    folder.write(&clips[2], vec![0; fs::read(folder.path(&clips[2])).unwrap().len()]);
    assert_eq!(run(true), 0);
    folder.run("doctor").prints("mishear.db: whole, with");
    fs::remove_dir_all(folder.path("mishear.db.audio")).unwrap();
    assert_eq!(run(false), 0);
    assert_eq!((folder.ok("export").stdout, folder.audio("mishear.db")), (export, whole));
    assert_eq!(engines.heard.load(Ordering::SeqCst), 3);
}

/// A voice whose script plays a file that is no part of its identity, and the options of a run with it.
fn with_script(command: &str) -> (Folder, String) {
    let folder = Folder::new();
    let line = format!("run a.txt --voice v.toml {}", Services::start(&folder, || {}).asr);
    folder.write("a.txt", "甲").write("v.toml", format!("backend = 'command'\n{command}"));
    folder.write("speak", "#!/bin/sh\necho >>calls.log\ncat sound");
    folder.write("voice.onnx", "1").write("voice.py", "1").write("words", "1");
    fs::set_permissions(folder.path("speak"), fs::Permissions::from_mode(0o755)).unwrap();
    folder.write_wav("sound", 16_000, &samples("甲"));
    (folder, line)
}

#[test]
fn lost_audio_that_comes_back_otherwise_replaces_its_take_only_in_an_update() {
    let (folder, line) = with_script("command = ['./speak']");
    folder.ok(&line);
    let export = folder.ok("export").stdout;
    fs::remove_dir_all(folder.path("mishear.db.audio")).unwrap();
    folder.write_wav("sound", 16_000, &samples("乙乙"));
    folder.run(&line).exits(1).says("the audio of 1 take is lost").says("--update");
    folder.ok(&format!("{line} --keep-audio none"));
    assert_eq!(folder.ok("export").stdout, export);
    folder.ok(&format!("{line} --update"));
    assert_ne!(folder.ok("export").stdout, export);
    folder.ok("export --format kaldi --out k");
}

#[test]
fn editing_a_voices_script_or_model_never_reuses_its_audio() {
    let cases = [
        ("command = ['./speak', 'calls.log']", "speak"),
        ("command = ['sh', 'speak']", "speak"),
        ("command = ['sh', '-c', './speak >{output}']", "speak"),
        ("command = ['sh', '-c', './speak >tmp.wav && cat tmp.wav']", "speak"),
        ("command = ['./speak', '-m', 'voice']", "voice.py"),
        ("command = ['./speak', '--model=voice.onnx']", "voice.onnx"),
        ("command = ['./speak']\nfiles = ['words']", "words"),
    ];
    for (command, edited) in cases {
        let (folder, line) = with_script(command);
        let calls = |options: &str| (folder.ok(&format!("{line}{options}")), folder.read("calls.log").len()).1;
        assert_eq!([calls(""), calls(""), calls(" --name same")], [1; 3], "{command}");
        folder.write(edited, folder.read(edited) + "\n# edited");
        folder.run(&line).exits(2).says(edited).says("--update");
        assert_eq!([calls(" --name new"), calls(" --update"), calls("")], [2; 3], "{command}");
    }
}

#[test]
fn an_update_deletes_no_take_that_it_cannot_make_again() {
    let (folder, line) = with_script("command = ['./speak']");
    folder.write("a.txt", "甲\n乙").ok(&line);
    let (export, script, update) = (folder.ok("export").stdout, folder.read("speak"), format!("{line} --update"));
    folder.write("speak", format!("{script}\n")).run(&format!("{update} --limit 1")).exits(2).says("leaves out 1 take");
    folder.write("speak", "#!/bin/sh\nexit 9").run(&update).exits(2).says("cannot be made again");
    fs::remove_dir_all(folder.path("mishear.db.audio")).and(fs::remove_file(folder.path("sound"))).unwrap();
    folder.write("speak", script).run(&update).exits(1).says("the audio of 2 takes is lost");
    assert_eq!(folder.ok("export").stdout, export);

    let folder = Folder::new();
    folder.write("a.csv", "text,audio\n甲,a.wav").write_wav("a.wav", 16_000, &samples("甲"));
    let update = |decoder| folder.job("a.csv", |job| Release::new(1, decoder).install(job).update(true));
    assert_eq!(update(1).unwrap().takes, 1);
    fs::remove_dir_all(folder.path("mishear.db.audio")).and(fs::remove_file(folder.path("a.wav"))).unwrap();
    assert!(update(2).unwrap_err().to_string().contains("cannot be made again"));
    assert_eq!(update(1).map(|outcome| (outcome.takes, outcome.lost_audio)).unwrap(), (1, 1));
}

#[test]
fn a_run_that_recorded_no_files_for_its_voice_resumes_only_if_that_still_sounds_the_same() {
    let (folder, line) = with_script("command = ['./speak']");
    folder.write("a.txt", "甲\n乙\n丙").ok(&format!("{line} --limit 1"));
    folder.sql("UPDATE runs SET settings = json_remove(settings, '$.voices.v.files_sha256')");
    folder.ok(&format!("{line} --limit 2")).says("2 done");
    folder.write_wav("sound", 16_000, &samples("乙乙"));
    folder.run(&line).exits(2).says("the voice \"v\" gives other audio").says("--refresh");
    folder.ok(&format!("{line} --trust-engines")).says("3 done");
}

#[test]
fn a_new_run_can_be_scored_under_the_earlier_normaliser() {
    let (folder, line) = with_script("command = ['./speak']");
    folder.ok(&format!("{line} --norm standard@1"));
    folder.run(&format!("{line} --norm standard")).exits(2).says("norm: was");
    folder.write("b.csv", "text,asr_text\n1.5,15").ok("score b.csv --norm standard@1");
    folder.run("score b.csv --norm strict").exits(2).says("a version of standard");
    folder.run("score b.csv --norm standard@2").exits(2).says("another normaliser");
    assert_eq!(folder.sql("SELECT DISTINCT norm FROM pairs"), ["standard@1"]);
    folder.ok("score b.csv --norm standard@2 --update");
    assert_eq!(folder.sql("SELECT norm || ' ' || errors FROM pairs WHERE run = 'b'"), ["standard@2 1"]);
}

#[test]
fn a_setting_is_a_version_only_if_its_engine_says_so() {
    struct Service(u32);

    impl Asr for Service {
        fn settings(&self) -> Result<Value> {
            Ok(json!({ "api_version": self.0 }))
        }

        fn load(&self) -> Result<String> {
            Ok("cpu".into())
        }

        fn transcribe(&self, _: &[f32]) -> Result<String> {
            Ok("甲".into())
        }
    }

    let folder = Folder::new();
    folder.write("a.txt", "甲\n");
    let run = |api| folder.job("a.txt", |job| Engines::default().install(job).asr(Service(api)).update(true));
    assert_eq!(run(1).unwrap().takes, 1);
    assert!(run(2).unwrap_err().to_string().contains("other settings:\n  asr.api_version: was 1, now 2"));
}
