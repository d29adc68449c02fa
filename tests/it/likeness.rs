//! How alike `compare` finds two runs, and how sure it is of that.

use serde_json::{Value, json};

use crate::harness::Folder;

const TEXT: &str = "我們店裡有新鮮水果和各種蔬菜歡迎大家參觀";

/// Scores pairs in which each character is lost with the first chance, and 店 is heard as 電 with the second.
fn score(folder: &Folder, name: &str, count: usize, [lost, homophone]: [f64; 2]) {
    let mut state = name.bytes().map(u64::from).sum::<u64>();
    let mut happens = |chance: f64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 40) as f64) < chance * f64::from(1 << 24)
    };
    let row = |id: usize| {
        let hear = |c| match happens(lost) {
            true => None,
            false => Some(if c == '店' && happens(homophone) { '電' } else { c }),
        };
        let heard = String::from_iter(TEXT.chars().filter_map(hear));
        let text = [TEXT, &"。".repeat(id % 40), &"！".repeat(id / 40)].concat();
        format!("{}\n", json!({ "id": id, "text": text, "asr_text": heard }))
    };
    folder.write(&format!("{name}.jsonl"), (0..count).map(row).collect::<String>()).ok(&format!("score {name}.jsonl"));
}

fn likeness(folder: &Folder, runs: &str) -> Value {
    folder.ok(&format!("compare {runs} --json")).json()["likeness"].take()
}

#[test]
fn a_verdict_tells_alike_from_different_and_from_too_few_to_say() {
    let folder = Folder::new();
    for (name, count, chances) in
        [("a", 1500, [0.05, 0.8]), ("b", 1500, [0.05, 0.8]), ("c", 1500, [0.1, 0.4]), ("d", 25, [0.05, 0.8])]
    {
        score(&folder, name, count, chances);
    }
    let keys = ["corpus_cer_ratio", "severity_distance", "cause_distance", "classifier_auc"];
    for (runs, verdict) in [("a b", "alike"), ("a b --unpaired", "alike"), ("a c", "differ"), ("a d", "too few to say")]
    {
        let found = likeness(&folder, runs);
        assert_eq!(keys.map(|key| found[format!("{key}_verdict")].clone()), [verdict; 4], "{runs}: {found}");
        for key in keys {
            let [value, low, high] = ["", "_interval/0", "_interval/1"]
                .map(|end| found.pointer(&format!("/{key}{end}")).unwrap().as_f64().unwrap());
            assert!(low <= value && value <= high && low < high, "{key}: {found}");
        }
    }
    let [many, few] = ["a b", "a d"].map(|runs| likeness(&folder, runs)["severity_distance_chance"].as_f64().unwrap());
    assert!((0.005..0.03).contains(&many) && few > 4.0 * many, "{many} and {few}");
    let (same, other) = (likeness(&folder, "a b"), likeness(&folder, "a c"));
    let near = |found: &Value, key: &str, expected: f64| {
        assert!((found[key].as_f64().unwrap() / expected - 1.0).abs() < 0.1, "{key}: {found}")
    };
    near(&same, "classifier_auc", 0.5);
    near(&same, "substitution_recall", 0.76);
    near(&other, "deletion_ratio", 2.0);
    assert!(likeness(&folder, "a b --unpaired")["false_alarm_rate"].is_null());
}

#[test]
fn one_looping_take_decides_nothing() {
    let folder = Folder::new();
    score(&folder, "a", 100, [0.02, 0.8]);
    let looping =
        folder.read("a.jsonl").replacen("\"asr_text\":\"", &format!("\"asr_text\":\"{}", "貓狗".repeat(100)), 1);
    folder.write("b.jsonl", looping).ok("score b.jsonl");
    let found = likeness(&folder, "a b");
    assert_eq!(
        ["corpus_cer_ratio", "cause_distance", "false_alarm_rate", "substitution_recall"].map(|key| &found[key]),
        [1.0, 0.0, 0.0, 1.0]
    );
    assert!(
        found["second"]["looping"] == 1 && (found["severity_distance"].as_f64().unwrap() - 0.01).abs() < 1e-9,
        "{found}"
    );
    assert!(likeness(&folder, "a b --unpaired")["cause_distance"].as_f64().unwrap() < 0.02);

    folder.ok("compare a b --figures figures --table likeness").prints("1 looping take").says("likeness-causes");
    assert!(folder.read("figures/likeness-causes.svg").contains("homophone"));
}
