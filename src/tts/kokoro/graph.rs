//! Kokoro's ONNX graph, run by rten.

use std::collections::HashMap;
use std::error::Error as StdError;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use rten::{Model, RunOptions, ThreadPool, Value};

use super::source::Source;
use crate::error::{Error, FileContext, Result};
use crate::models::{Cache, read_json};
use crate::threads::lock;

/// The graph is run in two halves, parted at these values.
const HARMONICS: &str = "/decoder/decoder/generator/Concat_3_output_0";
const FEATURES: &str = "/decoder/decoder/decode.3/Div_4_output_0";

const STYLE_WIDTH: usize = 256;
const STYLE_ROWS: usize = 510;

/// A voice: one style vector for each length of input.
pub struct Styles(Vec<f32>);

impl Styles {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).cannot("read", path)?;
        if bytes.len() != STYLE_ROWS * STYLE_WIDTH * 4 {
            let path = path.display();
            return Err(Error::Input(format!("{path} is not a Kokoro voice of {STYLE_ROWS} by {STYLE_WIDTH} floats")));
        }
        Ok(Self(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()))
    }
}

pub struct Graph {
    model: Model,
    ids: HashMap<char, i32>,
}

impl Graph {
    /// Loads the graph, unless another voice holds the same one already.
    pub fn shared(source: &Source, cache: &Cache) -> Result<Arc<Self>> {
        static LOADED: Mutex<Vec<(String, Weak<Graph>)>> = Mutex::new(Vec::new());
        let key = format!("{} {}", source.model.sha256, source.tokenizer.sha256);
        let mut loaded = lock(&LOADED);
        if let Some(graph) = loaded.iter().filter(|(held, _)| *held == key).find_map(|(_, graph)| graph.upgrade()) {
            return Ok(graph);
        }
        let graph = Arc::new(Self::load(&cache.fetch(&source.model)?, &cache.fetch(&source.tokenizer)?)?);
        loaded.push((key, Arc::downgrade(&graph)));
        Ok(graph)
    }

    fn load(path: &Path, tokenizer: &Path) -> Result<Self> {
        let bad = |path: &Path, cause: &dyn StdError| {
            Error::Engine(format!("cannot load {} as Kokoro v1.0: {cause}", path.display()))
        };
        let vocab = read_json::<serde_json::Value>(tokenizer)?.pointer("/model/vocab").cloned().unwrap_or_default();
        let ids = serde_json::from_value(vocab).map_err(|cause| bad(tokenizer, &cause))?;
        let model = Model::load_file(path).map_err(|cause| bad(path, &cause))?;
        model.node_id(HARMONICS).and(model.node_id(FEATURES)).map_err(|cause| bad(path, &cause))?;
        Ok(Self { model, ids })
    }

    pub fn speak(&self, phonemes: &str, styles: &Styles, speed: f32) -> Result<Vec<f32>> {
        self.run(phonemes, styles, speed).map_err(|cause| Error::Take(format!("Kokoro failed: {cause}")))
    }

    fn run(&self, phonemes: &str, styles: &Styles, speed: f32) -> Result<Vec<f32>, Box<dyn StdError>> {
        let mut ids = vec![0];
        for c in phonemes.chars() {
            ids.push(*self.ids.get(&c).ok_or_else(|| format!("it has no phoneme {c:?}"))?);
        }
        ids.push(0);
        let row = styles.0.chunks(STYLE_WIDTH).nth(ids.len() - 2).ok_or("too many phonemes at once")?;
        let style = Value::from_shape([1, STYLE_WIDTH], row.to_vec())?;
        let node = |name| self.model.node_id(name);

        let inputs = vec![
            (node("input_ids")?, Value::from_shape([1, ids.len()], ids)?.into()),
            (node("style")?, style.as_view().into()),
            (node("speed")?, Value::from_shape([1], vec![speed])?.into()),
        ];
        let [harmonics, features] = self.model.run_n(inputs, [node(HARMONICS)?, node(FEATURES)?], one_thread())?;

        // The graph takes a phase as atan(im / re). rten's STFT gives an exact 0 / 0 for silence,
        // and one NaN here would spread to every sample.
        let (shape, mut harmonics) = harmonics.into_shape_vec::<f32, 3>()?;
        harmonics.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);

        let inputs = vec![
            (node(HARMONICS)?, Value::from_shape(shape, harmonics)?.into()),
            (node(FEATURES)?, features.into()),
            (node("style")?, style.as_view().into()),
        ];
        let [waveform] = self.model.run_n(inputs, [node("waveform")?], one_thread())?;
        Ok(waveform.into_shape_vec::<f32, 2>()?.1)
    }
}

/// Samples depend on the number of threads, so each take gets exactly one.
fn one_thread() -> Option<RunOptions> {
    thread_local! {
        static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
    }
    Some(RunOptions::default().with_thread_pool(Some(POOL.with(Arc::clone))))
}
