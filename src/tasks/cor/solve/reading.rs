//! What every solver gives.

use crate::tasks::cor::compass::{Direction, Place, Relation};

/// What a solver took an utterance to say.
#[derive(Debug, PartialEq)]
pub(crate) struct Reading {
    pub clauses: Vec<(Relation, Place)>,
    pub facing: Direction,
}
