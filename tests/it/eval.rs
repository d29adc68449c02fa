//! `eval` on files of predictions, with figures that can be checked by hand.

use serde_json::{Value, json};

use crate::harness::Folder;

/// Two transcripts are perfect. The others have a homophone (CER 1/6), a wrong tone (1/4) and two other errors (2/4).
const ORDERS: &str = "\
id,text,asr_text,intent,shop
a,我要買書,我要買書,buy,1
b,我要賣車,我要卖车,sell,2
c,我要去飲料店,我要去飲料電,go,10
d,我要買菜,我要賣菜,buy,2
e,我要回家,我要唱歌,go,10
";
/// Right on 4 clean texts and 2 transcripts: a, c and d are lost, and e is won.
const ANSWERS: &str = "id,clean_prediction,prediction\na,buy,\nb,Sell.,sell\nc,go,buy\nd,buy,sell\ne,buy,go";

pub fn orders() -> Folder {
    let folder = Folder::new();
    folder.write("orders.csv", ORDERS).write("p.csv", ANSWERS).ok("score orders.csv");
    folder
}

/// Each group's name, questions and two accuracies.
fn groups(groups: &Value) -> Vec<String> {
    let line = |name: &str, group: &Value| {
        format!("{name} {} {} {}", group["questions"], group["clean_accuracy"], group["asr_accuracy"])
    };
    match groups {
        Value::Array(groups) => groups.iter().map(|group| line(group["value"].as_str().unwrap(), group)).collect(),
        _ => groups.as_object().unwrap().iter().map(|(name, group)| line(name, group)).collect(),
    }
}

#[test]
fn accuracy_and_its_drop_are_broken_down_in_each_way() {
    let result = orders().ok("eval --label-column intent --predictions p.csv --by shop --json").json();
    assert_eq!(["clean_accuracy", "asr_accuracy", "drop"].map(|name| &result[name]), [0.8, 0.4, 0.4]);
    // Of the 16 ways to sign four differences of 1, ten add up to 2 or more, either way.
    assert_eq!(result["p_value"], 10.0 / 16.0);
    assert_eq!(
        groups(&result["by_severity"]),
        ["perfect 2 1.0 0.5", "minor 0 null null", "moderate 2 1.0 0.0", "major 1 0.0 1.0", "severe 0 null null"]
    );
    assert_eq!(
        groups(&result["by_cause"]),
        ["none 2 1.0 0.5", "homophone 1 1.0 0.0", "tone_only 1 1.0 0.0", "other 1 0.0 1.0"]
    );
    assert_eq!(groups(&result["groups"]), ["1 1 1.0 0.0", "2 2 1.0 0.5", "10 2 0.5 0.5"]);
    assert_eq!(result["asr_replies"], json!({ "unparsable": 1, "refusals": 0, "failed": 0, "truncated": 0 }));
    assert_eq!(
        Vec::from_iter(result["flipped"].as_array().unwrap().iter().map(|flip| &flip["id"])),
        ["c", "d", "a", "e"]
    );
}

#[test]
fn the_interval_of_the_drop_is_paired() {
    let folder = Folder::new();
    let rows = |row: fn(usize) -> String| String::from_iter((0..200).map(row));
    folder.write("a.csv", "id,text,asr_text,label\n".to_owned() + &rows(|n| format!("{n},第{n}個,第{n}個,是\n")));
    // Half are wrong on both sides, and 10 more on the transcript.
    let answers =
        rows(|n| format!("{n},{},{}\n", ["是", "否"][usize::from(n < 100)], ["是", "否"][usize::from(n < 110)]));
    folder.write("p.csv", "id,clean_prediction,prediction\n".to_owned() + &answers).ok("score a.csv");
    let result = folder.ok("eval --label-column label --predictions p.csv --json").json();
    let ends = |name: &str| [0, 1].map(|end| result[name][end].as_f64().unwrap());
    // The binomial distribution's 2.5% and 97.5% points, for 200 draws at 0.05 and at 0.5.
    for (found, expected) in [(ends("drop_interval"), [0.02, 0.08]), (ends("clean_accuracy_interval"), [0.43, 0.57])] {
        assert!((found[0] - expected[0]).abs() < 0.011 && (found[1] - expected[1]).abs() < 0.011, "{found:?}");
    }
    assert_eq!(result["p_value"], 2.0 / 1024.0);
}

