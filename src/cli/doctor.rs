//! `mishear doctor`

use std::path::Path;

use anyhow::Result;
use mishear::Check;

use super::exit::Exit;
use super::flags::with_flags;
use super::terminal;

pub async fn run(db: &Path) -> Result<Exit> {
    let checks = mishear::diagnose(db).await;
    for Check { subject, finding, .. } in &checks {
        let finding = finding.as_ref().map_or_else(|error| format!("PROBLEM: {error}"), String::clone);
        terminal::print(format_args!("{subject:<13} {}\n", with_flags(&finding)))?;
    }
    Ok(if checks.iter().all(|check| check.finding.is_ok()) { Exit::Done } else { Exit::SomeFailed })
}
