//! The library's errors as the package's exceptions.

use mishear::Error;
use pyo3::prelude::*;

pub fn exception(py: Python<'_>, error: Error) -> PyErr {
    let class = match error {
        Error::Input(_) | Error::Take(_) => "InputError",
        Error::Conflict(_) | Error::Exists { .. } | Error::Incomplete { .. } => "ConflictError",
        Error::Engine(_) => "EngineError",
        Error::Database(_) | Error::NoDatabase { .. } => "DatabaseError",
        Error::File { .. } => "FileError",
        _ => "Error",
    };
    let made = py.import("mishear._errors").and_then(|module| module.call_method1("make", (class, error.to_string())));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
