//! How many polyphones in everyday sentences are read right.

use std::fs;

use regex::Regex;

use crate::harness::{Folder, reference_data};

/// A character, which of its occurrences in the text is meant, and its right readings with `|` between them.
type Mark = (String, usize, String);

/// The texts that `say --pinyin` reads otherwise than they are marked, each with what was said.
fn misread(rows: &[(String, Vec<Mark>)], flags: &str) -> Vec<String> {
    let texts: String = rows.iter().map(|(text, _)| format!("{text}\n")).collect();
    let printed = Folder::new().pipe(&texts, format!("say --pinyin {flags}").trim_end()).exits(0).stdout;
    assert_eq!(printed.lines().count(), rows.len());
    let is_right = |said: &str, (c, nth, right): &Mark| {
        let read = said.split(' ').filter_map(|token| token.strip_prefix(c.as_str())?.strip_prefix('/')).nth(*nth);
        right.split('|').any(|right| read == Some(right))
    };
    let wrong =
        rows.iter().zip(printed.lines()).filter(|((_, marks), said)| !marks.iter().all(|mark| is_right(said, mark)));
    wrong.map(|((text, _), said)| format!("{text}: {said}")).collect()
}

/// The same for texts with their readings marked in them: `銀[行hang2]`.
pub fn misread_as_marked<'a>(texts: impl Iterator<Item = &'a str>, flags: &str) -> Vec<String> {
    let marked = Regex::new(r"\[(.)([a-z0-9|]+)\]").unwrap();
    let row = |line: &str| {
        let mark = |found: regex::Captures| {
            let earlier = line[..found.get(0).unwrap().start()].matches(&found[1]).count();
            (found[1].to_owned(), earlier, found[2].to_owned())
        };
        assert!(marked.is_match(line), "{line}");
        (marked.replace_all(line, "$1").into_owned(), marked.captures_iter(line).map(mark).collect())
    };
    misread(&texts.map(row).collect::<Vec<_>>(), flags)
}

#[test]
fn nine_in_ten_held_out_sentences_are_read_right() {
    let lines = include_str!("../fixtures/polyphones.txt").lines().filter(|line| !line.starts_with('#'));
    let (count, wrong) = (lines.clone().count(), misread_as_marked(lines, ""));
    assert!(count > 90 && wrong.len() * 10 <= count, "{wrong:#?}");
}

#[test]
#[ignore = "needs the reference data"]
fn every_polyphone_and_change_of_tone_from_the_field_is_read_right() {
    let row = |line: &str| {
        let [_, text, readings] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line:?}") };
        let marks = readings.split(' ').map(|cell| cell.split_once('=').unwrap()).flat_map(|(c, readings)| {
            readings.split(',').enumerate().map(move |(nth, right)| (c.to_owned(), nth, right.to_owned()))
        });
        (text.to_owned(), marks.collect())
    };
    let tables =
        [("field/polyphones.tsv", "", 52), ("field-2/polyphones.tsv", "", 37), ("field-2/sandhi.tsv", "--all", 3)];
    for (name, flags, count) in tables {
        let rows: Vec<_> = fs::read_to_string(reference_data(name)).unwrap().lines().skip(1).map(row).collect();
        let wrong = misread(&rows, flags);
        assert!(rows.len() >= count && wrong.is_empty(), "{name}: {wrong:#?}");
    }
}
