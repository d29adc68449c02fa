//! The `mishear` command.

fn main() -> std::process::ExitCode {
    mishear::cli::main()
}
