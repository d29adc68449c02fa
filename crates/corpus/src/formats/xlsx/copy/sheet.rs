//! The corpus's own sheet, with its new cells and without the rows that are left out.

use std::collections::{BTreeMap, BTreeSet};

use rust_xlsxwriter::utility::row_col_to_cell;

use super::xml::{self, Element, Result, elements};
use crate::row::fields::Cell;

/// Rows and columns count from 0.
#[derive(Default)]
pub struct Changes {
    /// By row, and then by column.
    pub cells: BTreeMap<u32, BTreeMap<u32, Cell>>,
    pub left_out: BTreeSet<u32>,
}

impl Changes {
    /// Whether anything in the sheet would be wrong if the rows below one that is left out moved up.
    pub fn is_pinned(&self, sheet: &str) -> Result<bool> {
        let Some(&first) = self.left_out.first() else { return Ok(false) };
        for name in ["f", "drawing", "legacyDrawing"] {
            if !elements(sheet, name)?.is_empty() {
                return Ok(true);
            }
        }
        let mut ranges = elements(sheet, "mergeCell")?.into_iter().chain(elements(sheet, "hyperlink")?);
        let last_row = |range: Element| Some(place(range.attribute("ref")?.rsplit(':').next()?)?.0);
        Ok(ranges.any(|range| last_row(range).is_none_or(|row| row >= first)))
    }

    /// A row that is left out is closed up, or else stays empty.
    pub fn apply(&self, sheet: &str, closes_up: bool) -> Result<String> {
        let (mut next, mut shift) = (0, 0);
        let sheet = xml::remove(sheet, "dimension", |_| true)?;
        xml::replace(&sheet, "row", |row| {
            let number =
                row.attribute("r").and_then(|number| number.parse::<u32>().ok()?.checked_sub(1)).unwrap_or(next);
            next = number.saturating_add(1);
            let new = self.cells.get(&number);
            let is_left_out = self.left_out.contains(&number);
            shift += u32::from(is_left_out && closes_up);
            let to = number.saturating_sub(shift);
            Ok(Some(match is_left_out {
                true if closes_up => String::new(),
                true => row.moved(&next.to_string(), &cells(row, to, None, Some(&BTreeMap::new()))?),
                false => row.moved(&(to + 1).to_string(), &cells(row, to, Some(shift > 0), new)?),
            }))
        })
    }
}

/// The cells of a row that goes to `to`. `has_moved` is `None` if its own cells go.
fn cells(row: &Element, to: u32, has_moved: Option<bool>, new: Option<&BTreeMap<u32, Cell>>) -> Result<String> {
    if has_moved == Some(false) && new.is_none() {
        return Ok(row.inner.into());
    }
    let (mut written, mut next) = (BTreeMap::new(), 0);
    let name = |column: u32| row_col_to_cell(to, column as u16);
    let mut styles = BTreeMap::new();
    for cell in elements(row.inner, "c")? {
        let column = cell.attribute("r").and_then(|name| place(&name)).map_or(next, |(_, column)| column);
        next = column + 1;
        let goes = has_moved.is_none() || new.is_some_and(|new| new.contains_key(&column));
        if goes
            && elements(cell.inner, "f")?
                .iter()
                .any(|formula| formula.attribute("ref").is_some_and(|cells| cells.contains(':')))
        {
            return Err(format!(
                "other cells share the formula of {}; paste its column as values, and run that",
                name(column)
            )
            .into());
        }
        styles.extend(cell.attribute("s").and_then(|style| style.parse::<u32>().ok()).map(|style| (column, style)));
        written.extend((!goes).then(|| (column, cell.moved(&name(column), cell.inner))));
    }
    for (&column, cell) in new.into_iter().flatten() {
        let (x, style) = (row.prefix(), styles.get(&column).unwrap_or(&0));
        let (kind, value) = match cell.json().parse::<f64>() {
            Ok(_) => ("n", format!("<{x}v>{}</{x}v>", cell.json())),
            Err(_) => {
                let text = xml::escape(&cell.text());
                ("inlineStr", format!(r#"<{x}is><{x}t xml:space="preserve">{text}</{x}t></{x}is>"#))
            }
        };
        written.insert(column, format!(r#"<{x}c r="{}" s="{style}" t="{kind}">{value}</{x}c>"#, name(column)));
    }
    Ok(written.into_values().collect())
}

/// The row and the column of a name such as `B7`.
fn place(name: &str) -> Option<(u32, u32)> {
    let (letters, digits) =
        name.split_at(name.find(|c: char| !c.is_ascii_alphabetic()).filter(|at| (1..=3).contains(at))?);
    let column =
        letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter.to_ascii_uppercase() - b'A') + 1);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column - 1))
}
