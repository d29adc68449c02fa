//! `mishear doctor`

use std::path::Path;

use anyhow::Result;
use mishear::{Check, Message};

use super::exit::Exit;
use super::flags::flag;
use super::terminal;

pub async fn run(db: &Path) -> Result<Exit> {
    let checks = mishear::diagnose(db).await;
    for Check { subject, finding, because, .. } in &checks {
        let finding = finding
            .as_ref()
            .map_or_else(|error| format!("PROBLEM: {}", Message::of(error).worded(flag)), String::clone);
        let because = because.as_ref().map(|cause| format!(", because {}", cause.worded(flag))).unwrap_or_default();
        terminal::print(format_args!("{subject:<13} {finding}{because}\n"))?;
    }
    Ok(if checks.iter().all(|check| check.finding.is_ok()) { Exit::Done } else { Exit::SomeFailed })
}
