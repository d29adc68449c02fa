//! A toy backend for recognisers, which answers every clip with the text in its file and the language's code.

use std::sync::Arc;

use mishear::extend::language::Language;
use mishear::extend::recogniser::{self, EngineFile};
use mishear::{Asr, Endpoint, HttpAsr, Recogniser, RecogniserOptions, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::language;
use crate::harness::Folder;
use crate::mock::Mock;
use crate::stand_ins::Engines;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parrot {
    answer: String,
}

fn parrot(file: EngineFile, _: &RecogniserOptions) -> Result<Arc<dyn Asr>> {
    Ok(Arc::new(file.options::<Parrot>()?))
}

impl Asr for Parrot {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "backend": "parrot", "answer": self.answer }))
    }

    fn in_language(&self, language: &dyn Language) -> Result<Option<Arc<dyn Asr>>> {
        Ok(Some(Arc::new(Self { answer: format!("{} {}", self.answer, language.whisper_code()) })))
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, _: &[f32]) -> Result<String> {
        Ok(self.answer.clone())
    }
}

#[test]
fn a_registered_backend_makes_a_run_that_is_scored_under_a_registered_language() {
    language::register();
    let folder = Folder::new();
    folder.write("a.txt", "the cat sat down\n").write("polly.toml", "backend = 'parrot'\nanswer = 'the kat sat'");
    let read = || Recogniser::read(folder.path("polly.toml"), &RecogniserOptions::default());
    assert!(read().err().unwrap().to_string().contains("no backend \"parrot\""));
    recogniser::register("parrot", parrot).unwrap();
    assert!(recogniser::backends().contains(&"parrot") && recogniser::register("whisper", parrot).is_err());

    let polly = read().unwrap();
    let configure =
        |job| Engines::default().install(job).language("toy").shared_asr(polly.asr()).name_suffix(polly.name());
    let outcome = folder.job("a.txt", configure).unwrap();
    assert_eq!((&*outcome.run, outcome.score.errors, outcome.score.ref_chars), ("a-polly", 1, 4));
    assert_eq!(folder.sql("SELECT asr_text FROM pairs"), ["the kat sat la"]);
}

#[test]
fn a_built_in_recogniser_is_told_the_runs_language() {
    language::register();
    let (folder, mock) = (Folder::new(), Mock::start(|_, _| (200, r#"{"text": "cat"}"#.into())));
    let asr = HttpAsr::new(Endpoint::new(&mock.url), "m");
    let outcome =
        folder.write("a.txt", "cat\n").job("a.txt", |job| Engines::default().install(job).language("toy").asr(asr));
    assert_eq!(outcome.unwrap().takes, 1);
    assert!(mock.asked()[0].body.contains("name=\"language\"\r\n\r\nla\r\n"));
}
