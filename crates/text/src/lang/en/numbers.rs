//! The names of numbers.

#[rustfmt::skip]
pub const SMALL: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen",
    "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];

/// From 20.
pub const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// The powers of 1,000, from the first.
#[rustfmt::skip]
pub const POWERS: [&str; 11] = [
    "thousand", "million", "billion", "trillion", "quadrillion", "quintillion", "sextillion", "septillion", "octillion",
    "nonillion", "decillion",
];

pub fn cardinal(number: u64) -> String {
    let (head, rest) = match number {
        ..20 => return SMALL[number as usize].into(),
        20..100 => (TENS[number as usize / 10 - 2].into(), number % 10),
        100..1000 => (format!("{} hundred", cardinal(number / 100)), number % 100),
        _ => {
            let power = number.ilog(1000);
            let size = 1000_u64.pow(power);
            (format!("{} {}", cardinal(number / size), POWERS[power as usize - 1]), number % size)
        }
    };
    if rest == 0 { head } else { format!("{head} {}", cardinal(rest)) }
}

/// From the name of a cardinal: twenty first.
pub fn ordinal(name: &str) -> String {
    #[rustfmt::skip]
    const ENDINGS: [(&str, &str); 8] = [
        ("one", "first"), ("two", "second"), ("three", "third"), ("ve", "fth"), ("eight", "eighth"), ("nine", "ninth"),
        ("y", "ieth"), ("", "th"),
    ];
    ENDINGS.iter().find_map(|(end, new)| Some(name.strip_suffix(end)?.to_owned() + new)).unwrap_or_default()
}

/// From the name of a cardinal: nineties.
pub fn plural(name: &str) -> String {
    match name.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None => format!("{name}{}", if name.ends_with('x') { "es" } else { "s" }),
    }
}

/// In two halves, as a year or a time is said: nineteen oh five.
pub fn in_halves(high: u64, low: u64) -> String {
    match low {
        0 => format!("{} hundred", cardinal(high)),
        1..10 => format!("{} oh {}", cardinal(high), cardinal(low)),
        _ => format!("{} {}", cardinal(high), cardinal(low)),
    }
}

pub fn year(number: u64) -> String {
    if matches!(number, 1010..2000 | 2010..2100) { in_halves(number / 100, number % 100) } else { cardinal(number) }
}

pub fn one_by_one(digits: &str) -> String {
    Vec::from_iter(digits.chars().filter_map(|digit| Some(SMALL[digit.to_digit(10)? as usize]))).join(" ")
}

/// Digits, with any commas and points.
pub fn amount(written: &str) -> String {
    let mut parts = written.split('.');
    let whole = parts.next().unwrap_or_default();
    let whole = match whole.replace(',', "").parse() {
        Ok(number) if !whole.starts_with('0') => cardinal(number),
        _ => one_by_one(whole),
    };
    parts.fold(whole, |said, part| format!("{said} point {}", one_by_one(part)))
}
