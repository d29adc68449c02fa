//! Tags that are written as class numbers.

use serde_json::Value;

use super::labels::{as_text, offset};

/// The names of the classes, from 0. With none, 0 is `O`, an odd number begins a span, and the next one continues it.
#[derive(Clone, Copy)]
pub struct Classes<'a>(pub &'a [String]);

impl Classes<'_> {
    /// A tag's name. One that is no number is its own.
    pub fn name(self, tag: &Value) -> Result<String, String> {
        match (offset(tag), self.0) {
            (None, _) => Ok(as_text(tag)),
            (Some(0), []) => Ok("O".into()),
            (Some(class), []) => Ok(format!("{}-{}", ["I", "B"][class % 2], class.div_ceil(2))),
            (Some(class), names) => names.get(class).cloned().ok_or_else(|| format!("the class {class} has no name")),
        }
    }

    /// The number of a tag. Where the classes lack its letter, that of one that stands in for it.
    pub fn number(self, tag: &str) -> usize {
        let (letter, suffix) = tag.split_at(1);
        let by_parity = || Some(2 * suffix.get(1..)?.parse::<usize>().ok()? - usize::from(letter == "B"));
        let find = |letter: &str| self.0.iter().position(|name| name.strip_prefix(letter) == Some(suffix));
        let by_name = || [letter, "B", "I", "S"].into_iter().find_map(find);
        if self.0.is_empty() { by_parity() } else { by_name() }.unwrap_or_default()
    }

    /// Whether these rows' numbers can be read without names: 0 is the commonest, and every span opens and goes on rightly.
    pub fn are_usual(rows: &[Vec<usize>]) -> bool {
        let count = |class: usize| rows.iter().flatten().filter(|&&own| own == class).count();
        let continues = |row: &Vec<usize>, at: usize| at > 0 && [row[at], row[at] - 1].contains(&row[at - 1]);
        let is_sound =
            |row: &Vec<usize>| (0..row.len()).all(|at| row[at] == 0 || row[at] % 2 == 1 || continues(row, at));
        let (all, sound) = (rows.iter().flatten().count(), rows.iter().filter(|row| is_sound(row)).count());
        let has_an_inside = rows.iter().flatten().any(|&class| class > 0 && class % 2 == 0);
        (has_an_inside || count(0) == all) && 3 * count(0) >= all && 100 * sound >= 99 * rows.len()
    }
}
