//! Which files make up a corpus that is given as a folder, or as several paths.

use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::compression::{extension, plain_name};
use super::kaldi;
use crate::util::error::{Error, FileContext, Result};
use crate::util::files::folder_of;

const EXTENSIONS: [&str; 9] = ["txt", "csv", "tsv", "json", "jsonl", "ndjson", "xlsx", "parquet", "trn"];
/// What lies beside published data, and is none.
const NOT_DATA: [&str; 8] =
    ["readme", "license", "licence", "notice", "citation", "dataset_info", "dataset_infos", "requirements"];

pub struct Listing {
    /// The folder that holds them all.
    pub root: PathBuf,
    /// In the order of their names.
    pub files: Vec<Entry>,
}

pub struct Entry {
    pub path: PathBuf,
    /// Its path from the root, with `/` between its parts.
    pub name: String,
    /// Whether it is only to be copied.
    pub is_companion: bool,
}

pub fn list(paths: &[&Path]) -> Result<Listing> {
    let (mut found, mut passed_over, mut root) = (Vec::new(), Vec::new(), None::<PathBuf>);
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
                    || name.ends_with(".db.audio"))
        };
        for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|cause| Error::Input(format!("cannot read {}: {cause}", path.display())))?;
            let inside =
                if is_folder { entry.path().strip_prefix(path).unwrap_or(path) } else { Path::new(entry.file_name()) };
            match role(entry.path()) {
                _ if entry.file_type().is_dir() => {}
                _ if !is_folder => found.push((home.join(inside), entry.into_path(), false)),
                Some(is_companion) => found.push((home.join(inside), entry.into_path(), is_companion)),
                None => passed_over.push(entry.into_path()),
            }
        }
    }
    let root = root.ok_or_else(|| Error::Input("a corpus needs at least one file".into()))?;
    if found.iter().all(|(.., is_companion)| *is_companion) {
        let (folder, extensions) = (paths[0].display(), EXTENSIONS.join(", "));
        return Err(Error::Input(format!(
            "{folder} has no file that ends in {extensions}, and is no Kaldi data folder"
        )));
    }
    if let Some(first) = passed_over.iter().min() {
        tracing::info!("files that are not read as text: {}, such as {}", passed_over.len(), first.display());
    }
    found.sort();
    found.dedup_by(|a, b| a.0 == b.0);
    let entry = |(whole, path, is_companion): (PathBuf, _, _)| {
        let parts = whole.components().skip(root.components().count()).map(Component::as_os_str);
        Entry { path, name: Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/"), is_companion }
    };
    Ok(Listing { files: found.into_iter().map(entry).collect(), root })
}

/// Whether a file in a folder is only a companion of a corpus file, or `None` if it is neither.
fn role(path: &Path) -> Option<bool> {
    let name = plain_name(path).to_string_lossy().to_lowercase();
    if path.with_file_name(kaldi::RECORDINGS).exists() {
        return (name == kaldi::TEXT || kaldi::COMPANIONS.contains(&&*name)).then_some(name != kaldi::TEXT);
    }
    let is_about_data =
        NOT_DATA.contains(&name.split('.').next().unwrap_or_default()) || name.ends_with(".provenance.json");
    (name == kaldi::TEXT || EXTENSIONS.contains(&&*extension(path)) && !is_about_data).then_some(false)
}
