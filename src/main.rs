//! The `mishear` command. It is a crate of its own, so it can use nothing but the library's public API.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
