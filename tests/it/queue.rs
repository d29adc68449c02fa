//! Runs on a queue: what comes of them, and which workers may take part.

use std::time::Duration;

use mishear::{Corpus, Job, Status, Voice, Worker};

use crate::background::Running;
use crate::harness::Folder;
use crate::postgres::Postgres;
use crate::stand_ins::{Engines, Services};

const CORPUS: &str = r#"{"id": "a", "text": "前面是書店，後面是公園"}
{"id": "nul", "text": "左邊\u0000是銀行"}
{"id": "refused", "text": "拒絕"}
{"id": "empty", "text": "。"}
{"id": "recorded", "text": "錄音", "audio": "noises/hum.wav"}
{"id": "b", "text": "右邊，前面是書店"}
"#;

fn worker(folder: &Folder, server: &Postgres, options: &str) -> Running {
    folder.start(&format!("worker --queue {} {options}", server.url)).after("waiting for work")
}

#[test]
fn a_queue_run_equals_a_plain_one_in_its_export_its_failures_and_its_audio() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let services = Services::start(&folder, || {});
    std::fs::create_dir(folder.path("noises")).unwrap();
    folder.write("a.jsonl", CORPUS).write_wav("noises/hum.wav", 8000, &[3000, -3000, 1000].repeat(900));
    let engines = format!("{} --noise-dir noises", services.options);
    let _workers = [(); 2].map(|()| worker(&folder, &server, &engines));

    let cases = [("whole", ""), ("clauses", " --reuse-clauses"), ("bare", " --keep-audio none --draw-one --seed 3")];
    for (name, options) in cases {
        let run = format!("run a.jsonl {engines} --condition clean,reverb:0.2+noise:5{options}");
        folder.run(&format!("{run} --db plain-{name}.db")).exits(1);
        let queued = folder.run(&format!("{run} --db {name}.db --queue {}", server.url)).exits(1);
        assert!(!queued.says("0 pending").stderr.contains(server.password()));
        let results = [name.to_owned(), format!("plain-{name}")].map(|db| {
            let audit = folder.run(&format!("audit --json --db {db}.db")).json();
            let export = folder.run(&format!("export --allow-partial --db {db}.db")).stdout;
            (export, audit["failed"].clone(), folder.audio(&format!("{db}.db")))
        });
        assert!(results[0].0.contains(r"左邊\u0000是銀行") && results[0].2.is_empty() == (name == "bare"));
        assert_eq!(results[0], results[1], "{name}");
        assert!(
            !String::from_utf8_lossy(&std::fs::read(folder.path(&format!("{name}.db"))).unwrap())
                .contains(server.password())
        );
    }
    assert_eq!(server.queues(), [""; 0]);
}

#[test]
fn stored_speech_goes_to_the_worker_and_is_not_made_again() {
    let (folder, server, engines) = (Folder::new(), Postgres::start(), Engines::default());
    folder.write("a.txt", "書店\n");
    let _ = folder.job("a.txt", |job| engines.install(job).name("first")).unwrap();
    folder.write("a.txt", "書店\n公園\n");
    engines.take_spoken();
    let takes = with_workers(&folder, &server, &[&engines], |job| job);
    assert_eq!((takes, engines.take_spoken()), (2, vec!["公園".into()]));
    assert_eq!(folder.sql("SELECT asr_text FROM pairs WHERE run = 'a'"), ["書電", "公園"]);
    folder.run("doctor").prints("2 audio files");
}

#[test]
fn a_worker_speaks_afresh_for_each_run() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let services = Services::start(&folder, || {});
    folder.write("a.txt", "好\n").write("v.toml", "backend = 'command'\ncommand = ['cat', 'now.wav']");
    let options = format!("--voice v.toml {}", services.asr);
    let _worker = worker(&folder, &server, &options);
    let audio = [1000, 2000].map(|level| {
        folder.write_wav("now.wav", 16_000, &[level, -level]);
        folder.ok(&format!("run a.txt {options} --db {level}.db --queue {}", server.url));
        folder.audio(&format!("{level}.db"))
    });
    assert_ne!(audio[0], audio[1]);
}

#[test]
fn bad_rows_that_are_scattered_do_not_stop_a_run() {
    let (folder, server) = (Folder::new(), Postgres::start());
    folder.write("a.txt", "好\n。\n".repeat(40));
    assert_eq!(with_workers(&folder, &server, &[&Engines::default()], |job| job), 40);
}

