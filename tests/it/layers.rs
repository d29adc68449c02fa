//! The layers: crates depend only downwards, the modules of `mishear` import only downwards in the order that `lib.rs`
//! declares them, no two files import each other, and the command line names only what is public.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// From the top. Those of one layer do not depend on each other.
const CRATES: [&[&str]; 7] =
    [&["report"], &["whisper", "kokoro"], &["cuda", "simd"], &["corpus"], &["audio"], &["text"], &["base"]];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn crate_folders() -> Vec<PathBuf> {
    fs::read_dir(root().join("crates")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The text of each file of a package but its tests, by its path below `src`.
fn code_of(package: &Path) -> BTreeMap<String, String> {
    let source = package.join("src");
    let named = |path: PathBuf| {
        (path.strip_prefix(&source).unwrap().to_string_lossy().replace('\\', "/"), fs::read_to_string(&path).unwrap())
    };
    sources(&source).into_iter().filter(|path| !path.to_string_lossy().ends_with("tests.rs")).map(named).collect()
}

pub fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then(|| path.into())),
    }
}

#[test]
fn no_crate_depends_on_one_above_it() {
    let layer = |name: &str| CRATES.iter().position(|layer| layer.contains(&name)).expect(name);
    let dependency = Regex::new(r"(?m)^(?:\[.*dependencies\.)?mishear-(\w+)").unwrap();
    let mut edges = Vec::new();
    for folder in crate_folders() {
        let name = folder.file_name().unwrap().to_string_lossy().into_owned();
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        edges.extend(dependency.captures_iter(&manifest).map(|found| (name.clone(), found[1].to_owned())));
    }
    let upward = Vec::from_iter(edges.iter().filter(|(from, to)| from != to && layer(from) >= layer(to)));
    assert!(edges.len() >= CRATES.len() && upward.is_empty(), "{upward:?}");
}

#[test]
fn no_module_imports_one_above_it() {
    let source = root().join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    let modules: Vec<_> = declared.captures_iter(&root).map(|found| found[1].to_owned()).collect();
    let import = Regex::new(r"(?m)^ *(?:pub(?:\(\w+\))? )?use crate::(\w+)").unwrap();
    let (mut upward, mut imports) = (Vec::new(), 0);
    for (index, module) in modules.iter().enumerate() {
        for path in sources(&source.join(module)) {
            for found in import.captures_iter(&fs::read_to_string(&path).unwrap()) {
                imports += 1;
                upward.extend(modules[..index].contains(&found[1].into()).then(|| (path.clone(), found[1].to_owned())));
            }
        }
    }
    assert!(imports > 0 && upward.is_empty(), "{upward:#?}");
}

/// The paths that a file's code names outside its tests and macros, with the braces of each `use` multiplied out.
fn paths_named(text: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let ignored = r"(?ms)^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+ \{.*?^\}|^ *//[^\n]*|pub\(in [^)]*\)|\$crate";
        [ignored, r"((?:\w+::)+)\{([^{}]*)\}", r"\w+(?:::\w+)*", r"\w+(?:::(?:\w+|\*))+"]
            .map(|form| Regex::new(form).unwrap())
    });
    let [ignored, group, member, path] = &*PATTERNS;
    let mut code = ignored.replace_all(text, "").into_owned();
    while group.is_match(&code) {
        let spread = |found: &Captures| member.replace_all(&found[2], format!("{}$0", &found[1])).into_owned();
        code = group.replace_all(&code, spread).into_owned();
    }
    path.find_iter(&code).map(|found| found.as_str().into()).collect()
}

fn module_of(file: &str) -> Vec<&str> {
    file.trim_end_matches(".rs").split('/').filter(|part| !["mod", "lib"].contains(part)).collect()
}

