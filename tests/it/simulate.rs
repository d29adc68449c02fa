//! `simulate`: what it stores, how that is marked, and its model's file.

use serde_json::{Value, json};

use crate::harness::{Folder, reference_data};
use crate::nested::SQUAD;
use crate::parquet_files::{parquet, rows_of};
use crate::stand_ins::Engines;

const PLACES: [&str; 6] = ["書店", "銀行", "飯店", "公園", "花店", "車站"];

/// A run `real` of 36 pairs, in which 店 is heard as 電, and a corpus `a.csv` of other texts.
fn with_real_run() -> Folder {
    let folder = Folder::new();
    let texts = (0..36).map(|n| format!("前面是{}，後面是{}", PLACES[n % 6], PLACES[n / 6]));
    let pairs = texts.map(|text| format!("{}\n", json!({ "text": text, "asr_text": text.replace('店', "電") })));
    folder.write("real.jsonl", String::from_iter(pairs)).ok("score real.jsonl");
    folder.write("a.csv", "id,text,label\n1,左邊有一家商店,x\n2,右邊是郵局和醫院,y\n3,這間店今天沒有開門,z\n");
    folder
}

fn takes(folder: &Folder, run: &str) -> Vec<[String; 3]> {
    let take = |take: Value| ["id", "condition", "asr_text"].map(|key| take[key].as_str().unwrap().to_owned());
    folder.ok(&format!("export {run}")).json_lines().into_iter().map(take).collect()
}

#[test]
fn a_draw_depends_only_on_the_model_the_seed_the_utterance_and_the_repeat() {
    let folder = with_real_run();
    folder.ok("simulate a.csv --like real --repeats 4 --cer 0.5 --save a.model").says("12 simulated, 0 not");
    let first = takes(&folder, "a");
    assert_eq!(first[6][..2], ["2", "simulated:3"]);
    assert_ne!(first[0][2], first[1][2]);

    // Other rows in another order, fewer repeats, one thread, and the model from its file.
    let folder = folder.env("RAYON_NUM_THREADS", "1");
    folder.write("b.csv", "id,text\n3,這間店今天沒有開門\n9,對面是學校\n1,左邊有一家商店\n");
    folder.ok("simulate b.csv --like a.model --repeats 2 --cer 0.5");
    let second = takes(&folder, "b");
    assert_eq!([&second[..2], &second[4..]], [&first[8..10], &first[..2]]);

    folder.ok("simulate a.csv --like real --repeats 4 --cer 0.5 --seed 1 --name c --save b.model");
    assert_ne!(takes(&folder, "c"), first);
    assert_eq!(folder.read("a.model"), folder.read("b.model"));
}

#[test]
fn a_simulated_run_says_so_wherever_it_is_shown() {
    let folder = with_real_run();
    let made = folder.ok("simulate a.csv --like real --repeats 2 --json").json();
    assert_eq!([&made["run"]["simulated"], &made["model"]["learnt_from"]["pairs"]], [&json!(true), &json!(36)]);

    folder.ok("runs").prints("simulated:1 to simulated:2");
    let runs = folder.ok("runs --json").json();
    assert_eq!([&runs[0]["simulated"], &runs[1]["simulated"]], [false, true]);
    folder.ok("audit a --html a.html").prints("SIMULATED").prints("Severity, simulated");
    assert!(folder.read("a.html").contains("SIMULATED"));
    folder.ok("audit real a").prints("a, simulated").prints("partly simulated");
    assert_eq!(
        ["a", "real"].map(|run| folder.ok(&format!("audit {run} --json")).json()["simulated"].clone()),
        [true, false]
    );
    assert!(!folder.ok("audit real").stdout.to_lowercase().contains("simulated"));

    folder.ok("export a --replace --condition simulated:2 --out b.csv").says("SIMULATED");
    let settings = &serde_json::from_str::<Value>(&folder.read("b.csv.provenance.json")).unwrap()["settings"];
    assert_eq!(settings["source"], "simulated");
    assert_eq!(settings["simulation"]["model"]["sha256"], made["model"]["sha256"]);
    folder.run("export a --format audiofolder --out clips").exits(2).says("simulated");

    folder.ok("cor generate --out cor");
    folder.ok("simulate cor/test.jsonl --like real");
    folder.ok("cor solve test").prints("SIMULATED");
}

