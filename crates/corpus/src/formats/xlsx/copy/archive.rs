//! The zip archive that holds a workbook's parts.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::xml::{self, elements};

pub struct Archive(ZipArchive<Cursor<Vec<u8>>>);

/// A relationship from one part to another.
pub struct Link {
    pub id: String,
    pub kind: String,
    pub part: String,
}

impl Archive {
    pub fn new(bytes: Vec<u8>) -> xml::Result<Self> {
        Ok(Self(ZipArchive::new(Cursor::new(bytes))?))
    }

    pub fn charts(&mut self) -> xml::Result<Vec<String>> {
        let mut parts = Vec::new();
        for index in 0..self.0.len() {
            parts.push(key_of(&self.0.by_index_raw(index)?.name()?));
        }
        parts.iter().filter(|part| part.contains("charts/chart")).map(|part| self.read(part)).collect()
    }

    /// Letter case counts for nothing in a part's name.
    pub fn read(&mut self, part: &str) -> xml::Result<String> {
        for index in 0..self.0.len() {
            let mut file = self.0.by_index(index)?;
            if key_of(&file.name()?) == part.to_lowercase() {
                let mut text = String::new();
                file.read_to_string(&mut text)?;
                return Ok(text.trim_start_matches('\u{FEFF}').into());
            }
        }
        Err(format!("it has no part {part}").into())
    }

    pub fn links(&mut self, part: &str, folder: &str) -> xml::Result<Vec<Link>> {
        let link = |entry: &xml::Element| {
            let (kind, target) = (entry.attribute("Type")?, entry.attribute("Target")?);
            let part = target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), String::from);
            Some(Link { id: entry.attribute("Id")?, kind: kind.rsplit('/').next()?.into(), part })
        };
        Ok(elements(&self.read(part)?, "Relationship")?.iter().filter_map(link).collect())
    }

    /// With these parts replaced, or removed.
    pub fn with(mut self, parts: &HashMap<String, Option<String>>) -> xml::Result<Vec<u8>> {
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.0.len() {
            let file = self.0.by_index_raw(index)?;
            let name = file.name()?.into_owned();
            match parts.get(&key_of(&name)) {
                None => out.raw_copy_file(file)?,
                Some(None) => {}
                Some(Some(text)) => {
                    out.start_file(name, SimpleFileOptions::DEFAULT)?;
                    out.write_all(text.as_bytes())?;
                }
            }
        }
        Ok(out.finish()?.into_inner())
    }
}

fn key_of(name: &str) -> String {
    name.replace('\\', "/").to_lowercase()
}
