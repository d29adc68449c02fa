//! What a workbook's cell holds. Numbers and booleans keep their types, and dates become ISO 8601 strings.

use calamine::{Data, ExcelDateTime};

use crate::row::fields::Cell;

/// The day after 9999-12-31.
const END_OF_DATES: f64 = 2_958_466.0;

pub fn cell(data: &Data) -> Cell {
    match data {
        Data::Empty => Cell::new(()),
        Data::Bool(value) => Cell::new(value),
        Data::Int(value) => Cell::new(value),
        // A workbook stores the id 7 as 7.0.
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => Cell::new(*value as i64),
        Data::Float(value) => Cell::new(value),
        Data::DateTime(time) if is_date(data) => Cell::new(date(time)),
        Data::DateTime(time) if time.is_duration() && time.as_f64().abs() < END_OF_DATES => {
            Cell::new(duration(time.as_f64()))
        }
        Data::DateTime(time) => cell(&Data::Float(time.as_f64())),
        Data::String(text) => Cell::new(text),
        other => Cell::new(other.to_string()),
    }
}

/// A date or a time of day. A number that no date has stays a number, whatever its format.
pub fn is_date(data: &Data) -> bool {
    matches!(data, Data::DateTime(time) if time.is_datetime() && (0.0..END_OF_DATES).contains(&time.as_f64()))
}

/// Whether it is a text that could not be told from a date, once both are strings.
pub fn looks_like_a_date(data: &Data) -> bool {
    let is_one = |text: &str| matches!(text.as_bytes(), [b'0'..=b'9', _, b':', ..] | [b'0'..=b'9', _, _, _, b'-', ..]);
    matches!(data, Data::String(text) if is_one(text))
}

fn date(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let clock = clock(hour.into(), minute.into(), second.into(), milli.into());
    match &*clock {
        _ if time.as_f64() < 1.0 => clock,
        "00:00:00" => format!("{year:04}-{month:02}-{day:02}"),
        _ => format!("{year:04}-{month:02}-{day:02}T{clock}"),
    }
}

/// As a spreadsheet shows it: `30:00:00`.
fn duration(days: f64) -> String {
    let (sign, millis) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400_000.0).round() as u64);
    format!("{sign}{}", clock(millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60, millis % 1000))
}

fn clock(hour: u64, minute: u64, second: u64, milli: u64) -> String {
    let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
    format!("{hour:02}:{minute:02}:{second:02}{fraction}")
}
