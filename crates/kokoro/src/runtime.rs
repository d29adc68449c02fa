//! What runs the model, and on which device.

use mishear_base::error::Result;

use super::onnx;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Runtime {
    #[default]
    BuiltIn,
    OnnxCpu,
    /// On the GPUs with these numbers, or else the first.
    Cuda(Vec<usize>),
}

impl Runtime {
    /// That of a new run: these GPUs, or else the first, if they can be used.
    pub fn best(gpus: Vec<usize>) -> Self {
        if onnx::library().is_none() {
            return Self::BuiltIn;
        }
        let cuda = Self::Cuda(gpus);
        cuda.check().map(|()| cuda.clone()).unwrap_or_else(|cause| {
            tracing::warn!("the built-in voices will speak on the CPU: {cause}");
            Self::BuiltIn
        })
    }

    /// What a voice's settings record of it.
    pub fn provider(&self) -> Option<&'static str> {
        match self {
            Self::BuiltIn => None,
            Self::OnnxCpu => Some("cpu"),
            Self::Cuda(_) => Some("cuda"),
        }
    }

    /// Finds what would keep it from starting, short of loading a model.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::BuiltIn => Ok(()),
            Self::OnnxCpu => onnx::environment().map(drop),
            Self::Cuda(gpus) => onnx::gpus(gpus).map(drop),
        }
    }
}

/// The GPU that a new run would speak on.
pub fn first_gpu() -> Result<String> {
    Ok(format!("{}, through ONNX Runtime", onnx::gpus(&[])?[0].0))
}
