//! A stage's graph in ONNX Runtime, and the padding of what it is given.

use mishear_base::Remedy::SpeechDeviceCpu;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use ort::ep::{ArenaExtendStrategy, CUDA, ExecutionProviderDispatch};
use ort::session::Session;

use super::builder::{LENGTHS, Tensor};
use super::library;
use super::stages::{Stage, StageGraph};

/// One utterance's values for each of a stage's inputs, or of its outputs.
pub type Values = Vec<Vec<f32>>;

/// The shape of a batch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Batch {
    pub stage: Stage,
    pub length: usize,
    pub places: usize,
}

impl Batch {
    const MOST_PLACES: usize = 16;

    /// For an utterance of this length, where a batch may have so many rows. At most a third of its own is padding.
    pub fn holding(stage: Stage, length: usize, rows: usize) -> Self {
        let whole = length.next_power_of_two().max(16);
        let length = if length <= whole / 4 * 3 { whole / 4 * 3 } else { whole };
        Self { stage, length, places: (rows / length).clamp(1, Self::MOST_PLACES) }
    }
}

pub struct StageSession {
    session: Session,
    inputs: Vec<Tensor>,
    outputs: Vec<Tensor>,
}

impl StageSession {
    pub fn open(graph: &StageGraph, gpu: Option<usize>) -> Result<Self> {
        let environment = library::environment()?;
        let open = || -> ort::Result<_> {
            // Samples depend on the number of threads. A memory pattern for each length would fill the card.
            let builder = Session::builder(environment)?.with_intra_threads(1)?.with_memory_pattern(false)?;
            let builder = builder.with_deterministic_compute(true)?;
            builder.with_execution_providers(Vec::from_iter(gpu.map(cuda)))?.commit_from_memory(&graph.bytes)
        };
        let session = open().map_err(|cause| {
            let advice = "see that LD_LIBRARY_PATH has its CUDA and cuDNN";
            Error::Device(message!("ONNX Runtime cannot start: {cause}; {advice}, or use {SpeechDeviceCpu}"))
        })?;
        Ok(Self { session, inputs: graph.inputs.clone(), outputs: graph.outputs.clone() })
    }

    /// Places that are left over hold the utterances again.
    pub fn run(&mut self, batch: Batch, utterances: &[Values]) -> ort::Result<Vec<Values>> {
        let places = || utterances.iter().cycle().take(batch.places);
        let lengths = Vec::from_iter(places().map(|inputs| batch.stage.length(inputs) as f32));
        let mut given = vec![(LENGTHS, ort::value::Tensor::from_array(([batch.places, 1, 1], lengths))?)];
        for (index, Tensor { name, rows, columns }) in self.inputs.iter().enumerate() {
            let shape = [batch.places, rows.of(batch.length), *columns];
            let mut padded = vec![0.0; shape.iter().product()];
            for (place, inputs) in padded.chunks_mut(shape[1] * shape[2]).zip(places()) {
                place[..inputs[index].len()].copy_from_slice(&inputs[index]);
            }
            given.push((name, ort::value::Tensor::from_array((shape, padded))?));
        }
        let (made, mut results) = (self.session.run(given)?, vec![Values::new(); utterances.len()]);
        for Tensor { name, rows, columns } in &self.outputs {
            let places = made[&**name].try_extract_tensor::<f32>()?.1.chunks(rows.of(batch.length) * columns);
            for ((result, inputs), place) in results.iter_mut().zip(utterances).zip(places) {
                result.push(place[..rows.of(batch.stage.length(inputs)) * columns].to_vec());
            }
        }
        Ok(results)
    }
}

fn cuda(gpu: usize) -> ExecutionProviderDispatch {
    CUDA::default()
        .with_device_id(gpu as i32)
        // Blocks of the size asked for are too small for any longer batch, so a corpus sorted by length would fill the card.
        .with_arena_extend_strategy(ArenaExtendStrategy::NextPowerOfTwo)
        // Full single precision, as on the CPU.
        .with_tf32(false)
        .build()
        // By default the session would go on without it, on the CPU.
        .error_on_failure()
}
