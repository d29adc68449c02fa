//! Keeps the user's folders, and a voice's arguments, out of a run's record. Older releases stored them, so this is
//! applied to what is read as well as to what is stored.

use std::path::Path;

use mishear_base::files;
use mishear_base::http::private_folder;
use serde_json::{Value, json};

use crate::run::RunSettings;
use crate::tts::VOICE_FILES;

const ARGUMENTS: &str = "arguments_sha256";

/// An absolute path loses its folders.
pub fn shown_path(path: &str) -> &str {
    match Path::new(path) {
        absolute if absolute.is_absolute() => absolute.file_name().and_then(|name| name.to_str()).unwrap_or(path),
        _ => path,
    }
}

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

pub fn hide_commands(mut settings: RunSettings) -> RunSettings {
    settings.voices.values_mut().for_each(|voice| *voice = without_arguments(voice.take()));
    settings
}

/// Leaves the program's name and a hash of the whole command, whose arguments may hold a key.
pub fn without_arguments(mut voice: Value) -> Value {
    if voice["backend"] != "command" || voice.get(ARGUMENTS).is_some() {
        return voice;
    }
    let command = voice["command"].take();
    voice["command"] = json!([shown_path(command[0].as_str().unwrap_or_default())]);
    voice[ARGUMENTS] = files::sha256(command.to_string()).into();
    if let Some(Value::Object(hashes)) = voice.get_mut(VOICE_FILES) {
        // Files in two folders may have one name.
        let shown = |path: String| match shown_path(&path) {
            name if name != path => format!("{name} in {}", &files::sha256(&path)[..8]),
            _ => path,
        };
        *hashes = std::mem::take(hashes).into_iter().map(|(path, hash)| (shown(path), hash)).collect();
    }
    voice
}
