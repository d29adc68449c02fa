//! The audio folder beside a database.
//!
//! A clip is filed under its own hash, as `ab/abcd….wav`. A *recipe* is the hash of all that made a
//! clip; `recipes/12/1234…` holds the name of the clip that it gave.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::bundle::Wav;
use super::keyed_lock::Claims;
use super::{Keeper, Kept, Parcel, Recent};
use crate::audio::Clip;
use crate::util::error::{FileContext, Result};
use crate::util::files;

pub struct Shelf {
    folder: PathBuf,
    /// Takes the place of the folder for new speech, when audio is not kept.
    recent: Option<Recent>,
    claims: Claims,
}

impl Keeper for Shelf {
    fn keeps(&self) -> bool {
        self.recent.is_none()
    }

    fn put(&self, clip: &Clip) -> Result<Option<String>> {
        self.keeps().then(|| self.put_bytes(&clip.to_wav()?)).transpose()
    }

    fn find_or_make(&self, recipe: &str, make: &dyn Fn() -> Result<Clip>) -> Result<Kept> {
        let _claim = self.claims.claim(recipe);
        if let Some((sha256, wav)) = self.find(recipe)
            && let Some(clip) = Clip::from_wav(&wav)
        {
            return Ok((clip, Some(sha256)));
        } else if let Some(recent) = &self.recent {
            return recent.find_or_make(recipe, make);
        }
        let clip = make()?;
        let sha256 = self.put_bytes(&clip.to_wav()?)?;
        files::write_atomically(&self.recipe_path(recipe), sha256.as_bytes())?;
        Ok((clip, Some(sha256)))
    }
}

impl Shelf {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, recent: None, claims: Claims::default() }
    }

    /// Finds what the folder holds, but adds nothing to it.
    pub fn without_keeping(self) -> Self {
        Self { recent: Some(Recent::default()), ..self }
    }

    fn put_bytes(&self, bytes: &[u8]) -> Result<String> {
        let sha256 = files::sha256(bytes);
        let path = self.clip_path(&sha256);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            files::write_atomically(&path, bytes)?;
        }
        Ok(sha256)
    }

    /// A clip's file, unless it is missing or damaged.
    pub fn read(&self, sha256: &str) -> Option<Vec<u8>> {
        fs::read(self.clip_path(sha256)).ok().filter(|bytes| files::sha256(bytes) == sha256)
    }

    /// The hash and the file of the recipe's clip, unless it is missing or damaged.
    pub fn find(&self, recipe: &str) -> Option<(String, Vec<u8>)> {
        let sha256 = self.clip_of(recipe)?;
        self.read(&sha256).map(|wav| (sha256, wav))
    }

    /// The hash of the clip that the recipe gave.
    pub fn clip_of(&self, recipe: &str) -> Option<String> {
        fs::read_to_string(self.recipe_path(recipe)).ok()
    }

    /// The size of the file of a clip that lasts this long.
    pub fn bytes_of(seconds: f64) -> u64 {
        const HEADER: u64 = 44;
        HEADER + 2 * (seconds * f64::from(crate::audio::RATE)).round() as u64
    }

    /// Only while no other process writes here.
    pub fn remove_drafts(&self) {
        let folders = list(self.folder.clone()).chain(list(self.folder.join("recipes")));
        folders.for_each(|folder| files::remove_drafts(&folder.path(), "."));
    }

    /// What it holds of these recipes.
    pub fn pack<'a>(&self, recipes: impl Iterator<Item = &'a str>) -> Parcel {
        let mut parcel = Parcel::default();
        for (recipe, (sha256, wav)) in recipes.filter_map(|recipe| Some((recipe, self.find(recipe)?))) {
            parcel.recipes.insert(recipe.into(), sha256.clone());
            parcel.clips.insert(sha256, Wav(wav));
        }
        parcel
    }

    /// Files a parcel's clips. A recipe that has a clip keeps it.
    pub fn unpack(&self, parcel: &Parcel) -> Result<()> {
        parcel.clips.values().try_for_each(|wav| self.put_bytes(&wav.0).map(drop))?;
        let mut new = parcel.recipes.iter().filter(|(recipe, _)| is_hash(recipe) && self.find(recipe).is_none());
        new.try_for_each(|(recipe, sha256)| files::write_atomically(&self.recipe_path(recipe), sha256.as_bytes()))
    }

    /// Copies these clips with their recipes, and returns those that `other` lacks or holds damaged.
    pub fn copy_from(&self, other: &Self, clips: Vec<String>) -> Result<Vec<String>> {
        let (mut copied, mut lost) = (HashSet::new(), Vec::new());
        for clip in clips {
            match other.read(&clip) {
                Some(bytes) => drop(copied.insert(self.put_bytes(&bytes)?)),
                None => lost.push(clip),
            }
        }
        for (recipe, clip) in
            other.recipes().filter(|(recipe, clip)| copied.contains(clip) && !self.recipe_path(recipe).exists())
        {
            files::write_atomically(&self.recipe_path(&recipe), clip.as_bytes())?;
        }
        Ok(lost)
    }

    /// Deletes these clips with their recipes, and returns the bytes that the clips took.
    pub fn remove(&self, clips: &[String]) -> Result<u64> {
        let (gone, mut bytes): (HashSet<_>, _) = (clips.iter().collect(), 0);
        for (recipe, _) in self.recipes().filter(|(_, clip)| gone.contains(clip)) {
            fs::remove_file(self.recipe_path(&recipe)).cannot("remove", &self.recipe_path(&recipe))?;
        }
        for path in clips.iter().map(|clip| self.clip_path(clip)) {
            let Ok(metadata) = path.metadata() else { continue };
            fs::remove_file(&path).cannot("remove", &path)?;
            bytes += metadata.len();
        }
        Ok(bytes)
    }

    /// Each recipe that can be read, with the hash of its clip.
    fn recipes(&self) -> impl Iterator<Item = (String, String)> {
        let files = list(self.folder.join("recipes")).flat_map(|prefix| list(prefix.path()));
        let recipes = files
            .filter_map(|file| Some((file.file_name().into_string().ok()?, fs::read_to_string(file.path()).ok()?)));
        recipes.filter(|(recipe, _)| is_hash(recipe))
    }

    /// A damaged database cannot make this a path outside the folder.
    pub fn clip_path(&self, sha256: &str) -> PathBuf {
        let sha256 = if is_hash(sha256) { sha256 } else { "invalid" };
        self.folder.join(prefix(sha256)).join(format!("{sha256}.wav"))
    }

    fn recipe_path(&self, recipe: &str) -> PathBuf {
        self.folder.join("recipes").join(prefix(recipe)).join(recipe)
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
    fn a_recipe_is_made_once_until_its_clip_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf::new(folder.path().into());
        let made = AtomicUsize::new(0);
        let get = || {
            let make = || {
                made.fetch_add(1, Ordering::SeqCst);
                Ok(Clip(vec![1, -2, 3]))
            };
            let (clip, sha256) = shelf.find_or_make("abcdef", &make).unwrap();
            assert_eq!(clip, Clip(vec![1, -2, 3]));
            sha256.unwrap()
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(get))));
        assert_eq!(made.load(Ordering::SeqCst), 1);

        fs::write(shelf.clip_path(&get()), Clip(vec![9]).to_wav().unwrap()).unwrap();
        let sha256 = get();
        assert_eq!(made.load(Ordering::SeqCst), 2);
        assert_eq!(files::sha256_of_file(&shelf.clip_path(&sha256)).unwrap(), sha256);
    }
}
