//! Small files that would take gigabytes are read in little memory, or refused at once.
#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};
use std::process::Command;
use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, DictionaryArray, Int8Array, RecordBatch, StringArray};

use crate::harness::{Folder, Output};
use crate::layouts::gzip;
use crate::parquet_files::file_of;

fn within_4_gb(folder: &Folder, line: &str) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 4000000; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_mishear")]).args(line.split(' '));
    // Each thread reserves address space.
    command.env("RAYON_NUM_THREADS", "2").env("TOKIO_WORKER_THREADS", "2");
    let output = command.current_dir(folder.path("")).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[test]
fn a_workbooks_far_cell_costs_only_its_row_and_a_bomb_is_refused() {
    let (folder, mut book) = (Folder::new(), rust_xlsxwriter::Workbook::new());
    let sheet = book.add_worksheet().write_row_matrix(0, 0, [["text", "asr_text"], ["書店", "書電"]]).unwrap();
    sheet.write(1_048_575, 93, "stray").unwrap();
    let mut bytes = book.save_to_buffer().unwrap();
    within_4_gb(folder.write("far.xlsx", &bytes), "score far.xlsx").exits(1).says("1 scored").says("line 1048576");

    // The size that the archive's index gives its first part.
    let size = bytes.windows(4).position(|four| four == b"PK\x01\x02").unwrap() + 24;
    bytes[size..size + 4].copy_from_slice(&2_300_000_000_u32.to_le_bytes());
    within_4_gb(folder.write("long.xlsx", &bytes), "score long.xlsx").exits(2).says("decompression bomb");

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("content.xml", zip::write::SimpleFileOptions::default()).unwrap();
    let row = r#"<table:table-row table:number-rows-repeated="1000000"><table:table-cell table:number-columns-repeated="90" office:value="1"/>"#;
    archive.write_all(row.as_bytes()).unwrap();
    folder.write("a.ods", archive.finish().unwrap().into_inner());
    within_4_gb(&folder, "score a.ods").exits(2).says("20 million cells");
}

#[test]
fn a_long_string_that_a_parquet_dictionary_repeats_is_refused() {
    let words = Arc::new(StringArray::from(vec!["a".repeat(2_200_000)]));
    let texts: ArrayRef = Arc::new(DictionaryArray::new(Int8Array::from(vec![0; 128]), words));
    let folder = Folder::new();
    folder.write("a.parquet", file_of(&RecordBatch::try_from_iter([("text", texts)]).unwrap()));
    within_4_gb(&folder, "run a.parquet --dry-run").exits(2).says("decompression bomb");

    let pictures = Arc::new(BinaryArray::from_iter_values([vec![0; 2_200_000]]));
    let pictures: ArrayRef = Arc::new(DictionaryArray::new(Int8Array::from(vec![0; 128]), pictures));
    let texts: ArrayRef = Arc::new(StringArray::from(vec!["書店"; 128]));
    folder.write("b.parquet", file_of(&RecordBatch::try_from_iter([("text", texts), ("picture", pictures)]).unwrap()));
    within_4_gb(&folder, "run b.parquet --dry-run").exits(2).says("decompression bomb");
}

#[test]
fn a_file_of_too_many_lines_is_refused_before_its_rows_are_read() {
    let folder = Folder::new();
    folder.write("a.csv.gz", [gzip("text\n"), gzip("\n".repeat(100_000)).repeat(201)].concat());
    within_4_gb(&folder, "run a.csv.gz --dry-run").exits(2).says("more than 20 million lines");
}

#[test]
fn json_of_countless_values_a_row_of_commas_and_a_path_that_multiplies_are_refused() {
    let folder = Folder::new();
    let values = gzip("0,".repeat(100_000)).repeat(21);
    let json = [gzip("{\"text\":\"書店\",\"x\":["), values, gzip("0]}")].concat();
    folder.write("a.json.gz", &json).write("a.jsonl.gz", &json);
    within_4_gb(&folder, "run a.json.gz --dry-run --text-column $.text").exits(2).says("more than 2000000 values");
    within_4_gb(&folder, "run a.jsonl.gz --dry-run").exits(2).says("line 1: it has more than 2 million values");
    folder.write("a.csv", format!("text,n\n書店{}", ",".repeat(20_000)));
    within_4_gb(&folder, "run a.csv --dry-run").exits(2).says("line 2: it has more than 16384 columns");
    let path = format!("$[?{}@{}]", "@[?".repeat(40), "]".repeat(40));
    folder.write("b.jsonl", "{\"a\":[\"書店\"]}");
    within_4_gb(&folder, &format!("run b.jsonl --dry-run --text-column {path}"))
        .exits(2)
        .says("filters more than 2 deep");
}
