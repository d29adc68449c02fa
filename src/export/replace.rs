//! A noisy copy of the input: its own files, rows, columns and formats, with transcripts in place of its texts.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use mishear_base::Remedy::ExportReplace;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::{
    CopyOptions, Edit, FileLayout, FileWriter, LOST_SPANS, Location, LostSpans, Stream, copy_endings, write_back,
};
use rayon::prelude::*;

use super::destination::Destination;
use super::names;
use super::sink::{Export, Exporter, Sink};
use crate::noisy;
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
        for extra in &layout.extras {
            let (mut file, copy) =
                (create_file(&folder, extra)?, extra.copy().and_then(|hash| export.copies.get(hash)));
            copy.map_or(Ok(0), |copy| std::io::copy(&mut copy.reader(), &mut file)).cannot("write", &extra.path())?;
        }
        (folder.clone(), create(&folder, &first)?)
    } else {
        if let Some(out) = destination.path() {
            let why = message!("{ExportReplace} writes the input's own format");
            names::require_ending(out, copy_endings(&first)?, &why)?;
        }
        (PathBuf::new(), destination.stream()?)
    };
    let file = (writer(export, &first, out)?, [0, first.end]);
    Ok(Box::new(Replace { export, spoken: noisy::spoken_column(layout), folder, files, file, row: None }))
}

fn create(folder: &Path, file: &FileLayout) -> Result<Stream> {
    Stream::new(&file.path(), BufWriter::new(create_file(folder, file)?))
}

fn create_file(folder: &Path, file: &FileLayout) -> Result<File> {
    let name = &file.path();
    // The name comes from a database, which anyone may have made.
    if !files::stays_inside(name) {
        return Err(Error::Database(message!("the run's file {name:?} is not inside its folder")));
    }
    let path = folder.join(name);
    files::create_folder_of(&path)?;
    File::create_new(&path).cannot("write", &path)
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
        self.write_all(std::slice::from_ref(pair))
    }

    fn write_all(&mut self, pairs: &[Pair]) -> Result<()> {
        let export = self.export;
        for (pair, noisy) in pairs.iter().zip(pairs.par_iter().map(|pair| export.noisy(pair)).collect::<Vec<_>>()) {
            let (noisy, spoken) = (noisy?, self.spoken.filter(|_| !export.keeps_original(pair)));
            let row = self.row_of(pair)?;
            row.edits.extend(noisy.edits.into_iter().chain(spoken.and_then(|column| noisy::of_spoken(pair, column))));
            row.lost_spans = row.lost_spans.filter(|_| !noisy.is_by_question).map(|count| count + noisy.lost_spans);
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
