//! The `mishear` command.

/// Scoring makes many small values on one thread and frees them on another, at which glibc's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SQLite would take one lock for every allocation, only to keep statistics that nothing reads.
    // SAFETY: nothing has used SQLite yet, and there is no other thread.
    #[allow(unsafe_code)]
    unsafe {
        rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0)
    };
    mishear::cli::main()
}
