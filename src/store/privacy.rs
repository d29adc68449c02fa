//! Keeps the user's folders out of a run's record. Older releases stored them, so this is applied
//! to what is read as well as to what is stored.

use std::path::Path;

use mishear_base::files::shown_path;
use mishear_base::http::private_folder;
use serde_json::Value;

/// A failure's reason, in which the corpus's files and recordings are named from its folder.
pub fn without_folder(reason: &str, corpus_path: impl AsRef<Path>) -> String {
    private_folder(corpus_path).map_or_else(|| reason.into(), |folder| reason.replace(&folder, ""))
}

/// In an engine's notes, such as the name of a local model.
pub fn hide_folders(notes: &mut Value) {
    match notes {
        Value::String(text) => *text = shown_path(text).into(),
        Value::Array(items) => items.iter_mut().for_each(hide_folders),
        Value::Object(members) => members.values_mut().for_each(hide_folders),
        _ => {}
    }
}
