//! An export that is a folder. Its provenance lists its files, so that the next export removes those and no others.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_base::output::Output;
use mishear_corpus::shown_name;
use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::provenance;

/// Each file's hash, by its path in the folder.
type Listing = BTreeMap<String, String>;

pub struct Folder {
    out: Output,
    /// Where its links lead.
    target: PathBuf,
    /// What the export before this one wrote. `None` if its provenance does not say.
    earlier: Option<Listing>,
    staging: TempDir,
}

impl Folder {
    pub fn start(out: Output) -> Result<Self> {
        out.check_folder()?;
        provenance::beside(&out).check()?;
        let target = out.target();
        let prefix = files::draft_prefix(&target);
        let is_draft = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(&prefix);
        let mut earlier = Some(Listing::new());
        if fs::read_dir(&target).into_iter().flatten().flatten().any(|entry| !is_draft(&entry)) {
            let not_ours = || out.refusal("is not an earlier export, and is not empty; name another folder");
            let mut record = provenance::read(&out).ok_or_else(not_ours)?;
            if !out.overwrites() {
                return Err(out.exists());
            }
            earlier = serde_json::from_value(record["export"]["files"].take()).ok();
        }
        // A folder that exists may be a disk of its own, so the draft goes inside it.
        let place = if target.exists() { &target } else { files::create_folder_of(&target)? };
        files::remove_drafts(place, &prefix);
        let staging = tempfile::Builder::new().prefix(&prefix).suffix(files::DRAFT_SUFFIX).tempdir_in(place);
        let folder = Self { staging: staging.cannot("write", out.path())?, out, target, earlier };
        fs::create_dir(folder.draft()).cannot("write", folder.out.path())?;
        Ok(folder)
    }

    pub fn draft(&self) -> PathBuf {
        self.staging.path().join("new")
    }

    pub fn commit(self, provenance: &Value) -> Result<()> {
        let new = self.files_in(&self.draft())?;
        let hashed = |(name, path): (&String, &PathBuf)| Ok((name.clone(), files::sha256_of_file(path)?));
        let listing = new.iter().map(hashed).collect::<Result<Listing>>()?;
        let record = |files: &Listing, is_whole: bool| {
            let mut record = provenance.clone();
            record["export"]["files"] = json!(files);
            if !is_whole {
                record["export"]["unfinished"] = true.into();
            }
            provenance::write(&self.out, &record)
        };
        if !self.target.exists() {
            record(&listing, true)?;
            return fs::rename(self.draft(), &self.target).cannot("write", self.out.path());
        }
        let old = self.to_remove(&listing)?;
        // So that an export which is killed between here and its end can be made again.
        record(&listing.clone().into_iter().chain(self.earlier.clone().unwrap_or_default()).collect(), false)?;
        let mut moves = Vec::new();
        for draft in new.into_values() {
            let path = self.target.join(draft.strip_prefix(self.draft()).unwrap_or(&draft));
            if let Ok(earlier) = path.metadata() {
                fs::set_permissions(&draft, earlier.permissions()).cannot("write", &path)?;
            }
            moves.push((draft, path));
        }
        old.iter().try_for_each(|path| fs::remove_file(path).cannot("replace", path))?;
        for (draft, path) in moves {
            files::create_folder_of(&path)?;
            fs::rename(draft, &path).cannot("write", &path)?;
        }
        for path in &old {
            // Only an empty folder can be removed so.
            let _ = path.ancestors().skip(1).take_while(|above| *above != self.target).try_for_each(fs::remove_dir);
        }
        record(&listing, true)
    }

    /// The earlier export's files. One that has been edited since stays, unless a new one takes its name.
    fn to_remove(&self, new: &Listing) -> Result<Vec<PathBuf>> {
        let (mut old, inputs) = (Vec::new(), self.out.inputs_inside());
        for (name, path) in self.files_in(&self.target)? {
            let (shown, is_in_the_way) = (self.out.join(&name), new.contains_key(&name));
            let holds_new = || new.range(format!("{name}/")..format!("{name}0")).next().is_some();
            let is_ours = match self.earlier.as_ref().map(|earlier| earlier.get(&name)) {
                _ if path.is_symlink() => false,
                Some(Some(hash)) => is_in_the_way || files::sha256_of_file(&path)? == *hash,
                Some(None) => false,
                None if is_in_the_way => true,
                None => {
                    return Err(shown.refusal(
                        "may be yours or the earlier export's, whose provenance lists no files; \
                         move it away, or name another folder",
                    ));
                }
            };
            if is_ours && (inputs.iter().any(|input| input == Path::new(&name)) || is_read_only(&path)) {
                shown.check_place()?;
            }
            if is_ours {
                old.push(path);
            } else if is_in_the_way || holds_new() {
                return Err(shown.refusal("is in the way, and no export wrote it; move it, or name another folder"));
            }
        }
        match new.keys().find(|name| self.target.join(name).is_dir()) {
            Some(name) => Err(self.out.join(name).refusal("is a folder, where the export has a file; move it")),
            None => Ok(old),
        }
    }

    /// Files and links, by their names in a listing.
    fn files_in(&self, folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
        let mut found = BTreeMap::new();
        let draft = self.staging.path().file_name().unwrap_or_default();
        for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != draft) {
            let entry = entry.map_err(|cause| Error::Input(message!("cannot list {}: {cause}", folder.display())))?;
            if !entry.file_type().is_dir() {
                found.insert(shown_name(entry.path().strip_prefix(folder).unwrap_or(entry.path())), entry.into_path());
            }
        }
        Ok(found)
    }
}

fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.permissions().readonly())
}
