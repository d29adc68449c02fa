//! The files that decide what an engine's program makes: its scripts and models.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use mishear_base::error::{FileContext, Result};
use mishear_base::files;

/// The extensions of scripts and models.
const PROGRAMS: &str =
    "sh bash zsh py pyz js mjs ts rb pl php lua r jl jar awk onnx pt pth bin ckpt safetensors gguf npz model";
/// Those of settings, and of the recordings that a voice is cloned from. In a shell's line they may be scratch files.
const DATA: &str = "json yaml yml toml ini cfg conf wav flac mp3";

/// Where the program is, if it can be found.
pub fn locate(program: &str, folder: &Path) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = if program.contains('/') { vec![folder.to_owned()] } else { std::env::split_paths(&path).collect() };
    folders.into_iter().map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// The hash of each file, by its name in the engine's file: the program, what its arguments name, and `listed`.
///
/// An argument may also name a file that the program writes, such as a log. So only the first counts
/// whatever it is, as an interpreter's script.
pub fn hashes(command: &[String], listed: &[String], folder: &Path) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    let Some((program, arguments)) = command.split_first() else { return Ok(hashes) };
    let is_installed = !program.contains('/') || Path::new(program).is_absolute();
    match locate(program, folder) {
        Some(path) if !is_installed => drop(hashes.insert(program.clone(), files::sha256_of_file(&path)?)),
        // An installed binary differs from machine to machine, and so does a script's first line.
        Some(path) if is_script(&path) => {
            let script = fs::read(&path).cannot("read", &path)?;
            let body = script.splitn(2, |&byte| byte == b'\n').last().unwrap_or_default();
            hashes.insert(program.clone(), files::sha256(body));
        }
        _ => {}
    }
    let has_extension = |name: &str, known: &str| {
        let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
        known.split(' ').any(|known| extension == known)
    };
    let values = arguments.iter().flat_map(|argument| [Some(&**argument), argument.split_once('=').map(|pair| pair.1)]);
    let values: Vec<_> = values.flatten().collect();
    let words: Vec<_> = arguments.iter().flat_map(|argument| argument.split([' ', '=', '\'', '"', ';'])).collect();
    let modules = words.windows(2).filter(|pair| pair[0] == "-m").map(|pair| pair[1].replace('.', "/"));
    let modules: Vec<_> =
        modules.flat_map(|module| [format!("{module}.py"), format!("{module}/__main__.py")]).collect();
    let programs =
        values.iter().chain(&words).filter(|name| has_extension(name, PROGRAMS) || is_script(&folder.join(name)));
    let named = programs.chain(values.iter().filter(|name| has_extension(name, DATA))).copied();
    let first = arguments.first().filter(|_| is_installed);
    let named =
        named.chain(first.into_iter().chain(&modules).map(String::as_str)).filter(|name| folder.join(name).is_file());
    for name in named.chain(listed.iter().map(String::as_str)) {
        if !hashes.contains_key(name) {
            hashes.insert(name.to_owned(), files::sha256_of_file(&folder.join(name))?);
        }
    }
    Ok(hashes)
}

fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!"
}
