//! The replies that are no plain answer, counted in the same way for every task.

use mishear_report::Table;
use serde::Serialize;

use super::side::Side;

/// On one side.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Mishaps {
    pub unparsable: usize,
    pub refusals: usize,
    pub failed: usize,
    pub truncated: usize,
}

impl Mishaps {
    /// A column for each side. One that was not asked has no counts.
    pub fn table(sides: &[(Side, Option<Self>)]) -> Table {
        type Count = fn(&Mishaps) -> usize;
        let rows: [(&str, Count); 4] = [
            ("unparsable (wrong)", |counts| counts.unparsable),
            ("refused (wrong)", |counts| counts.refusals),
            ("cut off at the token limit (wrong)", |counts| counts.truncated),
            ("no reply (left out)", |counts| counts.failed),
        ];
        let headings = sides.iter().map(|(side, _)| format!(">{}", side.title()));
        let mut table = Table::new([String::new()].into_iter().chain(headings));
        for (name, count) in rows {
            let counts =
                sides.iter().map(|(_, counts)| counts.as_ref().map_or("-".into(), |counts| count(counts).to_string()));
            table.row([name.into()].into_iter().chain(counts));
        }
        table
    }
}