/// The files that import each other, given each file's text by its path below `src`.
///
/// A path leads to the last module in it, so a re-exported name counts as the re-exporting file's.
fn mutual_imports(files: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
    let modules: BTreeMap<_, _> = files.keys().map(|file| (module_of(file), file.as_str())).collect();
    let mut imports = BTreeSet::new();
    for (file, text) in files {
        for path in paths_named(text) {
            let mut module = module_of(file);
            for part in path.split("::") {
                match part {
                    "crate" => module.clear(),
                    "super" => drop(module.pop()),
                    "self" => {}
                    _ if modules.contains_key(&[&module[..], &[part]].concat()) => module.push(part),
                    _ => break,
                }
            }
            imports.extend(modules.get(&module).map(|target| (file.as_str(), *target)));
        }
    }
    imports.iter().copied().filter(|&(from, to)| from < to && imports.contains(&(to, from))).collect()
}

#[test]
fn no_two_files_import_each_other() {
    let mut pairs = Vec::new();
    for package in crate_folders().into_iter().chain([root().into()]) {
        let files = code_of(&package);
        assert!(files.contains_key("lib.rs"), "{}", package.display());
        let named = |(one, other)| format!("{one} and {other} in {}", package.display());
        pairs.extend(mutual_imports(&files).into_iter().map(named));
    }
    assert!(pairs.is_empty(), "{pairs:#?}");
}

#[test]
fn an_import_is_seen_in_each_of_its_forms_but_not_in_a_comment_or_a_test() {
    let is_mutual = |child: &str| {
        let files = [("lib.rs", ""), ("a/mod.rs", "pub use b::B;"), ("a/b.rs", child), ("a/c.rs", "")];
        mutual_imports(&files.map(|(file, text)| (file.into(), text.into())).into()) == [("a/b.rs", "a/mod.rs")]
    };
    let seen = [
        "use super::A;",
        "use super::*;",
        "use super::{\n    c::{C, D},\n    A,\n};",
        "use crate::a::A;",
        "super::f()",
    ];
    let unseen = ["use super::{c, c::C};", "/// [`super::A`]", "#[cfg(test)]\nmod tests {\n    use super::A;\n}"];
    assert_eq!((seen.map(is_mutual), unseen.map(is_mutual)), ([true; 5], [false; 3]));
}

/// Whether a user's program could name `path`, which stands in `file`, or it stays inside the command line.
fn is_public(path: &str, file: &str, files: &BTreeMap<String, String>) -> bool {
    let parts = Vec::from_iter(path.split("::"));
    match parts[0] {
        "crate" => return parts[1] == "cli",
        "super" => return parts.iter().take_while(|&&part| part == "super").count() < module_of(file).len(),
        "mishear" => {}
        other => return !other.starts_with("mishear_"),
    }
    let text_of = |module: &[&str]| files.iter().find(|(file, _)| module_of(file) == module).map(|(_, text)| text);
    // The tasks are exported from the top.
    let mut module = if text_of(&["tasks", parts[1]]).is_some() { vec!["tasks"] } else { Vec::new() };
    for part in &parts[1..] {
        let Some(text) = text_of(&module) else { break };
        let declares = |visibility: &str| {
            let item = format!(r"(?m)^{visibility} ?(?:use [^;]*|(?:async )?\w+ ){}\b[^:]", regex::escape(part));
            Regex::new(&item).unwrap().is_match(text)
        };
        if !declares("pub ") && declares(r"(?:pub\(\w+\))?") {
            return false;
        }
        module.push(part);
    }
    true
}

#[test]
fn the_command_line_names_only_what_is_public() {
    let files = code_of(root());
    let own = files.iter().filter(|(file, _)| file.starts_with("cli/"));
    let named =
        Vec::from_iter(own.flat_map(|(file, text)| paths_named(text).into_iter().map(move |path| (file, path))));
    let private = Vec::from_iter(named.iter().filter(|(file, path)| !is_public(path, file, &files)));
    assert!(named.iter().any(|(_, path)| path == "mishear::Job") && private.is_empty(), "{private:#?}");

    let hidden = ["mishear::store::Run", "mishear::cor::map", "crate::Job", "super::super::Job", "mishear_base::files"];
    assert_eq!(hidden.map(|path| is_public(path, "cli/run.rs", &files)), [false; 5]);
}
