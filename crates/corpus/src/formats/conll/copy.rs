//! A CoNLL file in which every byte stays but those of the edited sentences and of the ones that are left out.

use mishear_base::error::Result;

use super::sentences::{self, Sentence, Style};
use crate::formats::support::writer::{FileWriter, Original, Shape, edited, unreadable_copy};
use crate::io::stream::Stream;
use crate::io::text::is_padding;
use crate::io::text_out::TextOut;
use crate::row::edits::Edit;

struct Conll {
    out: TextOut,
    text: String,
    style: Style,
    sentences: Vec<Sentence>,
    /// The next sentence, and the first byte that is neither written nor left out.
    next: usize,
    from: usize,
}

pub fn open(out: Stream, shape: Shape, Original { copy, .. }: Original) -> Result<Box<dyn FileWriter>> {
    let text = std::io::read_to_string(copy.reader()).map_err(unreadable_copy)?;
    let (out, style, sentences) = (TextOut::new(out, &shape.charset), Style::of(&text), sentences::all(&text));
    Ok(Box::new(Conll { out, text, style, sentences, next: 0, from: 0 }))
}

impl Conll {
    /// Writes what stands between the sentences up to this one. The blank lines after one that is left out go with it.
    fn skip_to(&mut self, index: usize) -> Result<()> {
        for Sentence { bytes, .. } in self.sentences.get(self.next..index).unwrap_or_default() {
            self.out.put(&self.text[self.from.min(bytes.start)..bytes.start])?;
            self.from = self.text.len() - self.text[bytes.end..].trim_start_matches(is_padding).len();
        }
        let start = self.sentences.get(index).map_or(self.text.len(), |sentence| sentence.bytes.start);
        self.next = index + 1;
        self.out.put(&self.text[self.from.min(start)..start])
    }
}

impl FileWriter for Conll {
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()> {
        let bytes = self.sentences.get(index).ok_or_else(|| unreadable_copy("it has too few sentences"))?.bytes.clone();
        self.skip_to(index)?;
        self.from = bytes.end;
        if edits.is_empty() {
            return self.out.put(&self.text[bytes]);
        }
        let row = edited(index, fields, &edits)?;
        let list = |name: &String| serde_json::from_str(&row.text(name)).map_err(unreadable_copy);
        self.out.put(&self.style.write(&self.style.names.iter().map(list).collect::<Result<Vec<_>>>()?))
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.skip_to(self.sentences.len())?;
        self.out.finish()
    }
}
