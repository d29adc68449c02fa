//! Workers whose engines are broken, and what a coordinator says of its workers.

use std::sync::atomic::Ordering::SeqCst;

use mishear::{Asr, Corpus, Error, Job, Outcome, Result, Status, Voice, Worker};
use serde_json::Value;

use crate::background::wait_until;
use crate::harness::Folder;
use crate::postgres::Postgres;
use crate::stand_ins::{Engines, Services};

/// Has the stand-in's settings, and fails every take.
struct Deaf;

impl Asr for Deaf {
    fn settings(&self) -> Result<Value> {
        Asr::settings(&Engines::default())
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn transcribe(&self, _: &[f32]) -> Result<String> {
        Err(Error::Take("the card has fallen out".into()))
    }
}

fn worker(server: &Postgres, engines: &Engines, asr: impl Asr + 'static) -> Worker {
    Worker::new(&server.url).voices([Voice::new("stand-in", engines.clone())]).asr(asr).jobs(1)
}

fn job(folder: &Folder, server: &Postgres) -> Job {
    Engines::default()
        .install(Job::new(Corpus::read(folder.path("a.txt")).unwrap()))
        .queue(&server.url)
        .keep_audio(false)
}

fn counts(outcome: &Outcome) -> (u64, u64, u64) {
    (outcome.takes, outcome.failed, outcome.pending)
}

#[test]
fn a_worker_whose_recogniser_is_broken_steps_aside_and_the_next_makes_its_takes() {
    let server = Postgres::start();
    // Fewer rows than stop a run, and more.
    for rows in [4, 80] {
        let (folder, engines) = (Folder::new(), Engines { refuse: Some("拒絕"), ..Engines::default() });
        folder.write("a.txt", String::from_iter((0..rows).map(|n| format!("書店{n}\n"))) + "拒絕");
        let ended = folder.database(async |database| {
            let workers = async {
                let status = worker(&server, &engines, Deaf).run().await.unwrap();
                assert!(matches!(&status, Status::Stopped(why) if why.contains("in a row failed on it")), "{status:?}");
                panic!("{:?}", worker(&server, &engines, engines.clone()).run().await)
            };
            tokio::select! { outcome = job(&folder, &server).run(database) => outcome, never = workers => never }
        });
        assert_eq!(counts(&ended.unwrap()), (rows, 1, 0));
        assert_eq!(folder.sql("SELECT reason FROM failed"), ["the voice refuses"]);
    }
}

#[test]
fn what_fails_on_one_worker_is_tried_on_another() {
    let (folder, server) = (Folder::new(), Postgres::start());
    folder.write("a.txt", String::from_iter((0..20).map(|n| format!("甲{n}\n乙{n}\n"))));
    let [one, other] = ["甲", "乙"].map(|word| Engines { refuse: Some(word), ..Engines::default() });
    let ended = folder.database(async |database| {
        let workers = [&one, &other].map(|engines| tokio::spawn(worker(&server, engines, engines.clone()).run()));
        // A failure is stored as it is while its worker is the only one.
        while server_lists(&server).await < 2 {}
        let outcome = job(&folder, &server).run(database).await;
        workers.iter().for_each(|worker| worker.abort());
        outcome
    });
    assert_eq!(counts(&ended.unwrap()), (40, 0, 0));
    assert!([one, other].iter().all(|engines| engines.heard.load(SeqCst) >= 20));
}

async fn server_lists(server: &Postgres) -> i64 {
    use sqlx::Connection;
    let query =
        sqlx::query_scalar("SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'mishear worker%'");
    query.fetch_one(&mut sqlx::PgConnection::connect(&server.url).await.unwrap()).await.unwrap()
}

#[test]
fn a_coordinator_names_its_workers_and_a_resumed_one_tries_again_what_failed_meanwhile() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let voice = "backend = 'command'\ncommand = ['sh', '-c', 'echo >>calls; cat sound']";
    folder.write("a.txt", "甲\n乙\n丙\n").write("v.toml", voice);
    let options = format!("--voice v.toml {} --queue {}", Services::start(&folder, || {}).asr, server.url);
    let (run, worker) = (format!("run a.txt {options}"), format!("worker {options} --jobs 1"));
    folder.start(&run).after("no worker is on this run").signal("KILL");
    folder.run(&worker).exits(3).says("3 utterances in a row failed on it");

    folder.write_wav("sound", 16_000, &[1000, -1000]);
    let resumed = folder.start(&run).after("has stopped: 3 utterances in a row");
    let mended = folder.start(&worker).after(", as worker ");
    assert!(wait_until(|| mended.stderr().contains('\n')));
    let name = mended.stderr().split_once(", as ").unwrap().1.lines().next().unwrap().to_owned();
    resumed.end().exits(0).says("3 done, 0 failed").says(&format!("{name}: 3 made, 0 failed; "));
}
