//! Numbers, dates, times, money and signs, as the words that a reader says.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::{Captures, Regex};
use unicode_normalization::char::is_combining_mark;

use super::abbreviations;
use super::dictionary::Dialect;
use super::numbers::{SMALL, amount, cardinal, in_halves, one_by_one, ordinal, plural, year};
use super::words::plain_letters;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
];

/// Each sign, its unit, and the hundredth of that, for one and for several.
const CURRENCIES: [(&str, [&str; 2], [&str; 2]); 5] = [
    ("$", ["dollar", "dollars"], ["cent", "cents"]),
    ("£", ["pound", "pounds"], ["penny", "pence"]),
    ("€", ["euro", "euros"], ["cent", "cents"]),
    ("¥", ["yen", "yen"], ["sen", "sen"]),
    ("₹", ["rupee", "rupees"], ["paisa", "paise"]),
];

/// A longer one comes before any that it starts with. `~` is where the plural has its s.
const UNITS: &str = "km/h:kilometer~ per hour,km2:square kilometer~,m2:square meter~,m3:cubic meter~,sq mi:square mile~,\
    sq km:square kilometer~,mph:mile~ per hour,km:kilometer~,cm:centimeter~,mm:millimeter~,nm:nanometer~,mi:mile~,\
    ms:millisecond~,mg:milligram~,ml:milliliter~,kg:kilogram~,lbs:pound~,lb:pound~,oz:ounce~,ft:feet,min:minute~,\
    hrs:hour~,hr:hour~,kHz:kilohertz,MHz:megahertz,GHz:gigahertz,Hz:hertz,kW:kilowatt~,MW:megawatt~,KB:kilobyte~,\
    MB:megabyte~,GB:gigabyte~,TB:terabyte~,°C:degree~ Celsius,°F:degree~ Fahrenheit,m:meter~";

#[rustfmt::skip]
const SIGNS: [(char, &str); 13] = [
    ('&', "and"), ('%', "percent"), ('+', "plus"), ('=', "equals"), ('@', "at"), ('×', "times"), ('÷', "divided by"),
    ('°', "degrees"), ('¢', "cents"), ('§', "section"), ('±', "plus or minus"), ('−', "minus"), ('$', "dollars"),
];

const NUMBER: &str = r"(?:[0-9]{1,3}(?:,[0-9]{3})+\b|[0-9]+)(?:\.[0-9]+)*";

/// With plain letters, quotes and fractions.
pub fn prepare(text: &str) -> String {
    let spaced = text.chars().flat_map(|c| [matches!(c, '¼'..='¾' | '⅐'..='⅞').then_some(' '), Some(c)]).flatten();
    let plain = |c| match c {
        '’' | '‘' | 'ʼ' => '\'',
        '‐' => '-',
        '⁄' => '/',
        'ı' => 'i',
        c => c,
    };
    plain_letters(&String::from_iter(spaced).replace('´', "'")).filter(|c| !is_combining_mark(*c)).map(plain).collect()
}

struct Context<'a> {
    dialect: Dialect,
    guessed: &'a mut Vec<String>,
}

/// What to say for a match. `None` leaves it to the rules that follow.
type Rule = fn(&Captures, &mut Context) -> Option<String>;

fn rules() -> Vec<(Regex, Rule)> {
    let months = MONTHS.map(|month| format!("{month}|{}", &month[..3])).join("|");
    let units = Vec::from_iter(UNITS.split(',').filter_map(|unit| unit.split(':').next())).join("|");
    let hours = format!("[0-9]|\\b(?:{}|twenty|thirty|forty|fifty|o'clock)", SMALL[1..].join("|"));
    let rules: [(&str, Rule); 19] = [
        (r"\b(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|uk)\b", |found, _| Some(found[0].replace('.', " dot "))),
        (r"\b([0-9]{4})-([0-9]{2})-([0-9]{2})\b", |found, _| date(number(found, 2)?, number(found, 3)?, &found[1])),
        (r"\b([0-9]{1,2})/([0-9]{1,2})/([0-9]{4}|[0-9]{2})\b", date_with_slashes),
        (&format!(r"(?i)\b({months}|Sept)\.? ([0-9]{{1,2}})(?:st|nd|rd|th)?\b([:.][0-9]|%)?"), day_of_month),
        (&format!(r"(?i)({hours}) ?([ap])(?:m\b|\. ?m\b\.?)"), |found, _| {
            Some(format!("{} {}.M.", &found[1], found[2].to_uppercase()))
        }),
        (r"(?:\b1-)?(?:\([0-9]{3}\) ?|\b[0-9]{3}-)[0-9]{3}-[0-9]{4}\b|\b[0-9]{3}-[0-9]{4}\b", telephone),
        (r"([0-9%]) ?[–-] ?([$£€]?[0-9]+)((?:-[0-9]+)*)", |found, _| {
            found[3].is_empty().then(|| format!("{} to {}", &found[1], &found[2]))
        }),
        (r"\b([0-9]{1,2}):([0-9]{2})\b( +[AP]\.M\.)?", time),
        (r"\b([0-9]{1,2})([0-9]{2})( +[AP]\.M\.)", time),
        (r"(^|[\s(])-([$£€]?[0-9])", |found, _| Some(format!("{}minus {}", &found[1], &found[2]))),
        (r"([#~])([0-9])", |found, _| {
            Some(format!("{} {}", if &found[1] == "#" { "number" } else { "about" }, &found[2]))
        }),
        (&format!(r"([$£€¥₹]) ?({NUMBER})(?: ?((?i:thousand|[mb]illion|trillion|bn)|[kKmMbB])\b)?"), money),
        (&format!(r"({NUMBER}) ?({units})\b"), measure),
        (r"\b([0-9]+ +)?([0-9]{1,2})/([0-9]{1,2})\b", fraction),
        (r"(?i)([0-9][0-9,]*)(?:st|nd|rd|th)\b", |found, _| Some(ordinal(&amount(&found[1])))),
        (r"\b([0-9]+)'?s\b", |found, _| Some(plural(&year(number(found, 1)?)))),
        (r"(^|\s)\.([0-9]+)", |found, _| Some(format!("point {}", one_by_one(&found[2])))),
        (r"\b[0-9]{7,}\b(\.[0-9])?", |found, _| {
            (found.get(1).is_none() && !found[0].ends_with("000")).then(|| one_by_one(&found[0]))
        }),
        (NUMBER, |found, _| {
            Some(found[0].parse().ok().filter(|_| !found[0].starts_with('0')).map_or_else(|| amount(&found[0]), year))
        }),
    ];
    rules.into_iter().map(|(source, rule)| (pattern(source), rule)).collect()
}

