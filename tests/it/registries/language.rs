//! A toy language, which counts words and writes k for c.

use std::path::Path;
use std::sync::Once;

use mishear::extend::language::{self, Cause, FrontEnd, Language, Unit};
use mishear::{Accent, AuditOptions, ErrorUnit, Filter, ImportOptions, Job, Norm, Pairs, Result, Score};

use crate::harness::Folder;
use crate::stand_ins::Engines;

struct Toy;

impl Language for Toy {
    fn code(&self) -> &'static str {
        "toy"
    }

    fn whisper_code(&self) -> &'static str {
        "la"
    }

    fn front_end(&self, _: Accent, _: Option<&Path>) -> Result<Box<dyn FrontEnd>> {
        Ok(Box::new(Toy))
    }

    fn normaliser(&self) -> (&'static str, u32) {
        ("toyish", 1)
    }

    fn normalise(&self, text: &str, _: u32) -> Result<Vec<Unit>> {
        let letters = text.char_indices().filter(|(_, c)| c.is_ascii_lowercase());
        Ok(letters.map(|(at, c)| Unit { c: if c == 'c' { 'k' } else { c }, source: at..at + 1 }).collect())
    }

    fn unit(&self) -> ErrorUnit {
        ErrorUnit::Word
    }

    fn sound_distance(&self, said: &str, heard: &str, _: u32) -> Result<Cause> {
        Ok(if said.replace('g', "k") == heard.replace('g', "k") { Cause::NearSound } else { Cause::Other })
    }

    fn hallucinations(&self) -> &'static [&'static str] {
        &["theend"]
    }
}

impl FrontEnd for Toy {
    fn respell(&self, text: &str) -> (String, bool) {
        (text.replace('c', "k"), false)
    }

    fn seconds(&self, text: &str) -> Result<f64> {
        Ok(text.len() as f64 / 10.0)
    }
}

pub fn register() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| language::register(&Toy).unwrap());
}

#[test]
fn a_run_is_spoken_and_scored_under_its_language_and_keeps_it() {
    register();
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", "the cat sat\n");
    let outcome = folder.job("a.txt", |job| engines.install(job).language("toy")).unwrap();
    assert_eq!(engines.take_spoken(), ["the kat sat"]);
    assert_eq!((outcome.score.errors, outcome.score.ref_chars, outcome.unit), (0, 3, ErrorUnit::Word));
    assert_eq!(folder.sql("SELECT (settings ->> 'language') || (settings ->> 'norm') FROM runs"), ["toytoyish@1"]);

    assert_eq!(folder.job("a.txt", |job| engines.install(job)).unwrap().unit, ErrorUnit::Word);
    let refusal = folder.job("a.txt", |job| engines.install(job).language("zh")).unwrap_err().to_string();
    assert!(refusal.contains("language: was \"toy\""), "{refusal}");
}

#[test]
fn pairs_get_its_causes_and_flags_and_can_be_counted_in_another_unit() {
    register();
    let norm: Norm = "toyish".parse().unwrap();
    let steps = mishear::align("big dog", "bik fog", norm, ErrorUnit::Word).unwrap();
    assert_eq!(Vec::from_iter(steps.iter().map(|step| step.cause)), [Some("near_sound"), Some("other")]);
    assert_eq!(Score::of("cat", "kat", norm).unwrap().errors, 0);

    let mut options = ImportOptions::default();
    options.language = Some("toy".into());
    let checked = Folder::new().database(async |database| {
        let run = database.import_pairs(Pairs::from_texts("a", [("big cat", "big kat the end a")])?, &options).await?;
        assert_eq!((run.score.cer(), &*run.settings.language), (Some(1.5), "toy"));
        let take = database.takes("a", &Filter::default()).await?.try_next().await?.unwrap();
        assert_eq!(take.flags, ["subtitle_credit"]);
        let mut options = AuditOptions::default();
        options.unit = ErrorUnit::Char;
        let in_characters = database.audit(&["a"], &options).await?.to_json().to_string();
        assert!(in_characters.contains(r#""errors":7,"ref_chars":6"#), "{in_characters}");
        database.learn("a", &Filter::default()).await.map(drop)
    });
    assert!(checked.unwrap_err().to_string().contains("simulated only in \"zh\" and \"en\""));
}

#[test]
fn what_belongs_to_another_language_is_refused() {
    register();
    assert!(language::register(&Toy).unwrap_err().to_string().contains("already"));
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", "the cat\n");
    let cases: [(&dyn Fn(Job) -> Job, &str); 5] = [
        (&|job| job.language("xx"), "use one of: zh, en, toy, af"),
        (&|job| job, "no built-in voice speaks \"toy\""),
        (&|job| job.voices(mishear::Voice::built_in().unwrap()), "speaks \"zh\", and not \"toy\""),
        (&|job| engines.install(job).conditions(["babble:10"]), "no babble"),
        (&|job| engines.install(job).norm(Norm::Standard), "standard@3 is for the language \"zh\""),
    ];
    for (configure, cause) in cases {
        let refusal = folder.job("a.txt", |job| configure(job.language("toy"))).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
