//! `experiment` and `reproduce`.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::harness::Folder;
use crate::mock::Mock;
use crate::stand_ins::Services;

const ROWS: &str = "id,text,intent\n1,我要去書店,go\n2,我要買書,buy\n";

struct Study {
    folder: Folder,
    heard: Arc<AtomicUsize>,
    chat: Mock,
}

impl Study {
    fn new() -> Self {
        let (folder, heard) = (Folder::new(), Arc::new(AtomicUsize::new(0)));
        let counter = Arc::clone(&heard);
        let services = Services::start(&folder, move || _ = counter.fetch_add(1, Ordering::SeqCst));
        let url = services.asr.split(' ').nth(1).unwrap();
        for name in ["one", "two"] {
            folder.write(&format!("{name}.toml"), format!("backend = 'openai'\nbase_url = '{url}'\nmodel = '{name}'"));
        }
        let chat = Mock::start(|_, asked| {
            let answer = if asked.body.contains("書店") { "go" } else { "buy" };
            (200, json!({ "choices": [{ "message": { "content": answer } }] }).to_string().into())
        });
        folder.write("a.csv", ROWS).write("prompt.txt", "{text}");
        Self { folder, heard, chat }
    }

    fn write(&self, conditions: &str) -> &Folder {
        let url = &self.chat.url;
        self.folder.write(
            "study.toml",
            format!(
                "voices = 'service.toml'\nrecognisers = ['one.toml', 'two.toml']\nconditions = [{conditions}]
                [corpora.a]\npath = 'a.csv'
                [exports.noisy]\nreplace = true
                [models.m]\nbase_url = '{url}'\nmodel = 'm'
                [evaluations.intent]\nlabel_column = 'intent'\nprompt = 'prompt.txt'"
            ),
        )
    }
}

/// The steps that made something.
fn made(outcome: Value) -> Vec<String> {
    let steps = outcome["steps"].as_array().unwrap().iter().filter(|step| step["made"] != 0);
    steps.map(|step| format!("{} {}", step["kind"], step["name"]).replace('"', "")).collect()
}

#[test]
fn an_experiment_makes_only_what_is_missing() {
    let study = Study::new();
    let (folder, line) = (study.write("'clean'"), "experiment study.toml --json");
    assert_eq!(made(folder.ok(&format!("{line} --dry-run")).json()).len(), 7);
    assert!(!folder.path("study.db").exists() && !folder.path("study-results").exists());

    folder.ok(line);
    assert_eq!(folder.read("study-results/exports/noisy/a.service.two.clean/a.csv"), ROWS.replace('店', "電"));
    let results: Value = serde_json::from_str(&folder.read("study-results/tables/eval-intent.json")).unwrap();
    assert_eq!([&results["evaluations"][0]["drop"], &results["evaluations"][1]["drop"]], [0.5, 0.5]);
    assert!(folder.read("study-results/README.md").contains("| a.service.one.clean | m |"));
    assert!(folder.read("study-results/index.html").contains("a.service.two.clean"));
    // Two texts were spoken once, for both recognisers.
    assert_eq!(folder.audio("study.db").iter().filter(|name| name.ends_with(".wav")).count(), 2);

    let work = || (study.heard.load(Ordering::SeqCst), study.chat.asked().len());
    let written = || fs::metadata(folder.path("study-results/index.html")).unwrap().modified().unwrap();
    let before = (work(), written());
    assert!(made(folder.ok(line).json()).is_empty() && made(folder.ok(&format!("{line} --dry-run")).json()).is_empty());
    assert_eq!((work(), written()), before);

    let added = made(study.write("'clean', 'white:10'").ok(line).json());
    assert_eq!(
        added.iter().filter(|step| !step.contains("white_10")).collect::<Vec<_>>(),
        ["report tables, figures, page and card"]
    );
    assert_eq!(work().0, before.0.0 + 4);
}