/// Takes a [prepared](prepare) text. What has another likely reading is added to `guessed`.
pub fn spell_out(text: &str, dialect: Dialect, guessed: &mut Vec<String>) -> String {
    static RULES: LazyLock<Vec<(Regex, Rule)>> = LazyLock::new(rules);
    if text.bytes().all(|byte| byte.is_ascii_lowercase()) && text.len() > 6 {
        return text.into();
    }
    let mut text = abbreviations::expand(&abbreviations::roman_numerals(text, guessed));
    let mut context = Context { dialect, guessed };
    for (pattern, rule) in RULES.iter() {
        let say = |found: &Captures| match rule(found, &mut context) {
            // What is still in digits stays joined to its neighbours.
            Some(said) if said.contains(|c: char| c.is_ascii_digit()) => said,
            Some(said) => format!(" {said} "),
            None => found[0].into(),
        };
        text = pattern.replace_all(&text, say).into_owned();
    }
    SIGNS.iter().fold(
        text,
        |text, (sign, name)| if text.contains(*sign) { text.replace(*sign, &format!(" {name} ")) } else { text },
    )
}

fn number(found: &Captures, group: usize) -> Option<u64> {
    found.get(group)?.as_str().trim().parse().ok()
}

fn date(month: u64, day: u64, written_year: &str) -> Option<String> {
    let month = MONTHS.get(month.checked_sub(1)? as usize).filter(|_| (1..=31).contains(&day))?;
    let said_year = year(written_year.parse().ok()?);
    Some(format!(
        "{month} {}, {}{said_year}",
        ordinal(&cardinal(day)),
        if written_year.starts_with('0') { "oh " } else { "" }
    ))
}

fn date_with_slashes(found: &Captures, context: &mut Context) -> Option<String> {
    let (first, second) = (number(found, 1)?, number(found, 2)?);
    let mut readings = [date(first, second, &found[3]), date(second, first, &found[3])];
    if context.dialect == Dialect::British {
        readings.reverse();
    }
    context.guessed.extend((first != second && readings.iter().all(Option::is_some)).then(|| found[0].into()));
    readings.into_iter().flatten().next()
}

fn day_of_month(found: &Captures, _: &mut Context) -> Option<String> {
    let month =
        MONTHS.iter().find(|month| found[1].get(..3).is_some_and(|start| month[..3].eq_ignore_ascii_case(start)))?;
    let day = number(found, 2).filter(|day| (1..=31).contains(day) && found.get(3).is_none())?;
    Some(format!("{month} {}", ordinal(&cardinal(day))))
}

fn telephone(found: &Captures, _: &mut Context) -> Option<String> {
    // 500-1000 is a range.
    let groups = found[0].split(['-', ')']).map(one_by_one).filter(|group| !group.is_empty());
    (found[0].len() > 8 || !found[0].ends_with("00") || &found[0][2..3] != "0")
        .then(|| Vec::from_iter(groups).join(", "))
}

fn time(found: &Captures, _: &mut Context) -> Option<String> {
    let (hour, minute) =
        (number(found, 1).filter(|hour| *hour <= 24)?, number(found, 2).filter(|minute| *minute < 60)?);
    let half = found.get(3).map_or("", |half| half.as_str());
    Some(match (hour, minute) {
        (1..=12, 0) => format!("{}{}", cardinal(hour), if half.is_empty() { " o'clock" } else { half }),
        _ => in_halves(hour, minute) + half,
    })
}

