//! The cases of scoring and of reading numbers that users report, from the reference data.

use std::fs;

use mishear::{Norm, Score};

use crate::harness::{Folder, reference_data};

fn rows(table: &str) -> Vec<Vec<String>> {
    let tables = ["field", "field-2"].map(|folder| fs::read_to_string(reference_data(folder).join(table)).unwrap());
    let lines = tables.iter().flat_map(|table| table.lines().skip(1));
    lines.map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn every_pair_has_the_right_count() {
    let rows = rows("scoring.tsv");
    let errors = |row: &[String]| Score::of(&row[1], &row[2], Norm::default()).unwrap().errors;
    let is_right =
        |row: &&Vec<String>| if row[3] == "1+" { errors(row) > 0 } else { errors(row).to_string() == row[3] };
    let wrong: Vec<_> = rows.iter().filter(|row| !is_right(row)).map(|row| (row, errors(row))).collect();
    assert!(rows.len() > 60 && wrong.is_empty(), "{wrong:?}");
}

#[test]
#[ignore = "needs the reference data"]
fn every_number_is_said_rightly_and_what_is_said_has_no_error() {
    let rows = rows("numbers.tsv");
    let texts: String = rows.iter().map(|row| format!("{}\n", row[1])).collect();
    let printed = Folder::new().pipe(&texts, "say --pinyin --all").exits(0).stdout;
    assert_eq!(printed.lines().count(), rows.len());
    let mut wrong = Vec::new();
    for (row, line) in rows.iter().zip(printed.lines()) {
        let said: String = line.split(' ').filter_map(|item| Some(item.split_once('/')?.0)).collect();
        let han = said.replace(|c: char| c.is_ascii(), "");
        let errors = Score::of(&row[1], &said, Norm::default()).unwrap().errors;
        wrong.extend((errors > 0 || !row[2].split('|').any(|right| right == han)).then_some((&row[1], said, errors)));
    }
    assert!(rows.len() > 90 && wrong.is_empty(), "{wrong:?}");
}
