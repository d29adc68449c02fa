//! `belief bearing`, on sums of tones whose delays are worked out here.

use std::f64::consts::TAU;

use serde_json::Value;

use crate::harness::Folder;

/// Right and forward, in metres.
pub const ARIA: [[f64; 2]; 7] =
    [[0.05, 0.0], [-0.005, 0.0], [-0.05, 0.0], [-0.07, 0.0], [0.07, 0.0], [-0.07, -0.1], [0.07, -0.1]];

/// A quarter of a second from each angle, or of each microphone's own faint noise.
pub fn write_wav(folder: &Folder, name: &str, rate: u32, microphones: &[[f64; 2]], angles: &[Option<f64>]) {
    let (channels, sample_format) = (microphones.len() as u16, hound::SampleFormat::Int);
    let spec = hound::WavSpec { channels, sample_rate: rate, bits_per_sample: 16, sample_format };
    let (mut writer, mut state) = (hound::WavWriter::create(folder.path(name), spec).unwrap(), 1_u64);
    for (index, angle) in angles.iter().flat_map(|angle| std::iter::repeat_n(angle, rate as usize / 4)).enumerate() {
        for [right, forward] in microphones {
            let voice = angle.map_or(0.0, |angle| {
                let time = index as f64 / f64::from(rate)
                    + (right * angle.to_radians().sin() + forward * angle.to_radians().cos()) / 343.0;
                (2..20).map(f64::from).map(|harmonic| (TAU * 187.0 * harmonic * time + harmonic * harmonic).sin()).sum()
            });
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            writer.write_sample((1000.0 * voice) as i16 + (state >> 58) as i16 - 32).unwrap();
        }
    }
    writer.finalize().unwrap();
}

#[track_caller]
fn assert_near(found: &Value, expected: Option<f64>) {
    let error =
        found.as_f64().zip(expected).map(|(found, expected)| ((found - expected + 540.0) % 360.0 - 180.0).abs());
    assert!(error.map_or(found.is_null() && expected.is_none(), |error| error <= 2.0), "{found}, not {expected:?}");
}

#[test]
fn a_voice_is_found_all_round_the_head_at_any_rate_and_noise_is_not() {
    let (folder, angles) =
        (Folder::new(), [Some(0.0), Some(40.0), None, Some(135.0), Some(180.0), Some(-100.0), Some(-15.0)]);
    for rate in [8000, 16_000, 44_100] {
        write_wav(&folder, "a.wav", rate, &ARIA, &angles);
        let lines = folder.ok("belief bearing a.wav --array aria").json_lines();
        assert!(
            lines.iter().map(|line| line["time"].as_f64().unwrap()).eq((0..7).map(|quarter| f64::from(quarter) / 4.0))
        );
        lines.iter().zip(angles).for_each(|(line, angle)| assert_near(&line["angle"], angle));
        assert!(lines[2]["energy"].as_f64() < Some(0.001) && lines[1]["energy"].as_f64() > Some(0.05));
    }
}

#[test]
fn two_microphones_say_that_front_and_back_are_alike() {
    let folder = Folder::new();
    // The first channel is the right one.
    write_wav(&folder, "a.wav", 16_000, &[[0.1, 0.0], [-0.1, 0.0]], &[Some(150.0), None]);
    for array in ["right,up,forward\n0.1,0,0 # first\n-0.1 0 0", "[[0.1, 0, 0], [-0.1, 0, 0]]"] {
        let lines = folder.write("m", array).ok("belief bearing a.wav --array m").says("front and back").json_lines();
        assert_near(&lines[0]["angle"], Some(30.0));
        assert_near(&lines[0]["mirror_angle"], Some(150.0));
        assert_near(&lines[1]["angle"], None);
        // 0.2 m times the sine of 30 degrees, at 343 m/s.
        assert!((lines[0]["time_difference_ms"].as_f64().unwrap() - 0.2915).abs() < 0.02);
        assert!(
            lines[0]["level_difference_db"].as_f64().unwrap().abs() < 0.1 && lines[1]["front_back_ambiguous"] == true
        );
    }
}

#[test]
fn what_would_give_a_wrong_bearing_is_refused_and_costs_only_its_own_file() {
    let folder = Folder::new();
    write_wav(&folder, "seven.wav", 16_000, &ARIA, &[Some(10.0)]);
    write_wav(&folder, "two.wav", 16_000, &ARIA[..2], &[Some(10.0)]);
    folder
        .run("belief bearing two.wav")
        .exits(2)
        .says("two.wav: it has 2 channels, and the array aria has 7 microphones");
    let lines = folder.run("belief bearing two.wav seven.wav").exits(1).says("two.wav").json_lines();
    assert_eq!((lines.len(), &lines[0]["file"]), (1, &"seven.wav".into()));

    let arrays = [
        ("-7 0 0\n7 0 0", "in metres"),
        ("0 0 0\n0 0.1 0", "one above another"),
        ("0 0 0\n1 2", "line 2"),
        ("0 0 0", "has 1"),
        ("0 0 0\rNaN 0 0", "microphone 2"),
    ];
    for (array, cause) in arrays {
        folder.write("m", array).run("belief bearing two.wav --array m").exits(2).says(cause);
    }
    let spec = hound::WavReader::open(folder.path("seven.wav")).unwrap().spec();
    type Sample = fn(usize) -> usize;
    let files: [(Sample, _); 3] =
        [(|_| 0, "null"), (|n| n / 7 % 99, "copies of one"), (|n| n % 99 * usize::from(n % 7 != 4), "channel 5")];
    for (sample, expected) in files {
        let mut writer = hound::WavWriter::create(folder.path("a.wav"), spec).unwrap();
        (0..7 * 4000).for_each(|n| writer.write_sample(sample(n) as i16).unwrap());
        writer.finalize().unwrap();
        let output = folder.run("belief bearing a.wav");
        if expected == "null" {
            output.exits(0).prints("\"angle\":null")
        } else {
            output.exits(2).says(expected)
        };
    }
}
