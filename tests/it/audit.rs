//! `audit` and `compare`.

use serde_json::json;

use crate::commands::with_a_run;
use crate::harness::Folder;

/// Scored runs `a` and `b` of the same three texts.
fn two_runs() -> Folder {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "id,text,asr_text,kind\n1,前面是書店,前面是書電,x\n2,麵包店五號,面包电5號,x\n3,我要買東西,我要賣東,y\n",
    );
    folder.write("b.csv", "id,text,asr_text,kind\n3,我要買東西,我要買東西,y\n1,前面是書店,前面是書電,x\n2,麵包店五號,麵包店五號,x\n4,多,多,z\n");
    folder.ok("score a.csv");
    folder.ok("score b.csv");
    folder
}

#[test]
fn audit_gives_corpus_and_mean_cer_and_the_buckets() {
    let folder = with_a_run();
    let audit = folder.ok("audit --json").says("\"a\"").json();
    assert_eq!((&audit["takes"], &audit["failed"], &audit["corpus_cer"]), (&json!(4), &json!(0), &json!(0.25)));
    assert!((audit["mean_cer"].as_f64().unwrap() - 0.4).abs() < 1e-12);
    assert_eq!(audit["severity"], json!({ "perfect": 1, "minor": 1, "moderate": 0, "major": 1, "severe": 1 }));
    assert_eq!(audit["flags"], json!({ "empty": 1 }));
    assert_eq!(folder.ok("audit --json --norm strict").json()["ref_chars"], 21);
    assert_eq!(folder.ok("audit --json --thresholds 0.05,0.5,1").json()["severity"]["moderate"], 2);
    folder.ok("audit").prints(&mishear::Norm::default().to_string()).prints("0.2500").prints("25.0%  ██████████\n");
}

#[test]
fn audit_says_why_errors_happen() {
    let folder = two_runs();
    let audit = folder.ok("audit a --json").json();
    assert_eq!([&audit["substitutions"], &audit["deletions"], &audit["insertions"]], [3, 1, 0]);
    assert_eq!(["strict", "surface", "standard"].map(|norm| &audit["norms"][norm]["errors"]), [6, 6, 4]);
    assert_eq!(audit["confusions"][0], json!({ "said": "店", "heard": "電", "count": 2, "cause": "homophone" }));
    assert_eq!((&audit["worst"][0]["id"], &audit["too_short"]), (&json!("3"), &json!({ "minor": 3 })));
    let causes = &folder.ok("audit a --json --norm surface").json()["causes"];
    assert_eq!(["script", "numeral", "homophone", "tone_only", "other"].map(|cause| &causes[cause]), [1, 1, 2, 1, 1]);
    folder.ok("audit a").prints("  said   我要買東西\n  heard  我要賣東**\n").prints("too short to reach minor");
}

#[test]
fn audit_breaks_down_by_run_and_by_column() {
    let folder = two_runs();
    let audit = folder.ok("audit a b --by Kind --json").json();
    assert_eq!(
        [&audit["takes"], &audit["runs"][0]["errors"], &audit["runs"][1]["errors"], &audit["distinct_texts"]],
        [7, 4, 1, 4]
    );
    assert_eq!([&audit["groups"][0]["value"], &audit["groups"][0]["corpus_cer"]], [&json!("x"), &json!(0.15)]);
    folder.run("audit a --by nothing").exits(2).says("\"kind\"");
    folder.run("audit a a").exits(2).says("twice");
}

#[test]
fn every_table_of_several_runs_says_that_it_pools_them() {
    let folder = two_runs();
    folder.pipe("text,asr_text,kind\n甲,,x\n？,乙,x", "score - --name c").exits(1);
    for (format, mark) in [("markdown", "### "), ("latex", "\\caption{")] {
        let output = folder.ok(&format!("audit a b c --by kind --format {format}")).prints("POOLED");
        let titles: Vec<_> = output.stdout.lines().filter_map(|line| line.strip_prefix(mark)).collect();
        let silent: Vec<_> = titles.iter().filter(|title| !title.contains(", a, b and c pooled")).collect();
        assert!(titles.len() > 10 && silent.len() == 1 && silent[0].starts_with("By run ("), "{titles:?}");
    }
    folder.ok("audit a b").prints("POOLED").prints("Severity, a and b pooled (").prints("total, pooled");
    assert_eq!(folder.ok("audit a b --json").json()["pooled"], true);
    assert_eq!(folder.ok("audit a --json").json()["pooled"], false);
    assert!(!folder.ok("audit a --by kind").stdout.to_lowercase().contains("pooled"));

    folder.ok("score a.csv --name d");
    folder.ok("score a.csv --name e");
    folder.ok("audit a b c d e").prints("Severity, 5 runs pooled (");
}

