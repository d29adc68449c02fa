//! The folder of an experiment's results. Its manifest says what each output was made from, so that none is made twice,
//! and no file of the user's is replaced.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::output::Output;
use mishear_base::{files, message};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::build_info;

const MANIFEST: &str = "manifest.json";

pub struct Results {
    pub folder: PathBuf,
    /// Whether a file that the experiment did not write may be replaced.
    overwrite: bool,
    manifest: Manifest,
}

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    /// The hash of all that each was made from, by its path in the folder. It is empty while one is being written.
    outputs: BTreeMap<String, String>,
    /// The hash of each finished file itself, which shows whether it has been edited since.
    sha256: BTreeMap<String, String>,
}

/// A hash of what an output is made from.
pub fn fingerprint(sources: &Value) -> String {
    files::sha256(json!([build_info::VERSION, build_info::COMMIT, sources]).to_string())
}

impl Results {
    /// Writes nothing.
    pub fn open(folder: PathBuf, overwrite: bool) -> Result<Self> {
        Output::new(&folder).check_folder()?;
        let path = folder.join(MANIFEST);
        let manifest = match fs::read(&path).ok().map(|bytes| serde_json::from_slice(&bytes)) {
            Some(Ok(manifest)) => manifest,
            Some(Err(_)) if !overwrite => return Err(Output::new(path).exists()),
            _ => Manifest::default(),
        };
        Ok(Self { folder, overwrite, manifest })
    }

    pub fn has(&self, name: &str, fingerprint: &str) -> bool {
        self.manifest.outputs.get(name).is_some_and(|own| own == fingerprint) && self.folder.join(name).exists()
    }

    /// The outputs that are no exports.
    pub fn reports(&self) -> Vec<String> {
        self.manifest.outputs.keys().filter(|name| !name.starts_with("exports/")).cloned().collect()
    }

    fn is_edited(&self, name: &str) -> bool {
        let is_other = |own: &String| files::sha256_of_file(&self.folder.join(name)).is_ok_and(|now| now != *own);
        self.manifest.sha256.get(name).is_some_and(is_other)
    }

    /// An output to write. It replaces what is there only if that is its own earlier version, as it was written.
    pub fn begin(&mut self, name: &str) -> Result<Output> {
        let output = Output::new(self.folder.join(name));
        let is_ours = self.manifest.outputs.contains_key(name) && !self.is_edited(name) || !output.path().exists();
        if is_ours {
            self.manifest.sha256.remove(name);
            self.manifest.outputs.insert(name.into(), String::new());
            self.save()?;
        }
        Ok(output.overwrite(is_ours || self.overwrite))
    }

    pub fn finish(&mut self, name: &str, fingerprint: &str) -> Result<()> {
        self.manifest.outputs.insert(name.into(), fingerprint.into());
        self.manifest
            .sha256
            .extend(files::sha256_of_file(&self.folder.join(name)).ok().map(|hash| (name.into(), hash)));
        self.save()
    }

    pub fn write(&mut self, name: &str, bytes: &[u8], fingerprint: &str) -> Result<()> {
        self.begin(name)?.write(bytes)?;
        self.finish(name, fingerprint)
    }

    /// Deletes a table or a figure that the experiment no longer has, so that it is not taken for a current one.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        // Anyone may have written the manifest.
        if !files::stays_inside(Path::new(name)) {
            return Err(Error::Input(message!(
                "{} lists {name:?}, which is not in its folder",
                self.folder.join(MANIFEST).display()
            )));
        }
        let path = self.folder.join(name);
        if path.is_file() && !self.is_edited(name) {
            fs::remove_file(&path).cannot("remove", &path)?;
        }
        self.manifest.outputs.remove(name);
        self.manifest.sha256.remove(name);
        self.save()
    }

    fn save(&self) -> Result<()> {
        Output::new(self.folder.join(MANIFEST))
            .overwrite(true)
            .write(format!("{:#}\n", json!(self.manifest)).as_bytes())
    }
}
