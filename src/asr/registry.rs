//! Recognisers that TOML files describe, and the backends that such a file can name.

use std::path::Path;
use std::sync::{Arc, Mutex};

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;

use super::options::RecogniserOptions;
use super::recogniser::Asr;
use super::{command, openai, whisper};
use crate::engine::EngineFile;

/// Makes a recogniser from its file. It loads no model and calls no service.
pub type Backend = fn(EngineFile, &RecogniserOptions) -> Result<Arc<dyn Asr>>;

const BUILT_IN: &[(&str, Backend)] =
    &[("whisper", whisper::from_file), ("openai", openai::from_file), ("command", command::from_file)];

static ADDED: Mutex<Vec<(&str, Backend)>> = Mutex::new(Vec::new());

/// The names that a recogniser's file can give as its `backend`.
pub fn backends() -> Vec<&'static str> {
    all().into_iter().map(|(name, _)| name).collect()
}

fn all() -> Vec<(&'static str, Backend)> {
    [BUILT_IN, &lock(&ADDED)].concat()
}

/// Lets files name this backend, for the rest of this process.
pub fn register(name: &'static str, backend: Backend) -> Result<()> {
    let mut added = lock(&ADDED);
    if BUILT_IN.iter().chain(&*added).any(|(other, _)| *other == name) {
        return Err(Error::Input(message!("there is a recogniser backend {name:?} already")));
    }
    added.push((name, backend));
    Ok(())
}

/// A named recogniser, from its TOML file. Give its [`asr`](Self::asr) to [`Job::shared_asr`](crate::Job::shared_asr).
#[derive(Clone)]
pub struct Recogniser {
    name: String,
    asr: Arc<dyn Asr>,
}

impl Recogniser {
    /// Reads the file. Loads no model.
    pub fn read(path: impl AsRef<Path>, options: &RecogniserOptions) -> Result<Self> {
        let file = EngineFile::read(path.as_ref(), "recogniser", "read the recogniser file")?;
        Ok(Self { asr: file.make(&all(), |make, file| make(file, options))?, name: file.name() })
    }

    /// Its file's `name`, or else that file's name without `.toml`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What transcribes. All its copies share one model.
    pub fn asr(&self) -> Arc<dyn Asr> {
        Arc::clone(&self.asr)
    }
}
