//! Dates and times, and what is written like them: fractions, scores and ratios.

use regex::Captures;

use super::marks::{Around, Hyphen};
use super::number::{quantity, spell};
use super::said::Said;
use crate::lang::zh::numbers::{cardinal, one_by_one};

const TIME_OF_DAY: &str = "早上 上午 中午 下午 傍晚 晚上 晚間 凌晨 清晨 半夜 深夜 今晚 今天 明天 昨天 每天 時間 时间";
const TIME_WORDS: &str =
    "出發 集合 開始 結束 開會 到站 抵達 起飛 發車 開門 關門 營業 上班 下班 起床 截止 準時 班車 見面 報到 現在";

fn value(groups: &Captures, index: usize) -> Option<u64> {
    groups.get(index)?.as_str().parse().ok()
}

fn month(number: u64) -> Option<String> {
    (1..=12).contains(&number).then(|| format!("{}月", cardinal(number)))
}

fn month_and_day(number: u64, day: u64) -> Option<String> {
    month(number).filter(|_| (1..=31).contains(&day)).map(|month| month + &cardinal(day))
}

/// Three digits are a year of the Republic of China.
fn year(digits: &str) -> String {
    spell(digits, Around { before: "西元", after: "年" }).text + "年"
}

pub fn date(groups: &Captures, _: Around) -> Option<Said> {
    let day = month_and_day(value(groups, 3)?, value(groups, 5)?).filter(|_| groups[2] == groups[4])?;
    Some(Said::sure(format!("{}{day}{}", year(&groups[1]), groups.get(6).map_or("日", |name| name.as_str()))))
}

/// The month first, unless it cannot be.
pub fn date_with_the_year_last(groups: &Captures, _: Around) -> Option<Said> {
    let (first, second) = (value(groups, 1)?, value(groups, 2)?);
    let day = month_and_day(first, second).or_else(|| month_and_day(second, first))?;
    Some(Said { text: format!("{}{day}日", year(&groups[3])), is_guess: first != second && first.max(second) <= 12 })
}

/// 2026/03, 2026-03 and 114/05.
pub fn year_and_month(groups: &Captures, around: Around) -> Option<Said> {
    let (number, is_padded) = (value(groups, 1)?, groups[3].starts_with('0'));
    let is_year = (1900..2200).contains(&number) || is_padded && &groups[2] == "/" && (100..200).contains(&number);
    let is_other = around.precedes("賽季 球季 學年 年") || Hyphen::before(&groups[0], around) == Some(Hyphen::InName);
    let month = month(value(groups, 3)?).filter(|_| is_year && !is_other && !around.precedes("- / :"))?;
    Some(Said::sure(year(&groups[1]) + &month))
}

/// 03-08 is a day, unless a unit makes it a range.
pub fn padded_day(groups: &Captures, around: Around) -> Option<Said> {
    let day = month_and_day(value(groups, 1)?, value(groups, 2)?)?;
    (!around.is_measured() && !around.precedes("- 時 时 月 日 號 号")).then(|| Said::guess(day + "日"))
}

/// 3·15 is a day that is known by its digits, or else a decimal.
pub fn dotted_day(groups: &Captures, around: Around) -> Option<Said> {
    let is_day = !around.is_measured() && (groups[2].len() == 2 || around.precedes("事變 事件 運動 紀念"));
    Some(Said::guess(if is_day { one_by_one(&groups[0]) } else { spell(&groups[0].replace('·', "."), around).text }))
}

/// 1895至1945, with no word that says so.
pub fn years(groups: &Captures, around: Around) -> Option<Said> {
    let (from, to) = (value(groups, 1)?, value(groups, 3)?);
    let are_years = (1000..to).contains(&from) && to < 2100 && (from % 50 != 0 || to % 50 != 0);
    let text = format!("{}{}{}", one_by_one(&groups[1]), &groups[2], one_by_one(&groups[3]));
    (are_years && !around.is_measured()).then(|| Said::guess(text))
}

