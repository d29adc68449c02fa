//! What a hyphen stands for.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::Regex;

use super::around::{Around, ends_in_digit, is_in_a_number, split_number, starts_with_digit};
use crate::lang::zh::notation;
use crate::unicode::is_han;

/// The ends of the words that a value follows, and no name ends with.
const BEFORE_A_VALUE: &str = "\
    是 為 到 至 於 約 有 得 溫 度 額 剩 值 數 率 分 差 降 跌 漲 幅 益 利 損 虧 賺 賠 加 減 乘 除 以 從 由 在 和 與 及 或 達 了 成 計 \
    共 價 量 壓 位 標 拔 即 取 比 近 過 低 高 感 盈 息 角 成長 增長 答案 結果 輸入 回傳 返回 得出";

/// What a hyphen stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hyphen {
    /// 9-4=5.
    Subtraction,
    /// 5樓-2.
    Flat,
    /// 3月-5月.
    Range,
    /// It has digits on both sides: see [`Pair`].
    BetweenNumbers,
    /// 氣溫-5度.
    Negative,
    /// 米格-21 and COVID-19.
    InName,
    /// 台北-高雄 and 出口-5號.
    Dash,
}

impl Hyphen {
    pub fn of(around: Around) -> Self {
        let (before, after) = (around.before.trim_end(), around.after.trim_start());
        let (number, rest) = split_number(around.after);
        let past = Around { after: rest, ..around };
        let is_a_value = || {
            !starts_with_digit(number)
                || number.contains('.')
                || number.split_once(',').is_some_and(|(_, thousands)| thousands.len() >= 3)
                || past.precedes_a_unit()
                || around.follows(BEFORE_A_VALUE)
        };
        match around.before.chars().next_back() {
            _ if (ends_in_digit(before) || before.ends_with(')')) && around.is_in_a_sum() => Self::Subtraction,
            _ if is_a_flat(before, after) => Self::Flat,
            _ if joins_a_range(before, after) => Self::Range,
            _ if ends_in_digit(before) && starts_with_digit(after) => Self::BetweenNumbers,
            _ if !notation::starts_with_amount(around.after) => Self::Dash,
            Some(c) if c.is_alphabetic() && !is_han(c) && !past.precedes("%") => Self::InName,
            _ if past.precedes("號 樓 月 日 點 年") => Self::Dash,
            Some(c) if is_han(c) && !is_a_value() => Self::InName,
            _ => Self::Negative,
        }
    }

    /// The hyphen just before a number, if there is one. `around` is the number's.
    pub fn before(number: &str, around: Around) -> Option<Self> {
        let before = around.before.strip_suffix('-')?;
        Some(Self::of(Around {
            before,
            after: &String::from_iter(number.chars().chain(around.after.chars().take(40))),
        }))
    }
}

/// 5樓-2, but not 5樓-7樓.
fn is_a_flat(before: &str, after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
    let ends = ['樓', '楼', 'F'];
    before.strip_suffix(ends).is_some_and(ends_in_digit) && rest.len() < after.len() && !rest.starts_with(ends)
}

/// 3月-5月, 週一~週五, 9:00-17:30 and 早上9點-下午5點.
pub fn joins_a_range(before: &str, after: &str) -> bool {
    static FORMS: LazyLock<(Regex, Regex)> = LazyLock::new(|| {
        let (numeral, weekday) = ("[0-9零一二兩两三四五六七八九十百千萬万億亿]", "(?:週|周|星期|禮拜|礼拜)");
        let unit = "[年月日號号點点時时分半秒度歲岁元塊块天樓楼人個个萬万億亿千百%°′]|°[CF]|公[里尺分斤]|小[時时]|分[鐘钟]|[a-z]{1,2}";
        let end = format!(
            r"(?:{numeral}(?:{unit}){{1,2}}|[0-9][:/.][0-9]{{1,2}}|{weekday}[一二三四五六日天]|\([一二三四五六日]\)|[一二兩两三四五六七八九十])$"
        );
        let start = format!(
            r"^(?:-?{numeral}|{weekday}|早上|上午|中午|下午|傍晚|晚上|凌晨|隔[日天]|次[日年]|[明今]年|民[國国]|NT|\$)"
        );
        (pattern(&end), pattern(&start))
    });
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(32))..];
    // Any word that both numbers have is their unit: 3週-6週.
    let (unit, (number, rest)) = (&near[near.trim_end_matches(is_han).len()..], split_number(after));
    let is_repeated = !unit.is_empty() && ends_in_digit(&near[..near.len() - unit.len()]) && rest.starts_with(unit);
    is_repeated && starts_with_digit(number) || FORMS.0.is_match(near) && FORMS.1.is_match(after)
}

/// Two numbers with a hyphen between them: a range, a score or a code.
pub struct Pair<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// Around both.
    pub around: Around<'a>,
}

impl<'a> Pair<'a> {
    /// `around` is the hyphen's.
    pub fn of(around: Around<'a>) -> Self {
        let (before, (to, after)) = (around.before.trim_end(), split_number(around.after.trim_start()));
        let from = before[before.trim_end_matches(is_in_a_number).len()..].trim_start_matches(['.', ',']);
        Self { from, to, around: Around { before: &before[..before.len() - from.len()], after } }
    }

    pub fn rises(&self) -> bool {
        let value = |number: &str| number.replace(',', "").parse::<f64>().ok();
        value(self.from) < value(self.to)
    }

    pub fn has_unit(&self) -> bool {
        self.around.is_measured() || self.around.precedes("月 日 號 樓 時 級 頁")
    }

    /// A1-2, 殲-10-2 and the end of 1-2-3.
    pub fn is_in_a_code(&self) -> bool {
        let hyphen = Hyphen::before(self.from, self.around);
        self.around.follows_a_letter() || matches!(hyphen, Some(Hyphen::InName | Hyphen::BetweenNumbers))
    }
}