#[test]
fn it_comes_as_text_latex_figures_and_part_of_the_page() {
    let (folder, line) = (orders(), "eval --label-column intent --predictions p.csv");
    folder
        .ok(&format!("{line} --figures f --html page.html"))
        .says("wrote accuracy, accuracy-causes in f")
        .prints("3 answers got worse and 1 better")
        .prints("c  label: go  clean: go  ASR: buy\n  said   我要去飲料店\n  heard  我要去飲料電");
    let latex = folder.ok(&format!("{line} --format latex --table severity")).prints("moderate & 2 & 100.00 & 0.00");
    assert_eq!(latex.stdout.matches("\\begin{tabular}").count(), 1);
    assert!(folder.read("f/accuracy.svg").contains("Exact match (%)"));
    assert_eq!(folder.read("page.html").matches("\"asr_answer\"").count(), 4, "each flipped answer");
}

#[test]
fn two_models_are_compared_on_the_questions_that_both_answered() {
    let folder = orders();
    folder.write("q.csv", "id,prediction\na,buy\nb,sell\nc,go\nd,go");
    let line = "eval --label-column intent --predictions p.csv --predictions q.csv";
    let result = folder.run(&format!("{line} --json")).exits(1).says("1 of the questions have no reply").json();
    assert_eq!(
        ["first", "second", "difference", "p_value"].map(|name| &result["asr_accuracy"][name]),
        [0.25, 0.75, 0.5, 0.5]
    );
    assert_eq!([&result["questions"], &result["drop"]["difference"]], [&json!(4), &Value::Null]);
    assert_eq!(result["models"][0]["asr_accuracy"], 0.4);
    folder.run(&format!("{line} --figures f")).exits(1).says("accuracy-models").prints("25.00  75.00       50.00");
}

#[test]
fn a_prediction_goes_to_the_take_that_it_names() {
    let folder = orders();
    folder.ok("simulate orders.csv --like orders --repeats 2 --name twice");
    let line = "eval twice --label-column intent --predictions p.csv --json";
    folder.run(line).exits(2).says("line 2: the run has several takes of an id").says("--condition");
    assert_eq!(folder.ok(&format!("{line} --condition simulated:2")).json()["simulated"], true);

    let rows = [
        json!({ "id": "a", "condition": "simulated:2", "prediction": "go" }),
        json!({ "id": "a", "condition": "simulated:1", "prediction": "buy", "clean_prediction": "buy" }),
    ];
    folder.write("p.jsonl", rows.map(|row| format!("{row}\n")).concat());
    let result = folder.ok("eval twice --label-column intent --predictions p.jsonl --where id=a --json").json();
    assert_eq!(groups(&result["by_condition"]), ["simulated:1 1 1.0 1.0", "simulated:2 1 1.0 0.0"]);
}

#[test]
fn each_question_about_a_passage_has_its_own_answers() {
    let answers = |texts: &[&str]| Value::from_iter(texts.iter().map(|text| json!({ "id": "1", "text": text })));
    let qas = json!([
        { "id": "q1", "question": "哪裡？", "answers": answers(&["台北市", "台北"]) },
        { "id": "q2", "question": "幾點？", "answers": answers(&["早上八點"]) },
    ]);
    let squad = json!({ "data": [{ "paragraphs": [{ "id": "p", "context": "早上八點在台北市", "qas": qas }] }] });
    let folder = orders();
    folder.write("drcd.json", squad.to_string());
    folder.ok("simulate drcd.json --like orders --text-column $.data[*].paragraphs[*].context");
    folder.write("p.csv", "id,clean_prediction,prediction\nq1,臺北,台中\nq2,早上八點,八點半到了吧");
    let line = "eval drcd --label-column answers --metric f1 --predictions p.csv --json";
    folder.run(line).exits(2).says("if each item of \"qas\" is a question, name it with --question-list");
    let result = folder.ok(&format!("{line} --question-list qas")).json();
    assert_eq!(
        ["clean_accuracy", "asr_accuracy", "asr_exact_match"].map(|name| &result[name]),
        [1.0, (0.5 + 0.4) / 2.0, 0.0]
    );
    // Two questions about one passage are no evidence of how passages differ.
    assert_eq!(result["drop_interval"], Value::Null);
}

