//! Tables with bare quotes, with no header, or of ids and texts: in, and back out through `--replace`.

use calamine::Reader;

use crate::harness::Folder;
use crate::stand_ins::Services;

#[test]
fn each_dialect_comes_back_as_it_came() {
    let inputs = [
        ("bare.tsv", "", "id\tsentence\tnote\n1\t\"書店\t5\"\n2\t銀行\t\n3\t花店\"\t\"新\"的\n"),
        ("inner.tsv", "", "id\ttext\tnote\n1\t去\"書店\"\t5\"長\n"),
        ("quoted.tsv", "", "id\ttext\tnote\n1\t\"去\"\"書店\"\"\"\t\"甲\t乙\"\n2\t\"花店\n銀行\"\t\n"),
        ("told.csv", " --quoting none", "id,text\n1,\"書店\n2,花店\"\n"),
        ("ids.txt", "", "u1\t書店\nu2\t\"銀行\n"),
        ("text", " --input-format kaldi", "u1 前面 書店\nu2 銀行\n"),
        ("tatoeba.tsv", " --columns id,lang,text", "1\tcmn\t\"書店\n2\tcmn\t花店\"\n"),
        ("plain.csv", " --columns text,n", "書店,\"1,5\"\n銀行,2\n"),
    ];
    let folder = Folder::new();
    let services = Services::start(&folder, || ());
    for (name, options, content) in inputs {
        folder.write(name, content).ok(&format!("run {name} {}{options}", services.options));
        assert_eq!(folder.ok("export --replace").stdout, content.replace('店', "電"), "{name}");
    }
}

#[test]
fn a_workbook_with_no_header_is_given_none() {
    let (folder, mut book) = (Folder::new(), rust_xlsxwriter::Workbook::new());
    book.add_worksheet().write_row_matrix(0, 0, [["書店", "書電"], ["銀行", "銀航"]]).unwrap();
    folder.write("a.xlsx", book.save_to_buffer().unwrap()).ok("score a.xlsx --columns text,asr_text").says("2 scored");
    folder.ok("export --replace --out b.xlsx");
    let cells = calamine::open_workbook_auto(folder.path("b.xlsx")).unwrap().worksheet_range("Sheet1").unwrap();
    assert_eq!(cells.rows().map(|row| row[0].to_string()).collect::<Vec<_>>(), ["書電", "銀航"]);
}

#[test]
fn a_file_that_could_be_read_in_another_way_is_refused_and_the_option_settles_it() {
    let cases = [
        ("a.tsv", "text\n\"甲\n乙\"\n", "line 2", "--quoting none", 2),
        ("a.tsv", "n\ttext\tm\n1\t\"甲\n2\t乙\"\t3\n", "line 2", "--quoting none", 2),
        ("a.csv", "id,text\n1,\"甲\n2,乙\"\n", "line 2", "--quoting none", 2),
        ("a.csv", "id,text\n1,\"甲\n2,乙\"\n", "line 2", "--quoting csv", 1),
        ("a.csv", "id,text,n\n1,\"甲,1\n2,乙\n3,丙\",3\n", "line 2", "--quoting none", 3),
        ("a.csv", "id,text,n\n1,\"甲\n2,乙\n3,丙\",x\n4,丁,y\n", "line 2", "--quoting none", 4),
        ("a.csv", "text,n\n丁,4\n\"甲,1\n乙\",\n", "line 3", "--quoting none", 3),
        ("a.txt", "1 天氣很好\n2 點餐\n", "may be ids", "--input-format kaldi", 2),
        ("a.txt", "a.wav|甲\nb.wav|乙\n", "may be ids", "--columns id,text", 2),
        ("a.txt", "（1）甲\n２、乙\n", "may be ids", "--input-format txt", 2),
        ("a.txt", "甲 u01\n乙 u02\n", "may be ids", "--input-format txt", 2),
        ("a.txt", "甲\n乙\t丙\n", "line 2 has a tab", "--input-format txt", 2),
        ("a.txt", "我有3本書\t1\n今天3點開會\t小明\n", "line 1 has a tab", "--input-format txt", 2),
        (
            "a.txt",
            "我有3本書\t前面是一家書店\n今天3點開會\t後面是一座公園\n",
            "an id or a text",
            "--input-format txt",
            2,
        ),
        ("a.txt", "u1,甲\nu2,乙\n", "may be ids", "--columns id,text", 2),
        ("a.txt", "u1 甲\nu2 乙\nlast 丙\n", "may be ids", "--input-format kaldi", 3),
        ("a.txt", "spk-a 甲\n題2 乙\n", "may be ids", "--input-format kaldi", 2),
        ("a.txt", "甲 (spk_a)\n乙 (spk_b)\n", "may be ids", "--input-format trn", 2),
        ("a.txt", "1.甲\n2、乙\n", "put a tab after each", "--input-format txt", 2),
    ];
    for (name, content, cause, option, rows) in cases {
        let (folder, run) = (Folder::new(), format!("run {name} --dry-run"));
        folder.write(name, content).run(&run).exits(2).says(cause).says(option);
        folder.ok(&format!("{run} {option}")).prints(&format!("rows      {rows}\n"));
    }
}

#[test]
fn a_file_that_has_only_one_likely_reading_needs_no_option() {
    let cases: [(_, _, &[_]); 9] = [
        ("a.csv", "id,text\n1,\"甲\n乙,丙\"\n2,丁\n", &["甲\n乙,丙", "丁"]),
        ("a.csv", "text,label\n\"甲,乙\n丙\",1\n丁,0\n", &["甲,乙\n丙", "丁"]),
        ("a.txt", "2024 年是龍年\n3 個人\n", &["2024 年是龍年", "3 個人"]),
        ("a.tsv", "text\tn\n\"甲\t1\n乙\"\t2\n", &["\"甲", "乙\""]),
        ("a.csv", "id,text\n1,\"甲\n乙\"\n", &["甲\n乙"]),
        ("a.csv", "\"id\",\"text\"\n1,\"甲\n2,乙\"\n", &["甲\n2,乙"]),
        ("a.txt", "題1\t前面是書店\n題2\t後面是公園\n", &["前面是書店", "後面是公園"]),
        ("a.txt", "1,000元\n12:30開會\n3.5公里\n", &["1,000元", "12:30開會", "3.5公里"]),
        ("stdin", "\"甲\n乙\"\n", &["\"甲", "乙\""]),
    ];
    for (name, content, texts) in cases {
        assert_eq!(Folder::with_run(name, content).sql("SELECT text FROM pairs"), texts);
    }
}
