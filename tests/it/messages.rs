//! The library's messages name its own options, and the command line has a flag for each.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::harness::Folder;
use crate::layers::sources;

/// Each line of the library that is neither a comment nor a test, with its file.
fn library_lines() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut lines = Vec::new();
    let is_outside =
        |path: &Path| path.ends_with("tests.rs") || path.ends_with("testing.rs") || path.ends_with("build.rs");
    for path in ["src", "crates"]
        .map(|folder| sources(&root.join(folder)))
        .concat()
        .iter()
        .filter(|path| !path.starts_with(root.join("src/cli")) && !is_outside(path))
    {
        let text = fs::read_to_string(path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//"));
        lines.extend(code.map(|line| (path.strip_prefix(root).unwrap().display().to_string(), line.to_owned())));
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
fn no_message_names_an_option_as_mere_text() {
    let option = Regex::new(r"`(?:[A-Z]\w+::\w+(?: = [\w,]+)?|\w+ = true)`").unwrap();
    let mut lines = library_lines();
    lines.retain(|(_, line)| option.is_match(line));
    assert_eq!(lines, []);
}

#[test]
fn a_users_words_are_not_taken_for_an_option() {
    let folder = Folder::new();
    folder.write("a.csv", "`Job::update`,b\n1,2\n");
    let refusal = r#"only ["`Job::update`", "b"]; name the right one with --text-column"#;
    folder.run("score a.csv").exits(2).says(refusal);
}
