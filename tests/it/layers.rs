//! The modules import only downwards, in the order that `lib.rs` declares them.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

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
