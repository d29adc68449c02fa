//! What takes can be grouped or filtered by.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Fields, Layout};
use mishear_text::score::Severity;
use serde_json::Value;

use super::read::Pair;
use super::runs::Run;
use crate::speakers::Habit;

#[derive(Debug, Clone)]
pub enum Column {
    Id,
    /// These two hold the corpus's column that stands in, if there is one.
    Voice(Option<String>),
    Condition(Option<String>),
    Severity,
    Part,
    Flags,
    /// These three are of a run that has speakers.
    Speaker,
    Mergers,
    Habit(Habit),
    /// Of a corpus of several files.
    File(Box<Layout>),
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
            "speaker" if run.settings.has_speakers() => Self::Speaker,
            "mergers" if run.settings.has_speakers() => Self::Mergers,
            _ if let Some(habit) = Habit::find(name).filter(|_| run.settings.has_speakers()) => Self::Habit(habit),
            "file" if layout.is_folder() => Self::File(layout.clone().into()),
            _ => {
                return Self::of_corpus(name, run).ok_or_else(|| {
                    let of_speakers = if run.settings.has_speakers() { "speaker, mergers, a habit such as pace, " } else { "" };
                    Error::Input(message!(
                        "the run {:?} has no column {name:?}; use {of_speakers}voice, condition, severity, flags, text_column or one of {:?}",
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

    pub fn of_corpus(name: &str, run: &Run) -> Option<Self> {
        let layout = &run.corpus.layout;
        layout.column(name).or_else(|| layout.column(name.strip_prefix("corpus_")?)).cloned().map(Self::Corpus)
    }

    pub fn voice(run: &Run) -> Self {
        Self::Voice(run.voice_column().cloned())
    }

    pub fn condition(run: &Run) -> Self {
        Self::Condition(run.condition_column().cloned())
    }

    /// Whether only a finished take has a value in it.
    pub fn is_of_a_result(&self) -> bool {
        matches!(self, Self::Severity | Self::Flags | Self::Speaker | Self::Mergers | Self::Habit(_))
    }

    fn is_of_the_corpus(&self) -> bool {
        matches!(self, Self::Voice(Some(_)) | Self::Condition(Some(_)))
    }

    /// Whether a take has this value.
    pub fn is(&self, wanted: &str, run: &Run, pair: &Pair, severity: Severity) -> bool {
        match self {
            Self::Flags if pair.flags.iter().any(|flag| flag == wanted) => true,
            Self::Mergers if self.value(pair, severity).split('|').any(|merger| merger == wanted) => true,
            // Every scored pair is `clean`, unless its file uses that name.
            Self::Condition(_) if !run.own_conditions.iter().any(|own| own == wanted) => pair.condition == wanted,
            _ => self.value(pair, severity) == wanted,
        }
    }

    pub fn value(&self, pair: &Pair, severity: Severity) -> String {
        let cell = |column: &String| Fields::from_json(&pair.fields).text(column);
        match self {
            Self::Id => pair.id.clone(),
            Self::Voice(column) => pair.voice.clone().or_else(|| column.as_ref().map(cell)).unwrap_or_default(),
            Self::Condition(column) => {
                column.as_ref().map(cell).filter(|own| !own.is_empty()).unwrap_or_else(|| pair.condition.clone())
            }
            Self::Severity => severity.to_string(),
            Self::Part => pair.text_column.clone().unwrap_or_default(),
            Self::Flags => pair.flags.join("|"),
            Self::Speaker => pair.speaker_name().unwrap_or_default(),
            Self::Mergers => {
                Vec::from_iter(pair.speaker()["mergers"].as_array().into_iter().flatten().filter_map(Value::as_str))
                    .join("|")
            }
            Self::Habit(habit) => {
                pair.speaker()[habit.name()].as_f64().map(|value| habit.group(value)).unwrap_or_default()
            }
            Self::File(layout) => layout.file_name(pair.position).into(),
            Self::Corpus(column) => cell(column),
        }
    }
}

impl Pair {
    /// Its speaker's name and habits. Null unless it is a finished take by one.
    pub(crate) fn speaker(&self) -> Value {
        let draws = self.draws.as_deref().and_then(|draws| serde_json::from_str::<Value>(draws).ok());
        draws.and_then(|mut draws| draws.get_mut("speaker").map(Value::take)).unwrap_or_default()
    }

    pub(crate) fn speaker_name(&self) -> Option<String> {
        self.speaker()["name"].as_str().map(String::from)
    }

    /// Gives an imported pair the voice and condition that its row names, and a recording its speaker.
    pub(crate) fn adopt_own_variant(&mut self, run: &Run) {
        if run.voice_column().or(run.condition_column()).is_some() {
            (self.voice, self.condition) = self.own_variant(run);
        }
    }

    /// The voice and condition that it is shown with.
    pub(crate) fn own_variant(&self, run: &Run) -> (Option<String>, String) {
        let [voice, condition] =
            [Column::voice(run), Column::condition(run)].map(|column| column.value(self, Severity::Perfect));
        (Some(voice).filter(|name| !name.is_empty()), condition)
    }
}
