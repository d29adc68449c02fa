//! English, and Whisper's other languages, from a corpus to a noisy copy.

use mishear::{ErrorUnit, Norm};
use serde_json::{Value, json};

use crate::harness::{Folder, json_lines};
use crate::mock::Mock;
use crate::stand_ins::Engines;

const ENGLISH: &str = "show me the flights from denver to boston\nwhat is the cheapest fare on monday\n";
const FRENCH: &str = "je voudrais réserver une chambre pour demain soir\nquelle heure est-il maintenant chez vous\n";

/// The normaliser needs its list of spellings.
fn with_pairs(rows: &[Value]) -> Folder {
    let folder = Folder::with_models();
    folder
        .write("a.jsonl", String::from_iter(rows.iter().map(|row| format!("{row}\n"))))
        .ok("score a.jsonl --language en");
    folder
}

/// A run of the corpus in which each text is heard so.
fn heard_as(corpus: &str, options: &str, heard: &'static str) -> (Folder, Mock) {
    let folder = Folder::with_models();
    folder.write_wav("tone.wav", 16_000, &[3000, -3000].repeat(40_000));
    let service = Mock::start(move |_, _| (200, json!({ "text": heard }).to_string().into()));
    folder.write("v.toml", "backend = 'command'\ncommand = ['cat', 'tone.wav']");
    let name = if corpus.starts_with('{') { "a.jsonl" } else { "a.conll" };
    folder
        .write(name, corpus)
        .ok(&format!("run {name} --language en --voice v.toml --asr-url {} --model m{options}", service.url));
    (folder, service)
}

#[test]
fn a_corpus_in_another_language_is_refused_before_any_work() {
    let folder = Folder::new();
    folder
        .write("en.txt", ENGLISH)
        .write("fr.txt", FRENCH)
        .write("zh.txt", "前面是書店\n")
        .write("ja.txt", "今日はとてもいい天気ですね、どこかへ行きましょう\n");
    for (line, advice) in [
        ("run en.txt", "en"),
        ("run fr.txt", "the code of theirs"),
        ("run ja.txt", "the code of theirs"),
        ("run zh.txt --language en", "zh"),
        ("run fr.txt --language en", "the code of theirs"),
        ("run en.txt --language fr", "en"),
    ] {
        folder.run(line).exits(2).says(&format!("set --language to {advice}"));
    }
    folder.write("pairs.csv", "text,asr_text\n書店,書電\n").ok("score pairs.csv");
    folder.run("simulate en.txt --like pairs").exits(2).says("set --language to en");
    folder.run("simulate en.txt --like pairs --language en").exits(2).says("learnt in \"zh\"");

    for mixed in ["請把 the quick brown fox jumps over the lazy dog 翻譯\n", "Costco\niPhone 15\nOK\n"] {
        assert_eq!(Folder::with_run("a.txt", mixed).sql("SELECT DISTINCT norm FROM pairs"), ["standard@3"]);
    }
    folder
        .write("en.csv", "text,asr_text\nthe cat sat on the mat with her three small kittens,the cat\n")
        .ok("score en.csv")
        .says("--language to en");
}

#[test]
fn words_are_counted_and_everything_says_so() {
    let folder = with_pairs(&[
        json!({ "text": "I won't pay twenty dollars for the colour.", "asr_text": "i will not pay $20 for a color" }),
        json!({ "text": "Is it (really) so?", "asr_text": "Thank you." }),
    ]);
    let takes = folder.ok("export").json_lines();
    assert_eq!(
        ["errors", "ref_chars", "norm", "unit"].map(|key| &takes[0][key]),
        [&json!(1), &json!(8), &json!("english@1"), &json!("word")]
    );
    assert_eq!(takes[1]["flags"], json!(["subtitle_credit", "bracketed"]));
    folder.ok("audit --html a.html --figures figures");
    let reports =
        ["audit --max-cer 5", "audit --norm strict", "compare a a", "runs"].map(|line| folder.ok(line).stdout);
    for shown in reports.into_iter().chain([folder.read("figures/histogram.svg")]) {
        assert!(shown.contains("WER") && !shown.contains("CER"), "{shown}");
    }
    assert_eq!(folder.ok("audit --json --unit char").json()["ref_chars"], 40);
    assert_eq!(folder.ok("export --control").json_lines()[0]["asr_text"], "i will not pay $20 for the color");

    folder.write("zh.csv", "text,asr_text\n書店,書電\n").ok("score zh.csv");
    folder.run("audit a zh").exits(2).says("is in the language \"zh\"");
    let causes = |run| {
        Vec::from_iter(folder.ok(&format!("audit {run} --json")).json()["causes"].as_object().unwrap().keys().cloned())
            .join(" ")
    };
    assert_eq!(causes("a"), "homophone near_sound other word_boundary inflection function_word");
    assert_eq!(causes("zh"), "script numeral homophone tone_only near_sound punctuation other");
}

