//! What `mishear run --dry-run` prints.

use std::path::Path;

use anyhow::Result;
use indicatif::HumanBytes;
use mishear::Estimate;
use mishear::report::printable;

use super::exit::Exit;
use super::{progress, terminal};

pub fn report(estimate: &Estimate, db: &Path) -> Result<Exit> {
    for message in &estimate.failing {
        tracing::warn!("{message}");
    }
    let free = db.ancestors().find_map(|folder| fs4::available_space(Path::new(".").join(folder)).ok());
    let free = free.map(|bytes| format!(" ({} free)", HumanBytes(bytes))).unwrap_or_default();
    let Estimate { rows, stored, to_make, to_synthesise, sampled, jobs, cores, .. } = estimate;
    let (about, at_least) = if sampled.is_some() { ("about ", "at least ") } else { ("", "") };
    let takes = format!(
        "{to_make} to make ({about}{to_synthesise} to synthesise, {at_least}{} will fail), {stored} stored",
        estimate.failing.len()
    );
    let mut time = format!("about {}, {cores} at a time", progress::duration(estimate.time));
    if jobs > cores {
        let faster = progress::duration(estimate.time_with_all_cores);
        time += &format!(", which is all the cores here; about {faster} with {jobs} such cores");
    }
    let lines = [
        Some(("run", printable(&estimate.run))),
        Some(("rows", rows.to_string())),
        estimate.changes.as_ref().map(|changes| ("changes", format!("{changes}; these need --update"))),
        Some(("takes", takes)),
        sampled.map(|count| ("sample", format!("{count} utterances, drawn at random, stand for the rest"))),
        Some(("time", time)),
        (!estimate.rates.is_empty()).then(|| ("rates", estimate.rates.join(&format!("\n{:10}", "")))),
        Some(("disk", format!("about {}{free}", HumanBytes(estimate.disk_bytes)))),
        (estimate.download_bytes > 0)
            .then(|| ("download", format!("{} of models, once", HumanBytes(estimate.download_bytes)))),
    ];
    for (label, value) in lines.into_iter().flatten() {
        terminal::print(format_args!("{label:<9} {value}\n"))?;
    }
    Ok(Exit::Done)
}
