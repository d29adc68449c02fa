use std::path::Path;

use encoding_rs::{BIG5, GB18030};
use mishear_base::error::{Error, Result};
use mishear_base::testing::seeded;
use proptest::prelude::*;

use super::*;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<Utterance>> {
    Corpus::parse(bytes, Path::new(name), &ReadOptions::default())?.utterances().collect()
}

fn summary(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let show = |row: Utterance| format!("{}={}", row.id, row.fault.map_or(row.text, |fault| format!("<{fault}>")));
    read(name, bytes)
        .map_or_else(|error| error.to_string(), |rows| rows.into_iter().map(show).collect::<Vec<_>>().join(" "))
}

/// Sheets from comma-separated text. Cells that are plain numbers become number cells.
#[cfg(feature = "xlsx")]
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, text) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (0..).zip(text.lines()) {
            for (column, cell) in (0..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(number) if number.to_string() == cell => sheet.write(row, column, number).unwrap(),
                    _ => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    book.save_to_buffer().unwrap()
}

const CLEAN: &str = "id,text\n007,我現在在銀行，前面是餐廳\n8,後面是公館捷運站的出口\n";
const EXPECTED: &str = "007=我現在在銀行，前面是餐廳 8=後面是公館捷運站的出口";

#[test]
fn every_way_of_saving_a_table_reads_the_same() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let jsonl = "{\"id\":\"007\",\"text\":\"我現在在銀行，前面是餐廳\"}\r\n\r\n{\"text\":\"後面是公館捷運站的出\\u53e3\",\"id\":8}";
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("clean.csv", CLEAN.into()),
        ("bom.csv", format!("\u{FEFF}{CLEAN}").into()),
        ("utf16le.csv", utf16(u16::to_le_bytes)),
        ("utf16be.csv", utf16(u16::to_be_bytes)),
        ("big5.csv", BIG5.encode(CLEAN).0.into()),
        ("gb18030.csv", GB18030.encode(CLEAN).0.into()),
        ("crlf.csv", CLEAN.replace('\n', "\r\n").into()),
        ("cr.csv", CLEAN.replace('\n', "\r").into()),
        ("semicolons.csv", CLEAN.replace(',', ";").into()),
        ("spaced.csv", CLEAN.replace(',', ", ").into()),
        ("hint.csv", format!("sep=;\n{}", CLEAN.replace(',', ";")).into()),
        ("tabs.TSV", CLEAN.replace(',', "\t").into()),
        ("empty-rows.csv", CLEAN.replace('\n', "\n\n,\n").into()),
        ("empty-columns.csv", CLEAN.replace('\n', ",,\n").into()),
        ("title.csv", format!("測試集,\n\n{CLEAN}").into()),
        ("header-case.csv", CLEAN.replace("id,text", " ID , Text ").into()),
        ("other-names.csv", CLEAN.replace("id,text", "Sample ID,sentence").into()),
        ("joined.csv", CLEAN.replace("\n8", "\nid,text\n8").into()),
        ("rows.jsonl", jsonl.into()),
        ("lines.json", jsonl.into()),
        ("array.json", format!("[\n{}\n]", jsonl.replace("\r\n\r\n", ",\n")).into()),
        ("wrapped.json", format!("{{\n\"data\": [{}]}}", jsonl.replace("\r\n\r\n", ",")).into()),
        ("excel-unicode.txt", CLEAN.replace(',', "\t").into()),
        ("commas.txt", CLEAN.into()),
        ("stdin", CLEAN.into()),
        ("stdin", jsonl.into()),
    ];
    let wrong: Vec<_> =
        forms.iter().map(|(name, bytes)| (name, summary(name, bytes))).filter(|(_, got)| got != EXPECTED).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[cfg(feature = "xlsx")]
