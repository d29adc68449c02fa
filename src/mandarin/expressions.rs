//! Spells out what is written with digits: dates, times, money, ranges, telephone numbers.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::numbers::{begins_with_any, cardinal, is_measured, one_by_one, spell};

/// Takes the text before a match, its groups, and the text after it. `None` declines the match.
type Rule = fn(&str, &Captures, &str) -> Option<String>;

/// The first that accepts wins. `N` stands for a number.
const FORMS: [(&str, Rule); 12] = [
    (r"7[- ]?(?i:eleven)|7-11", shop),
    (r"(\d{3,4})([-/.])(\d\d?)([-/.])(\d\d?)日?", date),
    (r"(?:\+\d{1,3}[- ]?\d{1,3}|\(0\d{1,3}\) ?\d{3,4}|0\d{1,3})(?:[- ]\d{3,8}){1,3}|\d{3,4}-\d{4}", telephone),
    (r"(\d\d?):(\d\d)(?::(\d\d))?分?", time),
    (r"(N):(N)", ratio),
    (r"(\d{1,4})/(\d{1,4})", slash),
    (r"(NT\$|NTD|US\$|USD|HK\$|[$¥€£]) ?(N)(?:[-~〜](N))?([百千萬万億亿]*)[元塊]?", money),
    (r"(N)[%‰]?[-~〜–](N)([%‰])", percent_range),
    (r"(N) ?[-~〜–] ?(N)", range),
    (r"(?:No\. ?|#)(\d{1,6})號?", |_, groups, _| Some(spell("", &groups[1], "") + "號")),
    (r"(\d{1,6})(?:st|nd|rd|th)", |_, groups, _| Some(format!("第{}", spell("第", &groups[1], "")))),
    (r"([-−])?(N)(?: ?([%‰]))?", plain),
];

const NUMBER: &str = r"(?:\d{1,3}(?:,\d{3})+(?-u:\b)|\d+)(?:\.\d+)*";

const UNITS: [(&str, &str); 10] = [
    ("km/h", "公里"),
    ("km", "公里"),
    ("kg", "公斤"),
    ("cm", "公分"),
    ("mm", "毫米"),
    ("ml", "毫升"),
    ("m", "公尺"),
    ("g", "公克"),
    ("°C", "度"),
    ("°", "度"),
];

