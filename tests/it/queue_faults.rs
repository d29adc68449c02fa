//! Runs on a queue whose workers, coordinator and server fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::background::wait_until;
use crate::harness::Folder;
use crate::postgres::Postgres;
use crate::stand_ins::Services;

#[derive(Debug, Clone, Copy)]
enum Fault {
    KillWorker(usize),
    KillCoordinator,
    RestartServer,
    /// As if it were replaced by a new one.
    WipeServer,
}

/// Each fault, after how many more takes it strikes. `MISHEAR_TEST_SEED` draws others.
fn faults() -> Vec<(Fault, usize)> {
    use Fault::*;
    let seed = std::env::var("MISHEAR_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut runner =
        TestRunner::new_with_rng(Default::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let mut kinds = [KillWorker(0), KillWorker(1), KillCoordinator, KillCoordinator, RestartServer].repeat(3);
    kinds.push(WipeServer);
    let drawn = (prop::collection::vec(40..120_usize, kinds.len()), Just(kinds).prop_shuffle());
    let (gaps, kinds) = drawn.new_tree(&mut runner).unwrap().current();
    kinds.into_iter().zip(gaps).collect()
}

#[test]
fn every_take_is_there_once_whatever_is_killed() {
    const TAKES: usize = 2100;
    let (folder, server) = (Folder::new(), Postgres::start());
    // The recogniser never gets far ahead of the next fault, so each strikes a run that is under way.
    let (heard, allowed) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (count, limit) = (Arc::clone(&heard), Arc::clone(&allowed));
    let services = Services::start(&folder, move || {
        wait_until(|| count.load(SeqCst) < limit.load(SeqCst));
        count.fetch_add(1, SeqCst);
    });
    folder.write("a.txt", (0..TAKES / 2).map(|n| format!("書店{n}\n")).collect::<String>());
    let run = format!("run a.txt {} --condition clean,white:10", services.options);
    let coordinator = || folder.start(&format!("{run} --queue {}", server.url)).after("to make");
    let worker = || {
        folder.start(&format!("worker {} --lease 3 --queue {}", services.options, server.url)).after("waiting for work")
    };

    let (mut running, mut workers, mut due) = (coordinator(), [worker(), worker()], 0);
    for (fault, gap) in faults() {
        due += gap;
        allowed.store(due + 100, SeqCst);
        wait_until(|| heard.load(SeqCst) >= due || running.has_ended());
        assert!(heard.load(SeqCst) >= due && !running.has_ended(), "before {fault:?}:\n{}", running.stderr());
        match fault {
            Fault::KillWorker(index) => {
                workers.swap(0, index);
                let [victim, other] = workers;
                assert_eq!(victim.signal("KILL").code, None);
                workers = [worker(), other];
            }
            Fault::KillCoordinator => {
                assert_eq!(running.signal("KILL").code, None);
                running = coordinator();
            }
            Fault::RestartServer => server.restart(),
            Fault::WipeServer => server.wipe(),
        }
    }
    allowed.store(usize::MAX, SeqCst);
    running.end().exits(0).says(&format!("{TAKES} done, 0 failed, 0 pending"));
    workers.into_iter().for_each(|worker| drop(worker.signal("TERM").exits(130)));

    folder.ok(&format!("{run} --db plain.db --keep-audio none"));
    let export = folder.ok("export").stdout;
    assert!(export.lines().count() == TAKES && export == folder.ok("export --db plain.db").stdout);
    assert_eq!(folder.sql("SELECT count(*) || '' FROM takes"), [TAKES.to_string()]);
    assert_eq!((folder.audio("mishear.db").len(), server.queues().len()), (TAKES + TAKES / 2, 0));
    folder.run("doctor").prints(&format!("{TAKES} audio files"));
}

const WAIT_FOR_GO: &str = "until test -e go || ! test -e said; do sleep 0.05; done";

/// A folder whose voice logs its text to `said`, runs `script` and speaks. Returns the options that use it.
fn with_program(script: &str) -> (Folder, String) {
    let folder = Folder::new();
    let asr = Services::start(&folder, || {}).asr;
    folder.write_wav("source.wav", 16_000, &[1000, -2000, 3000]);
    let script = format!("echo \"$1\" >> said; {script}; cp source.wav \"$2\"");
    folder.write(
        "p.toml",
        format!("backend = 'command'\ncommand = ['sh', '-c', '{script}', 'sh', '{{text}}', '{{output}}']"),
    );
    (folder, format!("--voice p.toml {asr}"))
}

#[test]
fn a_task_that_kills_its_workers_fails_alone() {
    let ((folder, options), server) = (with_program("case $1 in 毒) kill -9 $PPID;; esac"), Postgres::start());
    folder.write("a.txt", "甲\n乙\n毒\n丙\n丁\n戊\n");
    let run = folder.start(&format!("run a.txt {options} --queue {}", server.url));
    let worker = || folder.start(&format!("worker {options} --jobs 2 --lease 1 --queue {}", server.url));
    (0..5).for_each(|_| assert_eq!(worker().end().code, None));
    let _last = worker();
    run.end().exits(1).says("5 done, 1 failed").says("5 workers took it and none finished it");
    assert_eq!(folder.sql("SELECT text || stage FROM failed"), ["毒queue"]);
    assert_eq!(folder.read("said").matches('毒').count(), 5);
}

#[test]
fn a_take_that_outlasts_its_lease_goes_to_no_other_worker() {
    let ((folder, options), server) = (with_program(WAIT_FOR_GO), Postgres::start());
    // Two fill its hand, so it could not lease them anew.
    folder.write("a.txt", "甲\n乙\n");
    let worker = || folder.start(&format!("worker {options} --jobs 1 --lease 3 --queue {}", server.url));
    let (run, _holder) = (folder.start(&format!("run a.txt {options} --queue {}", server.url)), worker());
    assert!(wait_until(|| folder.path("said").exists()));
    let _rival = worker().after("waiting for work");
    std::thread::sleep(std::time::Duration::from_secs(6));
    folder.write("go", "");
    run.end().exits(0);
    assert_eq!(folder.read("said"), "甲\n乙\n");
}

#[test]
fn what_workers_make_while_the_coordinator_is_away_is_kept_and_a_leaving_worker_gives_its_tasks_back() {
    let ((folder, options), server) = (with_program(WAIT_FOR_GO), Postgres::start());
    folder.write("a.txt", "甲\n乙\n丙\n丁\n");
    let run = format!("run a.txt {options} --queue {}", server.url);
    let worker = format!("worker {options} --jobs 1 --lease 86400 --queue {}", server.url);
    let (coordinator, leaving) = (folder.start(&run), folder.start(&worker));
    assert!(wait_until(|| folder.path("said").exists()));
    coordinator.signal("KILL");
    leaving.send("TERM");
    let leaving = leaving.after("stopping");
    folder.write("go", "");
    leaving.end().exits(130);
    folder.ok(&format!("{worker} --idle-exit 0"));
    // With no worker left, only stored replies can finish it.
    folder.start(&run).end().exits(0).says("4 done");
}

#[test]
fn a_reply_that_cannot_be_stored_is_not_acknowledged() {
    let ((folder, options), server) = (with_program("true"), Postgres::start());
    std::fs::create_dir(folder.path("mishear.db.audio")).unwrap();
    folder.write("a.txt", "甲\n").write("mishear.db.audio/recipes", "in the way");
    let run = format!("run a.txt {options} --queue {}", server.url);
    let worker = folder.start(&format!("worker {options} --queue {}", server.url));
    folder.run(&run).exits(3).says("recipes").says("0 done, 0 failed, 1 pending");
    drop(worker);
    std::fs::remove_file(folder.path("mishear.db.audio/recipes")).unwrap();
    folder.start(&run).end().exits(0).says("1 done");
}

#[test]
fn a_worker_that_cannot_go_on_says_why_on_both_sides_and_fails_no_take() {
    let (folder, server) = (Folder::new(), Postgres::start());
    let services = Services::start(&folder, || {});
    folder.write("a.txt", "鑰匙\n");
    let run = folder.start(&format!("run a.txt {} --queue {}", services.options, server.url));
    folder.run(&format!("worker {} --queue {}", services.options, server.url)).exits(3).says("401");
    run.after("has stopped").signal("INT").says("401").says("0 failed, 1 pending");
}
