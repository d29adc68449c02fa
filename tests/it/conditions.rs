//! Sweeps over voices and conditions, their curves, and exports that match a profile.

use std::collections::HashSet;

use mishear::{Asr, Audio, Job, Outcome, Result, Tts, Voice};
use serde_json::{Value, json};

use crate::harness::{Folder, wav_samples};
use crate::stand_ins::Engines;

const TEXT: &str = "我現在在公園前面是銀行後面是書店左邊車站";

/// Says a pause and a tone, and hears one character fewer for each 2 dB that the pause is louder than -30 dB.
#[derive(Clone, Default)]
struct Tone(Engines);

impl Tts for Tone {
    fn settings(&self) -> Result<Value> {
        Tts::settings(&self.0)
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        self.0.spoken.lock().unwrap().push(text.into());
        Ok(Audio::new(
            (0..4800).map(|at| if at < 1600 { 0.0 } else { 0.1 * (at as f32 * 0.2).sin() }).collect(),
            16_000,
        ))
    }
}

impl Asr for Tone {
    fn settings(&self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        let power = samples[..1600].iter().map(|sample| sample * sample).sum::<f32>() / 1600.0;
        Ok(TEXT.chars().skip(((10.0 * (power / 0.005).log10() + 30.0) / 2.0).round() as usize).collect())
    }
}

fn rows(ids: impl Iterator<Item = usize>) -> String {
    ids.map(|id| format!("{}\n", json!({ "id": id.to_string(), "text": TEXT }))).collect()
}

fn sweep(folder: &Folder, conditions: &str, more: impl FnOnce(Job) -> Job) -> Result<(Outcome, Vec<String>)> {
    let [a, b] = ["a", "b"].map(|accent| Tone(Engines { accent, ..Engines::default() }));
    let voices = [Voice::new("b", b.clone()), Voice::new("a", a.clone())];
    let outcome =
        folder.job("a.jsonl", |job| more(job.voices(voices).asr(a.clone()).conditions(conditions.split(','))))?;
    Ok((outcome, [a.0.take_spoken(), b.0.take_spoken()].concat()))
}

