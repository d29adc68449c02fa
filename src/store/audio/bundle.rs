//! Audio on its way between machines.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use mishear_audio::Clip;
use mishear_base::error::Result;
use mishear_base::files;
use mishear_base::threads::lock;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::cache::{AudioCache, CachedClip};
use super::memory::MemoryCache;

/// Part of an [`AudioStore`](super::AudioStore).
#[derive(Default, Serialize, Deserialize)]
pub struct AudioBundle {
    /// By hash.
    pub(super) clips: BTreeMap<String, Wav>,
    /// The hash of each cache key's clip.
    pub(super) cache_keys: BTreeMap<String, String>,
}

/// A file's bytes, which travel as Base64.
pub(super) struct Wav(pub Vec<u8>);

/// Stands in for an audio store on another machine, for one task.
pub struct TaskAudioCache {
    /// What that store had of the task's speech.
    stored: AudioBundle,
    memory: Arc<MemoryCache>,
    /// What is to go into that store, if it keeps audio.
    made: Option<Mutex<AudioBundle>>,
}

impl TaskAudioCache {
    pub fn new(stored: AudioBundle, memory: Arc<MemoryCache>, keeps: bool) -> Self {
        Self { stored, memory, made: keeps.then(Mutex::default) }
    }

    pub fn take_made(&self) -> AudioBundle {
        self.made.as_ref().map(|made| std::mem::take(&mut *lock(made))).unwrap_or_default()
    }

    fn find(&self, cache_key: &str) -> Option<CachedClip> {
        let sha256 = self.stored.cache_keys.get(cache_key)?;
        Some((Clip::from_wav(&self.stored.clips.get(sha256)?.0)?, Some(sha256.clone())))
    }
}

impl AudioCache for TaskAudioCache {
    fn keeps(&self) -> bool {
        self.made.is_some()
    }

    fn put(&self, clip: &Clip) -> Result<Option<String>> {
        let Some(made) = &self.made else { return Ok(None) };
        let wav = clip.to_wav()?;
        let sha256 = files::sha256(&wav);
        lock(made).clips.insert(sha256.clone(), Wav(wav));
        Ok(Some(sha256))
    }

    fn find_or_make(&self, cache_key: &str, make: &dyn Fn() -> Result<Clip>) -> Result<CachedClip> {
        if let Some(found) = self.find(cache_key) {
            return Ok(found);
        }
        let (clip, _) = self.memory.find_or_make(cache_key, make)?;
        let sha256 = self.put(&clip)?;
        if let (Some(made), Some(sha256)) = (&self.made, &sha256) {
            lock(made).cache_keys.insert(cache_key.into(), sha256.clone());
        }
        Ok((clip, sha256))
    }
}

impl Serialize for Wav {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Wav {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}
