//! `mishear doctor`

use std::path::Path;

use anyhow::Result;
use indicatif::HumanBytes;

use super::{Exit, reading, terminal};
use crate::asr::whisper::{Build, DEFAULT_MODEL};
use crate::models::Cache;
use crate::report::{counted, printable};
use crate::{Asr, Database, Norm, Score, Voice, Whisper};

/// Downloads and loads nothing. Exits 1 if a run would not start, or if something stored is damaged.
pub async fn run(db: &Path) -> Result<Exit> {
    let build = Build::describe();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let kernels = match build.fast_kernels {
        true => "on (GGML_LLAMAFILE)",
        false => "off, so Whisper is slower on the CPU; install again with GGML_LLAMAFILE=ON set",
    };
    let gpu = match (build.gpu_features.join(", "), Build::gpu()) {
        (_, Some(gpu)) => format!("{} ({})", gpu.description, gpu.backend),
        (features, None) if features.is_empty() => "none: built without the cuda, vulkan and metal features".into(),
        (features, None) => format!("none found, though built with {features}"),
    };
    let checks = [
        ("mishear", Ok(env!("CARGO_PKG_VERSION").into())),
        ("whisper.cpp", Ok(build.version)),
        ("fast kernels", Ok(kernels.into())),
        ("cores", Ok(cores.to_string())),
        ("GPU", Ok(gpu)),
        ("OpenCC", opencc()),
        ("model cache", cache()),
        ("Whisper", model(DEFAULT_MODEL, Whisper::default().bytes_to_download())),
        ("Kokoro", model("Kokoro-82M v1.0", Voice::find(Voice::DEFAULT)?.tts.bytes_to_download())),
        ("database", database(db).await),
    ];
    for (label, finding) in &checks {
        let finding = finding.as_ref().map_or_else(|error| format!("PROBLEM: {error:#}"), String::clone);
        terminal::print(format_args!("{label:<13} {finding}\n"))?;
    }
    Ok(if checks.iter().all(|(_, finding)| finding.is_ok()) { Exit::Done } else { Exit::SomeFailed })
}

fn opencc() -> Result<String> {
    anyhow::ensure!(Score::of("麵", "面", Norm::Standard)?.errors == 0, "it does not fold 麵 to 面");
    Ok("works, with the built-in dictionaries".into())
}

fn cache() -> Result<String> {
    let Cache { folder, hub } = Cache::from_env()?;
    let source = if hub.offline { "offline".into() } else { format!("downloads from {}", hub.origin()) };
    Ok(format!("{} ({source})", folder.display()))
}

fn model(name: &str, missing_bytes: u64) -> Result<String> {
    if missing_bytes == 0 {
        return Ok(format!("{name}: downloaded"));
    }
    anyhow::ensure!(!Cache::from_env()?.hub.offline, "{name} is not downloaded, and HF_HUB_OFFLINE is set");
    Ok(format!("{name}: {} to download on first use", HumanBytes(missing_bytes)))
}

async fn database(path: &Path) -> Result<String> {
    if !path.exists() {
        return Ok(format!("{}: not made yet", path.display()));
    }
    let check = async |database: &Database| {
        let (health, path) = (database.verify().await?, path.display());
        if let Some(first) = health.damage.first() {
            anyhow::bail!(
                "{path} is damaged; restore a copy, or try sqlite3's .recover. SQLite says: {}",
                printable(first)
            );
        }
        let clips = counted(health.clips, "audio file");
        if let Some(first) = health.bad_clips.first() {
            let (bad, first) = (health.bad_clips.len(), first.display());
            anyhow::bail!(
                "{path} is whole, but {bad} of {clips} cannot be used, such as {first}. No transcript is lost"
            );
        }
        Ok(format!("{path}: whole, with {} and {clips}", counted(database.runs().await?.len(), "run")))
    };
    reading(path, check).await
}
