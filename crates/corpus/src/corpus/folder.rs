//! Which files make up a corpus that is given as a folder, or as several paths.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files::{self, folder_of};
use mishear_base::message;
use walkdir::{DirEntry, WalkDir};

use crate::formats::{conll, kaldi, registry};
use crate::io::compression::{extension, is_zipped, plain_name};
use crate::schema::audio_column::EXTENSIONS;

/// What the record beside an export adds to its name.
pub const PROVENANCE_SUFFIX: &str = ".provenance.json";
/// What lies beside published data, and is none.
const NOT_DATA: [&str; 8] =
    ["readme", "license", "licence", "notice", "citation", "dataset_info", "dataset_infos", "requirements"];

/// Ways of packing a file that cannot be read.
const PACKED: [&str; 5] = ["xz", "bz2", "lz4", "br", "7z"];

pub struct Listing {
    /// The folder that holds them all.
    pub root: PathBuf,
    /// In the order of their names.
    pub files: Vec<Entry>,
    /// The other files of its folders.
    pub extras: Vec<Entry>,
}

pub struct Entry {
    pub path: PathBuf,
    pub name: Name,
    /// Whether it is only to be copied.
    pub is_companion: bool,
}

/// A file's path from the root, with `/` between its parts. Empty for a corpus of one file.
#[derive(Default)]
pub struct Name {
    /// Each byte that is not UTF-8 is written as in `%A4`.
    pub shown: String,
    /// Empty unless it has such bytes.
    pub raw: Vec<u8>,
}

impl Name {
    fn of(path: &Path) -> Self {
        let bytes = Vec::from_iter(path.iter().map(|part| part.as_encoded_bytes())).join(&b'/');
        let mut shown = String::new();
        for chunk in bytes.utf8_chunks() {
            shown += chunk.valid();
            shown.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
        }
        Self { raw: if shown.as_bytes() == bytes { Vec::new() } else { bytes }, shown }
    }
}

/// A path within a folder, with `/` between its parts, and each byte that is not UTF-8 as in `%A4`.
pub fn shown_name(path: &Path) -> String {
    Name::of(path).shown
}

pub fn list(paths: &[&Path]) -> Result<Listing> {
    let (mut found, mut passed_over, mut root) = (Vec::new(), Vec::new(), None::<PathBuf>);
    let mut exported = Vec::new();
    for &path in paths {
        let is_folder = path.metadata().cannot("read", path)?.is_dir();
        let folder = if is_folder { path } else { folder_of(path) };
        let home = folder.canonicalize().cannot("find", folder)?;
        root = Some(root.map_or(home.clone(), |root| {
            root.components().zip(home.components()).take_while(|(a, b)| a == b).map(|(part, _)| part).collect()
        }));
        let is_shown = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(name.starts_with('.')
                    || name.starts_with("~$")
                    || name == "__MACOSX"
                    || name.ends_with(".db.audio")
                    || entry.file_type().is_dir() && kaldi::is_split(entry.path()))
        };
        for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|cause| Error::Input(message!("cannot read {}: {cause}", path.display())))?;
            let inside =
                if is_folder { entry.path().strip_prefix(path).unwrap_or(path) } else { Path::new(entry.file_name()) };
            match role(entry.path()) {
                _ if entry.file_type().is_dir() => {}
                _ if !is_folder => found.push((home.join(inside), entry.into_path(), false)),
                Some(is_companion) if entry.path().ancestors().take(entry.depth()).any(is_export) => {
                    exported.push((home.join(inside), entry.into_path(), is_companion));
                }
                Some(is_companion) => found.push((home.join(inside), entry.into_path(), is_companion)),
                None if entry.path().ancestors().take(entry.depth()).any(is_export) => {}
                None => passed_over.push((home.join(inside), entry.into_path(), true)),
            }
        }
    }
    let root = root.ok_or_else(|| Error::Input("a corpus needs at least one file".into()))?;
    passed_over.iter().try_for_each(|(_, path, _)| require_unpacked(path))?;
    if found.is_empty() {
        // A folder of nothing but exports was named in order to read them.
        found = exported;
    } else if let Some((_, first, _)) = exported.iter().min() {
        tracing::info!("files of earlier exports that are not read: {}, such as {}", exported.len(), first.display());
    }
    if found.iter().all(|(.., is_companion)| *is_companion) {
        let (folder, extensions) = (paths[0].display(), registry::endings().join(", "));
        return Err(Error::Input(message!(
            "{folder} has no file that ends in {extensions}, and is no Kaldi data folder"
        )));
    }
    if let Some((_, first, _)) = passed_over.iter().min() {
        tracing::info!("files that are not read as text: {}, such as {}", passed_over.len(), first.display());
    }
    found.sort();
    found.dedup_by(|a, b| a.0 == b.0);
    let entry = |(whole, path, is_companion): (PathBuf, _, _)| Entry {
        path,
        name: Name::of(whole.strip_prefix(&root).unwrap_or(&whole)),
        is_companion,
    };
    let (files, mut names) = (Vec::from_iter(found.into_iter().map(entry)), HashSet::new());
    if let Some(twin) = files.iter().find(|file| !names.insert(&file.name.shown)) {
        return Err(Error::Input(message!("two files would be called {}; rename one", twin.name.shown)));
    }
    passed_over.sort();
    passed_over.dedup_by(|a, b| a.0 == b.0);
    let extras = passed_over.into_iter().map(entry).filter(|extra| !names.contains(&extra.name.shown)).collect();
    Ok(Listing { files, extras, root })
}

/// Whether a file or a folder has an export's provenance beside it.
fn is_export(path: &Path) -> bool {
    let provenance = std::fs::read(files::with_suffix(path, PROVENANCE_SUFFIX)).unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(&provenance).is_ok_and(|json| json["export"]["mishear"].is_string())
}

/// Refuses a shard that would be left out only because of how it is packed.
fn require_unpacked(path: &Path) -> Result<()> {
    let inner = path.with_extension("");
    if PACKED.contains(&&*extension(path)) && role(&inner) == Some(false) && !inner.exists() {
        let path = path.display();
        return Err(Error::Input(message!("{path} cannot be read; unpack it, or move it out of the corpus's folder")));
    }
    Ok(())
}

/// Whether a file in a folder is only a companion of a corpus file, or `None` if it is neither.
fn role(path: &Path) -> Option<bool> {
    let name = plain_name(path).to_string_lossy().to_lowercase();
    if path.with_file_name(kaldi::RECORDINGS).exists() {
        return (name == kaldi::TEXT || kaldi::COMPANIONS.contains(&&*name)).then_some(name != kaldi::TEXT);
    }
    let is_about_data =
        NOT_DATA.contains(&name.split('.').next().unwrap_or_default()) || name.ends_with(PROVENANCE_SUFFIX);
    // An archive beside its own file adds nothing.
    let is_twin = is_zipped(path) && path.with_extension("").exists();
    let is_known = || registry::endings().contains(&&*extension(path)) || is_conll(path);
    (name == kaldi::TEXT || !is_about_data && !is_twin && is_known()).then_some(false)
}

fn is_conll(path: &Path) -> bool {
    let mut start = Vec::new();
    !EXTENSIONS.contains(&&*extension(path))
        && path.is_file()
        && File::open(path).and_then(|file| file.take(conll::SHOWN_BY as u64).read_to_end(&mut start)).is_ok()
        && conll::resembles(&start)
}
