//! The `mishear` command.

/// Scoring a million pairs is mostly small allocations that cross threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mishear::cli::main()
}
