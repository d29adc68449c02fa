//! A Transformers checkpoint rewritten as ggml: other tensor names, and matrices in half precision.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_base::models::read_json;
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use serde::Deserialize;

use super::ggml::{self, Header, Stack};

/// Raise this when the same checkpoint would give other bytes.
pub const VERSION: u32 = 1;

/// The bytes of a tensor that are in memory at once.
const CHUNK: usize = 1 << 20;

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
    header.write(out, &tokens(vocab, header)?).map_err(full)?;
    let mut written = 0;
    for path in weights {
        let bad = |cause: String| Error::Input(message!("cannot use {} as Whisper's weights: {cause}", path.display()));
        let mut file = File::open(path).cannot("read", path)?;
        let (start, index) = index(&mut file).map_err(|cause| bad(cause.to_string()))?;
        // The output projection is the token embedding again.
        for (name, tensor) in
            BTreeMap::from_iter(index.tensors()).into_iter().filter(|(name, _)| name != "proj_out.weight")
        {
            let name = RENAMES.iter().fold(name, |name, (from, to)| name.replace(from, to));
            let mut shape = tensor.shape.clone();
            let is_half = shape.len() > 1 && !name.ends_with("positional_embedding");
            if name.starts_with("encoder.conv") && name.ends_with(".bias") {
                shape.push(1);
            }
            ggml::start_tensor(out, &name, &shape, if is_half { ggml::F16 } else { ggml::F32 }).map_err(full)?;
            let (first, end) = tensor.data_offsets;
            file.seek(SeekFrom::Start(start + first as u64)).cannot("read", path)?;
            for at in (first..end).step_by(CHUNK) {
                let mut bytes = vec![0; CHUNK.min(end - at)];
                file.read_exact(&mut bytes).cannot("read", path)?;
                let values =
                    values(tensor.dtype, &bytes).ok_or_else(|| bad(format!("{name} is of type {}", tensor.dtype)))?;
                let data: Vec<u8> = match is_half {
                    true => values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect(),
                    false => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
                };
                out.write_all(&data).map_err(full)?;
            }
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

/// Where the values of a safetensors file start, and the list of its tensors.
fn index(file: &mut File) -> io::Result<(u64, Metadata)> {
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let index: Metadata = serde_json::from_reader(BufReader::new(file.take(length)))?;
    match file.metadata()?.len().checked_sub(index.data_len() as u64) {
        Some(start) if start.checked_sub(8) == Some(length) => Ok((start, index)),
        _ => Err(io::Error::other("it is not as long as its header says")),
    }
}

fn values(kind: Dtype, bytes: &[u8]) -> Option<Vec<f32>> {
    let halves = bytes.as_chunks().0.iter();
    match kind {
        Dtype::F32 => Some(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()),
        Dtype::F16 => Some(halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()),
        Dtype::BF16 => Some(halves.map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect()),
        _ => None,
    }
}

/// Each text token's bytes, in order of id, from `vocab.json` or `tokenizer.json`.
fn tokens(path: &Path, header: &Header) -> Result<Vec<Vec<u8>>> {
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
    // In an English-only model the last ends a text, and its file may leave that out.
    if !header.is_multilingual() {
        tokens.pop();
    }
    let complete = tokens.into_iter().collect::<Option<_>>();
    complete.ok_or_else(|| Error::Input(message!("{} is not Whisper's vocabulary", path.display())))
}
