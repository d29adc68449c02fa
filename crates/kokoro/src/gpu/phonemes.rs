//! The two encoders of the phonemes: ALBERT, from which the prosody comes, and a plainer one for the sounds.

use mishear_base::error::Result;

use super::convolution::{Convolution, Shape, Steps};
use super::layers::{Gains, Lstm, SLOPE, layer_norm};
use super::pass::{Pass, launch, warps};
use super::tensor::{Tensor, View};
use super::weights::Weights;

pub const PHONEMES: usize = 178;
/// The channels of what each encoder gives.
pub const ENCODED: usize = 512;

pub struct Albert {
    words: Tensor,
    positions: Tensor,
    embedded: Gains,
    widen: Convolution,
    queries_keys_values: Convolution,
    attended: (Convolution, Gains),
    feed_forward: ([Convolution; 2], Gains),
    narrow: Convolution,
}

impl Albert {
    const EPSILON: f32 = 1e-12;
    const WIDTH: usize = 768;

    pub fn load(file: &Weights) -> Result<Self> {
        let (width, embedding) = (Self::WIDTH, |name| format!("/encoder/bert/embeddings/{name}"));
        let layer = |name| format!("/encoder/bert/encoder/albert_layer_groups.0/albert_layers.0/{name}");
        let linear = |name: &str, inputs, outputs| Convolution::linear(file, &[name], inputs, outputs);
        // Every token is of the first type.
        let types = file.of(&embedding("token_type_embeddings/Gather"), 0, &[2, 128])?;
        let mut positions = file.of(&embedding("position_embeddings/Gather"), 0, &[512, 128])?;
        positions.iter_mut().zip(types[..128].iter().cycle()).for_each(|(position, of_type)| *position += of_type);
        let three = ["attention/query", "attention/key", "attention/value"].map(layer);
        Ok(Self {
            words: file.tensor(&embedding("word_embeddings/Gather"), 0, &[PHONEMES, 128])?,
            positions: Tensor::of(file.stream, &positions, 128)?,
            embedded: Gains::load(file, &embedding("LayerNorm"), 128)?,
            widen: linear("/encoder/bert/encoder/embedding_hidden_mapping_in", 128, width)?,
            queries_keys_values: Convolution::linear(file, &three.each_ref().map(String::as_str), width, width)?,
            attended: (
                linear(&layer("attention/dense"), width, width)?,
                Gains::load(file, &layer("attention/LayerNorm"), width)?,
            ),
            feed_forward: (
                [linear(&layer("ffn"), width, 2048)?, linear(&layer("ffn_output"), 2048, width)?],
                Gains::load(file, &layer("full_layer_layer_norm"), width)?,
            ),
            narrow: linear("/encoder/bert_encoder", width, ENCODED)?,
        })
    }

    pub fn apply(&self, pass: Pass, ids: &[i32]) -> Result<Tensor> {
        let norm = |input: Tensor, gains: &Gains| layer_norm(pass, input.view(), gains.views(), Self::EPSILON, 1.0);
        let add = |layer: &Convolution, input: &Tensor, residual: &Tensor| {
            layer.apply_with(pass, input.view(), Steps { residual: residual.view(), ..Steps::default() })
        };
        let embedded = pass.gather(self.words.view(), ids, self.positions.view().only_rows(0..ids.len()))?;
        let mut state = self.widen.apply(pass, norm(embedded, &self.embedded)?.view())?;
        let ((merge, attended), ([expand, contract], fed)) = (&self.attended, &self.feed_forward);
        // All the layers share their weights.
        for _ in 0..12 {
            let (three, heads) =
                (self.queries_keys_values.apply(pass, state.view())?, pass.tensor(ids.len(), Self::WIDTH)?);
            launch!(pass, c"attend", warps(ids.len() * Self::WIDTH / 64), heads.view(), three.view())?;
            state = norm(add(merge, &heads, &state)?, attended)?;
            let wide = expand.apply_with(pass, state.view(), Steps { gelu: 1, ..Steps::default() })?;
            state = norm(add(contract, &wide, &state)?, fed)?;
        }
        self.narrow.apply(pass, state.view())
    }
}

pub struct TextEncoder {
    words: Tensor,
    layers: Vec<(Convolution, Gains)>,
    lstm: Lstm,
}

impl TextEncoder {
    pub fn load(file: &Weights) -> Result<Self> {
        let layer = |number| {
            let name = format!("/encoder/text_encoder/cnn.{number}/cnn.{number}");
            let convolution = Convolution::load(file, &format!("{name}.0/Conv"), Shape::same(ENCODED, ENCODED, 5))?;
            Ok((convolution, Gains::load(file, &format!("{name}.1"), ENCODED)?))
        };
        Ok(Self {
            words: file.tensor("/encoder/text_encoder/embedding/Gather", 0, &[PHONEMES, ENCODED])?,
            layers: (0..3).map(layer).collect::<Result<_>>()?,
            lstm: Lstm::load(file, "/encoder/text_encoder/lstm", ENCODED)?,
        })
    }

    pub fn apply(&self, pass: Pass, ids: &[i32]) -> Result<Tensor> {
        let mut state = pass.gather(self.words.view(), ids, View::default())?;
        for (convolution, gains) in &self.layers {
            state = layer_norm(pass, convolution.apply(pass, state.view())?.view(), gains.views(), 1e-5, SLOPE)?;
        }
        self.lstm.apply(pass, state.view())
    }
}
