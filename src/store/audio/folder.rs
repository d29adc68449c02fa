//! The audio folder beside a database.
//!
//! A clip is filed under its own hash, as `ab/abcd….wav`. A *cache key* is the hash of all that made a
//! clip; `cache_keys/12/1234…` holds the name of the clip that it gave.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use mishear_audio::Clip;
use mishear_base::error::{FileContext, Result};
use mishear_base::files;
use mishear_base::threads::lock;

use super::bundle::{AudioBundle, Wav};
use super::cache::{AudioCache, CachedClip};
use super::memory::MemoryCache;

pub struct AudioStore {
    folder: PathBuf,
    /// Takes the place of the folder for new speech, when audio is not kept.
    memory: Option<MemoryCache>,
    /// Holds nothing, but keeps two threads from making the same speech at once.
    making: MemoryCache,
    /// While it is [refreshing](Self::refreshing), the keys whose speech is new.
    refreshed: Option<Mutex<HashSet<String>>>,
    /// The clips that it was given since they were last [asked for](Self::take_added).
    added: Mutex<Vec<String>>,
}

impl AudioCache for AudioStore {
    fn keeps(&self) -> bool {
        self.memory.is_none()
    }

    fn put(&self, clip: &Clip) -> Result<Option<String>> {
        self.keeps().then(|| self.put_bytes(&clip.to_wav()?)).transpose()
    }

    fn find_or_make(&self, cache_key: &str, make: &dyn Fn() -> Result<Clip>) -> Result<CachedClip> {
        self.making.get_or_make(cache_key, || {
            if let Some((sha256, wav)) = self.find(cache_key)
                && let Some(clip) = Clip::from_wav(&wav)
            {
                return Ok((clip, Some(sha256)));
            } else if let Some(memory) = &self.memory {
                return memory.find_or_make(cache_key, make);
            }
            let clip = make()?;
            let sha256 = self.put_bytes(&clip.to_wav()?)?;
            self.put_key(cache_key, &sha256)?;
            Ok((clip, Some(sha256)))
        })
    }
}

