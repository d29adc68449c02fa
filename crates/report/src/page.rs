//! A finished web page, and where it belongs.

use std::path::Path;

use mishear_base::error::Result;
use mishear_base::output::Output;

/// How every page starts.
pub const PAGE_START: &str = "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"mishear\">\n";

/// An audit's page that is not yet written. Its links to audio hold only at the place that it was made for.
pub struct Page {
    output: Output,
    html: String,
}

impl Page {
    /// A page of this HTML, for that place.
    pub fn new(output: Output, html: String) -> Self {
        Self { output, html }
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
        for_a_page(self.output.clone()).write(self.html.as_bytes())
    }
}

fn for_a_page(output: Output) -> Output {
    // Git on Windows may have changed its line ends.
    output.rewriting(|start, _| start.replace('\r', "").starts_with(PAGE_START))
}
