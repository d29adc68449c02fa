//! The part of a text file's line that may be its id or its number, and so must not be spoken unasked.

use mishear_base::Message;
use mishear_base::Remedy::{ReadColumnsIdText, ReadFormatKaldi, ReadFormatTrn};
use mishear_base::message;
use mishear_text::lang;
use mishear_text::unicode::{is_digit, is_han};

const PUT_A_TAB: &str = "put a tab after each";

/// That part, and how a file of such lines is read.
pub fn find(line: &str) -> Option<(&str, Message)> {
    let of_trn = line.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).filter(|(_, id)| is_code(id));
    let of_trn = of_trn.map(|(_, id)| (id, message!("pass {ReadFormatTrn}")));
    of_trn.or_else(|| in_brackets(line)).or_else(|| at_the_start(line)).or_else(|| at_the_end(line))
}

/// As in `3 個人`. A number that counts the lines, of which this is the `place`th, is none.
pub fn begins_with_an_amount(line: &str, place: usize) -> bool {
    let Some((number, after)) = line.split_once(char::is_whitespace) else { return false };
    let is_padded = matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let amount = number.replace(',', "").parse::<f64>().ok().filter(|_| !is_padded && !number.ends_with('.'));
    amount.is_some_and(|amount| amount != place as f64) && lang::default().starts_with_a_measure(after)
}

fn in_brackets(line: &str) -> Option<(&str, Message)> {
    let (id, _) = line.strip_prefix(['(', '（', '[', '【'])?.split_once([')', '）', ']', '】'])?;
    is_code(id).then_some((id, PUT_A_TAB.into()))
}

fn at_the_start(line: &str) -> Option<(&str, Message)> {
    // A mark before a digit is part of a number, as in 1,000 and 12:30.
    let parts = |(at, c): &(usize, char)| {
        let is_before_digit = || line[at + c.len_utf8()..].starts_with(is_digit);
        c.is_whitespace()
            || "|;、".contains(*c)
            || ",:)，：）".contains(*c) && !is_before_digit()
            || ".．".contains(*c) && line[at + c.len_utf8()..].starts_with(is_han)
    };
    let (at, separator) = line.char_indices().find(parts).filter(|(at, _)| is_code(&line[..*at]))?;
    let remedy = match separator {
        ',' | ';' | '|' => message!("pass {ReadColumnsIdText}"),
        ' ' => message!("pass {ReadFormatKaldi}"),
        _ => PUT_A_TAB.into(),
    };
    Some((&line[..at], remedy))
}

/// Many a sentence ends in a number, so this one must begin with a letter.
fn at_the_end(line: &str) -> Option<(&str, Message)> {
    let (_, id) = line.rsplit_once([' ', ',', '|'])?;
    (id.starts_with(|c: char| c.is_ascii_alphabetic()) && id.ends_with(is_digit) && is_code(id))
        .then_some((id, "put each before its text, with a tab".into()))
}

fn is_code(id: &str) -> bool {
    // As in 題1 and 第3句.
    let chinese = id.chars().filter(|&c| is_han(c)).count();
    let is_numbered = id.contains(is_digit) && chinese <= 2 && (chinese == 0 || id.starts_with(is_han));
    let is_joined = chinese == 0 && id.contains(['_', '-']) && id.contains(char::is_alphabetic);
    (is_numbered || is_joined || crate::schema::audio_column::is_audio(id))
        && id.chars().all(|c| c.is_ascii_graphic() || is_han(c) || is_digit(c))
}
