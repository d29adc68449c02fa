//! What takes can be grouped or filtered by.

use super::{Pair, Run};
use crate::corpus::Fields;
use crate::error::{Error, Result};
use crate::score::Severity;

#[derive(Debug, Clone)]
pub enum Column {
    Id,
    /// With the corpus's column that names the speaker of a take that no voice of ours spoke.
    Voice(Option<String>),
    Condition,
    Severity,
    Part,
    Flags,
    Corpus(String),
}

impl Column {
    /// Our own fields come first, where they have something to say. A corpus column that one hides is `corpus_NAME`.
    pub fn find(name: &str, run: &Run) -> Result<Self> {
        let layout = &run.corpus.layout;
        let ours = match name {
            "id" => Self::Id,
            "voice" => Self::voice(run),
            "condition" => Self::condition(run),
            "severity" => Self::Severity,
            "text_column" => Self::Part,
            "flags" => Self::Flags,
            _ => {
                let column = layout.column(name).or_else(|| layout.column(name.strip_prefix("corpus_")?));
                return column.cloned().map(Self::Corpus).ok_or_else(|| {
                    Error::Input(format!(
                        "the run {:?} has no column {name:?}; use voice, condition, severity, flags, text_column or one of {:?}",
                        run.name, layout.columns
                    ))
                });
            }
        };
        if layout.column(name).is_some_and(|column| !ours.is_of_the_corpus() && Some(column) != layout.id.as_ref()) {
            tracing::warn!("{name} here is the take's own; for the corpus's column, write corpus_{name}");
        }
        Ok(ours)
    }

    pub fn voice(run: &Run) -> Self {
        let layout = &run.corpus.layout;
        Self::Voice(layout.column("voice").filter(|_| layout.transcript.is_some() || layout.audio.is_some()).cloned())
    }

    /// Pairs that were made elsewhere have the condition that their file gives them.
    pub fn condition(run: &Run) -> Self {
        let layout = &run.corpus.layout;
        layout
            .column("condition")
            .filter(|_| layout.transcript.is_some())
            .cloned()
            .map_or(Self::Condition, Self::Corpus)
    }

    /// Whether it may have values that the run's settings do not list.
    pub fn is_of_the_corpus(&self) -> bool {
        matches!(self, Self::Voice(Some(_)) | Self::Corpus(_))
    }

    pub fn value(&self, pair: &Pair, severity: Severity) -> String {
        let cell = |column: &String| Fields::from_json(&pair.fields).text(column);
        match self {
            Self::Id => pair.id.clone(),
            Self::Voice(column) => pair.voice.clone().or_else(|| column.as_ref().map(cell)).unwrap_or_default(),
            Self::Condition => pair.condition.clone(),
            Self::Severity => severity.to_string(),
            Self::Part => pair.text_column.clone().unwrap_or_default(),
            Self::Flags => pair.flags.join("|"),
            Self::Corpus(column) => cell(column),
        }
    }
}
