//! The loaded model, which all the voices that use it share.

use std::sync::{Arc, Mutex, Weak};

use mishear_base::error::Result;
use mishear_base::models::{Cache, ModelFile};
use mishear_base::threads::lock;

use super::gpu::Streams;
use super::input::Input;
use super::runtime::Runtime;
use super::{cpu, onnx};

/// Raise this when the same phonemes and files would give other samples.
pub const VERSION: u32 = 4;

/// The model's hash, and what runs it.
type Key = (String, Runtime);

pub enum Engine {
    BuiltIn(Box<cpu::Model>),
    Kernels(Streams),
    Onnx(Box<onnx::Model>),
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
            Runtime::BuiltIn => Self::BuiltIn(cpu::Model::load(&cache.fetch(model)?)?.into()),
            Runtime::Kernels(gpus) => Self::Kernels(Streams::load(&cache.fetch(model)?, gpus)?),
            Runtime::OnnxCpu => Self::Onnx(onnx::Model::on_cpu(&cache.fetch(model)?)?.into()),
            Runtime::OnnxCuda(gpus) => Self::Onnx(onnx::Model::on_gpus(&cache.fetch(model)?, gpus)?.into()),
        });
        loaded.push((key, Arc::downgrade(&engine)));
        Ok(engine)
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        match self {
            Self::BuiltIn(model) => model.speak(input),
            Self::Kernels(streams) => streams.speak(input),
            Self::Onnx(model) => model.speak(input),
        }
    }

    /// How many calls keep its GPUs busy, if it runs on any.
    pub fn calls_on_gpus(&self) -> Option<usize> {
        match self {
            Self::BuiltIn(_) => None,
            // While one thread has a stream, another resamples what it made.
            Self::Kernels(streams) => Some(2 * streams.count),
            Self::Onnx(model) => model.calls_on_gpus,
        }
    }
}
