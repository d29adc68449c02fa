//! One number as people say it: 12號 is 十二號, 2025年 is 二零二五年, 2個 is 兩個.

use super::marks::{Around, Hyphen, ends_in_digit};
use super::said::Said;
use crate::lang::zh::numbers::{cardinal, one_by_one};
use crate::unicode::is_han;

/// What names a code, which is said digit by digit. 號 and 碼 do so too at the end of any longer word.
const CODE_LABELS: &str = "\
    打 撥 拨 報案 电话 電話 手機 手机 專線 专线 熱線 热线 分機 分机 傳真 传真 市話 轉 車牌 车牌 車次 车次 航班 班機 統編 郵遞區號 \
    公車 公车 公交 台北 臺北 波音 空巴 空中巴士 房間 房间 代碼 末三碼 末四碼 後四碼";
const CODE_NOUNS: &str = "\
    路 公車 公车 號公車 室 號房 房 大樓 大楼 專線 专线 熱線 热线 班次 班機 班机 航班 次列車 車次 事件 和平 紀念 纪念 連假 反詐 反诈 \
    市民 保護專線 防疫 報案 勤務 人力銀行 地震 大地震 客機 課綱 租屋 砲戰 炮戰 p";
/// Hotlines and dates that are known by their digits.
const WELL_KNOWN: &str = "113 119 165 228 911 921 1922 1925 1966 1968 1991 1995 1999";
const QUANTITY_LABELS: &str = "\
    價 价 費 费 額 额 薪 金 款 人口 數 数 數量 数量 預算 预算 共 共有 約 约 達 达 只要 超過 超过 將近 高於 低於 剩 花 花了 賺 賠 等於 = 第 民國";
const NAMING_NOUNS: &str = "號 号 巷 弄 樓 楼 頁 页 學年 学年 期 屆 届 週年 周年 左右 以上 以下";
const YEAR_NOUNS: &str =
    "奧運 奥运 冬奧 亞運 世界盃 世界杯 世足 世大運 賽季 赛季 球季 學年 总统 總統 大選 跨年 春 夏 秋 冬 新年";

/// Beyond this many digits, a number that is not round and counts nothing is taken for a code.
const LONGEST_QUANTITY: usize = 6;

/// Whether the words before say that a telephone number or another code follows.
pub fn is_code(around: Around) -> bool {
    let label = around.before.trim_end_matches([' ', ':', '是', '為', '为']);
    // 5號 is a house or a day, and 加碼 raises a sum.
    let ends_a_word = label.strip_suffix(['號', '号', '碼', '码']).is_some_and(|start| {
        start.ends_with(char::is_alphabetic) && !start.ends_with(|c| "加減减一二三四五六七八九十".contains(c))
    });
    ends_a_word || around.is_labelled(CODE_LABELS)
}

/// Digits in an expression that has made them a quantity.
pub fn quantity(number: &str, after: &str) -> String {
    spell(number, Around { before: "共", after }).text
}

/// Digits, which may have thousands separators and decimal points.
pub fn spell(number: &str, around: Around) -> Said {
    let Some((whole, fraction)) = number.split_once('.') else { return whole_number(number, around) };
    let point = if around.precedes("折") { "" } else { "點" };
    let decimals: String = fraction.split('.').map(|digits| format!("{point}{}", one_by_one(digits))).collect();
    Said::sure(quantity(whole, "") + &decimals)
}

