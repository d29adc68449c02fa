//! The record beside an export, read back.

use std::path::{Path, PathBuf};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::{files, message};
use mishear_corpus::{PROVENANCE_SUFFIX, ReadOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::export::ExportOptions;
use crate::run::RunSettings;

pub struct Provenance {
    pub json: Value,
    /// The export that it lies beside, which may be gone.
    pub export: PathBuf,
    pub run: String,
    pub settings: RunSettings,
    pub reading: ReadOptions,
    pub options: ExportOptions,
}

impl Provenance {
    /// `path` is the record, or its export.
    pub fn read(path: &Path) -> Result<Self> {
        let path = PathBuf::from_iter(path.components());
        let export =
            path.to_str().and_then(|path| path.strip_suffix(PROVENANCE_SUFFIX)).map_or(path.clone(), PathBuf::from);
        let path = files::with_suffix(&export, PROVENANCE_SUFFIX);
        let bad =
            |cause: serde_json::Error| Error::Input(message!("{} is no export's provenance: {cause}", path.display()));
        let json: Value = serde_json::from_str(&files::read_text(&path).cannot("read", &path)?).map_err(bad)?;
        let (run, corpus) = (String::deserialize(&json["run"]).map_err(bad)?, &json["corpus"]);
        if json["export"]["options"].is_null() {
            return Err(Error::Input(message!(
                "{} lacks its export's options, as that of an earlier release does; export the run {run:?} again",
                path.display()
            )));
        }
        // A run of an earlier release did not note all that its corpus was read with.
        let reading =
            corpus.get("reading").cloned().unwrap_or_else(|| json!({ "text_column": corpus["text_columns"] }));
        Ok(Self {
            settings: RunSettings::deserialize(&json["settings"]).map_err(bad)?,
            reading: ReadOptions::deserialize(reading).map_err(bad)?,
            options: ExportOptions::deserialize(&json["export"]["options"]).map_err(bad)?,
            json,
            export,
            run,
        })
    }

    /// What was named as the corpus, from the working folder or from a folder above the export.
    pub fn corpus(&self) -> Option<Vec<PathBuf>> {
        let (corpus, export) = (&self.json["corpus"], std::path::absolute(&self.export).ok()?);
        let path = Path::new(corpus["path"].as_str()?);
        let folders = [Path::new("")].into_iter().chain(export.ancestors().skip(1));
        let is_source = |found: &PathBuf| found.exists() && found.canonicalize().ok() != export.canonicalize().ok();
        let root = folders.map(|folder| folder.join(path)).find(is_source)?;
        let named = Vec::<PathBuf>::deserialize(&corpus["files"]).ok();
        Some(named.map_or_else(|| vec![root.clone()], |names| names.iter().map(|name| root.join(name)).collect()))
    }

    /// What the export was called when it was written, which chose its format.
    pub fn name(&self) -> &std::ffi::OsStr {
        let recorded = self.json["export"]["name"].as_str().and_then(|name| Path::new(name).file_name());
        recorded.or(self.export.file_name()).unwrap_or_default()
    }
}