fn money(found: &Captures, _: &mut Context) -> Option<String> {
    let (_, unit, hundredth) = CURRENCIES.iter().find(|currency| currency.0 == &found[1])?;
    let counted = |digits: &str, names: &[&str; 2]| format!("{} {}", amount(digits), names[usize::from(digits != "1")]);
    if let Some(scale) = found.get(3).map(|scale| scale.as_str().to_lowercase()) {
        let scale =
            ["million", "billion", "trillion"].into_iter().find(|name| scale[..1] == name[..1] && scale != "thousand");
        return Some(format!("{} {} {}", amount(&found[2]), scale.unwrap_or("thousand"), unit[1]));
    }
    Some(
        match found[2]
            .split_once('.')
            .filter(|(_, cents)| cents.len() == 2)
            .map(|(whole, cents)| (whole, cents.trim_start_matches('0')))
        {
            None => counted(&found[2], unit),
            Some((whole, "")) => counted(whole, unit),
            Some(("0", cents)) => counted(cents, hundredth),
            Some((whole, cents)) => format!("{} and {}", counted(whole, unit), counted(cents, hundredth)),
        },
    )
}

fn measure(found: &Captures, _: &mut Context) -> Option<String> {
    let name = UNITS.split(',').find_map(|unit| unit.strip_prefix(&found[2])?.strip_prefix(':'))?;
    let name = if &found[1] == "1" { name.replace('~', "").replace("feet", "foot") } else { name.replace('~', "s") };
    Some(format!("{} {name}", amount(&found[1])))
}

fn fraction(found: &Captures, _: &mut Context) -> Option<String> {
    let (count, parts) = (number(found, 2)?, number(found, 3)?);
    let name = match parts {
        _ if count == 0 || count >= parts || parts > 10 => return None,
        2 => "half".into(),
        4 => "quarter".into(),
        _ => ordinal(&cardinal(parts)),
    };
    Some(match (number(found, 1), count) {
        (None, 1) => format!("one {name}"),
        (None, _) => format!("{} {name}s", cardinal(count)),
        (Some(whole), 1) => format!("{} and {} {name}", cardinal(whole), if parts == 8 { "an" } else { "a" }),
        (Some(whole), _) => format!("{} and {} {name}s", cardinal(whole), cardinal(count)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str, dialect: Dialect) -> (String, Vec<String>) {
        let mut guessed = Vec::new();
        let said = spell_out(&prepare(text), dialect, &mut guessed);
        (Vec::from_iter(said.split_whitespace()).join(" ").replace(" ,", ","), guessed)
    }

    #[test]
    fn each_is_said_as_a_reader_says_it() {
        let cases = [
            (
                "just 308 points in 1905, 2007 or 2016",
                "just three hundred eight points in nineteen oh five, two thousand seven or twenty sixteen",
            ),
            ("1,024 of 3.14 and 007", "one thousand twenty four of three point one four and zero zero seven"),
            ("the 21st, in the 1990s", "the twenty first, in the nineteen nineties"),
            ("$1.05, £0.50 or $1.2 million", "one dollar and five cents, fifty pence or one point two million dollars"),
            ("Feb. 7, 2016 or 2020-03-04", "February seventh, twenty sixteen or March fourth, twenty twenty"),
            ("7:05, 9:00, 17:30 or 9:00pm", "seven oh five, nine o'clock, seventeen thirty or nine P.M."),
            ("at 838 am or 1200 pm", "at eight thirty eight A.M. or twelve P.M."),
            ("i am up at six am or five p. m.", "i am up at six A.M. or five P.M."),
            (
                "1990–1995, 5-10%, -3 °C",
                "nineteen ninety to nineteen ninety five, five to ten percent, minus three degrees Celsius",
            ),
            ("1 km² or 1500 m", "one square kilometer or one thousand five hundred meters"),
            ("2½ or 3/4, 24/7", "two and a half or three quarters, twenty four / seven"),
            ("call 555-0123", "call five five five, zero one two three"),
            (
                "Dr. Ng of St. Louis, at 5 Elm St. and No. 2",
                "doctor Ng of saint Louis, at five Elm street and number two",
            ),
            ("no. He is a pro vs. MS", "no. He is a pro versus MS"),
            ("World War II, then I go", "World War two, then I go"),
            ("AT&T at a.com, B52", "AT and T at a dot com, B fifty two"),
        ];
        let wrong = cases.iter().map(|(text, right)| (said(text, Dialect::American), right));
        let wrong = Vec::from_iter(wrong.filter(|((said, guessed), right)| said != *right || !guessed.is_empty()));
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn a_reading_that_is_in_doubt_is_a_guess() {
        assert_eq!(said("3/4/21", Dialect::American), ("March fourth, twenty one".into(), vec!["3/4/21".into()]));
        assert_eq!(said("3/4/21", Dialect::British).0, "April third, twenty one");
        assert_eq!(said("25/4/21", Dialect::American), ("April twenty fifth, twenty one".into(), vec![]));
        assert_eq!(said("Louis XIV", Dialect::American), ("Louis the fourteenth".into(), vec!["Louis XIV".into()]));
    }
}
