//! The ways to say what is written with digits and signs. Texts arrive in Simplified script.
//!
//! Where a form has two meanings, as 1/2 has, both are right: context is the speaker's concern.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::numbers::{self, amount, decimal, integer, is_measured};
use super::pattern::Pattern;
use crate::lang::zh::notation;
use crate::lang::zh::numbers::cardinal;
use crate::unicode::is_han;

/// Takes the text before a match, its groups, and the text after it. `None` declines the match.
type Rule = fn(&str, &Captures, &str) -> Option<Pattern>;

/// The first that accepts wins. See [`notation::form`] for the capitals.
const FORMS: [(&str, Rule); 14] = [
    (r"7[- ]?(?i:eleven)|7-11", |_, _, _| Some(Pattern::words("seveneleven|七eleven|七十一|七一一|七到十一|七至十一"))),
    (r"(\d{3,4})([-/.])(\d\d?)([-/.])(\d\d?)[日号]?", date),
    (r"(\d\d?)/(\d\d?)/(\d{4})", date_with_the_year_last),
    (r"(\+)?(?:\(\d{2,4}\) ?|\d+[- ])?\d+(?:-\d+)+", hyphenated),
    (r"(\d\d?):(\d\d)(?::(\d\d))?", time),
    (r"(\d{1,4})/(\d{1,4})", slash),
    (r"(\d{1,3}) ([1-9])/([2-9])", mixed_fraction),
    (r"(\d+)\.(\d)([度块])", tenths_last),
    (r"\.(\d+)", |before, groups, _| {
        notation::opens_a_decimal(before).then(|| with("零點N|點N", &Pattern::digits(&groups[1])))
    }),
    (r"\^(\d{1,3})", |_, groups, _| Some(exponent(&groups[1]))),
    (r"(?:No\. ?|#)(\d{1,6})号?", |_, groups, _| Some(with("N號|第N號|第N|N|numberN|noN", &integer(&groups[1], "")))),
    (r"(\d{1,6})(st|nd|rd|th)", |_, groups, _| Some(with(&format!("第N|N{}", &groups[2]), &integer(&groups[1], "")))),
    (r"(?:100%|百分之百)", |_, _, _| Some(Pattern::words("百分之一百|百分之百|百分百|一百趴|一百percent"))),
    (r"(C) ?(A)(?: ?[-~] ?(A))?(?:元|块钱?)?", money),
];

/// The length in bytes of the expression that `rest` starts with, and the ways to say it.
pub fn find(before: &str, rest: &str) -> Option<(usize, Pattern)> {
    static RULES: LazyLock<Vec<(Regex, Rule)>> =
        LazyLock::new(|| FORMS.iter().map(|&(form, rule)| (notation::form(form), rule)).collect());
    let c = rest.chars().next().filter(|&c| !is_han(c) || numbers::is_numeral(c) || matches!(c, '廿' | '卅'))?;
    let after = &rest[c.len_utf8()..];
    let by_form = |(form, rule): &(Regex, Rule)| {
        let groups = form.captures(rest)?;
        let after = &rest[groups[0].len()..];
        let cuts_a_number = ends_in_digit(&groups[0]) && starts_with_digit(after.strip_prefix('.').unwrap_or(after));
        Some((groups[0].len(), rule(before, &groups, after).filter(|_| !cuts_a_number)?))
    };
    let may_open = c.is_ascii_digit() || c.is_ascii_uppercase() || "+(#.^$¥€£百".contains(c);
    with_unit(before, rest)
        .filter(|_| !rest.starts_with("100%"))
        .or_else(|| RULES.iter().filter(|_| may_open).find_map(by_form))
        .or_else(|| number(rest))
        .or_else(|| power(before, rest))
        .or_else(|| Some((c.len_utf8(), numbers::financial_digit(c, after).or_else(|| sign(before, c, after))?)))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}

fn with(ways: &str, number: &Pattern) -> Pattern {
    Pattern::of(ways, &[('N', number)])
}

fn number(text: &str) -> Option<(usize, Pattern)> {
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| notation::form("(N)"));
    if let Some(length) = numbers::with_units(text) {
        return Some((length, amount(&text[..length], &text[length..])));
    }
    let digits = starts_with_digit(text).then(|| &*DIGITS)?.find(text)?;
    Some((digits.end(), decimal(digits.as_str(), &text[digits.end()..])))
}

