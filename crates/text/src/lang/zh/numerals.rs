//! Finds numbers in text and writes them as digits, so that 十二號 and 12號 compare equal.

use super::numbers::DIGITS;

/// The digits of the number that `text` starts with, and how many characters it took.
///
/// 百, 千 and 萬 count only after a digit: 百貨 and 千萬別 hold no number.
pub fn leading_number(text: &[char]) -> Option<(String, usize)> {
    if !text.first().is_some_and(|&c| digit(c).is_some() || matches!(c, '十' | '百')) {
        return None;
    }
    // 百分之五 is written 5%, and the sign is punctuation.
    if let ['百', '分', '之', rest @ ..] = text {
        let hundred = || (rest.first() == Some(&'百')).then(|| ("100".to_owned(), 1));
        return plain(rest).or_else(hundred).map(|(digits, length)| (digits, length + 3));
    }
    plain(text)
}

fn plain(text: &[char]) -> Option<(String, usize)> {
    let (value, length) = with_units(text);
    let run: Vec<u128> = text.iter().map_while(|&c| digit(c)).take(17).collect();
    let in_full = run.iter().fold(0, |value, digit| value * 10 + digit);
    // A round number of 億 keeps that character. Whisper often hears 1 as 億, which is one error, not eight.
    let in_yi = |value: u128| (value > 0 && value.is_multiple_of(YI)).then(|| format!("{}亿", value / YI));
    if length > 0 {
        return Some((in_yi(value).unwrap_or_else(|| value.to_string()), length));
    } else if let Some(digits) = in_yi(in_full).filter(|_| run[0] > 0) {
        return Some((digits, run.len()));
    }
    digit(*text.first()?).map(|digit| (digit.to_string(), 1))
}

fn digit(c: char) -> Option<u128> {
    match c {
        '0'..='9' => c.to_digit(10).map(u128::from),
        '〇' | '○' => Some(0),
        '兩' | '两' => Some(2),
        _ => DIGITS.iter().position(|&han| han == c).map(|value| value as u128),
    }
}

fn unit(c: char) -> Option<u128> {
    match c {
        '十' => Some(10),
        '百' => Some(100),
        '千' => Some(1000),
        '萬' | '万' => Some(MYRIAD),
        '億' | '亿' => Some(YI),
        _ => None,
    }
}

const MYRIAD: u128 = 10_000;
const YI: u128 = MYRIAD * MYRIAD;

/// Reads a number that has at least one unit. Returns a length of 0 if there is none.
fn with_units(text: &[char]) -> (u128, usize) {
    // `total` holds the finished 萬 and 億 groups, and `group` the part below them.
    let (mut total, mut group, mut end) = (0, 0, 0);
    let (mut last_unit, mut last_myriad) = (None, u128::MAX);
    loop {
        let zero = last_unit.is_some() && text.get(end).and_then(|&c| digit(c)) == Some(0);
        let start = end + usize::from(zero);
        let digits: Vec<u128> = text[start..].iter().map_while(|&c| digit(c)).take(5).collect();
        let value = digits.iter().fold(0, |value, digit| value * 10 + digit);
        let next = text.get(start + digits.len()).and_then(|&c| unit(c));
        let descends = |unit| last_unit.is_none_or(|last| unit < last);
        // A last digit stands one place below the last unit (一百五 is 150), unless 零 says otherwise.
        let place = if zero { 1 } else { last_unit.map_or(1, |unit: u128| unit / 10) };
        match (digits.as_slice(), next) {
            ([1..=9], Some(unit)) if unit < MYRIAD && descends(unit) => group += value * unit,
            ([], Some(10)) if descends(10) => group += 10,
            ([] | [1..=9], Some(unit)) if unit >= MYRIAD && unit < last_myriad && group > 0 => {
                total += (group + value * place) * unit;
                (group, last_myriad) = (0, unit);
            }
            ([1..=9, ..], Some(unit)) if unit >= MYRIAD && unit < last_myriad && group == 0 && value < MYRIAD => {
                total += value * unit;
                last_myriad = unit;
            }
            // 一萬億
            ([], Some(unit)) if unit > last_myriad && total < unit => {
                (total, group, last_myriad) = ((total + group) * unit, 0, unit);
            }
            // 12萬3456
            ([_, _, _, _], None) if last_unit == Some(MYRIAD) => return (total + value, start + 4),
            ([first @ 1..=9], None) | ([first @ 1..=9, _, ..], _) if last_unit.is_some() => {
                return (total + group + first * place, start + 1);
            }
            _ => return (total + group, end),
        }
        last_unit = next;
        end = start + digits.len() + 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lang::zh::numbers::cardinal;
    use mishear_base::testing::seeded;

    fn fold(text: &str) -> String {
        let (chars, mut folded, mut at) = (text.chars().collect::<Vec<_>>(), String::new(), 0);
        while at < chars.len() {
            let (digits, length) = leading_number(&chars[at..]).unwrap_or((chars[at].to_string(), 1));
            folded += &digits;
            at += length;
        }
        folded
    }

    #[test]
    fn numbers_fold_as_people_mean_them() {
        let cases = [
            ("餐廳五", "餐廳5"),
            ("十二號", "12號"),
            ("二〇二五", "2025"),
            ("兩筆", "2筆"),
            ("一百零七年九月十一日", "107年9月11日"),
            ("一百五", "150"),
            ("兩萬五", "25000"),
            ("3萬", "30000"),
            ("12萬3456", "123456"),
            ("一萬億", "10000亿"),
            ("一億兩千萬", "120000000"),
            ("198億", "198亿"),
            ("300000000", "3亿"),
            ("二十三十", "2030"),
            ("百分之五十", "50"),
            ("百分之百", "100"),
            ("百貨公司", "百貨公司"),
            ("千萬別", "千萬別"),
            ("007", "007"),
        ];
        assert_eq!(cases.map(|(text, _)| fold(text)), cases.map(|(_, digits)| digits));
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_spelt_number_folds_back_to_its_digits(digits in "[1-9](0|0|[0-9]){0,11}") {
            prop_assert_eq!(fold(&cardinal(digits.parse().unwrap())), fold(&digits));
        }

        #[test]
        fn han_and_arabic_digits_fold_alike(text in "[零一二五十百千萬億店]{0,12}") {
            let arabic = text.replace('零', "0").replace('一', "1").replace('二', "2").replace('五', "5");
            prop_assert_eq!(fold(&text), fold(&arabic));
        }
    }
}
