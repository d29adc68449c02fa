//! What runs the model, and on which device.

use mishear_base::error::Result;

use super::{gpu, onnx};

/// Each GPU variant has the numbers of its GPUs. With none, it runs on the first.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Runtime {
    #[default]
    BuiltIn,
    Kernels(Vec<usize>),
    OnnxCpu,
    OnnxCuda(Vec<usize>),
}

impl Runtime {
    /// That of a new run: these GPUs if they can be used, and otherwise the CPU.
    pub fn best(gpus: Vec<usize>) -> Self {
        if !cfg!(feature = "cuda") && onnx::library().is_none() {
            return Self::BuiltIn;
        }
        let on_gpus = Self::on_gpus(gpus);
        on_gpus.check().map(|()| on_gpus.clone()).unwrap_or_else(|cause| {
            tracing::warn!("the built-in voices will speak on the CPU: {cause}");
            Self::BuiltIn
        })
    }

    /// Our kernels, unless they cannot run and ONNX Runtime may.
    pub fn on_gpus(gpus: Vec<usize>) -> Self {
        match cfg!(feature = "cuda") && (onnx::library().is_none() || gpu::gpus(&gpus).is_ok()) {
            true => Self::Kernels(gpus),
            false => Self::OnnxCuda(gpus),
        }
    }

    /// The key and the value by which a voice's settings record it. The value is its compute backend.
    pub fn record(&self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::BuiltIn => None,
            Self::Kernels(_) => Some(("kernels", "cuda")),
            Self::OnnxCpu => Some(("onnxruntime", "cpu")),
            Self::OnnxCuda(_) => Some(("onnxruntime", "cuda")),
        }
    }

    /// Finds what would keep it from starting, short of loading a model.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::BuiltIn => Ok(()),
            Self::Kernels(gpus) => gpu::gpus(gpus).map(drop),
            Self::OnnxCpu => onnx::environment().map(drop),
            Self::OnnxCuda(gpus) => onnx::gpus(gpus).map(drop),
        }
    }
}

/// The GPU that a new run would speak on.
pub fn first_gpu() -> Result<String> {
    Ok(match Runtime::on_gpus(Vec::new()) {
        Runtime::Kernels(_) => gpu::gpus(&[])?[0].0.to_string(),
        _ => format!("{}, through ONNX Runtime", onnx::gpus(&[])?[0].0),
    })
}