#[test]
fn each_error_gets_the_cause_that_a_listener_would_give() {
    let cases = [
        ("their two knights", "there too nights", "homophone homophone homophone"),
        ("a red flight", "a read fight", "homophone near_sound"),
        ("we like ice cream", "we like I scream", "word_boundary word_boundary"),
        ("my playlist", "my play list", "word_boundary word_boundary"),
        ("he books cities", "he booked city", "inflection inflection"),
        ("go to the shop in town", "go to shop and town", "function_word function_word"),
        ("call denver", "call dinner now", "near_sound other"),
        ("the weather", "the elephant", "other"),
    ];
    let norm: Norm = "english".parse().unwrap();
    let causes = |said, heard| {
        Vec::from_iter(mishear::align(said, heard, norm, ErrorUnit::Auto).unwrap().iter().filter_map(|step| step.cause))
            .join(" ")
    };
    assert_eq!(cases.map(|(said, heard, _)| causes(said, heard)), cases.map(|case| case.2));
}

#[test]
fn tags_follow_a_word_that_is_split_and_two_that_are_joined() {
    let corpus = "add O\nnew B-song\nyork I-song\nto O\nmy O\nplaylist B-list\n, O\nplease O\n";
    let (folder, _service) = heard_as(corpus, "", "Add Newyork to my play list, please");
    assert_eq!(folder.sql("SELECT text FROM pairs"), ["add new york to my playlist, please"]);
    let copy = "Add O\nNewyork B-song\nto O\nmy O\nplay B-list\nlist I-list\n, O\nplease O";
    assert_eq!(folder.ok("export --replace").stdout.trim_end(), copy);
    folder.ok("audit").prints("WER inside");
}

#[test]
fn an_answer_is_carried_in_whole_words_even_from_brackets() {
    let context = "The Super Bowl (in Santa Clara) had twenty four points.";
    let answers = ["Bowl", "Santa Clara", "twenty four"];
    let row = json!({ "context": context, "answers": { "text": answers, "answer_start": answers.map(|answer| context.find(answer)) } });
    let (folder, _service) =
        heard_as(&row.to_string(), " --text-column context", "The Superbowl in Santa Klara had 24 points.");
    let carried = json!({ "text": ["Superbowl", "Santa Klara", "24"], "answer_start": [4, 17, 33] });
    assert_eq!(folder.ok("export --replace").json()["answers"], carried);
}

#[test]
fn slurps_tokens_entities_and_brackets_all_follow_the_transcript() {
    let token = |(id, surface): (usize, &str)| json!({ "surface": surface, "id": id, "lemma": surface, "pos": "X" });
    let row = |sentence: &str, annotated: &str, tokens: &str, span: &[usize]| {
        json!({
            "sentence": sentence, "sentence_annotation": annotated, "tokens": Value::from_iter(tokens.split(' ').enumerate().map(token)),
            "entities": [{ "span": span, "type": "place" }],
        })
    };
    let clean =
        row("what's on in orlando florida", "what's on in [place : orlando fl]", "what 's on in orlando fl", &[4, 5]);
    let (folder, _service) = heard_as(&clean.to_string(), "", "what's in or lando florida?");
    let noisy = row(
        "what's in or lando florida?",
        "what's in [place : or lando florida]?",
        "what 's in or lando florida ?",
        &[3, 4, 5],
    );
    assert_eq!(folder.ok("export --replace").json(), noisy);
}

