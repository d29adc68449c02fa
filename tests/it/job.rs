//! Planning, resuming and the worker pool, through the library with stand-in engines.

use std::sync::atomic::Ordering;

use mishear::{Corpus, Job, Outcome, Status, Voice};

use crate::harness::Folder;
use crate::stand_ins::{Engines, samples};

fn heard(folder: &Folder, run: &str) -> Vec<String> {
    folder.database(async |database| database.pairs(run).await).unwrap().into_iter().map(|pair| pair.asr_text).collect()
}

fn counts(outcome: &Outcome) -> (u64, u64, u64) {
    (outcome.takes, outcome.failed, outcome.pending)
}

fn numbered(text: &str, count: usize) -> String {
    (0..count).map(|n| format!("{text}{n}\n")).collect()
}

#[test]
fn results_do_not_depend_on_the_number_of_workers() {
    let export = |jobs| {
        let folder = Folder::new();
        folder.write("a.txt", numbered("書店", 200));
        assert_eq!(
            counts(&folder.job("a.txt", |job| Engines::default().install(job).jobs(jobs)).unwrap()),
            (200, 0, 0)
        );
        folder.ok("export").stdout
    };
    assert_eq!(export(1), export(7));
}

#[test]
fn a_limited_run_resumes_and_a_finished_one_loads_nothing() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", "甲\n乙\n丙\n");
    assert_eq!(counts(&folder.job("a.txt", |job| engines.install(job).limit(2)).unwrap()), (2, 0, 1));
    engines.take_spoken();
    assert_eq!(counts(&folder.job("a.txt", |job| engines.install(job)).unwrap()), (3, 0, 0));
    assert_eq!(engines.take_spoken(), ["丙"]);

    let idle = Engines::default();
    assert_eq!(counts(&folder.job("a.txt", |job| idle.install(job)).unwrap()), (3, 0, 0));
    assert_eq!(idle.loads.load(Ordering::SeqCst), 0);
}

#[test]
fn audio_is_made_once_across_rows_and_runs_and_never_goes_stale() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", "甲\n".repeat(20));
    for name in ["first", "second"] {
        assert_eq!(folder.job("a.txt", |job| engines.install(job).name(name).jobs(4)).unwrap().takes, 20);
    }
    assert_eq!(engines.take_spoken(), ["甲"]);
    assert_eq!(engines.loads.load(Ordering::SeqCst), 3, "the second run needs no voice");

    let other = Engines { accent: "喔", ..Engines::default() };
    assert_eq!(folder.job("a.txt", |job| other.install(job).name("third").limit(1)).unwrap().takes, 1);
    assert_eq!(heard(&folder, "third"), ["甲喔"]);
}

#[test]
fn other_settings_under_the_same_name_are_refused() {
    let folder = Folder::new();
    folder.write("a.txt", "甲\n");
    assert_eq!(folder.job("a.txt", |job| Engines::default().install(job)).unwrap().takes, 1);
    let other = Engines { accent: "喔", ..Engines::default() };
    let error = folder.job("a.txt", |job| other.install(job).seed(5).update(true)).unwrap_err().to_string();
    for part in ["seed: was 0, now 5", "voices.stand-in.accent: was \"\", now \"喔\"", "`Job::name`"] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn a_changed_corpus_needs_update_which_makes_only_what_changed() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", "id,text,note\n1,甲,\n2,乙,\n3,丙,\n4,丁,old\n");
    assert_eq!(folder.job("a.csv", |job| engines.install(job)).unwrap().takes, 4);

    folder.write("a.csv", "id,text,note\n5,戊,\n1,甲,\n2,己,\n4,丁,new\n");
    let engines = Engines::default();
    let error = folder.job("a.csv", |job| engines.install(job)).unwrap_err().to_string();
    assert!(error.contains("1 added, 2 changed, 1 removed") && error.contains("`Job::update`"), "{error}");
    assert_eq!(heard(&folder, "a"), ["甲", "乙", "丙", "丁"]);

    assert_eq!(counts(&folder.job("a.csv", |job| engines.install(job).update(true)).unwrap()), (4, 0, 0));
    assert_eq!(engines.heard.load(Ordering::SeqCst), 2);
    assert_eq!(heard(&folder, "a"), ["戊", "甲", "己", "丁"]);
    assert_eq!(folder.ok("export").json_lines()[3]["note"], "new");
}

