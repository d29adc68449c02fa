//! Writes a command's charts.

use std::path::Path;

use anyhow::Result;
use mishear::report::Figure;

pub fn save(figures: &[Figure], folder: &Path) -> Result<()> {
    figures.iter().try_for_each(|figure| figure.save(folder).map(drop))?;
    match Vec::from_iter(figures.iter().map(Figure::name)).join(", ") {
        none if none.is_empty() => tracing::warn!("no take is scored, so there are no figures"),
        names => tracing::info!("wrote {names} in {}, as SVG and PDF", folder.display()),
    }
    Ok(())
}
