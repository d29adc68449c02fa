//! COR's files in and out, and its solvers, through the binary.

use calamine::{Data, Reader};
use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::stand_ins::Engines;

fn sheet(folder: &Folder, name: &str) -> Vec<Vec<Data>> {
    let cells = calamine::open_workbook_auto(folder.path(name)).unwrap().worksheet_range_at(0).unwrap().unwrap();
    cells.rows().map(<[Data]>::to_vec).collect()
}

fn column(rows: &[Vec<Data>], name: &str) -> Vec<Data> {
    let index = rows[0].iter().position(|heading| heading == name).unwrap();
    rows[1..].iter().map(|row| row[index].clone()).collect()
}

#[test]
fn each_stage_has_the_same_examples_as_chat_messages() {
    let folder = Folder::new();
    folder.ok("cor generate --out set");
    let chats = |name: &str| json_lines(&folder.read(&format!("set/messages/{name}.jsonl")));
    let pair =
        |chat: &Value| json!({ "input": chat["messages"][0]["content"], "output": chat["messages"][1]["content"] });
    for stage in ["step0_train", "step1_train", "step2_train"] {
        let theirs: Vec<Value> = serde_json::from_str(&folder.read(&format!("set/{stage}.json"))).unwrap();
        assert!(chats(stage).iter().map(pair).eq(theirs), "{stage}");
    }
    let (row, [whole, direct]) =
        (&json_lines(&folder.read("set/val.jsonl"))[0], ["step3_val", "direct_val"].map(chats));
    let input =
        format!("Audio: {} | Coordinates: {}", row["text"].as_str().unwrap(), row["landmarks"].as_str().unwrap());
    assert_eq!(pair(&whole[0]), json!({ "input": input, "output": row["training_target"] }));
    assert_eq!([&whole[0]["id"], &whole[0]["utterance"]], [&row["id"], &row["text"]]);
    let conclusion = row["training_target"].as_str().unwrap().rsplit('\n').next();
    assert_eq!(pair(&direct[0]), json!({ "input": input, "output": conclusion }));
}

#[test]
fn one_seed_always_gives_the_same_bytes() {
    let folder = Folder::new();
    let generate = |line: &str| {
        folder.ok(line);
        let entries = walkdir::WalkDir::new(folder.path("set")).sort_by_file_name().into_iter();
        entries.filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok()).collect::<Vec<_>>()
    };
    let first = generate("cor generate --out set --seed 7");
    assert!(first.len() == 23 && first == generate("cor generate --out set --seed 7"));
    folder.run("cor generate --out set").exits(2).says("--force");
    assert!(first != generate("cor generate --out set --force"));
    // Seed 0 is the set that the manual's figures are for.
    let hash = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(folder.read("set/test.jsonl")));
    assert_eq!(hash, "b57b86b5fab1f6b08fb2029959e25f04be0ffa660ec6a6b187701c8526bee885");
    assert!(
        folder
            .read("set/step1_train.json")
            .contains("\"input\": \"從(0,0)到(1,0)\",\n    \"output\": \"向量:(1, 0) 方向:東方\"")
    );
}

#[test]
fn the_authors_file_comes_back_with_only_its_asr_fields_replaced() {
    let folder = Folder::new();
    let file = |heard: &str, asr_text: &str, error: &str| {
        let input = |text: &str| {
            format!("\"Audio: \"\"{text}\"\" | Coordinates: 公園(4,6), 書店(4,7)\n問題: 使用者面朝哪個方向？\"")
        };
        let header = "sample_id,multimodal_input_clean,multimodal_input_asr,asr_text,target_direction,training_target,has_asr_error,extra";
        format!(
            "{header}\n007,{},{},{asr_text},North,trace,{error},1.50\n",
            input("我現在在公園，右邊是書店"),
            input(heard)
        )
    };
    // Their own pairs, where the transcript column and the model's input disagree.
    folder
        .write("step3_test.csv", file("舊的", "我現在在公園右邊是書店", "True"))
        .ok("score step3_test.csv")
        .says("CER 0.0000");
    folder.ok("export --format cor --out out");
    assert_eq!(folder.read("out/step3_test.csv"), file("我現在在公園右邊是書店", "我現在在公園右邊是書店", "False"));
    folder.ok("run step3_test.csv --name spoken --limit 0");
    assert_eq!(folder.sql("SELECT DISTINCT text FROM utterances"), ["我現在在公園，右邊是書店"]);

    folder.write("old.csv", file("舊的", "舊的", "True").replace("extra", "asr_cer"));
    assert_eq!(folder.job("old.csv", |job| Engines::default().install(job)).unwrap().takes, 1);
    folder.ok("export --format cor --out new.csv");
    assert!(folder.read("new.csv").ends_with(",North,trace,True,\n"), "a score of the old transcript is not kept");

    folder.write("empty.csv", file("", "", "False")).ok("score empty.csv");
    folder.ok("export --format cor --out empty-out.csv");
    assert_eq!(folder.read("empty-out.csv"), file("", " ", "True"), "an empty cell would reach the scripts as NaN");
    folder.write("label.csv", file("", "", "False").replace("North", "北")).ok("score label.csv");
    folder.run("export --format cor --out label").exits(2).says("\"007\"").says("its label is \"北\"");
}

