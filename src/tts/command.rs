//! Any program as a voice. It is given an argument list, and never goes through a shell.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use mishear_audio::{self as audio, Audio};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::http::{Secrets, private_folder};
use serde::Deserialize;
use serde_json::{Value, json};
use shared_child::SharedChild;

use super::command_files;
use super::spoken::Spoken;
use super::synthesiser::{Tts, VOICE_FILES, options};

const OUTPUT: &str = "{output}";
const TEXT: &str = "{text}";
const STDERR_SHOWN: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Program {
    command: Vec<String>,
    timeout: Option<NonZero<u32>>,
    pcm_rate: Option<u32>,
    /// What decides the sound, besides the files that `command` names.
    #[serde(default)]
    files: Vec<String>,
    #[serde(skip)]
    folder: PathBuf,
    /// The same command may sound otherwise in another folder. Its path would differ between machines.
    #[serde(skip)]
    name: String,
}

pub(super) fn from_file(settings: toml::Table, folder: &Path, name: &str) -> Result<Arc<dyn Tts>, String> {
    let folder = std::path::absolute(folder).map_err(|cause| cause.to_string())?;
    let program = Program { folder, name: name.into(), ..options(settings)? };
    if program.command.is_empty() {
        return Err("command must list a program and its arguments".into());
    }
    Ok(Arc::new(program))
}

impl Program {
    /// Its input and outputs are files, so no pipe can fill up or be held open by a grandchild.
    fn start(&self, text: &str, scratch: &Path) -> io::Result<SharedChild> {
        let name = &self.command[0];
        let mut command = Command::new(if name.contains('/') { self.folder.join(name) } else { name.into() });
        // The space keeps a text from passing for an option.
        let argument = format!("{}{}", if text.starts_with('-') { " " } else { "" }, text.replace('\0', " "));
        let output = scratch.join("audio.wav");
        command.args(
            self.command[1..]
                .iter()
                .map(|each| each.replace(OUTPUT, &output.to_string_lossy()).replace(TEXT, &argument)),
        );
        fs::write(scratch.join("stdin"), if self.mentions(TEXT) { String::new() } else { format!("{text}\n") })?;
        // In a group of its own, Ctrl-C lets it finish the take in hand.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
            .stdin(File::open(scratch.join("stdin"))?)
            .stdout(File::create(scratch.join("stdout"))?)
            .stderr(File::create(scratch.join("stderr"))?);
        SharedChild::spawn(command.current_dir(&self.folder))
    }

    fn mentions(&self, placeholder: &str) -> bool {
        self.command[1..].iter().any(|argument| argument.contains(placeholder))
    }

    /// The end of its stderr, which a run stores and its page shows. So it is without the command's keys and folders.
    fn last_words(&self, stderr: &[u8]) -> String {
        // More is searched than is shown, so that the cut cannot fall within a key.
        let last = String::from_utf8_lossy(&stderr[stderr.len().saturating_sub(10 * STDERR_SHOWN)..]);
        let mut last = Secrets::of_command(&self.command[1..], &self.folder).hidden_in(&last, usize::MAX);
        let paths =
            self.command.iter().flat_map(|argument| argument.rsplit('=').next()).map(|path| self.folder.join(path));
        let mut folders = Vec::from_iter(paths.filter(|path| path.exists()).filter_map(private_folder));
        folders.extend(private_folder(self.folder.join(&self.name)));
        folders.sort_by_key(|folder| Reverse(folder.len()));
        folders.iter().for_each(|folder| last = last.replace(folder, ""));
        last[last.ceil_char_boundary(last.len().saturating_sub(STDERR_SHOWN))..].trim().into()
    }

    fn wait(&self, child: SharedChild) -> Result<ExitStatus, String> {
        let limit = self.timeout.map_or(120, NonZero::get);
        if let Some(status) =
            child.wait_timeout(Duration::from_secs(limit.into())).map_err(|cause| cause.to_string())?
        {
            return Ok(status);
        }
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: takes no pointer, and the group is the child's own, which has not been reaped.
        unsafe {
            libc::killpg(child.id() as libc::pid_t, libc::SIGKILL);
        }
        let _ = child.kill().and_then(|()| child.wait());
        Err(format!("it did not finish in {limit} s"))
    }
}

impl Tts for Program {
    fn settings(&self) -> Result<Value> {
        let mut settings =
            json!({ "backend": "command", "name": self.name, "command": self.command, "pcm_rate": self.pcm_rate });
        // Read each time, since a worker outlives edits to them.
        let hashes = command_files::hashes(&self.command, &self.files, &self.folder)?;
        if !hashes.is_empty() {
            settings[VOICE_FILES] = json!(hashes);
        }
        Ok(settings)
    }

    fn prepare(&self, text: &str) -> Result<Spoken> {
        Ok(Spoken::by_another_program(text))
    }

    fn load(&self) -> Result<()> {
        let name = &self.command[0];
        let found = cfg!(not(unix)) || command_files::locate(name, &self.folder).is_some();
        found.then_some(()).ok_or_else(|| {
            Error::Engine(format!("cannot find the voice's program {name:?}; install it, or give its path"))
        })
    }

    fn speak(&self, text: &str) -> Result<Audio> {
        let (name, scratch) =
            (&self.command[0], tempfile::tempdir().cannot("create a folder in", &std::env::temp_dir())?);
        let child = self
            .start(text, scratch.path())
            .map_err(|cause| Error::Engine(format!("cannot start {name:?}: {cause}")))?;
        let read = |file: &str| fs::read(scratch.path().join(file)).unwrap_or_default();
        let audio = self.wait(child).and_then(|status| {
            let bytes = status
                .success()
                .then(|| read(if self.mentions(OUTPUT) { "audio.wav" } else { "stdout" }))
                .ok_or(status.to_string())?;
            audio::decode_or_raw(&bytes, self.pcm_rate).map_err(|cause| cause.to_string())
        });
        audio.map_err(|cause| {
            let (name, last) = (Path::new(name).file_name().unwrap_or_default(), self.last_words(&read("stderr")));
            Error::Take(format!("{name:?} failed: {cause}; its stderr: {last:?}"))
        })
    }
}
