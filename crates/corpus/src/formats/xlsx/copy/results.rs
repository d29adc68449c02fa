//! What a workbook's formulas gave when it was saved. They worked on the clean texts, and may repeat them.

use aho_corasick::AhoCorasick;

use super::xml::{self, Element, Result, elements};

pub struct Results<'a> {
    clean: &'a [String],
    /// Built only for a workbook that has a formula of text.
    finder: Option<AhoCorasick>,
}

impl<'a> Results<'a> {
    pub fn of(clean: &'a [String]) -> Self {
        Self { clean, finder: None }
    }

    /// The sheet without each result that holds a clean text. Its formula stays.
    pub fn cleared(&mut self, sheet: &str) -> Result<String> {
        xml::replace(sheet, "c", |cell| {
            if cell.attribute("t").is_none_or(|kind| kind != "str") || elements(cell.inner, "f")?.is_empty() {
                return Ok(None);
            }
            let finder = match &mut self.finder {
                Some(finder) => finder,
                none => none.insert(AhoCorasick::new(self.clean)?),
            };
            let is_clean =
                |value: &Element| quick_xml::escape::unescape(value.inner).is_ok_and(|text| finder.is_match(&*text));
            Ok(Some(cell.with(&[], &xml::remove(cell.inner, "v", is_clean)?)))
        })
    }
}

/// The workbook's main part, set so that a spreadsheet works out each formula again when it opens the file.
pub fn recalculated(listing: &str) -> Result<String> {
    xml::replace(listing, "calcPr", |settings| Ok(Some(settings.with(&[("fullCalcOnLoad", "1")], settings.inner))))
}
