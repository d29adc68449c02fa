//! The library's warnings and notes, for a program that shows them in its own terms.

use std::borrow::Cow;
use std::fmt::{Debug, Write};
use std::sync::LazyLock;

use mishear_base::{Message, Remedy, pattern};
use mishear_report::printable;
use regex::Regex;
use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Gives `show` each of mishear's messages, unless the process has a `tracing` subscriber already.
///
/// Each remedy is called what `name` calls it. Passwords are hidden, and control characters are made printable.
pub fn subscribe(name: fn(Remedy) -> String, show: fn(Level, &str)) {
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Worded { name, show }));
}

/// For a URL that was typed where none belongs, and that a message would repeat.
pub fn without_passwords(message: &str) -> Cow<'_, str> {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^\s/:@]*:)\S*@"));
    PASSWORD.replace_all(message, "$1[secret]@")
}

struct Worded {
    name: fn(Remedy) -> String,
    show: fn(Level, &str),
}

impl<S: Subscriber> Layer<S> for Worded {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("mishear") && *metadata.level() <= Level::INFO
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut message = Message::default();
        event.record(&mut |_: &Field, value: &dyn Debug| _ = write!(message, "{value:?}"));
        let text = message.worded(self.name);
        (self.show)(
            *event.metadata().level(),
            &Vec::from_iter(without_passwords(&text).lines().map(printable)).join("\n"),
        );
    }
}
