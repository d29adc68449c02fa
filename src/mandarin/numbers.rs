//! Digits as people say them: 12號 is 十二號, 2025年 is 二零二五年, 2個 is 兩個.

pub const DIGITS: [char; 10] = ['零', '一', '二', '三', '四', '五', '六', '七', '八', '九'];

/// Words that count things, before which 2 is 兩. 號, 樓, 月 and the like name one thing and take 二.
const MEASURES: &str = "個位名人隻條張本件台臺輛家間杯碗瓶份次天週歲點塊元種篇顆支雙層倍秒百千萬億";
const LONG_MEASURES: [&str; 6] = ["小時", "分鐘", "公里", "公尺", "公斤", "公分"];

/// Beyond this many digits without separators, a number is a code or a telephone number.
const LONGEST_QUANTITY: usize = 6;

/// Spells the number that starts at `text[start]`, a digit, and returns it with the index after it.
pub fn spell(text: &[char], start: usize) -> (String, usize) {
    let digits_at = |at: usize| -> String { text.iter().skip(at).take_while(|c| c.is_ascii_digit()).collect() };
    let mut whole = digits_at(start);
    let mut end = start + whole.len();

    if let Some(time) = (text.get(end) == Some(&':')).then(|| time_of_day(&whole, &digits_at(end + 1))).flatten() {
        return (time, end + 3);
    }
    let mut grouped = false;
    while (grouped || whole.len() <= 3) && text.get(end) == Some(&',') && digits_at(end + 1).len() == 3 {
        whole += &digits_at(end + 1);
        (end, grouped) = (end + 4, true);
    }
    let mut fraction = String::new();
    while text.get(end) == Some(&'.') && !digits_at(end + 1).is_empty() {
        let digits = digits_at(end + 1);
        end += 1 + digits.len();
        fraction = format!("{fraction}點{}", one_by_one(&digits));
    }

    let after: String = text[end..].iter().filter(|c| **c != ' ').take(2).collect();
    let before = text[..start].iter().rev().find(|c| **c != ' ');
    let measured = after.starts_with(|c| MEASURES.contains(c)) || LONG_MEASURES.contains(&after.as_str());
    let hyphenated = text.get(end) == Some(&'-') || before == Some(&'-');
    let is_code = !grouped && !measured && (whole.len() > LONGEST_QUANTITY || hyphenated && whole.len() > 3);
    let is_year = !grouped && whole.len() == 4 && after.starts_with('年');
    let spelt = match whole.parse() {
        Ok(2) if whole.len() == 1 && fraction.is_empty() && measured && before != Some(&'第') => "兩".into(),
        Ok(0) if whole.len() == 1 => "零".into(),
        Ok(value) if whole.len() <= 12 && !whole.starts_with('0') && !is_code && !is_year => cardinal(value),
        _ => one_by_one(&whole),
    };
    match text.get(end) {
        Some('%') => (format!("百分之{spelt}{fraction}"), end + 1),
        _ => (spelt + &fraction, end),
    }
}

fn time_of_day(hours: &str, minutes: &str) -> Option<String> {
    let (hour, minute): (u64, u64) = (hours.parse().ok()?, minutes.parse().ok()?);
    if hours.len() > 2 || minutes.len() != 2 || hour > 24 || minute > 59 {
        return None;
    }
    let hour = if hour == 2 { "兩".into() } else { cardinal(hour) };
    Some(match minute {
        0 => format!("{hour}點"),
        1..=9 => format!("{hour}點零{}分", cardinal(minute)),
        _ => format!("{hour}點{}分", cardinal(minute)),
    })
}

fn one_by_one(digits: &str) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn say(text: &str) -> String {
        let chars: Vec<char> = text.chars().collect();
        let start = chars.iter().position(char::is_ascii_digit).unwrap();
        let (spelt, end) = spell(&chars, start);
        format!("{}{spelt}{}", String::from_iter(&chars[..start]), String::from_iter(&chars[end..]))
    }

    #[test]
    fn numbers_are_said_as_people_say_them() {
        let cases = [
            ("餐廳5", "餐廳五"),
            ("0", "零"),
            ("12號", "十二號"),
            ("2號出口", "二號出口"),
            ("2個", "兩個"),
            ("第2個", "第二個"),
            ("110", "一百一十"),
            ("205", "兩百零五"),
            ("100010", "十萬零一十"),
            ("1,234,000元", "一百二十三萬四千元"),
            ("2025年", "二零二五年"),
            ("3.14", "三點一四"),
            ("0.5%", "百分之零點五"),
            ("2:05", "兩點零五分"),
            ("007", "零零七"),
            ("23456789", "二三四五六七八九"),
            ("1,2", "一,2"),
            ("5.", "五."),
        ];
        assert_eq!(cases.map(|(text, _)| say(text)), cases.map(|(_, said)| said));
    }
}
