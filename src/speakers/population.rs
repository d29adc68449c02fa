//! A population: its voices, and how each habit is spread.

use std::collections::BTreeMap;
use std::path::PathBuf;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::Language;
use serde_json::{Value, json};

use super::habit::Habit;
use super::spread::Spread;
use crate::tts::Voice;

/// People to draw speakers from, for [`Job::speakers`](crate::Job::speakers). A *speaker* is a voice with habits of
/// speech, a room and a recording device.
///
/// ```
/// let everyday = mishear::Population::find("everyday")?;
/// assert!(everyday.to_toml().contains("carelessness"));
/// # Ok::<(), mishear::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Population {
    pub(crate) name: String,
    pub(crate) description: String,
    /// How many speakers a run draws.
    pub(crate) size: usize,
    /// Built-in names, and paths of voice files. If it has none, the language's usual voices speak.
    pub(crate) voices: Vec<String>,
    pub(crate) habits: BTreeMap<Habit, Spread>,
    /// The share of speakers who have each merger, or each region's.
    pub(crate) mergers: BTreeMap<String, f64>,
    /// Where the paths of its voices start.
    pub(crate) folder: PathBuf,
}

impl Population {
    const SIZE: usize = 200;

    /// Its speakers are the language's usual voices, as they are.
    pub(crate) fn plain(name: &str) -> Self {
        let (description, voices, habits, mergers, folder) = Default::default();
        Self { name: name.into(), size: Self::SIZE, description, voices, habits, mergers, folder }
    }

    /// What a run calls it: its file's name, without `.toml`.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn find_voices(&self, language: &dyn Language) -> Result<Vec<Voice>> {
        let find = |name: &String| match self.folder.join(name) {
            path if !Voice::is_built_in(name) && (path.extension().is_some() || path.is_file()) => {
                Voice::find(&path.to_string_lossy())
            }
            _ => Voice::find(name),
        };
        let voices =
            if self.voices.is_empty() { Voice::usual(language) } else { self.voices.iter().map(find).collect() };
        voices.map_err(|cause| self.refusal(&cause))
    }

    pub(crate) fn refusal(&self, cause: &Error) -> Error {
        Error::Input(message!("the population {:?}: {cause}", self.name))
    }

    /// All of it that decides a take, but for its voices, which a run records itself.
    pub(crate) fn settings(&self) -> Value {
        let habits = self.habits.iter().map(|(habit, spread)| (habit.name(), json!(spread)));
        json!({ "name": self.name, "size": self.size, "habits": habits.collect::<Value>(), "mergers": self.mergers })
    }
}
