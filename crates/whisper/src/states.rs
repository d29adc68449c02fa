//! The loaded model, and the decoder states that threads use in turn.

use std::path::Path;
use std::sync::Arc;

use mishear_base::Remedy::DeviceCpu;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::gpu_memory::GpuNeeds;
use mishear_base::message;
use mishear_base::object_pool::ObjectPool;
use mishear_base::threads::cores;

use super::ffi::{Model, State};
use super::ggml::Header;
use super::gpus::Gpu;

pub enum States {
    /// One for each thread that comes.
    OnCpu(ObjectPool<State>, Arc<Model>),
    /// As many as fit, and how many that is.
    OnGpus(ObjectPool<State>, usize),
}

impl States {
    pub fn load(path: &Path, header: &Header, gpus: &[Gpu]) -> Result<Self> {
        if gpus.is_empty() {
            let model = Arc::new(Model::load(path, None)?);
            return Ok(Self::OnCpu(ObjectPool::new(vec![State::new(&model)?]), model));
        }
        let weights = std::fs::metadata(path).cannot("read", path)?.len();
        let (needs, mut states) =
            (GpuNeeds { shared: weights, each_call: state_bytes(header), most_calls: 12 }, Vec::new());
        for gpu in gpus {
            // whisper.cpp crashes when a state does not fit.
            let calls = needs.calls_within(gpu.free_memory(), cores()).map_err(|cause| {
                Error::Device(message!(
                    "Whisper does not fit: {gpu} {cause}; free some of its memory, or use another GPU or {DeviceCpu}"
                ))
            })?;
            let model = Arc::new(Model::load(path, Some(gpu))?);
            for _ in 0..calls {
                states.push(State::new(&model)?);
            }
        }
        let count = states.len();
        Ok(Self::OnGpus(ObjectPool::new(states), count))
    }

    pub fn with_one<T>(&self, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        match self {
            Self::OnCpu(pool, model) => pool.with_idle_or_new(|| State::new(model), work),
            Self::OnGpus(pool, _) => pool.with_idle(work),
        }
    }

    pub fn calls_on_gpus(&self) -> Option<usize> {
        match self {
            Self::OnCpu(..) => None,
            // While one thread has a state, another works out the next spectrogram.
            Self::OnGpus(_, count) => Some(2 * count),
        }
    }
}

/// What whisper.cpp allocates for one state, which is 230 MB for Whisper-base, and half as much again for the driver.
fn state_bytes(Header { vocab, encoder, decoder, .. }: &Header) -> u64 {
    let [vocab, frames, width, heads, tokens, layers] =
        [*vocab, encoder.positions, encoder.width, encoder.heads, decoder.positions, decoder.layers].map(u64::from);
    let (attention, logits, activations) = (heads * frames * frames, vocab * tokens, 16 * frames * width);
    let keys_and_values = width * (layers * (tokens + frames) + frames);
    (attention + logits + activations + keys_and_values) * 4 * 3 / 2
}

/// What one state touches on the CPU, where the kernels never hold a whole matrix of attention.
pub fn state_bytes_on_cpu(Header { encoder, decoder, .. }: &Header) -> u64 {
    let [frames, width, layers] = [encoder.positions, encoder.width, decoder.layers].map(u64::from);
    // Keys and values for the audio, and as many again for a beam's hypotheses.
    (24 * frames * width + 2 * frames * width * layers) * 4
}
