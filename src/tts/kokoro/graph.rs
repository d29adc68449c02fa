//! Kokoro's ONNX graph: rten runs its start and its end, and [`Vocoder`] the part between.

use std::collections::HashMap;
use std::error::Error as StdError;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value};

use super::source::Source;
use super::vocoder::{self, Signal, Vocoder};
use crate::models::{Cache, read_json};
use crate::util::error::{Error, FileContext, Result};
use crate::util::threads::lock;

/// The vocoder's two inputs in the graph, and its output.
const HARMONICS: &str = "/decoder/decoder/generator/Concat_3_output_0";
const FEATURES: &str = "/decoder/decoder/decode.3/Div_4_output_0";
const SPECTRUM: &str = "/decoder/decoder/generator/conv_post/Conv_output_0";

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
    vocoder: Vocoder,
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
        let bad = |path: &Path, cause: &dyn std::fmt::Display| {
            Error::Engine(format!("cannot load {} as Kokoro v1.0: {cause}", path.display()))
        };
        let vocab = read_json::<serde_json::Value>(tokenizer)?.pointer("/model/vocab").cloned().unwrap_or_default();
        let ids = serde_json::from_value(vocab).map_err(|cause| bad(tokenizer, &cause))?;
        let model =
            ModelOptions::with_all_ops().prepack_weights(true).load_file(path).map_err(|cause| bad(path, &cause))?;
        model.node_id(HARMONICS).and(model.node_id(FEATURES)).map_err(|cause| bad(path, &cause))?;
        let constant = |name: &str, count: usize| {
            let value = model.node_id(name).and_then(|node| model.run_n(Vec::new(), [node], one_thread()));
            let [value] = value.map_err(|cause| cause.to_string())?;
            let values =
                value.into_tensor::<f32>().map(|tensor| tensor.into_data()).filter(|values| values.len() == count);
            values.ok_or_else(|| format!("{name} is not {count} floats"))
        };
        let vocoder = Vocoder::load(&constant).map_err(|cause| bad(path, &cause))?;
        Ok(Self { model, vocoder, ids })
    }

    pub fn speak(&self, phonemes: &str, styles: &Styles, speed: f32) -> Result<Vec<f32>> {
        self.run(phonemes, styles, speed).map_err(|cause| Error::Take(format!("Kokoro failed: {cause}")))
    }

    fn run(&self, phonemes: &str, styles: &Styles, speed: f32) -> Result<Vec<f32>, Box<dyn StdError>> {
        let Decoded { features, harmonics, style } = self.decode(phonemes, styles, speed)?;
        let features = Signal::from_channels(&features, vocoder::FEATURES);
        let spectrum = self.vocoder.run(features, &Signal::from_channels(&harmonics, vocoder::SPECTRUM), style);
        self.waveform(vec![(SPECTRUM, in_channels(spectrum.to_channels(), vocoder::SPECTRUM)?)])
    }

    fn decode<'a>(&self, phonemes: &str, styles: &'a Styles, speed: f32) -> Result<Decoded<'a>, Box<dyn StdError>> {
        let mut ids = vec![0];
        for c in phonemes.chars() {
            ids.push(*self.ids.get(&c).ok_or_else(|| format!("it has no phoneme {c:?}"))?);
        }
        ids.push(0);
        let style = styles.0.chunks(STYLE_WIDTH).nth(ids.len() - 2).ok_or("too many phonemes at once")?;
        let node = |name| self.model.node_id(name);
        let inputs = vec![
            (node("input_ids")?, Value::from_shape([1, ids.len()], ids)?.into()),
            (node("style")?, Value::from_shape([1, STYLE_WIDTH], style.to_vec())?.into()),
            (node("speed")?, Value::from_shape([1], vec![speed])?.into()),
        ];
        let [harmonics, features] = self.model.run_n(inputs, [node(HARMONICS)?, node(FEATURES)?], one_thread())?;

        // The graph takes a phase as atan(im / re). rten's STFT gives an exact 0 / 0 for silence,
        // and one NaN here would spread to every sample.
        let mut harmonics = harmonics.into_shape_vec::<f32, 3>()?.1;
        harmonics.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        Ok(Decoded { features: features.into_shape_vec::<f32, 3>()?.1, harmonics, style })
    }

    /// Runs the graph from these values to its end.
    fn waveform(&self, known: Vec<(&str, Value)>) -> Result<Vec<f32>, Box<dyn StdError>> {
        let inputs = known.into_iter().map(|(name, value)| self.model.node_id(name).map(|node| (node, value.into())));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let [waveform] = self.model.run_n(inputs, [self.model.node_id("waveform")?], one_thread())?;
        Ok(waveform.into_shape_vec::<f32, 2>()?.1)
    }
}

/// What the vocoder is given, one channel after another.
struct Decoded<'a> {
    features: Vec<f32>,
    harmonics: Vec<f32>,
    style: &'a [f32],
}

fn in_channels(values: Vec<f32>, channels: usize) -> Result<Value, Box<dyn StdError>> {
    Ok(Value::from_shape([1, channels, values.len() / channels], values)?)
}

/// Samples depend on the number of threads, so each take gets exactly one.
fn one_thread() -> Option<RunOptions> {
    thread_local! {
        static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
    }
    Some(RunOptions::default().with_thread_pool(Some(POOL.with(Arc::clone))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vocoder_gives_the_samples_that_the_onnx_graph_gives() {
        let (source, cache) = (Source::published("zf_xiaoxiao").unwrap(), Cache::from_env().unwrap());
        let styles = Styles::read(&source.fetch_styles(&cache).unwrap()).unwrap();
        let graph = Graph::shared(&source, &cache).unwrap();
        for phonemes in ["xau↓", "wo↓ ɕjɛ↘nʦai↘ ʦai↘ i↗nxa↗ŋ, ʨʰjɛ↗nmjɛ↘n ʂɨ↘ ʦʰa→ntʰi→ŋ u↓"]
        {
            let Decoded { features, harmonics, style } = graph.decode(phonemes, &styles, 1.0).unwrap();
            let known = vec![
                (FEATURES, in_channels(features, vocoder::FEATURES).unwrap()),
                (HARMONICS, in_channels(harmonics, vocoder::SPECTRUM).unwrap()),
                ("style", Value::from_shape([1, STYLE_WIDTH], style.to_vec()).unwrap()),
            ];
            let (theirs, ours) = (graph.waveform(known).unwrap(), graph.speak(phonemes, &styles, 1.0).unwrap());
            assert!(ours.len() == theirs.len() && !crate::audio::is_silent(&theirs));
            // Three steps of a 16-bit sample.
            let worst = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
            assert!(worst < 1e-4, "off by {worst}");
        }
    }
}
