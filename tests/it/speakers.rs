//! Runs whose utterances are said by the speakers of a population.

use std::collections::BTreeSet;

use mishear::{Job, Outcome, Population, Result};
use serde_json::{Value, json};

use crate::articulation::{Articulation, rows};
use crate::harness::{Folder, wav_samples};

fn with_population(text: &str, count: usize) -> Folder {
    let folder = Folder::new();
    folder.write("people.toml", text).write("a.jsonl", rows(count));
    folder
}

fn run(folder: &Folder, more: impl FnOnce(Job) -> Job) -> Result<Outcome> {
    let population = Population::find(folder.path("people.toml"))?;
    folder.job("a.jsonl", |job| more(Articulation::default().install(job).speakers(population)))
}

#[test]
fn each_take_records_its_speaker_and_can_be_grouped_by_a_habit() {
    let folder =
        with_population("size = 4\ncarelessness = [0, 2]\npace = 0.8\nopus = { share = 0.5, values = 24 }", 24);
    assert_eq!(run(&folder, |job| job.conditions(["clean", "white:40"])).unwrap().takes, 48);
    let takes = folder.ok("export").json_lines();
    assert!(takes.chunks(2).all(|pair| pair[0]["speaker"] == pair[1]["speaker"]), "a condition keeps the speaker");
    assert_eq!(
        BTreeSet::from_iter(takes.iter().map(|take| take["speaker"].as_str().unwrap())),
        ["s1", "s2", "s3", "s4"].into()
    );

    let groups = |by: &str| {
        let audit = folder.ok(&format!("audit --by {by} --json")).json();
        let group =
            |group: &Value| (group["value"].as_str().unwrap().to_owned(), group["corpus_cer"].as_f64().unwrap());
        audit["groups"].as_array().unwrap().iter().map(group).unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let (names, rates) = groups("carelessness");
    assert_eq!(names, ["0 to 0.5", "0.5 to 1", "1 to 1.5", "1.5 to 2"]);
    assert!(rates.is_sorted() && rates[3] > 2.0 * rates[0], "{rates:?}");
    assert_eq!([groups("speaker").0.len(), groups("opus").0.len()], [4, 2]);
    assert_eq!(groups("pace").0, [""], "this voice has no pace to set, so none is recorded");
    folder.run("audit --by pase").exits(2).says("a habit such as pace");
}

#[test]
fn a_take_is_the_same_whatever_its_shard_and_another_under_another_seed() {
    let text =
        "carelessness = [0, 2]\nroom_drr = [5, 20]\nmic_ripple = 3\nsnr = [20, 50]\ndenoise = 6\nagc = 6\nopus = 16";
    let [whole, sharded] = [(); 2].map(|()| with_population(text, 6));
    assert_eq!(run(&whole, |job| job).unwrap().takes, 6);
    assert_eq!([1, 0].map(|shard| run(&sharded, |job| job.shard(shard, 2).jobs(1)).unwrap().pending), [3, 0]);
    let takes = |folder: &Folder| folder.sql("SELECT audio || draws FROM pairs");
    assert_eq!(takes(&sharded), takes(&whole));

    std::fs::remove_dir_all(sharded.path("mishear.db.audio")).unwrap();
    assert_eq!(run(&sharded, |job| job).unwrap().lost_audio, 0, "lost audio is made again, to the byte");
    assert_eq!(run(&whole, |job| job.seed(1).name("other")).unwrap().takes, 6);
    assert_eq!(BTreeSet::from_iter(whole.sql("SELECT audio FROM pairs")).len(), 12);
    whole.write("people.toml", "carelessness = 1");
    assert!(run(&whole, |job| job).unwrap_err().to_string().contains("speakers.population.habits.agc"));
}

#[test]
fn a_column_ties_rows_to_one_speaker_and_a_row_that_moves_is_said_again() {
    let folder = with_population("size = 9000\ncarelessness = [0, 2]", 9);
    let speakers = |job: fn(Job) -> Job| {
        assert_eq!(run(&folder, |base| job(base.speaker_column("Call"))).unwrap().takes, 9);
        folder.sql("SELECT draws ->> '$.speaker.name' FROM pairs")
    };
    let before = speakers(|job| job);
    assert!(
        before.chunks(3).all(|call| call.iter().all(|name| *name == call[0])) && before[0] != before[3],
        "{before:?}"
    );
    folder.write("a.jsonl", rows(9).replacen("\"call\":0", "\"call\":1", 1));
    assert_eq!(speakers(|job| job.update(true)), [&before[3..4], &before[1..]].concat());
}

#[test]
fn speakers_or_mergers_that_would_not_be_heard_are_refused() {
    let folder = with_population("mergers = { zh-s = 0.5 }", 2);
    folder.write("b.csv", "text,audio\n甲,a.wav\n").write("bad.toml", "\npace = 7").write_wav(
        "a.wav",
        16_000,
        &[900, -900],
    );
    folder
        .write("program.toml", "backend = 'command'\ncommand = ['true']")
        .write("lost.toml", "voices = ['gone.toml']");
    let cases = [
        ("a.jsonl --speakers bad.toml", "population file bad.toml: line 2: pace has 7, but must be from 0.4 to 2"),
        ("a.jsonl --speakers gone.toml", "cannot read the population file gone.toml"),
        ("a.jsonl --speakers lost.toml", "the population \"lost\": cannot read the voice file"),
        ("a.jsonl --speakers everybody", "or everyday"),
        ("a.jsonl --speakers people.toml", "the population \"people\": there is no merger \"zh-s\"; use zh-z"),
        ("a.jsonl --speakers everyday --speaker-column who", "no column \"who\" for --speaker-column"),
        ("a.jsonl --speakers everyday --preset fast", "--speakers cannot go with --reuse-clauses"),
        ("b.csv --speakers everyday", "to speak their texts, pass --audio-column none"),
        ("a.jsonl --mergers taiwan --voice program.toml", "cannot speak with --mergers"),
    ];
    for (arguments, cause) in cases {
        folder.run(&format!("run {arguments}")).exits(2).says(cause);
    }
}

#[test]
fn mergers_change_the_readings_and_an_estimate_allows_for_slower_speech() {
    let folder = with_population("pace = 0.5", 3);
    assert_eq!(folder.ok("say --pinyin 中正南風 --mergers Taiwan,n-l").stdout, "中/zong1 正/zen4 南/lan2 風/fen1\n");
    let time = |job: Job| crate::harness::block_on(job.estimate(folder.path("none.db"))).unwrap().time.as_secs_f64();
    let job = || Job::new(mishear::Corpus::read(folder.path("a.jsonl")).unwrap()).limit(1);
    let ratio = time(job().speakers(Population::find(folder.path("people.toml")).unwrap())) / time(job());
    assert!((1.3..1.7).contains(&ratio), "twice the speech, in one window of Whisper: {ratio}");
}

#[test]
fn everyday_speakers_are_understood_and_differ_from_each_other() {
    let folder = Folder::with_models();
    folder
        .write("a.txt", "今天天氣很好，我們去公園散步\n前面是銀行，後面是書店\n")
        .ok("run a.txt --speakers everyday --trim-encoder");
    let audit = folder.ok("audit --json").json();
    assert!(audit["corpus_cer"].as_f64().unwrap() < 0.4 && audit["takes"] == json!(2), "{audit}");

    folder.write("slow.toml", "size = 2\npace = [0.4, 1.2]");
    let said =
        folder.ok("say 前面是銀行 --speakers slow.toml --voice zm_yunxi").says("\"pace\":0.6").says("\"pace\":1.0");
    folder.ok("say 前面是銀行 --voice zm_yunxi --out plain.wav");
    let [both, plain] = ["say.wav", "plain.wav"].map(|name| wav_samples(&folder.path(name)));
    let is_among = both.starts_with(&plain) || both.ends_with(&plain);
    assert!(is_among && both.len() > 2 * plain.len() + 8000 + 6000, "{said:?}");
}
