//! How the name of a column is read.

use unicode_normalization::UnicodeNormalization;

/// Whether a name is a JSONPath, and not a column that starts with `$`.
pub fn is_path(name: &str, columns: &[String]) -> bool {
    name.starts_with('$') && !columns.iter().any(|column| column == name)
}

/// ` Sample ID ` and `sample_id` are the same name.
pub fn simplify(name: &str) -> String {
    name.nfkc()
        .filter(|&c| !c.is_whitespace() && !matches!(c, '_' | '-' | '"' | '\u{FEFF}' | '\u{200B}'))
        .flat_map(char::to_lowercase)
        .collect()
}
