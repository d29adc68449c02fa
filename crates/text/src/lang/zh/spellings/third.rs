//! Where `standard@3` differs in the ways to say something: it asks the words around, as the voices do.

use super::numbers::{decimal, integer};
use super::pattern::Pattern;
use super::version::TextRole;
use super::{expressions, hyphens};
use crate::lang::zh::expressions::marks::{Around, joins_a_range, split_number, starts_with_digit};
use crate::unicode::is_han;

/// What stands in a folded text for a 兩 that is not the number 二. No rule takes it for a numeral.
const ONLY_LIANG: char = '兩';

/// A place in a text, in its two forms.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub written: Around<'a>,
    /// In Simplified script, with a character for each that is written.
    pub folded: Around<'a>,
    pub side: TextRole,
}

/// Whether a text with this character, as it folds, needs these rules though it has no digit or sign.
pub fn bears_on(c: char) -> bool {
    matches!(c, '两' | '幺' | '么')
}

/// 兩 equals 二 only where it counts something: 兩個 and 兩千, but not 第兩名, 十兩 or 兩月.
pub fn mark_liang(folded: &str) -> String {
    let mark = |(at, c): (usize, char)| {
        let around = Around { before: &folded[..at], after: &folded[at + c.len_utf8()..] };
        let counts = || (around.is_measured() || around.precedes("到 至 或 - ~")) && !around.follows("第 十");
        if c == '两' && !around.precedes("百 千 萬 億") && !counts() { ONLY_LIANG } else { c }
    };
    folded.char_indices().map(mark).collect()
}

/// As [`expressions::find`].
pub fn find(place: Place) -> Option<(usize, Pattern)> {
    let Around { before, after: rest } = place.folded;
    let c = rest.chars().next()?;
    let found = dotted_day(near(place.folded).after)
        .or_else(|| hyphens::before_one(near(place.written)))
        .or_else(|| expressions::find(before, rest));
    if found.is_none() && !bears_on(c) && c != ONLY_LIANG {
        return None;
    }
    let length = found.as_ref().map_or(c.len_utf8(), |found| found.0);
    let count = rest[..length].chars().count();
    let end = place.written.after.char_indices().nth(count).map_or(place.written.after.len(), |(at, _)| at);
    let (written, after) = place.written.after.split_at(end);
    let around = near(Around { after, ..place.written });
    let pattern = match written {
        _ if c == ONLY_LIANG => liang(),
        _ if c == '两' && count == 1 => either_two(),
        "2" if place.side == TextRole::Transcript || may_be_liang(around) => either_two(),
        "2" => found?.1,
        "幺" | "么" if is_a_digit(written, around) => Pattern::words("一|幺"),
        "-" => hyphens::alone(around, place.side, found?.1),
        "~" if joins_a_range(around.before.trim_end(), around.after.trim_start()) => Pattern::words("到|至"),
        _ if let Some(unit) = unit_of_its_list(written, around) => decimal(written, unit),
        _ if place.side == TextRole::Reference => hyphens::within(written, around, found?.1),
        _ => found?.1,
    };
    // The 2 of a date, a fraction or a decimal counts nothing.
    Some((length, with_liang(pattern, count > 1 && !written.contains(['/', '.']))))
}

/// More than any rule needs. Without this limit, a long row of numbers would take quadratic time.
fn near(Around { before, after }: Around<'_>) -> Around<'_> {
    const BYTES: usize = 200;
    let start = before.floor_char_boundary(before.len().saturating_sub(BYTES));
    Around { before: &before[start..], after: &after[..after.floor_char_boundary(BYTES)] }
}

fn either_two() -> Pattern {
    Pattern::Any(vec![Pattern::digits("2"), liang()])
}

/// Lets each 兩 of an expression match one whose measure was misheard, and if `counts`, each lone 2 as well.
fn with_liang(pattern: Pattern, counts: bool) -> Pattern {
    let each = |patterns: Vec<Pattern>| patterns.into_iter().map(|pattern| with_liang(pattern, counts)).collect();
    let is_liang = |c| matches!(c, '兩' | '两');
    match pattern {
        Pattern::Digits(digits) if counts && digits == "二" => either_two(),
        Pattern::Text(text) if text.contains(is_liang) => {
            let part =
                |c| if is_liang(c) { Pattern::Any(vec![Pattern::text('二'), liang()]) } else { Pattern::text(c) };
            Pattern::Sequence(text.chars().map(part).collect())
        }
        Pattern::Sequence(parts) => Pattern::Sequence(each(parts)),
        Pattern::Any(ways) => Pattern::Any(each(ways)),
        other => other,
    }
}

fn liang() -> Pattern {
    Pattern::Exact('两'.into())
}

/// 3·15 is a day that is known by its digits, or a decimal. Any other dot between digits is a point by now.
fn dotted_day(text: &str) -> Option<(usize, Pattern)> {
    let (month, rest) = Some(split_number(text)).filter(|_| starts_with_digit(text))?;
    let (day, after) = split_number(rest.strip_prefix('·').filter(|rest| starts_with_digit(rest))?);
    let ways = vec![
        Pattern::digits(&[month, day].concat()),
        decimal(&[month, day].join("."), after),
        Pattern::of("MD|M月D日|M月D號", &[('M', &integer(month, "月")), ('D', &integer(day, "日"))]),
    ];
    Some((text.len() - after.len(), Pattern::Any(ways)))
}

/// Whether the digit 2 may be said as 兩: before a word, or before another number, unless it names something.
fn may_be_liang(around: Around) -> bool {
    let goes_on = around.after.starts_with(is_han)
        || starts_with_digit(around.after.trim_start_matches([' ', '、', ',', '-', '~']));
    let is_labelled = around.follows("初 星期 週 禮拜 民國 之") && !around.is_measured();
    goes_on && !is_labelled && !around.follows("第") && !around.precedes("月 號 樓 年級 比 分之")
}

/// 幺 is 1 in a code. 么 is another way to write it, unless it is Simplified for 麼.
fn is_a_digit(written: &str, around: Around) -> bool {
    let is_in_code = |c: char| c.is_ascii_alphanumeric() || "零〇一二三四五六七八九幺么洞拐".contains(c);
    let is_a_word = written == "么" && around.follows("什 甚 怎 這 那 多 要 饒");
    !is_a_word && (around.before.ends_with(is_in_code) || around.after.starts_with(is_in_code))
}

/// The unit that changes how the first number of 1895至1945年 or 7.5~8.5折 is said.
fn unit_of_its_list(written: &str, around: Around) -> Option<&'static str> {
    let unit = match split_number(written) {
        (number, "") if starts_with_digit(number) && number.contains('.') => "折",
        (number, "") if number.len() == 4 && !number.contains([',', '.']) => "年",
        _ => return None,
    };
    around.list(&['至', '到', '或', '、', '和', '與', '与', '及', '~', '-']).precedes(unit).then_some(unit)
}
