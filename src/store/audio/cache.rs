//! What the pipeline needs of any place that holds audio.

use crate::audio::Clip;
use crate::util::error::Result;

/// A clip, and its hash if it is on a [`Shelf`](super::Shelf) or bound for one.
pub type Kept = (Clip, Option<String>);

/// Where speech is looked up, and audio is left.
pub trait Keeper: Send + Sync {
    /// Whether new audio ends up on a [`Shelf`](super::Shelf).
    fn keeps(&self) -> bool;

    /// Keeps a clip and returns its hash, if audio is kept.
    fn put(&self, clip: &Clip) -> Result<Option<String>>;

    /// Finds the recipe's clip, or makes and keeps it. Threads that ask together make it once.
    fn find_or_make(&self, recipe: &str, make: &dyn Fn() -> Result<Clip>) -> Result<Kept>;
}
