//! Which stored replies are used again, and when they go.

use crate::eval::orders;
use crate::harness::Folder;
use crate::mock::Mock;
use crate::service_replies::{asking, says};

fn accuracy(folder: &Folder, line: &str) -> f64 {
    folder.ok(line).json()["clean_accuracy"].as_f64().unwrap()
}

fn holds(folder: &Folder, text: &str) -> bool {
    String::from_utf8_lossy(&std::fs::read(folder.path("mishear.db")).unwrap()).contains(text)
}

#[test]
fn an_endpoints_query_tells_it_from_another_but_its_key_does_not() {
    let mock = Mock::start(|_, asked| says(if asked.path.contains("deployment=a") { "buy" } else { "sell" }));
    let folder = orders();
    let queries = ["?deployment=a&v=1&key=SECRET1", "?deployment=b&v=1", "", "?api-key=SECRET2&v=1&deployment=a"];
    let found = queries.map(|query| accuracy(&folder, &asking(&folder, &format!("{}{query}", mock.url))));
    assert_eq!((found, mock.asked().len()), ([0.4, 0.2, 0.2, 0.4], 3 * 9));
    assert!(!holds(&folder, "SECRET") && !holds(&folder, "deployment"));
}

#[test]
fn a_refresh_replaces_the_replies_and_never_leaves_old_ones_among_the_new() {
    let mock = Mock::start(|number, _| match number {
        0..9 => says("buy"),
        9 | 11 => (401, Vec::new()),
        _ => says("sell"),
    });
    let folder = orders();
    let (line, refresh) = (asking(&folder, &mock.url), asking(&folder, &mock.url) + " --refresh");
    assert_eq!(accuracy(&folder, &line), 0.4);
    assert_eq!(folder.ok(&format!("{refresh} --dry-run")).json()["requests"], 9);
    folder.run(&refresh).exits(3);
    assert_eq!(accuracy(&folder, &line), 0.4, "with no new reply, nothing is lost");
    folder.run(&refresh).exits(3).says("leave out --refresh");
    folder.ok(&line).says("8 to ask");
    assert_eq!(folder.sql("SELECT reply FROM replies"), ["sell"; 9]);
}

/// Two runs that share the text 我要買書, both evaluated, and the command for either.
fn two_runs(mock: &Mock) -> (Folder, String) {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text,intent\n我要買書,我要買輸,buy\n機密,雞蜜,buy\n問,問,buy").ok("score a.csv");
    folder.write("b.csv", "text,asr_text,intent\n我要買書,我要賣書,buy").ok("score b.csv");
    let line = asking(&folder, &mock.url);
    folder.write("prompt.txt", "問：{text}");
    ["a", "b"].into_iter().for_each(|run| drop(folder.ok(&format!("{line} {run}"))));
    (folder, line)
}

#[test]
fn a_runs_replies_go_with_it_unless_another_run_uses_them() {
    // An older release tied no reply to a run.
    for is_old in [false, true] {
        let mock = Mock::start(|_, _| says("buy"));
        let (folder, line) = two_runs(&mock);
        if is_old {
            folder.sql("DELETE FROM reply_uses");
        }
        folder.ok("remove a");
        assert_eq!(["我要買輸", "機密", "雞蜜", "問：問"].map(|text| holds(&folder, text)), [false; 4]);
        folder.ok(&format!("{line} b")).says("0 to ask");
        folder.ok("remove b");
        assert!(folder.sql("SELECT request FROM replies").is_empty());
    }
}

#[test]
fn a_merge_keeps_track_of_which_runs_use_a_reply() {
    let (folder, line) = two_runs(&Mock::start(|_, _| says("buy")));
    // After this, only its tie says whose the reply about 機密 is.
    folder.write("a.csv", "text,asr_text,intent\n我要買書,我要買輸,buy").ok("score a.csv --update");
    std::fs::rename(folder.path("mishear.db"), folder.path("shard.db")).unwrap();
    folder.ok("merge shard.db");
    assert!(holds(&folder, "機密"));
    folder.ok("remove a");
    assert!(!holds(&folder, "機密"));
    folder.ok(&format!("{line} b")).says("0 to ask");
}

#[test]
fn replies_of_a_file_in_an_older_format_go_too() {
    let (folder, _) = two_runs(&Mock::start(|_, _| says("buy")));
    folder.sql("DROP TABLE reply_uses; DELETE FROM _sqlx_migrations WHERE version > 6");
    folder.ok("remove a");
    assert_eq!(["機密", "問：我要買書"].map(|text| holds(&folder, text)), [false, true]);
}
