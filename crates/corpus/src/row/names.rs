//! How the name of a column is read.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use crate::io::limits::{self, MOST_COLUMNS};
use crate::row::fields::Fields;
use crate::row::non_finite;

/// Whether a name is a JSONPath, and not a column that starts with `$`.
pub fn is_path(name: &str, columns: &[String]) -> bool {
    name.starts_with('$') && !columns.iter().any(|column| column == name)
}

/// ` Sample ID ` and `sample_id` are the same name.
pub fn simplify(name: &str) -> String {
    simplified(name.nfkc()).collect()
}

/// Whether two names [simplify] to one. It is quick enough to ask for each row.
pub fn is_same_name(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        simplified(one.chars()).eq(simplified(other.chars()))
    } else {
        simplified(one.nfkc()).eq(simplified(other.nfkc()))
    }
}

fn simplified(name: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    name.filter(|&c| !c.is_whitespace() && !matches!(c, '_' | '-' | '"' | '\u{FEFF}' | '\u{200B}'))
        .flat_map(char::to_lowercase)
}

/// The keys of a file's objects, in the order in which they come.
#[derive(Default, Clone)]
pub struct Columns {
    pub names: Vec<String>,
    known: HashSet<String>,
}

impl Columns {
    pub fn cover(&self, fields: &Fields) -> bool {
        let mut names = fields.0.iter().map(|(name, _)| name).enumerate();
        names.all(|(index, name)| self.names.get(index) == Some(name) || self.known.contains(name))
    }

    pub fn add(&mut self, fields: &Fields) -> Result<(), String> {
        for (name, _) in &fields.0 {
            if name != non_finite::KEY && !self.known.contains(name) {
                self.known.insert(name.clone());
                self.names.push(name.clone());
            }
        }
        if self.names.len() > MOST_COLUMNS { Err(limits::too_wide()) } else { Ok(()) }
    }
}