impl AudioStore {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, memory: None, making: MemoryCache::holding(0), refreshed: None, added: Mutex::default() }
    }

    /// Finds what the folder holds, but adds nothing to it.
    pub fn without_keeping(self) -> Self {
        Self { memory: Some(MemoryCache::default()), ..self }
    }

    /// Finds no speech but what it is given from now on, which takes the place of the earlier.
    pub fn refreshing(self) -> Self {
        Self { refreshed: Some(Mutex::default()), ..self }
    }

    fn put_key(&self, cache_key: &str, sha256: &str) -> Result<()> {
        files::write_atomically(&self.key_path(cache_key), sha256.as_bytes())?;
        if let Some(refreshed) = &self.refreshed {
            lock(refreshed).insert(cache_key.into());
        }
        Ok(())
    }

    fn put_bytes(&self, bytes: &[u8]) -> Result<String> {
        let sha256 = files::sha256(bytes);
        let path = self.clip_path(&sha256);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            files::write_atomically(&path, bytes)?;
        }
        lock(&self.added).push(sha256.clone());
        Ok(sha256)
    }

    /// The hashes of the clips that it was given since the last call.
    pub fn take_added(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.added))
    }

    /// A clip's file, unless it is missing or damaged.
    pub fn read(&self, sha256: &str) -> Option<Vec<u8>> {
        fs::read(self.clip_path(sha256)).ok().filter(|bytes| files::sha256(bytes) == sha256)
    }

    /// The hash and the file of the key's clip, unless it is missing or damaged.
    pub fn find(&self, cache_key: &str) -> Option<(String, Vec<u8>)> {
        let is_current = self.refreshed.as_ref().is_none_or(|refreshed| lock(refreshed).contains(cache_key));
        let sha256 = self.clip_of(cache_key).filter(|_| is_current)?;
        self.read(&sha256).map(|wav| (sha256, wav))
    }

    /// The hash of the clip that the key gave.
    pub fn clip_of(&self, cache_key: &str) -> Option<String> {
        fs::read_to_string(self.key_path(cache_key)).ok()
    }

    /// The size of the file of a clip that lasts this long.
    pub fn bytes_of(seconds: f64) -> u64 {
        const HEADER: u64 = 44;
        HEADER + 2 * (seconds * f64::from(mishear_audio::RATE)).round() as u64
    }

    /// Only while no other process writes here.
    pub fn remove_drafts(&self) {
        let folders = list(self.folder.clone()).chain(list(self.folder.join("recipes")));
        folders.for_each(|folder| files::remove_drafts(&folder.path(), "."));
    }

    /// What it holds of these keys.
    pub fn pack<'a>(&self, cache_keys: impl Iterator<Item = &'a str>) -> AudioBundle {
        let mut bundle = AudioBundle::default();
        for (cache_key, (sha256, wav)) in cache_keys.filter_map(|cache_key| Some((cache_key, self.find(cache_key)?))) {
            bundle.cache_keys.insert(cache_key.into(), sha256.clone());
            bundle.clips.insert(sha256, Wav(wav));
        }
        bundle
    }

    /// Stores a bundle's clips. A key that has a clip keeps it.
    pub fn unpack(&self, bundle: &AudioBundle) -> Result<()> {
        bundle.clips.values().try_for_each(|wav| self.put_bytes(&wav.0).map(drop))?;
        let mut new =
            bundle.cache_keys.iter().filter(|(cache_key, _)| is_hash(cache_key) && self.find(cache_key).is_none());
        new.try_for_each(|(cache_key, sha256)| self.put_key(cache_key, sha256))
    }

    /// Copies these clips with their keys, and returns those that `other` lacks or holds damaged.
    pub fn copy_from(&self, other: &Self, clips: Vec<String>) -> Result<Vec<String>> {
        let (mut copied, mut lost) = (HashSet::new(), Vec::new());
        for clip in clips {
            match other.read(&clip) {
                Some(bytes) => drop(copied.insert(self.put_bytes(&bytes)?)),
                None => lost.push(clip),
            }
        }
        for (cache_key, clip) in
            other.cache_keys().filter(|(cache_key, clip)| copied.contains(clip) && !self.key_path(cache_key).exists())
        {
            files::write_atomically(&self.key_path(&cache_key), clip.as_bytes())?;
        }
        Ok(lost)
    }

    /// Deletes these clips with their keys, and returns the bytes that the clips took.
    pub fn remove(&self, clips: &[String]) -> Result<u64> {
        let (gone, mut bytes): (HashSet<_>, _) = (clips.iter().collect(), 0);
        for (cache_key, _) in self.cache_keys().filter(|(_, clip)| gone.contains(clip)) {
            fs::remove_file(self.key_path(&cache_key)).cannot("remove", &self.key_path(&cache_key))?;
        }
        for path in clips.iter().map(|clip| self.clip_path(clip)) {
            let Ok(metadata) = path.metadata() else { continue };
            fs::remove_file(&path).cannot("remove", &path)?;
            bytes += metadata.len();
        }
        Ok(bytes)
    }

    /// Each key that can be read, with the hash of its clip.
    fn cache_keys(&self) -> impl Iterator<Item = (String, String)> {
        let files = list(self.folder.join("recipes")).flat_map(|prefix| list(prefix.path()));
        let cache_keys = files
            .filter_map(|file| Some((file.file_name().into_string().ok()?, fs::read_to_string(file.path()).ok()?)));
        cache_keys.filter(|(cache_key, _)| is_hash(cache_key))
    }

    /// A damaged database cannot make this a path outside the folder.
    pub fn clip_path(&self, sha256: &str) -> PathBuf {
        let sha256 = if is_hash(sha256) { sha256 } else { "invalid" };
        self.folder.join(prefix(sha256)).join(format!("{sha256}.wav"))
    }

    fn key_path(&self, cache_key: &str) -> PathBuf {
        self.folder.join("recipes").join(prefix(cache_key)).join(cache_key)
    }
}

fn list(folder: PathBuf) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_hash(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn prefix(hash: &str) -> &str {
    hash.get(..2).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_clip_is_made_once_until_it_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let audio_store = AudioStore::new(folder.path().into());
        let made = AtomicUsize::new(0);
        let get = || {
            let make = || {
                made.fetch_add(1, Ordering::SeqCst);
                Ok(Clip(vec![1, -2, 3]))
            };
            let (clip, sha256) = audio_store.find_or_make("abcdef", &make).unwrap();
            assert_eq!(clip, Clip(vec![1, -2, 3]));
            sha256.unwrap()
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(get))));
        assert_eq!(made.load(Ordering::SeqCst), 1);

        fs::write(audio_store.clip_path(&get()), Clip(vec![9]).to_wav().unwrap()).unwrap();
        let sha256 = get();
        assert_eq!(made.load(Ordering::SeqCst), 2);
        assert_eq!(files::sha256_of_file(&audio_store.clip_path(&sha256)).unwrap(), sha256);
    }
}
