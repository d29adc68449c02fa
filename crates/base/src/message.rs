//! Text for a user, in which the advice stays a value, so that each face can word it in its own terms.

use std::fmt::{self, Display, Write};
use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};

use crate::remedy::Remedy;

/// As `format!`, but makes a [`Message`]. It keeps each [`Remedy`] among the arguments, or in an error that is one.
#[macro_export]
macro_rules! message {
    ($($arguments:tt)*) => {{ $crate::Message::of(format_args!($($arguments)*)) }};
}

/// What went wrong, and the [remedies](Remedy) that it names. It reads as a `str`, with this library's names for them.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Pieces", from = "Pieces")]
pub struct Message {
    text: String,
    remedies: Vec<(Range<usize>, Remedy)>,
}

impl Message {
    /// What an error, or any other value, displays.
    pub fn of(value: impl Display) -> Self {
        let mut message = Self::default();
        // Only the value's own `Display` can fail, and what it wrote until then is kept.
        let _ = write!(message, "{value}");
        message
    }

    /// The options and calls that it advises, in order.
    pub fn remedies(&self) -> impl Iterator<Item = Remedy> {
        self.remedies.iter().map(|(_, remedy)| *remedy)
    }

    /// Its text, with your own name for each remedy. Nothing else in it changes.
    pub fn worded(&self, name: impl Fn(Remedy) -> String) -> String {
        self.pieces().map(|(text, remedy)| text.to_owned() + &remedy.map(&name).unwrap_or_default()).collect()
    }

    /// Each stretch of plain text, and the remedy after it.
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<Remedy>)> {
        let starts = [0].into_iter().chain(self.remedies.iter().map(|(place, _)| place.end));
        let ends = self.remedies.iter().map(|(place, remedy)| (place.start, Some(*remedy)));
        starts.zip(ends.chain([(self.text.len(), None)])).map(|(start, (end, remedy))| (&self.text[start..end], remedy))
    }
}

/// A message between machines.
#[derive(Serialize, Deserialize)]
struct Pieces(Vec<(String, Option<Remedy>)>);

impl From<Message> for Pieces {
    fn from(message: Message) -> Self {
        Self(message.pieces().map(|(text, remedy)| (text.into(), remedy)).collect())
    }
}

impl From<Pieces> for Message {
    fn from(Pieces(pieces): Pieces) -> Self {
        Self::of(fmt::from_fn(|f| pieces.iter().try_for_each(|(text, remedy)| write_piece(f, text, *remedy))))
    }
}

fn write_piece(f: &mut fmt::Formatter<'_>, text: &str, remedy: Option<Remedy>) -> fmt::Result {
    f.write_str(text)?;
    remedy.map_or(Ok(()), |remedy| remedy.fmt(f))
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let place = self.text.len()..self.text.len() + text.len();
        self.remedies.extend(Remedy::that_wrote(text).map(|remedy| (place, remedy)));
        self.text.write_str(text)
    }
}

impl Display for Message {
    /// Piece by piece, so that a message which quotes this one keeps its remedies.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().try_for_each(|(text, remedy)| write_piece(f, text, remedy))
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, remedies: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<&T> for Message {
    fn eq(&self, text: &&T) -> bool {
        self.text == text.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Remedy::{JobName, JobUpdate, Overwrite};
    use crate::error::Error;

    fn as_flag(remedy: Remedy) -> String {
        format!("--{}", remedy.option())
    }

    #[test]
    fn a_remedy_stays_a_value_through_the_errors_that_quote_it() {
        let inner = Error::Conflict(message!("a.csv has changed; pass {JobUpdate}, or {JobName}"));
        let outer = message!("stopped: {inner}. {}", Error::Exists { path: "b".into() });
        assert_eq!(Vec::from_iter(outer.remedies()), [JobUpdate, JobName, Overwrite]);
        assert_eq!(serde_json::from_value::<Message>(serde_json::json!(outer)).unwrap(), outer);
        assert!(outer.starts_with("stopped: a.csv has changed; pass `Job::update`, or `Job::name`. b exists"));
        assert_eq!(
            outer.worded(as_flag),
            "stopped: a.csv has changed; pass --update, or --name. b exists; pass --overwrite to replace it"
        );
    }

    #[test]
    fn a_users_words_are_never_taken_for_a_remedy() {
        let column = JobUpdate.to_string();
        assert_eq!(
            message!("no column {column}; see {JobName}").worded(as_flag),
            "no column `Job::update`; see --name"
        );
    }
}