/// An amount or a range with a unit, whose name may be said before it: 百分之十到二十.
fn with_unit(before: &str, text: &str) -> Option<(usize, Pattern)> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| notation::form("(A)(?:[%‰]? ?[-~到至] ?(A))?"));
    let groups = starts_with_digit(text).then(|| &*FORM)?.captures(text)?;
    let alone = || Some((groups[1].len(), notation::unit(&text[groups[1].len()..])?, None));
    let range = groups.get(2).and_then(|to| Some((to.end(), notation::unit(&text[to.end()..])?, Some(to.as_str()))));
    let (end, (length, ways), to) = range.or_else(alone)?;
    // A unit in letters may be said, and written down, as those letters.
    let letters: String = text[end..end + length].chars().filter(|c| c.is_alphabetic()).collect();
    let ways = if letters.is_empty() { ways.into() } else { format!("{ways}|N{}", letters.to_lowercase()) };
    let ways = if before.ends_with("华氏") { ways + "|N度" } else { ways };
    let from = amount(&groups[1], "个");
    let Some(to) = to.map(|to| amount(to, "个")) else { return Some((end + length, with(&ways, &from))) };
    let span = |from: Pattern, to: Pattern| Pattern::Sequence(vec![from, Pattern::words("到|至"), to]);
    let each = span(Pattern::Any(vec![with(&ways, &from), from.clone()]), with(&ways, &to));
    Some((end + length, Pattern::Any(vec![with(&ways, &span(from, to)), each])))
}

fn money(before: &str, groups: &Captures, _: &str) -> Option<Pattern> {
    let ways = notation::currency(&groups[1]).filter(|_| !before.ends_with(|c: char| c.is_ascii_alphabetic()))?;
    // 港幣HK$50 has its name already.
    let ways = &format!("{ways}{}", if before.ends_with('币') { "|N元|N" } else { "" });
    let mut parts = vec![amount(&groups[2], "元")];
    parts.extend(groups.get(3).into_iter().flat_map(|to| [Pattern::words("到|至"), amount(to.as_str(), "元")]));
    Some(with(ways, &Pattern::Sequence(parts)))
}

/// A month, a day or an hour, if it is no greater than `most`.
fn counted(digits: &str, most: u64) -> Option<Pattern> {
    digits.parse().is_ok_and(|value: u64| value <= most && digits.len() <= 2).then(|| integer(digits, "日"))
}

fn month_and_day(month: &str, day: &str, ways: &str) -> Option<Pattern> {
    Some(Pattern::of(ways, &[('M', &counted(month, 12)?), ('D', &counted(day, 31)?)]))
}

fn year_and_month(year: &str, month: &str) -> Option<Pattern> {
    let (year, month) = (matches!(year.len(), 3 | 4).then(|| integer(year, "年"))?, counted(month, 12)?);
    Some(Pattern::of("Y年M月", &[('Y', &year), ('M', &month)]))
}

fn full_date(year: &str, month: &str, day: &str) -> Option<Pattern> {
    Some(Pattern::Sequence(vec![year_and_month(year, month)?, with("N日|N號|N", &counted(day, 31)?)]))
}

fn date(_: &str, groups: &Captures, _: &str) -> Option<Pattern> {
    full_date(&groups[1], &groups[3], &groups[5]).filter(|_| groups[2] == groups[4])
}

fn date_with_the_year_last(_: &str, groups: &Captures, _: &str) -> Option<Pattern> {
    let ways: Vec<_> =
        [(1, 2), (2, 1)].iter().filter_map(|&(m, d)| full_date(&groups[3], &groups[m], &groups[d])).collect();
    (!ways.is_empty()).then_some(Pattern::Any(ways))
}

/// A telephone number or a code, whose hyphens are silent; or a month, a day or a range that looks like one.
fn hyphenated(before: &str, groups: &Captures, after: &str) -> Option<Pattern> {
    let parts: Vec<_> = groups[0].split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let mut ways = Vec::new();
    if let [first, second] = parts[..] {
        let is_quantity = is_measured(after) || parts.iter().all(|part| part.ends_with("000"));
        let is_code = first.starts_with('0') || first.len() >= 3 && second.len() >= 4 && !is_quantity;
        let day = month_and_day(first, second, "M月D日|M月D號").filter(|_| first.len() == 2 && second.len() == 2);
        ways.extend(year_and_month(first, second).filter(|_| first.len() == 4).or(day));
        if !is_code && ways.is_empty() {
            return None;
        }
        let joint = Pattern::words(if is_code { "|到|至|之|減" } else { "到|至|比|之|減" });
        ways.push(Pattern::Sequence(vec![integer(first, after), joint, integer(second, after)]));
    } else if after.trim_start().starts_with(['=', ':', '/']) || before.ends_with([':', '/']) {
        return None;
    } else {
        let part = |digits: &&str| with("N|N之|N到|N減", &integer(digits, ""));
        let (last, others) = parts.split_last()?;
        ways.push(Pattern::Sequence(others.iter().map(part).chain([integer(last, after)]).collect()));
    }
    if parts.concat().len() >= 7 && (parts.len() > 2 || parts[0].starts_with('0')) {
        ways.insert(0, Pattern::digits(&groups[0]));
    }
    let plus = Pattern::words(if groups.get(1).is_some() { "加|正|" } else { "" });
    Some(Pattern::Sequence(vec![plus, Pattern::Any(ways)]))
}

