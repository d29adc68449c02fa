//! Kokoro's whole graph in ONNX Runtime. A session makes one utterance at a time.

use std::path::{Path, PathBuf};

use mishear_base::Remedy::SpeechDeviceCpu;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::object_pool::ObjectPool;
use mishear_base::threads::{cores, try_map};
use ort::ep::cuda::ConvAlgorithmSearch;
use ort::ep::{ArenaExtendStrategy, CUDA, ExecutionProviderDispatch};
use ort::session::Session;
use ort::value::Tensor;
use prost::Message;

use super::convolutions;
use super::library;
use crate::delivery::{self, Delivery, Timing};
use crate::harmonics::correct_graph;
use crate::input::{Input, STYLE_WIDTH, unloadable};
use crate::onnx_file::Model;

/// The file declares version 20 of ONNX's operators, but uses nothing newer than this. Older releases of ONNX Runtime have
/// no CUDA kernels for the later `Pad` and `Resize`, and would copy each one's input to the CPU and back.
const OPERATOR_SET: i64 = 18;

pub enum Sessions {
    /// One for each thread that comes, from this file.
    OnCpu(ObjectPool<Session>, PathBuf),
    /// As many as fit, and how many that is.
    OnGpus(ObjectPool<Session>, usize),
}

impl Sessions {
    pub fn on_cpu(path: PathBuf) -> Result<Self> {
        Ok(Self::OnCpu(ObjectPool::new(vec![ModelBytes::read(&path)?.open(None)?]), path))
    }

    pub fn on_gpus(path: &Path, numbers: &[usize]) -> Result<Self> {
        let places: Vec<_> =
            library::gpus(numbers)?.iter().flat_map(|(gpu, sessions)| vec![gpu.number; *sessions]).collect();
        let model = ModelBytes::read(path)?;
        Ok(Self::OnGpus(ObjectPool::new(try_map(&places, cores(), |&gpu| model.open(Some(gpu)))?), places.len()))
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        // The input has been checked, so a failure is the machine's and would fail every take.
        let speak = |session: &mut Session| {
            run(session, input).map_err(|cause| Error::Engine(format!("Kokoro failed in ONNX Runtime: {cause}")))
        };
        match self {
            Self::OnCpu(pool, path) => pool.with_idle_or_new(|| ModelBytes::read(path)?.open(None), speak),
            Self::OnGpus(pool, _) => pool.with_idle(speak),
        }
    }
}

/// The file, with its graph as it is to be run.
struct ModelBytes<'a> {
    bytes: Vec<u8>,
    path: &'a Path,
}

impl<'a> ModelBytes<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        let mut model = Model::read(path)?;
        correct_graph(&mut model.graph)
            .and_then(|()| delivery::add_to_graph(&mut model.graph))
            .map_err(|cause| unloadable(path, &cause))?;
        convolutions::as_products(&mut model.graph);
        for set in model.operator_sets.iter_mut().filter(|set| set.domain.is_empty()) {
            set.version = set.version.min(OPERATOR_SET);
        }
        Ok(Self { bytes: model.encode_to_vec(), path })
    }

    fn open(&self, gpu: Option<usize>) -> Result<Session> {
        let environment = library::environment()?;
        let configure = || -> ort::Result<_> {
            // Samples depend on the number of threads. Shapes differ from take to take, so no memory pattern would be reused.
            let builder = Session::builder(environment)?.with_intra_threads(1)?.with_memory_pattern(false)?;
            Ok(builder.with_deterministic_compute(true)?.with_execution_providers(Vec::from_iter(gpu.map(cuda)))?)
        };
        let mut builder = configure().map_err(|cause| {
        Error::Device(message!(
            "ONNX Runtime cannot start: {cause}; see that LD_LIBRARY_PATH has its CUDA and cuDNN, or use {SpeechDeviceCpu}"
        ))
    })?;
        builder.commit_from_memory(&self.bytes).map_err(|cause| unloadable(self.path, &cause))
    }
}

fn cuda(gpu: usize) -> ExecutionProviderDispatch {
    CUDA::default()
        .with_device_id(gpu as i32)
        // The default times every algorithm for each new shape, and every take has another length.
        .with_conv_algorithm_search(ConvAlgorithmSearch::Heuristic)
        .with_conv_max_workspace(false)
        // Blocks of the size asked for are too small for any longer take, so a corpus sorted by length would fill the card.
        .with_arena_extend_strategy(ArenaExtendStrategy::NextPowerOfTwo)
        // Full single precision, as on the CPU.
        .with_tf32(false)
        .build()
        // By default the session would go on without it, on the CPU.
        .error_on_failure()
}

fn run(session: &mut Session, Input { ids, style, speed, delivery }: &Input) -> ort::Result<Vec<f32>> {
    let delivery =
        delivery.clone().unwrap_or_else(|| Delivery { pitch_range: 1.0, timings: vec![Timing::PLAIN; ids.len()] });
    let list = |values: Vec<f32>| Tensor::from_array(([values.len()], values));
    let ids: Vec<i64> = ids.iter().map(|&id| id.into()).collect();
    let outputs = session.run(ort::inputs![
        "input_ids" => Tensor::from_array(([1, ids.len()], ids))?,
        "style" => Tensor::from_array(([1, STYLE_WIDTH], style.to_vec()))?,
        "speed" => list(vec![*speed])?,
        "stretches" => list(delivery.timings.iter().map(|timing| timing.stretch).collect())?,
        "pitch_range" => list(vec![delivery.pitch_range])?,
    ])?;
    let output = |name| {
        let value = outputs.get(name).ok_or_else(|| ort::Error::new(format!("the model has no output {name:?}")))?;
        value.try_extract_tensor::<f32>().map(|(_, values)| values.to_vec())
    };
    Ok(delivery.add_pauses(output("waveform")?, &output("durations")?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;
    use mishear_base::models::Cache;

    #[test]
    fn the_graph_has_no_convolution_to_plan_and_no_operator_too_new_for_the_card() {
        let path = Cache::from_env().unwrap().fetch(&Source::published("zf_xiaoxiao").unwrap().model).unwrap();
        let model = Model::decode(bytes::Bytes::from(ModelBytes::read(&path).unwrap().bytes)).unwrap();
        let count = |prefix| model.graph.nodes.iter().filter(|node| node.operator.starts_with(prefix)).count();
        assert!(count("MatMul") > 96);
        assert_eq!([count("Conv"), count("STFT")], [0, 0]);
        assert_eq!(Vec::from_iter(model.operator_sets.iter().map(|set| set.version)), [18]);
    }
}
