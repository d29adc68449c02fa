//! The ways to say a number, whether it is written in digits, in Han numerals or in both.

use super::pattern::Pattern;
use crate::lang::zh::numbers::{DIGITS, cardinal};

/// The first characters of the commonest words that count things.
const MEASURES: &str = "个位名人只条张本件台辆家间杯碗瓶份次天周年岁块元种颗倍秒分小公度百千万亿";

/// On cheques and contracts. Most have everyday meanings too.
const FINANCIAL: [(char, char); 13] = [
    ('壹', '一'),
    ('贰', '二'),
    ('参', '三'),
    ('叁', '三'),
    ('肆', '四'),
    ('伍', '五'),
    ('陆', '六'),
    ('柒', '七'),
    ('捌', '八'),
    ('玖', '九'),
    ('拾', '十'),
    ('佰', '百'),
    ('仟', '千'),
];

const UNITS: [(char, u64); 5] = [('亿', 100_000_000), ('万', 10_000), ('千', 1000), ('百', 100), ('十', 10)];
/// The most digits that are said as a quantity, and the most characters that say one.
const MOST_DIGITS: usize = 12;
const LONGEST: usize = 24;

pub fn is_measured(after: &str) -> bool {
    after.starts_with(|c| MEASURES.contains(c))
}

pub fn is_numeral(c: char) -> bool {
    digit(plain(c)).is_some() || unit(plain(c)).is_some()
}

/// Digits with any separators and decimals, before the text `after`.
pub fn decimal(number: &str, after: &str) -> Pattern {
    let mut groups = number.split('.');
    let whole = groups.next().unwrap_or_default();
    let mut parts = vec![integer(whole, if whole == number { after } else { "" })];
    for digits in groups {
        // 8.5折 is 八五折, and version 3.12 may be 三點十二.
        parts.push(Pattern::words(if after.starts_with('折') { "|點" } else { "點" }));
        let as_one =
            digits.parse().ok().filter(|value| digits.len() == 2 && *value > 9 && !is_measured(after)).map(cardinal);
        parts.push(Pattern::Any([Pattern::digits(digits)].into_iter().chain(as_one.map(Pattern::text)).collect()));
    }
    if parts.len() == 1 { parts.remove(0) } else { Pattern::Sequence(parts) }
}

/// As a quantity, or digit by digit.
pub fn integer(written: &str, after: &str) -> Pattern {
    let digits = written.replace(',', "");
    let by_digit = Pattern::digits(&digits);
    let Some(value) = digits.parse().ok().filter(|_| (2..=MOST_DIGITS).contains(&digits.len())) else {
        return by_digit;
    };
    let mut ways = quantity(value);
    let is_usual = match digits.as_bytes() {
        [b'0', _] => !after.starts_with(['月', '日', '号', '点', '时']),
        [b'0', ..] => return by_digit,
        // 兩三天 is a guess at a number, and is not 23天.
        [a, b] if (a + 1 == *b || digits == "35") && is_measured(after) => return Pattern::Any(ways),
        [_, _] => after.starts_with('折'),
        _ if digits != written => false,
        [_, _, _, _] => after.starts_with('年'),
        _ => digits.len() > 6 && !digits.ends_with("000") && !is_measured(after),
    };
    ways.insert(usize::from(!is_usual), by_digit);
    // A recogniser also puts this comma between two numbers.
    let groups = written.contains(',').then(|| written.split(',').map(|group| integer(group, "")).collect());
    ways.extend(groups.map(Pattern::Sequence));
    Pattern::Any(ways)
}

/// In full, and without a last unit that goes without saying: 一百五 for 一百五十.
fn quantity(value: u64) -> Vec<Pattern> {
    let full = cardinal(value);
    let is_short = match full.chars().rev().take(3).map(unit).collect::<Vec<_>>()[..] {
        [Some(last), None, Some(before)] => before == last * 10,
        _ => false,
    };
    let short = is_short.then(|| full.trim_end_matches(|c| unit(c).is_some()).to_owned());
    [full].into_iter().chain(short).map(Pattern::text).collect()
}

