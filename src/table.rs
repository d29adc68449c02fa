//! Tables for a terminal, aligned by display width, since a Han character takes two columns.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str};

pub struct Table {
    alignments: Vec<Alignment>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A heading that starts with `>` aligns its column to the right.
    pub fn new<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let split = |heading: &str| match heading.strip_prefix('>') {
            Some(heading) => (Alignment::Right, heading.to_owned()),
            None => (Alignment::Left, heading.to_owned()),
        };
        let (alignments, headings) = headings.into_iter().map(split).unzip();
        Self { alignments, rows: vec![headings] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(|cell| printable(&cell)).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|cell| measure_text_width(cell)).max()
        };
        let columns: Vec<_> =
            self.alignments.iter().enumerate().map(|(column, side)| (width(column).unwrap_or(0), *side)).collect();
        self.rows.iter().try_for_each(|row| {
            let cells: Vec<_> =
                row.iter().zip(&columns).map(|(cell, &(width, side))| pad_str(cell, width, side, None)).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())
        })
    }
}

/// The text with its control characters written out, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

pub fn rate(value: Option<f64>) -> String {
    value.map_or("-".into(), |value| format!("{value:.4}"))
}

/// A bar for a share from 0 to 1. Any share above 0 shows.
pub fn bar(share: f64) -> String {
    const WIDTH: f64 = 40.0;
    let eighths = (share * WIDTH * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_width_and_hold_no_control_characters() {
        let mut table = Table::new(["name", ">n"]);
        table.row(["銀行前".into(), "1".into()]);
        table.row(["a\n".into(), "22".into()]);
        assert_eq!(table.to_string(), "name     n\n銀行前   1\na\\n     22\n");
    }
}