fn column(takes: &[Value], name: &str) -> Vec<String> {
    takes.iter().map(|take| take[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_sweep_speaks_once_resumes_and_gives_a_curve() {
    let folder = Folder::new();
    folder.write("a.jsonl", rows(0..3));
    let (outcome, spoken) = sweep(&folder, "white:20,clean,white:0,white:10.0", |job| job.limit(2)).unwrap();
    assert_eq!((outcome.takes, outcome.pending, spoken.len()), (16, 8, 2));
    let (outcome, spoken) = sweep(&folder, "clean,white:0,white:10,white:20", |job| job).unwrap();
    assert_eq!((outcome.takes, outcome.pending, spoken.len()), (24, 0, 0));

    let takes = folder.ok("export").json_lines();
    assert_eq!(column(&takes[..8], "voice").concat(), "aaaabbbb");
    assert_eq!(column(&takes[..4], "condition"), ["clean", "white:0", "white:10", "white:20"]);
    let curve = &folder.ok("audit --json").json()["curves"][0];
    let points = curve["points"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| (point["strength"].as_f64(), point["corpus_cer"].as_f64().unwrap()));
    assert_eq!(points.collect::<Vec<_>>(), [(None, 0.0), (Some(20.0), 0.25), (Some(10.0), 0.5), (Some(0.0), 0.75)]);
    folder.ok("audit").prints("CER against white:SNR").prints("By condition");
    folder.ok("compare a a --condition clean,white:10").prints("6 takes paired").prints("+0.5000");
    folder.ok("compare a a").prints("24 takes paired");
    folder.run("export --replace --voice a").exits(2).says("--condition: clean, white:0");
    folder.run("export --condition pink:3").exits(2).says("no condition \"pink:3\"");
    assert!(sweep(&folder, "clean", |job| job).unwrap_err().to_string().contains("conditions: was"));
}

#[test]
fn a_takes_noise_depends_on_the_seed_and_on_what_it_is_alone() {
    let folder = Folder::new();
    let run = |name: &str, ids: std::ops::Range<usize>, conditions, seed, jobs| {
        folder.write("a.jsonl", rows(ids));
        let _ = sweep(&folder, conditions, |job| job.name(name).seed(seed).jobs(jobs)).unwrap();
    };
    run("first", 0..3, "pink:5+dropout:0.1,clean", 0, 1);
    run("fewer", 2..3, "pink:5+dropout:0.1", 0, 3);
    run("seeded", 2..3, "pink:5+dropout:0.1", 1, 1);
    let audio = folder.sql("SELECT audio || draws FROM pairs WHERE draws NOT NULL");
    assert_eq!((audio.len(), &audio[4..6]), (10, &audio[6..8]));
    assert_eq!(audio.iter().map(|take| &take[..66]).collect::<HashSet<_>>().len(), 8);
    assert!(audio[0].contains(r#"{"step":"dropout:0.1","packets":["#), "{}", audio[0]);
}

#[test]
fn one_take_can_be_drawn_for_each_utterance() {
    let folder = Folder::new();
    folder.write("a.jsonl", rows(0..60));
    let (outcome, _) = sweep(&folder, "clean,white:10,phone", |job| job.draw_one(true).limit(50)).unwrap();
    assert_eq!((outcome.takes, outcome.pending), (50, 10));
    assert_eq!(sweep(&folder, "phone,clean,white:10", |job| job.draw_one(true)).unwrap().0.takes, 60);
    assert_eq!(folder.sql("SELECT DISTINCT voice || condition FROM pairs").len(), 6);
    assert_eq!(folder.ok("export --replace").json_lines().len(), 60);
}

#[test]
fn a_matched_export_has_one_stored_take_of_each_utterance_and_says_so() {
    let folder = Folder::new();
    folder.write("a.jsonl", rows(0..20));
    let _ = sweep(&folder, "clean,white:26,white:22,white:14", |job| job).unwrap();
    let all = folder.ok("export").json_lines();
    folder.ok("export --match 10,20,30,40,0 --out m.jsonl");
    let matched = crate::harness::json_lines(&folder.read("m.jsonl"));
    assert_eq!(column(&matched, "id"), (0..20).map(|id| id.to_string()).collect::<Vec<_>>());
    assert!(matched.iter().all(|take| all.contains(take)));
    let count = |name| column(&matched, "severity").iter().filter(|severity| *severity == name).count();
    assert_eq!(["perfect", "minor", "moderate", "major"].map(count), [2, 4, 6, 8]);
    let provenance: Value = serde_json::from_str(&folder.read("m.jsonl.provenance.json")).unwrap();
    assert_eq!(
        [&provenance["export"]["match"]["target"], &provenance["export"]["match"]["distance"]],
        [&json!("10,20,30,40,0"), &json!(0.0)]
    );

    assert_ne!(folder.ok("export --match 10,20,30,40,0 --seed 1").json_lines(), matched);
    assert_eq!(folder.ok("export --match cor-main --replace").json_lines().len(), 20);
    folder.ok("export --match perfect=50,severe=50").says("severe is short, with 0 utterances of 10").says("white:0");
    folder.ok("export --match moderate=100 --condition white:14").says("Add voices, or a milder").says("major is over");
    folder.run("export --match 10,20").exits(2).says("cor-main, cor-cross");
}

#[test]
fn bad_conditions_and_folders_are_refused_before_any_work() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("noises")).unwrap();
    folder.write("a.txt", "好").write("noises/a.wav", "not audio").write("bad.toml", "condition = 'white:99'");
    folder.write_wav("noises/b.wav", 16_000, &[0; 100]);
    let cases = [
        ("--condition brown:3", "white:SNR (-30 to 60)"),
        ("--condition bad.toml", "bad.toml: white:SNR takes a number"),
        ("--condition white:5,white:5.0", "given twice"),
        ("--condition noise:5", "--noise-dir"),
        ("--condition reverb:files", "--impulse-dir"),
        ("--noise-dir noises", "no condition has noise:SNR"),
        ("--condition noise:5 --noise-dir nowhere", "nowhere"),
        ("--condition noise:5 --noise-dir noises", "noises has no usable audio"),
    ];
    for (options, cause) in cases {
        folder.run(&format!("run a.txt {options}")).exits(2).says(cause);
    }
    assert!(folder.sql("SELECT name FROM runs").is_empty());
}

#[test]
fn a_users_scene_and_noises_are_part_of_the_run() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("noises")).unwrap();
    folder.write("a.jsonl", rows(0..1)).write("lift.TOML", "condition = 'noise:10'");
    let run = |height: i16| {
        folder.write_wav("noises/hum.wav", 8000, &[height, height, -height, -height].repeat(500));
        sweep(&folder, folder.path("lift.TOML").to_str().unwrap(), |job| job.noise_dir(folder.path("noises")))
    };
    let _ = run(900).unwrap();
    assert_eq!(
        folder.sql("SELECT condition || cer || (draws ->> '$.steps[0].file') FROM pairs"),
        ["lift0.5hum.wav"; 2]
    );
    assert!(run(901).unwrap_err().to_string().contains("acoustics.noises.sha256"));
}

#[test]
fn fast_speech_is_heard_in_a_real_scene() {
    let folder = Folder::with_models();
    folder
        .write("a.txt", "今天天氣很好，我們去公園散步")
        .write("renamed.toml", "backend = 'kokoro'\nvoice = 'zf_xiaoxiao'");
    // With its speech stored, only the babble's talkers load the model, all at once. That must not hang.
    folder.ok("run a.txt --preset fast --voice renamed.toml");
    folder.start("run a.txt --preset fast --condition clean,street --voice renamed.toml --name n").end().exits(0);
    folder.ok("remove a");
    assert_eq!(folder.sql("SELECT condition FROM pairs WHERE cer < 0.5"), ["clean", "street"]);
    let talkers = folder.sql("SELECT key FROM pairs, json_each(draws, '$.steps[1].starts')");
    assert!(talkers.len() == 6 && !talkers.contains(&"zf_xiaoxiao".into()), "{talkers:?}");
    let audio = folder
        .sql("SELECT audio FROM pairs")
        .into_iter()
        .map(|name| wav_samples(&folder.path("mishear.db.audio").join(name)));
    assert_eq!(
        audio.map(|samples| samples[..2000].iter().all(|&sample| sample == 0)).collect::<Vec<_>>(),
        [true, false]
    );
}
