//! Choosing GPUs with room for the model.

use mishear_base::Remedy::SpeechDeviceCpu;
use mishear_base::error::{Error, Result};
use mishear_base::gpu_memory::GpuNeeds;
use mishear_base::message;
use mishear_base::threads::cores;
use mishear_cuda::Gpu;

/// Those with these numbers, or else the first. Each comes with the number of utterances that it can hold at once.
pub fn with_calls(numbers: &[usize], needs: &GpuNeeds) -> Result<Vec<(Gpu, usize)>> {
    let with_calls = |gpu: Gpu| match needs.calls_within(gpu.free_memory()?, cores()) {
        Ok(calls) => Ok((gpu, calls)),
        Err(cause) => Err(Error::Device(message!(
            "Kokoro does not fit: {gpu} {cause}; free some of its memory, or use another GPU or {SpeechDeviceCpu}"
        ))),
    };
    Gpu::choose(numbers)?.into_iter().map(with_calls).collect()
}
