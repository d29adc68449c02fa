//! `mishear voices`

use anyhow::Result;
use mishear::Voice;
use mishear::extend::language;
use mishear::report::Table;

use super::exit::Exit;
use super::terminal;

pub fn run() -> Result<Exit> {
    let mut table = Table::new(["voice", "backend", "description"]);
    let defaults = Vec::from_iter(language::all().into_iter().filter_map(|language| Voice::default_for(language).ok()));
    for voice in Voice::built_in()? {
        let default = if defaults.iter().any(|own| own.name() == voice.name()) { " (default)" } else { "" };
        table.row([voice.name().into(), voice.backend().into(), format!("{}{default}", voice.description())]);
    }
    terminal::print(table)?;
    Ok(Exit::Done)
}
