//! Audio on its way between machines.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Keeper, Kept, Recent};
use crate::audio::Clip;
use crate::util::error::Result;
use crate::util::files;
use crate::util::threads::lock;

/// Part of a [`Shelf`](super::Shelf).
#[derive(Default, Serialize, Deserialize)]
pub struct Parcel {
    /// By hash.
    pub(super) clips: BTreeMap<String, Wav>,
    /// The hash of each recipe's clip.
    pub(super) recipes: BTreeMap<String, String>,
}

/// A file's bytes, which travel as Base64.
pub(super) struct Wav(pub Vec<u8>);

/// Stands in for a shelf on another machine, for one task.
pub struct Courier {
    /// What that shelf had of the task's speech.
    stored: Parcel,
    recent: Arc<Recent>,
    /// What is to go on that shelf, if it keeps audio.
    made: Option<Mutex<Parcel>>,
}

impl Courier {
    pub fn new(stored: Parcel, recent: Arc<Recent>, keeps: bool) -> Self {
        Self { stored, recent, made: keeps.then(Mutex::default) }
    }

    pub fn take_made(&self) -> Parcel {
        self.made.as_ref().map(|made| std::mem::take(&mut *lock(made))).unwrap_or_default()
    }

    fn find(&self, recipe: &str) -> Option<Kept> {
        let sha256 = self.stored.recipes.get(recipe)?;
        Some((Clip::from_wav(&self.stored.clips.get(sha256)?.0)?, Some(sha256.clone())))
    }
}

impl Keeper for Courier {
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

    fn find_or_make(&self, recipe: &str, make: &dyn Fn() -> Result<Clip>) -> Result<Kept> {
        if let Some(found) = self.find(recipe) {
            return Ok(found);
        }
        let (clip, _) = self.recent.find_or_make(recipe, make)?;
        let sha256 = self.put(&clip)?;
        if let (Some(made), Some(sha256)) = (&self.made, &sha256) {
            lock(made).recipes.insert(recipe.into(), sha256.clone());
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

impl Serialize for Clip {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Wav(self.to_wav().map_err(ser::Error::custom)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Clip {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_wav(&Wav::deserialize(deserializer)?.0).ok_or_else(|| de::Error::custom("a clip is not WAV"))
    }
}
