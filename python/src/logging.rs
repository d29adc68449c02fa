//! Keeps the library's log messages until a waiting Python thread passes them on.

use std::fmt::Debug;
use std::sync::{Mutex, Once, PoisonError};

use pyo3::prelude::*;
use tracing::field::Field;
use tracing::{Event, Level, Metadata, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Each with whether it is a warning.
static WAITING: Mutex<Vec<(bool, String)>> = Mutex::new(Vec::new());

/// Not done on import, since the command line has a subscriber of its own.
pub fn start() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Collector))));
}

pub fn pass_on(host: &Bound<'_, PyAny>) -> PyResult<()> {
    let waiting = std::mem::take(&mut *WAITING.lock().unwrap_or_else(PoisonError::into_inner));
    waiting.into_iter().try_for_each(|message| host.call_method1("log", message).map(drop))
}

struct Collector;

impl<S: Subscriber> Layer<S> for Collector {
    fn enabled(&self, metadata: &Metadata<'_>, _: Context<'_, S>) -> bool {
        metadata.target().starts_with("mishear") && *metadata.level() <= Level::INFO
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut message = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| message += &format!("{value:?}"));
        let message = Vec::from_iter(message.lines().map(mishear::report::printable)).join("\n");
        WAITING
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((*event.metadata().level() <= Level::WARN, message));
    }
}
