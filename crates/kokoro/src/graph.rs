//! Kokoro's ONNX graph: rten runs its start and its end, and [`Vocoder`] the part between.

use std::error::Error as StdError;
use std::path::Path;
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value, ValueOrView};

use super::delivery::{DURATIONS, Delivery, PITCH};
use super::harmonics::correct_phases;
use super::input::{Input, STYLE_WIDTH, unloadable as bad};
use super::vocoder::{self, Signal, Vocoder};

/// The vocoder's two inputs in the graph, and its output.
const HARMONICS: &str = "/decoder/decoder/generator/Concat_3_output_0";
const FEATURES: &str = "/decoder/decoder/decode.3/Div_4_output_0";
const SPECTRUM: &str = "/decoder/decoder/generator/conv_post/Conv_output_0";
/// What the durations and the pitch are predicted beside.
const PLAIN_DURATIONS: &str = "/encoder/predictor/ReduceSum_output_0";
const ENERGY: &str = "/encoder/N_proj/Conv_output_0";

pub struct Graph {
    model: Model,
    vocoder: Vocoder,
}

impl Graph {
    pub fn load(path: &Path) -> Result<Self> {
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
        Ok(Self { model, vocoder })
    }

    pub fn speak(&self, input: &Input) -> Result<Vec<f32>> {
        self.run(input).map_err(|cause| Error::Take(format!("Kokoro failed: {cause}")))
    }

    fn run(&self, input: &Input) -> Result<Vec<f32>, Box<dyn StdError>> {
        let Decoded { features, harmonics, durations } = self.decode(input)?;
        let features = Signal::from_channels(&features, vocoder::FEATURES);
        let spectrum = self.vocoder.run(features, &Signal::from_channels(&harmonics, vocoder::SPECTRUM), input.style);
        let samples = self.waveform(vec![(SPECTRUM, in_channels(spectrum.to_channels(), vocoder::SPECTRUM)?)])?;
        Ok(input.delivery.iter().fold(samples, |samples, delivery| delivery.add_pauses(samples, &durations)))
    }

    fn decode(&self, Input { ids, style, speed, delivery }: &Input) -> Result<Decoded, Box<dyn StdError>> {
        let node = |name| self.model.node_id(name);
        let mut inputs = vec![
            (node("input_ids")?, Value::from_shape([1, ids.len()], ids.clone())?.into()),
            (node("style")?, Value::from_shape([1, STYLE_WIDTH], style.to_vec())?.into()),
        ];
        let mut durations = Vec::new();
        match delivery {
            Some(delivery) => (inputs, durations) = self.delivered(inputs, *speed, delivery)?,
            None => inputs.push((node("speed")?, Value::from_shape([1], vec![*speed])?.into())),
        }
        let [harmonics, features] = self.model.run_n(inputs, [node(HARMONICS)?, node(FEATURES)?], one_thread())?;
        let mut harmonics = harmonics.into_shape_vec::<f32, 3>()?.1;
        correct_phases(&mut harmonics);
        Ok(Decoded { features: features.into_shape_vec::<f32, 3>()?.1, harmonics, durations })
    }

    /// Runs the graph as far as the pitch, and returns all that the rest of it needs, and the durations.
    fn delivered(
        &self,
        inputs: Known,
        speed: f32,
        delivery: &Delivery,
    ) -> Result<(Known, Vec<f32>), Box<dyn StdError>> {
        let node = |name| self.model.node_id(name);
        // Without a speed, it stops at the durations.
        let mut known = self.model.partial_run(inputs, &[node(HARMONICS)?, node(FEATURES)?], one_thread())?;
        let plain = node(PLAIN_DURATIONS)?;
        let at = known.iter().position(|(id, _)| *id == plain).ok_or("it predicts no durations")?;
        let (shape, mut frames) = known.swap_remove(at).1.into_shape_vec::<f32, 2>()?;
        frames.iter_mut().for_each(|frames| *frames /= speed);
        delivery.change_durations(&mut frames);
        known.push((node(DURATIONS)?, Value::from_shape(shape, frames.clone())?));

        let views = known.iter().map(|(id, value)| (*id, value.into())).collect();
        let [pitch, energy] = self.model.run_n(views, [node(PITCH)?, node(ENERGY)?], one_thread())?;
        let (shape, mut pitch) = pitch.into_shape_vec::<f32, 3>()?;
        delivery.change_pitch(&mut pitch, 1);
        known.extend([(node(PITCH)?, Value::from_shape(shape, pitch)?), (node(ENERGY)?, energy)]);
        Ok((known.into_iter().map(|(id, value)| (id, value.into())).collect(), frames))
    }

    /// Runs the graph from these values to its end.
    fn waveform(&self, known: Vec<(&str, Value)>) -> Result<Vec<f32>, Box<dyn StdError>> {
        let inputs = known.into_iter().map(|(name, value)| self.model.node_id(name).map(|node| (node, value.into())));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let [waveform] = self.model.run_n(inputs, [self.model.node_id("waveform")?], one_thread())?;
        Ok(waveform.into_shape_vec::<f32, 2>()?.1)
    }
}

type Known = Vec<(NodeId, ValueOrView<'static>)>;

/// What the vocoder is given, one channel after another.
struct Decoded {
    features: Vec<f32>,
    harmonics: Vec<f32>,
    /// Empty unless the input has a delivery.
    durations: Vec<f32>,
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
    use super::super::source::Source;
    use super::*;
    use mishear_base::models::Cache;

    #[test]
    fn the_vocoder_gives_the_samples_that_the_onnx_graph_gives() {
        let (source, cache) = (Source::published("zf_xiaoxiao").unwrap(), Cache::from_env().unwrap());
        let speaker = source.speaker(&cache).unwrap();
        let graph = Graph::load(&cache.fetch(&source.model).unwrap()).unwrap();
        for phonemes in ["xau↓", "wo↓ ɕjɛ↘nʦai↘ ʦai↘ i↗nxa↗ŋ, ʨʰjɛ↗nmjɛ↘n ʂɨ↘ ʦʰa→ntʰi→ŋ u↓"]
        {
            let input = speaker.input(phonemes, 1.0).unwrap();
            let Decoded { features, harmonics, .. } = graph.decode(&input).unwrap();
            let known = vec![
                (FEATURES, in_channels(features, vocoder::FEATURES).unwrap()),
                (HARMONICS, in_channels(harmonics, vocoder::SPECTRUM).unwrap()),
                ("style", Value::from_shape([1, STYLE_WIDTH], input.style.to_vec()).unwrap()),
            ];
            let (theirs, ours) = (graph.waveform(known).unwrap(), graph.speak(&input).unwrap());
            assert!(ours.len() == theirs.len() && !mishear_audio::is_silent(&theirs));
            // Three steps of a 16-bit sample.
            let worst = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
            assert!(worst < 1e-4, "off by {worst}");
        }

        let speak = |line| graph.speak(&speaker.input(line, 1.0).unwrap()).unwrap();
        let plain = speak("xau↓");
        assert!(speak("xau↓\t1 1 1 1 1") == plain, "a delivery that changes nothing");
        assert_eq!(speak("xau↓\t1 1 1 1 1+0.5").len(), plain.len() + 12_000);
    }
}
