//! Regular expressions that are written in the code.

use regex::Regex;

/// # Panics
/// If it does not compile. That is a fault in the code, and a rule must not be turned off by one.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap_or_else(|cause| panic!("{cause}"))
}
