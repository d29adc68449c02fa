//! The cards that can run the kernels, and the streams on them that threads use in turn.

use std::path::Path;
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_base::gpu_memory::GpuNeeds;
use mishear_base::object_pool::ObjectPool;
use mishear_cuda::{Gpu, Module, Stream};

use super::card::Card;
use super::model::Model;
use crate::cards;
use crate::input::Input;
use crate::model::weights::File;

/// What `build.rs` compiled. It is empty in all but a `cuda` build.
const KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin"));

/// The weights once. Then, for each stream, the working memory for 40 s of speech. Four keep a card busy.
const NEEDS: GpuNeeds = GpuNeeds { shared: 384 << 20, each_call: 640 << 20, most_calls: 4 };

/// The GPUs with these numbers, or else the first, if they can run the kernels. Each comes with the streams that fit.
pub fn gpus(numbers: &[usize]) -> Result<Vec<(Gpu, usize)>> {
    if !cfg!(feature = "cuda") {
        return Err(Error::Engine("this build has no kernels for speech; build with --features cuda".into()));
    }
    let gpus = cards::with_calls(numbers, &NEEDS)?;
    for (gpu, _) in &gpus {
        if gpu.generation()? < 8 {
            return Err(Error::Engine(format!("{gpu} is too old for the kernels, which need compute capability 8")));
        }
    }
    Ok(gpus)
}

pub struct Streams {
    idle: ObjectPool<(Arc<Model>, Card)>,
    pub count: usize,
}

impl Streams {
    pub fn load(path: &Path, numbers: &[usize]) -> Result<Self> {
        let (gpus, file) = (gpus(numbers)?, File::read(path)?);
        let mut streams = Vec::new();
        for (gpu, count) in gpus {
            gpu.keep_freed_memory()?;
            let stream = Stream::new(&gpu)?;
            // SAFETY: only a build with kernels from nvcc finds any GPUs.
            let kernels = Arc::new(unsafe { Module::load(&stream, KERNELS)? });
            let card = |stream| Card { stream, kernels: Arc::clone(&kernels) };
            let model = Arc::new(Model::load(&file, &card(stream))?);
            for _ in 0..count {
                streams.push((Arc::clone(&model), card(Stream::new(&gpu)?)));
            }
        }
        Ok(Self { count: streams.len(), idle: ObjectPool::new(streams) })
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        self.idle.with_idle(|(model, card)| model.speak(card, input))
    }
}
