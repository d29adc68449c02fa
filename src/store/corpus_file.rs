//! The file that a run's rows came from, and how it is told from another of the same name.

use std::path::{Path, PathBuf};

use mishear_base::files;
use mishear_corpus::{Corpus, Layout, ReadOptions, Spool};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CorpusFile {
    /// As it was given. Only older releases stored the folders of an absolute one.
    pub path: String,
    pub sha256: String,
    pub layout: Layout,
    /// The options that it was read with. `None` in an older release's run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<Value>,
    /// Whether it is all of a folder, and not files that were named.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_whole_folder: bool,
    /// `None` for what was no file, such as stdin, and in an older release's run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    place: Option<Place>,
    /// Those of its files that are to be stored whole, with their hashes.
    #[serde(skip)]
    pub(super) copies: Vec<(String, Spool)>,
}

/// Where a corpus lay. The database may be moved with it or without it.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Place {
    from_database: String,
    absolute_sha256: String,
}

impl CorpusFile {
    pub fn new(corpus: &Corpus, database: &Path) -> Self {
        let mut reading = corpus.reading.clone();
        reading.hypotheses = reading.hypotheses.map(|path| files::shown_path(&path.to_string_lossy()).into());
        let (mut reading, unset) = (json!(reading), json!(ReadOptions::default()));
        reading.as_object_mut().into_iter().for_each(|options| options.retain(|name, value| *value != unset[name]));
        Self {
            reading: Some(reading),
            is_whole_folder: corpus.is_whole_folder,
            path: files::shown_path(&corpus.path.to_string_lossy()).into(),
            sha256: corpus.sha256.clone(),
            layout: corpus.layout.clone(),
            place: Place::of(&corpus.path, database),
            copies: corpus.copies(),
        }
    }

    /// Whether `corpus` is this very file or folder, however it has been edited. `None` if nothing tells.
    pub fn is_where(&self, corpus: &Corpus, database: &Path) -> Option<bool> {
        let (own, other) = (&self.layout, &corpus.layout);
        let shares_a_file = || own.files.iter().any(|own| other.files.iter().any(|other| own.name == other.name));
        if own.is_folder() && other.is_folder() && !shares_a_file() {
            return Some(false);
        }
        // An older release recorded the path, but not the folder that it was given in.
        let was = self.place.clone().or_else(|| Place::of(&files::folder_of(database).join(&self.path), database))?;
        let now = Place::of(&corpus.path, database)?;
        Some(was.from_database == now.from_database || was.absolute_sha256 == now.absolute_sha256)
    }

    /// The places where its files may be.
    pub fn files(&self, database: &Path) -> Vec<PathBuf> {
        let from_database = self.place.as_ref().map_or(&self.path, |place| &place.from_database);
        let roots = [files::folder_of(database).join(from_database), self.path.clone().into()];
        let within = |root: &PathBuf| {
            Vec::from_iter(self.layout.files.iter().chain(&self.layout.extras).map(|file| root.join(&file.name)))
        };
        if self.layout.is_folder() { roots.iter().flat_map(within).collect() } else { roots.into() }
    }
}

impl Place {
    fn of(path: &Path, database: &Path) -> Option<Self> {
        // A file that is a link keeps its own name, since an edit may point it elsewhere.
        let absolute = match path.is_file() {
            true => files::folder_of(path).canonicalize().ok()?.join(path.file_name()?),
            false => path.canonicalize().ok().filter(|path| path.is_dir())?,
        };
        let relative = pathdiff::diff_paths(&absolute, files::folder_of(database).canonicalize().ok()?)?;
        Some(Self {
            from_database: relative.to_string_lossy().into(),
            absolute_sha256: files::sha256(absolute.as_os_str().as_encoded_bytes()),
        })
    }
}
