//! Compressed files, folders, and texts that are left as written.

use std::fs;
use std::io::{Read, Write};

use proptest::prelude::*;
use serde_json::json;

use crate::harness::{Folder, seeded};
use crate::parquet_files::parquet;
use crate::stand_ins::Services;

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn unpacked(folder: &Folder, name: &str) -> String {
    let (bytes, mut text) = (fs::read(folder.path(name)).unwrap(), String::new());
    match name.rsplit('.').next() {
        Some("gz") => flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).map(|_| text).unwrap(),
        Some("zst") => String::from_utf8(zstd::decode_all(&bytes[..]).unwrap()).unwrap(),
        _ => String::from_utf8(bytes).unwrap(),
    }
}

#[test]
fn a_folder_is_one_corpus_and_is_written_back_as_the_same_tree() {
    let folder = Folder::new();
    let engines = Services::start(&folder, || ()).options;
    let files = [
        ("dev/a.csv.gz", "id,text\n1,書店\n"),
        ("test.jsonl.zst", "{\"id\":1,\"text\":\"花店\",\"kind\":[1]}\n"),
        ("train.tsv", "text\tid\n銀行\t1\n飯店\t2\n"),
    ];
    fs::create_dir_all(folder.path("set/dev")).unwrap();
    folder
        .write("set/README.md", "# 書店")
        .write("set/dev/a.csv.gz", gzip(files[0].1))
        .write("set/train.tsv", files[2].1);
    folder.write("set/test.jsonl.zst", zstd::encode_all(files[1].1.as_bytes(), 0).unwrap());
    folder.ok(&format!("run set {engines}")).says("run \"set\": 4 done").says("README.md");
    folder.run("export --replace").exits(2).says("is a folder");
    folder.ok("export --replace --out noisy");
    for (name, text) in files {
        assert_eq!(unpacked(&folder, &format!("noisy/{name}")), text.replace('店', "電"));
    }
    let take = &folder.ok("export --where file=train.tsv").json_lines()[1];
    assert_eq!([&take["id"], &take["file"]], ["train.tsv:2", "train.tsv"]);
    assert_eq!(folder.ok("audit --by file --norm standard@2 --json").json()["groups"][2]["takes"], 2);

    folder.ok("export --replace --where file=test.jsonl.zst --out noisy --force");
    assert_eq!(folder.read("noisy/train.tsv"), "text\tid\n");
    folder.ok(&format!("run set/train.tsv set/dev --name two {engines}")).says("3 done");
    folder
        .write("set/other.csv", "sentence\n好\n")
        .run(&format!("run set --name bad {engines}"))
        .exits(2)
        .says("other.csv");
}

#[test]
fn a_compressed_file_that_is_cut_short_or_is_a_bomb_is_refused() {
    let folder = Folder::new();
    let whole = gzip("text,asr_text\n書店,書電\n");
    folder.write("a.csv.gz", &whole).ok("score a.csv.gz").says("run \"a\": 1 scored");
    folder.ok("export --out b.jsonl.gz");
    assert!(unpacked(&folder, "b.jsonl.gz").contains("\"asr_text\":\"書電\""));
    folder
        .write("a.csv.gz", &whole[..whole.len() - 4])
        .run("score a.csv.gz")
        .exits(2)
        .says("a.csv.gz: its gzip data is damaged");
    let frame = zstd::encode_all(&vec![b'\n'; 1 << 20][..], 0).unwrap();
    folder
        .write("c.csv.zst", frame.repeat(10_000))
        .run("score c.csv.zst")
        .exits(2)
        .says("c.csv.zst")
        .says("decompression bomb");
}

