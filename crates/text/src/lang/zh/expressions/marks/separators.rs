//! The full-width commas and raised dots that are part of a number.

use super::around::{Around, ends_in_digit};

/// The characters on each side that bear on a separator.
const CONTEXT: usize = 12;

/// Turns each full-width comma into `,` within a number and `、` elsewhere, and a raised dot that is a decimal point
/// into one. A dot that may be part of a date, as in 3·15, stays.
pub fn settle(text: &mut [char]) {
    for at in 0..text.len() {
        if !matches!(text[at], '，' | '·') {
            continue;
        }
        let is_numeral = |at: usize| text.get(at).is_some_and(|&c| c.is_ascii_digit() || is_han_digit(c) || c == '十');
        let side = |chars: &[char]| String::from_iter(chars);
        let sides = (is_numeral(at.wrapping_sub(1)) && is_numeral(at + 1)).then(|| {
            [side(&text[at.saturating_sub(CONTEXT)..at]), side(&text[at + 1..text.len().min(at + 1 + CONTEXT)])]
        });
        let around = sides.as_ref().map(|[before, after]| Around { before, after });
        text[at] = match text[at] {
            '，' if around.is_some_and(parts_thousands) => ',',
            '，' => '、',
            _ => around.and_then(decimal_point).unwrap_or('·'),
        };
    }
}

fn is_han_digit(c: char) -> bool {
    "零〇○一二三四五六七八九".contains(c)
}

/// The digits on each side of a separator, and what is around them.
fn digits(around: Around<'_>) -> (&str, &str, Around<'_>) {
    let is_digit = |c: char| c.is_ascii_digit();
    let (before, after) = (around.before.trim_end_matches(is_digit), around.after.trim_start_matches(is_digit));
    (&around.before[before.len()..], &around.after[..around.after.len() - after.len()], Around { before, after })
}

fn parts_thousands(around: Around) -> bool {
    let (first, second, outer) = digits(around);
    if second.len() != 3 || !(1..=3).contains(&first.len()) {
        return false;
    } else if first.len() == 3 && outer.before.strip_suffix(',').is_some_and(ends_in_digit) {
        return true;
    }
    // 10:30，150人 and 3-2，500人, but not 1，000-2，500元.
    let earlier = outer.before.strip_suffix(['.', ':', '/', '-']).filter(|before| ends_in_digit(before));
    let ends_another = earlier.is_some_and(|before| !before.trim_end_matches(char::is_numeric).ends_with(','));
    let is_a_name = outer.follows_a_letter() && !outer.follows("NT NTD TWD USD RMB") || outer.follows("第 編號 出口");
    // 101，102 and 100，200元 are lists.
    let is_amount = outer.list(&['，']).is_measured() || outer.follows("$");
    let is_a_list = first.len() == 3 && (!is_amount || first.ends_with('0') && second.ends_with('0'));
    !(ends_another || is_a_name || is_a_list || first.starts_with('0'))
}

fn decimal_point(around: Around) -> Option<char> {
    let (whole, decimals, outer) = digits(around);
    if whole.is_empty() || decimals.is_empty() {
        let before = around.before.trim_end_matches(|c| is_han_digit(c) || c == '十');
        let outer = Around { before, after: around.after.trim_start_matches(is_han_digit) };
        let is_number = whole.is_empty() && around.after.starts_with(is_han_digit);
        return (is_number && (outer.precedes_a_unit() || outer.follows("分之"))).then_some('點');
    }
    let is_up_to = |digits: &str, most| digits.len() <= 2 && digits.parse().is_ok_and(|n: u8| (1..=most).contains(&n));
    let is_alone = !outer.follows(". $") && !outer.precedes("·") && !outer.precedes_a_unit();
    (!(is_up_to(whole, 12) && is_up_to(decimals, 31) && is_alone)).then_some('.')
}
