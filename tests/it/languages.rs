//! Nothing knows a language but the files that are its own.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::harness::Folder;
use crate::layers::sources;

/// A language's folders, wherever they are; its line in the registry; a benchmark in it; and tests.
fn may_know(code: &str, path: &str) -> bool {
    [&format!("/{code}/"), "/text/src/lang/"].iter().any(|folder| path.contains(folder))
        || code == "zh" && path.contains("/tasks/cor/")
        || ["/tests.rs", "/fuzz.rs"].iter().any(|name| path.ends_with(name))
}

#[test]
fn only_a_languages_own_files_import_it() {
    ["zh", "en"].into_iter().for_each(is_imported_only_by_its_own);
}

fn is_imported_only_by_its_own(code: &str) {
    let (root, import) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Regex::new(&format!(r"\blang::(\{{[^;]*)?\b{code}\b")).unwrap());
    let files = ["src", "crates", "python/src"].into_iter().flat_map(|folder| sources(&root.join(folder)));
    let (own, others): (Vec<_>, Vec<_>) = files
        .filter(|path| import.is_match(&fs::read_to_string(path).unwrap()))
        .map(|path| format!("/{}", path.strip_prefix(root).unwrap().display()).replace('\\', "/"))
        .partition(|path| may_know(code, path));
    assert!(!own.is_empty() && others.is_empty(), "{others:#?}");
}

#[test]
fn naming_the_default_language_changes_nothing_that_is_stored() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text\n書店,書電\n");
    folder.ok("score a.csv --name named --language zh");
    folder.ok("score a.csv --name unnamed");
    assert_eq!(folder.sql("SELECT DISTINCT settings FROM runs"), [r#"{"source":"pairs","norm":"standard@3"}"#]);
    assert_eq!(folder.ok("say --pinyin --language zh 銀行").stdout, "銀/yin2 行/hang2\n");
    for line in ["run a.csv", "score a.csv", "simulate a.csv --like named", "say 好"] {
        folder.run(&format!("{line} --language xx")).exits(2).says("invalid value 'xx'");
    }
}
