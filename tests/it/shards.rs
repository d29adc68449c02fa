//! Shards and their merging, runs that keep no audio, and removing a run.

use std::collections::BTreeSet;

use mishear::{Corpus, Database, Job};

use crate::harness::{Folder, block_on};
use crate::stand_ins::{Engines, Services};

const CORPUS: &str = "id,text\na,前面是書店\nb,後面，拒絕\nc,左邊是公園\nd,右邊，前面是書店\ne,銀行\n";

fn shard(folder: &Folder, db: &str, engines: &Engines, configure: impl FnOnce(Job) -> Job) {
    let job = configure(engines.install(Job::new(Corpus::read(folder.path("a.csv")).unwrap())).reuse_clauses(true));
    block_on(async {
        let database = Database::open(folder.path(db)).await.unwrap();
        let _ = job.run(&database).await.unwrap();
        database.close().await;
    });
}

#[test]
fn merged_shards_equal_a_plain_run_and_what_is_missing_is_named() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", CORPUS);
    shard(&folder, "plain.db", &engines, |job| job);
    shard(&folder, "0.db", &engines, |job| job.shard(0, 3));
    shard(&folder, "1.db", &Engines { refuse: Some("拒絕"), ..engines.clone() }, |job| job.shard(1, 3));
    shard(&folder, "2.db", &engines, |job| job.shard(2, 3));
    folder.run("merge 1.db 0.db").exits(1).says("3 done, 1 failed, 1 missing").says("[\"c\"]").says("--shard 2/3");

    shard(&folder, "1.db", &engines, |job| job.shard(1, 3));
    for line in ["merge 2.db 1.db", "merge 0.db 1.db 1.db 2.db mishear.db"] {
        folder.ok(line).says("5 done, 0 failed, 0 missing");
        assert_eq!(folder.ok("export").stdout, folder.ok("export --db plain.db").stdout);
        assert_eq!(folder.audio("mishear.db"), folder.audio("plain.db"));
    }
    assert!(folder.sql("SELECT id FROM failed").is_empty());
}

#[test]
fn shards_that_differ_are_refused_and_nothing_is_merged() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", CORPUS);
    shard(&folder, "0.db", &engines, |job| job.shard(0, 2));
    shard(&folder, "seed.db", &engines, |job| job.shard(1, 2).seed(1));
    shard(&folder, "gpu.db", &Engines { gpu: true, ..engines.clone() }, |job| job.shard(1, 2));
    folder.write("a.csv", CORPUS.replace("銀行", "車站"));
    shard(&folder, "edited.db", &engines, |job| job.shard(1, 2));
    let cases = [
        ("seed.db", "seed: was 0, now 1"),
        ("gpu.db", "--mix-backends"),
        ("edited.db", "corpus file"),
        ("none.db", "no database"),
    ];
    for (db, cause) in cases {
        folder.run(&format!("merge 0.db {db}")).exits(2).says(db).says(cause);
    }
    assert!(folder.sql("SELECT name FROM runs").is_empty());
    for shard in ["2/2", "1", "0/0"] {
        folder.run(&format!("run a.csv --shard {shard}")).exits(2).says("from 0");
    }

    std::fs::remove_dir_all(folder.path("gpu.db.audio")).unwrap();
    folder.run("merge 0.db gpu.db --mix-backends").exits(1).says("5 done").says("the shards lacked");
}

#[test]
fn a_take_with_two_transcripts_is_refused_unless_the_first_is_asked_for() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", CORPUS);
    shard(&folder, "0.db", &engines, |job| job);
    shard(&folder, "mishear.db", &engines, |job| job.limit(3));
    folder.sql("UPDATE takes SET asr_text = '別的' WHERE asr_text = '左邊是公園'");
    for line in ["merge 0.db", "merge 0.db mishear.db --db all.db"] {
        folder.run(line).exits(2).says("another transcript of the row \"c\"").says("--keep-first");
    }
    assert_eq!(folder.ok("runs --json").json()[0]["takes"], 3);
    folder.ok("merge 0.db --keep-first").says("5 done");
    assert_eq!(folder.sql("SELECT asr_text FROM pairs WHERE id = 'c'"), ["別的"]);
}

#[test]
fn a_run_that_keeps_no_audio_gives_the_same_export_and_still_shares_its_speech() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", CORPUS);
    shard(&folder, "kept.db", &engines, |job| job);
    let spoken = engines.take_spoken();
    shard(&folder, "mishear.db", &engines, |job| job.keep_audio(false));
    assert_eq!((engines.take_spoken(), folder.audio("mishear.db")), (spoken, BTreeSet::new()));
    assert_eq!(folder.ok("export").stdout, folder.ok("export --db kept.db").stdout);
    folder.run("export --format kaldi --out k").exits(2).says("--keep-audio");
}

#[test]
fn removing_a_run_takes_the_audio_that_only_it_used() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", CORPUS);
    shard(&folder, "mishear.db", &engines, |job| job.name("first").limit(2));
    let (export, clips) = (folder.ok("export --allow-partial").stdout, folder.audio("mishear.db"));
    shard(&folder, "mishear.db", &engines, |job| job.name("second"));
    folder.ok("remove second --dry-run").says("5 takes and 6 audio files");
    folder.ok("remove second");
    assert_eq!((folder.ok("export --allow-partial").stdout, folder.audio("mishear.db")), (export, clips));
    folder.run("remove second").exits(2).says("no run \"second\"");
    folder.ok("remove first");
    assert!(folder.audio("mishear.db").is_empty() && folder.sql("SELECT asr_text FROM takes").is_empty());
}

#[test]
fn removing_a_run_takes_what_was_spoken_for_takes_that_it_did_not_make() {
    let (folder, engines) = (Folder::new(), Engines::default());
    folder.write("a.csv", "text\n後面，拒絕\n");
    // Its first clause is spoken, and then the take fails or the run stops.
    for engines in [Engines { refuse: Some("拒絕"), ..engines.clone() }, Engines { outage: Some("拒絕"), ..engines }]
    {
        shard(&folder, "mishear.db", &engines, |job| job);
        assert_eq!(folder.audio("mishear.db").len(), 2);
        folder.ok("remove a");
        assert_eq!(folder.audio("mishear.db"), BTreeSet::new());
    }
}

#[test]
fn a_shard_from_before_queries_were_recorded_merges_with_one_that_has_a_query() {
    let folder = Folder::new();
    let options = Services::start(&folder, || {}).options;
    let run = |query: &str| format!("run a.txt {}", options.replace("/v1 ", &format!("/v1?{query} ")));
    folder.write("a.txt", "書店\n銀行\n").ok(&format!("{} --shard 0/2", run("deployment=a")));
    folder.sql("UPDATE runs SET settings = json_remove(settings, '$.asr.query_sha256')");
    folder.ok(&format!("{} --shard 1/2 --db a.db", run("deployment=a")));
    folder.ok("merge a.db mishear.db --db all.db").says("2 done");
    folder.run(&format!("{} --db all.db", run("deployment=b"))).exits(2).says("asr.query_sha256");
}
