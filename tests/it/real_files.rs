//! Files as speech toolkits, Python and the Hub really leave them.

use std::fs;

use serde_json::json;

use crate::harness::Folder;
use crate::speech_files::pairs;
use crate::stand_ins::{Engines, Services, samples};

fn folders(folder: &Folder, names: &[&str]) {
    names.iter().for_each(|name| fs::create_dir_all(folder.path(name)).unwrap());
}

/// The corpus says 書店, and its recording 花店.
fn heard(folder: &Folder, corpus: &str) -> Vec<String> {
    assert_eq!(folder.job(corpus, |job| Engines::default().install(job)).unwrap().pending, 0);
    folder.sql("SELECT asr_text FROM pairs")
}

#[test]
fn a_word_for_a_missing_value_is_not_scored_or_spoken() {
    let folder = Folder::new();
    let missing =
        ["nan", "NA", "None", " NULL ", "<NA>", "\\N", "NAN", "NaT"].map(|word| format!("書店,{word}\n")).concat();
    folder.write("a.csv", format!("text,asr_text\n{missing}nan,nan\nnone of it,None\n銀行,None.\n花店,\n"));
    folder.run("score a.csv").exits(1).says("3 scored, 9 not").says("line 2: \"asr_text\" is \"nan\"");
    assert_eq!(pairs(&folder), ["none of it|None", "銀行|None.", "花店|"]);

    let folder = Folder::with_run("a.csv", "text,spoken\n書店,nan\nnan,\n銀行,\n");
    assert_eq!(pairs(&folder), ["銀行|銀行"]);
}

#[test]
fn a_row_that_lacks_its_cell_in_a_file_of_transcripts_is_not_taken_for_silence() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text\n1,書店\n2,銀行\n").write("b.csv", "id,hyp\n1\n2,\n");
    folder.run("score a.csv --hyp b.csv").exits(1).says("it has no \"asr_text\"");
    assert_eq!(pairs(&folder), ["銀行|"]);
}

