//! How text is read aloud: accents, the lexicon, and the `spoken` column.

use crate::harness::Folder;
use crate::stand_ins::Engines;

#[test]
fn the_accent_and_the_lexicon_decide_the_pinyin() {
    let folder = Folder::new();
    folder.write("mine.txt", "\u{FEFF}# names\r\n垃圾 = le4 ji2\r\n2個\t倆\r\n");
    let read = |options: &str| folder.pipe("垃圾\n\n2個", &format!("say --pinyin{options}")).exits(0).stdout;
    assert_eq!(read(""), "垃/le4 圾/se4\n\n兩/liang3 個/ge4\n");
    assert_eq!(read(" --accent cn"), "垃/la1 圾/ji1\n\n兩/liang3 個/ge4\n");
    assert_eq!(read(" --lexicon mine.txt"), "垃/le4 圾/ji2\n\n倆/lia3\n");
    folder.write("mine.txt", "垃圾 = le4").run("say --pinyin 好 --lexicon mine.txt").exits(2).says("mine.txt: line 1");
}

#[test]
fn a_lexicons_header_changes_no_word() {
    let folder = Folder::new();
    let read = |lexicon: &str| folder.write("mine.tsv", lexicon).run("say --pinyin 詞Uni --lexicon mine.tsv").exits(0);
    for header in ["", "詞\t讀音\n", "詞\tpinyin\n", "word\treading\n"] {
        let output = read(&format!("{header}Uni\t優"));
        assert_eq!((&*output.stdout, &*output.stderr), ("詞/ci2 優/you1\n", ""));
    }
    read("品牌\t唸法\nUni\t優").says("line 1").says("is taken for a header");
}

#[test]
fn a_spoken_cell_is_said_but_the_text_is_scored_and_changing_it_remakes_the_take() {
    let (folder, engines) = (Folder::new(), Engines::default());
    let run = |spoken: &str, update| {
        folder.write("a.csv", format!("id,text,spoken\n1,銀行,{spoken}\n2,公園,"));
        folder.job("a.csv", |job| engines.install(job).update(update)).map(|_| engines.take_spoken())
    };
    assert_eq!(run("銀航", false).unwrap(), ["公園", "銀航"]);
    assert_eq!(folder.sql("SELECT text || asr_text || errors FROM pairs"), ["銀行銀航1", "公園公園0"]);
    assert!(run("銀杭", false).unwrap_err().to_string().contains("1 changed"));
    assert_eq!(run("銀杭", true).unwrap(), ["銀杭"]);
}

#[test]
fn a_voice_that_takes_text_gets_respellings_and_is_flagged_for_pinyin() {
    let (folder, engines) = (Folder::new(), Engines::default());
    let run = |name: &str, lexicon: &str| {
        folder.write("a.txt", "去7-11\n去銀行").write("mine.txt", lexicon);
        let job = |job| engines.install(job).name(name).lexicon(folder.path("mine.txt"));
        folder.job("a.txt", job).map(|_| engines.take_spoken())
    };
    assert_eq!(run("a", "7-11=小七\n銀行=yin2 hang2").unwrap(), ["去小七", "去銀行"]);
    assert_eq!(folder.sql("SELECT flags FROM pairs"), ["", "pinyin_ignored"]);
    assert!(run("a", "7-11=超商").unwrap_err().to_string().contains("lexicon_sha256"));
    // Only the row that now sounds different is paid for again.
    assert_eq!(run("b", "7-11=超商").unwrap(), ["去超商"]);
}

#[test]
fn say_can_show_all_that_is_said_and_names_each_guess() {
    let folder = Folder::new();
    let line = folder.ok("say --pinyin --all 不在K7，1/2").says("the reading of \"1/2\" is a guess").stdout;
    let items: Vec<_> = line.split_whitespace().collect();
    assert!(items[2].starts_with("K/k") && !folder.ok("say --pinyin K7").stdout.contains('K'), "{line}");
    assert_eq!([items[0], items[3], items[4]], ["不/bu2", "七/qi1", ","]);
}