fn whole_number(written: &str, around: Around) -> Said {
    let digits = written.replace(',', "");
    let by_digit = one_by_one(&digits);
    let Some(value) = digits.parse().ok().filter(|_| digits.len() <= 12) else {
        return Said { text: by_digit, is_guess: around.is_measured() };
    };
    let is_in_a_name = Hyphen::before(written, around) == Some(Hyphen::InName);
    let years = around.list(&['至', '到', '或', '、', '和', '與', '与', '及']);
    let around = if digits.len() == 4 && years.precedes("年") { years } else { around.list(&['至', '到', '或']) };
    let as_quantity = match value {
        2 if !is_in_a_name && is_two_of_something(around) => "兩".into(),
        _ => cardinal(value),
    };
    match digits.as_bytes() {
        [b'0', _] if around.precedes("月 日 號 号 點 点 時 时") => Said::sure(as_quantity),
        [b'0', _, ..] => Said::sure(by_digit),
        [_, last] if *last != b'0' && around.precedes("折 無鉛 无铅 汽油") => Said::sure(by_digit),
        [_] | [_, _] => Said::sure(as_quantity),
        _ if digits != written => Said::sure(as_quantity),
        // 鈾-235 and 幻象-2000.
        _ if is_in_a_name && around.before.trim_end_matches('-').ends_with(is_han) => {
            Said::sure(if digits.ends_with("00") { as_quantity } else { by_digit })
        }
        _ => {
            let (is_name, is_guess) = is_a_name(&digits, value, around);
            Said { text: if is_name { by_digit } else { as_quantity }, is_guess }
        }
    }
}

fn is_two_of_something(around: Around) -> bool {
    let is_a_class = around.after.strip_prefix('年').is_some_and(|rest| rest.chars().nth(1) == Some('班'));
    // In 2、3個 the measure counts both, and in 第1、2名 so does the 第.
    let is_listed = |c: char| c.is_ascii_digit() || c == '、';
    let list =
        Around { before: around.before.trim_end_matches(is_listed), after: around.after.trim_start_matches(is_listed) };
    let is_a_guess = around.after.starts_with("、3") && list.is_measured();
    (around.is_measured() || is_a_guess)
        && !is_a_class
        && !list.follows("第")
        && (!around.follows("民國 初 星期 禮拜 週 地下 之") || around.follows("每週 一週 每星期 每禮拜"))
}

/// Whether three digits or more are a year or a code and not a quantity, and whether that is a guess.
fn is_a_name(digits: &str, value: u64, around: Around) -> (bool, bool) {
    let (is_round, may_be_year) = (digits.ends_with("00"), digits.len() == 4 && value < 2200);
    if digits.len() == 4 && around.precedes("年") {
        let lasts = around.precedes("年前 年來 年来 年的歷史 年歷史 年历史 年之久 年了 年多")
            || around.follows("了 有 約 達 距今 超過 將近 長達");
        let is_dated = around.follows("西元 公元 西元前 公元前 於 在 從 自") || !is_round && value > 1800;
        let is_year = may_be_year && (is_dated || !lasts);
        return (is_year, may_be_year && lasts && is_year == is_round);
    }
    let is_counted = around.is_measured() && (is_round || !around.precedes("房"));
    let is_named = around.precedes(CODE_NOUNS)
        || around.follows_a_letter()
        || is_code(around)
        || around.before.ends_with('-') && is_after_letters(around)
        || may_be_year && (around.precedes(YEAR_NOUNS) || around.follows("西元 公元"));
    let is_quantity = around.precedes(NAMING_NOUNS)
        || around.is_labelled(QUANTITY_LABELS)
        || around.is_in_a_sum()
        || around.after.starts_with(|c: char| c.is_ascii_alphabetic())
        || around.follows("百 千 萬 万 億 亿 - 負")
        || digits.ends_with("000")
        || is_round && digits.len() <= 4;
    if is_counted || is_named || is_quantity {
        return (is_named && !is_counted, false);
    }
    let is_known = WELL_KNOWN.split(' ').any(|known| known == digits) || (1900..2100).contains(&value);
    (is_known || digits.len() > LONGEST_QUANTITY, true)
}

/// ABC-5678, or the last part of 1-2-345.
fn is_after_letters(around: Around) -> bool {
    let before = around.before.trim_end_matches('-');
    Around { before, ..around }.follows_a_letter() || ends_in_digit(before) && !around.is_in_a_sum()
}
