//! Fitting a population to recordings whose own population is known.

use std::sync::atomic::Ordering;

use mishear::{Calibrated, Calibration, Job, Population, ReadOptions, Result, Status, Voice};
use serde_json::json;

use crate::articulation::{Articulation, TEXT, rows};
use crate::harness::Folder;
use crate::stand_ins::Engines;

/// A folder with `recordings.jsonl`, as this population says them.
fn recorded_by(population: &str, count: usize) -> Folder {
    let folder = Folder::new();
    folder.write("known.toml", population).write("a.jsonl", rows(count));
    let known = Population::find(folder.path("known.toml")).unwrap();
    let job = |job| Articulation::default().install(job).speakers(known).seed(5);
    assert_eq!(folder.job("a.jsonl", job).unwrap().pending, 0);
    let rows = "SELECT json_object('id', id, 'text', text, 'audio', 'mishear.db.audio/' || audio, 'speaker', fields ->> 'call') FROM pairs";
    folder.write("recordings.jsonl", folder.sql(rows).join("\n"));
    folder
}

fn calibration(folder: &Folder, file: &str, engines: &Articulation) -> Calibration {
    Calibration::new(
        engines.install(Job::new(Calibration::read(&[folder.path(file)], &ReadOptions::default()).unwrap())),
    )
}

fn calibrate(folder: &Folder, file: &str) -> Result<Calibrated> {
    folder.database(async |database| calibration(folder, file, &Articulation::default()).run(database).await)
}

#[test]
fn a_known_population_is_found_again_within_the_budget_and_across_an_interruption() {
    let (folder, engines) = (recorded_by("carelessness = [0.5, 1.4]", 90), Articulation::default());
    let within = || calibration(&folder, "recordings.jsonl", &engines).budget(600);
    let stop = async {
        while engines.heard.load(Ordering::SeqCst) < 150 {
            tokio::time::sleep(std::time::Duration::from_millis(2)).await;
        }
    };
    let stopped = folder.database(async |database| within().run_until(database, stop).await).unwrap();
    assert_eq!(stopped.err(), Some(Status::Interrupted));
    let found = folder.database(async |database| within().run(database).await).unwrap();
    let report = found.to_json();
    assert_eq!(report["takes"], engines.heard.load(Ordering::SeqCst), "no take is made twice");
    assert!(report["takes"].as_u64().unwrap() <= 600 && report["recordings"] == 77, "{report}");
    assert!(found.is_near() && report["held_out_by_speaker"] == true, "{report}");

    let habits = report["population"]["habits"].as_object().unwrap();
    assert!(["room_drr", "snr", "opus", "pace"].iter().all(|habit| !habits.contains_key(*habit)), "{habits:?}");
    assert!((habits["carelessness"]["values"][2].as_f64().unwrap() - 0.95).abs() < 0.2, "{habits:?}");
    found.save(folder.path("mine.toml")).unwrap();
    let mine = Population::find(folder.path("mine.toml")).unwrap();
    assert_eq!(folder.job("a.jsonl", |job| engines.install(job).speakers(mine).name("mine")).unwrap().takes, 90);
    let ratio = folder.ok("compare a mine --json").json()["likeness"]["corpus_cer_ratio"].as_f64().unwrap();
    assert!((ratio - 1.0).abs() < 0.15, "{ratio}");

    found.save(folder.path("mine.toml")).unwrap();
    folder.write("mine.toml", folder.read("mine.toml").replace("size = 200", "size = 20"));
    assert!(
        matches!(found.save(folder.path("mine.toml")), Err(mishear::Error::Exists { .. })),
        "an edited file is kept"
    );
}

#[test]
fn nothing_is_added_for_clean_recordings() {
    let report = calibrate(&recorded_by("size = 1", 24), "recordings.jsonl").unwrap().to_json();
    assert_eq!((&report["population"]["habits"], &report["likeness"]["corpus_cer_ratio"]), (&json!({}), &json!(1.0)));
}

#[test]
fn pairs_that_are_out_of_reach_are_said_to_be() {
    for (heard, cause) in [(TEXT, "misheard less"), ("", "misheard more")] {
        let folder = Folder::new();
        let pairs = rows(24).replace("\"call\"", &format!("\"asr_text\":\"{heard}\",\"call\""));
        let found = calibrate(folder.write("pairs.jsonl", pairs), "pairs.jsonl").unwrap();
        let (report, file) = (found.to_report().to_string(), found.population().to_toml());
        assert!(!found.is_near() && report.contains(cause) && file.contains("NOT NEAR"), "{report}");
    }
}

#[test]
fn a_voice_that_cannot_say_the_texts_gives_no_population() {
    let (folder, voice) = (recorded_by("size = 1", 24), Engines { refuse: Some("店"), ..Engines::default() });
    let corpus = Calibration::read(&[folder.path("recordings.jsonl")], &ReadOptions::default()).unwrap();
    let job = Articulation::default().install(Job::new(corpus)).voices([Voice::new("mute", voice)]);
    let error = folder.database(async |database| Calibration::new(job).run(database).await).err().unwrap().to_string();
    assert!(error.contains("only 0 of the 24 takes"), "{error}");
}

#[test]
fn too_little_to_calibrate_on_is_refused_before_any_model_is_loaded() {
    let folder = recorded_by("size = 1", 21);
    let few = Vec::from_iter(folder.read("recordings.jsonl").lines().take(5).map(String::from)).join("\n");
    folder.write("few.jsonl", few).write("mine.txt", "mine");
    let cases = [
        (
            "few.jsonl --out p.toml",
            "few.jsonl has too few recordings to calibrate on: 5 can be used, and 20 are the fewest",
        ),
        ("a.jsonl --out p.toml", "a.jsonl has no recordings to calibrate on; name their column with --audio-column"),
        ("recordings.jsonl --out p.toml --budget 100", "--budget is 100 takes, and a calibration needs 160 or more"),
        ("recordings.jsonl --out p.toml --speaker-column who", "no column \"who\""),
        ("recordings.jsonl --out mine.txt", "mine.txt exists; pass --force"),
    ];
    for (arguments, cause) in cases {
        folder.run(&format!("calibrate {arguments}")).exits(2).says(cause);
    }
    assert!(!folder.path("p.toml").exists());
}