pub fn time(groups: &Captures, around: Around) -> Option<Said> {
    let (hour, minute) = (value(groups, 1).filter(|hour| *hour <= 24)?, value(groups, 2)?);
    let is_padded = groups[1].len() == 2 && hour < 10 || minute == 0;
    let is_certain = is_padded || groups.get(3).is_some() || around.is_labelled(TIME_OF_DAY);
    if !is_certain && around.is_score() && !around.follows("在 於 于") {
        return None;
    }
    let part = |count: u64, unit: char| match count {
        1..=9 => Some(format!("零{}{unit}", cardinal(count))),
        _ => (count < 60).then(|| format!("{}{unit}", cardinal(count))),
    };
    let seconds =
        value(groups, 3).filter(|seconds| *seconds > 0).map_or(Some(String::new()), |count| part(count, '秒'))?;
    let minutes = if minute == 0 && seconds.is_empty() { String::new() } else { part(minute, '分')? };
    let is_likely = minute < 10 || minute == 30 || around.is_near(TIME_OF_DAY) || around.is_near(TIME_WORDS);
    let is_span = around.follows("- ~ 到 至") || around.precedes("- ~ 到 至");
    let unit = if groups.get(3).is_some() && around.is_labelled("成績 耗時 費時 用時 片長 全長 紀錄") {
        "小時"
    } else {
        "點"
    };
    let text = format!("{}{unit}{minutes}{seconds}", quantity(&hour.to_string(), "點"));
    Some(Said { text, is_guess: !is_certain && !is_likely && !is_span })
}

pub fn ratio(groups: &Captures, around: Around) -> Option<Said> {
    // A scoreboard shows 9 as 09.
    let said = |index| {
        value(groups, index).filter(|_| groups[index].len() == 2).map_or_else(|| quantity(&groups[index], ""), cardinal)
    };
    (!around.precedes("%")).then(|| Said::sure(format!("{}比{}", said(1), said(2))))
}

/// 1 1/2 before a measure.
pub fn mixed_fraction(groups: &Captures, around: Around) -> Option<Said> {
    let [whole, above, below] = [value(groups, 1)?, value(groups, 2)?, value(groups, 3)?];
    let text = format!("{}又{}分之{}", cardinal(whole), cardinal(below), cardinal(above));
    (above < below).then_some(Said { text, is_guess: !around.is_measured() })
}

/// A date or a fraction, by the numbers and the words around them.
pub fn slash(groups: &Captures, around: Around) -> Option<Said> {
    let (first, second) = (value(groups, 1)?, value(groups, 2)?);
    let fraction = format!("{}分之{}", cardinal(second), cardinal(first));
    if around.is_in_a_sum() {
        return Some(Said::sure(if first < second { fraction } else { [first, second].map(cardinal).join("除以") }));
    }
    let is_named = around.precedes("日 號 号");
    let is_written_as_day = is_named || groups[1].starts_with('0') || groups[2].starts_with('0');
    let is_amount = around
        .precedes("杯 匙 茶匙 大匙 小匙 碗 倍 份 片 顆 塊 瓶 盒 圈 秒 小時 分鐘 公里 公尺 公斤 公分 公升 毫升 吋")
        || around.follows("高到 低到 加到 少到 升到 降到 減到 達到 高至 低至 加至 少至 升至 降至 減至");
    let is_dated = around.precedes(
        "( 起 前 止 早 晚 上午 中午 下午 凌晨 週 周 星期 禮拜 放假 當天 那天 開 截止 出發 生日 之前 以前 - ~",
    ) || around.is_labelled("於 于 在 至 到 從 从 自 日期 期間 期限 生日 今天 明天 昨天 - ~");
    let is_share = around.is_measured()
        || around.precedes("的 以上 以下 左右")
        || around.follows("的 佔 占 約 约 剩 剩下 只有 超過 不到 將近 達 了 掉 減少 增加 近");
    let day = month_and_day(first, second).map(|day| day + if is_named { "" } else { "日" });
    Some(match day {
        Some(day) if is_written_as_day => Said::sure(day),
        _ if is_amount || first < second && around.follows("不到") => Said::sure(fraction),
        Some(day) if is_dated || first >= second => Said::sure(day),
        _ if first < second && is_share => Said::sure(fraction),
        Some(day) if second > 10 => Said { text: day, is_guess: second <= 12 },
        Some(_) => Said::guess(fraction),
        None if first < second => Said::sure(fraction),
        // 血壓120/80
        None if first.to_string().len() > 2 && second <= 12 => Said::guess(year(&groups[1]) + &month(second)?),
        None => Said::guess([first, second].map(cardinal).join("、")),
    })
}
