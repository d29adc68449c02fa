//! Data goes to stdout, and logs to stderr above the progress bar. Neither panics when it is closed.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use console::style;
use indicatif::MultiProgress;
use tracing::Level;

use super::flags::flag;

pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn print(text: impl Display) -> io::Result<()> {
    let mut out = io::stdout().lock();
    write!(out, "{text}").and_then(|()| out.flush())
}

pub fn print_json(value: &serde_json::Value) -> io::Result<()> {
    print(format_args!("{value:#}\n"))
}

/// Shows the library's messages and our own, with no time stamp or module.
pub fn start_logging() {
    mishear::log::subscribe(flag, |level, message| {
        let prefix = match level {
            Level::ERROR => style("error: ").red().bold(),
            Level::WARN => style("warning: ").yellow(),
            _ => style(""),
        };
        let _ = BARS.suspend(|| writeln!(io::stderr(), "{}{message}", prefix.for_stderr()));
    });
}
