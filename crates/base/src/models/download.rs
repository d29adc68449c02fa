//! Downloading a file into a draft, which a later attempt or process goes on with.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use indicatif::{HumanBytes, ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::blocking::Response;
use reqwest::{Method, StatusCode};
use sha2::Digest;

use super::hub::{Checksum, Hub, HubPath};
use crate::error::{FileContext, Result};
use crate::files::{self, Lock};
use crate::retry::RetryError;

impl Hub {
    /// The file appears at `path` only once it matches its hash.
    pub(super) fn download(&self, at: &HubPath, checksum: &Checksum, path: &Path, _lock: &Lock) -> Result<()> {
        let draft = files::with_suffix(path, files::DRAFT_SUFFIX);
        let length = || draft.metadata().map_or(0, |draft| draft.len());
        self.when_online(at, || {
            loop {
                let before = length();
                let reply = self.send(Method::GET, at, before)?.ok_or_else(|| self.failure(at, "404 Not Found"))?;
                // A server may ignore the range, and send it all.
                let start = if reply.status() == StatusCode::PARTIAL_CONTENT { before } else { 0 };
                match self.receive(reply, at, &draft, start) {
                    // An attempt that got further uses up no retry.
                    Err(_) if start > 0 && length() > start => continue,
                    received => received?,
                }
                let (found, expected) = hashes(&draft, checksum)?;
                if found == expected {
                    return Ok(fs::rename(&draft, path).cannot("write", path)?);
                }
                fs::remove_file(&draft).cannot("remove", &draft)?;
                if start == 0 {
                    return Err(self.failure(at, &format!("its hash is {found}, not {expected}")).into());
                }
            }
        })
    }

    /// Writes the body after the draft's first `start` bytes, under a progress bar.
    fn receive(&self, mut reply: Response, at: &HubPath, draft: &Path, start: u64) -> Result<(), RetryError> {
        let mut file = File::options().create(true).append(true).open(draft).cannot("write", draft)?;
        file.set_len(start).cannot("write", draft)?;
        let size = reply.content_length();
        let about = size.map(|size| format!(" ({})", HumanBytes(size))).unwrap_or_default();
        let part = if start > 0 { "the rest of " } else { "" };
        tracing::info!("downloading {part}{} of {}{about}", at.name, at.repo);
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}  {bytes_per_sec}  {eta} left");
        let bar = size
            .map_or_else(ProgressBar::no_length, ProgressBar::new)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = reply
                .read(&mut buffer)
                .map_err(|cause| self.transient(at, &format!("cut short ({})", cause.kind())))?;
            if count == 0 {
                return Ok(file.sync_all().cannot("write", draft)?);
            }
            file.write_all(&buffer[..count]).cannot("write", draft)?;
            bar.inc(count as u64);
        }
    }
}

/// The file's hash, and the one that it should have.
fn hashes<'a>(path: &Path, checksum: &'a Checksum) -> Result<(String, &'a str)> {
    match checksum {
        Checksum::Sha256(expected) => Ok((files::sha256_of_file(path)?, expected)),
        Checksum::GitBlob(expected) => {
            let body = fs::read(path).cannot("read", path)?;
            let blob = sha1::Sha1::new_with_prefix(format!("blob {}\0", body.len()));
            Ok((hex::encode(blob.chain_update(&body).finalize()), expected))
        }
    }
}
