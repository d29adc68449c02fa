//! `export`.

use std::collections::HashSet;

use mishear::{Corpus, Job, ReadOptions, Voice};
use serde_json::{Value, json};

use crate::commands::with_a_run;
use crate::harness::{Folder, json_lines, wav_samples};
use crate::stand_ins::{Engines, samples};

const HOSTILE: [&str; 6] = ["<script>", "=1+1", "../x", "{a}", "{A}", "a (b) ;;"];

fn hostile_run() -> Folder {
    Folder::with_run("a.jsonl", HOSTILE.map(|text| format!("{}\n", json!({ "id": text, "text": text }))).concat())
}

fn ids(folder: &Folder, options: &str) -> Vec<String> {
    folder
        .ok(&format!("export {options}"))
        .json_lines()
        .iter()
        .map(|take| take["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn export_gives_our_fields_then_the_corpus_own() {
    let folder = with_a_run();
    let expected = concat!(
        r#"{"id":"007","position":1,"text":"前面是銀行","asr_text":"前面是銀行","cer":0.0,"errors":0,"ref_chars":5,"#,
        r#""severity":"perfect","voice":"stand-in","condition":"clean","flags":[],"norm":"standard@3","#,
        r#""corpus_cer":1.50,"tags":["a"]}"#
    );
    assert_eq!(folder.ok("export --format jsonl").stdout.lines().next(), Some(expected));
    let csv = folder.ok("export --format csv --exact").prints("\n=1+1,3,");
    csv.prints("flags,norm,corpus_cer,tags\n").prints("d,4,聽不見,,1.0,3,3,severe,stand-in,clean,empty,standard@3,,\n");
    folder.ok("export --format csv --spreadsheet").prints("\u{FEFF}id,").prints("\n'=1+1,3,");
}

#[test]
fn an_export_to_a_path_has_its_provenance_and_overwrites_nothing_unasked() {
    let folder = with_a_run();
    folder.ok("export --out out/a.csv --exact");
    assert!(folder.read("out/a.csv").starts_with("id,position,"));
    let provenance: serde_json::Value = serde_json::from_str(&folder.read("out/a.csv.provenance.json")).unwrap();
    assert_eq!((&provenance["builds"][0]["backend"], &provenance["export"]["takes"]), (&json!("cpu"), &json!(4)));
    let export = &provenance["export"];
    let commit = export["commit"].as_str().map(|commit| format!(" ({commit})")).unwrap_or_default();
    assert_eq!(format!("{}{commit}", export["mishear"].as_str().unwrap()), mishear::version());
    folder.run("export --out out/a.csv").exits(2).says("--force");
    folder.ok("export --out out/a.csv --exact --force");
}

#[test]
fn a_partial_run_is_refused_unless_allowed() {
    let folder = Folder::with_run("a.csv", "id,text,kind\n1,甲,x\n2,,y\n");
    assert_eq!(folder.run("export --format csv").exits(2).says("1 failed").says("--allow-partial").stdout, "");
    folder.run("export --out a.jsonl --severity perfect").exits(2);
    assert!(!folder.path("a.jsonl").exists());
    assert_eq!([ids(&folder, "--allow-partial"), ids(&folder, "--where kind=x")], [["1"], ["1"]]);
}

#[test]
fn filters_combine() {
    let folder = with_a_run();
    assert_eq!(ids(&folder, "--severity minor,severe"), ["b", "d"]);
    assert_eq!(ids(&folder, "--min-cer 0.1 --max-cer 0.5 --voice stand-in --condition clean"), ["b", "=1+1"]);
    assert_eq!(ids(&folder, "--where id=b --where id=d --where flags!=empty"), ["b"]);
    assert_eq!(ids(&folder, "--where corpus_cer=1.50"), ["007"]);
    for (options, cause) in [
        ("--voice x", "no voice"),
        ("--where x=1", "no column"),
        ("--condition x", "no condition"),
        ("--sample 5", "only 4"),
    ] {
        folder.run(&format!("export {options}")).exits(2).says(cause);
    }
}

#[test]
fn a_sample_is_seeded_and_keeps_its_strata() {
    let rows = (0..100).map(|n| format!("{n:02},甲{n},{}\n", if n < 80 { "x" } else { "y" }));
    let folder = Folder::with_run("a.csv", "id,text,kind\n".to_owned() + &rows.collect::<String>());
    let draw = |seed: u64| ids(&folder, &format!("--sample 10 --stratify kind --seed {seed}"));
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    for ids in (1..6).map(draw) {
        assert!(
            ids.is_sorted() && ids.len() == 10 && ids.iter().filter(|id| id.as_str() >= "80").count() == 2,
            "{ids:?}"
        );
    }
}

#[test]
fn script_traditional_converts_the_transcript_and_scores_what_it_gives() {
    let folder = Folder::new();
    folder.pipe("text,asr_text\n里長說有干擾,里長说有干擾", "score -").exits(0);
    let take = &folder.ok("export --script traditional --norm strict").json_lines()[0];
    assert_eq!((&take["asr_text"], &take["errors"]), (&json!("里長說有干擾"), &json!(0)));
}

#[test]
fn replace_gives_the_input_back_with_only_its_texts_changed() {
    let inputs = [
        ("a.txt", "書店\n銀行\n"),
        ("a.csv", "\u{FEFF}標題\n\nText;id;n\n書店;007;\"a;b\"\n"),
        ("a.tsv", "text\tn\n書店\t1.50\n"),
        ("a.jsonl", "{\"id\":7,\"x\":{\"y\":[1.0,null]},\"text\":\"書店\"}\n{\"text\":\"銀行\",\"id\":8}\n"),
        ("a.json", "{\"data\": [\n{\"text\":\"書店\",\"ok\":true},\n{\"text\":\"銀行\"}\n]}\n"),
    ];
    for (name, content) in inputs {
        assert_eq!(Folder::with_run(name, content).ok("export --replace").stdout, content.replace('店', "電"));
    }
    let big5 = |text| encoding_rs::BIG5.encode(text).0.into_owned();
    let folder = Folder::with_run("a.txt", big5("前面是一家書店\n"));
    folder.ok("export --replace --out b.txt");
    assert_eq!(std::fs::read(folder.path("b.txt")).unwrap(), big5("前面是一家書電\n"));
}

fn with_two_texts(folder: &Folder, name: &str) -> Corpus {
    let mut options = ReadOptions::default();
    options.text_columns = vec!["question".into(), "context".into()];
    Corpus::read_with(folder.path(name), &options).unwrap()
}

#[test]
fn several_text_columns_are_spoken_separately_and_replaced_together() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", "id,question,context,answer\n1,哪家店,書店,店\n2,幾點,,七\n");
    let voices = ["a", "b"].map(|name| Voice::new(name, engines.clone()));
    let job = engines.install(Job::new(with_two_texts(&folder, "a.csv"))).voices(voices);
    assert_eq!(folder.database(async |database| job.run(database).await).unwrap().takes, 6);
    assert_eq!(engines.take_spoken(), ["哪家店", "幾點", "書店"]);

    folder.run("export --replace").exits(2).says("choose with --voice");
    let copy = "id,question,context,answer\n1,哪家電,書電,店\n2,幾點,,七\n";
    assert_eq!(folder.ok("export --replace --voice b").stdout, copy);
    assert_eq!(
        folder.ok("export --replace --voice b --max-cer 0.4").stdout.lines().count(),
        2,
        "a row goes whole or not at all"
    );
    assert_eq!(folder.ok("export --where text_column=context").json_lines()[0]["text"], "書店");
    assert_eq!(folder.ok("compare a a --voice a,b --json").json()["pairs"], 3);
}

#[test]
fn a_noisy_copy_keeps_no_clean_text_and_loses_no_recording() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("qa.csv", "question,context\n書店,商店\n花店,\n");
    let job = engines.install(Job::new(with_two_texts(&folder, "qa.csv")));
    let _ = folder.database(async |database| job.run(database).await).unwrap();
    let partial = folder.ok("export --replace --where text_column=question").says("leaving out 1 row");
    assert_eq!(partial.stdout, "question,context\n花電,\n");
    folder.run("export --replace --out qa.xlsx").exits(2).says("should end in .csv");
    folder.run("export --split train").exits(2).says("audiofolder");

    folder.write("mixed.csv", "text,audio\n書店,\n花店,r.wav\n").write_wav("r.wav", 16_000, &samples("花店"));
    let voices = [("a", ""), ("b", "啊")].map(|(name, accent)| Voice::new(name, Engines { accent, ..engines.clone() }));
    let _ = folder.job("mixed.csv", |job| engines.install(job).voices(voices)).unwrap();
    assert_eq!(folder.ok("export --replace --voice a").stdout, "text,audio\n書電,\n花電,r.wav\n");
    let comparison = folder.ok("compare mixed mixed --voice a,b --json").json();
    assert_eq!([&comparison["pairs"], &comparison["corpus_cer_difference"]], [&json!(1), &json!(0.5)]);
}

