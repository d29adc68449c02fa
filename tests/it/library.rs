//! What a program gets from the library, where the command line does not show it.

use futures_util::TryStreamExt;
use mishear::cor::{Prompt, QuestionOptions, Questions, Side};
use mishear::{
    AuditOptions, Chat, CompareOptions, Corpus, Database, Endpoint, Error, ExportOptions, Filter, ImportOptions, Job,
    MergeOptions, Pairs, Result, Severity, Take, Worker,
};
use serde_json::json;

use crate::harness::{Folder, block_on};
use crate::stand_ins::Engines;

/// Under two conditions: a row that is misheard, one that is not, one that fails, and one that is pending.
fn partial_run() -> Folder {
    let folder = Folder::new();
    let rows = [("a", "書店"), ("b", "銀行"), ("c", "壞"), ("d", "藥局")];
    let rows = (1..).zip(rows).map(|(n, (id, text))| format!("{}\n", json!({ "id": id, "text": text, "n": [n] })));
    folder.write("a.jsonl", rows.collect::<String>());
    let engines = Engines { refuse: Some("壞"), ..Engines::default() };
    let outcome = folder.job("a.jsonl", |job| engines.install(job).conditions(["clean", "dropout:0.001"]).limit(3));
    assert_eq!(outcome.map(|outcome| (outcome.takes, outcome.failed, outcome.pending)).unwrap(), (4, 2, 2));
    folder
}

fn takes(folder: &Folder, choose: impl FnOnce(&mut Filter)) -> Result<Vec<Take>> {
    let mut filter = Filter::default();
    choose(&mut filter);
    folder.database(async |database| database.takes("a", &filter).await?.try_collect().await)
}

#[test]
fn a_take_has_every_stored_field_and_only_a_finished_one_has_a_score() {
    let folder = partial_run();
    let takes = takes(&folder, |_| {}).unwrap();
    let (clean, noisy, failed, pending) = (&takes[0], &takes[1], &takes[4], &takes[6]);
    assert_eq!((takes.len(), &*clean.id, clean.position, &clean.row["n"]), (8, "a", 1, &json!([1])));
    assert_eq!(
        (&*clean.text, clean.asr_text.as_deref(), clean.score.unwrap().cer()),
        ("書店", Some("書電"), Some(0.5))
    );
    assert_eq!((clean.voice.as_deref(), clean.backend.as_deref()), (Some("stand-in"), Some("cpu")));
    assert!(clean.audio.as_ref().unwrap().is_file() && clean.seconds == Some(7.0 / 16_000.0));
    assert_eq!((&*noisy.condition, noisy.draws.is_some(), clean.draws.is_some()), ("dropout:0.001", true, false));
    assert_eq!(
        failed.failure.as_ref().map(|failure| (&*failure.stage, &*failure.reason)),
        Some(("speak", "the voice refuses"))
    );
    assert!([failed, pending].iter().all(|take| take.asr_text.is_none() && take.score.is_none()));
    assert!(pending.failure.is_none() && clean.failure.is_none());
}

#[test]
fn a_filter_on_results_passes_no_take_without_one() {
    let folder = partial_run();
    let ids = |choose: fn(&mut Filter)| {
        let clean = |filter: &mut Filter| {
            filter.conditions.push("clean".into());
            choose(filter);
        };
        takes(&folder, clean).map(|takes| takes.into_iter().map(|take| take.id).collect::<String>())
    };
    assert_eq!(ids(|_| {}).unwrap(), "abcd");
    assert_eq!(ids(|filter| filter.columns.push("id!=b".into())).unwrap(), "acd");
    assert_eq!(ids(|filter| filter.severities.push(Severity::Perfect)).unwrap(), "b");
    assert_eq!(ids(|filter| filter.max_cer = Some(0.5)).unwrap(), "ab");
    assert!(ids(|filter| filter.min_cer = Some(f64::NAN)).unwrap_err().to_string().contains("not NaN"));
    assert!(ids(|filter| filter.voices.push("x".into())).unwrap_err().to_string().contains("no voice \"x\""));
}

#[test]
fn an_audits_figures_are_those_of_its_json() {
    let mut options = AuditOptions::default();
    options.by = Some("id".into());
    let audit = partial_run().database(async |database| database.audit(&["a"], &options).await).unwrap();
    let (total, json) = (audit.total(), audit.to_json());
    assert_eq!((total.takes, total.failed, total.pending, total.severity[&Severity::Major]), (4, 2, 2, 2));
    assert_eq!(json!([total.corpus_cer.value, total.mean_cer.interval]), json!([0.25, json["mean_cer_interval"]]));
    let groups: Vec<_> = audit.groups().map(|(id, figures)| (id, figures.corpus_cer.value)).collect();
    assert_eq!(groups, [("a", Some(0.5)), ("b", Some(0.0)), ("c", None), ("d", None)]);
}

