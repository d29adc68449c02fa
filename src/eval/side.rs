//! The two forms of a question.

/// Which text a question is put in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The clean text.
    Clean,
    /// What the recogniser made of it.
    Asr,
}

impl Side {
    /// The clean text, and then the transcript.
    pub const BOTH: [Self; 2] = [Self::Clean, Self::Asr];

    /// As in the names of JSON fields.
    pub(crate) fn name(self) -> &'static str {
        ["clean", "asr"][self as usize]
    }

    /// As in tables and figures.
    pub(super) fn title(self) -> &'static str {
        ["clean", "ASR"][self as usize]
    }
}
