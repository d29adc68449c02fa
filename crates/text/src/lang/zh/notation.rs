//! The names of units, currencies and signs.
//!
//! Each has its ways of being said, parted by `|`, with `N` for the amount. The built-in voices say the
//! first, and `standard@2` takes any as right. That normaliser is released, so these tables are fixed.

use mishear_base::pattern;
use regex::Regex;

/// Digits, with any thousands separators and decimal points.
const NUMBER: &str = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)|[0-9]+)(?:\.[0-9]+)*";

/// What stands before an amount. A longer sign comes before any that it starts with.
const CURRENCIES: [(&str, &str); 8] = [
    (
        "NTD$ NT$ NTD NT TWD",
        "新台幣N元|新台幣N塊|新台幣N|台幣N元|台幣N塊|台幣N|N元|N塊|N塊錢|N台幣|N元新台幣|N元台幣|ntN元",
    ),
    ("USD$ US$ USD", "N美元|N美金|美金N元|美金N塊|美金N|N塊美金"),
    ("HK$ HKD", "港幣N元|港幣N塊|港幣N|N港幣|N港元"),
    ("RMB CNY", "人民幣N元|人民幣N塊|人民幣N|N人民幣|N元人民幣"),
    ("$", "N元|N塊|N塊錢|N美元|N美金"),
    ("¥ JPY", "N日圓|N日元|N日幣|日幣N元|日幣N|N元|N圓"),
    ("€ EUR", "N歐元|N歐"),
    ("£ GBP", "N英鎊|N鎊"),
];

/// What stands after an amount, as NFKC spells it. A single letter counts in this case only.
const UNITS: [(&str, &str); 48] = [
    ("%", "百分之N|N趴|Npercent"),
    ("‰", "千分之N"),
    ("km/h km/hr kph kmh", "每小時N公里|N公里每小時|時速N公里|N公里|每小時N千米|N千米每小時"),
    ("mph", "每小時N英里|N英里每小時|時速N英里|N英里"),
    ("m/s", "每秒N公尺|N公尺每秒|每秒N米|N米每秒"),
    ("mg/L", "每公升N毫克|N毫克每公升|每升N毫克|N毫克每升"),
    ("mg/dL", "每分升N毫克|N毫克每分升"),
    ("mg/kg", "每公斤N毫克|N毫克每公斤"),
    ("km² km2", "N平方公里|N平方千米"),
    ("m² m2", "N平方公尺|N平方米"),
    ("cm² cm2", "N平方公分|N平方釐米"),
    ("m³ m3", "N立方公尺|N立方米"),
    ("cm³ cm3", "N立方公分|N立方釐米"),
    ("km", "N公里|N千米"),
    ("m", "N公尺|N米"),
    ("cm", "N公分|N釐米"),
    ("mm", "N毫米|N公釐"),
    ("μm", "N微米"),
    ("nm", "N奈米|N納米"),
    ("ft", "N英尺|N呎"),
    ("kg", "N公斤|N千克"),
    ("g", "N公克|N克"),
    ("mg", "N毫克"),
    ("μg mcg", "N微克"),
    ("lb lbs", "N磅"),
    ("oz", "N盎司"),
    ("L l", "N公升|N升"),
    ("ml", "N毫升|Ncc|N西西"),
    ("cc c.c.", "N西西|N毫升"),
    ("mmHg", "N毫米汞柱"),
    ("kWh", "N度|N度電|N千瓦小時|N千瓦時"),
    ("kcal", "N大卡|N千卡"),
    ("°C", "N度|攝氏N度|N度C|N攝氏度"),
    ("°F", "華氏N度|N度F|N華氏度"),
    ("°", "N度"),
    ("h hr hrs", "N小時|N個小時"),
    ("min mins", "N分鐘|N分"),
    ("sec", "N秒|N秒鐘"),
    ("ms", "N毫秒"),
    ("Hz", "N赫茲|N赫"),
    ("kW", "N千瓦|N瓩"),
    ("W", "N瓦|N瓦特"),
    ("V", "N伏特|N伏"),
    ("mAh", "N毫安培小時|N毫安培|N毫安時|N毫安"),
    ("am", "上午N點|早上N點"),
    ("pm", "下午N點|晚上N點"),
    ("dB", "N分貝"),
    ("F", "N樓"),
];

/// The signs of arithmetic. The minus has other meanings too, and is not among them.
const SIGNS: [(char, &str); 13] = [
    ('+', "加|加上|正|plus"),
    ('×', "乘|乘以|乘上"),
    ('÷', "除以|除"),
    ('=', "等於|是"),
    ('>', "大於|超過"),
    ('<', "小於|不到"),
    ('≥', "大於等於|大於或等於"),
    ('≤', "小於等於|小於或等於"),
    ('≠', "不等於"),
    ('≈', "約等於|約"),
    ('±', "正負|加減"),
    ('√', "根號"),
    ('°', "度"),
];

