//! What the unit tests share.
#![allow(clippy::unwrap_used, reason = "only tests call it")]

use std::f32::consts::TAU;

use proptest::test_runner::{Config, RngSeed};

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x5eed), failure_persistence: None, ..Config::default() }
}

/// A sine wave at half of full scale.
pub fn tone(hertz: f32, rate: u32, samples: usize) -> Vec<f32> {
    let turns = |n: usize| (n as f64 * f64::from(hertz) / f64::from(rate)).fract() as f32;
    (0..samples).map(|n| 0.5 * (TAU * turns(n)).sin()).collect()
}

/// A file of the reference data, which is not part of the project: see docs/development.md.
pub fn reference_data(name: &str) -> std::path::PathBuf {
    std::path::Path::new(&std::env::var_os("MISHEAR_TEST_DATA").expect("MISHEAR_TEST_DATA is not set")).join(name)
}

/// Runs the current test again in a process of its own, and gives its output. `None` in that process.
pub fn in_own_process() -> Option<std::process::Output> {
    const MARK: &str = "MISHEAR_TEST_IN_OWN_PROCESS";
    std::env::var_os(MARK).is_none().then(|| {
        let arguments = ["--exact", "--include-ignored", std::thread::current().name().unwrap()].map(String::from);
        std::process::Command::new(std::env::current_exe().unwrap()).args(arguments).env(MARK, "1").output().unwrap()
    })
}

/// As [`in_own_process`], for a test that must pass there. False in that process.
pub fn passes_in_own_process() -> bool {
    let Some(output) = in_own_process() else { return false };
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}{stderr}");
    true
}
