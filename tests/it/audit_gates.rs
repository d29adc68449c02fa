//! What an audit must not hide: takes that are in no rate, the choice of takes, and how uncertain a rate is.

use mishear::{Audio, Norm, Result, Spoken, Tts, Voice};
use serde_json::{Value, json};

use crate::harness::Folder;
use crate::stand_ins::Engines;

fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn the_gate_does_not_pass_a_run_whose_takes_failed_or_are_still_to_make() {
    let folder = Folder::new();
    folder.write("a.jsonl", lines((0..100).map(|n| json!({ "text": "銀行", "asr_text": (n == 0).then_some("銀行") }))));
    folder.run("score a.jsonl").exits(1);
    folder.run("audit --fail-above 0.01").exits(4).says("its 100 takes: 1 scored, 99 failed").says("--allow-partial");
    folder.ok("audit --fail-above 0.01 --allow-partial");
    // A filter on results cannot tell what the failed takes would have been.
    folder.run("audit --fail-above 0.01 --severity perfect").exits(4).says("99 failed");

    folder.write("b.csv", "id,text\n1,銀行\n2,書店\n3,車站");
    assert_eq!(folder.job("b.csv", |job| Engines::default().install(job).limit(1)).unwrap().pending, 2);
    folder.run("audit b --fail-above 0.01").exits(4).says("1 scored, 2 still to make");
    folder.run("audit b --fail-above 0.01 --allow-partial --where id=3").exits(4).says("has no CER");
    folder.run("audit b --fail-above 0.01 --where id=9").exits(2).says("no take passes the filter: id=9");
}

/// Pairs with their own voices and conditions. Only `white:0` has errors: one in A's take, and two in B's.
fn sweep() -> Folder {
    let folder = Folder::new();
    let rows = "A,clean,前面書店\nB,clean,前面書店\nA,white:0,前面書電\nB,white:0,錢面書電\nA,white:20,前面書店";
    let rows = String::from_iter(rows.lines().map(|row| format!("{row},前面書店\n")));
    folder.write("a.csv", format!("voice,condition,asr_text,text\n{rows}")).ok("score a.csv");
    folder
}

#[test]
fn an_audit_can_be_of_one_condition_or_voice_and_says_so_everywhere() {
    let folder = sweep();
    let figures = |options: &str| {
        let audit = folder.ok(&format!("audit a --json {options}")).json();
        json!([audit["takes"], audit["corpus_cer"], audit["selection"]])
    };
    assert_eq!(figures("--top 1"), json!([5, 0.15, null]));
    assert_eq!(figures("--condition white:0"), json!([2, 0.375, "condition white:0"]));
    assert_eq!(figures("--condition white:0 --voice B"), json!([1, 0.5, "voice B; condition white:0"]));
    folder.run("audit --condition white:5").exits(2).says("has no condition \"white:5\"");

    let tables = folder.ok("audit --condition white:0 --by voice --format markdown --figures out").stdout;
    let titles = Vec::from_iter(tables.lines().filter(|line| line.starts_with("### ")));
    assert!(titles.len() > 8 && titles.iter().all(|title| title.contains("only condition white:0")), "{titles:?}");
    assert!(folder.read("out/severity.svg").contains("only condition white:0; 2 voices pooled"));
}

#[test]
fn what_pools_conditions_says_so_and_imported_pairs_keep_theirs() {
    let folder = sweep();
    folder.ok("audit --figures out --table severity").prints("Severity, 2 voices and 3 conditions pooled (");
    assert!(folder.read("out/severity.svg").contains("2 voices and 3 conditions pooled"));
    assert!(folder.read("out/conditions.svg").contains("\n2 voices pooled\n"));
    let audit = folder.ok("audit --json").json();
    assert_eq!([&audit["worst"][0]["voice"], &audit["worst"][0]["condition"]], ["B", "white:0"]);
    assert_eq!(audit["curves"][0]["points"][2]["corpus_cer"], 0.375);
}

