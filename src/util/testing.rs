//! What the unit tests share.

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
