//! A noisy copy of the input: its own files, rows, columns and formats, with transcripts in place of its texts.

mod clean_copies;

use std::fs::File;
use std::io::BufWriter;
use std::path::{Component, Path, PathBuf};

use mishear_base::Remedy::ExportReplace;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::{
    CopyOptions, Edit, Fields, FileLayout, FileWriter, LOST_SPANS, Location, LostSpans, Step, Stream, Transcription,
    copy_endings, write_back,
};
use serde_json::Value;

use super::destination::Destination;
use super::names;
use super::sink::{Export, Exporter, Sink};
use crate::store::Pair;

pub const REPLACE: Exporter = Exporter { by_row: true, needs_copies: true, ..Exporter::new("replace", open) };

struct Replace<'a> {
    export: &'a Export<'a>,
    spoken: Option<&'a String>,
    /// Where a corpus of several files is being written.
    folder: PathBuf,
    /// The files that are not yet begun.
    files: std::vec::IntoIter<FileLayout>,
    /// The file that is being written, with the positions before its first row and of its last.
    file: (Box<dyn FileWriter>, [u64; 2]),
    /// The row that is gathering its transcripts.
    row: Option<Row>,
}

struct Row {
    position: u64,
    fields: String,
    edits: Vec<Edit>,
    /// `None` where its questions are marked in its place.
    lost_spans: Option<usize>,
}

fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let layout = &export.run.corpus.layout;
    let mut files = layout.each_file().into_iter();
    let first = files.next().ok_or_else(|| Error::Database("the run's corpus has no file".into()))?;
    let (folder, out) = if layout.is_folder() {
        let folder = destination.folder()?;
        (folder.clone(), create(&folder, &first)?)
    } else {
        if let Some(out) = destination.path() {
            let why = message!("{ExportReplace} writes the input's own format");
            names::require_ending(out, copy_endings(&first)?, &why)?;
        }
        (PathBuf::new(), destination.stream()?)
    };
    let file = (writer(export, &first, out)?, [0, first.end]);
    Ok(Box::new(Replace { export, spoken: clean_copies::spoken_column(layout), folder, files, file, row: None }))
}

fn create(folder: &Path, file: &FileLayout) -> Result<Stream> {
    let name = &file.path();
    // The name comes from a database, which anyone may have made.
    if !name.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Error::Database(message!("the run's file {name:?} is not inside its folder")));
    }
    let path = folder.join(name);
    files::create_folder_of(&path)?;
    Stream::new(name, BufWriter::new(File::create_new(&path).cannot("write", &path)?))
}

fn writer(export: &Export, file: &FileLayout, out: Stream) -> Result<Box<dyn FileWriter>> {
    let options = export.options;
    let marks = options.lost_spans == LostSpans::Mark;
    let options = CopyOptions { utf8: options.utf8, formulas: options.formulas(), marks };
    write_back(out, file, &export.run.corpus.layout, &export.copies, options)
}

impl Replace<'_> {
    /// Writes the row before it, if this is the first that is seen of the pair's.
    fn row_of(&mut self, pair: &Pair) -> Result<&mut Row> {
        if self.row.as_ref().is_some_and(|row| row.position != pair.position) {
            self.write_row()?;
        }
        let new =
            || Row { position: pair.position, fields: pair.fields.to_string(), edits: Vec::new(), lost_spans: Some(0) };
        Ok(self.row.get_or_insert_with(new))
    }

    fn write_row(&mut self) -> Result<()> {
        let Some(Row { position, fields, mut edits, lost_spans }) = self.row.take() else { return Ok(()) };
        let marks = self.export.options.lost_spans == LostSpans::Mark;
        edits.extend(lost_spans.filter(|_| marks).map(|count| Edit::set(Location::default().key(LOST_SPANS), count)));
        self.skip_to(position)?;
        let (writer, [before, _]) = &mut self.file;
        writer.row((position - *before - 1) as usize, &fields, edits)
    }

    /// Finishes each file that ends before this position.
    fn skip_to(&mut self, position: u64) -> Result<()> {
        while let [_, end] = self.file.1
            && end < position
            && let Some(next) = self.files.next()
        {
            let writer = writer(self.export, &next, create(&self.folder, &next)?)?;
            std::mem::replace(&mut self.file, (writer, [end, next.end])).0.finish()?;
        }
        Ok(())
    }
}

impl Sink for Replace<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let (export, layout, spoken) = (self.export, &self.export.run.corpus.layout, self.spoken);
        let (row, at) = (self.row_of(pair)?, layout.location(pair.text_column.as_deref()));
        if export.keeps_original(pair) {
            return Ok(());
        }
        // The text may be only a part of its cell.
        let cell = if let [Step::Key(column)] = &at.0[..] {
            Fields::from_json(&pair.fields).text(column)
        } else {
            String::new()
        };
        let replaced = if cell.contains(&pair.text) {
            cell.replacen(&pair.text, &pair.asr_text, 1)
        } else {
            pair.asr_text.clone()
        };
        row.edits.extend((pair.asr_text != pair.text).then(|| Edit::set(at.clone(), Value::String(replaced))));
        row.edits.extend(spoken.and_then(|column| clean_copies::of_spoken(pair, column)));
        if let Some((labels, moved)) = export.spans(pair)? {
            if pair.asr_text != pair.text && layout.spans.as_ref().is_some_and(|scheme| scheme.is_inline()) {
                row.edits.extend(clean_copies::of_annotated(pair, layout, &at, &labels.spans));
            }
            let spans = Vec::from_iter(moved.into_iter().map(|moved| moved.bytes));
            let lost = spans.iter().filter(|span| span.is_none()).count();
            row.lost_spans = row.lost_spans.filter(|_| !labels.is_by_question).map(|count| count + lost);
            row.edits.extend((labels.write)(&Transcription {
                transcript: &pair.asr_text,
                spans,
                lost: export.options.lost_spans,
            }));
        }
        Ok(())
    }

    fn write_unchanged(&mut self, row: &Pair) -> Result<()> {
        self.row_of(row).map(drop)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.write_row()?;
        self.skip_to(u64::MAX)?;
        self.file.0.finish()
    }
}