#[test]
fn bad_rows_fail_alone_and_are_retried() {
    let folder = Folder::new();
    folder.write("a.csv", "id,text\ngood,甲\nempty,\ndots,……\nnan,是NaN\npanic,panic\nflaky,乙\n");
    let fussy = Engines { refuse: Some("乙"), ..Engines::default() };
    let outcome = folder.job("a.csv", |job| fussy.install(job)).unwrap();
    assert_eq!((counts(&outcome), outcome.status), ((1, 5, 0), Status::Finished));
    let failures = folder.sql("SELECT id || ': ' || reason FROM failed");
    for (failure, reason) in
        failures.iter().zip(["line 3", "only punctuation", "not finite", "the voice broke", "refuses"])
    {
        assert!(failure.contains(reason), "{failure}");
    }

    assert_eq!(counts(&folder.job("a.csv", |job| Engines::default().install(job)).unwrap()), (2, 4, 0));
    assert_eq!(folder.sql("SELECT id || attempts FROM failed"), ["empty2", "dots2", "nan2", "panic2"]);
}

#[test]
fn a_streak_of_failures_stops_the_run_but_cannot_block_it_for_good() {
    let folder = Folder::new();
    folder.write("a.txt", numbered("壞", 1000) + "好\n");
    let fussy = Engines { refuse: Some("壞"), ..Engines::default() };
    let first = folder.job("a.txt", |job| fussy.install(job)).unwrap();
    assert!(matches!(&first.status, Status::Stopped(reason) if reason.contains("in a row")), "{first:?}");
    assert!(first.pending > 0);
    let again = std::iter::repeat_with(|| folder.job("a.txt", |job| fussy.install(job)).unwrap());
    assert_eq!(counts(&again.take(50).find(|outcome| outcome.status == Status::Finished).unwrap()), (1, 1000, 0));
}

#[test]
fn an_outage_stops_the_run_without_failing_rows() {
    let folder = Folder::new();
    folder.write("a.txt", "甲\n乙\n丙\n");
    let down = Engines { outage: Some("乙"), ..Engines::default() };
    let outcome = folder.job("a.txt", |job| down.install(job)).unwrap();
    assert_eq!((outcome.status, outcome.failed), (Status::Stopped("the service is down".into()), 0));
    assert_eq!(counts(&folder.job("a.txt", |job| Engines::default().install(job)).unwrap()), (3, 0, 0));
}

#[test]
fn a_job_can_be_spawned_and_told_to_stop() {
    let folder = Folder::new();
    let job = Engines::default().install(Job::new(Corpus::from_texts("a", numbered("甲", 2000).lines()).unwrap()));
    let path = folder.path("mishear.db");
    let task = async move { job.run_until(&mishear::Database::open(path).await?, std::future::ready(())).await };
    let outcome = crate::harness::block_on(async { tokio::spawn(task).await }).unwrap().unwrap();
    assert!(outcome.status == Status::Interrupted && outcome.failed == 0 && outcome.pending > 0, "{outcome:?}");
}