#[test]
fn an_english_model_is_saved_and_draws_the_same_again() {
    let pair = |n: usize| json!({ "text": format!("book flight {n} today"), "asr_text": format!("book {} {n} today", ["flight", "fight"][n % 2]) });
    let folder = with_pairs(&Vec::from_iter((10..30).map(pair)));
    folder.write("b.txt", ENGLISH).ok("simulate b.txt --like a --save a.model --repeats 9").prints("corpus WER");
    folder.ok("simulate b.txt --like a.model --name c --language en --repeats 9");
    assert!(folder.read("a.model").contains(r#""version":2"#));
    let [learnt, read] = ["b", "c"].map(|run| folder.ok(&format!("export {run}")).stdout);
    assert!(
        learnt == read && json_lines(&read).iter().any(|take| take["errors"] != 0 && take["norm"] == "english@1"),
        "{read}"
    );
    folder.write("zh.txt", "前面是書店\n").run("simulate zh.txt --like a").exits(2).says("--language to zh");
}

#[test]
fn another_language_needs_no_voice_for_recordings_and_one_of_its_own_for_text() {
    let folder = Folder::new();
    folder.write("a.csv", "text,audio\nC'est l'été.,tone.wav\n").write_wav(
        "tone.wav",
        16_000,
        &[3000, -3000].repeat(4000),
    );
    let service = Mock::start(|_, _| (200, json!({ "text": "c'est l'étang" }).to_string().into()));
    let run = format!("run a.csv --language fr --asr-url {} --model m", service.url);
    folder.ok(&format!("{run} --dry-run"));
    folder.ok(&run).says("corpus WER 0.2500");
    assert!(service.asked()[0].body.contains("\r\n\r\nfr\r\n"));
    folder.ok("audit --html a.html").prints("basic-fr@1");
    folder.ok("export --out o.jsonl");
    folder.ok(&format!("reproduce o.jsonl --model m --asr-url {}", service.url));

    folder.write("b.txt", FRENCH).run("run b.txt --language fr").exits(2).says("no built-in voice speaks \"fr\"");
    let everyday = mishear::Population::find("everyday").unwrap();
    let spoken = folder.job("b.txt", |job| Engines::default().install(job).language("fr").speakers(everyday).limit(0));
    assert_eq!(spoken.unwrap().unit, ErrorUnit::Word);
}

#[test]
fn the_real_voices_and_models_speak_and_hear_it() {
    let folder = Folder::with_models();
    folder.write("a.txt", "Dr. Smith paid $25 for the record on May 3rd.\n");
    folder.ok("run a.txt --language en --voice af_heart,bm_george --alternatives 3 --tokens");
    folder.ok("run a.txt --language en --name only --model openai/whisper-tiny.en --preset fast");
    for take in ["a", "only"].into_iter().flat_map(|run| folder.ok(&format!("export {run}")).json_lines()) {
        assert!(take["errors"].as_u64() <= Some(1) && take["flags"] == json!([]), "{take}");
    }
    assert_eq!(folder.sql("SELECT DISTINCT text FROM tokens WHERE text LIKE '%smith%'"), [" Smith"]);
    folder.ok("run a.txt --language en --name people --speakers everyday --mergers th-t --trim-encoder");
    assert_eq!(
        folder.sql("SELECT DISTINCT 'x' FROM pairs WHERE run = 'people' AND voice GLOB '[ab][fm]_*' AND cer < 0.8"),
        ["x"]
    );

    folder
        .write("zh.txt", "書店\n")
        .run("run zh.txt --model openai/whisper-tiny.en")
        .exits(2)
        .says("English-only")
        .says("--language");
    folder.write("b.csv", "text,audio\n你好,say.wav\n").ok("say 你好");
    folder.run("run b.csv --language yue").exits(2).says("does not know the language \"yue\"");
    folder.run("run a.txt --language en --name c --accent cn").exits(2).says("Mandarin");
    folder.run("run a.txt --language en --name c --voice zf_xiaoxiao").exits(2).says("speaks \"zh\"");
}