#[test]
fn pythons_nan_is_null_in_an_export_and_itself_in_a_noisy_copy() {
    let rows = [r#"{"text":"書店","wer":NaN,"more":[1,{"a":-Infinity},null]}"#, r#"{"text":"花店","wer":Infinity}"#];
    let files = [
        ("a.jsonl", "", rows.join("\n") + "\n"),
        ("b.json", "", format!("[\n{}\n]\n", rows.join(",\n"))),
        ("c.jsonl", " --text-column $..*", rows.join("\n") + "\n"),
        ("d.json", " --text-column $..*", format!("{{\"loss\": NaN, \"rows\": [{}]}}", rows.join(", "))),
    ];
    let folder = Folder::new();
    let engines = Services::start(&folder, || ()).options;
    for (name, options, file) in files {
        folder.write(name, &file).ok(&format!("run {name}{options} {engines}")).says("2 done");
        assert_eq!(folder.ok("export --replace").stdout, file.replace('店', "電"), "{name}");
        let take = &folder.ok("export").json_lines()[0];
        assert_eq!([take.get("wer"), take.get("$non_finite")], [Some(&json!(null)), None], "{name}");
    }
    folder.write("e.jsonl", "{\"text\":\"書店\",\"asr_text\":NaN}\n").run("score e.jsonl").exits(1).says("is null");
}

#[test]
fn a_column_whose_cells_name_audio_files_is_transcribed() {
    let files = [
        ("metadata.jsonl", "a.wav", "{\"file_name\":\"a.wav\",\"sentence\":\"書店\"}"),
        ("test.tsv", "clips/a.MP3", "client_id\tpath\tsentence\nc\ta.MP3\t書店"),
        ("a.json", "a.wav", "{\"audio_filename\":\"a.wav\",\"text\":\"書店\"}"),
        ("a.csv", "a.wav", "WAV Filename,text\na.wav,書店"),
        ("a.jsonl", "a.wav", "{\"question\":{\"bytes\":null,\"path\":\"a.wav\"},\"text\":\"書店\"}"),
    ];
    for (name, recording, file) in files {
        let folder = Folder::new();
        folders(&folder, &["clips"]);
        folder.write(name, file).run(&format!("run {name} --dry-run")).exits(2).says("--audio-column none");
        folder.ok(&format!("run {name} --dry-run --audio-column none")).prints("(1 to synthesise");
        folder.write_wav(recording, 16_000, &samples("花店"));
        assert_eq!(heard(&folder, name), ["花電"], "{name}");
        fs::remove_file(folder.path(recording)).unwrap();
        assert_eq!(heard(&folder, name), ["花電"], "{name}");
    }
}

#[test]
fn a_column_of_other_paths_is_only_text_and_a_doubtful_one_is_refused() {
    let folder = Folder::new();
    folder.write("a.csv", "path,source,text\ndocs/a.html,show.mp3,書店\n");
    assert_eq!(heard(&folder, "a.csv"), ["書電"]);
    folder.write("url.csv", "audio_url,text\nshow.mp3,書店\n").run("run url.csv").exits(2).says("name audio files");
    folder.write_wav("show.mp3", 16_000, &samples("花店"));
    folder.run("run a.csv --dry-run --name b").exits(2).says("[\"source\"] name audio files");
    folder
        .write("b.csv", "path,wav,text\nshow.mp3,show.mp3,書店\n")
        .run("run b.csv --dry-run")
        .exits(2)
        .says("each of");
    folder.ok("run b.csv --dry-run --audio-column wav").prints("(0 to synthesise");

    // Nothing is spoken or heard, so the recordings do not matter.
    folder.write("c.csv", "path,text,asr_text\ngone.wav,書店,書電\n").ok("score c.csv");
    folder.ok("simulate c.csv --like c --name simulated");
}

#[test]
fn nemo_also_looks_in_the_working_folder() {
    let folder = Folder::new();
    folders(&folder, &["data"]);
    folder.write_wav("data/a.wav", 16_000, &samples("花店"));
    folder.write("data/a.json", "{\"audio_filepath\":\"data/a.wav\",\"text\":\"書店\"}\n");
    folder.ok(&format!("run data/a.json {}", Services::start(&folder, || ()).options)).says("1 done");
}

#[test]
fn a_kaldi_folder_is_read_once_and_a_segment_may_name_its_channel() {
    let folder = Folder::new();
    folders(&folder, &["k/split2/1", "k/split2utt/1"]);
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 16_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(folder.path("k/a.wav"), spec).unwrap();
    for (left, right) in samples("花店").into_iter().zip(samples("飯店")).chain([(0, 0); 4000]) {
        [left, right].into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
    }
    wav.finalize().unwrap();
    for part in ["k", "k/split2/1", "k/split2utt/1"] {
        folder
            .write(&format!("{part}/text"), "u1 書店\nu2 書店\nu3 書店\nu4 書店\nu5 書店\n")
            .write(&format!("{part}/wav.scp"), "r a.wav\n");
    }
    folder.write("k/segments", "u1 r 0 -1 0\ru2 r 0 -1 1\r\nu3 r 0 -1 B\nu4 r 0 -1 2\nu5 r 0 0\n");
    assert_eq!(heard(&folder, "k"), ["花電", "飯電", "飯電"]);
    let reasons = folder.sql("SELECT reason FROM failed");
    assert!(reasons[0].contains("it has only 2") && reasons[1].contains("does not end after"), "{reasons:?}");
}

#[test]
fn exports_and_empty_shards_in_a_folder_add_no_rows() {
    let folder = Folder::new();
    folders(&folder, &["set", "only"]);
    let empty =
        [("0.csv", "text,asr_text\r\n"), ("b.jsonl", ""), ("c.json", "[]\n"), ("d.parquet", ""), ("e.txt", "\n")];
    empty.iter().for_each(|(name, file)| _ = folder.write(&format!("set/{name}"), file));
    folder.run("score set").exits(2).says("it has no rows");
    folder.write("set/a.csv", "text,asr_text\n書店,書電\n").ok("score set").says("1 scored");
    folder.ok("export --replace --out set/noisy");
    for (name, file) in empty {
        assert_eq!(folder.read(&format!("set/noisy/{name}")), file);
    }
    folder.ok("export --out set/takes.jsonl");
    folder.ok("export --out only/takes.jsonl");
    folder.ok("score set --name again").says("1 scored").says("earlier exports");
    folder.ok("score only").says("1 scored");
    folder.write("set/f.csv.xz", "").run("score set --name packed").exits(2).says("f.csv.xz cannot be read");
}

#[test]
#[cfg(target_os = "linux")]
fn files_whose_names_are_not_utf8_keep_their_names_and_rows() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    folders(&folder, &["set"]);
    let files = [(b"\xA4\xA4.csv", "書店"), (b"\xA4\xA5.csv", "花店")];
    let path = |within: &str, name: &[u8]| folder.path(within).join(std::ffi::OsStr::from_bytes(name));
    for (name, text) in files {
        fs::write(path("set", name), format!("id,text,asr\n1,{text},{text}啊\n")).unwrap();
    }
    folder.ok("score set");
    assert_eq!(folder.sql("SELECT id FROM pairs"), ["%A4%A4.csv:1", "%A4%A5.csv:1"]);
    folder.ok("export --replace --out noisy");
    for (name, text) in files {
        assert_eq!(fs::read_to_string(path("noisy", name)).unwrap(), format!("id,text,asr\n1,{text}啊,{text}啊\n"));
    }
}