#[test]
fn a_data_card_that_was_edited_is_replaced_only_by_force() {
    let (study, card) = (Study::new(), "study-results/README.md");
    study.write("'clean'").ok("experiment study.toml");
    let folder = study.write("'clean', 'white:10'").write(card, "Licence: CC0");
    folder.run("experiment study.toml").exits(2).says("README.md").says("--force");
    assert_eq!(folder.read(card), "Licence: CC0");
    folder.ok("experiment study.toml --force");
    assert!(folder.read(card).contains("white:10"));
}

#[test]
fn an_experiment_names_a_fault_before_any_work_and_replaces_no_file_of_the_users() {
    let study = Study::new();
    let whole = study.write("'clean'").read("study.toml");
    let faults = [
        ("replace", "replase", "[exports.noisy]: unknown field `replase`"),
        ("'clean'", "'clean', 'wite:10'", "wite"),
        ("path = 'a.csv'", "path = 'a.csv'\ntext_column = 'txt'", "no column \"txt\""),
        ("prompt = 'prompt.txt'", "", "[evaluations.intent]: it needs a prompt"),
        ("replace = true", "corpora = 'b'", "corpora has \"b\""),
        ("'two.toml'", "'one.toml'", "two runs would be called"),
    ];
    for (old, new, cause) in faults {
        study.folder.write("study.toml", whole.replace(old, new)).run("experiment study.toml").exits(2).says(cause);
    }
    assert_eq!(study.heard.load(Ordering::SeqCst), 0);

    let folder = study.write("'clean'");
    fs::create_dir(folder.path("study-results")).unwrap();
    folder.write("study-results/README.md", "mine").run("experiment study.toml").exits(2).says("README.md");
    assert_eq!(folder.read("study-results/README.md"), "mine");
    folder.ok("experiment study.toml --force");

    folder.write("a.csv", ROWS.replace("買書", "買花")).run("experiment study.toml").exits(2).says("--update");
    folder.ok("experiment study.toml --update");
    assert!(folder.read("study-results/exports/noisy/a.service.one.clean/a.csv").contains("買花"));
}

#[test]
fn an_export_is_made_again_from_its_provenance_and_any_difference_is_told() {
    let folder = Folder::new();
    let options = Services::start(&folder, || ()).options;
    folder.write("a.tsv", "1\t去書店\t買書\n2\t去花店\t買花\n3\t回家\t睡覺\n");
    folder.ok(&format!(
        "run a.tsv --columns id,a,b --text-column a,b --together --condition clean,white:5 --seed 3 --limit 2 {options}"
    ));
    folder.ok("export --replace --condition clean --allow-partial --out noisy.tsv");
    let line = format!("reproduce noisy.tsv {options}");
    folder.ok(&line).prints("with the same bytes");
    folder.run("reproduce noisy.tsv").exits(2).says("needs the recogniser").says("--asr");

    folder.write("b.tsv", folder.read("a.tsv").replace("買花", "賣花"));
    let output = folder.run(&format!("{line} --corpus b.tsv --out again")).exits(1);
    output.prints("corpus.sha256").prints("on 1 line. Line 2 had").prints("賣花");
    assert!(folder.read("again/noisy.tsv").contains("賣花"));
    folder.run(&line.replace("--model m", "--model n")).exits(1).prints("settings.asr.model: was \"m\", now \"n\"");
    folder.write("noisy.tsv", "edited").run(&line).exits(1).prints("has been changed since");
}

#[test]
fn scored_and_simulated_exports_are_made_again_too() {
    let folder = Folder::new();
    folder
        .write("dev.csv", "said,asr_text\n前面是飲料店,前面是飲料電\n右邊是我的銀行,右邊是我銀行\n")
        .ok("score dev.csv --text-column said");
    folder.ok("export --errors --unit mixed --out errors.xlsx");
    folder.ok("reproduce errors.xlsx.provenance.json").prints("same bytes");

    folder.write("a.txt", "左邊是我的飲料店\n").ok("simulate a.txt --like dev --repeats 3 --seed 4 --cer 0.3");
    folder.ok("export a --format trn --out trn");
    folder.run("reproduce trn").exits(2).says("--like");
    folder.ok("reproduce trn/ --like dev").prints("same bytes");
}
