//! `mishear voices`

use anyhow::Result;
use mishear::Voice;
use mishear::report::Table;

use super::exit::Exit;
use super::terminal;

pub fn run() -> Result<Exit> {
    let mut table = Table::new(["voice", "backend", "description"]);
    for voice in Voice::built_in()? {
        let default = if voice.name() == Voice::DEFAULT { " (default)" } else { "" };
        table.row([voice.name().into(), voice.backend().into(), format!("{}{default}", voice.description())]);
    }
    terminal::print(table)?;
    Ok(Exit::Done)
}
