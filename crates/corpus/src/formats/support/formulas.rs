//! CSV cells that a spreadsheet would run.

use std::sync::LazyLock;

use mishear_base::Remedy::{ExportExact, ExportSpreadsheet};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::pattern;
use regex::Regex;

/// What becomes of such a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Formulas {
    Refuse,
    /// Put `'` before it, and before any other that a spreadsheet would not show as it is.
    Escape,
    Keep,
}

impl Formulas {
    /// `place` names the cell.
    pub fn apply(self, cell: &mut String, place: impl FnOnce() -> String) -> Result<()> {
        let is_misread = || cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
        match self {
            Self::Escape if is_misread() || could_run(cell) => cell.insert(0, '\''),
            Self::Refuse if could_run(cell) => {
                return Err(Error::Input(message!(
                    "a spreadsheet would run {:?} ({}) as a formula; export xlsx, or pass \
                     {ExportSpreadsheet} to put ' before such cells, or {ExportExact} to keep them",
                    String::from_iter(cell.chars().take(60)),
                    place()
                )));
            }
            _ => {}
        }
        Ok(())
    }
}

/// `=` begins a formula. `+`, `-` and `@` do too, but one without a call or a reference can do no harm.
/// Excel for East Asia takes the full-width signs as well.
fn could_run(cell: &str) -> bool {
    const CALL_OR_REFERENCE: &str = r#"(?x) [-+@*/^&=<>(,;:{＋－＠] \s* (
        [A-Za-z_][A-Za-z0-9_.]* \s* [(|]          # a function, or a program to call
      | \$?[A-Za-z]{1,3}\$?[0-9]+\b               # a cell
      | \$?[A-Za-z]{1,3}:\$?[A-Za-z]{1,3}\b       # columns
      | ('[^']*'|[\w.\[\]]+) ! [$A-Za-z]          # another sheet or file
    )"#;
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(CALL_OR_REFERENCE));
    let cell = cell.trim_start();
    cell.starts_with(['=', '＝']) || cell.starts_with(['+', '-', '@', '＋', '－', '＠']) && PATTERN.is_match(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_is_a_formula_only_before_a_call_or_a_reference() {
        let running =
            ["=1", " \t=A", "＝1", "+A1", "-$B$2*2", "@SUM(1)", "-2+3+cmd|' /C x'!A0", "-度&IF (1)", "+表一!A1"];
        let harmless =
            ["-5度", "-1e5", "+886 2 1234", "- 搭 MRT (捷運)", "@user123 你好", "-A4紙", "-好!", "-", "A1", "1=1"];
        assert_eq!(Vec::from_iter(running.into_iter().filter(|cell| !could_run(cell))), [""; 0]);
        assert_eq!(Vec::from_iter(harmless.into_iter().filter(|cell| could_run(cell))), [""; 0]);
    }
}