#[test]
fn a_failed_row_is_listed_with_its_number_and_its_text() {
    let folder = Folder::new();
    let long = "？".repeat(500);
    folder.pipe(&format!("text,asr_text\n甲,甲\n「！」,乙\n{long},丙"), "score -").exits(1);
    let table =
        folder.ok("audit --format markdown").prints("3 takes in all: 1 scored (1 distinct text), 2 failed").stdout;
    let row = |number: &str| table.lines().rfind(|line| line.starts_with(number)).unwrap();
    assert!(row("| 2 |").contains("| 「！」 |"), "{table}");
    assert!(row("| 3 |").contains("？… |") && !table.contains(&long), "{table}");
    let failure = &folder.ok("audit --json").json()["failures"][1];
    assert_eq!((&failure["row"], &failure["text"]), (&json!(3), &json!(long)));
}

#[test]
fn audit_measures_the_distance_to_a_published_distribution() {
    // Two of three takes are moderate and one is major; the published shares there are 258 and 102 of 696.
    let distance = two_runs().ok("audit a --against cor-main --json").json()["against"]["distance"].as_f64().unwrap();
    assert!((distance - (1.0 - 360.0 / 696.0)).abs() < 1e-12, "{distance}");
}

#[test]
fn fail_above_gates_on_every_run() {
    let folder = two_runs();
    folder.ok("audit b --fail-above 0.0625");
    folder.run("audit b a --fail-above 0.2").exits(4).says("\"a\" is 0.2667").prints("By run");
    folder.run("audit b --fail-above NaN").exits(2);
    folder.pipe("text,asr_text\n,甲", "score -").exits(1);
    folder.run("audit --fail-above 1").exits(4);
}

#[test]
fn compare_pairs_by_id() {
    let folder = two_runs();
    let result = folder.ok("compare a b --json").json();
    assert_eq!([&result["pairs"], &result["better"], &result["worse"], &result["second"]["unpaired"]], [3, 2, 0, 1]);
    assert_eq!((&result["corpus_cer_difference"], &result["moved"][0]["id"]), (&json!(-0.2), &json!("3")));
    // Student's interval for these three texts is -0.70 to 0.30.
    let [low, high] = [0, 1].map(|end| result["corpus_cer_difference_interval"][end].as_f64().unwrap());
    assert!((low + 0.7).abs() < 0.1 && (high - 0.3).abs() < 0.1, "{low} {high}");
    let moves = &result["transitions"];
    assert_eq!([&moves["major"]["perfect"], &moves["moderate"]["perfect"], &moves["moderate"]["moderate"]], [1, 1, 1]);
    folder.ok("compare a b").prints("-0.2000").prints("1 with no partner");

    folder.pipe("id,text,asr_text\n1,別的,別的", "score - --name other").exits(0);
    folder.run("compare a other").exits(2).says("the id \"1\" is \"前面是書店\" in \"a\" but \"別的\"");
}

#[test]
fn users_text_stays_text_in_every_form() {
    let folder = Folder::new();
    let hostile = ["<script>", "=1+1", "../x", "{a}", "a|b\\%_", "\u{1b}[2J"];
    let pairs =
        hostile.map(|text| format!("{}\n", json!({ "id": text, "text": text, "asr_text": format!("{text}啊") })));
    folder.write("p.jsonl", pairs.concat()).ok("score p.jsonl");
    assert!(!folder.ok("audit --by id --norm strict").prints("\\u{1b}").stdout.contains('\u{1b}'));
    folder.ok("audit --by id --format markdown").prints("| \\<script\\> |").prints("| a\\|b\\\\%\\_ |");
    folder.ok("audit --by id --format latex").prints("\n\\{a\\} &").prints("\na\\textbar{}b\\textbackslash{}\\%\\_ &");

    folder.ok("audit --html page.html --by id");
    assert_eq!(folder.read("page.html").matches("<script").count(), 2, "only the page's own");
    folder.ok("audit --html page.html");
    folder.run("audit --html p.jsonl").exits(2).says("is an input");
}
