//! A file's bytes as text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GB18030, GBK, UTF_8};

/// With fewer bytes of Chinese than this, a text that fits both Big5 and GB18030 is not guessed at.
const ENOUGH_TO_GUESS: usize = 24;

/// Returns the text, and whether some bytes were invalid and have become U+FFFD.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>, file: &str) -> Result<(Cow<'a, str>, bool), String> {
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
    let (text, _, damaged) = encoding.decode(bytes);
    Ok((text, damaged))
}

/// A few broken lines do not make a file another encoding: they fail alone.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    lines.map(|line| if str::from_utf8(line).is_ok() { 1 } else { -1 }).sum::<i64>() >= 0
}

fn guess(bytes: &[u8]) -> Result<&'static Encoding, String> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let fits =
        |encoding: &'static Encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some();
    let too_short =
        bytes.iter().filter(|byte| !byte.is_ascii()).count() < ENOUGH_TO_GUESS && fits(BIG5) && fits(GB18030);
    match detector.guess(Some(b"tw"), Utf8Detection::Deny) {
        guess if guess == BIG5 && !too_short && fits(BIG5) => Ok(BIG5),
        guess if guess == GBK && !too_short && fits(GB18030) => Ok(GB18030),
        _ => Err("it is not UTF-8, and its encoding cannot be told; name it with --encoding, such as big5, gb18030 or utf-16le".into()),
    }
}
