//! The texts of a question's options, since a reply may give one in place of its letter.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::Regex;

use super::mentions::is_letter;
use crate::eval::cells::Cells;
use crate::eval::metrics::fold;

const LISTS: [&str; 5] = ["choices", "options", "candidates", "endings", "choices.text"];

/// Each with its place among the choices' `names`. They are in columns named for the letters, in a list, or after their
/// letters within one of the question's `texts`.
pub fn option_texts(names: &[String], cells: &Cells, texts: &[&str]) -> Vec<(usize, String)> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\( ?([A-Z]) ?\)|(?:^|\s)([A-Z])[.:、]"));
    let counts_from_0 = names.iter().any(|name| name == "0");
    let in_a_cell = |name: &String| {
        let index = match name.as_bytes() {
            [letter] if is_letter(name) => usize::from(letter - b'A'),
            _ => name.parse().ok().filter(|_| counts_from_0)?,
        };
        let listed = LISTS.iter().flat_map(|list| [format!("{list}[{index}]"), format!("{list}.{name}")]);
        let mut places = is_letter(name).then(|| name.clone()).into_iter().chain(listed);
        let text = fold(&places.find_map(|place| cells.get(&place).filter(|cell| !cell.is_nested()))?.text());
        Some(text[MARK.find(&text).filter(|mark| mark.start() == 0).map_or(0, |mark| mark.end())..].to_owned())
    };
    let mut options =
        Vec::from_iter(names.iter().enumerate().filter_map(|(place, name)| Some((place, in_a_cell(name)?))));
    for text in texts.iter().filter(|_| options.is_empty()).map(|text| fold(text)).collect::<Vec<_>>() {
        let letters = MARK.captures_iter(&text).filter_map(|mark| mark.get(1).or(mark.get(2)));
        let placed = |letter: regex::Match| names.iter().position(|name| name == letter.as_str());
        let own = letters.map(placed).zip(MARK.split(&text).skip(1));
        options.extend(own.filter_map(|(place, option)| Some((place?, option.to_owned()))));
    }
    options
}
