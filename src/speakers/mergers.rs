//! Mergers by the names that users give them.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::lang::Language;

/// The mergers that these names of mergers and regions stand for, in the language's own order.
pub fn find(names: &[impl AsRef<str>], language: &dyn Language) -> Result<Vec<String>> {
    let (all, names) =
        (language.mergers(), Vec::from_iter(names.iter().map(|name| name.as_ref().trim().to_lowercase())));
    let mut regions = Vec::from_iter(all.iter().flat_map(|merger| merger.regions).copied());
    regions.sort_unstable();
    regions.dedup();
    if let Some(name) =
        names.iter().find(|name| !regions.contains(&&***name) && all.iter().all(|merger| merger.name != *name))
    {
        let known = Vec::from_iter(all.iter().map(|merger| format!("{} ({})", merger.name, merger.description)));
        return Err(Error::Input(match known.is_empty() {
            true => message!("the language {:?} has no mergers", language.code()),
            false if regions.is_empty() => message!("there is no merger {name:?}; use {}", known.join(", ")),
            false => {
                message!("there is no merger {name:?}; use {}; or a region: {}", known.join(", "), regions.join(", "))
            }
        }));
    }
    let asked =
        all.iter().filter(|merger| names.iter().any(|name| merger.name == name || merger.regions.contains(&&**name)));
    Ok(asked.map(|merger| merger.name.into()).collect())
}