fn a_workbook_reads_as_its_table_does_unless_its_sheet_is_in_doubt() {
    let titled = workbook(&[("Notes", "nothing here"), ("Data", &format!("測試集\n\n{CLEAN}"))]);
    assert_eq!([summary("book.xlsx", titled), summary("stdin", workbook(&[("Data", CLEAN)]))], [EXPECTED; 2]);
    let two_sheets = workbook(&[("One", CLEAN), ("Two", CLEAN)]);
    assert!(summary("a.xlsx", two_sheets).contains("name one with `ReadOptions::sheet`"));
    assert!(summary("a.xlsx", "text").starts_with("cannot use a.xlsx: it is not a readable workbook"));

    let options = ReadOptions { columns: vec!["id".into(), "text".into()], ..Default::default() };
    let headerless = workbook(&[("Data", CLEAN.split_once('\n').unwrap().1)]);
    let rows = Corpus::parse(headerless, Path::new("a.xlsx"), &options).unwrap();
    let rows = rows.utterances().map(Result::unwrap).map(|row| format!("{}={}", row.id, row.text));
    assert_eq!(Vec::from_iter(rows).join(" "), EXPECTED);
}

#[test]
#[cfg(not(any(feature = "parquet", feature = "xlsx")))]
fn a_format_that_the_build_leaves_out_names_its_feature_and_its_layout_still_opens() {
    let xlsx = r#"{"xlsx":{"sheet":"a","above":[],"dates":[]}}"#;
    for (feature, magic, dialect) in [("parquet", "PAR1", r#"{"parquet":{"copy":"0f"}}"#), ("xlsx", "PK\x03\x04", xlsx)]
    {
        let layout: Layout = serde_json::from_str(&format!(
            r#"{{"format":{dialect},"charset":{{"name":"UTF-8","bom":false}},"columns":["text"],"text":["text"],"workbook":"0f"}}"#
        ))
        .unwrap();
        let out = || Stream::new(Path::new("out"), std::io::sink()).unwrap();
        let copies = [("0f".into(), Spool::of(Spool::writer()).unwrap())].into();
        let options = CopyOptions { utf8: false, formulas: Formulas::Keep, marks: false };
        let table = match feature {
            "xlsx" => Shape::new(Dialect::xlsx(Vec::new()), Vec::new(), Formulas::Keep).open(out()),
            _ => write_parquet(out(), Vec::new(), &layout, &copies, &[]),
        };
        for error in [
            summary(&format!("a.{feature}"), "text"),
            summary("stdin", magic),
            write_back(out(), &layout.each_file()[0], &layout, &copies, options).err().unwrap().to_string(),
            table.err().unwrap().to_string(),
        ] {
            assert!(error.contains(&format!("its feature {feature:?}")), "{error}");
        }
    }
}

#[test]
fn quoted_cells_keep_their_commas_quotes_and_newlines() {
    assert_eq!(summary("a.csv", "id,text\n1,\"甲,\"\"乙\"\"\n丙\"\n2,5\"長"), "1=甲,\"乙\"\n丙 2=5\"長");
}

#[test]
fn other_cells_keep_their_order_and_spelling() {
    let row = r#"{"z":1.50,"text":"好","big":123456789012345678901234567890,"a":[1, {"b":null}]}"#;
    assert_eq!(&*read("a.jsonl", row).unwrap()[0].fields, row);
}

#[test]
fn a_sentence_that_starts_with_a_columns_name_is_no_header() {
    let texts: Vec<_> =
        read("a.txt", "句子,是語言的單位\n明天,下雨").unwrap().into_iter().map(|row| row.text).collect();
    assert_eq!(texts, ["句子,是語言的單位", "明天,下雨"]);
}

#[test]
fn inserting_a_line_renames_no_other() {
    let ids = |text| read("a.txt", text).unwrap().into_iter().map(|row| row.id).collect::<Vec<_>>();
    let (before, after) = (ids("甲\n乙\n甲\n"), ids("丙\n甲\n\n乙\n甲\n"));
    assert_eq!(before, after[1..]);
    assert_eq!(before[0].replace("-1", "-2"), before[2]);
}

#[test]
fn a_bad_row_is_faulty_alone_and_says_where() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("a.csv", "id,text\r\n\r\n1,甲,乙\r\n2,好".as_bytes(), "a.csv, line 3: it has 3 cells"),
        ("a.csv", "id,text\n1,\"甲\"乙\n2,好".as_bytes(), "line 2: a quotation mark"),
        ("a.csv", "id,text\n1, \n2,好".as_bytes(), "line 2: \"text\" is empty"),
        ("a.csv", "id,text\n,甲\n2,好".as_bytes(), "line 2: \"id\" is empty"),
        ("a.jsonl", "{\"text\":\"甲\n{\"text\":\"好\"}".as_bytes(), "line 1: it is not a valid JSON object"),
        ("a.jsonl", "{\"text\":[1]}\n{\"text\":\"好\"}".as_bytes(), "is a list"),
        ("a.jsonl", "{\"text\":\"\\ud800\"}\n{\"text\":\"好\"}".as_bytes(), "not a valid JSON object"),
        ("a.jsonl", "{\"text\":\"a\",\"text\":\"b\"}\n{\"text\":\"好\"}".as_bytes(), "appears twice"),
        ("a.txt", b"\xE7\x94\n\xE5\xA5\xBD", "line 1: it has bytes"),
    ];
    for (name, bytes, cause) in cases {
        let rows = read(name, bytes).unwrap();
        assert!(rows[0].fault.as_ref().is_some_and(|fault| fault.contains(cause)), "{cause}: {rows:?}");
        assert_eq!((rows.len(), rows[1].text.as_str(), &rows[1].fault), (2, "好", &None));
    }
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_with_the_remedy() {
    let cases: [(&str, &[u8], &str); 12] = [
        ("a.json", b"[{\"text\": 1},\n{", "line 2"),
        ("stdin", b"n,words\n1,a", "`ReadOptions::format`"),
        (
            "a.csv",
            b"id,words\n1,a",
            "no column \"text\", only [\"id\", \"words\"]; name the right one with `ReadOptions::text_columns`",
        ),
        ("a.csv", b"kind,words\ntext,a\ntext,b", "no column \"text\""),
        ("a.csv", b"sentence,reference\na,b", "name one with `ReadOptions::text_columns`"),
        ("a.csv", b"id,text\n1,a\n2,b\n1,c", "id \"1\" is on lines 2 and 4"),
        ("a.csv", b"id,text\n1,\"a\n2,b\n3,c", "line 2: a quoted cell is not closed"),
        ("a.csv", b"text,a,a\n1,2,3", "two columns are named \"a\""),
        ("a.csv", b"id,text\n", "no rows"),
        ("a.txt", b"\n \n", "no rows"),
        ("a.txt", b"\xBB\xC8\xA6\xE6", "`ReadOptions::encoding`"),
        ("a.pdf", b"text", "`ReadOptions::format`"),
    ];
    for (name, bytes, cause) in cases {
        let error = summary(name, bytes);
        assert!(error.starts_with(&format!("cannot use {name}")) && error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn several_text_columns_give_an_utterance_for_each_that_is_filled() {
    let options = ReadOptions { text_columns: vec!["q".into(), "context".into()], ..Default::default() };
    let corpus = Corpus::parse("id,context,q\n1,甲,乙\n2,,丙\n3,,", Path::new("a.csv"), &options).unwrap();
    let seen: Vec<_> = corpus
        .utterances()
        .map(Result::unwrap)
        .map(|row| format!("{} {} {} {}", row.id, row.part, row.text, row.fault.is_some()))
        .collect();
    assert_eq!(seen, ["1 q 乙 false", "1 context 甲 false", "2 q 丙 false", "3 q  true"]);
}

#[test]
fn options_settle_what_the_file_leaves_open() {
    let options = ReadOptions {
        text_columns: vec!["Q".into()],
        id_column: Some("n".into()),
        encoding: Some("big5".into()),
        ..Default::default()
    };
    let corpus = Corpus::parse(b"n,q,text\n1,\xBB\xC8\xA6\xE6,x", Path::new("a.csv"), &options).unwrap();
    let row = corpus.utterance(0).unwrap();
    assert_eq!((row.id.as_str(), row.text.as_str()), ("1", "銀行"));
}

#[test]
fn a_short_file_that_the_detector_takes_for_big5_is_not_misread() {
    for text in ["這家店只在週末營業", "把冷氣調低一點", "營業時間為早上九點到晚上六點"] {
        assert!(summary("a.txt", GB18030.encode(text).0).contains("its encoding cannot be told"), "{text}");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn a_legacy_encoding_is_never_guessed_wrongly_and_seldom_not_at_all() {
    let sentences = std::fs::read_to_string(mishear_base::testing::reference_data("free-text/sentences.txt")).unwrap();
    let (mut tried, mut told) = (0, 0);
    for line in sentences.lines() {
        let simplified = mishear_text::lang::zh::Script::shared().simplified(line);
        for (encoding, text) in [(BIG5, line), (GB18030, line), (GB18030, &simplified)] {
            let (bytes, _, lossy) = encoding.encode(text);
            tried += usize::from(!lossy);
            if let (false, Ok(rows)) = (lossy, read("a.txt", bytes)) {
                assert_eq!(rows[0].text, text);
                told += 1;
            }
        }
    }
    assert!(told * 10 > tried * 7, "{told} of {tried}");
}

#[test]
fn bare_quotes_are_text_and_join_no_rows() {
    let cases = [
        ["\"甲", "乙", "丙\""],
        ["\"甲", "乙", "丙"],
        ["甲", "乙", "\"丙"],
        ["\"甲\"說", "乙", "\"丙\""],
        ["說\"甲\"", "\"乙\"", "丙"],
        ["\"", "\"", "丙"],
    ];
    for (texts, (name, form)) in cases.iter().flat_map(|texts| {
        [("a.tsv", "I\tT\n"), ("a.tsv", "T\tI\r\n"), ("a.txt", "I\tT\tI2\n"), ("a.csv", "I|T\n"), ("a.tsv", "I\tT\t\n")]
            .map(|form| (texts, form))
    }) {
        let line = |id: &str, text: &str| form.replace('I', id).replace('T', text);
        let file = [line("id", "text"), line("a", texts[0]), line("b", texts[1]), line("c", texts[2])].concat();
        assert_eq!(summary(name, &file), format!("a={} b={} c={}", texts[0], texts[1], texts[2]), "{file}");
    }
}

#[test]
fn a_file_that_shows_both_kinds_of_quoting_needs_the_option() {
    let file = "id\ttext\n1\t\"說\"\"好\"\"\"\n2\t\"甲\n3\t乙\"\n";
    assert!(summary("a.tsv", file).contains("line 3: a quoted cell takes in lines"));
    assert!(
        summary("a.tsv", "id\ttext\ta\tb\n1\t\"甲\t\n2\t乙\t\n3\t丙\"\t\n").contains("`ReadOptions::quoted = false`")
    );
    let rows = |quoted| {
        let options = ReadOptions { quoted: Some(quoted), ..Default::default() };
        Corpus::parse(file, Path::new("a.tsv"), &options).unwrap().len()
    };
    assert_eq!([rows(true), rows(false)], [2, 3]);
}

#[test]
fn a_list_of_codes_in_a_cell_of_two_lines_is_no_row() {
    let file = "id,kind,text\n1,A,甲\n2,B,\"乙\n可選 GB20, BL15, KI3, LR3 等, 丙\"\n3,C,丁\n";
    assert_eq!(Corpus::parse(file, Path::new("a.csv"), &ReadOptions::default()).unwrap().len(), 3);
}

#[test]
fn a_layout_that_an_earlier_release_stored_still_matches() {
    let layout = |file: &str| Corpus::parse(file, Path::new("a.tsv"), &ReadOptions::default()).unwrap().layout;
    let stored = r#"{"format":{"csv":{"delimiter":"\t","above":""}},"charset":{"name":"UTF-8","bom":false},"columns":["text","n"],"text":["text"],"id":null,"audio":null,"transcript":null}"#;
    for file in ["text\tn\n甲\t1", "text\tn\n\"甲\"\"\n乙\"\t1", "text\tn\n\"甲\"\t1"] {
        assert_eq!(serde_json::to_string(&layout(file)).unwrap(), stored);
    }
    let stored: Layout = serde_json::from_str(stored).unwrap();
    assert_eq!(layout("text\tn\n說\"甲\"\t1"), stored);
    assert_ne!(layout("text\tn\n\"甲\t1\n乙\"\t2"), stored);
    assert_eq!(Layout { workbook: Some("0f".into()), ..stored.clone() }, stored);
}

#[test]
fn an_id_before_a_tab_is_not_spoken() {
    for name in ["a.txt", "stdin"] {
        assert_eq!(summary(name, "u1\t\"甲\r\n\r\n句2\t乙\"\t\r\n"), "u1=\"甲 句2=乙\"");
    }
    let cases = [
        ("1\t甲\n乙\n3\t丙", "line 2: it needs an id, a tab and a text"),
        ("1\t甲\n2\t乙\t丙\n3\t丙", "line 2: it has more cells"),
        ("1\tcmn\t甲\n2\tcmn\t乙", "`ReadOptions::columns`"),
        ("utt\twords\nu1\t甲", "could be a header"),
        ("A\t甲\nB\t乙\nA\t丙", "`ReadOptions::columns`, such as speaker,text"),
        ("春天來了\t花開了\n夏天來了\t蟬叫了", "line 1 has a tab"),
        ("甲\nA\t乙\n丙", "line 2 has a tab"),
    ];
    for (file, expected) in cases {
        assert!(summary("a.txt", file).contains(expected), "{}", summary("a.txt", file));
    }
}

#[test]
fn a_table_with_no_header_is_read_by_the_names_given() {
    let body = CLEAN.split_once('\n').unwrap().1;
    let read = |name: &str, bytes: &[u8], columns: &str| {
        let options = ReadOptions { columns: columns.split(',').map(Into::into).collect(), ..Default::default() };
        Corpus::parse(bytes, Path::new(name), &options)
    };
    let separated = |name, separator| (name, body.replace(',', separator).into_bytes());
    let forms = [("a.csv", ","), ("a.csv", "|"), ("a.tsv", "\t"), ("a.txt", "\t"), ("stdin", ";")];
    let forms = forms.map(|(name, separator)| separated(name, separator));
    for (name, bytes) in forms {
        let rows = read(name, &bytes, "id,text")
            .unwrap()
            .utterances()
            .map(Result::unwrap)
            .map(|row| format!("{}={}", row.id, row.text))
            .collect::<Vec<_>>();
        assert_eq!(rows.join(" "), EXPECTED, "{name}");
    }
    assert!(summary("a.csv", body).contains("`ReadOptions::columns`"));
    for (name, columns) in [("a.csv", "id,lang,text"), ("a.csv", "text"), ("a.jsonl", "id,text")] {
        assert!(read(name, body.as_bytes(), columns).err().unwrap().to_string().contains("`ReadOptions::columns`"));
    }
}

#[test]
fn a_place_names_the_line_whatever_ends_lines() {
    let place = |name, file: &str| Corpus::parse(file, Path::new(name), &ReadOptions::default()).unwrap().place(1);
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            place("a.csv", &"Text,n\n\"甲\n乙\",1\n\n丙,2".replace('\n', end)),
            "a.csv, line 5, column \"Text\""
        );
        assert_eq!(place("a.txt", &"甲\n\n丙".replace('\n', end)), "a.txt, line 3");
    }
}

#[test]
#[ignore = "needs the reference data"]
fn common_voices_bare_quotes_lose_no_row() {
    let corpus = Corpus::read(mishear_base::testing::reference_data("field/bare-quotes.tsv")).unwrap();
    assert_eq!(corpus.utterances().flatten().filter(|row| row.fault.is_none()).count(), 4);
}

/// Rows of uneven length put a character, a CRLF and a quoted line break across the edge of some buffer.
#[test]
fn a_corpus_too_large_for_memory_gives_every_row_in_any_order_after_its_file_is_gone() {
    let texts: Vec<_> = (0..3000).map(|n| format!("我在銀行{}{n}", "好".repeat(n % 7 + n % 401))).collect();
    let file = |head: &str, row: &str, tail: &str| {
        let rows = texts.iter().enumerate().map(|(n, text)| row.replace('I', &n.to_string()).replace('T', text));
        format!("{head}{}{tail}", rows.collect::<String>().trim_end_matches(','))
    };
    let (csv, object) = (file("id,text,n\r\n", "I,T,\"a\r\nb\"\r\n", ""), "{\"id\":I,\n\"text\":\"T\"}\n,");
    // Each with the line of its first row, and the lines in a row.
    let forms: [(&str, Vec<u8>, usize, usize); 7] = [
        ("a.csv", csv.clone().into(), 2, 2),
        ("big5.csv", BIG5.encode(&csv).0.into(), 2, 2),
        ("utf16.csv", format!("\u{FEFF}{csv}").encode_utf16().flat_map(u16::to_le_bytes).collect(), 2, 2),
        ("a.txt", file("", "I\tT\r", "").into(), 1, 1),
        ("a.jsonl", file("", "{\"id\":I,\"text\":\"T\"}\r\n", "").into(), 1, 1),
        ("a.json", file("[", object, "]").into(), 1, 2),
        ("wrapped.json", file("{\n\"[a]\":\n[", object, "]}").into(), 3, 2),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes, first_line, lines) in forms {
        let path = folder.path().join(name);
        std::fs::write(&path, &bytes).unwrap();
        let corpus = Corpus::read(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        assert_eq!((corpus.len(), &corpus.sha256), (texts.len(), &mishear_base::files::sha256(&bytes)), "{name}");
        for index in (0..texts.len()).chain((0..texts.len()).rev().step_by(7)) {
            let row = corpus.utterance(index).unwrap();
            assert_eq!((row.id, &row.text, row.fault), (index.to_string(), &texts[index], None), "{name}");
            let line = format!("line {}", first_line + index * lines);
            assert!(corpus.place(index).split(", ").any(|part| part == line), "{name}: {line}");
        }
    }
}

#[test]
fn the_first_line_that_is_too_long_is_found() {
    let file = Spool::write(|out| std::io::Write::write_all(out, b"1234\r\n12345\n\n123456\n1234567")).unwrap();
    assert_eq!(
        [3, 4, 5, 6, 7].map(|most| io::text::first_long_line(&file, most).unwrap()),
        [Some(1), Some(2), Some(4), Some(5), None]
    );
}

#[test]
fn the_texts_of_one_row_share_it() {
    let options = ReadOptions { text_columns: vec!["$.a[*]".into()], ..Default::default() };
    let corpus = Corpus::parse("{\"a\":[\"甲\",\"乙\"]}\n{\"a\":[\"丙\"]}", Path::new("a.jsonl"), &options).unwrap();
    let rows = corpus.map_batches(3, |_, utterance| Ok(utterance.fields)).next().unwrap().unwrap();
    assert!(std::sync::Arc::ptr_eq(&rows[0], &rows[1]));
    assert_eq!(&*rows[2], r#"{"a":["丙"]}"#);
}

#[test]
fn a_recording_is_read_once_for_its_segments() {
    let folder = tempfile::tempdir().unwrap();
    let wav = folder.path().join("a.wav");
    let audio = mishear_audio::Channels { samples: [[0.25; 8000], [0.5; 8000]].concat(), count: 1, rate: 8000 };
    std::fs::write(&wav, audio.to_wav().unwrap()).unwrap();
    let rows = "audio_filepath,offset,duration,text\na.wav,0,1,甲\na.wav,1,1,乙";
    let corpus = Corpus::parse(rows, &folder.path().join("a.csv"), &ReadOptions::default()).unwrap();
    let [first, second] = [0, 1].map(|index| corpus.recording(index, &corpus.utterance(index).unwrap()).unwrap());
    let hashes = [&first, &second].map(|recording| recording.sha256(&mut None));
    assert_eq!(first.decode(hashes[0].as_ref()).unwrap().samples, [0.25; 8000]);
    std::fs::remove_file(wav).unwrap();
    assert_eq!(second.decode(hashes[1].as_ref()).unwrap().samples, [0.5; 8000]);
}

#[test]
fn a_replacement_character_is_a_fault_only_where_bytes_were_invalid() {
    assert_eq!(summary("a.csv", "id,text\n1,甲\u{FFFD}"), "1=甲\u{FFFD}");
    assert!(summary("a.csv", b"id,text\n1,\xE5\xA5\xBD\n2,\xE5\xA5").contains("line 3: it has bytes"));
}

#[test]
fn a_key_that_is_given_twice_hides_no_rows() {
    assert!(summary("a.json", r#"{"a":[{"text":"甲"}],"a":[{"text":"乙"}]}"#).contains("\"a\" appears twice"));
}

#[test]
fn an_unreadable_file_and_a_bad_one_are_told_apart() {
    let folder = tempfile::tempdir().unwrap();
    let open = |content: &str| {
        std::fs::write(folder.path().join("a.csv"), content).unwrap();
        Corpus::read(folder.path().join("a.csv"))
    };
    assert!(open("id,text\n1,a").is_ok());
    assert!(matches!(open("id,text\n1,a\n1,b"), Err(Error::Input(_))));
    assert!(matches!(open("id,words\n1,a"), Err(Error::Input(_))));
    assert!(matches!(Corpus::read(folder.path().join("absent.csv")), Err(Error::File { action: "read", .. })));
    std::fs::remove_file(folder.path().join("a.csv")).unwrap();
    assert!(matches!(Corpus::read(folder.path()), Err(Error::Input(cause)) if cause.contains("has no file")));
}

#[test]
fn texts_are_hashed_as_the_lines_of_a_file() {
    assert_eq!(Corpus::from_texts("a", ["甲", "", "乙"]).unwrap().sha256, mishear_base::files::sha256("甲\n\n乙"));
}

proptest! {
    #![proptest_config(seeded(300))]

    /// But for a cell with both a tab and a line break, which can be the very bytes of two rows.
    #[test]
    fn any_text_survives_being_written_as_quoted_tsv(
        texts in prop::collection::vec("好([\"\n a]{0,6}|[\"\t a]{0,6})", 1..5),
        text_first in any::<bool>(),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
        for (text, n) in [("text", "n")].into_iter().chain(texts.iter().map(|text| (text.as_str(), "1"))) {
            writer.write_record(if text_first { [text, n] } else { [n, text] }).unwrap();
        }
        let rows = read("a.tsv", writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(rows.into_iter().map(|row| row.text).collect::<Vec<_>>(), texts);
    }

    #[test]
    fn any_text_survives_being_written_as_csv(texts in prop::collection::vec("好[,;\"\n\t a好]{0,8}", 1..5)) {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["text", "n"]).unwrap();
        texts.iter().for_each(|text| writer.write_record([text, "1"]).unwrap());
        let (file, told) = (writer.into_inner().unwrap(), ReadOptions { quoted: Some(true), ..Default::default() });
        // A cell whose lines each have a comma can be the very bytes of several rows.
        let rows = read("a.csv", &file).unwrap_or_else(|error| {
            assert!(error.to_string().contains("quoted = true") && texts.iter().any(|text| text.contains(',') && text.contains('\n')));
            Corpus::parse(&file, Path::new("a.csv"), &told).unwrap().utterances().flatten().collect()
        });
        prop_assert!(rows.iter().all(|row| row.fault.is_none()));
        prop_assert_eq!(rows.into_iter().map(|row| row.text).collect::<Vec<_>>(), texts);
    }
}

#[test]
fn a_corpus_can_be_read_on_all_of_rayons_threads_at_once() {
    let read = |_: rayon::BroadcastContext| {
        let bytes = "{\"text\":\"你好\"}\n".repeat(600).into_bytes();
        Corpus::parse(bytes, Path::new("a.jsonl"), &ReadOptions::default()).unwrap().len()
    };
    assert_eq!(rayon::broadcast(read), vec![600; rayon::current_num_threads()]);
}
