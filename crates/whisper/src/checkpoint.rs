//! From a model's name to a ggml file that whisper.cpp can load.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_base::models::{Cache, ModelFile, read_json};
use serde::Deserialize;

use super::convert;
use super::ggml::{self, Header, Stack};

pub const DEFAULT_MODEL: &str = "openai/whisper-base";
const DEFAULT_REVISION: &str = "e37978b90ca9030d5170a5c07aadb050351a65bb";
const DEFAULT_FILES: [(&str, &str, u64); 4] = [
    (CONFIG, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1", 1983),
    (VOCAB, "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9", 835_550),
    (WEIGHTS, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b", 290_403_936),
    (GENERATION, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4", 3807),
];

/// So that an estimate for the default needs no network.
const DEFAULT_HEADER: Header = Header {
    vocab: 51_865,
    encoder: Stack { positions: 1500, width: 512, heads: 8, layers: 6 },
    decoder: Stack { positions: 448, width: 512, heads: 8, layers: 6 },
    mels: 80,
};

const CONFIG: &str = "config.json";
const GENERATION: &str = "generation_config.json";
const VOCAB: &str = "vocab.json";
const WEIGHTS: &str = "model.safetensors";

pub enum Checkpoint {
    Ggml(ModelFile),
    /// The files that Hugging Face Transformers saves.
    Transformers {
        config: ModelFile,
        vocab: ModelFile,
        weights: Vec<ModelFile>,
    },
}

impl Checkpoint {
    /// Learns the model's hashes. For the default, and any model used before, that takes no network.
    pub fn find(model: &str, cache: &Cache) -> Result<Self> {
        match Path::new(model) {
            path if path.is_file() => ModelFile::local(path).map(Self::Ggml),
            _ => Self::gather(model, cache, |name| file_of(model, name, cache)),
        }
    }

    fn gather(model: &str, cache: &Cache, file: impl Fn(&str) -> Result<Option<ModelFile>>) -> Result<Self> {
        #[derive(Deserialize)]
        struct Index {
            weight_map: BTreeMap<String, String>,
        }
        let need = |name: &str, called: &str| {
            file(name)?.ok_or_else(|| {
                Error::Input(message!(
                    "cannot find {called} in the model {model:?}; name a Whisper checkpoint saved as safetensors, or a ggml file"
                ))
            })
        };
        let config = need(CONFIG, CONFIG)?;
        let vocab = file(VOCAB)?.map_or_else(|| need("tokenizer.json", "vocab.json or tokenizer.json"), Ok)?;
        if let Some(weights) = file(WEIGHTS)? {
            return Ok(Self::Transformers { config, vocab, weights: vec![weights] });
        }
        let index: Index = read_json(&cache.fetch(&need("model.safetensors.index.json", WEIGHTS)?)?)?;
        let shards: BTreeSet<_> = index.weight_map.into_values().filter(|name| is_plain_name(name)).collect();
        let weights = shards.iter().map(|name| need(name, name)).collect::<Result<_>>()?;
        Ok(Self::Transformers { config, vocab, weights })
    }

    /// What tells this model from any other, wherever its files lie.
    pub fn hashes(&self) -> serde_json::Value {
        match self {
            Self::Ggml(file) => serde_json::json!({ "ggml_sha256": file.sha256 }),
            Self::Transformers { config, vocab, weights } => serde_json::json!({
                "config_sha256": config.sha256,
                "vocab_sha256": vocab.sha256,
                "weights_sha256": weights.iter().map(|file| &file.sha256).collect::<Vec<_>>(),
            }),
        }
    }

    pub fn to_ggml(&self, cache: &Cache) -> Result<PathBuf> {
        match self {
            Self::Ggml(file) => cache.fetch(file),
            Self::Transformers { config, vocab, weights } => cache.derive(&self.ggml_name(), |out| {
                let header = convert::header(&cache.fetch(config)?)?;
                let weights = weights.iter().map(|file| cache.fetch(file)).collect::<Result<Vec<_>>>()?;
                tracing::info!("converting the Whisper checkpoint for whisper.cpp");
                convert::write(out, &header, &cache.fetch(vocab)?, &weights)
            }),
        }
    }

    /// Its sizes. No weights are downloaded for them.
    pub fn header(&self, cache: &Cache) -> Result<Header> {
        match self {
            Self::Ggml(file) => ggml::verify(&cache.fetch(file)?),
            Self::Transformers { config, .. } if config.sha256 == DEFAULT_FILES[0].1 => Ok(DEFAULT_HEADER),
            Self::Transformers { config, .. } => convert::header(&cache.fetch(config)?),
        }
    }

    /// The `(layer, head)` pairs of the decoder that follow the audio. A model that names none has all those of its
    /// later layers, as in OpenAI's Whisper.
    pub fn alignment_heads(&self, model: &str, cache: &Cache) -> Result<Vec<(usize, usize)>> {
        #[derive(Deserialize)]
        struct Generation {
            alignment_heads: Option<Vec<(usize, usize)>>,
        }
        let decoder = self.header(cache)?.decoder;
        let (layers, heads) = (decoder.layers as usize, decoder.heads as usize);
        if let Self::Transformers { .. } = self
            && let Some(file) = file_of(model, GENERATION, cache)?
            && let Generation { alignment_heads: Some(named) } = read_json(&cache.fetch(&file)?)?
            && !named.is_empty()
        {
            return match named.iter().find(|&&(layer, head)| layer >= layers || head >= heads) {
                None => Ok(named),
                Some((layer, head)) => Err(Error::Input(message!(
                    "{GENERATION} of the model {model:?} has the alignment head [{layer}, {head}], \
                     but its decoder has {layers} layers of {heads} heads"
                ))),
            };
        }
        Ok((layers / 2..layers).flat_map(|layer| (0..heads).map(move |head| (layer, head))).collect())
    }

    pub fn bytes_to_download(&self, cache: &Cache) -> u64 {
        match self {
            Self::Transformers { weights, .. } if !cache.derived_path(&self.ggml_name()).exists() => {
                weights.iter().map(|file| cache.bytes_to_download(file)).sum()
            }
            _ => 0,
        }
    }

    /// The size of its weights, where the default's is 1. A ggml file has halves, and the default has singles.
    pub fn relative_size(&self) -> f64 {
        let bytes = match self {
            Self::Ggml(file) => 2 * file.size,
            Self::Transformers { weights, .. } => weights.iter().map(|file| file.size).sum(),
        };
        if bytes == 0 { 1.0 } else { bytes as f64 / DEFAULT_FILES[2].2 as f64 }
    }

    fn ggml_name(&self) -> String {
        format!("whisper-{}-v{}.bin", &files::sha256(self.hashes().to_string())[..16], convert::VERSION)
    }
}

/// A file of a checkpoint's folder or of its repository on the hub, if it has one of this name.
fn file_of(model: &str, name: &str, cache: &Cache) -> Result<Option<ModelFile>> {
    let path = Path::new(model);
    if path.is_dir() {
        return path.join(name).is_file().then(|| ModelFile::local(&path.join(name))).transpose();
    }
    if model == DEFAULT_MODEL {
        let pinned = DEFAULT_FILES.iter().find(|file| file.0 == name);
        return Ok(
            pinned.map(|&(_, sha256, size)| ModelFile::pinned(model, DEFAULT_REVISION, name, sha256).sized(size))
        );
    }
    let (repo, revision) = model.split_once('@').unwrap_or((model, "main"));
    if repo.split('/').count() != 2 || !repo.split('/').chain(revision.split('/')).all(is_plain_name) {
        return Err(Error::Input(message!(
            "the model {model:?} is no file or folder, and not a hub name such as {DEFAULT_MODEL}"
        )));
    }
    cache.pin(repo, revision, name)
}

/// Safe as one part of both an address and a path.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
