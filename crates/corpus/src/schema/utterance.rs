//! What a corpus gives a run.

use std::sync::Arc;

/// One text of one corpus row.
#[derive(Debug, Clone)]
pub struct Utterance {
    pub id: String,
    /// The text's column where the corpus has several to speak, its path in the row where one found it, and otherwise empty.
    pub part: String,
    /// Its row's place among the rows, from 1.
    pub position: usize,
    pub text: String,
    /// Every cell of the row, as a JSON object. The row's texts share it.
    pub fields: Arc<str>,
    /// The path of a recording to transcribe, as the row gives it.
    pub recording: Option<String>,
    /// What was heard, in a file of pairs.
    pub transcript: Option<String>,
    /// Why the row cannot be used, with its file and line.
    pub fault: Option<String>,
    /// Whether it is left as written, and so has no take. With no text, it stands for a row that has nothing to speak.
    pub is_left: bool,
}
