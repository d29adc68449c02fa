//! A user's folder of noises or of impulse responses. Such folders run to hours, so only the latest drawn are in memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_base::random::Random;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;
use rayon::prelude::*;

use super::noise::Source;
use crate::resample;

/// Files that are not taken for failed attempts at audio.
const NOT_AUDIO: [&str; 7] = ["txt", "md", "csv", "tsv", "json", "pdf", ""];

/// An hour of sound. A longer file is kept alone.
const SAMPLES_KEPT: u32 = 3600 * crate::RATE;

pub struct Recordings {
    folder: PathBuf,
    /// Each file's path within the folder and its hash, in the order of the hashes.
    files: Vec<(PathBuf, String)>,
    /// By their places in `files`.
    decoded: Cache<usize, Arc<Source>>,
}

impl Recordings {
    /// Checks every file in the folder and below it. One that cannot be used is named and left out.
    pub fn find(folder: &Path) -> Result<Self> {
        let check = |path: PathBuf| match read(&path) {
            Ok((_, sha256)) => Some((path.strip_prefix(folder).ok()?.to_owned(), sha256)),
            Err(cause) => {
                if !NOT_AUDIO.iter().any(|ending| path.extension().unwrap_or_default() == *ending) {
                    tracing::warn!("{} is left out: {cause}", path.display());
                }
                None
            }
        };
        let mut files: Vec<_> = list(folder, 0)?.into_par_iter().filter_map(check).collect();
        files.sort_by(|a, b| (&a.1, &a.0).cmp(&(&b.1, &b.0)));
        if files.is_empty() {
            let folder = folder.display();
            return Err(Error::Input(message!(
                "{folder} has no usable audio: it needs a WAV, MP3, FLAC or Ogg file that is not silent"
            )));
        }
        let decoded = Cache::builder()
            .eviction_policy(EvictionPolicy::lru())
            .max_capacity(SAMPLES_KEPT.into())
            .weigher(|_, source: &Arc<Source>| source.samples.len().min(SAMPLES_KEPT as usize) as u32);
        Ok(Self { folder: folder.to_owned(), files, decoded: decoded.build() })
    }

    /// What a run records of the folder. Names are no part of it.
    pub fn settings(&self) -> serde_json::Value {
        let hashes: String = self.files.iter().map(|(_, sha256)| &**sha256).collect();
        serde_json::json!({ "files": self.files.len(), "sha256": files::sha256(hashes) })
    }

    /// One recording at 16 kHz, and its name.
    pub(super) fn draw(&self, random: &mut Random) -> Result<(Arc<Source>, String)> {
        let index = random.below(self.files.len());
        let (name, expected) = &self.files[index];
        let path = self.folder.join(name);
        let decode = || {
            let (samples, _) = read(&path).ok().filter(|(_, sha256)| sha256 == expected)?;
            Some(Arc::new(Source::new(samples)))
        };
        let source = self.decoded.optionally_get_with(index, decode);
        // Moka otherwise makes room only after many calls.
        self.decoded.run_pending_tasks();
        let changed = || Error::Input(message!("{} changed while the run was going", path.display()));
        Ok((source.ok_or_else(changed)?, name.display().to_string()))
    }
}

fn list(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    /// Ends a loop of links.
    const DEEPEST: usize = 8;
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).cannot("read the folder", folder)? {
        let path = entry.cannot("read the folder", folder)?.path();
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        } else if path.is_dir() && depth < DEEPEST {
            paths.extend(list(&path, depth + 1)?);
        } else if path.is_file() {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn read(path: &Path) -> Result<(Vec<f32>, String)> {
    let bytes = fs::read(path).map_err(|cause| Error::Take(cause.to_string()))?;
    let audio = crate::decode(&bytes)?;
    audio.require_sound()?;
    Ok((resample::to_16k(audio)?, files::sha256(bytes)))
}