#[test]
fn texts_that_nobody_would_speak_are_left_as_written_and_counted() {
    let folder = Folder::new();
    let engines = Services::start(&folder, || ()).options;
    let file = "question,A,B,answer\n1+1,2,∞,A\n哪家店,±2,(A)(B)皆是,B\n店,花店,飯店,A\nx,y,z,B\n";
    let run = format!("run a.csv --text-column question,A,B {engines} --leave-no-han --leave-matching \\([A-D]\\)");
    folder
        .write("a.csv", file)
        .ok(&format!("{run} --leave-shorter 2"))
        .says("left as written: 9 texts")
        .says("3 done, 0 failed, 0 pending");
    assert_eq!(folder.ok("export --replace").stdout, file.replace("家店", "家電").replace("花店,飯店", "花電,飯電"));
    assert_eq!(folder.ok("export --replace --where answer=B").stdout.lines().count(), 3);
    assert_eq!(folder.ok("audit --json").json()["left_as_written"], 9);
    folder.run(&run).exits(2).says("1 changed");
    folder.ok(&format!("{run} --update")).says("4 done");
    folder.run(&format!("{run} --leave-matching (")).exits(2).says("--leave-matching has a bad pattern");
}

#[test]
fn takes_that_loop_or_are_empty_are_pointed_out_and_exported_as_asked() {
    let folder = Folder::new();
    let rows = format!("text,asr_text\n皆是,{}\n銀行,\n{}", "來".repeat(30), "前面是書店,前面是書電\n".repeat(6));
    folder
        .write("a.csv", rows)
        .ok("score a.csv")
        .says("(2 of 8) have 84% of the errors; without them the corpus CER is 0.2000");
    folder.ok("audit").prints("FLAGGED: takes that loop or are empty (2 of 8)");
    assert_eq!(folder.ok("export").says("looping or empty: 2 takes, kept").json_lines().len(), 8);
    assert_eq!(folder.ok("export --flagged drop").says("2 takes, dropped").json_lines().len(), 6);
    folder.ok("export --replace --flagged original").prints("\n銀行,\n前面是書電,");
    folder.run("export --flagged original").exits(2).says("goes with --replace");
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn with_a_recogniser_that_makes_no_error_every_layout_comes_back_equal(
        texts in prop::collection::vec("[書行好][書行好，,\"'\\\\a1𠮷 ]{0,5}[書行好]", 2..5),
    ) {
        let folder = Folder::new();
        let engines = Services::start(&folder, || ()).options;
        let lines = |line: &dyn Fn(usize, &String) -> String| String::from_iter(texts.iter().enumerate().map(|(id, text)| line(id, text) + "\n"));
        let first = |text: &String| text.chars().next().unwrap();
        let rows = |row: &dyn Fn(&String) -> serde_json::Value| lines(&|_, text| row(text).to_string());
        let squad = |text: &String| json!({ "context": text, "qas": [{ "answers": [{ "text": first(text), "answer_start": 0 }] }] });
        let tags = |text: &String| Vec::from_iter(text.chars().enumerate().map(|(at, _)| ["B-X", "I-X", "O"][at % 3]));
        let layouts = [
            ("a.txt", "", lines(&|_, text| text.clone())),
            ("text", "", lines(&|id, text| format!("u{id} {text}"))),
            ("c.trn", "", lines(&|id, text| format!("{text} (u{id})"))),
            ("d.jsonl", " --text-column $.choices[*]", rows(&|text| json!({ "choices": [text, null, "好"] }))),
            ("e.json", " --spans squad", format!("{:#}", json!({ "data": [{ "paragraphs": Vec::from_iter(texts.iter().map(squad)) }] }))),
            ("f.jsonl", " --spans brackets", rows(&|text| json!({ "annot_utt": format!("[a : {text}] 好[b:{text} ]") }))),
            ("g.jsonl", " --spans bio", rows(&|text| json!({ "text": text, "tags": tags(text) }))),
            ("h.jsonl", " --spans offsets", rows(&|text| json!({ "text": text, "spans": [[0, 2, "X"], { "start": 1, "end": 2 }] }))),
        ];
        for (name, options, file) in layouts {
            folder.write(name, &file).ok(&format!("run {name}{options} {engines}"));
            prop_assert_eq!(folder.ok("export --replace").stdout, file);
        }
        let rows = Vec::from_iter(texts.iter().map(|text| json!({ "text": text, "more": { "list": [1, null] } })));
        folder.write("i.parquet", parquet(&rows)).ok(&format!("run i.parquet {engines}"));
        folder.ok("export --replace --out j.parquet");
        prop_assert_eq!(crate::parquet_files::rows_of(&folder, "j.parquet"), rows);
    }
}
