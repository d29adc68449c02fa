//! The whole model, with a worker for each copy of it. The callers' own threads do what lies between the stages.

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mishear_base::error::{Error, Result};
use mishear_base::threads::{catch_quietly, cores, try_map};

use super::batcher::Batcher;
use super::library;
use super::session::{Batch, StageSession, Values};
use super::stages::Stage;
use crate::input::Input;
use crate::model::host::{self, Frames, Stages};
use crate::model::signals::Signals;
use crate::model::weights::File;

/// The phonemes or the frames in a batch. On a card that is 38 s of speech.
const ROWS_ON_A_GPU: usize = 1536;
const ROWS_ON_THE_CPU: usize = 128;
/// Enough to fill the batches of several lengths, at each of the stages.
const CALLS_A_GPU: usize = 64;
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Model {
    batcher: Arc<Batcher<Batch, Values, Result<Values, String>>>,
    workers: Vec<JoinHandle<()>>,
    signals: Signals,
    /// How many calls keep its GPUs busy, if it runs on any.
    pub calls_on_gpus: Option<usize>,
}

impl Model {
    pub fn on_cpu(path: &Path) -> Result<Self> {
        Self::load(path, &vec![None; cores().min(2)], None)
    }

    pub fn on_gpus(path: &Path, numbers: &[usize]) -> Result<Self> {
        let gpus = library::gpus(numbers)?;
        let copies = Vec::from_iter(gpus.iter().flat_map(|(gpu, copies)| vec![Some(gpu.number); *copies]));
        Self::load(path, &copies, Some(CALLS_A_GPU * gpus.len()))
    }

    /// Each copy is on its GPU, or on the CPU.
    fn load(path: &Path, copies: &[Option<usize>], calls_on_gpus: Option<usize>) -> Result<Self> {
        let file = File::read(path)?;
        let graphs = try_map(&Stage::ALL, cores(), |stage| stage.graph(&file))?;
        let open = |&gpu: &_| graphs.iter().map(|graph| StageSession::open(graph, gpu)).collect::<Result<Vec<_>>>();
        let batcher = Arc::new(Batcher::new(PATIENCE));
        let mut model = Self { batcher, workers: Vec::new(), signals: Signals::load(&file)?, calls_on_gpus };
        for mut sessions in try_map(copies, cores(), open)? {
            let run = move |batch: Batch, utterances: Vec<Values>| {
                let made = catch_quietly(|| sessions[batch.stage as usize].run(batch, &utterances));
                match made.and_then(|made| made.map_err(|cause| cause.to_string())) {
                    Ok(results) => results.into_iter().map(Ok).collect(),
                    Err(cause) => vec![Err(cause); utterances.len()],
                }
            };
            let batcher = Arc::clone(&model.batcher);
            let worker = thread::Builder::new().name("onnx".into()).spawn(move || batcher.work(run));
            model.workers.push(worker.map_err(|cause| failed(&cause.to_string()))?);
        }
        Ok(model)
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        host::speak(self, &self.signals, input)
    }

    fn run<const N: usize>(&self, stage: Stage, inputs: Values) -> Result<[Vec<f32>; N]> {
        let rows = if self.calls_on_gpus.is_some() { ROWS_ON_A_GPU } else { ROWS_ON_THE_CPU };
        let batch = Batch::holding(stage, stage.length(&inputs), rows);
        let outputs = self.batcher.call(batch, batch.places, inputs).transpose().map_err(|cause| failed(&cause))?;
        outputs.and_then(|outputs| outputs.try_into().ok()).ok_or_else(|| failed("it gave no result"))
    }
}

/// The input has been checked, so a failure is the machine's and would fail every take.
fn failed(cause: &str) -> Error {
    Error::Engine(format!("Kokoro failed in ONNX Runtime: {cause}"))
}

impl Stages for Model {
    fn encode(&self, style: &[f32], ids: &[i32]) -> Result<[Vec<f32>; 3]> {
        self.run(Stage::Encode, vec![style.into(), ids.iter().map(|&id| id as f32).collect()])
    }

    fn curves(&self, style: &[f32], prosody: Vec<f32>) -> Result<[Vec<f32>; 2]> {
        self.run(Stage::Curves, vec![style.into(), prosody])
    }

    fn spectrum(&self, style: &[f32], Frames { sounds, curves, harmonics: [a, b], .. }: Frames) -> Result<Vec<f32>> {
        self.run(Stage::Spectrum, vec![style.into(), sounds, curves, a, b]).map(|[spectrum]| spectrum)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.batcher.close();
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}
