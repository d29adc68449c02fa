//! Keeps the library's log messages until a waiting Python thread passes them on.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use tracing::Level;

use crate::errors::keyword;

/// Each with whether it is a warning.
static WAITING: Mutex<Vec<(bool, String)>> = Mutex::new(Vec::new());

/// Not done on import, since the command line has a subscriber of its own.
pub fn start() {
    mishear::log::subscribe(keyword, |level, message| {
        WAITING.lock().unwrap_or_else(PoisonError::into_inner).push((level <= Level::WARN, message.into()));
    });
}

pub fn pass_on(host: &Bound<'_, PyAny>) -> PyResult<()> {
    let waiting = std::mem::take(&mut *WAITING.lock().unwrap_or_else(PoisonError::into_inner));
    waiting.into_iter().try_for_each(|message| host.call_method1("log", message).map(drop))
}