#[test]
fn takes_that_share_their_clauses_audio_are_less_evidence() {
    let clauses = ["前面書店", "後面銀行", "店裡店外", "左邊車站", "右邊郵局", "麵店旁邊", "學校對面", "公園裡面"];
    let texts = (0..64).filter(|n| n / 8 != n % 8).map(|n| (n, format!("{}，{}", clauses[n / 8], clauses[n % 8])));
    let folder = Folder::new();
    folder.write("a.jsonl", lines(texts.clone().map(|(id, text)| json!({ "id": id, "text": text }))));
    let width = |name: &str, reuse: bool| {
        let outcome = folder.job("a.jsonl", |job| Engines::default().install(job).name(name).reuse_clauses(reuse));
        assert_eq!(outcome.unwrap().takes, 56);
        let audit = folder.ok(&format!("audit {name} --json")).json();
        assert_eq!(audit["corpus_cer"], 0.125);
        audit["corpus_cer_interval"][1].as_f64().unwrap() - audit["corpus_cer_interval"][0].as_f64().unwrap()
    };
    // Student's interval is 0.063 wide for these 56 texts, and 0.316 for their 8 clauses.
    let (whole, joined) = (width("whole", false), width("joined", true));
    assert!((0.055..0.08).contains(&whole) && (0.25..0.40).contains(&joined), "{whole} {joined}");
    let compared = folder.ok("compare whole joined --json").json();
    assert_eq!(
        compared["second"]["corpus_cer_interval"],
        folder.ok("audit joined --json").json()["corpus_cer_interval"]
    );

    // Without 店 heard as 電, 36 texts get better, but for the sake of only three clauses.
    let rows = texts.map(|(id, text)| json!({ "id": id, "text": text, "asr_text": text }));
    folder.write("right.jsonl", lines(rows)).ok("score right.jsonl");
    let p_value = |run: &str| folder.ok(&format!("compare {run} right --json")).json()["p_value"].as_f64().unwrap();
    assert!(p_value("whole") < 0.001 && p_value("joined") > 0.05, "{}", p_value("joined"));
}

#[test]
fn nothing_is_written_until_every_output_is_checked() {
    let folder = sweep();
    let command = "audit --html new/page.html --figures out";
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.write("out/conditions.pdf", "%PDF of the user's own, from (svg2pdf)");
    folder.run(command).exits(2).says("conditions.pdf").says("--force");
    folder.run(&format!("{command} --force --table nothing")).exits(2).says("no table");
    assert!(!folder.path("new").exists() && !folder.path("out/histogram.svg").exists());

    folder.ok(&format!("{command} --force"));
    folder.ok(&format!("{command} --voice A"));
    // A figure that was saved from an editor is the user's work.
    let edited = format!("<?xml version=\"1.0\"?>\n{}", folder.read("out/severity.svg"));
    folder.write("out/severity.svg", &edited).run(command).exits(2).says("severity.svg");
    assert_eq!(folder.read("out/severity.svg"), edited);

    folder.write("notes.html", "mine").run("audit --html notes.html").exits(2).says("--force");
    folder.ok("audit --html notes.html --force");
    folder.run("audit --html a.csv --force").exits(2).says("is an input");
    folder.run("audit --html mishear.db --force").exits(2).says("is a database");
    folder.run("audit --figures a.csv --force").exits(2);
    assert!(folder.read("a.csv").starts_with("voice,"));
}

