//! Drives the real binary in a folder of its own.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mishear::{Corpus, Database, Job, Outcome};
use serde_json::Value;

use crate::background::Running;
use crate::stand_ins::Engines;

pub struct Folder {
    folder: tempfile::TempDir,
    /// Whether the user's model cache, and the network, are within reach.
    models: bool,
    variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// With no models and no way to get them: a command that loads one fails.
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), models: false, variables: Vec::new() }
    }

    pub fn with_models() -> Self {
        Self { models: true, ..Self::new() }
    }

    pub fn without_models(self) -> Self {
        Self { models: false, ..self }
    }

    /// Sets an environment variable for its commands.
    pub fn env(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// A ggml file that a run can be planned with, though its tensors hold one value each.
    pub fn write_hollow_whisper(&self, name: &str, value: u32) -> &Self {
        let header = [0x6767_6d6c, 51_865, 1500, 64, 1, 1, 448, 64, 1, 1, 80, 1, 80, 201];
        let words = [&header[..], &[0; 80 * 201 + 1], &[1, 0, 0, 1, value].repeat(11 + 15 + 24)].concat();
        self.write(name, Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)))
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write_wav(&self, name: &str, rate: u32, samples: &[i16]) {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut writer = hound::WavWriter::create(self.path(name), spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mishear"));
        command
            .args(line.split(' '))
            .current_dir(&self.folder)
            .env_remove("ORT_DYLIB_PATH")
            .envs(self.variables.clone())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if !self.models {
            command.env("MISHEAR_HOME", self.path("home")).env("HF_HUB_OFFLINE", "1");
        }
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.pipe("", line)
    }

    pub fn pipe(&self, stdin: &str, line: &str) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Output {
        self.run(line).exits(0)
    }

    pub fn start(&self, line: &str) -> Running {
        Running::new(self.command(line))
    }

    /// The names of the clips and the recipes beside a database.
    pub fn audio(&self, db: &str) -> BTreeSet<String> {
        let (mut names, mut folders) = (BTreeSet::new(), vec![self.path(&format!("{db}.audio"))]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match path.file_name().unwrap().to_str().unwrap() {
                    // A killed process may leave a draft.
                    name if name == "locks" || name.starts_with('.') => {}
                    _ if path.is_dir() => folders.push(path),
                    name => drop(names.insert(name.into())),
                }
            }
        }
        names
    }

    /// Runs a job through the library on this folder's `mishear.db`.
    pub fn job(&self, corpus: &str, configure: impl FnOnce(Job) -> Job) -> mishear::Result<Outcome> {
        let job = configure(Job::new(Corpus::read(self.path(corpus))?));
        self.database(async |database| job.run(database).await)
    }

    /// Saves a corpus and runs it to the end with the stand-in engines.
    #[track_caller]
    pub fn with_run(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        assert_eq!(folder.job(name, |job| Engines::default().install(job)).unwrap().pending, 0);
        folder
    }

    pub fn database<T>(&self, work: impl AsyncFnOnce(&Database) -> mishear::Result<T>) -> mishear::Result<T> {
        block_on(async {
            let database = Database::open(self.path("mishear.db")).await?;
            let result = work(&database).await;
            database.close().await;
            result
        })
    }

    /// Runs SQL on `mishear.db` as another program would, and returns the first column.
    pub fn sql(&self, sql: &'static str) -> Vec<String> {
        use rusqlite::fallible_iterator::FallibleIterator;
        let connection = rusqlite::Connection::open(self.path("mishear.db")).unwrap();
        let (mut statements, mut column) = (rusqlite::Batch::new(&connection, sql), Vec::new());
        while let Some(mut statement) = statements.next().unwrap() {
            column.extend(statement.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap));
        }
        column
    }
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text:?} is not in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{text:?} is not in stdout:\n{}", self.stdout);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        json_lines(&self.stdout)
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Runs a script that installs into the project's one Python environment, which two cannot do at once.
pub fn python_output(script: &mut Command) -> String {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let output = TURN.lock().map(|_turn| script.output()).unwrap().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Default::default()
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

pub fn wav_samples(path: &Path) -> Vec<i16> {
    hound::WavReader::open(path).unwrap().samples().map(Result::unwrap).collect()
}

/// A file of the reference data, which is not part of the project: see docs/development.md.
pub fn reference_data(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("MISHEAR_TEST_DATA").expect("MISHEAR_TEST_DATA is not set")).join(name)
}
