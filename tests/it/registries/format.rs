//! A toy format, added through the public API alone.

use std::io::{BufRead, Write};

use mishear::extend::format::{self, FormatError, Row, RowFormat};
use mishear::{Corpus, ExportOptions, ImportOptions, Pairs, ReadOptions};

use crate::harness::{Folder, json_lines};
use crate::stand_ins::Engines;

/// A title that begins with `#toy`, and then on each line `name=value` cells with `;` between them.
struct Toy;

impl RowFormat for Toy {
    const NAME: &str = "toy";
    const ENDINGS: &[&str] = &["toy"];

    fn probe(start: &[u8]) -> bool {
        start.starts_with(b"#toy")
    }

    fn read(file: impl BufRead) -> Result<impl Iterator<Item = Result<Row, FormatError>>, FormatError> {
        let cell = |cell: &str| cell.split_once('=').map(|(name, value)| (name.into(), value.into()));
        let row = move |line: String| line.split(';').map(cell).collect::<Option<Row>>();
        Ok(file.lines().skip(1).map(move |line| Ok(row(line?).ok_or("a cell has no name")?)))
    }

    fn write(
        original: impl BufRead,
        rows: impl Iterator<Item = Result<(usize, Row), FormatError>>,
        mut out: impl Write,
    ) -> Result<(), FormatError> {
        writeln!(out, "{}", original.lines().next().ok_or("it has no title")??)?;
        for row in rows {
            let (index, row) = row?;
            let cells = row.iter().map(|(name, value)| format!("{name}={}", value.as_str().unwrap()));
            writeln!(out, "{};index={index}", Vec::from_iter(cells).join(";"))?;
        }
        Ok(())
    }
}

const SHOPS: &str = "#toy shops\nid=a;text=右邊是銀行\nid=b;text=前面是書店;floor=2\n";

fn folder() -> Folder {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| format::register::<Toy>().unwrap());
    Folder::new()
}

fn write_back(folder: &Folder, run: &str, out: &str, min_cer: Option<f64>) {
    let mut options = ExportOptions::default();
    (options.out, options.replace, options.filter.min_cer) = (Some(folder.path(out)), true, min_cer);
    folder.database(async |database| database.export(run, &options).await).unwrap();
}

#[test]
fn a_registered_format_is_run_and_written_back_after_its_file_is_gone() {
    let folder = folder();
    let outcome = folder.write("a.toy", SHOPS).job("a.toy", |job| Engines::default().install(job)).unwrap();
    assert_eq!((outcome.takes, outcome.failed), (2, 0));
    std::fs::remove_file(folder.path("a.toy")).unwrap();
    write_back(&folder, "a", "all.toy", None);
    write_back(&folder, "a", "misheard.toy", Some(0.1));
    let misheard = "id=b;text=前面是書電;floor=2;index=1\n";
    assert_eq!(folder.read("all.toy"), format!("#toy shops\nid=a;text=右邊是銀行;index=0\n{misheard}"));
    assert_eq!(folder.read("misheard.toy"), format!("#toy shops\n{misheard}"));

    // The command has not registered it.
    assert_eq!(json_lines(&folder.ok("export").stdout)[1]["floor"], "2");
    folder.run("export --replace").exits(2).says("the format \"toy\", which this program has not registered");
}

#[test]
fn its_files_are_found_in_a_folder_and_scored() {
    let folder = folder();
    std::fs::create_dir(folder.path("set")).unwrap();
    folder.write("set/a.toy", "#toy\ntext=書店;asr_text=書電\n").write("set/b.csv", "text,asr_text\n銀行,銀行\n");
    let pairs = Pairs::read(folder.path("set")).unwrap();
    folder.database(async |database| database.import_pairs(pairs, &ImportOptions::default()).await).unwrap();
    let takes = folder.ok("export").json_lines();
    assert_eq!(Vec::from_iter(takes.iter().map(|take| take["cer"].as_f64().unwrap())), [0.5, 0.0]);
    write_back(&folder, "set", "noisy", None);
    assert_eq!(folder.read("noisy/a.toy"), "#toy\ntext=書電;asr_text=書電;index=0\n");
}

#[test]
fn it_is_known_by_its_content_and_its_errors_name_the_file_and_the_row() {
    folder();
    let read = |name, text: &str| Corpus::from_bytes(name, text.as_bytes(), &ReadOptions::default()).map(drop);
    let error = read("a.dat", &format!("{SHOPS}nameless\n")).unwrap_err();
    assert_eq!(error.to_string(), "cannot use a.dat: row 3: a cell has no name");
    let error = read("a.toy", &SHOPS.replace("id=b", "id=a")).unwrap_err();
    assert!(error.to_string().contains("is on rows 1 and 2"), "{error}");
    assert!(read("a.dat", "text").unwrap_err().to_string().ends_with("conll, lines or toy"));
}

#[test]
fn a_name_is_registered_once() {
    folder();
    assert!(format::register::<Toy>().unwrap_err().to_string().contains("has \"toy\" already"));
    assert_eq!(format::names().iter().filter(|name| **name == "toy").count(), 1);
}