#[test]
fn generated_sets_are_exported_in_the_authors_layouts_and_read_back() {
    let folder = Folder::new();
    folder.ok("cor generate --out .");
    for set in ["cross_domain", "ambiguity"] {
        assert_eq!(folder.job(&format!("{set}.jsonl"), |job| Engines::default().install(job)).unwrap().failed, 0);
    }
    folder.ok("export cross_domain --format cor --out .");
    let cross = sheet(&folder, "r2_cross_domain.xlsx");
    let noisy = column(&cross, "multimodal_input_asr")
        .into_iter()
        .map(|cell| cell.to_string().split('|').next().unwrap().contains('電'));
    assert!(cross.len() == 541 && noisy.map(Data::Bool).eq(column(&cross, "has_asr_error")));
    assert!(["asr_similarity", "landmark_count"].iter().all(|name| matches!(column(&cross, name)[0], Data::Float(_))));
    folder.ok("score r2_cross_domain.xlsx");
    assert_eq!(folder.ok("compare cross_domain r2_cross_domain --json").json()["corpus_cer_difference"], 0.0);

    folder.ok("export ambiguity --format cor --out .").says("50 of the rows have a set of labels");
    let [noisy, clean, vague] =
        ["", "_clean", "_multi_label"].map(|suffix| sheet(&folder, &format!("r3_robustness{suffix}.xlsx")));
    assert_eq!((noisy.len(), vague.len(), column(&noisy, "clean_text")), (151, 51, column(&clean, "original_text")));
    assert!(column(&noisy, "original_text").iter().all(|text| !text.to_string().contains('店')));
    folder.ok("run r3_robustness.xlsx --name again --limit 0");
    let texts = folder.sql("SELECT text FROM utterances WHERE run = (SELECT max(key) FROM runs) ORDER BY position");
    assert!(texts.into_iter().map(Data::String).eq(column(&clean, "original_text")), "run prefers clean_text");
}

/// Four questions. Only `b` and `d` were misheard, and `d` past saving.
pub fn questions() -> Folder {
    let rows = [
        ("a", "前面是藥局", "前面是藥局", "藥局(4,7)", "North"),
        ("b", "左邊是書店", "左邊是輸電", "書店(4,7)", "East"),
        ("c", "左前方是酒吧", "左前方是酒吧", "酒吧(4,7)", "North|East"),
        ("d", "後面是銀行", "", "銀行(4,7)", "South"),
    ];
    let line = |(id, text, heard, place, label)| json!({ "id": id, "text": text, "asr_text": heard, "landmarks": format!("公園(4,6), {place}"), "target_direction": label });
    let folder = Folder::new();
    folder.write("q.jsonl", rows.map(|row| format!("{}\n", line(row))).concat()).ok("score q.jsonl");
    folder
}

#[test]
fn solve_reports_what_the_noise_costs() {
    let folder = questions();
    let exact = folder.ok("cor solve --json").json();
    let keys = [
        "clean_accuracy",
        "asr_accuracy",
        "asr_extraction_failure_rate",
        "landmarks_survived",
        "direction_words_survived",
    ];
    assert_eq!(keys.map(|key| &exact[key]), [0.75, 0.25, 0.75, 0.5, 0.75]);
    let phonetic = folder.ok("cor solve --solver phonetic --json").json();
    assert_eq!(
        [&phonetic["clean_accuracy"], &phonetic["asr_accuracy"], &phonetic["by_severity"]["major"]["asr_accuracy"]],
        [1.0, 0.75, 1.0]
    );
    folder.ok("cor solve").prints("39.51%");
    folder
        .ok("cor solve --solver phonetic --trace --id b")
        .prints("空間關係=左邊，參考地標=書店")
        .prints("結論：使用者面朝東方");
    folder.run("export --format cor --out out").exits(2).says("--cor-set");
    Folder::with_run("a.txt", "甲").run("cor solve").exits(2).says("not a COR question");
}