#[test]
fn refusals_that_a_program_can_mend_have_kinds_of_their_own() {
    let folder = partial_run();
    let mut options = ExportOptions::default();
    let export = |options: &ExportOptions| folder.database(async |database| database.export("a", options).await);
    options.out = Some(folder.path("out.csv"));
    assert!(matches!(export(&options), Err(Error::Incomplete { failed: 2, pending: 2, .. })));
    options.allow_partial = true;
    assert_eq!(export(&options).unwrap(), 4);
    assert!(matches!(export(&options), Err(Error::Exists { path, .. }) if path.ends_with("out.csv")));
    assert!(matches!(block_on(Database::open_existing(folder.path("no.db"))), Err(Error::NoDatabase { .. })));
    assert!(!folder.path("no.db").exists());
}

#[test]
fn an_export_option_that_would_be_ignored_is_refused() {
    type Choice = fn(&mut ExportOptions);
    let folder = Folder::with_run("a.txt", "書店");
    let cases: [(Choice, &str); 7] = [
        (|options| options.format = Some("xml".into()), "no format \"xml\""),
        (|options| (options.replace, options.format) = (true, Some("csv".into())), "keeps the input's format"),
        (|options| options.utf8 = true, "goes with `ExportOptions::replace`"),
        (|options| options.stratify = Some("id".into()), "goes with `ExportOptions::sample`"),
        (|options| (options.sample, options.profile) = (Some(1), Some("cor-main".into())), "cannot go with"),
        (|options| options.split = Some("test".into()), "jsonl has no splits"),
        (|options| (options.split, options.format) = (Some("dev".into()), Some("cor".into())), "no split \"dev\""),
    ];
    for (choose, cause) in cases {
        let mut options = ExportOptions::default();
        choose(&mut options);
        let error = folder.database(async |database| database.export("a", &options).await).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_library_reads_a_benchmarks_own_layout() {
    let folder = Folder::new();
    folder.write("a.tsv", "multimodal_input_clean\nAudio: 前面是書店 | Coordinates: 銀行(1,1), 書店(1,2)");
    assert_eq!(folder.job("a.tsv", |job| Engines::default().install(job)).unwrap().takes, 1);
    assert_eq!(takes(&folder, |_| {}).unwrap()[0].asr_text.as_deref(), Some("前面是書電"));
}

/// `spawn` takes only a future that is `Send`.
#[test]
fn every_call_can_be_made_in_a_spawned_task() {
    let folder = Folder::new();
    folder.write(
        "a.tsv",
        "text\tasr_text\tlandmarks\ttarget_direction\n前面是書店\t前面是書電\t銀行(1,1), 書店(1,2)\tNorth",
    );
    let calls = async move {
        let job =
            || Ok::<_, Error>(Engines::default().install(Job::new(Corpus::read(folder.path("a.tsv"))?)).name("b"));
        assert_eq!(job()?.estimate(folder.path("a.db")).await?.to_make, 1);
        let database = Database::open(folder.path("a.db")).await?;
        database.import_pairs(Pairs::read(folder.path("a.tsv"))?, &ImportOptions::default()).await?;
        assert_eq!(job()?.run(&database).await?.takes, 1);
        assert_eq!((database.runs().await?.len(), &*database.newest_run().await?), (2, "b"));
        assert!(database.takes("a", &Filter::default()).await?.try_next().await?.is_some());
        assert_eq!(database.audit(&["a", "b"], &AuditOptions::default()).await?.total().takes, 2);
        assert_eq!(database.compare("a", "b", &CompareOptions::default()).await?.difference().value, Some(0.0));
        let mut options = ExportOptions::default();
        options.out = Some(folder.path("a.xlsx"));
        assert_eq!(database.export("a", &options).await?, 1);

        let questions = Questions::read(&database, "a", &QuestionOptions::default()).await?;
        let chat = Chat::new(Endpoint::new("no address"), "m");
        assert!(matches!(questions.ask(&database, &chat, Prompt::Bare, &Side::BOTH).await, Err(Error::Input(_))));
        assert!(matches!(Worker::new("no address").run().await, Err(Error::Input(_))));
        database.close().await;

        let all = Database::open(folder.path("all.db")).await?;
        assert_eq!(all.merge(&[folder.path("a.db")], &MergeOptions::default()).await?.len(), 2);
        let (planned, removed) = (all.plan_removal("b").await?, all.remove_run("b").await?);
        assert_eq!((removed.takes, removed.audio_files, removed.audio_bytes), (1, 1, planned.audio_bytes));
        let checks = mishear::diagnose(folder.path("all.db")).await;
        checks.into_iter().find(|check| check.subject == "database").unwrap().finding
    };
    assert!(block_on(async { tokio::spawn(calls).await }).unwrap().unwrap().contains("whole, with 1 run and 0 audio"));
}
