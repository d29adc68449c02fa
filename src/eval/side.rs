//! The forms of a question.

/// Which text a question is put in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The clean text.
    Clean,
    /// What the recogniser made of it.
    Asr,
    /// That transcript with its errors put right. It differs from the clean text only in punctuation, script and numerals.
    Control,
}

impl Side {
    /// The clean text, and then the transcript.
    pub const BOTH: [Self; 2] = [Self::Clean, Self::Asr];
    /// Those, and the control.
    pub const ALL: [Self; 3] = [Self::Clean, Self::Asr, Self::Control];

    /// As in the names of JSON fields.
    pub(crate) fn name(self) -> &'static str {
        ["clean", "asr", "control"][self as usize]
    }

    /// As in tables and figures.
    pub(super) fn title(self) -> &'static str {
        ["clean", "ASR", "control"][self as usize]
    }
}