#[test]
fn sclites_ids_ignore_case_and_its_alternatives_cost_nothing() {
    let many = ["{ 甲 / 乙 }"; 30].join(" ");
    let cases = [
        ("我 { 想 / 要 } 喝 水", "我 要 喝 水", "我 要 喝 水|我 要 喝 水"),
        ("{ 嗯 / @ } 好 的", "好 的", "好 的|好 的"),
        ("{嗯/@} 好 @", "嗯 好", "嗯 好|嗯 好"),
        ("{ 甲 / 乙 } 好", "丙 好", "甲 好|丙 好"),
        ("{ 甲 { 乙 / 丙 } / and/or }", "甲 丙", "甲 丙|甲 丙"),
        ("{ 甲 / 甲 乙 } { 乙 丙 丁 / 戊 }", "甲 乙 丙 丁", "甲 乙 丙 丁|甲 乙 丙 丁"),
        ("{ 花 / 書 } 店", "书 { 電 / 店 }", "書 店|书 店"),
        (&many, &"乙".repeat(30), &format!("{}|{}", ["乙"; 30].join(" "), "乙".repeat(30))),
    ];
    let lines = |id: &str, text: &dyn Fn(usize) -> String| {
        String::from_iter((0..cases.len()).map(|n| format!("{} ({id}{n})\n", text(n))))
    };
    let references = lines("spk_a", &|n| cases[n].0.into()) + "{ 甲 / 乙 (open)\n";
    let transcripts = lines("SPK_A", &|n| cases[n].1.into()) + "甲 (open)\n";
    for (files, first) in [("a.trn --hyp b.trn", references.clone()), ("a.trn", references + &transcripts)] {
        let folder = Folder::new();
        folder.write("a.trn", first).write("b.trn", &transcripts);
        folder.run(&format!("score {files}")).exits(1).says("a brace is not closed");
        assert_eq!(pairs(&folder), cases.map(|case| case.2));
    }
    let folder = Folder::new();
    folder.write("a.trn", "甲 (a)\n乙 (A)\n").write("b.trn", "丙 (A)\n丁 (a)\n").ok("score a.trn --hyp b.trn");
    assert_eq!(pairs(&folder), ["甲|丁", "乙|丙"]);
    assert_eq!(pairs(&Folder::with_run("a.trn", "{ 書 / 花 } 店 (a)\n")), ["書 店|書 電"]);
}

#[test]
fn a_workbooks_durations_and_milliseconds_are_read_as_it_shows_them() {
    use calamine::{Data, Reader};
    let (folder, mut book) = (Folder::new(), rust_xlsxwriter::Workbook::new());
    let sheet = book.add_worksheet();
    sheet.write_row_matrix(2, 1, [["text", "asr_text"], ["書店", "書電"], ["花店", "花電"]]).unwrap();
    let cells = [
        ("long", 1.25, "[h]:mm:ss"),
        ("at", 45_293.5 + 0.678 / 86_400.0, "yyyy-mm-dd hh:mm:ss.000"),
        ("day", 45_293.0, "yyyy-mm-dd"),
    ];
    for (column, (name, value, format)) in (3..).zip(cells) {
        let format = rust_xlsxwriter::Format::new().set_num_format(format);
        sheet.write(2, column, name).unwrap().write_with_format(3, column, value, &format).unwrap();
    }
    sheet.write(4, 5, "2024-03-04").unwrap();
    folder.write("a.xlsx", book.save_to_buffer().unwrap()).ok("score a.xlsx");
    let take = &folder.ok("export").json_lines()[0];
    assert_eq!([&take["long"], &take["at"], &take["day"]], ["30:00:00", "2024-01-02T12:00:00.678", "2024-01-02"]);
    folder.ok("export --out b.xlsx");
    let cells = calamine::open_workbook_auto(folder.path("b.xlsx")).unwrap().worksheet_range("Sheet1").unwrap();
    assert_eq!(cells.rows().next_back().unwrap().last(), Some(&Data::String("2024-03-04".into())));
}
