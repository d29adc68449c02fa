//! What runs the built-in voices, and on which device.

use std::collections::BTreeSet;

use mishear_base::error::Result;
use mishear_kokoro::Runtime;
use serde_json::{Map, Value};

/// Where the built-in voices are synthesised. Each place gives slightly other samples, so it is one of a run's settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpeechDevice {
    /// An earlier run's own. For a new run: [`Gpu`](Self::Gpu) if it can be had, and otherwise [`Cpu`](Self::Cpu).
    #[default]
    Auto,
    /// The CPU, with the engine that is built in.
    Cpu,
    /// An NVIDIA GPU. A `cuda` build has kernels for it, and any other needs the ONNX Runtime library that
    /// `ORT_DYLIB_PATH` names. Having none is an error.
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
        self.0.record().map_or("cpu", |(_, backend)| backend)
    }

    /// Finds what would keep it from starting, short of loading a model.
    pub(crate) fn check(&self) -> Result<()> {
        self.0.check()
    }

    /// Adds it to a voice's settings, from which a run that is resumed takes it.
    pub(super) fn recorded_in(&self, mut settings: Value) -> Value {
        if let Some((key, backend)) = self.0.record() {
            settings[key] = backend.into();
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
        let gpus = || Vec::from_iter(self.gpus.iter().copied());
        let is_the_runs = |runtime: &Runtime| {
            let mut voices = recorded.into_iter().flat_map(Map::values);
            runtime.record().is_some_and(|(key, backend)| voices.any(|voice| voice[key] == backend))
        };
        let on_gpus = [Runtime::Kernels(gpus()), Runtime::OnnxCuda(gpus())].into_iter().find(is_the_runs);
        SpeechRuntime(match self.device {
            SpeechDevice::Cpu => Runtime::BuiltIn,
            SpeechDevice::OnnxCpu => Runtime::OnnxCpu,
            SpeechDevice::Gpu => on_gpus.unwrap_or_else(|| Runtime::on_gpus(gpus())),
            SpeechDevice::Auto if recorded.is_none() => Runtime::best(gpus()),
            SpeechDevice::Auto => on_gpus.or(Some(Runtime::OnnxCpu).filter(is_the_runs)).unwrap_or_default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_resumed_run_keeps_the_runtime_that_it_recorded() {
        let resumed = |device, runtime: &Runtime| {
            let voices = json!({ "other": {}, "voice": SpeechRuntime(runtime.clone()).recorded_in(json!({})) });
            SpeechPlacement { device, gpus: [1].into() }.runtime(voices.as_object()).0
        };
        let all = [Runtime::BuiltIn, Runtime::OnnxCpu, Runtime::OnnxCuda(vec![1]), Runtime::Kernels(vec![1])];
        assert_eq!(all.each_ref().map(|runtime| resumed(SpeechDevice::Auto, runtime)), all);
        assert_eq!(all.each_ref().map(|runtime| resumed(SpeechDevice::Gpu, runtime))[2..], all[2..]);
    }
}