/// The length in bytes of the longest unit that `text` starts with, and the ways to say it.
pub fn unit(text: &str) -> Option<(usize, &'static str)> {
    let rest = text.strip_prefix(' ').unwrap_or(text);
    if !rest.starts_with(|c: char| c.is_ascii_alphabetic() || "%‰°μ".contains(c)) {
        return None;
    }
    let fits = |written: &&str| {
        let Some((start, after)) = rest.split_at_checked(written.len()) else { return false };
        let ends = !written.ends_with(char::is_alphanumeric) || !after.starts_with(|c: char| c.is_ascii_alphabetic());
        ends && if written.len() == 1 { start == *written } else { start.eq_ignore_ascii_case(written) }
    };
    let found =
        UNITS.iter().flat_map(|(written, said)| written.split(' ').filter(fits).map(|each| (each.len(), *said)));
    found.max().map(|(length, said)| (length + text.len() - rest.len(), said))
}

/// The ways to say a sign, given the character after it. A comparison is one only before a number.
pub fn sign(c: char, next: Option<char>) -> Option<&'static str> {
    let is_bracket = matches!(c, '<' | '>') && !next.is_some_and(|next| next.is_ascii_digit());
    SIGNS.iter().find(|(sign, _)| *sign == c && !is_bracket).map(|(_, said)| *said)
}

/// Whether `text` starts with a number, which may have a currency's sign before it or lack its first zero.
pub fn starts_with_amount(text: &str) -> bool {
    let mut signs = CURRENCIES.iter().flat_map(|(signs, _)| signs.split(' ')).chain([".", ""]);
    signs.any(|sign| text.strip_prefix(sign).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())))
}

/// Whether a point after this text is a decimal one, as in .5, and no full stop.
pub fn opens_a_decimal(before: &str) -> bool {
    before.is_empty() || before.ends_with([' ', '-', '(', '=', '$'])
}

/// Whether the full-width comma at `chars[at]` parts thousands. Only a zero after it shows that: 1，000.
pub fn parts_thousands(chars: impl Fn(usize) -> Option<char>, at: usize) -> bool {
    let is_digit = |offset| chars(at.wrapping_add_signed(offset)).is_some_and(|c| c.is_ascii_digit());
    chars(at + 1) == Some('0') && [-1, 2, 3].into_iter().all(is_digit) && !is_digit(4)
}

/// The first of several ways to say something.
pub fn usual(ways: &str) -> &str {
    ways.split('|').next().unwrap_or(ways)
}

/// The number in a circle or in brackets, as in a list.
pub fn list_number(c: char) -> Option<u64> {
    let sets = [('①', 1, 20), ('⑴', 1, 20), ('⒈', 1, 20), ('⓵', 1, 10), ('❶', 1, 10), ('➀', 1, 10), ('➊', 1, 10)];
    let sets = sets.into_iter().chain([('㈠', 1, 10), ('㊀', 1, 10), ('㉑', 21, 15), ('㊱', 36, 15), ('⓪', 0, 1)]);
    sets.into_iter().find_map(|(first, value, count)| {
        u64::from(c).checked_sub(first.into()).filter(|offset| *offset < count).map(|offset| value + offset)
    })
}

/// The value of a Roman numeral that is one character, such as Ⅲ.
pub fn roman_numeral(c: char) -> Option<u64> {
    (1..).zip('Ⅰ'..='Ⅻ').chain((1..).zip('ⅰ'..='ⅻ')).find(|(_, numeral)| *numeral == c).map(|(value, _)| value)
}

/// The value of a raised digit.
pub fn raised_digit(c: char) -> Option<u64> {
    (0..).zip("⁰¹²³⁴⁵⁶⁷⁸⁹".chars()).find(|(_, digit)| *digit == c).map(|(value, _)| value)
}

/// The ways to say an amount after this sign.
pub fn currency(sign: &str) -> Option<&'static str> {
    CURRENCIES.iter().find(|(signs, _)| signs.split(' ').any(|each| each == sign)).map(|(_, ways)| *ways)
}

/// A regular expression for the start of a text, in which `(N)` stands for a number, `(A)` for one that may
/// have Han units, and `(C)` for a currency's sign.
pub fn form(form: &str) -> Regex {
    let currencies: Vec<_> = CURRENCIES.iter().flat_map(|(signs, _)| signs.split(' ')).map(regex::escape).collect();
    let form = form
        .replace("(N)", &format!("({NUMBER})"))
        .replace("(A)", &format!("({NUMBER}(?:[十百千萬万億亿]+(?:{NUMBER})?)*)"))
        .replace("(C)", &format!("({})", currencies.join("|")));
    pattern(&format!("^(?:{})", form.replace(r"\d", "[0-9]")))
}
