//! A finished web page, and where it belongs.

use std::io::Write;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use mishear_base::error::{FileContext, Result};
use mishear_base::output::Output;

/// How every page starts.
pub const PAGE_START: &str = "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"mishear\">\n";

/// An audit's page that is not yet written. Its links to audio hold only at the place that it was made for.
pub struct Page {
    output: Output,
    html: String,
    /// Files that go into it, each at a byte of `html`, in order.
    embedded: Vec<(usize, PathBuf)>,
}

impl Page {
    /// A page of this HTML, for that place.
    pub fn new(output: Output, html: String) -> Self {
        Self { output, html, embedded: Vec::new() }
    }

    /// With these files in Base64, each at a byte of the HTML. They are read one by one as it is saved.
    #[doc(hidden)]
    pub fn embedding(self, embedded: Vec<(usize, PathBuf)>) -> Self {
        Self { embedded, ..self }
    }

    /// Refuses a place where a page may not be written, and touches nothing. An earlier page may be replaced.
    pub fn check(output: impl Into<Output>) -> Result<()> {
        for_a_page(output.into()).check()
    }

    /// Where it will be written.
    pub fn path(&self) -> &Path {
        self.output.path()
    }

    /// Writes it whole, or not at all.
    pub fn save(&self) -> Result<()> {
        let (mut file, mut written) = (for_a_page(self.output.clone()).create()?, 0);
        let mut write = |text: &str| file.write_all(text.as_bytes()).cannot("write", self.path());
        for (at, path) in &self.embedded {
            write(&self.html[written..*at])?;
            write(&BASE64_STANDARD.encode(std::fs::read(path).cannot("read", path)?))?;
            written = *at;
        }
        write(&self.html[written..])?;
        file.commit()
    }
}

fn for_a_page(output: Output) -> Output {
    // Git on Windows may have changed its line ends.
    output.rewriting(|start, _| start.replace('\r', "").starts_with(PAGE_START))
}