fn time(_: &str, groups: &Captures, _: &str) -> Option<Pattern> {
    let sixtieths = |digits: &str, ways: &str, zero: &str| match digits.parse().ok().filter(|value| *value < 60)? {
        0 => Some(Pattern::words(zero)),
        // Without its 分, 兩點五 would be a decimal.
        value @ 1..=9 => Some(with(
            &format!("零{}|{}", ways.replace('|', "|零"), notation::usual(ways)),
            &Pattern::text(cardinal(value)),
        )),
        value => {
            Some(with(&format!("{ways}{}", if value == 30 { "|半" } else { "" }), &Pattern::text(cardinal(value))))
        }
    };
    let minutes = sixtieths(&groups[2], "N分|N", "|整|鐘|零分|零零分|零零")?;
    let seconds =
        groups.get(3).map_or(Some(Pattern::text("")), |digits| sixtieths(digits.as_str(), "N秒|N", "|零秒"))?;
    let slots = [('H', &counted(&groups[1], 99)?), ('M', &minutes), ('S', &seconds), ('B', &integer(&groups[2], ""))];
    let other = if groups.get(3).is_some() { "H小時MS" } else { "H比B|H分B秒" };
    Some(Pattern::of(&format!("H點MS|H時MS|{other}"), &slots))
}

fn slash(_: &str, groups: &Captures, after: &str) -> Option<Pattern> {
    let (first, second) = (&groups[1], &groups[2]);
    let day = month_and_day(first, second, if after.starts_with(['日', '号']) { "M月D" } else { "M月D日|M月D號|M月D" });
    let date = day.or_else(|| year_and_month(first, second));
    // 血壓120/80 is two numbers.
    let is_pair = date.is_none() && first.parse::<u64>().ok() >= second.parse().ok();
    let ways = if is_pair { "AB|B分之A|A除以B|A比B" } else { "B分之A|A除以B" };
    let numbers = Pattern::of(ways, &[('A', &integer(first, "")), ('B', &integer(second, ""))]);
    Some(Pattern::Any(date.into_iter().chain([numbers]).collect()))
}

/// 1 1/2 is one and a half.
fn mixed_fraction(_: &str, groups: &Captures, _: &str) -> Option<Pattern> {
    let [whole, above, below] = [1, 2, 3].map(|index| integer(&groups[index], ""));
    let slots = [('W', &whole), ('A', &above), ('B', &below)];
    (groups[2] < groups[3]).then(|| Pattern::of("W又B分之A|WB分之A", &slots))
}

/// 37.5度 is also 三十七度五.
fn tenths_last(_: &str, groups: &Captures, _: &str) -> Option<Pattern> {
    let slots =
        [('W', &integer(&groups[1], "")), ('T', &Pattern::digits(&groups[2])), ('U', &Pattern::text(&groups[3]))];
    Some(Pattern::of("W點TU|WUT", &slots))
}

fn exponent(digits: &str) -> Pattern {
    let name = match digits {
        "2" => "|平方|的平方",
        "3" => "|立方|的立方",
        _ => "",
    };
    with(&format!("的N次方|的N次{name}"), &integer(digits, ""))
}

/// Raised digits after a number.
fn power(before: &str, rest: &str) -> Option<(usize, Pattern)> {
    let length = rest.find(|c| notation::raised_digit(c).is_none()).unwrap_or(rest.len());
    (length > 0 && ends_in_digit(before)).then(|| (length, exponent(&String::from_iter(rest[..length].nfkc()))))
}

fn sign(before: &str, c: char, after: &str) -> Option<Pattern> {
    let (before, next) = (before.trim_end(), after.trim_start().chars().next());
    let (follows_number, precedes_number) = (ends_in_digit(before), next.is_some_and(|next| next.is_ascii_digit()));
    let between = follows_number && precedes_number;
    // 出口-5號 and COVID-19 have no minus.
    let is_dash = before.ends_with(|c: char| c.is_ascii_alphabetic())
        || after.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['号', '楼', '月', '日', '点', '年']);
    Some(Pattern::words(match c {
        '-' if between => "到|至|比|減|之|槓",
        '-' if notation::starts_with_amount(after) && !is_dash => "負|零下|到|至|減|之",
        '-' => "|到|至|減|負|之|槓",
        '~' if between => "到|至",
        '~' => "|到|至",
        ':' if between => "比",
        '/' if between => "除以|比|",
        '/' => "|每|一|除以",
        'x' | 'X' | '*' if between => "乘|乘以|x",
        'x' | 'X' if precedes_number && before.ends_with(is_han) => "x|乘|乘以",
        '廿' => "廿|二十",
        '卅' => "卅|三十",
        _ if let Some(value) = notation::roman_numeral(c) => {
            return Some(Pattern::words(&format!("{}|{}", cardinal(value), String::from_iter(c.nfkc()))));
        }
        '&' => "和|與|and|",
        '¼'..='¾' | '⅐'..='⅞' => {
            let parts: Vec<_> = String::from_iter(c.nfkd()).rsplit('⁄').flat_map(str::parse).map(cardinal).collect();
            return Some(Pattern::text(format!("{}{}", if follows_number { "又" } else { "" }, parts.join("分之"))));
        }
        _ => notation::sign(c, next)?,
    }))
}
