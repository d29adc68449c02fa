//! ONNX Runtime, which is loaded at run time from the file that `ORT_DYLIB_PATH` names.

use std::path::PathBuf;

use mishear_base::error::{Error, Result};
use mishear_base::gpu_memory::GpuNeeds;
use mishear_cuda::Gpu;
use once_cell::sync::OnceCell;
use ort::environment::Environment;
use ort::ep::{CUDA, ExecutionProvider};
use ort::logging::LogLevel;

use crate::cards;

const VARIABLE: &str = "ORT_DYLIB_PATH";
/// cuDNN and cuBLAS once. Then, for each copy of the model, the weights and the working memory of a batch. While one
/// copy's batch is on its way to the card, the other's is computed.
const KOKORO: GpuNeeds = GpuNeeds { shared: 512 << 20, each_call: 4 << 30, most_calls: 2 };

pub fn library() -> Option<PathBuf> {
    std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Any other call into `ort` must come after this one, or it would panic on a bad library.
pub fn environment() -> Result<&'static Environment> {
    load(library)
}

pub(super) fn load(library: impl FnOnce() -> Option<PathBuf>) -> Result<&'static Environment> {
    static ENVIRONMENT: OnceCell<Environment> = OnceCell::new();
    ENVIRONMENT.get_or_try_init(|| {
        let unset = || {
            Error::Engine(format!(
                "{VARIABLE} is not set; set it to the path of ONNX Runtime's library, or build with --features cuda"
            ))
        };
        let path = library().ok_or_else(unset)?;
        let bad = |cause: &dyn std::fmt::Display| {
            Error::Engine(format!("{VARIABLE} names {}, which cannot be used: {cause}", path.display()))
        };
        // `ort` would look for a relative path beside the program.
        let absolute = path.canonicalize().map_err(|cause| bad(&cause))?;
        let builder = ort::init_from(absolute).map_err(|cause| bad(&format!("{:#}", anyhow::Error::new(cause))))?;
        let environment = builder.with_telemetry(false).build().map_err(|cause| bad(&cause))?;
        environment.set_log_level(LogLevel::Error);
        Ok(environment)
    })
}

/// The GPUs with these numbers, or else the first, if ONNX Runtime can use them. Each comes with the copies that fit.
pub fn gpus(numbers: &[usize]) -> Result<Vec<(Gpu, usize)>> {
    environment()?;
    let gpus = cards::with_calls(numbers, &KOKORO)?;
    if !CUDA::is_available().map_err(|cause| Error::Engine(cause.to_string()))? {
        return Err(Error::Engine(format!("the ONNX Runtime that {VARIABLE} names has no CUDA; use onnxruntime-gpu")));
    }
    Ok(gpus)
}
