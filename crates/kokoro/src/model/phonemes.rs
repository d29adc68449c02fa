//! The two encoders of the phonemes: ALBERT, from which the prosody comes, and a plainer one for the sounds.

use mishear_base::error::Result;

use super::device::{Device, Pass, Shape, Steps};
use super::layers::SLOPE;
use super::weights::Weights;
use crate::input::PHONEMES;

/// The channels of what each encoder gives.
pub const ENCODED: usize = 512;

pub struct Albert<D: Device> {
    words: D::Tensor,
    places: D::Tensor,
    embedded: D::Tensor,
    widen: D::Convolution,
    queries_keys_values: D::Convolution,
    attended: (D::Convolution, D::Tensor),
    feed_forward: ([D::Convolution; 2], D::Tensor),
    narrow: D::Convolution,
}

impl<D: Device> Albert<D> {
    const EPSILON: f32 = 1e-12;
    const WIDTH: usize = 768;

    pub fn load(weights: &Weights<D>) -> Result<Self> {
        let (width, embedding) = (Self::WIDTH, |name| format!("/encoder/bert/embeddings/{name}"));
        let layer = |name| format!("/encoder/bert/encoder/albert_layer_groups.0/albert_layers.0/{name}");
        let linear = |name: &str, inputs, outputs| weights.linear(&[name], inputs, outputs);
        // Every token is of the first type.
        let types = weights.file.of(&embedding("token_type_embeddings/Gather"), 0, &[2, 128])?;
        let mut places = weights.file.of(&embedding("position_embeddings/Gather"), 0, &[512, 128])?;
        places.iter_mut().zip(types[..128].iter().cycle()).for_each(|(place, of_type)| *place += of_type);
        let three = ["attention/query", "attention/key", "attention/value"].map(layer);
        Ok(Self {
            words: weights.tensor(&embedding("word_embeddings/Gather"), 0, &[PHONEMES, 128])?,
            places: weights.device.tensor(&places, 128)?,
            embedded: weights.gains(&embedding("LayerNorm"), 128)?,
            widen: linear("/encoder/bert/encoder/embedding_hidden_mapping_in", 128, width)?,
            queries_keys_values: weights.linear(&three.each_ref().map(String::as_str), width, width)?,
            attended: (
                linear(&layer("attention/dense"), width, width)?,
                weights.gains(&layer("attention/LayerNorm"), width)?,
            ),
            feed_forward: (
                [linear(&layer("ffn"), width, 2048)?, linear(&layer("ffn_output"), 2048, width)?],
                weights.gains(&layer("full_layer_layer_norm"), width)?,
            ),
            narrow: linear("/encoder/bert_encoder", width, ENCODED)?,
        })
    }

    pub fn apply(&self, pass: &Pass<D>, ids: &D::Ids) -> Result<D::Tensor> {
        let device = pass.device;
        let norm = |input: D::Tensor, gains| device.layer_norm(&input, gains, Self::EPSILON, 1.0);
        let add = |layer, input: &D::Tensor, residual: &D::Tensor| {
            device.convolve(layer, input, Steps { residual: Some(residual), ..Steps::default() })
        };
        let embedded = device.embed(&self.words, ids, Some(&self.places))?;
        let mut state = pass.convolve(&self.widen, &norm(embedded, &self.embedded)?)?;
        let ((merge, attended), ([expand, contract], fed)) = (&self.attended, &self.feed_forward);
        // All the layers share their weights.
        for _ in 0..12 {
            let heads = device.attend(&pass.convolve(&self.queries_keys_values, &state)?)?;
            state = norm(add(merge, &heads, &state)?, attended)?;
            let wide = device.convolve(expand, &state, Steps { gelu: true, ..Steps::default() })?;
            state = norm(add(contract, &wide, &state)?, fed)?;
        }
        pass.convolve(&self.narrow, &state)
    }
}

pub struct TextEncoder<D: Device> {
    words: D::Tensor,
    layers: Vec<(D::Convolution, D::Tensor)>,
    lstm: D::Lstm,
}

impl<D: Device> TextEncoder<D> {
    pub fn load(weights: &Weights<D>) -> Result<Self> {
        let layer = |number| {
            let name = format!("/encoder/text_encoder/cnn.{number}/cnn.{number}");
            let convolution = weights.convolution(&format!("{name}.0/Conv"), Shape::same(ENCODED, ENCODED, 5))?;
            Ok((convolution, weights.gains(&format!("{name}.1"), ENCODED)?))
        };
        Ok(Self {
            words: weights.tensor("/encoder/text_encoder/embedding/Gather", 0, &[PHONEMES, ENCODED])?,
            layers: (0..3).map(layer).collect::<Result<_>>()?,
            lstm: weights.lstm("/encoder/text_encoder/lstm", ENCODED)?,
        })
    }

    pub fn apply(&self, pass: &Pass<D>, ids: &D::Ids) -> Result<D::Tensor> {
        let mut state = pass.device.embed(&self.words, ids, None)?;
        for (convolution, gains) in &self.layers {
            state = pass.device.layer_norm(&pass.convolve(convolution, &state)?, gains, 1e-5, SLOPE)?;
        }
        pass.device.recur(&self.lstm, &state)
    }
}