#[test]
fn a_label_can_be_the_place_of_a_choice_only_if_the_labels_count_from_0() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text,asr_text,from0,from1\n1,甲,甲,0,1\n2,乙,乙,2,2").ok("score a.csv");
    folder.write("p.csv", "id,prediction\n1,答案是A\n2,B");
    let line = "eval --predictions p.csv --choices A,B,C --json --label-column";
    assert_eq!(folder.ok(&format!("{line} from0")).json()["asr_accuracy"], 0.5);
    folder.run(&format!("{line} from1")).exits(2).says("the row \"1\" is no question: its label \"1\" is not among");
}

#[test]
fn what_cannot_be_scored_is_refused_by_file_and_line() {
    let (folder, line) = (orders(), "eval orders --label-column intent --predictions");
    let cases = [
        ("p.csv", "id,answer\na,buy", "p.csv: it needs an \"id\" column"),
        ("p.csv", "prediction\nbuy", "p.csv: it needs an \"id\" column"),
        ("p.csv", "id,prediction\na,buy\nz,go", "p.csv: line 3: the run \"orders\" has no take with the id \"z\""),
        ("p.csv", "id,prediction\na,buy\na,go", "the duplicate id \"a\" is on lines 2 and 3"),
        ("p.jsonl", "{\"id\":\"a\",\"prediction\":[\"buy\"]}", "line 1: a prediction must be a text"),
        ("p.jsonl", "{\"id\":\"a\",\"prediction\":\"buy\"}\n{\"id\":\"b\",\"pre", "p.jsonl: line 2"),
    ];
    for (name, content, cause) in cases {
        folder.write(name, content).run(&format!("{line} {name}")).exits(2).says(cause);
    }
    // A row that stops short has no reply, which is not the same as an empty one.
    folder.write("p.csv", "id,clean_prediction,prediction\na,buy,buy\nb,sell");
    let result = folder.run(&format!("{line} p.csv --limit 2 --json")).exits(1).json();
    assert_eq!(
        [&result["questions"], &result["asr_replies"]["failed"], &result["asr_replies"]["unparsable"]],
        [1, 1, 0]
    );

    folder.run("eval --label-column intents --predictions p.csv").exits(2).says("no column \"intents\"");
    folder.write("gaps.csv", ORDERS.replace("sell", "")).write("p.csv", ANSWERS).ok("score gaps.csv");
    let line = "eval gaps --label-column intent --predictions p.csv";
    folder.run(line).exits(2).says("the row \"b\" is no question: it has no label in \"intent\"; --where");
    assert_eq!(folder.ok(&format!("{line} --where intent!= --json")).json()["questions"], 4);
}

#[test]
fn answers_to_another_runs_transcripts_are_refused() {
    let (folder, line) = (orders(), "eval --label-column intent --predictions p.csv --json");
    folder
        .write("p.csv", "id,condition,prediction\na,white:10,buy")
        .run(line)
        .exits(2)
        .says("no condition \"white:10\"");
    let result = folder.write("p.csv", "id,condition,prediction\na,few-shot,buy").run(line).exits(1).json();
    assert_eq!(result["asr_accuracy"], 1.0);
}

#[test]
fn figures_of_some_questions_say_which() {
    let (folder, line) = (orders(), "eval --label-column intent --predictions p.csv");
    folder
        .ok(&format!("{line} --where shop=2 --limit 1 --html page.html"))
        .prints("only shop=2; the first 1 question\n")
        .prints("Replies that went wrong, only shop=2");
    assert!(folder.read("page.html").contains(r#""selection":"shop=2""#));
    assert_eq!(folder.ok(&format!("{line} --limit 5 --json")).json()["selection"], Value::Null);
}

#[test]
fn a_file_of_predictions_is_named_without_the_users_folders() {
    let (folder, elsewhere) = (orders(), Folder::new());
    let path = elsewhere.write("model.csv", ANSWERS).path("model.csv");
    let result = folder.ok(&format!("eval --label-column intent --json --predictions {}", path.display())).json();
    assert_eq!(result["method"], "model.csv");
}
