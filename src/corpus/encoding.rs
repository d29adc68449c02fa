//! A file's bytes as text.

use std::borrow::Cow;

use encoding_rs::{BIG5, Encoding, GB18030, GBK, UTF_8};

/// With fewer Chinese characters than this, an encoding is not guessed at.
const ENOUGH_TO_GUESS: usize = 5;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub bom: bool,
    /// Whether some bytes were invalid, and have become U+FFFD.
    pub damaged: bool,
}

pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>, file: &str) -> Result<Decoded<'a>, String> {
    let encoding = match label {
        Some(label) => Encoding::for_label(label.as_bytes())
            .ok_or_else(|| format!("there is no encoding {label:?}; try utf-8, utf-16le, big5 or gb18030"))?,
        // A byte order mark overrides the encoding that `decode` is called on.
        None if Encoding::for_bom(bytes).is_some() || is_mostly_utf8(bytes) => UTF_8,
        None => {
            let guess = guess(bytes)?;
            tracing::info!("{file} is not UTF-8; reading it as {} (--encoding names another)", guess.name());
            guess
        }
    };
    let (text, encoding, damaged) = encoding.decode(bytes);
    Ok(Decoded { text, encoding, bom: Encoding::for_bom(bytes).is_some(), damaged })
}

/// A few broken lines do not make a file another encoding: they fail alone.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    lines.map(|line| if str::from_utf8(line).is_ok() { 1 } else { -1 }).sum::<i64>() >= 0
}

/// Big5 or GB18030, if just one of them gives everyday Chinese. Most bytes are valid in both, and
/// a general detector mistakes one for the other in a short file.
fn guess(bytes: &[u8]) -> Result<&'static Encoding, String> {
    let everyday_share = |encoding: &'static Encoding| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes).unwrap_or_default();
        let sample: Vec<char> = text.chars().filter(|c| !c.is_ascii()).take(2000).collect();
        sample.iter().filter(|&&c| is_everyday(c)).count() as f64 / sample.len().max(ENOUGH_TO_GUESS) as f64
    };
    match (everyday_share(BIG5), everyday_share(GB18030)) {
        (0.9.., ..0.8) => Ok(BIG5),
        (..0.8, 0.9..) => Ok(GB18030),
        _ => Err("it is not UTF-8, and its encoding cannot be told; name it with --encoding, such as big5, gb18030 or utf-16le".into()),
    }
}

/// Whether either standard files the character under punctuation or frequent use.
fn is_everyday(c: char) -> bool {
    let text = c.to_string();
    matches!(*BIG5.encode(&text).0, [0xA1 | 0xA2 | 0xA4..=0xC5, _])
        || matches!(*GBK.encode(&text).0, [0xA1 | 0xA3 | 0xB0..=0xD7, 0xA1..=0xFE])
}
