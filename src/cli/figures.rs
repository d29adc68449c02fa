//! Writes a command's charts.

use anyhow::Result;
use mishear::Output;
use mishear::report::Figure;

pub fn save(figures: &[Figure], folder: impl Into<Output>) -> Result<()> {
    let folder = folder.into();
    Figure::save_all(figures, folder.clone())?;
    let formats = if cfg!(feature = "pdf") { "SVG and PDF" } else { "SVG" };
    match Vec::from_iter(figures.iter().map(Figure::name)).join(", ") {
        none if none.is_empty() => tracing::warn!("no take is scored, so there are no figures"),
        names => tracing::info!("wrote {names} in {}, as {formats}", folder.path().display()),
    }
    Ok(())
}
