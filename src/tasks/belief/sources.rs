//! The files that clips name. Many clips are cut from one recording, and each of its files is read once for them all.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex};

use mishear_base::threads::lock;
use rayon::prelude::*;
use serde_json::Value;

use super::bearing::{MicrophoneArray, Recording, WINDOW};
use super::clips::{Clip, Clips, items, own_speech};
use super::pose::Track;
use super::sounds::Sound;
use super::values::{optional, text};

#[derive(Default)]
pub struct Sources {
    recordings: Memo<Recording>,
    sounds: Memo<Vec<Sound>>,
    tracks: Memo<Track>,
}

impl Clips {
    /// In parallel, a recording at a time, so that only a few are in memory. The results are in the clips' order.
    pub(super) fn map<T: Send>(&self, work: impl Fn(&Clip, &Sources) -> T + Sync) -> Vec<T> {
        let mut groups = HashMap::<_, Vec<usize>>::new();
        for (index, clip) in self.0.iter().enumerate() {
            let file = |name| clip.row.as_ref().ok()?[name].as_str();
            groups.entry(["audio_evidence", "audio", "poses"].into_iter().find_map(file)).or_default().push(index);
        }
        let group = |(_, clips): (_, Vec<usize>)| {
            let sources = Sources::default();
            let work = |&index: &usize| (index, work(&self.0[index], &sources));
            // The first reads the files for the others.
            let mut results = vec![work(&clips[0])];
            results.par_extend(clips[1..].par_iter().map(work));
            results
        };
        let mut results: Vec<_> = groups.into_par_iter().flat_map_iter(group).collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

impl Sources {
    /// B's sounds within a clip: its `audio_evidence`, or else what is heard in its `audio`. `array` is the same for all clips.
    pub fn sounds(
        &self,
        row: &Value,
        clip: &RangeInclusive<f64>,
        array: &MicrophoneArray,
    ) -> Result<Vec<Sound>, String> {
        let own = own_speech(row)?;
        let is_of_b = |sound: &&Sound| {
            clip.contains(&sound.middle())
                && !own.iter().any(|[start, end]| sound.time < *end && sound.time + WINDOW > *start)
        };
        let read = |path: &Value| Recording::read(Path::new(&text(path)?), array).map_err(|error| error.to_string());
        let measure = |path: &Value| {
            let bearings = self.recordings.get(path, read)?.bearings(clip).map_err(|error| error.to_string())?;
            Ok(Arc::new(bearings.iter().filter_map(Sound::heard).collect()))
        };
        let sounds = match optional(row, "audio_evidence", |evidence| self.sounds.get(evidence, Sound::read_all))? {
            Some(sounds) => sounds,
            None => optional(row, "audio", measure)?.unwrap_or_default(),
        };
        Ok(sounds.iter().filter(is_of_b).cloned().collect())
    }

    pub fn poses(&self, row: &Value) -> Result<Arc<Track>, String> {
        let read = |poses: &Value| self.tracks.get(poses, |poses| Track::read(&items(poses)?));
        optional(row, "poses", read).map(Option::unwrap_or_default)
    }
}

/// What was read from each path.
struct Memo<T>(Mutex<HashMap<String, Result<Arc<T>, String>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Memo<T> {
    /// A field that is no path holds the data itself. No lock is held while reading, which may use rayon.
    fn get(&self, field: &Value, read: impl FnOnce(&Value) -> Result<T, String>) -> Result<Arc<T>, String> {
        let known = field.as_str().and_then(|path| lock(&self.0).get(path).cloned());
        known.unwrap_or_else(|| {
            let outcome = read(field).map(Arc::new);
            lock(&self.0).extend(field.as_str().map(|path| (path.into(), outcome.clone())));
            outcome
        })
    }
}
