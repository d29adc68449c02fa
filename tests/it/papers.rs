//! What goes into a paper: one table, groups, p-values, figures, and a row for each error.

use serde_json::{Value, json};

use crate::harness::Folder;

fn scored() -> Folder {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "id,text,asr_text,snr,\"room,floor\",cause\n1,前面是書店,前面是書電,10,x,p\n2,好，我要買東西,好我要賣東,-5,y,q\n\
         3,銀行,銀行,2,x,r\n4,書店,啊書店,10,y,s\n",
    );
    folder.ok("score a.csv");
    folder
}

#[test]
fn a_table_is_picked_by_its_name_and_keeps_its_notes_and_every_warning() {
    let folder = scored();
    let latex = folder.ok("audit --format latex --table severity,causes --against cor-main").stdout;
    let labels = Vec::from_iter(latex.lines().filter(|line| line.starts_with("\\label")));
    assert_eq!(labels, ["\\label{tab:a-severity}", "\\label{tab:a-causes}"]);
    assert!(latex.contains("% Distance from cor-main") && !latex.contains("% Run a"), "{latex}");
    folder.ok("score a.csv --name b");
    folder.ok("audit a b --table rate").prints("POOLED");
    folder.run("audit --table flags").exits(2).says("no table \"flags\", only rate, severity, histogram");
    folder.run("audit --table rate --format json").exits(2).says("--table");
}

#[test]
fn groups_may_have_several_columns_and_numbers_are_in_numeric_order() {
    let folder = scored();
    let groups = |by: &str, field: &str| -> Value {
        let audit = folder.ok(&format!("audit --json --by {by}")).json();
        audit["groups"].as_array().unwrap().iter().map(|group| group[field].clone()).collect()
    };
    assert_eq!(groups("snr", "value"), json!(["-5", "2", "10"]));
    assert_eq!(groups("room,floor", "value"), json!(["x", "y"]));
    assert_eq!(groups("room,floor,snr", "values"), json!([["x", "2"], ["x", "10"], ["y", "-5"], ["y", "10"]]));
    assert_eq!(groups("room,floor --by snr", "errors"), json!([0, 1, 2, 1]));
    folder.ok("audit --by snr,cause --format markdown").prints("| snr | cause | takes |").prints("| total |  | 4 |");
    folder.run("audit --by snr,nothing").exits(2).says("no column \"nothing\"");
}

#[test]
fn compare_gives_each_sides_interval_and_a_p_value() {
    let folder = scored();
    folder.write(
        "b.csv",
        "id,text,asr_text\n1,前面是書店,前面是書店\n2,好，我要買東西,好我要買東西\n3,銀行,銀行\n4,書店,書店\n",
    );
    folder.ok("score b.csv");
    let result = folder.ok("compare a b --json").json();
    assert_eq!(result["first"]["corpus_cer_interval"], folder.ok("audit a --json").json()["corpus_cer_interval"]);
    // Three texts got better. Of the eight ways to sign them, two give a sum as large.
    assert_eq!((&result["second"]["corpus_cer_interval"][0], &result["p_value"]), (&json!(0.0), &json!(0.25)));
    folder.ok("compare a b --table rate").prints("0.2500\n");
    assert_eq!(folder.ok("compare a b --unpaired --json").json()["p_value"], Value::Null);
}

#[test]
fn each_error_is_a_row_with_its_place_and_cause() {
    let folder = scored();
    let rows = folder.ok("export --errors").json_lines();
    let fields = ["id", "edit", "cause", "said", "heard", "start", "end", "asr_start", "asr_end", "corpus_cause"];
    let expected = json!([
        ["1", "substitution", "homophone", "店", "電", 4, 5, 4, 5, "p"],
        ["2", "substitution", "tone_only", "買", "賣", 4, 5, 3, 4, "q"],
        ["2", "deletion", "other", "西", "", 6, 7, 5, 5, "q"],
        ["4", "insertion", "other", "", "啊", 0, 0, 0, 1, "s"],
    ]);
    assert_eq!(Value::from_iter(rows.iter().map(|row| json!(fields.map(|field| &row[field])))), expected);
    assert_eq!(folder.ok("export --errors --norm strict --format csv").stdout.lines().count(), 1 + 5);
    assert_eq!(folder.ok("export").json_lines()[0]["cause"], "p");
    for (row, near) in rows.iter().zip(folder.ok("export --errors --context 2").json_lines()) {
        assert!(near["start"] == row["start"] && near.get("text").is_none() && near.get("asr_text").is_none());
        for (side, error) in [("", "said"), ("asr_", "heard")] {
            let text = Vec::from_iter(row[format!("{side}text")].as_str().unwrap().chars());
            let [start, end] = ["start", "end"].map(|name| row[format!("{side}{name}")].as_u64().unwrap() as usize);
            let window =
                [&format!("{side}before"), error, &format!("{side}after")].map(|name| near[name].as_str().unwrap());
            assert_eq!(window.concat(), String::from_iter(&text[start.saturating_sub(2)..text.len().min(end + 2)]));
        }
    }
    folder.run("export --errors --format trn --out t").exits(2).says("--errors goes with a format that is a table");
}

#[test]
fn figures_replace_earlier_ones_and_no_other_file() {
    let folder = scored();
    folder.ok("audit --figures out").says("wrote histogram, severity, causes in out");
    folder.ok("audit --figures out --by snr --unit mixed");
    assert!(folder.read("out/by.svg").contains(&format!("Corpus MER ({}, mixed units)", mishear::Norm::default())));
    folder.write("out/causes.pdf", "%PDF of the user's own");
    folder.run("audit --figures out").exits(2).says("causes.pdf").says("--force");
    assert_eq!(folder.read("out/causes.pdf"), "%PDF of the user's own");
}
