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
fn a_file_that_could_be_read_in_another_way_says_so_and_names_the_option() {
    let cases = [
        ("a.tsv", "text\tn\n\"甲\t1\n乙\"\t2\n", "line 2", "--quoting csv"),
        ("a.tsv", "text\n\"甲\n乙\"\n", "line 2", "--quoting none"),
        ("a.tsv", "n\ttext\tm\n1\t\"甲\n2\t乙\"\t3\n", "line 2", "--quoting none"),
        ("a.csv", "id,text\n1,\"甲\n2,乙\"\n", "line 2", "--quoting none"),
        ("a.txt", "甲\n乙\t丙\n", "line 2 has a tab", "--columns"),
        ("a.txt", "我有3本書\t1\n今天3點開會\t小明\n", "line 1 has a tab", "--columns"),
        ("a.txt", "題1\t前面是書店\n題2\t後面是公園\n", "is read as an id", "--columns"),
        ("a.txt", "u1,甲\nu2,乙\n", "first word is spoken", "--columns id,text"),
        ("a.txt", "u1 甲\nu2 乙\n", "first word is spoken", "--input-format kaldi"),
    ];
    for (name, content, cause, option) in cases {
        Folder::new().write(name, content).ok(&format!("run {name} --dry-run")).says(cause).says(option);
    }
}
