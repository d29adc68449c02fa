//! Ctrl-C, SIGTERM and SIGHUP.
#![allow(unsafe_code)]

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{Notify, mpsc};

use super::exit::Exit;

/// Starts listening. The future completes at the first signal.
///
/// Until it is first polled there is nothing to save, and a signal ends the process at once. So does
/// a second signal. Every write is atomic, so neither damages anything.
pub fn stop_request() -> io::Result<impl Future<Output = ()>> {
    let mut signals = listen()?;
    let shared = Arc::new((AtomicBool::new(false), Notify::new()));
    let listener = Arc::clone(&shared);
    tokio::spawn(async move {
        let (working, stop) = &*listener;
        signals.recv().await;
        if working.load(Ordering::SeqCst) {
            tracing::info!("stopping after the takes in hand; interrupt again to quit now");
            stop.notify_one();
            signals.recv().await;
        }
        tracing::info!("interrupted; the same command resumes");
        // SAFETY: takes no pointer. Unlike `exit`, it runs no C++ destructors under busy threads.
        unsafe { libc::_exit(Exit::Interrupted as i32) }
    });
    Ok(async move {
        shared.0.store(true, Ordering::SeqCst);
        shared.1.notified().await;
    })
}

#[cfg(unix)]
fn listen() -> io::Result<mpsc::Receiver<()>> {
    use tokio::signal::unix::{SignalKind, signal};

    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    let under_nohup = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    let (sender, receiver) = mpsc::channel(2);
    for kind in
        [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain((!under_nohup).then(SignalKind::hangup))
    {
        let (mut signal, sender) = (signal(kind)?, sender.clone());
        tokio::spawn(async move { while signal.recv().await.is_some() && sender.send(()).await.is_ok() {} });
    }
    Ok(receiver)
}

#[cfg(not(unix))]
fn listen() -> io::Result<mpsc::Receiver<()>> {
    let (sender, receiver) = mpsc::channel(2);
    tokio::spawn(async move { while tokio::signal::ctrl_c().await.is_ok() && sender.send(()).await.is_ok() {} });
    Ok(receiver)
}
