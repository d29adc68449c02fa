//! How stored takes are scored when they are read.

use mishear_text::score::{Norm, Thresholds};
use serde::{Deserialize, Serialize};

/// How takes are scored for an audit, a comparison or an export. Nothing that is stored changes.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scoring {
    /// By default the runs' own normaliser, or the newest where theirs differ.
    pub norm: Option<Norm>,
    /// The edges between the severities.
    pub thresholds: Thresholds,
}