#[test]
fn recordings_are_heard_once_whatever_the_voices() {
    let (folder, engines) = (Folder::new(), Engines::default());
    let voices = |job| engines.install(job).voices(["b", "a"].map(|name| Voice::new(name, engines.clone())));
    folder.write("a.csv", "text,audio\n甲,one.wav\n乙,\n丙,late.wav\n").write_wav("one.wav", 16_000, &samples("錄音"));
    assert_eq!(counts(&folder.job("a.csv", voices).unwrap()), (3, 1, 0));
    let voices_used: Vec<_> = folder.sql("SELECT coalesce(voice, 'none') || asr_text FROM pairs");
    assert_eq!(voices_used, ["none錄音", "a乙", "b乙"]);

    // A recording that turns up is a retry, and one that goes missing keeps its take.
    folder.write_wav("late.wav", 16_000, &samples("遲到"));
    std::fs::remove_file(folder.path("one.wav")).unwrap();
    assert_eq!(counts(&folder.job("a.csv", voices).unwrap()), (4, 0, 0));

    folder.write_wav("late.wav", 16_000, &samples("重錄"));
    assert!(folder.job("a.csv", voices).unwrap_err().to_string().contains("1 changed"));
    assert_eq!(folder.job("a.csv", |job| voices(job).update(true)).unwrap().takes, 4);
    assert_eq!(heard(&folder, "a"), ["錄音", "乙", "乙", "重錄"]);
}

#[test]
fn mixing_backends_needs_a_flag() {
    let folder = Folder::new();
    folder.write("a.txt", "甲\n乙\n");
    assert_eq!(folder.job("a.txt", |job| Engines::default().install(job).limit(1)).unwrap().takes, 1);
    let gpu = Engines { gpu: true, ..Engines::default() };
    assert!(folder.job("a.txt", |job| gpu.install(job)).unwrap_err().to_string().contains("`Job::mix_backends`"));
    assert_eq!(folder.job("a.txt", |job| gpu.install(job).mix_backends(true)).unwrap().takes, 2);
    assert_eq!(folder.sql("SELECT backend FROM pairs"), ["cpu", "cuda"]);
}

#[test]
fn a_run_has_one_writer_and_can_be_read_meanwhile() {
    let folder = std::sync::Arc::new(Folder::new());
    folder.write("a.txt", "甲\n");
    let meanwhile = std::sync::Arc::clone(&folder);
    let intrude = move |_: &mishear::Progress| {
        meanwhile.run("run a.txt").exits(2).says("another process is working on the run \"a\"");
        meanwhile.ok("audit");
    };
    assert_eq!(folder.job("a.txt", |job| Engines::default().install(job).on_progress(intrude)).unwrap().takes, 1);
}

#[test]
fn with_clause_reuse_each_distinct_clause_is_spoken_once() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.txt", "前面是銀行，後面是公園。\n後面是公園，前面是銀行\n左邊呢？前面是銀行");
    let outcome = folder.job("a.txt", |job| engines.install(job).reuse_clauses(true)).unwrap();
    assert_eq!(
        (outcome.takes, engines.take_spoken()),
        (3, ["前面是銀行", "左邊呢？", "後面是公園"].map(String::from).into())
    );
    let heard = folder.ok("export").json_lines().into_iter().map(|take| take["asr_text"].as_str().unwrap().to_owned());
    assert_eq!(heard.collect::<Vec<_>>(), ["前面是銀行後面是公園", "後面是公園前面是銀行", "左邊呢？前面是銀行"]);
    let refusal = folder.job("a.txt", |job| engines.install(job)).unwrap_err().to_string();
    assert!(refusal.contains("preset: was \"custom\", now \"reference\""), "{refusal}");
}

#[test]
fn a_message_about_a_row_gives_its_line_and_column() {
    let folder = Folder::new();
    folder.write("a.csv", "note,text,asr_text\n\nx,😀,好");
    folder.ok("run a.csv --dry-run").says("a.csv, line 3, column \"text\": the text has nothing");
    folder.run("score a.csv").exits(1).says("a.csv, line 3, column \"text\": the reference is empty");
    let services = crate::stand_ins::Services::start(&folder, || {});
    folder.write("b.txt", "拒絕\n[noise]");
    let output = folder.run(&format!("run b.txt {}", services.options)).exits(1);
    output.says("failed: b.txt, line 1: ").says("failed: b.txt, line 2: the text is only marks");
}
