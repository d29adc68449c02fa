//! Beliefs that were worked out elsewhere.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use serde_json::json;

use super::clips::{Clip, Clips, key};
use super::outputs::{Fault, FaultKind, Outputs};

impl Clips {
    /// Reads JSON Lines with each clip's `id` and `belief_direction`.
    pub fn read_beliefs(&self, path: impl AsRef<Path>) -> Result<Outputs> {
        let (path, mut rows) = (path.as_ref(), HashMap::new());
        let ids = HashSet::<_>::from_iter(self.0.iter().filter_map(|clip| key(&clip.id)));
        for Clip { place, id, row } in Self::read(path)?.0 {
            let row = row.and_then(|row| match key(&id) {
                Some(id) if ids.contains(&id) && row.get("belief_direction").is_some() => Ok((id, row)),
                Some(id) if ids.contains(&id) => Err("it has no belief_direction".into()),
                _ => Err(format!("no clip has the id {id}")),
            });
            // A clip that could not be read has no id in the output of an earlier stage.
            match row {
                Ok((id, row)) => drop(rows.insert(id, row)),
                Err(cause) if id.is_null() => tracing::warn!("{place}: {cause}"),
                Err(cause) => return Err(Error::Input(message!("cannot use {place}: {cause}"))),
            }
        }
        let belief = |clip: &Clip| {
            let row = key(&clip.id).and_then(|id| rows.get(&id));
            let row =
                row.ok_or_else(|| Fault(FaultKind::Server, format!("{} has no belief for it", path.display())))?;
            Fault::of_row(row).map_or_else(|| Ok(json!({ "belief_direction": row["belief_direction"] })), Err)
        };
        Ok(Outputs::of_beliefs(path.display().to_string(), &self.0, self.0.iter().map(belief)))
    }
}
