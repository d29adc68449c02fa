//! One number as people say it: 12號 is 十二號, 2025年 is 二零二五年, 2個 is 兩個.

pub const DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];

/// Words that count things, before which 2 is 兩. 號, 樓, 月 and the like name one thing and take 二.
const MEASURES: &str = "\
    個 个 位 名 人 隻 只 條 条 張 张 本 件 台 臺 輛 辆 家 間 间 杯 碗 瓶 份 次 天 週 周 年 歲 岁 點 点 塊 块 元 種 种 篇 顆 支 雙 \
    層 倍 秒 百 千 萬 万 億 亿 站 場 部 座 棟 包 盒 箱 片 句 首 圈 趟 步 晚 成 坪 小時 小时 分鐘 分钟 公里 公尺 公斤 公分 公升 \
    公克 毫升 美元 日圓 歐元 英鎊 星期 禮拜";
/// These only look as if they began with one.
const NOT_MEASURES: &str = "位於 位在 位置 名字 名叫 本身 本來 台北 台灣 臺北 臺灣 年級 年级 只有 只是 人潮 家樂 天橋";

/// Beyond this many digits without separators, a number is a code or a telephone number.
const LONGEST_QUANTITY: usize = 6;

/// Whether `after` begins with a word that counts things.
pub fn is_measured(after: &str) -> bool {
    begins_with_any(after, MEASURES) && !begins_with_any(after, NOT_MEASURES)
}

/// `words` are separated by spaces.
pub fn begins_with_any(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| text.trim_start().starts_with(word))
}

/// Spells digits, which may have thousands separators and a decimal point, between these two texts.
pub fn spell(before: &str, number: &str, after: &str) -> String {
    let (written, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = written.replace(',', "");
    let (grouped, measured, after) = (written.contains(','), is_measured(after), after.trim_start());
    let follows = |words: &str| words.split(' ').any(|word| before.trim_end().ends_with(word));
    let precedes = |words: &str| words.split(' ').any(|word| after.starts_with(word));

    let is_year = whole.len() == 4 && precedes("年") && !precedes("年前 年來 年的歷史 年歷史");
    let is_labelled = before.ends_with(|c: char| c.is_ascii_alphabetic())
        || follows("打 撥 報案 電話 專線 分機 編號 房號 密碼 公車 台北 臺北");
    let is_name =
        whole.len() >= 3 && (is_labelled && !measured || precedes("路 公車 號公車 室 號房 房 大樓 專線 班次"));
    let is_code = whole.len() > LONGEST_QUANTITY && !measured;
    let by_digit = !grouped && fraction.is_empty() && (is_year || is_name || is_code);
    let spelt = match whole.parse() {
        Ok(2) if whole.len() == 1 && fraction.is_empty() && measured && !follows("第 民國") => "兩".into(),
        Ok(value) if whole.len() <= 12 && (whole == "0" || !whole.starts_with('0')) && !by_digit => cardinal(value),
        _ => one_by_one(&whole),
    };
    // 8.5折 is 八五折.
    let point = if precedes("折") { "" } else { "點" };
    fraction.split_terminator('.').fold(spelt, |spelt, digits| format!("{spelt}{point}{}", one_by_one(digits)))
}

pub fn one_by_one(digits: &str) -> String {
    digits.chars().filter_map(|c| c.to_digit(10)).map(|digit| DIGITS[digit as usize]).collect()
}

/// A quantity below 10¹².
pub fn cardinal(value: u64) -> String {
    let spelt = quantity(value);
    spelt.strip_prefix("一十").map(|rest| format!("十{rest}")).unwrap_or(spelt)
}

fn quantity(value: u64) -> String {
    let units = [(100_000_000, '億'), (10_000, '萬'), (1000, '千'), (100, '百'), (10, '十')];
    let Some((size, unit)) = units.into_iter().find(|(size, _)| value >= *size) else {
        return DIGITS[value as usize].into();
    };
    let (count, rest) = (value / size, value % size);
    let count = if count == 2 && size > 10 { "兩".into() } else { quantity(count) };
    match rest {
        0 => format!("{count}{unit}"),
        _ if rest < size / 10 => format!("{count}{unit}零{}", quantity(rest)),
        _ => format!("{count}{unit}{}", quantity(rest)),
    }
}
