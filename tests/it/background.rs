//! The binary running beside a test.

use std::fs;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::harness::Output;

/// Killed when it is dropped.
pub struct Running {
    child: Child,
    stderr: tempfile::NamedTempFile,
}

impl Running {
    pub fn new(mut command: Command) -> Self {
        // Under `nohup` it would inherit an ignored SIGHUP, and keep it so.
        // SAFETY: `signal` may be called between a fork and an exec.
        #[cfg(unix)]
        #[allow(unsafe_code)]
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        let stderr = tempfile::NamedTempFile::new().unwrap();
        Self { child: command.stderr(stderr.reopen().unwrap()).spawn().unwrap(), stderr }
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.stderr.path()).unwrap()).into()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Waits until its stderr holds `text`.
    #[track_caller]
    pub fn after(mut self, text: &str) -> Self {
        wait_until(|| self.has_ended() || self.stderr().contains(text));
        assert!(self.stderr().contains(text), "it never said {text:?}:\n{}", self.stderr());
        self
    }

    pub fn send(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends the signal, and waits for the end.
    #[track_caller]
    pub fn signal(self, signal: &str) -> Output {
        self.send(signal);
        self.end()
    }

    #[track_caller]
    pub fn end(mut self) -> Output {
        assert!(wait_until(|| self.has_ended()), "it never ended:\n{}", self.stderr());
        Output { code: self.child.wait().unwrap().code(), stdout: String::new(), stderr: self.stderr() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Returns false when it has waited so long that something must hang.
pub fn wait_until(mut done: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !done() {
        if start.elapsed() > Duration::from_secs(400) {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}
