//! What a recogniser gives for one clip.

/// What a recogniser heard. Make one from a `String`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Transcript {
    /// The text, exactly as the recogniser wrote it.
    pub text: String,
}

impl From<String> for Transcript {
    fn from(text: String) -> Self {
        Self { text }
    }
}
