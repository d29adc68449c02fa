//! `mishear voices`

use anyhow::Result;

use super::{Exit, terminal};
use crate::Voice;
use crate::report::Table;

pub fn run() -> Result<Exit> {
    let mut table = Table::new(["voice", "backend", "description"]);
    for voice in Voice::built_in()? {
        let default = if voice.name == Voice::DEFAULT { " (default)" } else { "" };
        table.row([voice.name, voice.backend, voice.description + default]);
    }
    terminal::print(table)?;
    Ok(Exit::Done)
}
