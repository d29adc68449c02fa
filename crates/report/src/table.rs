//! A table, before it is given a form.

use serde::Serialize;

use super::numbers::percent;

/// Rows of text. It displays with its columns aligned, counting a wide character as two.
#[derive(Serialize)]
pub struct Table {
    pub(super) headings: Vec<String>,
    /// Which columns hold numbers, and align to the right.
    pub(super) numeric: Vec<bool>,
    pub(super) rows: Vec<Vec<String>>,
    /// A share from 0 to 1 for each row, drawn as a bar where the form allows. Empty for none.
    pub(super) bars: Vec<f64>,
}

impl Table {
    /// A heading that starts with `>` marks a column of numbers.
    pub fn new(headings: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let split = |heading: &str| {
            heading.strip_prefix('>').map_or((heading.to_owned(), false), |heading| (heading.to_owned(), true))
        };
        let (headings, numeric) = headings.into_iter().map(|heading| split(heading.as_ref())).unzip();
        Self { headings, numeric, rows: Vec::new(), bars: Vec::new() }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Adds a column with a count for each of the first rows, unless all are 0.
    pub fn count_column(&mut self, heading: &str, counts: impl IntoIterator<Item = u64>) {
        let counts = Vec::from_iter(counts);
        if counts.iter().any(|count| *count > 0) {
            self.headings.push(heading.into());
            self.numeric.push(true);
            let cells = counts.iter().map(u64::to_string).chain(std::iter::repeat(String::new()));
            self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
    }

    /// A row that ends with a count, its share of `whole`, and a bar.
    pub fn share_row(&mut self, cells: impl IntoIterator<Item = String>, count: u64, whole: u64) {
        let cells = cells.into_iter().chain([count.to_string(), percent(count, whole)]);
        self.bar_row(cells, count as f64 / whole.max(1) as f64);
    }

    /// A row that ends with a bar whose length is from 0 to 1.
    pub fn bar_row(&mut self, cells: impl IntoIterator<Item = String>, length: f64) {
        self.row(cells);
        self.bars.push(length);
    }
}
