//! The choice between two standards of pronunciation.

/// Whose readings the built-in voices use, where Taiwan and the mainland differ.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Accent {
    /// Taiwan's: 垃圾 is lèsè.
    #[default]
    Tw,
    /// The mainland's: 垃圾 is lājī.
    Cn,
}
