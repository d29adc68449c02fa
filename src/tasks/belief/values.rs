//! Times, angles and distances, as people and models write them.

use serde_json::Value;

use super::direction::wrap;

/// How far a time may lie outside its clip, in seconds. It allows for rounding.
pub const SLACK: f64 = 0.05;

/// Reads the field `name` of an object, if it is there and not null. An error names the field.
pub fn optional<T>(
    object: &Value,
    name: &str,
    read: impl FnOnce(&Value) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let says_nothing = |text: &str| ["", "unknown", "n/a", "none", "null"].contains(&&*text.trim().to_lowercase());
    let value = Some(&object[name]).filter(|value| !value.is_null() && !value.as_str().is_some_and(says_nothing));
    value.map(read).transpose().map_err(|cause| format!("{name}: {cause}"))
}

pub fn required<T>(object: &Value, name: &str, read: impl FnOnce(&Value) -> Result<T, String>) -> Result<T, String> {
    optional(object, name, read)?.ok_or_else(|| format!("it has no {name}"))
}

pub fn text(value: &Value) -> Result<String, String> {
    value.as_str().map(Into::into).ok_or_else(|| format!("{value} is not a string"))
}

/// A number, and the words after it in lower case.
fn with_unit(value: &Value) -> Option<(f64, String)> {
    let (number, unit) = match value {
        Value::String(text) => {
            let text = text.to_lowercase().replace('−', "-");
            let text =
                text.trim_start_matches("approximately").trim_start_matches("about").trim_start_matches(['~', ' ']);
            let (number, unit) = text.split_at(text.find(|c: char| !"0123456789.+-".contains(c)).unwrap_or(text.len()));
            (number.parse().ok()?, unit.trim().into())
        }
        _ => (value.as_f64()?, String::new()),
    };
    (number.abs() < 1e12).then_some((number, unit))
}

pub fn number(value: &Value) -> Result<f64, String> {
    with_unit(value)
        .filter(|(_, unit)| unit.is_empty())
        .map(|(number, _)| number)
        .ok_or_else(|| format!("{value} is not a number"))
}

pub fn share(value: &Value) -> Result<f64, String> {
    number(value).ok().filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| format!("{value} is not from 0 to 1"))
}

pub fn metres(value: &Value) -> Result<f64, String> {
    match with_unit(value) {
        Some((metres, unit)) if metres > 0.0 && ["", "m", "meter", "meters", "metre", "metres"].contains(&&*unit) => {
            Ok(metres)
        }
        _ => Err(format!("{value} is not a distance in metres, such as \"2.5\"")),
    }
}

/// Such as `-30`, `"30°"` or `"30 degrees to the left"`.
pub fn degrees(value: &Value) -> Result<f64, String> {
    let read = |(angle, unit): (f64, String)| {
        let side = ["degrees", "degree", "deg", "°"].iter().find_map(|word| unit.strip_prefix(word)).unwrap_or(&unit);
        match side.trim().trim_start_matches("to the ").trim_matches(['(', ')']) {
            "" => Some(wrap(angle)),
            "left" => Some(wrap(-angle.abs())),
            "right" if angle >= 0.0 => Some(wrap(angle)),
            _ => None,
        }
    };
    with_unit(value).and_then(read).ok_or_else(|| format!("{value} is not an angle in degrees, such as \"-30\""))
}

/// A number of seconds, or `m:ss.mmm`.
pub fn seconds(value: &Value) -> Result<f64, String> {
    let of_clock = |text: &str| {
        text.trim().split(':').enumerate().try_fold(0.0, |sum, (index, part)| {
            let number = part.parse::<f64>().ok().filter(|_| part.starts_with(|c: char| c.is_ascii_digit()))?;
            (index == 0 || index < 3 && number < 60.0).then_some(60.0 * sum + number)
        })
    };
    let time = value.as_str().map_or_else(|| value.as_f64(), of_clock).filter(|time| (0.0..1e9).contains(time));
    time.ok_or_else(|| format!("{value} is not a time, such as \"0:02.500\" or 2.5"))
}

/// As `m:ss.mmm`.
pub fn clock(seconds: f64) -> String {
    let millis = (seconds * 1e3).round() as u64;
    format!("{}:{:02}.{:03}", millis / 60_000, millis / 1000 % 60, millis % 1000)
}

/// Refuses a time that is not after the one before it.
pub fn require_order(times: impl IntoIterator<Item = f64>) -> Result<(), String> {
    match Vec::from_iter(times).windows(2).find(|pair| pair[1] <= pair[0]) {
        Some(pair) => Err(format!("the times are out of order: {} comes after {}", clock(pair[1]), clock(pair[0]))),
        None => Ok(()),
    }
}

pub fn rounded(value: f64, places: i32) -> f64 {
    (value * 10_f64.powi(places)).round() / 10_f64.powi(places) + 0.0
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_read_only_where_its_meaning_is_plain() {
        type Read = fn(&Value) -> Result<f64, String>;
        let cases: [(Read, _, _); 18] = [
            (degrees, json!("+35°"), Some(35.0)),
            (degrees, json!("20 degrees to the left"), Some(-20.0)),
            (degrees, json!("-20 deg (left)"), Some(-20.0)),
            (degrees, json!(350), Some(-10.0)),
            (degrees, json!("-20 right"), None),
            (degrees, json!("2 o'clock"), None),
            (degrees, json!("10-20"), None),
            (metres, json!("about 2.5 m"), Some(2.5)),
            (metres, json!("250 cm"), None),
            (metres, json!("2,5"), None),
            (metres, json!(-1), None),
            (seconds, json!("1:02.500"), Some(62.5)),
            (seconds, json!("1:00:02"), Some(3602.0)),
            (seconds, json!("2.5"), Some(2.5)),
            (seconds, json!("0:02:500"), None),
            (seconds, json!("-0:01"), None),
            (seconds, json!("NaN"), None),
            (share, json!(90), None),
        ];
        for (read, value, expected) in cases {
            assert_eq!(read(&value).ok(), expected, "{value}");
        }
        assert_eq!(clock(59.9996), "1:00.000");
    }
}
