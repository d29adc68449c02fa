//! The loaded model, which all the voices that use it share.

use std::sync::{Arc, Mutex, Weak};

use mishear_base::error::Result;
use mishear_base::models::{Cache, ModelFile};
use mishear_base::threads::lock;

use super::gpu::Streams;
use super::graph::Graph;
use super::input::Input;
use super::onnx::Sessions;
use super::runtime::Runtime;

/// Raise this when the same phonemes and files would give other samples.
pub const VERSION: u32 = 3;
pub const RATE: u32 = 24_000;

/// The model's hash, and what runs it.
type Key = (String, Runtime);

pub enum Engine {
    BuiltIn(Box<Graph>),
    Kernels(Streams),
    Onnx(Sessions),
}

impl Engine {
    /// Loads the model, unless another voice holds the same one already.
    pub fn shared(model: &ModelFile, runtime: &Runtime, cache: &Cache) -> Result<Arc<Self>> {
        static LOADED: Mutex<Vec<(Key, Weak<Engine>)>> = Mutex::new(Vec::new());
        let (key, mut loaded) = ((model.sha256.clone(), runtime.clone()), lock(&LOADED));
        if let Some(engine) = loaded.iter().filter(|(held, _)| *held == key).find_map(|(_, engine)| engine.upgrade()) {
            return Ok(engine);
        }
        let engine = Arc::new(match runtime {
            Runtime::BuiltIn => Self::BuiltIn(Graph::load(&cache.fetch(model)?)?.into()),
            Runtime::Kernels(gpus) => Self::Kernels(Streams::load(&cache.fetch(model)?, gpus)?),
            Runtime::OnnxCpu => Self::Onnx(Sessions::on_cpu(cache.fetch(model)?)?),
            Runtime::OnnxCuda(gpus) => Self::Onnx(Sessions::on_gpus(&cache.fetch(model)?, gpus)?),
        });
        loaded.push((key, Arc::downgrade(&engine)));
        Ok(engine)
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        match self {
            Self::BuiltIn(graph) => graph.speak(input),
            Self::Kernels(streams) => streams.speak(input),
            Self::Onnx(sessions) => sessions.speak(input),
        }
    }

    /// How many calls keep its GPUs busy, if it runs on any.
    pub fn calls_on_gpus(&self) -> Option<usize> {
        match self {
            // While one thread has a session or a stream, another resamples what it made.
            Self::Onnx(Sessions::OnGpus(_, count)) => Some(2 * count),
            Self::Kernels(streams) => Some(2 * streams.count),
            _ => None,
        }
    }
}
