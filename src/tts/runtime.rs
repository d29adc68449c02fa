//! What runs the built-in voices, and on which device.

use std::collections::BTreeSet;

pub use mishear_kokoro::Runtime;
use serde_json::{Map, Value};

/// The key in a voice's settings for ONNX Runtime's provider. The built-in engine has none.
pub const PROVIDER: &str = "onnxruntime";

/// Where the built-in voices are synthesised. Each place gives slightly other samples, so it is one of a run's settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpeechDevice {
    /// An earlier run's own. For a new run: [`Gpu`](Self::Gpu) if it can be had, and otherwise [`Cpu`](Self::Cpu).
    #[default]
    Auto,
    /// The CPU, with the engine that is built in.
    Cpu,
    /// An NVIDIA GPU, through the ONNX Runtime library that `ORT_DYLIB_PATH` names. Having none is an error.
    Gpu,
    /// The CPU, through that library. It is slower than [`Cpu`](Self::Cpu), and serves to check the library.
    OnnxCpu,
}

/// What a job or a worker asks for.
#[derive(Clone, Default)]
pub struct SpeechPlacement {
    pub device: SpeechDevice,
    pub gpus: BTreeSet<usize>,
}

impl SpeechPlacement {
    /// `recorded` holds the settings of each voice of the run, unless the run is new.
    pub fn runtime(&self, recorded: Option<&Map<String, Value>>) -> Runtime {
        let cuda = Runtime::Cuda(self.gpus.iter().copied().collect());
        match (self.device, recorded) {
            (SpeechDevice::Cpu, _) => Runtime::BuiltIn,
            (SpeechDevice::OnnxCpu, _) => Runtime::OnnxCpu,
            (SpeechDevice::Gpu, _) => cuda,
            (SpeechDevice::Auto, Some(voices)) => {
                let provider = voices.values().find_map(|voice| voice[PROVIDER].as_str());
                [cuda, Runtime::OnnxCpu].into_iter().find(|each| each.provider() == provider).unwrap_or_default()
            }
            (SpeechDevice::Auto, None) => Runtime::best(self.gpus.iter().copied().collect()),
        }
    }
}
