//! The library's messages name its own options, and the command line has a flag for each.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::layers::sources;

/// Each line of the library that is neither a comment nor a test, with its file.
fn library_lines() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut lines = Vec::new();
    let is_test = |path: &Path| path.ends_with("tests.rs") || path.ends_with("util/testing.rs");
    for path in sources(&root).iter().filter(|path| !path.starts_with(root.join("cli")) && !is_test(path)) {
        let text = fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//"));
        lines.extend(code.map(|line| (path.strip_prefix(&root).unwrap().display().to_string(), line.to_owned())));
    }
    lines
}

#[test]
fn the_library_names_no_flag_or_command() {
    let flag = Regex::new(r#"(?:[ "`(]|\\n)--[a-z]{2}|`mishear "#).unwrap();
    // Those of npm and of cargo.
    let of_other_programs = ["--ignore-scripts", "--features"];
    let mut lines = library_lines();
    lines.retain(|(_, line)| flag.is_match(line) && !of_other_programs.iter().any(|other| line.contains(other)));
    assert_eq!(lines, []);
}

#[test]
fn the_command_line_has_a_flag_for_just_the_options_that_messages_name() {
    let option = Regex::new(r"`(?:[A-Z]\w+::\w+(?: = [\w,]+)?|\w+ = true)`").unwrap();
    let names = |text: &str| option.find_iter(text).map(|found| found.as_str().to_owned()).collect::<BTreeSet<_>>();
    let named: BTreeSet<_> = library_lines().iter().flat_map(|(_, line)| names(line)).collect();
    assert_eq!(named, names(include_str!("../../src/cli/flags.rs")));
}
