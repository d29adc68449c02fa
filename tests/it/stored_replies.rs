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
