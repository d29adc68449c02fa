//! The built-in voices through ONNX Runtime: for real on its CPU provider, and up to the refusal on a stand-in GPU.

use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{Folder, python_output, wav_samples};
use crate::postgres::Postgres;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

static LIBRARY: LazyLock<String> =
    LazyLock::new(|| python_output(&mut Command::new(format!("{ROOT}/scripts/onnxruntime"))).trim().into());

fn dot(a: &[i16], b: &[i16]) -> f64 {
    a.iter().zip(b).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum()
}

#[test]
fn the_sample_corpus_is_nearly_the_speech_that_the_built_in_engine_gives() {
    let folder = Folder::with_models().env("ORT_DYLIB_PATH", &LIBRARY);
    folder.write("a.csv", include_str!("../../corpora/sample.csv"));
    folder.ok("run a.csv --name ours --device cpu");
    folder.ok("run a.csv --name onnx --device cpu --speech-device onnx-cpu");
    let [ours, onnx] =
        ["ours", "onnx"].map(|run| folder.ok(&format!("audit {run} --json")).json()["corpus_cer"].as_f64().unwrap());
    assert!(ours < 0.2 && (ours - onnx).abs() <= 0.02, "{ours} and {onnx}");

    let clips = |sql| {
        Vec::from_iter(folder.sql(sql).iter().map(|clip| wav_samples(&folder.path("mishear.db.audio").join(clip))))
    };
    let (ours, onnx) =
        (clips("SELECT audio FROM pairs WHERE run = 'ours'"), clips("SELECT audio FROM pairs WHERE run = 'onnx'"));
    assert_eq!((ours.len(), onnx.len()), (8, 8));
    for (a, b) in ours.iter().zip(&onnx) {
        assert!(a != b && a.len() == b.len(), "each run makes its own clip, of the same length");
        let correlation = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
        let amplitude_ratio = (dot(a, a) / dot(b, b)).sqrt();
        assert!(correlation > 0.99 && (0.97..1.03).contains(&amplitude_ratio), "{correlation}, {amplitude_ratio}");
    }
}

#[test]
fn a_speakers_pace_pauses_and_pitch_are_those_that_the_built_in_engine_gives() {
    let folder = Folder::with_models().env("ORT_DYLIB_PATH", &LIBRARY);
    folder
        .write("a.txt", "前面是銀行，後面是書店\n")
        .write("slow.toml", "pace = 0.8\nunevenness = 0.2\npause = 0.4\npitch_range = 0.5");
    for device in ["cpu", "onnx-cpu"] {
        folder.ok(&format!("run a.txt --name {device} --speakers slow.toml --trim-encoder --speech-device {device}"));
    }
    let clips = folder.sql("SELECT audio FROM pairs");
    let [a, b] = [0, 1].map(|run| wav_samples(&folder.path("mishear.db.audio").join(&clips[run])));
    let correlation = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
    assert!(a != b && a.len() == b.len() && correlation > 0.99, "{correlation}");
}

#[test]
fn a_run_keeps_its_speech_device_when_it_is_resumed_or_left_to_a_worker() {
    let folder = Folder::with_models().env("ORT_DYLIB_PATH", &LIBRARY);
    folder.write("a.txt", "銀行\n書店\n");
    folder.ok("run a.txt --trim-encoder --speech-device onnx-cpu --limit 1");
    folder.run("run a.txt --trim-encoder --speech-device cpu").exits(2).says("onnxruntime");
    folder.ok("run a.txt --trim-encoder").says("2 done");

    let server = Postgres::start();
    let worker = folder.start(&format!("worker --jobs 1 --queue {}", server.url)).after("waiting");
    folder.ok(&format!("run a.txt --trim-encoder --speech-device onnx-cpu --db queued.db --queue {}", server.url));
    drop(worker);
    assert_eq!(folder.audio("queued.db"), folder.audio("mishear.db"));
}

#[test]
fn a_library_that_cannot_be_used_is_named_and_never_passed_over_in_silence() {
    for (path, cause) in
        [("", "is not set"), ("absent.so", "names absent.so"), ("a.txt", "names a.txt, which cannot be")]
    {
        let folder = Folder::new().env("ORT_DYLIB_PATH", path);
        folder.write("a.txt", "銀行\n");
        for device in ["gpu", "onnx-cpu"] {
            folder.run(&format!("run a.txt --speech-device {device}")).exits(2).says(cause);
        }
        folder.run("doctor").prints(&format!("speech        on the CPU, because ORT_DYLIB_PATH {cause}"));
        let warns = folder.ok("run a.txt --dry-run").stderr.contains("the built-in voices will speak on the CPU");
        assert_eq!(warns, !path.is_empty());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_gpu_that_is_absent_or_full_or_that_the_library_cannot_use_is_refused() {
    let driver = tempfile::tempdir().unwrap();
    let source = format!("{ROOT}/tests/fixtures/cuda_driver.c");
    let mut compiler = Command::new("cc");
    assert!(
        compiler
            .args(["-shared", "-fPIC", "-o", "libcuda.so.1", &source])
            .current_dir(&driver)
            .status()
            .unwrap()
            .success()
    );
    for (device, free_bytes, cause) in [
        ("gpu:2", "80000000000", "there is no GPU 2: NVIDIA's driver has 2"),
        (
            "gpu:1",
            "1073741824",
            "Kokoro does not fit: GPU 1 (Card 101, cuda) has 1.00 GiB free, and 4.50 GiB is needed",
        ),
        ("gpu:0,1", "80000000000", "has no CUDA; use onnxruntime-gpu"),
    ] {
        let folder = Folder::new().env("ORT_DYLIB_PATH", &LIBRARY).env("STAND_IN_FREE_BYTES", free_bytes);
        let folder = folder.env("LD_LIBRARY_PATH", driver.path().to_str().unwrap());
        folder.write("a.txt", "銀行\n").run(&format!("run a.txt --speech-device {device}")).exits(2).says(cause);
    }
}
