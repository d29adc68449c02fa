//! The ways that `standard@3` allows a hyphen to be said.

use super::numbers::{self, integer};
use super::pattern::Pattern;
use super::version::TextRole;
use crate::lang::zh::expressions::marks::{Around, Hyphen, Pair, ends_in_digit, split_number, starts_with_digit};
use crate::unicode::is_han;

/// What `around.after` starts with, where `standard@2` would take it for a code or a month: the 0 of 0-3, the 2000 of
/// 幻象-2000-5, and all of 2011-12年.
pub fn before_one(around: Around) -> Option<(usize, Pattern)> {
    let (first, rest) = Some(around.after).filter(|text| starts_with_digit(text)).map(split_number)?;
    let (second, after) = split_number(rest.strip_prefix(['-', '~']).filter(|rest| starts_with_digit(rest))?);
    if [first, second].iter().any(|number| number.contains(['.', ','])) || after.starts_with(['%', '-']) {
        None
    } else if (first.len(), second.len()) == (4, 2) && after.starts_with('年') {
        let last = Pattern::Any(vec![Pattern::digits(second), integer(second, "年")]);
        let years = Pattern::of("F到L|F至L", &[('F', &integer(first, "年")), ('L', &last)]);
        Some((around.after.len() - after.len(), years))
    } else {
        let is_alone = first == "0"
            && second.len() <= 2
            && !after.starts_with(|c: char| c.is_ascii_alphabetic() || " °‰".contains(c))
            || Hyphen::before(first, Around { after: rest, ..around }) == Some(Hyphen::InName);
        is_alone.then(|| (first.len(), integer(first, "")))
    }
}

/// Takes from the `ways` of an expression, such as 10-12, what the words around its hyphen rule out.
pub fn within(written: &str, around: Around, ways: Pattern) -> Pattern {
    match written.split_once('-') {
        Some((from, to))
            if ends_in_digit(to) && !from.starts_with(|c: char| c.is_alphabetic() || "$¥€£".contains(c)) =>
        {
            between_numbers(
                Around { before: &[around.before, from].concat(), after: &[to, around.after].concat() },
                ways,
            )
        }
        _ => ways,
    }
}

/// `any` is all that a hyphen here can be said as.
pub fn alone(around: Around, side: TextRole, any: Pattern) -> Pattern {
    let follows_a_number = around.before.chars().rev().take(6).any(numbers::is_numeral);
    let ways = match Hyphen::of(around) {
        Hyphen::InName if side == TextRole::Transcript => "|負|到|至|減|之|槓",
        Hyphen::BetweenNumbers if Pair::of(around).is_in_a_code() => "|之|槓|到|至|比",
        Hyphen::Negative if side == TextRole::Transcript => "負|零下|到|至|減|之",
        _ if side == TextRole::Transcript => return any,
        Hyphen::BetweenNumbers => return between_numbers(around, any),
        Hyphen::Range if Pair::of(around).from.contains('.') => return between_numbers(around, any),
        Hyphen::Subtraction => "減",
        Hyphen::Flat => "之|槓|到|至",
        Hyphen::Range => "到|至",
        Hyphen::Negative if follows_a_number => "負|零下|到|至",
        Hyphen::Negative => "負|零下",
        // Nothing shows that 方案-3 has no minus.
        Hyphen::InName if around.before.ends_with(is_han) => "|負|到|至|之|槓",
        Hyphen::InName | Hyphen::Dash => "|到|至|之|槓",
    };
    Pattern::words(&format!("{ways}{}", if may_subtract(around) { "|減|負" } else { "" }))
}

fn may_subtract(around: Around) -> bool {
    around.is_in_a_sum() || around.is_near("= + × ÷ 等於 是多少 為多少 計算 算式")
}

/// Takes from `ways` what the words around a hyphen rule out.
fn between_numbers(around: Around, ways: Pattern) -> Pattern {
    let pair = Pair::of(around);
    let (is_short, is_score) = (pair.from.len() <= 3 && !pair.from.starts_with('0'), pair.around.is_score());
    let ruled_out = [
        ('減', !around.is_in_a_sum() && (pair.has_unit() || !may_subtract(around))),
        ('比', pair.has_unit() && pair.rises() && !is_score),
        ('到', is_short && is_score && !pair.rises() && !pair.has_unit()),
        ('至', is_short && is_score && !pair.rises() && !pair.has_unit()),
        ('月', is_short && pair.from.len() < 3 && (pair.has_unit() || is_score)),
    ];
    ruled_out.into_iter().filter(|(_, is_out)| *is_out).fold(ways, |ways, (c, _)| ways.without(c).unwrap_or(ways))
}