/// Runs a.txt through the library, and returns how many takes it has.
fn with_workers(folder: &Folder, server: &Postgres, engines: &[&Engines], configure: impl FnOnce(Job) -> Job) -> u64 {
    let job = configure(engines[0].install(Job::new(Corpus::read(folder.path("a.txt")).unwrap())).queue(&server.url));
    let ended = folder.database(async |database| {
        let (stop, stopped) = tokio::sync::watch::channel(());
        let start = |engines: &&Engines| {
            let voice = Voice::new("any name", (*engines).clone());
            let worker = Worker::new(&server.url).voices([voice]).asr((*engines).clone()).jobs(1);
            let mut stopped = stopped.clone();
            tokio::spawn(worker.lease(Duration::from_secs(5)).run_until(async move { drop(stopped.changed().await) }))
        };
        let workers: Vec<_> = engines.iter().map(start).collect();
        let takes = job.run(database).await?.takes;
        drop(stop);
        for worker in workers {
            assert_eq!(worker.await.unwrap()?, Status::Interrupted);
        }
        Ok(takes)
    });
    ended.unwrap()
}

#[test]
fn a_run_keeps_to_one_backend_unless_it_may_mix_them() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let (cpu, gpu) = (Engines::default(), Engines { gpu: true, ..Engines::default() });
    folder.write("a.txt", (0..400).map(|n| format!("{n}號\n")).collect::<String>());
    let backends = || folder.sql("SELECT DISTINCT backend FROM pairs ORDER BY 1");
    assert_eq!(with_workers(&folder, &server, &[&cpu, &gpu], |job| job.limit(300).keep_audio(false)), 300);
    let [settled] = backends().try_into().unwrap();
    assert_eq!(folder.sql("SELECT value ->> 'backend' FROM runs, json_each(builds)"), [&*settled]);

    let other = if settled == "cpu" { &gpu } else { &cpu };
    assert_eq!(with_workers(&folder, &server, &[other], |job| job.mix_backends(true).keep_audio(false)), 400);
    assert_eq!(backends(), ["cpu", "cuda"]);
}

#[test]
fn a_worker_refuses_a_run_that_it_would_make_otherwise_and_runs_nothing_from_it() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let voice = |word: &str| format!("name = 'v'\nbackend = 'command'\ncommand = ['touch', '{word}']");
    folder.write("a.txt", "好\n").write("v.toml", voice("theirs")).write("other.toml", voice("ours"));
    folder.write_hollow_whisper("one.bin", 1).write_hollow_whisper("two.bin", 2);
    let mut run =
        folder.start(&format!("run a.txt --voice v.toml --model one.bin --queue {}", server.url)).after("to make");
    let cases = [
        ("--model one.bin", "it has no voice \"v\""),
        ("--model one.bin --voice other.toml", "voices.v.arguments_sha256: the run has"),
        ("--model two.bin --voice v.toml", "asr.model"),
    ];
    for (options, reason) in cases {
        let refusing = worker(&folder, &server, options).after(reason);
        run = run.after(reason);
        refusing.signal("TERM").exits(130);
    }
    worker(&folder, &server, "--idle-exit 0").end().exits(2).says("this worker refuses");
    run.signal("INT").exits(130).says("0 done, 0 failed, 1 pending");
    assert!(!folder.path("theirs").exists() && !folder.path("ours").exists());
    worker(&folder, &server, "--idle-exit 0").end().exits(0);
}

#[test]
fn a_queue_that_cannot_be_used_is_named_without_its_password() {
    let (folder, server) = (Folder::new(), Postgres::start());
    folder.write("a.txt", "好\n");
    let cases = [
        (server.url.replace(server.password(), "hunter2"), "password authentication failed"),
        (server.url.replace(":5432/postgres", ":5432/other"), "\"other\" does not exist"),
        (server.url.replace(":5432/", ":5433/"), "No such file"),
    ];
    for ((url, cause), command) in cases.iter().flat_map(|case| [(case, "run a.txt"), (case, "worker")]) {
        let stderr = folder.run(&format!("{command} --queue {url}")).exits(2).says(cause).says("mishear@").stderr;
        assert!(!stderr.contains("hunter2") && !stderr.contains(server.password()), "{stderr}");
    }
    assert!(folder.sql("SELECT name FROM runs").is_empty());
    for command in ["worker", "run"] {
        let misplaced = folder.run(&format!("{command} {}", server.url)).exits(2).says("mishear:[secret]@");
        assert!(!misplaced.stderr.contains(server.password()));
    }
}
