//! What `--dry-run` counts, and where it says that its rates are from.

use mishear::{Corpus, Estimate, Job};

use crate::harness::{Folder, block_on};
use crate::stand_ins::Engines;

/// Rows of two clauses: one of their own, and one of ten.
fn estimate(rows: usize, configure: impl FnOnce(Job) -> Job) -> Estimate {
    let name = |number: usize| char::from_u32(0x4E00 + number as u32).unwrap();
    let texts = (0..rows).map(|row| format!("前面是{}店，後面是{}行", name(row), name(row % 10)));
    let job = Job::new(Corpus::from_texts("a", texts.chain(["。".into()])).unwrap()).jobs(1);
    block_on(configure(Engines::default().install(job)).estimate(Folder::new().path("a.db"))).unwrap()
}

#[test]
fn a_sample_stands_for_a_large_corpus_and_still_finds_its_repeats_and_unreadable_rows() {
    let (small, large) = (estimate(1000, |job| job), estimate(10_000, |job| job));
    assert!(small.sampled.is_none() && (1800..2200).contains(&large.sampled.unwrap()));
    assert_eq!((small.to_synthesise, large.to_synthesise, large.failing.len()), (1000, 10_000, 1));
    for ratio in [large.time.div_duration_f64(small.time), large.disk_bytes as f64 / small.disk_bytes as f64] {
        assert!((9.8..10.2).contains(&ratio), "{ratio}");
    }
    assert_eq!(estimate(10_000, |job| job.reuse_clauses(true)).to_synthesise, 10_010);
    assert!(large.rates.iter().all(|rate| rate.ends_with("only the built-in models are tried out")), "{large:?}");
}

#[test]
fn more_jobs_than_cores_are_reported_apart() {
    let estimate = estimate(1000, |job| job.jobs(1000));
    assert_eq!((estimate.jobs, estimate.cores), (1000, std::thread::available_parallelism().unwrap().get()));
    let gain = estimate.time.div_duration_f64(estimate.time_with_all_cores);
    assert!((gain * estimate.cores as f64 - 1000.0).abs() < 0.01, "{gain}");
}

#[test]
fn the_models_are_timed_once_they_are_downloaded_and_nothing_is_stored() {
    let folder = Folder::with_models();
    folder.write("a.txt", (1..=50).map(|n| format!("{n}號\n")).collect::<String>()).write("b.txt", "好\n");
    folder.ok("run b.txt --preset fast --db b.db");
    let output = folder.ok("run a.txt --preset fast --dry-run --device cpu --jobs 2");
    output.prints("speech: timed here on cpu, on 8 of").prints("recognition: timed here on cpu, on 8 of");
    assert!(!folder.path("mishear.db").exists() && !folder.path("mishear.db.audio").exists());
    folder.ok("run a.txt --dry-run --limit 5").prints("the job is too small to need a trial");
    folder.without_models().ok("run a.txt --dry-run").prints("not timed, because the models are not downloaded yet");
}
