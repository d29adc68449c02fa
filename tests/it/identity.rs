//! Engines that may change while their settings stay the same.

use std::sync::atomic::Ordering::SeqCst;

use mishear::{Asr, Audio, Job, Outcome, Result, Tts, Voice};
use serde_json::{Value, json};

use crate::harness::Folder;
use crate::stand_ins::{Engines, Services};

/// Known by its name alone. The voice adds `says` to each text, and the recogniser `hears`.
#[derive(Clone, Default)]
struct Function {
    engines: Engines,
    says: &'static str,
    hears: &'static str,
}

impl Function {
    fn run(&self, folder: &Folder, configure: impl FnOnce(Job) -> Job) -> Result<Outcome> {
        folder.job("a.txt", |job| configure(job.voices([Voice::new("mine", self.clone())]).asr(self.clone())))
    }
}

impl Tts for Function {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "voice": "mine" }))
    }

    fn is_identified(&self) -> bool {
        false
    }

    fn speak(&self, form: &str) -> Result<Audio> {
        self.engines.speak(&format!("{form}{}", self.says))
    }
}

impl Asr for Function {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "model": "mine" }))
    }

    fn is_identified(&self) -> bool {
        false
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        Ok(self.engines.transcribe(samples)? + self.hears)
    }
}

fn heard(folder: &Folder) -> String {
    folder.sql("SELECT asr_text FROM pairs").join(" ")
}

#[test]
fn a_changed_function_is_not_mixed_into_its_run() {
    for keep_audio in [true, false] {
        let (folder, first) = (Folder::new(), Function::default());
        let run = |function: &Function, limit| function.run(&folder, |job| job.limit(limit).keep_audio(keep_audio));
        folder.write("a.txt", "甲\n乙\n丙");
        assert_eq!([1, 2].map(|limit| run(&first, limit).unwrap().takes), [1, 2]);
        assert_eq!(first.engines.heard.load(SeqCst), 3, "one is made again");
        let changed = [
            (Function { says: "喔", ..Function::default() }, "gives other audio"),
            (Function { hears: "啊", ..Function::default() }, "and now as \"甲啊\""),
        ];
        // Even with nothing left to make, the stored takes are not this function's.
        for ((function, cause), limit) in changed.iter().flat_map(|case| [(case, 2), (case, 3)]) {
            let refusal = run(function, limit).unwrap_err().to_string();
            assert!(refusal.contains(cause) && refusal.contains("`Job::refresh`"), "{refusal}");
        }
        assert_eq!(heard(&folder), "甲 乙");
        assert_eq!(changed[1].0.run(&folder, |job| job.trust_engines(true)).unwrap().takes, 3);
        assert_eq!(changed[0].0.run(&folder, |job| job.refresh(true)).unwrap().takes, 3);
        assert_eq!((run(&changed[0].0, 3).unwrap().takes, &*heard(&folder)), (3, "甲喔 乙喔 丙喔"));
    }
}

#[test]
fn runs_share_a_functions_speech_only_while_it_sounds_the_same() {
    let folder = Folder::new();
    folder.write("a.txt", "甲\n乙\n丙");
    let spoken = [("1", ""), ("2", ""), ("3", "喔"), ("4", "")].map(|(name, says)| {
        let function = Function { says, ..Function::default() };
        assert_eq!(function.run(&folder, |job| job.name(name)).unwrap().takes, 3);
        function.engines.take_spoken().len()
    });
    assert_eq!((spoken, &*heard(&folder)), ([3, 1, 4, 1], "甲 乙 丙 甲 乙 丙 甲喔 乙喔 丙喔 甲 乙 丙"));
}

#[test]
fn a_refresh_speaks_again_and_later_runs_get_the_new_speech() {
    let folder = Folder::new();
    let run = format!("run a.txt --voice v.toml {}", Services::start(&folder, || {}).asr);
    folder
        .write("a.txt", "甲\n甲")
        .write("v.toml", "backend = 'command'\ncommand = ['sh', '-c', 'echo >>calls; cat sound']");
    let seconds = |samples: usize, options: &str| {
        folder.write_wav("sound", 16_000, &[1000, -1000].repeat(samples / 2));
        folder.ok(&format!("{run} {options}"));
        folder.sql("SELECT group_concat(seconds, ' ') FROM pairs").remove(0)
    };
    assert_eq!([seconds(8000, "--name a"), seconds(16_000, "--name a")], ["0.5 0.5"; 2]);
    assert_eq!(seconds(16_000, "--name a --refresh"), "1.0 1.0");
    assert_eq!(seconds(4000, "--name b"), "1.0 1.0 1.0 1.0");
    assert_eq!((folder.read("calls").len(), folder.audio("mishear.db").len()), (2, 2));
}

#[test]
fn a_run_from_before_queries_were_recorded_resumes_and_then_keeps_to_its_query() {
    let folder = Folder::new();
    let options = Services::start(&folder, || {}).options;
    let run =
        |query: &str, limit| format!("run a.txt --limit {limit} {}", options.replace("/v1 ", &format!("/v1{query} ")));
    folder.write("a.txt", "甲\n乙\n丙").ok(&run("", 1));
    folder.run(&run("?deployment=a", 2)).exits(2).says("asr.query_sha256");
    folder
        .sql("UPDATE runs SET settings = json_remove(settings, '$.asr.query_sha256', '$.voices.service.query_sha256')");
    folder.ok(&run("?deployment=a", 2)).says("2 done");
    folder.run(&run("?deployment=b", 3)).exits(2).says("asr.query_sha256");
}