#[test]
fn a_workbook_keeps_its_types_through_a_run() {
    use calamine::{Data, Reader};
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("題目").unwrap();
    sheet.write(0, 0, "A title").unwrap().write_row(1, 0, ["id", "text", "n", "ok", "day"]).unwrap();
    sheet.write_row(2, 0, ["007", "=書店"]).unwrap().write(2, 2, 1.5).unwrap().write(2, 3, true).unwrap();
    sheet
        .write_with_format(2, 4, ExcelDateTime::from_ymd(2024, 2, 1).unwrap(), &Format::new().set_num_format("d/m/yy"))
        .unwrap();
    let folder = Folder::with_run("a.xlsx", book.save_to_buffer().unwrap());
    folder.ok("export").prints(r#""n":1.5,"ok":true,"day":"2024-02-01"}"#);

    folder.ok("export --replace --out b.xlsx");
    let cells = |name| calamine::open_workbook_auto(folder.path(name)).unwrap().worksheet_range("題目").unwrap();
    let mut expected = cells("a.xlsx");
    expected.set_value((2, 1), Data::String("=書電".into()));
    assert_eq!(cells("b.xlsx").rows().collect::<Vec<_>>(), expected.rows().collect::<Vec<_>>());
}

#[test]
fn hostile_ids_and_texts_come_back_from_every_table() {
    let folder = hostile_run();
    for format in ["jsonl", "json", "csv", "tsv", "xlsx"] {
        folder.ok(&format!("export a --exact --out out.{format}"));
        folder.ok(&format!("score out.{format} --name {format}"));
        let takes = folder.ok("export").json_lines();
        assert!(
            takes.iter().map(|take| [&take["id"], &take["text"]]).eq(HOSTILE.map(|text| [text, text])),
            "{format}: {takes:?}"
        );
    }
}

#[test]
fn each_audio_format_leads_to_the_right_samples() {
    let folder = hostile_run();
    let check = |rows: Vec<Value>, path: &dyn Fn(&Value) -> std::path::PathBuf| {
        assert!(rows.iter().map(|row| &row["id"]).eq(HOSTILE));
        rows.iter().for_each(|row| assert_eq!(wav_samples(&path(row)), samples(row["text"].as_str().unwrap())));
    };
    let text = |row: &Value, key: &str| row[key].as_str().unwrap().to_owned();
    folder.ok("export --format nemo --out deep/manifest.json");
    let manifest = json_lines(&folder.read("deep/manifest.json"));
    assert_eq!((&manifest[1]["pred_text"], &manifest[1]["duration"]), (&json!("=1+1"), &json!(5.0 / 16_000.0)));
    check(manifest, &|row| folder.path("deep").join(text(row, "audio_filepath")));

    folder.ok("export --format audiofolder --out hf/");
    check(json_lines(&folder.read("hf/test/metadata.jsonl")), &|row| {
        folder.path("hf/test").join(text(row, "file_name"))
    });

    folder.ok("export --format kaldi --out kaldi");
    let scp = folder.read("kaldi/wav.scp");
    let path_of =
        |row: &Value| scp.lines().find_map(|line| line.strip_prefix(&(text(row, "utt_id") + " "))).unwrap().into();
    check(json_lines(&folder.read("kaldi/takes.jsonl")), &path_of);
    assert!(scp.lines().is_sorted() && scp.lines().all(|line| line.starts_with("stand_in-") && !line.contains("..")));
    assert_eq!(folder.read("kaldi/spk2utt").split_whitespace().count(), 7);

    std::fs::remove_dir_all(folder.path("mishear.db.audio")).unwrap();
    folder.run("export --format kaldi --out kaldi --force").exits(2).says("missing or damaged");
    assert_eq!(folder.read("kaldi/wav.scp"), scp, "a failed export leaves the old one");
}

#[test]
fn trn_has_no_syntax_from_the_text_and_no_id_twice() {
    let folder = hostile_run();
    folder.ok("export --format trn --out trn --norm strict");
    let reference = folder.read("trn/ref.trn");
    let (words, ids): (Vec<_>, HashSet<_>) = reference
        .lines()
        .map(|line| line.split_once('(').unwrap())
        .map(|(words, id)| (words, id.to_lowercase()))
        .unzip();
    assert_eq!((words[3], words[5], ids.len()), ("｛ a ｝ ", "a ␣ （ b ） ␣ ； ； ", 6));
}

#[test]
fn force_replaces_an_earlier_export_and_nothing_else() {
    let folder = with_a_run();
    folder.ok("export --format trn --out trn");
    folder.run("export --format trn --out trn").exits(2).says("--force");
    folder.ok("export --format trn --out trn --force");
    folder.run("export --format trn --out . --force").exits(2).says("not an earlier export");
    folder.run("export --format trn --out mishear.db.audio --force").exits(2).says("is a database, or a part");
    folder.run("export --out mishear.db --force").exits(2).says("is a database");
    folder.run("export --format kaldi").exits(2).says("--out");
}
