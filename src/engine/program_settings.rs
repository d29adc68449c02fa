//! The settings of an engine that is a program: how they are written, and all that is read from them.

use std::collections::BTreeMap;

use mishear_base::files::{self, shown_path};
use serde_json::{Value, json};

use crate::run::RunSettings;

const BACKEND: &str = "command";
/// The hashes of the files that the program uses, by their names.
const FILES: &str = "files_sha256";
const ARGUMENTS: &str = "arguments_sha256";

pub(super) fn of(name: &str, command: &[String], others: &[(&str, Value)], hashes: BTreeMap<String, String>) -> Value {
    let mut settings = json!({ "backend": BACKEND, "name": name, "command": command });
    for (key, value) in others {
        settings[key] = value.clone();
    }
    if !hashes.is_empty() {
        settings[FILES] = json!(hashes);
    }
    settings
}

/// Whether the setting at this path within an engine's is the hash of a file, or all of those.
pub fn is_file_hash(path: &[&str]) -> bool {
    path.first() == Some(&FILES)
}

/// Drops the hashes from `asked` if `stored` has none. Returns whether it did.
pub fn omit_unrecorded_files(stored: &Value, asked: &mut Value) -> bool {
    stored.get(FILES).is_none() && asked.as_object_mut().is_some_and(|asked| asked.shift_remove(FILES).is_some())
}

/// A voice's settings hold its arguments, which find its stored speech. A run's record does not.
pub fn hide_commands(mut settings: RunSettings) -> RunSettings {
    settings.voices.values_mut().for_each(|voice| *voice = without_arguments(voice.take()));
    settings
}

/// Leaves the program's name and a hash of the whole command, whose arguments may hold a key.
pub fn without_arguments(mut settings: Value) -> Value {
    if settings["backend"] != BACKEND || settings.get(ARGUMENTS).is_some() {
        return settings;
    }
    let command = settings["command"].take();
    settings["command"] = json!([shown_path(command[0].as_str().unwrap_or_default())]);
    settings[ARGUMENTS] = files::sha256(command.to_string()).into();
    if let Some(Value::Object(hashes)) = settings.get_mut(FILES) {
        // Files in two folders may have one name.
        let shown = |path: String| match shown_path(&path) {
            name if name != path => format!("{name} in {}", &files::sha256(&path)[..8]),
            _ => path,
        };
        *hashes = std::mem::take(hashes).into_iter().map(|(path, hash)| (shown(path), hash)).collect();
    }
    settings
}
