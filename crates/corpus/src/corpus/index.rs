//! A corpus that has been read: its ids in memory, and its rows fetched by their index.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mishear_base::error::{Error, Result};
use mishear_base::message;

use crate::corpus::file::File;
use crate::corpus::folder::Name;
use crate::formats::kaldi;
use crate::io::error::ReadError;
use crate::io::limits::{self, MOST_TEXTS};
use crate::io::spool::Spool;
use crate::row::parsed::ParsedRow;
use crate::schema::dialect::Dialect;
use crate::schema::layout::{FileLayout, Layout};
use crate::schema::options::ReadOptions;
use crate::schema::recording::Recent;
use crate::schema::table::Table;

/// The utterances to speak. A row that cannot be read is kept, and fails alone when it is run.
///
/// A large corpus keeps its rows in a temporary file of its own, so the file that it was read from may change or go.
pub struct Corpus {
    /// Its file, or the folder of its files.
    #[doc(hidden)]
    pub path: PathBuf,
    #[doc(hidden)]
    pub sha256: String,
    #[doc(hidden)]
    pub layout: Layout,
    /// As they were given.
    #[doc(hidden)]
    pub reading: ReadOptions,
    /// Whether it is all of a folder, and not files that were named.
    #[doc(hidden)]
    pub is_whole_folder: bool,
    /// Each with the number of rows before it.
    pub(super) files: Vec<(usize, File)>,
    pub(super) copies: Vec<(String, Spool)>,
    /// Each utterance's row, and its index among `parts`.
    pub(super) utterances: Vec<(u32, u32)>,
    pub(super) parts: Vec<String>,
    /// The row that was fetched last, with its index, for its other texts.
    pub(super) last_row: Mutex<Option<(u32, Arc<ParsedRow>)>>,
    pub(super) recent: Recent,
}

/// A table, with its file's path and its name in the corpus's folder.
pub type Named = (Table, PathBuf, Name);

impl Corpus {
    pub(crate) fn of(tables: Vec<Named>, path: &Path, sha256: String, options: &ReadOptions) -> Result<Self> {
        let (mut files, mut layouts, mut copies, mut rows) = (Vec::<(usize, File)>::new(), Vec::new(), Vec::new(), 0);
        let (mut utterances, mut parts, mut index_of) = (Vec::new(), Vec::new(), HashMap::<String, u32>::new());
        // The ids of a Kaldi folder stay its own.
        let is_companion = |table: &Table| matches!(table.format, Dialect::Companion { .. });
        let names = || tables.iter().map(|(.., name)| &name.shown);
        let is_kaldi = names().any(|name| name == kaldi::RECORDINGS) && names().all(|name| !name.contains('/'));
        for (table, path, Name { shown: name, raw: raw_name }) in tables {
            let (format, charset, columns) = (
                table.format.clone(),
                table.charset.clone(),
                table.columns[..table.columns.len() - table.joined].into(),
            );
            let (before, prefix) = (rows, if name.is_empty() || is_kaldi { String::new() } else { format!("{name}:") });
            rows += table.rows.len();
            let workbook = table.workbook.clone();
            let layout = FileLayout { name, raw_name, end: rows as u64, format, charset, columns, workbook };
            copies.extend(layout.copy().map(String::from).zip(table.copy.clone()));
            layouts.push(layout);
            let mut add = |row: usize, part: &str| {
                let index = index_of.get(part).copied().unwrap_or_else(|| {
                    parts.push(part.to_owned());
                    *index_of.entry(part.into()).or_insert(parts.len() as u32 - 1)
                });
                utterances.extend((utterances.len() <= MOST_TEXTS).then_some(((before + row) as u32, index)));
            };
            if !is_companion(&table) {
                files.push((
                    before,
                    File::of(table, &path, prefix, options, &mut add).map_err(|cause| cause.at(&path))?,
                ));
            }
            if utterances.len() > MOST_TEXTS {
                return Err(ReadError::Refused(limits::too_many("texts").into()).at(&path));
            }
        }
        if files.is_empty() {
            return Err(ReadError::Refused("it has no rows".into()).at(path));
        }
        let layout = common_layout(&files, layouts)?;
        let (path, reading, last_row, recent) = (path.to_owned(), options.clone(), Mutex::default(), Recent::default());
        let is_whole_folder = false;
        let corpus =
            Self { path, sha256, layout, reading, is_whole_folder, files, copies, utterances, parts, last_row, recent };
        corpus.with_labelling()
    }
}

/// With every file's columns. Refuses files whose texts are in different ones.
fn common_layout(files: &[(usize, File)], mut each: Vec<FileLayout>) -> Result<Layout> {
    let (_, first) = files.first().ok_or_else(|| Error::Input("a corpus needs at least one file".into()))?;
    let mut common = first.layout.clone();
    for (_, File { path, layout, .. }) in files {
        let roles = |layout: &Layout| (layout.text.clone(), layout.transcript.clone());
        let mut others = [(&mut common.audio, &layout.audio), (&mut common.spoken, &layout.spoken)].into_iter();
        if roles(layout) != roles(&first.layout)
            || others
                .any(|(known, own)| own.as_ref().is_some_and(|own| known.get_or_insert_with(|| own.clone()) != own))
        {
            let (columns, other) = (&layout.columns, first.path.display());
            return Err(ReadError::Refused(message!(
                "its columns {columns:?} do not have the roles of those in {other}"
            ))
            .at(path));
        }
        common.id = common.id.or_else(|| layout.id.clone());
        let added = Vec::from_iter(layout.columns.iter().filter(|column| !common.columns.contains(column)).cloned());
        common.columns.extend(added);
    }
    each.retain(|file| !file.name.is_empty() || file.columns != common.columns);
    Ok(Layout { files: each, ..common })
}
