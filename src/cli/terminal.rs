//! Data goes to stdout, and logs to stderr above the progress bar. Neither panics when it is closed.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::LazyLock;

use console::style;
use indicatif::MultiProgress;
use regex::Regex;
use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::flags::with_flags;
use mishear::report::printable;

pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn print(text: impl Display) -> io::Result<()> {
    let mut out = io::stdout().lock();
    write!(out, "{text}").and_then(|()| out.flush())
}

pub fn print_json(value: &serde_json::Value) -> io::Result<()> {
    print(format_args!("{value:#}\n"))
}

pub fn start_logging() {
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Plain));
}

/// For a URL that was typed where none belongs, and that an error would repeat.
pub fn without_passwords(message: &str) -> Cow<'_, str> {
    static PASSWORD: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(://[^\s/:@]*:)\S*@").ok());
    PASSWORD.as_ref().map_or(message.into(), |password| password.replace_all(message, "$1[secret]@"))
}

/// Our own messages, with no time stamp or module.
struct Plain;

impl<S: Subscriber> Layer<S> for Plain {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("mishear") && *metadata.level() <= Level::INFO
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| message += &format!("{value:?}"));
        let message = with_flags(&without_passwords(&message)).lines().map(printable).collect::<Vec<_>>().join("\n");
        let prefix = match *event.metadata().level() {
            Level::ERROR => style("error: ").red().bold(),
            Level::WARN => style("warning: ").yellow(),
            _ => style(""),
        };
        let _ = BARS.suspend(|| writeln!(io::stderr(), "{}{message}", prefix.for_stderr()));
    }
}