#[test]
fn simulated_and_real_takes_never_share_a_run() {
    let folder = with_real_run();
    folder.ok("simulate a.csv --like real --save a.model");
    folder.run("simulate a.csv --like real --name real --update").exits(2).says("is real");
    folder.run("score real.jsonl --name a --update").exits(2).says("was not made from pairs");
    let refusal = folder.job("a.csv", |job| Engines::default().install(job).update(true)).unwrap_err();
    assert!(refusal.to_string().contains("is simulated"), "{refusal}");

    folder.ok("simulate real.jsonl --like a.model --db other.db");
    folder.run("merge other.db").exits(2).says("one is simulated and the other is real");
    folder.ok("merge other.db --db copy.db");
    folder.ok("audit --db copy.db").prints("SIMULATED");
    folder.ok("simulate --like real --db copy.db").says("was simulated itself");
}

#[test]
fn the_same_command_changes_nothing_and_another_needs_an_update() {
    let folder = with_real_run();
    for _ in 0..2 {
        folder.ok("simulate a.csv --like real --repeats 3").says("9 simulated");
    }
    folder.run("simulate a.csv --like real --seed 1").exits(2).says("another seed and another number of repeats");
    folder.ok("simulate a.csv --like real --seed 1 --update").says("3 simulated");
    assert_eq!(folder.ok("runs --json").json()[1]["pending"], 0);
}

#[test]
fn it_reports_on_held_out_pairs_and_warns_of_too_few() {
    let folder = with_real_run();
    folder.ok("simulate --like real").prints("36 pairs held out").prints("Recall").says("too few pairs");
    let held_out = &folder.ok("simulate --like real --json").json()["model"]["held_out"];
    assert_eq!([&held_out["substitutions"], &held_out["real"]["corpus_cer"]], [&json!(36), &json!(0.1)]);
    assert!(held_out["recall"].as_f64().unwrap() > 0.9, "{held_out}");

    folder.write("one.csv", "text,asr_text\n書店,書電\n").ok("score one.csv");
    folder.ok("simulate --like one").prints("UNTESTED");
    folder.write("right.csv", "text,asr_text\n書店,书店\n").ok("score right.csv");
    folder.run("simulate --like right").exits(2).says("no error to learn from");
}

#[test]
fn it_learns_only_from_the_voices_that_are_named() {
    let folder = Folder::new();
    folder.write("a.csv", "text,asr_text,voice\n書店,書電,a\n銀行,迎航,b\n公園,公園,b\n").ok("score a.csv");
    let learnt = &folder.ok("simulate --like a --voice b --json").json()["model"]["learnt_from"];
    assert_eq!([&learnt["pairs"], &learnt["errors"], &learnt["voices"]], [&json!(2), &json!(2), &json!(["b"])]);
    folder.run("simulate --like a --voice c").exits(2).says("has no voice \"c\"");
}

#[test]
fn a_model_file_that_is_damaged_newer_or_something_else_is_refused_by_name() {
    let folder = with_real_run();
    folder.ok("simulate --like real --save a.model");
    let model = folder.read("a.model");
    let cases = [
        (model.replacen('电', "点", 1), "is a damaged error model"),
        (model.chars().take(500).collect(), "is a damaged error model"),
        (model.replacen("\"version\":1", "\"version\":99", 1), "is an error model from a newer mishear"),
        (folder.read("real.jsonl"), "is not an error model"),
        (String::new(), "is not an error model"),
    ];
    for (content, cause) in cases {
        folder
            .write("b.model", content)
            .run("simulate a.csv --like b.model")
            .exits(2)
            .says(&format!("b.model {cause}"));
    }
    folder.run("simulate a.csv --like absent").exits(2).says("[\"real\"]");
    folder.run("simulate --like real --save a.csv").exits(2).says("a.csv exists; pass --force");
    assert_eq!(folder.sql("SELECT name FROM runs"), ["real"]);
}

#[test]
fn an_impossible_amount_is_refused_and_a_bad_row_fails_alone() {
    let folder = with_real_run();
    for (option, cause) in [
        ("--cer 15", "from 0 to 1"),
        ("--cer NaN", "from 0 to 1"),
        ("--repeats 0", "from 1 to"),
        ("--match 1,2", "cannot match"),
    ] {
        folder.run(&format!("simulate a.csv --like real {option}")).exits(2).says(cause);
    }
    folder.ok("simulate a.csv --like real --match severe=100").says("severe 100.0%: a distance of 0.000");
    folder.write("b.jsonl", "{\"text\":\"書店\"}\n{\"text\":\n{\"text\":\"……\"}\n");
    folder.run("simulate b.jsonl --like real").exits(1).says("1 simulated, 2 not").says("b.jsonl, line 2");
}

