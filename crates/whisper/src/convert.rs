//! A Transformers checkpoint rewritten as ggml: other tensor names, and matrices in half precision.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_base::models::read_json;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;

use super::ggml::{self, Header, Stack};

/// Raise this when the same checkpoint would give other bytes.
pub const VERSION: u32 = 1;

/// Tokens from here on are special, and whisper.cpp names them itself.
const TEXT_TOKENS: usize = 50_257;

/// Applied in order, each to the result of those before it.
const RENAMES: [(&str, &str); 16] = [
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    (".layers.", ".blocks."),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("model.", ""),
];

#[derive(Deserialize)]
struct Config {
    vocab_size: u32,
    num_mel_bins: u32,
    d_model: u32,
    max_source_positions: u32,
    encoder_attention_heads: u32,
    encoder_layers: u32,
    max_target_positions: u32,
    decoder_attention_heads: u32,
    decoder_layers: u32,
}

/// Reads `config.json`, refusing an unusable model before its weights are downloaded.
pub fn header(path: &Path) -> Result<Header> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::Input(message!("{} does not describe a Whisper model that can be used: {cause}", path.display()))
    };
    let config: Config = serde_json::from_value(read_json(path)?).map_err(|cause| unusable(&cause))?;
    let stack = |positions, heads, layers| Stack { positions, width: config.d_model, heads, layers };
    let header = Header {
        vocab: config.vocab_size,
        encoder: stack(config.max_source_positions, config.encoder_attention_heads, config.encoder_layers),
        decoder: stack(config.max_target_positions, config.decoder_attention_heads, config.decoder_layers),
        mels: config.num_mel_bins,
    };
    header.objection().map_or(Ok(header), |objection| Err(unusable(&objection)))
}

pub fn write(out: &mut impl Write, header: &Header, vocab: &Path, weights: &[PathBuf]) -> Result<()> {
    let full = |cause| Error::Engine(format!("cannot write the converted Whisper model to the model cache: {cause}"));
    header.write(out, &tokens(vocab)?).map_err(full)?;
    let mut written = 0;
    for path in weights {
        let bad = |cause: String| Error::Input(message!("cannot use {} as Whisper's weights: {cause}", path.display()));
        let bytes = std::fs::read(path).cannot("read", path)?;
        let mut tensors = SafeTensors::deserialize(&bytes).map_err(|cause| bad(cause.to_string()))?.tensors();
        tensors.sort_by(|a, b| a.0.cmp(&b.0));
        // The output projection is the token embedding again.
        for (name, tensor) in tensors.iter().filter(|(name, _)| name != "proj_out.weight") {
            let name = RENAMES.iter().fold(name.clone(), |name, (from, to)| name.replace(from, to));
            let values = values(tensor).ok_or_else(|| bad(format!("{name} is of type {}", tensor.dtype())))?;
            let mut shape = tensor.shape().to_vec();
            let (kind, data): (_, Vec<u8>) = if shape.len() > 1 && !name.ends_with("positional_embedding") {
                (ggml::F16, values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
            } else {
                (ggml::F32, values.iter().flat_map(|value| value.to_le_bytes()).collect())
            };
            if name.starts_with("encoder.conv") && name.ends_with(".bias") {
                shape.push(1);
            }
            ggml::write_tensor(out, &name, &shape, kind, &data).map_err(full)?;
            written += 1;
        }
    }
    if written != header.tensors() {
        let expected = header.tensors();
        return Err(Error::Input(message!(
            "the Whisper checkpoint has {written} tensors, but its config.json implies {expected}"
        )));
    }
    Ok(())
}

fn values(tensor: &TensorView) -> Option<Vec<f32>> {
    let halves = tensor.data().as_chunks().0.iter();
    match tensor.dtype() {
        Dtype::F32 => Some(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()),
        Dtype::F16 => Some(halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()),
        Dtype::BF16 => Some(halves.map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect()),
        _ => None,
    }
}

/// Each text token's bytes, in order of id, from `vocab.json` or `tokenizer.json`.
fn tokens(path: &Path) -> Result<Vec<Vec<u8>>> {
    let json: serde_json::Value = read_json(path)?;
    // Byte-level BPE writes a printable byte as itself, and the others as U+0100 onwards.
    let (printable, other): (Vec<u8>, _) =
        (0..=255).partition(|byte| matches!(byte, b'!'..=b'~' | 0xA1..=0xAC | 0xAE..));
    let bytes: HashMap<char, u8> =
        printable.into_iter().map(|byte| (byte.into(), byte)).chain(('\u{100}'..).zip(other)).collect();

    let mut tokens: Vec<Option<Vec<u8>>> = vec![None; TEXT_TOKENS];
    for (token, id) in json.pointer("/model/vocab").unwrap_or(&json).as_object().into_iter().flatten() {
        if let Some(slot) = id.as_u64().and_then(|id| tokens.get_mut(id as usize)) {
            *slot = token.chars().map(|c| bytes.get(&c).copied()).collect();
        }
    }
    let complete = tokens.into_iter().collect::<Option<_>>();
    complete.ok_or_else(|| Error::Input(message!("{} is not Whisper's multilingual vocabulary", path.display())))
}
