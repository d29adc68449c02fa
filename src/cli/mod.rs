//! The command line: parse, call the library, print. Not part of the library's API.

mod asking;
mod audit;
#[cfg(feature = "belief")]
mod belief;
mod calibrate;
mod compare;
#[cfg(feature = "cor")]
mod cor;
mod database;
mod devices;
mod doctor;
mod engines;
mod estimate;
mod eval;
mod exit;
mod experiment;
mod export;
mod figures;
mod flags;
mod merge;
mod options;
mod predictions;
mod printing;
mod progress;
mod remove;
mod reproduce;
mod run;
mod runs;
mod say;
mod score;
mod signals;
mod simulate;
mod summary;
mod terminal;
mod voices;
#[cfg(feature = "queue")]
mod worker;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use database::with_existing;
use exit::Exit;

/// Turn clean Chinese or English text into what a speech recogniser would have heard, and measure the damage.
#[derive(Parser)]
#[command(name = "mishear", version = mishear::version(), max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    /// The database. Audio is kept beside it, in FILE.audio/ [default: mishear.db]
    #[arg(long, global = true, value_name = "FILE", display_order = 100)]
    db: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  mishear run corpus.csv
  mishear audit
  mishear export --out noisy.jsonl

Exit status: 0 all done; 1 finished, but some rows failed; 2 could not start;
3 stopped early and can be resumed; 4 a run did not pass --fail-above; 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Score(score::Args),
    Simulate(simulate::Args),
    Calibrate(Box<calibrate::Args>),
    Audit(audit::Args),
    Compare(compare::Args),
    Export(export::Args),
    Eval(Box<eval::Args>),
    Experiment(experiment::Args),
    Reproduce(Box<reproduce::Args>),
    Say(say::Args),
    #[cfg(feature = "cor")]
    #[command(subcommand)]
    Cor(cor::Command),
    #[cfg(feature = "belief")]
    #[command(subcommand)]
    Belief(Box<belief::Command>),
    Runs(runs::Args),
    Merge(merge::Args),
    #[cfg(feature = "queue")]
    Worker(worker::Args),
    Remove(remove::Args),
    /// List the built-in voices
    #[command(after_help = "Examples:\n  mishear voices\n  mishear say 前面是音樂廳 --voice zm_yunxi")]
    Voices,
    /// Check this build, the models, the database and its audio
    #[command(after_help = "Examples:\n  mishear doctor\n  mishear doctor --db all.db")]
    Doctor,
    /// Print a shell's completions for these commands
    #[command(
        after_help = "Examples:\n  mishear completions bash > ~/.local/share/bash-completion/completions/mishear"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    main_with(std::env::args_os()).into()
}

/// Runs the command with these arguments, of which the first is the program's name. Returns the exit status.
pub fn main_with(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    terminal::start_logging();
    let Cli { db, command } = match Cli::try_parse_from(arguments).map_err(|error| (error.to_string(), error)) {
        Ok(cli) => cli,
        Err((text, error)) if mishear::log::without_passwords(&text) == text => error.exit(),
        Err((text, _)) => {
            tracing::error!("{}", text.trim_start_matches("error: "));
            return Exit::Refused as u8;
        }
    };
    let exit = dispatch(command, db.as_deref()).unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return Exit::Done;
        }
        tracing::error!("{error:#}");
        Exit::Refused
    });
    exit as u8
}

fn dispatch(command: Command, named_db: Option<&Path>) -> Result<Exit> {
    let db = named_db.unwrap_or(Path::new("mishear.db"));
    // One worker is enough: it only hears signals, and model work has threads of its own.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    match command {
        Command::Run(args) => runtime.block_on(args.run(db)),
        Command::Calibrate(args) => runtime.block_on(args.run(named_db)),
        Command::Audit(args) => runtime.block_on(with_existing(db, async |database| args.run(database).await)),
        Command::Export(args) => runtime.block_on(with_existing(db, async |database| args.run(database).await)),
        Command::Eval(args) => runtime.block_on(with_existing(db, async |database| args.run(database).await)),
        Command::Experiment(args) => runtime.block_on(args.run(named_db)),
        Command::Reproduce(args) => runtime.block_on(args.run(named_db)),
        Command::Compare(args) => runtime.block_on(with_existing(db, async |database| args.run(database).await)),
        Command::Score(args) => runtime.block_on(args.run(db)),
        Command::Simulate(args) => runtime.block_on(args.run(db)),
        Command::Runs(args) => runtime.block_on(args.run(db)),
        #[cfg(feature = "cor")]
        Command::Cor(command) => runtime.block_on(command.run(db)),
        #[cfg(feature = "belief")]
        Command::Belief(command) => runtime.block_on(command.run(db)),
        Command::Doctor => runtime.block_on(doctor::run(db)),
        Command::Merge(args) => runtime.block_on(args.run(db)),
        Command::Remove(args) => runtime.block_on(with_existing(db, async |database| args.run(database).await)),
        Command::Completions { shell } => completions(shell),
        #[cfg(feature = "queue")]
        Command::Worker(args) => runtime.block_on(args.run()),
        Command::Say(args) => args.run(db),
        Command::Voices => voices::run(),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    // Into memory first: the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mishear", &mut script);
    terminal::print(String::from_utf8_lossy(&script))?;
    Ok(Exit::Done)
}

/// `mishear export | head` is no error.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(mishear::Error::File { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_in_a_message_exists() {
        fn flags_of(command: &clap::Command) -> Vec<String> {
            let own = command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
            own.chain(command.get_subcommands().flat_map(flags_of)).collect()
        }
        let known = flags_of(&Cli::command());
        let named = Vec::from_iter(mishear::Remedy::all().map(flags::flag));
        for flag in named.iter().flat_map(|text| text.split(' ')).filter(|word| word.starts_with("--")) {
            assert!(known.contains(&flag.into()), "{flag}");
        }
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut commands = vec![Cli::command()];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  mishear ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words = example.split_whitespace().take_while(|word| !word.starts_with(['>', '<', '|', '#']));
                Cli::try_parse_from(["mishear"].into_iter().chain(words))
                    .map(drop)
                    .unwrap_or_else(|error| panic!("{example}: {error}"));
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
