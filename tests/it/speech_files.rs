//! The files that speech toolkits keep: Kaldi's, sclite's and NeMo's.

use std::fs;

use crate::harness::Folder;
use crate::stand_ins::{Engines, samples};

pub fn pairs(folder: &Folder) -> Vec<String> {
    folder.sql("SELECT text || '|' || asr_text FROM pairs")
}

#[test]
fn references_and_transcripts_are_paired_from_two_files_or_from_one() {
    let cases = [
        ("kaldi", "u1 書 店\nu2 銀行\n", Some("u2\nu1 書 電\n")),
        ("kaldi", "u1 書 店\nu1 書 電\nu2 銀行\nu2\n", None),
        ("kaldi", "u1 ref 書 店\nu1 hyp 書 電\nu1 op C S\nu1 #csid 1 1 0 0\nu2 ref 銀行\nu2 hyp ***\n", None),
        ("trn", ";; a comment\n書 店 (u1)\n銀行 (u2)\n", Some(" (u2)\n書 電 (u1)\n")),
        ("trn", "書 店 (u1)\n銀行 (u2)\n書 電 (u1)\n(u2)\n", None),
        ("lines", "\n書 店\n銀行\n\n", Some("\n書 電\n\n")),
        ("lines", "書 店\t書 電\n銀行\t\n", None),
        ("csv", "id,text\nu1,書 店\nu2,銀行\n", Some("id,hyp\nu2,\nu1,書 電\n")),
    ];
    for (format, references, transcripts) in cases {
        let folder = Folder::new();
        folder.write("ref", references).write("hyp", transcripts.unwrap_or_default());
        folder.ok(&format!("score ref --input-format {format}{}", transcripts.map_or("", |_| " --hyp hyp")));
        assert_eq!(pairs(&folder), ["書 店|書 電", "銀行|"], "{references}");
    }
}

#[test]
fn an_id_or_a_line_on_one_side_only_is_reported() {
    let folder = Folder::new();
    folder.write("text", "u1 書 店\nu2 銀行\n").write("hyp", "u1 書 電\nu3 公園\n");
    let output = folder.run("score text --hyp hyp").exits(1).says("1 scored, 2 not");
    output
        .says("\"u2\" is not scored: text, line 2: its id is not in hyp")
        .says("\"u3\"")
        .says("line 2 of hyp has no reference");
    assert_eq!(folder.ok("export --replace --allow-partial").stdout, "u1 書 電\n");
    folder
        .write("hyp", "u1 書\nu1 電\n")
        .run("score text --hyp hyp --update")
        .exits(2)
        .says("hyp has the id \"u1\" on lines 1 and 2");
    folder.run("score text --update").exits(2).says("--hyp");
    folder.write("a.txt", "書店\n銀行\n").write("b.txt", "書電\n");
    folder.run("score a.txt --hyp b.txt").exits(2).says("there are 2 lines in it, and 1 in b.txt");
}

#[test]
fn a_file_named_text_is_kaldis_only_if_each_line_begins_with_an_id() {
    for (file, texts) in
        [("u1 書店\nspk-a 銀行\n", ["書店", "銀行"]), ("u1 書店\nGoogle 地圖\n", ["u1 書店", "Google 地圖"])]
    {
        assert_eq!(Folder::with_run("text", file).sql("SELECT text FROM pairs"), texts);
    }
}

/// Two seconds, with one text in each.
fn write_recording(folder: &Folder, name: &str) {
    let second = |text| samples(text).into_iter().chain(std::iter::repeat(0)).take(16_000);
    folder.write_wav(name, 16_000, &Vec::from_iter(second("書店").chain(second("花店"))));
}

#[test]
fn a_kaldi_folder_is_a_corpus_of_recordings_and_comes_back_with_its_text_changed() {
    let folder = Folder::new();
    fs::create_dir(folder.path("test")).unwrap();
    write_recording(&folder, "test/a.wav");
    let segments = "u1 r1 0 1.0\nu2 r1 1 -1\nu3 r2 0 1\nu4 r1 1 9\n";
    folder.write("test/text", "u1 書 店\nu2 花店\nu3 銀行\nu4 公園\n").write("test/segments", segments);
    folder.write("test/wav.scp", "r1 a.wav\nr2 touch ran |\n").write("test/utt2spk", "u1 s1\nu2 s2\n");
    assert_eq!(folder.job("test", |job| Engines::default().install(job)).unwrap().failed, 2);
    let reasons = folder.sql("SELECT reason FROM failed");
    assert!(reasons[0].contains("commands are not run") && reasons[1].contains("it lasts 2.00 s"), "{reasons:?}");
    assert_eq!(folder.ok("audit --by voice --json").json()["groups"][2]["value"], "s2");
    folder.ok("export --replace --allow-partial --out noisy");
    assert_eq!([folder.read("noisy/text"), folder.read("noisy/segments")], ["u1 書電\nu2 花電\n", segments]);
}

#[test]
fn a_nemo_manifest_may_name_a_stretch_of_its_recording() {
    let folder = Folder::new();
    write_recording(&folder, "a.wav");
    let row = |more: &str| format!("{{\"audio_filepath\": \"a.wav\", \"text\": \"好\", \"duration\": 1{more}}}\n");
    folder
        .write("a.json", [row(""), row(", \"offset\": 0"), row(", \"offset\": 1.0"), row(", \"offset\": -1")].concat());
    assert_eq!(folder.job("a.json", |job| Engines::default().install(job)).unwrap().failed, 1);
    assert_eq!(pairs(&folder), ["好|書電花電", "好|書電", "好|花電"]);
}
