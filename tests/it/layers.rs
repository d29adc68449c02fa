//! The modules import only downwards, in the order that `lib.rs` declares them, and no two files import each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

pub fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then(|| path.into())),
    }
}

#[test]
fn no_module_imports_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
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

/// The paths that a file's code names outside its tests, with the braces of each `use` multiplied out.
fn paths_named(text: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let ignored = r"(?ms)^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+ \{.*?^\}|^ *//[^\n]*|pub\(in [^)]*\)";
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

/// The files that import each other, given each file's text by its path below `src`.
///
/// A path leads to the last module in it, so a re-exported name counts as the re-exporting file's.
fn mutual_imports(files: &BTreeMap<String, String>) -> Vec<(&str, &str)> {
    fn module_of(file: &str) -> Vec<&str> {
        file.trim_end_matches(".rs").split('/').filter(|part| !["mod", "lib"].contains(part)).collect()
    }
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
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let named = |path: PathBuf| {
        (path.strip_prefix(&source).unwrap().to_string_lossy().replace('\\', "/"), fs::read_to_string(&path).unwrap())
    };
    let files: BTreeMap<_, _> =
        sources(&source).into_iter().filter(|path| !path.ends_with("tests.rs")).map(named).collect();
    let pairs: Vec<_> = mutual_imports(&files).iter().map(|(one, other)| format!("{one} and {other}")).collect();
    assert!(!files.is_empty() && pairs.is_empty(), "{pairs:#?}");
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