/// Leaves no digit. A sign whose meaning is in doubt is left, for the front end to report.
pub fn spell_out(text: &str) -> String {
    static RULES: LazyLock<Vec<(Regex, Rule)>> = LazyLock::new(|| {
        let expand = |form: &str| form.replace("(N)", &format!("({NUMBER})")).replace(r"\d", "[0-9]");
        FORMS
            .iter()
            .filter_map(|&(form, rule)| Some((Regex::new(&format!("^(?:{})", expand(form))).ok()?, rule)))
            .collect()
    });
    let (mut spelt, mut at) = (String::new(), 0);
    while let Some(c) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let read = |(form, rule): &(Regex, Rule)| {
            let groups = form.captures(rest)?;
            let after = &rest[groups[0].len()..];
            let (unit, length) = unit(after).unwrap_or_default();
            let cuts_a_number = groups[0].ends_with(|c: char| c.is_ascii_digit()) && starts_with_digit(after);
            let said = rule(before, &groups, if length > 0 { unit } else { after }).filter(|_| !cuts_a_number)?;
            Some((said + unit, groups[0].len() + length))
        };
        let found = (c.is_ascii() || "¥€£−".contains(c)).then(|| RULES.iter().find_map(read)).flatten();
        let (said, length) = found.unwrap_or_else(|| (c.into(), c.len_utf8()));
        spelt += &said;
        at += length;
        // Between two times or dates.
        let mut rest = text[at..].chars();
        if length > 1 && c.is_ascii_digit() && rest.next().is_some_and(|c| "-~〜–".contains(c)) {
            let is_clock = said.contains('點') && !text[at - length..at].contains('.');
            if starts_with_digit(rest.as_str()) && (is_clock || said.ends_with(['日', '度'])) {
                spelt.push('到');
                at = text.len() - rest.as_str().len();
            }
        }
    }
    spelt
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The unit that `text` starts with, and its length in bytes.
fn unit(text: &str) -> Option<(&'static str, usize)> {
    UNITS.iter().find_map(|(written, said)| {
        let rest = text.trim_start_matches(' ').strip_prefix(written)?;
        (!rest.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((*said, text.len() - rest.len()))
    })
}

fn value(groups: &Captures, index: usize) -> Option<u64> {
    groups.get(index)?.as_str().parse().ok()
}

fn shop(before: &str, _: &Captures, after: &str) -> Option<String> {
    let is_range = ["歲", "月", "日", "號", "點", "天", "年", "個", "樓"].iter().any(|unit| after.starts_with(unit));
    (!is_range && !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-')).then(|| " seven eleven ".into())
}

fn month_and_day(month: u64, day: u64) -> Option<String> {
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then(|| format!("{}月{}", cardinal(month), cardinal(day)))
}

/// Three digits are a year of the Republic of China.
fn date(_: &str, groups: &Captures, _: &str) -> Option<String> {
    let day = month_and_day(value(groups, 3)?, value(groups, 5)?).filter(|_| groups[2] == groups[4])?;
    Some(format!("{}年{day}日", spell("", &groups[1], "年")))
}

fn telephone(_: &str, groups: &Captures, after: &str) -> Option<String> {
    let parts: Vec<_> = groups[0].split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let is_year = |part: &&str| part.len() == 4 && (part.starts_with('1') || part.starts_with("20"));
    let is_round = |part: &&str| part.ends_with("00") && !part.starts_with('0');
    let is_range = parts.len() == 2 && (is_measured(after) || parts.iter().all(is_year) || parts.iter().all(is_round));
    let said = parts.into_iter().map(one_by_one).collect::<Vec<_>>().join("、");
    (!is_range || groups[0].starts_with('0'))
        .then(|| format!("{}{said}", if groups[0].starts_with('+') { "加" } else { "" }))
}

fn time(before: &str, groups: &Captures, _: &str) -> Option<String> {
    let is_score = ["比數", "比分", "比例", "比數是", "比例是"].iter().any(|word| before.ends_with(word));
    let (hour, minute) = (value(groups, 1).filter(|hour| *hour <= 24 && !is_score)?, value(groups, 2)?);
    let part = |count: u64, unit: char| match count {
        1..=9 => Some(format!("零{}{unit}", cardinal(count))),
        _ => (count < 60).then(|| format!("{}{unit}", cardinal(count))),
    };
    let seconds =
        value(groups, 3).filter(|seconds| *seconds > 0).map_or(Some(String::new()), |count| part(count, '秒'))?;
    let minutes = if minute == 0 && seconds.is_empty() { String::new() } else { part(minute, '分')? };
    Some(format!("{}點{minutes}{seconds}", spell("", &hour.to_string(), "點")))
}

fn ratio(_: &str, groups: &Captures, _: &str) -> Option<String> {
    Some(format!("{}比{}", spell("", &groups[1], ""), spell("", &groups[2], "")))
}

/// A date or a fraction, where the numbers or the words around them tell which.
fn slash(before: &str, groups: &Captures, after: &str) -> Option<String> {
    let (first, second) = (value(groups, 1)?, value(groups, 2)?);
    let padded = groups[1].starts_with('0') || groups[2].starts_with('0');
    let named = after.starts_with(['日', '號']);
    let follows = |words| begins_with_any(after, words);
    let is_amount = follows("杯 匙 碗 倍 份 片 顆 塊 瓶 盒 圈 秒 小時 分鐘 公里 公尺 公斤 公分 公升 毫升")
        || before
            .strip_suffix(['到', '至'])
            .is_some_and(|verb| verb.ends_with(['高', '低', '加', '少', '升', '降', '減', '達']));
    if is_amount && !padded && !named {
        return Some(format!("{}分之{}", cardinal(second), cardinal(first)));
    }
    let dated = padded
        || named
        || follows("( 起 前 止 早 晚 上午 中午 下午 凌晨 週 周 星期 禮拜")
        || before.ends_with(['於', '在', '至', '到']);
    let counted = is_measured(after) || after.starts_with('的') || before.ends_with(['的', '佔', '占', '約']);
    match month_and_day(first, second) {
        Some(day) if dated || first >= second || second > 12 && !counted => Some(day + if named { "" } else { "日" }),
        day => (first < second && (day.is_none() || counted))
            .then(|| format!("{}分之{}", cardinal(second), cardinal(first))),
    }
}

fn money(before: &str, groups: &Captures, _: &str) -> Option<String> {
    let (name, unit) = match &groups[1] {
        "NT$" | "NTD" if !before.ends_with('幣') => ("新台幣", "元"),
        "US$" | "USD" => ("", "美元"),
        "HK$" => ("港幣", "元"),
        "¥" => ("", "日圓"),
        "€" => ("", "歐元"),
        "£" => ("", "英鎊"),
        _ => ("", "元"),
    };
    let amounts: Vec<_> =
        [2, 3].iter().filter_map(|&index| Some(spell("", groups.get(index)?.as_str(), "元"))).collect();
    let in_a_word = before.ends_with(|c: char| c.is_ascii_alphabetic());
    (!in_a_word).then(|| format!("{name}{}{}{unit}", amounts.join("到"), &groups[4]))
}

fn per(sign: &str) -> &'static str {
    if sign == "%" { "百分之" } else { "千分之" }
}

fn percent_range(_: &str, groups: &Captures, _: &str) -> Option<String> {
    Some(format!("{0}{1}到{0}{2}", per(&groups[3]), spell("", &groups[1], ""), spell("", &groups[2], "")))
}

/// A range, or a house number such as 12-1號.
fn range(before: &str, groups: &Captures, after: &str) -> Option<String> {
    let amount = |index: usize| groups[index].replace(',', "").parse::<f64>().ok();
    let (rises, hyphen) = (amount(1)? < amount(2)?, groups[0].contains('-'));
    if before.ends_with(|c: char| c == '-' || c.is_ascii_alphabetic()) || after.starts_with(['-', ':', '/']) {
        return None;
    }
    let is_address = hyphen && after.starts_with('號') && (!rises || before.ends_with(['路', '街', '段', '巷', '弄']));
    let are_years =
        [1, 2].iter().all(|&index| groups[index].len() == 4 && amount(index).is_some_and(|year| year < 2100.0));
    let unit = if are_years && !is_measured(after) && !groups[1].ends_with("000") { "年" } else { after };
    let joint = if is_address { "之" } else { (rises || !hyphen).then_some("到")? };
    Some(format!("{}{joint}{}", spell(before, &groups[1], unit), spell(before, &groups[2], unit)))
}

fn plain(before: &str, groups: &Captures, after: &str) -> Option<String> {
    let sign = groups.get(3).map_or("", |sign| per(sign.as_str()));
    // After a word, a hyphen may be a dash (出口-5號), unless degrees or a percentage follow.
    let after_word = before.ends_with(char::is_alphanumeric);
    let is_minus =
        !after_word || !before.ends_with(|c: char| c.is_ascii()) && (after.starts_with('度') || !sign.is_empty());
    let minus = match groups.get(1) {
        Some(_) => is_minus.then_some("負")?,
        None => "",
    };
    Some(format!("{minus}{sign}{}", spell(before, &groups[2], if sign.is_empty() { after } else { "" })))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn numbers_are_said_as_people_say_them() {
        let cases = "\
            餐廳5=餐廳五 0=零 12號=十二號 2號出口=二號出口 2個=兩個 第2個=第二個 2年級=二年級 書店2位於=書店二位於 110=一百一十 \
            205=兩百零五 100010=十萬零一十 1,234,000元=一百二十三萬四千元 1,2345=一,兩千三百四十五 1,2=一,二 5.=五. 007=零零七 \
            3.14=三點一四 2.5個=二點五個 0.5%=百分之零點五 3‰=千分之三 8.5折=八五折 2nd=第二 No.3=三號 #12=十二號 \
            2025年=二零二五年 5000年前=五千年前 民國114年=民國一百一十四年 2025/3/5=二零二五年三月五日 \
            2025-03-05=二零二五年三月五日 114.12.25=一百一十四年十二月二十五日 12/25=十二月二十五日 在3/5=在三月五日 \
            3/2杯=二分之三杯 在1/2杯水=在二分之一杯水 提高到2/3=提高到三分之二 延到2/3=延到二月三日 12/25晚上=十二月二十五日晚上 \
            1/2杯=二分之一杯 1/100=一百分之一 1/2=一/二 2:05=兩點零五分 14:00=十四點 8:30:15=八點三十分十五秒 \
            9:00-17:30=九點到十七點三十分 16:9=十六比九 $2=兩元 NT$1,200=新台幣一千兩百元 US$3萬=三萬美元 €5=五歐元 \
            $100-200=一百到兩百元 3-5天=三到五天 2~3個=兩到三個 10-20%=百分之十到百分之二十 2020-2025=二零二零到二零二五 \
            1000-2000元=一千到兩千元 中山路12-1號=中山路十二之一號 7-11歲=七到十一歲 02-2345-6789=零二、二三四五、六七八九 \
            (02)2345-6789=零二、二三四五、六七八九 0912345678=零九一二三四五六七八 +886-2-2345-6789=加八八六、二、二三四五、六七八九 \
            請打119=請打一一九 台北101=台北一零一 307路=三零七路 A380=A三八零 K7=K七 2km=兩公里 5min=五min 氣溫-5°C=氣溫負五度 \
            -3=負三 出口-5號=出口-五號 COVID-19=COVID-十九";
        let cases = cases.split(' ').map(|case| case.split_once('=').unwrap());
        let wrong: Vec<_> = cases.map(|(text, said)| (said, spell_out(text))).filter(|(a, b)| a != b).collect();
        assert!(wrong.is_empty(), "{wrong:?}");
        assert_eq!(["去7-11買", "7-ELEVEN"].map(spell_out), ["去 seven eleven 買", " seven eleven "]);
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_digit_is_left(text in "[0-9]{0,20}[0-9:,./~$%()+ #年號個km〜-]{0,24}") {
            prop_assert!(!spell_out(&text).contains(|c: char| c.is_ascii_digit()));
        }
    }
}