/// The length in bytes of the number with Han units, such as 三萬二 or 1.5萬, that `text` starts with.
pub fn with_units(text: &str) -> Option<usize> {
    let length =
        text.chars().take(LONGEST).take_while(|&c| is_numeral(c) || ".,点".contains(c)).map(char::len_utf8).sum();
    let run = &text[..length];
    let mut ends = run.char_indices().skip(1).map(|(at, c)| at + c.len_utf8()).collect::<Vec<_>>().into_iter().rev();
    ends.find(|&end| {
        let (number, after) = text.split_at(end);
        let goes_on = |text: &str| text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let cuts_digits = number.ends_with(|c: char| c.is_ascii_digit()) && goes_on(after);
        !cuts_digits && number.contains(|c| unit(plain(c)).is_some()) && value(number).is_some()
    })
}

/// A number in any writing: as it is written, or as its value is said.
pub fn amount(written: &str, after: &str) -> Pattern {
    let is_digits = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',');
    let (mut parts, mut rest) = (Vec::new(), written);
    while let Some(c) = rest.chars().next() {
        let (part, later) = rest.split_at(rest.find(|next| is_digits(next) != is_digits(c)).unwrap_or(rest.len()));
        let next = if later.is_empty() { after } else { later };
        parts.push(if is_digits(c) { decimal(part, next) } else { Pattern::text(part) });
        rest = later;
    }
    let by_value = value(written).filter(|_| !written.chars().all(is_digits)).map(quantity).unwrap_or_default();
    Pattern::Any([Pattern::Sequence(parts)].into_iter().chain(by_value).collect())
}

fn value(written: &str) -> Option<u64> {
    let chars: Vec<char> = written.chars().filter(|&c| c != ',').map(plain).collect();
    let value = evaluate(&chars)?;
    let is_whole = (value - value.round()).abs() < 1e-3 && value < 10_f64.powi(MOST_DIGITS as i32);
    is_whole.then_some(value.round() as u64)
}

/// Splits a number at its largest unit.
fn evaluate(chars: &[char]) -> Option<f64> {
    let Some((size, at)) = (0..chars.len()).filter_map(|at| Some((unit(chars[at])?, at))).max() else {
        return without_units(chars);
    };
    let (count, rest, size) = (&chars[..at], &chars[at + 1..], size as f64);
    let count = if count.is_empty() && size == 10.0 { 1.0 } else { evaluate(count)? };
    let fits = count > 0.0 && count < if size < 1e4 { 10.0 } else { 1e4 };
    let fits = fits && (count.fract() == 0.0 || rest.is_empty() && size >= 1e3);
    let rest = match rest {
        [] => 0.0,
        [zero, rest @ ..] if digit(*zero) == Some(0) => evaluate(rest)?,
        [last] if let Some(last) = digit(*last) => last as f64 * size / 10.0,
        _ => evaluate(rest)?,
    };
    (fits && rest < size && rest.fract() == 0.0).then_some(count * size + rest)
}

/// Arabic digits or one Han digit, with any decimals.
fn without_units(chars: &[char]) -> Option<f64> {
    let whole = chars.split(|c| matches!(c, '.' | '点')).next()?;
    let is_number = whole.len() == 1 || !whole.is_empty() && whole.iter().all(char::is_ascii_digit);
    let ascii = |c: &char| if matches!(c, '.' | '点') { Some('.') } else { char::from_digit(digit(*c)? as u32, 10) };
    let text: String = chars.iter().map(ascii).collect::<Option<_>>()?;
    text.parse().ok().filter(|_| is_number && !text.ends_with('.'))
}

fn plain(c: char) -> char {
    FINANCIAL.iter().find(|(financial, _)| *financial == c).map_or(c, |(_, plain)| *plain)
}

fn digit(c: char) -> Option<usize> {
    match c {
        '0'..='9' => Some(c as usize - '0' as usize),
        '两' => Some(2),
        _ => DIGITS.iter().position(|&han| han == c),
    }
}

fn unit(c: char) -> Option<u64> {
    UNITS.iter().find(|(unit, _)| *unit == c).map(|(_, size)| *size)
}

/// A financial digit before a currency, as in 伍元整.
pub fn financial_digit(c: char, after: &str) -> Option<Pattern> {
    (plain(c) != c && after.starts_with(['元', '圆'])).then(|| Pattern::words(&format!("{c}|{}", plain(c))))
}
