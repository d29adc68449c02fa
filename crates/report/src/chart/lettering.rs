//! Fitting a chart's words and numbers into the room that it has.

use std::collections::HashMap;

use console::{measure_text_width, truncate_str};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::Ranged;

use crate::text::printable;

/// In Latin letters: what a cut label keeps of its start, and shows before the place where it differs.
const HEAD: usize = 8;
const CONTEXT: usize = 4;
const MOST_TICKS: usize = 7;

/// XML cannot hold a control character, or the last two of Unicode's first plane.
fn drawable(text: &str) -> String {
    printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

/// In points, at the size of a label. It errs on the wide side.
pub fn width_of(label: &str) -> i32 {
    let wide = label.chars().filter(|c| c.is_uppercase() || "mw%@+".contains(*c)).count();
    (measure_text_width(label) as f64 * 4.2 + wide as f64 * 2.0).ceil() as i32
}

/// Each label in so many letters. A long one keeps the part that tells it from the others, and any that would still
/// look alike are numbered.
pub fn distinct<'a>(labels: impl IntoIterator<Item = &'a str>, letters: usize) -> Vec<String> {
    let labels = Vec::from_iter(labels.into_iter().map(drawable));
    let cut = |label: &String, letters: usize| {
        let shared =
            |other: &String| label.char_indices().zip(other.chars()).find(|((_, a), b)| a != b).map(|at| at.0.0);
        let shared = |other: &String| shared(other).unwrap_or(label.len().min(other.len()));
        let differs_at = labels.iter().filter(|other| *other != label).map(shared).max().unwrap_or(0);
        if measure_text_width(label) <= letters || measure_text_width(&label[..differs_at]) + CONTEXT < letters {
            return truncate_str(label, letters, "…").into_owned();
        }
        let is_start = |&start: &usize| {
            start >= differs_at
                || measure_text_width(&label[start..]) < letters - HEAD
                || measure_text_width(&label[start..differs_at]) <= CONTEXT
        };
        let start = label.char_indices().map(|(at, _)| at).find(is_start).unwrap_or(differs_at);
        truncate_str(&format!("{}…{}", truncate_str(label, HEAD, ""), &label[start..]), letters, "…").into_owned()
    };
    let (short, mut seen) = (Vec::from_iter(labels.iter().map(|label| cut(label, letters))), HashMap::new());
    let numbered = |(own, label): (&String, &String)| match short.iter().filter(|other| *other == own).count() {
        1 => own.clone(),
        _ => format!("{} ({})", cut(label, letters - 5), seen.entry(own.clone()).and_modify(|n| *n += 1).or_insert(1)),
    };
    short.iter().zip(&labels).map(numbered).collect()
}

/// The text in lines of at most `width` points, broken at spaces where it has them.
pub fn lines(text: &str, width: i32) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in drawable(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if width_of(&format!("{line} {word}")) <= width => line.push(' '),
            _ => lines.push(String::new()),
        }
        for c in word.chars() {
            match lines.last_mut() {
                Some(line) if width_of(&format!("{line}{c}")) <= width => line.push(c),
                _ => lines.push(c.into()),
            }
        }
    }
    lines
}

pub fn number(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string().replace('-', "−")
}

/// The ticks that plotters gives an axis when it is asked for at most `count`, and the width of their widest number.
pub fn ticks([from, to]: [f64; 2], count: usize) -> (Vec<f64>, i32) {
    let ticks = RangedCoordf64::from(from..to).key_points(count);
    let widest = ticks.iter().map(|tick| width_of(&number(tick))).max().unwrap_or(0);
    (ticks, widest)
}

/// How many ticks to ask for on an axis of `length` points, so that `room` is left for each number of a given width.
pub fn tick_count(range: [f64; 2], length: i32, room: impl Fn(i32) -> i32) -> usize {
    let fits = |count: &usize| {
        let (ticks, widest) = ticks(range, *count);
        ticks
            .windows(2)
            .all(|pair| (pair[1] - pair[0]) / (range[1] - range[0]) * f64::from(length) >= f64::from(room(widest)))
    };
    (2..=MOST_TICKS).rev().find(fits).unwrap_or(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cut_labels_keep_what_tells_them_apart() {
        let cases = [
            ["pink:10+babble:15+reverb:0.6+white:5", "pink:10+babble:15+reverb:0.6+white:10", "clean"],
            ["國立臺灣大學語言學研究所錄音室甲", "國立臺灣大學語言學研究所錄音室乙", "國立臺灣大學語言學研究所錄音室"],
        ];
        let cut = [
            ["pink:10+…+reverb:0.6+white:5", "pink:10+…reverb:0.6+white:10", "clean"],
            ["國立臺灣…言學研究所錄音室甲", "國立臺灣…言學研究所錄音室乙", "國立臺灣…語言學研究所錄音室"],
        ];
        assert_eq!(cases.map(|labels| distinct(labels, 28)), cut);
        assert_eq!(distinct(["base", "base"], 20), ["base (1)", "base (2)"]);
    }

    proptest::proptest! {
        #![proptest_config(mishear_base::testing::seeded(200))]

        #[test]
        fn no_two_labels_are_cut_to_the_same(labels in proptest::collection::vec("x{30}[a甲]y{30}[a甲]{0,2}z{0,30}", 0..6)) {
            let short = distinct(labels.iter().map(String::as_str), 28);
            assert_eq!(std::collections::BTreeSet::from_iter(&short).len(), labels.len(), "{short:?}");
            assert!(short.iter().all(|label| measure_text_width(label) <= 28), "{short:?}");
        }
    }
}
