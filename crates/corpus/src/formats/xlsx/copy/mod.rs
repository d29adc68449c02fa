//! A workbook, in which the edited cells change and the other sheets, the styles and the formulas stay.

mod archive;
mod results;
mod sheet;
mod xml;

use std::collections::{HashMap, HashSet};

use mishear_base::error::{Error, Result};
use mishear_base::message;

use crate::formats::support::writer::{FileWriter, Original, Shape, edited, unreadable_copy};
use crate::formats::xlsx::read::Places;
use crate::io::compression::extension;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::row::edits::Edit;
use crate::row::fields::{Cell, Fields};
use archive::Archive;
use results::Results;
use sheet::Changes;
use xml::elements;

const TYPES: &str = "[Content_Types].xml";

struct Workbook {
    out: Stream,
    copy: Spool,
    /// The file's own, and then any that is added.
    columns: Vec<String>,
    places: Places,
    changes: Changes,
    /// The texts that were in the edited cells.
    replaced: Vec<String>,
}

pub fn patch(out: Stream, Shape { columns, .. }: Shape, original: Original) -> Result<Box<dyn FileWriter>> {
    out.require_no_terminal("a workbook")?;
    let (copy, file) = (original.copy.clone(), original.file);
    let places = Places::of(&copy, file).map_err(unreadable_copy)?;
    let mut changes = Changes { left_out: places.rows.iter().copied().collect(), ..Changes::default() };
    let added = (places.first_column..).zip(columns.iter().map(Cell::new)).skip(file.columns.len());
    changes.cells.extend(places.header.map(|header| (header, added.collect())));
    Ok(Box::new(Workbook { out, copy, columns, places, changes, replaced: Vec::new() }))
}

impl Workbook {
    fn to_bytes(&self) -> xml::Result<Vec<u8>> {
        let mut book = Archive::new(self.copy.head(usize::MAX)?)?;
        let types = book.read(TYPES)?;
        let extension = extension(&self.out.name);
        let fitting = if types.contains("macroEnabled.main") { "xlsm" } else { "xlsx" };
        if extension.starts_with("xls") && extension != fitting {
            return Err(format!("Excel opens this workbook only if its name ends in .{fitting}").into());
        }
        let main = book.links("_rels/.rels", "")?.into_iter().find(|link| link.kind == "officeDocument");
        let main = main.ok_or("it has no workbook")?.part;
        let (folder, name) = main.split_at(main.rfind('/').map_or(0, |at| at + 1));
        let links_part = format!("{folder}_rels/{name}.rels");
        let links = book.links(&links_part, folder)?;
        let of_kind = |kind: &'static str| links.iter().filter(move |link| link.kind == kind).map(|link| &link.part);
        let listing = book.read(&main)?;
        let entry = elements(&listing, "sheet")?
            .into_iter()
            .find(|sheet| sheet.attribute("name").as_ref() == Some(&self.places.sheet));
        let id = entry.and_then(|sheet| sheet.attribute("id"));
        let own = &links.iter().find(|link| Some(&link.id) == id.as_ref()).ok_or("it lacks the corpus's sheet")?.part;

        let (sheet, mut strings) = (book.read(own)?, HashSet::new());
        let (mut results, mut parts) = (Results::of(&self.replaced), HashMap::new());
        let mut is_pinned = self.changes.is_pinned(&sheet)? || self.is_named_in(&listing, "definedName")?;
        for chart in book.charts()? {
            is_pinned |= self.is_named_in(&chart, "f")?;
        }
        for part in of_kind("worksheet").filter(|part| *part != own) {
            let other = book.read(part)?;
            is_pinned |= self.is_named_in(&other, "f")?;
            let cleared = results.cleared(&other)?;
            strings.extend(strings_of(&cleared)?);
            parts.extend((cleared != other).then(|| (part.to_lowercase(), Some(cleared))));
        }
        if is_pinned && !self.changes.left_out.is_empty() {
            let (sheet, rows) = (&self.places.sheet, self.changes.left_out.len());
            tracing::info!(
                "rows of {sheet:?} that are left empty, since formulas, links or notes point at its rows: {rows}"
            );
        }
        let sheet = results.cleared(&self.changes.apply(&sheet, !is_pinned)?)?;
        strings.extend(strings_of(&sheet)?);
        parts.insert(own.to_lowercase(), Some(sheet));
        parts.insert(main.to_lowercase(), Some(results::recalculated(&listing)?));
        // A string that no cell uses any more is a clean text.
        for part in of_kind("sharedStrings") {
            let mut indices = 0..;
            let unused = |string: &xml::Element| {
                let is_used = indices.next().is_some_and(|index| strings.contains(&index));
                Ok((!is_used).then(|| format!("<{0}si><{0}t/></{0}si>", string.prefix())))
            };
            parts.insert(part.to_lowercase(), Some(xml::replace(&book.read(part)?, "si", unused)?));
        }
        // It lists the cells that have formulas. Excel makes it again.
        for part in of_kind("calcChain") {
            let names_it =
                |key| move |entry: &xml::Element| entry.attribute(key).is_some_and(|name| name.contains("calcChain"));
            parts.insert(part.to_lowercase(), None);
            parts.insert(TYPES.to_lowercase(), Some(xml::remove(&types, "Override", names_it("ContentType"))?));
            let links = xml::remove(&book.read(&links_part)?, "Relationship", names_it("Type"))?;
            parts.insert(links_part.to_lowercase(), Some(links));
        }
        book.with(&parts)
    }

    /// Whether a formula in one of these elements points at the corpus's sheet. Excel's own names, such as that of a
    /// filter's range, may reach past the last row.
    fn is_named_in(&self, part: &str, element: &str) -> xml::Result<bool> {
        let name = xml::escape(&self.places.sheet.replace('\'', "''"));
        let is_excels =
            |formula: &xml::Element| formula.attribute("name").is_some_and(|name| name.starts_with("_xlnm."));
        Ok(elements(part, element)?.iter().any(|formula| formula.inner.contains(&name) && !is_excels(formula)))
    }
}

/// The indices of the shared strings that a sheet uses.
fn strings_of(sheet: &str) -> xml::Result<Vec<usize>> {
    let mut indices = Vec::new();
    for cell in elements(sheet, "c")?.iter().filter(|cell| cell.attribute("t").is_some_and(|kind| kind == "s")) {
        indices.extend(elements(cell.inner, "v")?.iter().filter_map(|value| value.inner.trim().parse::<usize>().ok()));
    }
    Ok(indices)
}

impl FileWriter for Workbook {
    fn row(&mut self, index: usize, fields: &str, edits: Vec<Edit>) -> Result<()> {
        let too_few = || Error::Database("the run's copy of its corpus has too few rows".into());
        let row = *self.places.rows.get(index).ok_or_else(too_few)?;
        self.changes.left_out.remove(&row);
        let before = Fields::from_json(fields);
        let is_changed = |(name, cell): &(String, Cell)| before.get(name).is_none_or(|old| old.json() != cell.json());
        for (name, cell) in edited(index, fields, &edits)?.0.into_iter().filter(is_changed) {
            self.replaced.extend(Some(before.text(&name)).filter(|text| text.contains(char::is_alphabetic)));
            if let Some(column) = self.columns.iter().position(|column| *column == name) {
                self.changes.cells.entry(row).or_default().insert(self.places.first_column + column as u32, cell);
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let failure = |cause| Error::Input(message!("cannot write {}: {cause}", self.out.name.display()));
        self.out.put(self.to_bytes().map_err(failure)?)?;
        self.out.finish()
    }
}
