//! Numbers in Han numerals: as a quantity, or digit by digit.
//!
//! `standard@2` is released and relies on these spellings, so they are fixed.

pub const DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];

pub fn one_by_one(digits: &str) -> String {
    digits.chars().filter_map(|c| c.to_digit(10)).map(|digit| DIGITS[digit as usize]).collect()
}

/// A quantity below 10¹².
pub fn cardinal(value: u64) -> String {
    let spelt = quantity(value);
    spelt.strip_prefix("一十").map(|rest| format!("十{rest}")).unwrap_or(spelt)
}

fn quantity(value: u64) -> String {
    let units = [(100_000_000, '億'), (10_000, '萬'), (1000, '千'), (100, '百'), (10, '十')];
    let Some((size, unit)) = units.into_iter().find(|(size, _)| value >= *size) else {
        return DIGITS[value as usize].into();
    };
    let (count, rest) = (value / size, value % size);
    let count = if count == 2 && size > 10 { "兩".into() } else { quantity(count) };
    match rest {
        0 => format!("{count}{unit}"),
        _ if rest < size / 10 => format!("{count}{unit}零{}", quantity(rest)),
        _ => format!("{count}{unit}{}", quantity(rest)),
    }
}
