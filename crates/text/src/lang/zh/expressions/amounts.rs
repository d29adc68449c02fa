//! Amounts and ranges, with their signs, units and currencies.

use regex::Captures;

use super::marks::{Around, Hyphen, Pair};
use super::number::{is_code, quantity, spell};
use super::said::Said;
use crate::lang::zh::notation;
use crate::lang::zh::numbers::one_by_one;
use crate::unicode::is_han;

/// Digits with any Han units among them, as in 3萬5000, before the word `after`.
fn amount(written: &str, after: &str) -> String {
    let is_digits = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',');
    let (digits, rest) = written.split_at(written.find(|c| !is_digits(c)).unwrap_or(written.len()));
    let (units, rest) = rest.split_at(rest.find(is_digits).unwrap_or(rest.len()));
    match units {
        "" => quantity(digits, after),
        _ if rest.is_empty() => quantity(digits, units) + units,
        _ => quantity(digits, units) + units + &amount(rest, ""),
    }
}

/// Puts one amount, or the two of a range, into a unit's name.
fn fill(name: &str, from: &str, to: Option<regex::Match>) -> String {
    let after = name.split_once('N').map_or("", |(_, after)| after);
    let amounts: Vec<_> = [from].into_iter().chain(to.map(|to| to.as_str())).map(|each| amount(each, after)).collect();
    // 百分之十到百分之二十
    let joint = if after.is_empty() { format!("到{}", name.replace('N', "")) } else { "到".into() };
    name.replace('N', &amounts.join(&joint))
}

pub fn money(groups: &Captures, around: Around) -> Option<Said> {
    let name = notation::usual(notation::currency(&groups[1])?);
    // 新台幣NT$500
    let name = if around.follows("幣 币") { &name[name.find('N')?..] } else { name };
    let text = fill(name, &groups[2], groups.get(3));
    (!around.follows_a_letter()).then(|| Said { text, is_guess: &groups[1] == "¥" })
}

/// An amount or a range whose unit is the start of `around.after`, and the length of that unit.
pub fn with_unit(groups: &Captures, around: Around) -> Option<(Said, usize)> {
    let (length, names) = notation::unit(around.after)?;
    // A12F, ABC-12L and 米格-21F are codes.
    let before = Around { before: around.before.trim_end_matches('-'), ..around };
    let is_in_a_name = before.before.ends_with(is_han) && Hyphen::before(&groups[0], around) == Some(Hyphen::InName);
    let is_a_network = around.precedes("g網 g网 g手機 g吃到飽 g訊號");
    let is_in_a_code = before.follows_a_letter() && !before.before.ends_with(['x', 'X']) && !around.precedes("%");
    if is_a_network || is_in_a_name || is_in_a_code {
        return None;
    }
    let name = names.split('|').find(|name| *name == "N公里" && around.is_labelled("時速 时速"));
    let name = name.unwrap_or(notation::usual(names));
    let name = if name.starts_with("華氏") && around.follows("華氏 华氏") { "N度" } else { name };
    let is_guess = name == "N樓" && around.is_near("溫 温 烤 度");
    Some((Said { text: fill(name, &groups[1], groups.get(2)), is_guess }, length))
}

pub fn shop(_: &Captures, around: Around) -> Option<Said> {
    let is_range = around.precedes("歲 月 日 號 點 天 年 個 樓") || around.is_in_a_sum();
    let is_apart = !around.before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-');
    (!is_range && is_apart).then(|| Said::sure(" seven eleven "))
}

pub fn telephone(groups: &Captures, around: Around) -> Option<Said> {
    let parts: Vec<_> = groups[0].split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let is_year = |part: &&str| part.len() == 4 && (part.starts_with('1') || part.starts_with("20"));
    let is_certain = parts.len() > 2 || groups[0].starts_with(['0', '(', '+']);
    let is_quantity = around.is_measured() || parts.iter().all(|part| part.ends_with("000"));
    let looks_like_a_range = parts.iter().all(is_year) || parts.iter().all(|part| part.ends_with("00"));
    if around.is_in_a_sum() || !is_certain && (is_quantity || looks_like_a_range && !is_code(around)) {
        return None;
    }
    let may_be_a_range = parts[0].parse::<u64>().ok() < parts[parts.len() - 1].parse().ok();
    let said = parts.into_iter().map(one_by_one).collect::<Vec<_>>().join("、");
    let text = format!("{}{said}", if groups[0].starts_with('+') { "加" } else { "" });
    Some(Said { text, is_guess: !is_certain && may_be_a_range && !is_code(around) })
}

/// A range, a score, or a house number such as 12-1號.
pub fn range(groups: &Captures, around: Around) -> Option<Said> {
    let (from, to, is_hyphen) = (&groups[1], &groups[2], groups[0].contains('-'));
    let pair = Pair { from, to, around };
    if pair.is_in_a_code() || around.precedes(": /") || is_hyphen && (around.precedes("-") || around.is_in_a_sum()) {
        return None;
    }
    let (rises, has_unit, is_measured) = (pair.rises(), pair.has_unit(), around.is_measured());
    let is_year = |number: &str| number.len() == 4 && number.parse().is_ok_and(|year: u16| year < 2100);
    let is_dated = is_year(from) && (is_year(to) && !from.ends_with("000") || to.len() == 2);
    if is_dated && (!is_measured || around.precedes("年")) {
        return Some(Said::sure([from, to].map(one_by_one).join("到")));
    }
    let is_address = around.precedes("號 号") && (!rises || around.follows("路 街 段 巷 弄"))
        || around.follows("圖 图 表 附件") && !is_measured;
    let (joint, is_guess) = match () {
        () if !is_hyphen => ("到", false),
        () if is_address => ("之", false),
        () if around.is_score() && !(has_unit && rises) => ("比", false),
        () if rises || has_unit => ("到", !has_unit && !to.ends_with('0')),
        () => ("比", true),
    };
    let after = if joint == "到" { around.after } else { "" };
    let said = |number| spell(number, Around { before: if around.follows("第") { "第" } else { "共" }, after }).text;
    Some(Said { text: format!("{}{joint}{}", said(from), said(to)), is_guess })
}
