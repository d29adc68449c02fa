//! What the pipeline needs of any place that holds audio.

use mishear_audio::Clip;
use mishear_base::error::Result;

/// A clip, and its hash if it is in an [`AudioStore`](super::AudioStore) or bound for one.
pub type CachedClip = (Clip, Option<String>);

/// Where speech is looked up, and audio is left.
pub trait AudioCache: Send + Sync {
    /// Whether new audio ends up in an [`AudioStore`](super::AudioStore).
    fn keeps(&self) -> bool;

    /// Keeps a clip and returns its hash, if audio is kept.
    fn put(&self, clip: &Clip) -> Result<Option<String>>;

    /// Finds the key's clip, or makes and keeps it. Threads that ask together make it once.
    fn find_or_make(&self, cache_key: &str, make: &dyn Fn() -> Result<Clip>) -> Result<CachedClip>;
}
