//! Any program as an engine. It is given an argument list, and never goes through a shell.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::http::{Secrets, private_folder};
use serde_json::Value;
use shared_child::SharedChild;

use super::file::EngineFile;
use super::{program_files, program_settings};

const OUTPUT: &str = "{output}";
const STDERR_SHOWN: usize = 500;

pub struct Program {
    command: Vec<String>,
    /// What decides its results, besides the files that `command` names.
    files: Vec<String>,
    timeout: Duration,
    folder: PathBuf,
    /// The same command may do otherwise in another folder. Its path would differ between machines.
    name: String,
    role: &'static str,
}

impl Program {
    pub fn new(file: &EngineFile, command: Vec<String>, files: Vec<String>, timeout: Duration) -> Result<Self> {
        if command.is_empty() {
            return Err(Error::Input("command must list a program and its arguments".into()));
        }
        let folder = std::path::absolute(file.folder()).cannot("find", file.folder())?;
        Ok(Self { command, files, timeout, folder, name: file.name(), role: file.role() })
    }

    /// Its settings, with these of its engine's.
    pub fn settings(&self, others: &[(&str, Value)]) -> Result<Value> {
        // Read each time, since a worker outlives edits to them.
        let hashes = program_files::hashes(&self.command, &self.files, &self.folder)?;
        Ok(program_settings::of(&self.name, &self.command, others, hashes))
    }

    pub fn require_found(&self) -> Result<()> {
        let (name, role) = (&self.command[0], self.role);
        let found = cfg!(not(unix)) || program_files::locate(name, &self.folder).is_some();
        found.then_some(()).ok_or_else(|| {
            Error::Engine(format!("cannot find the {role}'s program {name:?}; install it, or give its path"))
        })
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.command[1..].iter().any(|argument| argument.contains(placeholder))
    }

    /// Runs it once, with each placeholder replaced by its value. `parse` gets its stdout, or else the file called
    /// `output` whose path replaces `{output}`, if it wrote that. A failure of either fails one take.
    pub fn run<T>(
        &self,
        stdin: &[u8],
        placeholders: &[(&str, &str)],
        output: &str,
        parse: impl FnOnce(Option<&[u8]>) -> Result<T, String>,
    ) -> Result<T> {
        let (name, scratch) =
            (&self.command[0], tempfile::tempdir().cannot("create a folder in", &std::env::temp_dir())?);
        let path = scratch.path().join(output);
        let child = self
            .start(stdin, &[&[(OUTPUT, &*path.to_string_lossy())], placeholders].concat(), scratch.path())
            .map_err(|cause| Error::Engine(format!("cannot start {name:?}: {cause}")))?;
        let read = |file: &str| fs::read(scratch.path().join(file));
        let made = self.wait(child).and_then(|status| {
            status.success().then_some(()).ok_or(status.to_string())?;
            parse(read(if self.mentions(OUTPUT) { output } else { "stdout" }).ok().as_deref())
        });
        made.map_err(|cause| {
            let last = self.last_words(&read("stderr").unwrap_or_default());
            let name = Path::new(name).file_name().unwrap_or_default();
            Error::Take(format!("{name:?} failed: {cause}; its stderr: {last:?}"))
        })
    }

    /// Its input and outputs are files, so no pipe can fill up or be held open by a grandchild.
    fn start(&self, stdin: &[u8], placeholders: &[(&str, &str)], scratch: &Path) -> io::Result<SharedChild> {
        let name = &self.command[0];
        let mut command = Command::new(if name.contains('/') { self.folder.join(name) } else { name.into() });
        for argument in &self.command[1..] {
            command.arg(placeholders.iter().fold(argument.clone(), |argument, (from, to)| argument.replace(from, to)));
        }
        fs::write(scratch.join("stdin"), stdin)?;
        // In a group of its own, Ctrl-C lets it finish the take in hand.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
            .stdin(File::open(scratch.join("stdin"))?)
            .stdout(File::create(scratch.join("stdout"))?)
            .stderr(File::create(scratch.join("stderr"))?);
        SharedChild::spawn(command.current_dir(&self.folder))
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
        if let Some(status) = child.wait_timeout(self.timeout).map_err(|cause| cause.to_string())? {
            return Ok(status);
        }
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: takes no pointer, and the group is the child's own, which has not been reaped.
        unsafe {
            libc::killpg(child.id() as libc::pid_t, libc::SIGKILL);
        }
        let _ = child.kill().and_then(|()| child.wait());
        Err(format!("it did not finish in {} s", self.timeout.as_secs()))
    }
}
