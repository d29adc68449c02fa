//! A tag for each character or token of a text. The tokens are the text itself, or a list beside it.

use std::ops::Range;

use serde_json::{Map, Value};

use super::classes::Classes;
use super::labels::{Carried, Labels, Transcription, offset, offset_like};
use super::lists::Form;
use super::tags::{self, Chunk};
use super::tokens::{self, Tokens};
use crate::row::edits::Edit;
use crate::row::location::Location;

pub const TOKEN_COLUMNS: [&str; 3] = ["tokens", "words", "chars"];

/// How a corpus writes its tags.
#[derive(Clone, Copy)]
pub struct Tagging<'a> {
    /// Those that BIO lacks.
    pub letters: &'a str,
    pub classes: Classes<'a>,
}

/// A list that has an item for each token.
struct Column {
    key: String,
    form: Form,
    items: Vec<Value>,
}

impl Column {
    fn edit(&self, items: impl Iterator<Item = Value>) -> Edit {
        Edit::set(Location::default().key(&self.key), self.form.write(items.collect()))
    }
}

/// `members` are those of the object around the text, and its edits start from there. A list of tokens may have no tags.
pub fn read(members: &Map<String, Value>, text: &str, tags: Option<&str>, tagging: Tagging) -> Result<Labels, String> {
    let column = |key: &str| {
        let (form, items) = Form::read(members.get(key)?)?;
        Some(Column { key: key.into(), form, items })
    };
    let tags = tags.map(|key| column(key).ok_or("there is no list of tags")).transpose()?;
    let (tokens, listed) = tokens_of(members, text, tags.as_ref().map(|tags| tags.items.len()))?;
    let names = tags.iter().flat_map(|tags| &tags.items).map(|tag| tagging.classes.name(tag));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    let chunks = tags::chunks(&names)?;
    let bytes = |chunk: &Chunk| tokens.ranges[chunk.tokens.start].start..tokens.ranges[chunk.tokens.end - 1].end;
    let chunks = Vec::from_iter(chunks.into_iter().filter(|chunk| !bytes(chunk).is_empty()));
    let spans = chunks.iter().map(|chunk| (bytes(chunk), chunk.label())).collect();

    let is_parallel = |other: &Column| {
        let is_own = tags.iter().chain(&listed).any(|own| own.key == other.key) || other.form == Form::Spaced;
        let is_named_so = ["tag", "pos"].iter().any(|part| other.key.contains(part));
        listed.is_some()
            && !is_own
            && other.items.len() == tokens.ranges.len()
            && (other.items.len() > 1 || is_named_so)
    };
    let parallel = members.keys().filter_map(|key| column(key)).filter(is_parallel).collect();
    let followed = if listed.is_some() { tokens.ranges.clone() } else { Vec::new() };
    let letters = tagging.letters.to_owned() + &tags::letters(names.iter().map(String::as_str));
    let (has_words, classes) = (tokens.has_words(), tagging.classes.0.to_vec());
    let row = TaggedRow { listed, tags, parallel, chunks, has_words, letters, classes };
    Ok(Labels { tokens: followed, ..Labels::new(&tokens.text, spans, move |heard| row.write(heard)) })
}

/// With their list, unless they are just the text's characters. `count` is the number of tags.
fn tokens_of(
    members: &Map<String, Value>,
    key: &str,
    count: Option<usize>,
) -> Result<(Tokens, Option<Column>), String> {
    let fits = |length: usize| count.is_none_or(|count| count == length);
    let words = |key: &str| Form::read_words(members.get(key)?).filter(|(_, words)| fits(words.len()));
    let column = |key: &str, form| Some(Column { key: key.into(), form, items: Vec::new() });
    let (text, own) = (members[key].as_str(), words(key));
    let beside = TOKEN_COLUMNS.into_iter().filter(|other| *other != key).find_map(|other| {
        let (form, words) = words(other)?;
        Some((Tokens::find(text?, &words)?, column(other, form)))
    });
    match (own, text) {
        (Some((form @ (Form::List | Form::Json), words)), _) => Ok((Tokens::join(&words), column(key, form))),
        _ if let Some(found) = beside => Ok(found),
        (_, Some(text)) if fits(text.chars().count()) => Ok((Tokens::characters(text), None)),
        (Some((form, words)), _) if words.len() > 1 => Ok((Tokens::join(&words), column(key, form))),
        (_, text) => Err(match (text, Form::read_words(&members[key])) {
            (Some(text), _) => format!("there are {} tags for {} characters", count.unwrap_or(0), text.chars().count()),
            (_, Some((_, words))) => format!("there are {} tags for {} tokens", count.unwrap_or(0), words.len()),
            _ => format!("{key:?} is not a list of strings"),
        }),
    }
}

struct TaggedRow {
    listed: Option<Column>,
    tags: Option<Column>,
    /// Such as parts of speech. A new token has those of the one that it stands for.
    parallel: Vec<Column>,
    chunks: Vec<Chunk>,
    has_words: bool,
    letters: String,
    classes: Vec<String>,
}

impl TaggedRow {
    fn write(&self, heard: &Transcription) -> Carried {
        let tokens: Vec<(Range<usize>, usize)> = match self.listed {
            Some(_) => tokens::of_transcript(heard, self.has_words),
            None => Tokens::characters(heard.transcript).ranges.into_iter().map(|bytes| (bytes, 0)).collect(),
        };
        let words = || tokens.iter().map(|(bytes, _)| Value::from(&heard.transcript[bytes.clone()]));
        let mut edits = Vec::from_iter(self.listed.iter().map(|listed| listed.edit(words())));
        let inherited = |other: &Column| other.edit(tokens.iter().map(|(_, owner)| other.items[*owner].clone()));
        edits.extend(self.parallel.iter().map(inherited));

        let index = |byte: usize| tokens.partition_point(|(bytes, _)| bytes.start < byte);
        let moved = self.chunks.iter().zip(&heard.spans).filter_map(|(chunk, bytes)| {
            let tokens = bytes.as_ref().map(|bytes| index(bytes.start)..index(bytes.end))?;
            Some(Chunk { tokens, suffix: chunk.suffix.clone(), first: chunk.first })
        });
        let names = tags::write(moved, tokens.len(), &self.letters).into_iter();
        edits.extend(self.tags.as_ref().map(|tags| match tags.items.first().filter(|tag| offset(tag).is_some()) {
            Some(old) => tags.edit(names.map(|name| offset_like(old, Classes(&self.classes).number(&name)))),
            None => tags.edit(names.map(Value::from)),
        }));
        Carried { is_void: self.listed.is_some() && tokens.is_empty(), ..edits.into() }
    }
}
