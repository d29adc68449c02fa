//! The signs whose meaning hangs on the numbers beside them.

use std::sync::LazyLock;

use regex::Regex;

use super::around::{Around, Said, ends_in_digit, starts_with_digit};
use crate::mandarin::han::is_han;
use crate::mandarin::notation;

/// What `c` is said as. `None` leaves it to the rules for any text.
pub fn read(c: char, around: Around) -> Option<Said> {
    let (before, after) = (around.before.trim_end(), around.after.trim_start());
    let between = ends_in_digit(before) && starts_with_digit(after);
    let in_a_sum = around.is_in_a_sum() && (ends_in_digit(before) || before.ends_with(')'));
    match c {
        '-' if in_a_sum => Some(Said::sure("減")),
        '/' if in_a_sum => Some(Said::sure("除以")),
        '-' if is_a_flat(before, after) => Some(Said::sure("之")),
        '-' | '~' if joins_a_range(before, after) => Some(Said::sure("到")),
        '~' if ends_in_digit(before) && starts_with_digit(after.trim_start_matches('-')) => Some(Said::sure("到")),
        '/' if is_a_rate(around) => Some(Said::sure("每")),
        '-' if between => Some(Said::sure("、")),
        '-' if notation::starts_with_amount(around.after) => minus(around),
        'x' | 'X' | '*'
            if between || c == 'x' && before.ends_with(is_han) && starts_with_digit(after) && !is_a_model(after) =>
        {
            Some(Said::sure("乘"))
        }
        ':' if between => Some(Said::guess("比")),
        _ => notation::sign(c, after.chars().next()).map(|names| Said::sure(notation::usual(names))),
    }
}

/// 5樓-2, but not 5樓-7樓.
fn is_a_flat(before: &str, after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
    let ends = ['樓', '楼', 'F'];
    before.strip_suffix(ends).is_some_and(ends_in_digit) && rest.len() < after.len() && !rest.starts_with(ends)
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

/// 3月-5月, 週一~週五, 9:00-17:30 and 早上9點-下午5點.
fn joins_a_range(before: &str, after: &str) -> bool {
    static FORMS: LazyLock<Option<(Regex, Regex)>> = LazyLock::new(|| {
        let (numeral, weekday) = ("[0-9零一二兩两三四五六七八九十百千萬万億亿]", "(?:週|周|星期|禮拜|礼拜)");
        let unit = "[年月日號号點点時时分半秒度歲岁元塊天樓人個萬万億亿千百%°]|°[CF]|公[里尺分斤]|小時|分鐘|[a-z]{1,2}";
        let end = format!(
            r"(?:{numeral}(?:{unit}){{1,2}}|[0-9][:/.][0-9]{{1,2}}|{weekday}[一二三四五六日天]|\([一二三四五六日]\)|[一二兩三四五六七八九十])$"
        );
        let start = format!(
            r"^(?:-?{numeral}|{weekday}|早上|上午|中午|下午|傍晚|晚上|凌晨|隔[日天]|次[日年]|[明今]年|民國|NT|\$)"
        );
        Regex::new(&end).ok().zip(Regex::new(&start).ok())
    });
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(32))..];
    FORMS.as_ref().is_some_and(|(end, start)| end.is_match(near) && start.is_match(after))
}

/// After a word, a hyphen may be a dash: 出口-5號, COVID-19.
fn minus(around: Around) -> Option<Said> {
    let after = Around { after: around.after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'), ..around };
    if around.follows_a_letter() || after.precedes("號 号 樓 楼 月 日 點 点 年") {
        return None;
    }
    let is_signed = after.precedes("度 ° % 元 分") || around.follows("是 為 为 到 至 於 于 約 有 得 溫 温 度 額 剩");
    Some(Said { text: "負".into(), is_guess: around.before.ends_with(is_han) && !is_signed })
}
