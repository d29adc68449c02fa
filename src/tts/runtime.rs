//! What runs the built-in voices, and on which device.

use std::collections::BTreeSet;

use mishear_base::error::Result;
use mishear_kokoro::Runtime;
use serde_json::{Map, Value};

/// The key in a voice's settings for its runtime's provider. The built-in engine has none.
const PROVIDER: &str = "onnxruntime";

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

/// What a [`SpeechDevice`] comes to on this machine.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SpeechRuntime(pub(super) Runtime);

impl SpeechRuntime {
    /// The compute backend that it speaks on, such as `cpu` or `cuda`.
    pub fn compute_backend(&self) -> &'static str {
        self.0.provider().unwrap_or("cpu")
    }

    /// Finds what would keep it from starting, short of loading a model.
    pub(crate) fn check(&self) -> Result<()> {
        self.0.check()
    }

    /// Adds it to a voice's settings, from which a run that is resumed takes it.
    pub(super) fn recorded_in(&self, mut settings: Value) -> Value {
        if let Some(provider) = self.0.provider() {
            settings[PROVIDER] = provider.into();
        }
        settings
    }
}

/// What a job or a worker asks for.
#[derive(Clone, Default)]
pub struct SpeechPlacement {
    pub device: SpeechDevice,
    pub gpus: BTreeSet<usize>,
}

impl SpeechPlacement {
    /// `recorded` holds the settings of each voice of the run, unless the run is new.
    pub fn runtime(&self, recorded: Option<&Map<String, Value>>) -> SpeechRuntime {
        let cuda = Runtime::Cuda(self.gpus.iter().copied().collect());
        SpeechRuntime(match (self.device, recorded) {
            (SpeechDevice::Cpu, _) => Runtime::BuiltIn,
            (SpeechDevice::OnnxCpu, _) => Runtime::OnnxCpu,
            (SpeechDevice::Gpu, _) => cuda,
            (SpeechDevice::Auto, Some(voices)) => {
                let provider = voices.values().find_map(|voice| voice[PROVIDER].as_str());
                [cuda, Runtime::OnnxCpu].into_iter().find(|each| each.provider() == provider).unwrap_or_default()
            }
            (SpeechDevice::Auto, None) => Runtime::best(self.gpus.iter().copied().collect()),
        })
    }
}
