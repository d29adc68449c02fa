//! The audio folder beside a database.
//!
//! A clip is filed under its own hash, as `ab/abcd….wav`. A *recipe* is the hash of all that made a
//! clip; `recipes/12/1234…` holds the name of the clip that it gave.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, PoisonError};

use super::Clip;
use crate::error::Result;
use crate::files;
use crate::threads::lock;

pub struct Shelf {
    folder: PathBuf,
    /// Recipes that some thread is working on.
    claimed: Mutex<HashSet<String>>,
    released: Condvar,
}

impl Shelf {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, claimed: Mutex::default(), released: Condvar::new() }
    }

    /// Files a clip and returns its hash.
    pub fn put(&self, clip: &Clip) -> Result<String> {
        let bytes = clip.to_wav()?;
        let sha256 = files::sha256(&bytes);
        let path = self.clip_path(&sha256);
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            files::write_atomically(&path, &bytes)?;
        }
        Ok(sha256)
    }

    /// The recipe's clip, unless it is missing or damaged.
    pub fn find(&self, recipe: &str) -> Option<Clip> {
        let sha256 = fs::read_to_string(self.recipe_path(recipe)).ok()?;
        let bytes = fs::read(self.clip_path(&sha256)).ok().filter(|bytes| files::sha256(bytes) == sha256)?;
        Clip::from_wav(&bytes)
    }

    /// Finds the recipe's clip, or makes and files it. Threads that ask together make it once.
    pub fn find_or_make(&self, recipe: &str, make: impl FnOnce() -> Result<Clip>) -> Result<Clip> {
        let _claim = self.claim(recipe);
        if let Some(found) = self.find(recipe) {
            return Ok(found);
        }
        let clip = make()?;
        let sha256 = self.put(&clip)?;
        files::write_atomically(&self.recipe_path(recipe), sha256.as_bytes())?;
        Ok(clip)
    }

    pub fn clip_path(&self, sha256: &str) -> PathBuf {
        self.folder.join(prefix(sha256)).join(format!("{sha256}.wav"))
    }

    fn recipe_path(&self, recipe: &str) -> PathBuf {
        self.folder.join("recipes").join(prefix(recipe)).join(recipe)
    }

    fn claim<'a>(&'a self, recipe: &'a str) -> Claim<'a> {
        let free = self.released.wait_while(lock(&self.claimed), |claimed| claimed.contains(recipe));
        free.unwrap_or_else(PoisonError::into_inner).insert(recipe.to_owned());
        Claim { shelf: self, recipe }
    }
}

fn prefix(hash: &str) -> &str {
    hash.get(..2).unwrap_or_default()
}

struct Claim<'a> {
    shelf: &'a Shelf,
    recipe: &'a str,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.shelf.claimed).remove(self.recipe);
        self.shelf.released.notify_all();
    }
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
            let clip = shelf.find_or_make("abcdef", make).unwrap();
            assert_eq!(clip, Clip(vec![1, -2, 3]));
            files::sha256(clip.to_wav().unwrap())
        };
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(get))));
        assert_eq!(made.load(Ordering::SeqCst), 1);

        fs::write(shelf.clip_path(&get()), Clip(vec![9]).to_wav().unwrap()).unwrap();
        let sha256 = get();
        assert_eq!(made.load(Ordering::SeqCst), 2);
        assert_eq!(files::sha256_of_file(&shelf.clip_path(&sha256)).unwrap(), sha256);
    }
}
