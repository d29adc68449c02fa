//! The columns of a table of predictions.

use crate::eval::side::Side;

pub const VARIANTS: [&str; 2] = ["voice", "condition"];

/// Where a file has the replies of one side, by its own names.
#[derive(Debug, Clone, PartialEq)]
pub struct ReplyColumns {
    pub text: String,
    pub truncated: Option<String>,
    pub declined: Option<String>,
}

pub fn prediction(side: Side) -> &'static str {
    ["clean_prediction", "prediction", "control_prediction"][side as usize]
}

/// Marks a refusal, since its words may not show it.
pub fn declined(side: Side) -> &'static str {
    ["clean_declined", "declined", "control_declined"][side as usize]
}

/// Marks a reply that was cut off.
pub fn truncated(side: Side) -> &'static str {
    ["clean_truncated", "truncated", "control_truncated"][side as usize]
}
