//! A run gives each engine what it says that it needs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mishear::{Asr, Error, Outcome, Resources, Result, Status, Transcript};
use serde_json::{Value, json};

use crate::harness::Folder;
use crate::stand_ins::Engines;

const ROWS: usize = 12;

/// The stand-in recogniser, in batches. Its first call lasts until the voice has run ahead of it.
#[derive(Clone)]
struct Batching {
    engines: Engines,
    resources: Resources,
    sizes: Arc<Mutex<Vec<usize>>>,
    under_way: Arc<AtomicUsize>,
    loses_a_result: bool,
}

impl Batching {
    fn new(batch_size: usize) -> Self {
        let resources = Resources::OFFLOADED.concurrency(1).batch_size(batch_size);
        Self {
            engines: Engines::default(),
            resources,
            sizes: Arc::default(),
            under_way: Arc::default(),
            loses_a_result: false,
        }
    }

    fn run(&self, jobs: usize) -> (Folder, Outcome) {
        let folder = Folder::new();
        folder.write("a.txt", (0..ROWS).map(|row| format!("書店{row}\n")).collect::<String>());
        let outcome = folder.job("a.txt", |job| self.engines.install(job).asr(self.clone()).jobs(jobs)).unwrap();
        (folder, outcome)
    }
}

impl Asr for Batching {
    fn settings(&self) -> Result<Value> {
        Asr::settings(&self.engines)
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        let text = self.engines.transcribe(samples)?;
        if text == "書電3" { Err(Error::Take("inaudible".into())) } else { Ok(text) }
    }

    fn transcribe_batch(&self, clips: &[&[f32]]) -> Vec<Result<Transcript>> {
        assert_eq!(self.under_way.fetch_add(1, Ordering::SeqCst), 0, "two calls at once");
        // With one job, the voice gets no further if this call holds the core.
        let (ahead, start) = ((clips.len() + 5).min(ROWS), Instant::now());
        while self.sizes.lock().unwrap().is_empty() && self.engines.spoken.lock().unwrap().len() < ahead {
            assert!(start.elapsed() < Duration::from_secs(60), "the voice is held up");
            std::thread::sleep(Duration::from_millis(1));
        }
        self.sizes.lock().unwrap().push(clips.len());
        self.under_way.fetch_sub(1, Ordering::SeqCst);
        let clips = clips.iter().skip(self.loses_a_result.into());
        clips.map(|clip| self.transcribe(clip).map(Transcript::from)).collect()
    }

    fn resources(&self) -> Resources {
        self.resources
    }
}

#[test]
fn an_offloaded_recogniser_takes_no_core_and_gets_batches_whose_clips_fail_alone() {
    for jobs in [1, 3] {
        let asr = Batching::new(4);
        let (folder, outcome) = asr.run(jobs);
        assert_eq!((outcome.status, outcome.takes, outcome.failed), (Status::Finished, 11, 1));
        assert_eq!(folder.sql("SELECT text || reason FROM failed"), ["書店3inaudible"]);
        assert_eq!(folder.sql("SELECT text FROM pairs WHERE asr_text != replace(text, '店', '電')"), [""; 0]);
        let sizes = asr.sizes.lock().unwrap();
        assert!(sizes.iter().sum::<usize>() == ROWS && matches!(sizes.iter().max(), Some(2..=4)), "{sizes:?}");
    }
}

#[test]
fn a_batch_with_a_result_missing_stops_the_run_and_stores_nothing() {
    let (_, outcome) = Batching { loses_a_result: true, ..Batching::new(4) }.run(1);
    assert!(
        matches!(&outcome.status, Status::Stopped(reason) if reason.contains("the recogniser gave")),
        "{outcome:?}"
    );
    assert_eq!((outcome.takes, outcome.failed), (0, 0));
}

#[test]
fn a_run_records_where_its_voices_spoke() {
    let folder = Folder::with_run("a.txt", "甲");
    assert_eq!(
        folder.ok("runs --json").json()[0]["provenance"]["builds"][0]["voice_backends"],
        json!({ "stand-in": "cpu" })
    );
}
