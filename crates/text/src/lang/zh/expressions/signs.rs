//! The signs whose meaning hangs on the numbers beside them.

use super::marks::{Around, Hyphen, ends_in_digit, joins_a_range, starts_with_digit};
use super::said::Said;
use crate::lang::zh::notation;
use crate::unicode::is_han;

/// What `c` is said as. `None` leaves it to the rules for any text.
pub fn read(c: char, around: Around) -> Option<Said> {
    let (before, after) = (around.before.trim_end(), around.after.trim_start());
    let between = ends_in_digit(before) && starts_with_digit(after);
    let in_a_sum = around.is_in_a_sum() && (ends_in_digit(before) || before.ends_with(')'));
    match c {
        '-' => hyphen(around),
        '/' if in_a_sum => Some(Said::sure("除以")),
        '~' if joins_a_range(before, after) => Some(Said::sure("到")),
        '~' if ends_in_digit(before) && starts_with_digit(after.trim_start_matches('-')) => Some(Said::sure("到")),
        '/' if is_a_rate(around) => Some(Said::sure("每")),
        'x' | 'X' | '*'
            if between || c == 'x' && before.ends_with(is_han) && starts_with_digit(after) && !is_a_model(after) =>
        {
            Some(Said::sure("乘"))
        }
        ':' if between => Some(Said::guess("比")),
        _ => notation::sign(c, after.chars().next()).map(|names| Said::sure(notation::usual(names))),
    }
}

fn hyphen(around: Around) -> Option<Said> {
    Some(Said::sure(match Hyphen::of(around) {
        Hyphen::Subtraction => "減",
        Hyphen::Flat => "之",
        Hyphen::Range => "到",
        Hyphen::BetweenNumbers => "、",
        Hyphen::Negative => "負",
        Hyphen::InName | Hyphen::Dash => return None,
    }))
}

/// 50元/斤.
fn is_a_rate(around: Around) -> bool {
    around.before.chars().rev().take(4).any(|c| c.is_ascii_digit())
        && around
            .precedes("人 位 斤 公斤 公里 公升 坪 年 月 週 天 日 晚 時 小時 分 秒 次 個 份 張 件 瓶 包 盒 杯 間 台 顆")
}

/// 雞排x2 is a count, and X100 a product.
fn is_a_model(after: &str) -> bool {
    after.chars().take_while(char::is_ascii_alphanumeric).count() > 2
}