#[test]
fn nested_files_folders_and_spans_come_back_with_simulated_text() {
    let folder = with_real_run();
    folder.ok("simulate --like real --save a.model");
    let simulate = |corpus: &str| folder.ok(&format!("simulate {corpus} --like a.model --match severe=100"));

    folder.write("squad.json", SQUAD).ok("simulate squad.json --spans squad --like a.model --cer 0.3");
    let copy = folder.ok("export squad --replace").json();
    let paragraph = &copy["data"][0]["paragraphs"][0];
    let context = Vec::from_iter(paragraph["context"].as_str().unwrap().chars());
    assert_ne!(String::from_iter(&context), "前面聽不見是書店，後面是銀行。");
    for answer in [0, 1].map(|question| &paragraph["qas"][question]["answers"][0]) {
        let start = answer["answer_start"].as_u64().unwrap() as usize;
        assert!(String::from_iter(&context[start..]).starts_with(answer["text"].as_str().unwrap()), "{paragraph}");
    }

    std::fs::create_dir(folder.path("set")).unwrap();
    let row = json!({ "question": "哪裡有書店", "choices": ["±2", "在前面"], "answer": 1 });
    folder.write("set/a.parquet", parquet(std::slice::from_ref(&row))).write("set/b.jsonl", format!("{row}\n"));
    simulate("set --text-column question,$.choices[*] --leave-no-han").says("4 simulated");
    folder.ok("export set --replace --out noisy");
    for noisy in
        [rows_of(&folder, "noisy/a.parquet").remove(0), serde_json::from_str(&folder.read("noisy/b.jsonl")).unwrap()]
    {
        let is_same =
            ["/question", "/choices/0", "/choices/1", "/answer"].map(|at| noisy.pointer(at) == row.pointer(at));
        assert_eq!(is_same, [false, true, false, true], "{noisy}");
    }

    // Its recording is not needed.
    folder.write("heard.csv", "text,audio\n前面是書店,absent.wav\n");
    simulate("heard.csv").says("1 simulated");
}

#[test]
fn compare_says_how_alike_the_errors_of_any_two_runs_are() {
    let folder = with_real_run();
    folder.write("other.csv", "text,asr_text\n商店在哪裡,商電在哪裡\n買東西,賣東西\n").ok("score other.csv");
    folder.run("compare real other").exits(2).says("--unpaired");
    folder.ok("compare real other --unpaired").prints("Not paired: 36 takes of real, and 2 takes of other");
    let likeness = &folder.ok("compare real other --unpaired --json").json()["likeness"];
    assert_eq!(likeness["shared_confusions"], json!([{ "said": "店", "heard": "電", "first": 36, "second": 1 }]));
    // The first has 9 perfect, 18 minor and 9 moderate takes. The second has a moderate and a major.
    assert_eq!(["corpus_cer_ratio", "severity_distance", "cause_distance"].map(|key| &likeness[key]), [2.5, 0.75, 0.5]);

    folder.ok("simulate real.jsonl --like real --name once");
    folder.ok("compare real once").prints("36 takes paired").prints("SIMULATED").prints("Shared confusions");
    folder.ok("simulate real.jsonl --like real --name thrice --repeats 3");
    folder.ok("compare real thrice").prints("108 takes of thrice").prints("thrice, simulated");
}

#[test]
#[ignore = "needs the reference data"]
fn it_imitates_real_pairs_that_it_did_not_learn_from() {
    let folder = Folder::new();
    folder.ok(&format!("score {}", reference_data("asr-pairs/pairs.jsonl").display()));
    let model = &folder.ok("simulate --like pairs --json").json()["model"];
    let figure = |at| model["held_out"].pointer(at).unwrap().as_f64().unwrap();
    assert_eq!((figure("/pairs"), &model["warnings"]), (1000.0, &json!([])));
    assert!((figure("/simulated/corpus_cer") / figure("/real/corpus_cer") - 1.0).abs() <= 0.12, "{model}");
    assert!(figure("/severity_distance") <= 0.05 && figure("/recall") >= 0.30, "{model}");
}