#[test]
fn a_figures_labels_differ_and_its_ticks_stand_apart() {
    let folder = Folder::new();
    let row = |n: usize| {
        let (text, room) = ("前面是書店".repeat(20), format!("RECORDED IN THE MEETING ROOM NUMBER {n}"));
        json!({ "text": text, "asr_text": text.replacen('店', "電", n), "room": room })
    };
    folder.write("a.jsonl", lines([1, 3].map(row))).ok("score a.jsonl");
    folder.ok("audit --by room --figures out");
    let (svg, text) = (folder.read("out/by.svg"), regex::Regex::new(r#"<text x="(\d+)"[^>]*>\n(.*)\n"#).unwrap());
    let texts =
        Vec::from_iter(text.captures_iter(&svg).map(|found| (found[1].parse::<usize>().unwrap(), found[2].to_owned())));
    assert_eq!(
        ["NUMBER 1", "NUMBER 3"].map(|end| texts.iter().filter(|(_, text)| text.ends_with(end)).count()),
        [1, 1]
    );
    let ticks = Vec::from_iter(texts.iter().filter(|(_, text)| text.parse::<f64>().is_ok()));
    // A digit is 45 of the picture's units wide.
    let are_apart = |pair: &[&(usize, String)]| pair[1].0 - pair[0].0 > 45 * (pair[0].1.len() + pair[1].1.len()) / 2;
    assert!(ticks.len() > 1 && ticks.windows(2).all(are_apart), "{ticks:?}");
}

/// Cannot say の or an emoji.
struct Skipping;

impl Tts for Skipping {
    fn settings(&self) -> Result<Value> {
        Ok(json!({}))
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        let (unspoken, said): (String, String) = text.chars().partition(|c| "の😀".contains(*c));
        let mut spoken = Spoken::new(said);
        spoken.unspoken = unspoken.chars().collect();
        Ok(spoken)
    }

    fn speak(&self, form: &str) -> Result<Audio> {
        Engines::default().speak(form)
    }
}

#[test]
fn a_misspoken_take_is_in_no_rate_and_is_counted_beside_each() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text,kind\n1,前面書店,x\n2,後面銀行😀,x\n3,車站の前面,y\n");
    for (name, norm) in [("new", Norm::Standard), ("old", Norm::Standard2)] {
        let voices = [Voice::new("skipping", Skipping)];
        let outcome = folder.job("a.csv", |job| Engines::default().install(job).voices(voices).name(name).norm(norm));
        assert_eq!(outcome.unwrap().takes, 3);
    }
    let counts = |options: &str| {
        let audit = folder.ok(&format!("audit {options} --json")).json();
        json!(["takes", "misspoken", "errors", "ref_chars"].map(|field| &audit[field]))
    };
    let (without, with) = (json!([2, 1, 1, 8]), json!([3, 0, 2, 13]));
    assert_eq!([counts("new"), counts("old --norm standard@3")], [without.clone(), without]);
    assert_eq!([counts("old"), counts("new --norm standard@2")], [with.clone(), with]);

    let audit = folder.ok("audit new --by kind --json --figures out --html page.html").json();
    assert_eq!(json!([audit["groups"][1]["misspoken"], audit["groups"][1]["corpus_cer"]]), json!([1, null]));
    assert!(folder.read("out/severity.svg").contains("1 misspoken left out"));
    assert_eq!(folder.read("page.html").matches(r#""severity":"misspoken""#).count(), 1);
    folder.ok("audit new --table rate --format markdown").prints("| misspoken |").prints("MISSPOKEN: 1 take");
    let listed = &folder.ok("runs --json").json()[0];
    assert_eq!(json!([listed["corpus_cer"], listed["misspoken"]]), json!([0.125, 1]));

    folder
        .write("b.csv", "id,text,asr_text\n1,前面書店,前面書店\n2,後面銀行😀,後面銀行\n3,車站の前面,車\n")
        .ok("score b.csv");
    let compared = folder.ok("compare new b --norm standard@3 --json").json();
    let figures = [&compared["pairs"], &compared["first"]["misspoken"], &compared["corpus_cer_difference"]];
    assert_eq!(json!(figures), json!([2, 1, -0.125]));
    folder.ok("compare new b --norm standard@3 --unpaired").prints("MISSPOKEN: 1 take of new");

    folder.write("p.csv", "id,prediction\n1,x\n2,x\n3,x\n");
    let asked = "eval new --label-column kind --predictions p.csv";
    assert_eq!(folder.ok(&format!("{asked} --json")).json()["misspoken_questions"], 1);
    folder.ok(asked).prints("MISSPOKEN: the voice left out part of the text in 1 question");

    folder.ok("audit new --fail-above 0.13");
    folder.run("audit new --fail-above 1 --where kind=y").exits(4).says("0 takes scored, 1 misspoken");
}

#[test]
fn words_are_not_counted_in_chinese_without_spaces() {
    let folder = sweep();
    folder.run("audit --unit word --html page.html").exits(2).says("mixed");
    folder.run("compare a a --voice A,B --unit word").exits(2).says("mixed");
    assert!(!folder.path("page.html").exists());
}
