//! Checking this build, the models, a database and its audio.

use std::path::Path;

use indicatif::HumanBytes;
use mishear_base::Message;
use mishear_base::error::{Error, Result};
use mishear_base::models::Cache;
use mishear_base::threads::cores;
use mishear_report::{counted, printable};
use mishear_text::score::{Norm, Score};
use mishear_whisper::{Gpu, has_fast_kernels, whisper_cpp_version, why_no_gpu};

use crate::asr::{Asr, Whisper};
use crate::build_info;
use crate::store::Database;
use crate::tts::Voice;

/// One thing that [`diagnose`] looked at.
#[derive(Debug)]
#[non_exhaustive]
pub struct Check {
    /// What it is, such as `GPU`.
    pub subject: &'static str,
    /// What was found. An error means that a run would not start, or that something stored is damaged.
    pub finding: Result<String>,
    /// Why something better could not be had, with any advice on getting it.
    pub because: Option<Message>,
}

/// Checks this build, the models, and the database at this path with all its audio. Downloads nothing, and loads no model.
pub async fn diagnose(database: impl AsRef<Path>) -> Vec<Check> {
    let kernels = if has_fast_kernels() {
        "on"
    } else {
        "off, so Whisper is slower: they are switched off, or this CPU has no AVX2 or NEON"
    };
    let gpus = Gpu::all();
    let free = |gpu: &Gpu| format!("{gpu} with {} free", HumanBytes(gpu.free_memory()));
    let (listed, recognition) = match gpus.first() {
        Some(first) => (gpus.iter().map(free).collect::<Vec<_>>().join("; "), Ok(first.to_string())),
        None => ("none for Whisper".into(), Err(Message::of(why_no_gpu()))),
    };
    let speech = mishear_kokoro::first_gpu().map_err(Message::of);
    let kokoro = Voice::find(Voice::DEFAULT).and_then(|voice| model("Kokoro-82M v1.0", voice.tts.bytes_to_download()));
    let check = |subject, finding| Check { subject, finding, because: None };
    let place = |subject, gpu: Result<String, Message>| match gpu {
        Ok(gpu) => check(subject, Ok(format!("on {gpu}"))),
        Err(cause) => Check { because: Some(cause), ..check(subject, Ok("on the CPU".into())) },
    };
    vec![
        check("mishear", Ok(build_info::version().into())),
        check("whisper.cpp", Ok(whisper_cpp_version())),
        check("fast kernels", Ok(kernels.into())),
        check("cores", Ok(cores().to_string())),
        check("GPU", Ok(listed)),
        place("recognition", recognition),
        place("speech", speech),
        check("OpenCC", opencc()),
        check("model cache", cache()),
        check("Whisper", model(Whisper::DEFAULT_MODEL, Whisper::default().bytes_to_download())),
        check("Kokoro", kokoro),
        check("database", stored(database.as_ref()).await),
    ]
}

fn opencc() -> Result<String> {
    match Score::of("麵", "面", Norm::Standard)?.errors {
        0 => Ok("works, with the built-in dictionaries".into()),
        _ => Err(Error::Engine("it does not fold 麵 to 面".into())),
    }
}

fn cache() -> Result<String> {
    let Cache { folder, hub } = Cache::from_env()?;
    let source = if hub.offline { "offline".into() } else { format!("downloads from {}", hub.origin()) };
    Ok(format!("{} ({source})", folder.display()))
}

fn model(name: &str, missing_bytes: u64) -> Result<String> {
    if missing_bytes == 0 {
        Ok(format!("{name}: downloaded"))
    } else if Cache::from_env()?.hub.offline {
        Err(Error::Engine(format!("{name} is not downloaded, and HF_HUB_OFFLINE is set")))
    } else {
        Ok(format!("{name}: {} to download on first use", HumanBytes(missing_bytes)))
    }
}

async fn stored(path: &Path) -> Result<String> {
    let Some(database) = Database::open_if_made(path).await? else {
        return Ok(format!("{}: not made yet", path.display()));
    };
    let work = async {
        let snapshot = database.snapshot().await?;
        let finding = verify(&snapshot).await;
        snapshot.closing(finding).await
    };
    let finding = work.await;
    database.closing(finding).await
}

async fn verify(database: &Database) -> Result<String> {
    let (health, path) = (database.verify().await?, database.path().display());
    let clips = counted(health.clips, "audio file");
    let problem = if let Some(first) = health.damage.first() {
        format!("{path} is damaged; restore a copy, or try sqlite3's .recover. SQLite says: {}", printable(first))
    } else if let Some(first) = health.bad_clips.first() {
        let (bad, first) = (health.bad_clips.len(), first.display());
        format!("{path} is whole, but {bad} of {clips} cannot be used, such as {first}. No transcript is lost")
    } else {
        return Ok(format!("{path}: whole, with {} and {clips}", counted(database.stored_runs().await?.len(), "run")));
    };
    Err(Error::Database(problem.into()))
}
