//! A job or a worker whose engines cost next to nothing, for bench/throughput.
//!
//! `run CORPUS DB VOICES SECONDS all|none [URL]`, or `worker SECONDS URL`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use mishear::{Asr, Audio, Corpus, Database, Job, Result, Status, Tts, Voice, Worker};
use serde_json::{Value, json};

/// Says anything as noise that no other text or speaker gives, and hears one sentence in any audio.
struct StandIn {
    speaker: usize,
    noise: Vec<f32>,
}

impl StandIn {
    fn new(speaker: usize, seconds: f64) -> Self {
        let states = std::iter::successors(Some(1_u32), |state| Some(state.wrapping_mul(69_069).wrapping_add(1)));
        let noise = states.map(|state| (state >> 16) as f32 / 65_536.0 - 0.5).take((seconds * 16_000.0) as usize);
        Self { speaker, noise: noise.collect() }
    }

    fn voices(count: usize, seconds: f64) -> impl Iterator<Item = Voice> {
        (0..count).map(move |speaker| Voice::new(format!("voice-{speaker}"), Self::new(speaker, seconds)))
    }
}

impl Tts for StandIn {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "speaker": self.speaker, "samples": self.noise.len() }))
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        let (mut samples, mut hasher) = (self.noise.clone(), DefaultHasher::new());
        (text, self.speaker).hash(&mut hasher);
        samples
            .iter_mut()
            .zip(hasher.finish().to_le_bytes())
            .for_each(|(sample, byte)| *sample = f32::from(byte) / 512.0);
        Ok(Audio::new(samples, 16_000))
    }
}

impl Asr for StandIn {
    fn settings(&self) -> Result<Value> {
        Ok(json!({ "backend": "stand-in" }))
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, _: &[f32]) -> Result<String> {
        Ok("我現在在餐廳3前面是98億後面是服飾電影。".into())
    }
}

#[tokio::main(worker_threads = 1)]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["run", corpus, db, voices, seconds, keep, ref queue @ ..] => {
            let start = Instant::now();
            let job = Job::new(Corpus::read(corpus)?).voices(StandIn::voices(voices.parse()?, seconds.parse()?));
            let job = queue.iter().copied().fold(job.asr(StandIn::new(0, 0.0)).keep_audio(keep == "all"), Job::queue);
            let database = Database::open(db).await?;
            let outcome = job.run(&database).await?;
            database.close().await;
            ensure!(outcome.status == Status::Finished && outcome.failed + outcome.pending == 0, "{outcome:?}");
            println!("{} {}", outcome.takes, start.elapsed().as_secs_f64());
        }
        ["worker", seconds, url] => {
            let worker = Worker::new(url).voices(StandIn::voices(8, seconds.parse()?)).asr(StandIn::new(0, 0.0));
            let status = worker.jobs(1).idle_exit(Duration::from_secs(60)).run().await?;
            ensure!(status == Status::Finished, "{status:?}");
        }
        _ => bail!("run bench/throughput, which calls this"),
    }
    Ok(())
}
