//! A file's bytes as text.

use std::io::{self, BufRead, Write};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding, GB18030, GBK, UTF_8};
use mishear_base::Remedy::ReadEncoding;
use mishear_base::message;
use serde::{Deserialize, Serialize};

use crate::io::error::Result;
use crate::io::spool::Spool;
use crate::io::text::{first_chars, lines};

/// How a file's text was encoded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charset {
    pub name: String,
    pub bom: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self { name: "UTF-8".into(), bom: false }
    }
}

pub struct Decoded {
    /// In UTF-8.
    pub text: Spool,
    pub charset: Charset,
    /// Whether it had invalid bytes, which have become U+FFFD.
    pub is_damaged: bool,
}

pub fn decode(bytes: Spool, label: Option<&str>, path: &Path) -> Result<Decoded> {
    if let Some(label) = label {
        let encoding = Encoding::for_label(label.as_bytes())
            .ok_or_else(|| format!("there is no encoding {label:?}; try utf-8, utf-16le, big5 or gb18030"))?;
        return Ok(decode_as(&bytes, encoding)?);
    }
    let decoded = decode_as(&bytes, UTF_8)?;
    if !decoded.is_damaged || decoded.charset.bom || is_mostly_sound(&decoded.text)? {
        return Ok(decoded);
    }
    let decoded = guess(&bytes)?.ok_or_else(|| {
        message!(
            "it is not UTF-8, and its encoding cannot be told; \
             name it with {ReadEncoding}, such as big5, gb18030 or utf-16le"
        )
    })?;
    let (path, name) = (path.display(), &decoded.charset.name);
    tracing::info!("{path} is not UTF-8; reading it as {name} ({ReadEncoding} names another)");
    Ok(decoded)
}

/// A byte order mark overrides `encoding`.
fn decode_as(bytes: &Spool, encoding: &'static Encoding) -> io::Result<Decoded> {
    let (encoding, bom) = Encoding::for_bom(&bytes.head(3)?).unwrap_or((encoding, 0));
    let (mut decoder, mut is_damaged) = (encoding.new_decoder_without_bom_handling(), false);
    let text = bytes.rewrite(|out| {
        each_piece(&bytes.after(bom), |piece| {
            let room = decoder.max_utf8_buffer_length(piece.len()).ok_or(io::ErrorKind::OutOfMemory)?;
            let mut text = String::with_capacity(room);
            is_damaged |= decoder.decode_to_string(piece, &mut text, piece.is_empty()).2;
            out.write_all(text.as_bytes())
        })
    })?;
    Ok(Decoded { text, charset: Charset { name: encoding.name().into(), bom: bom > 0 }, is_damaged })
}

/// The last piece is empty.
fn each_piece(bytes: &Spool, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut reader = bytes.reader();
    while let piece @ [_, ..] = reader.fill_buf()? {
        visit(piece)?;
        reader.consume(reader.buffer().len());
    }
    visit(&[])
}

/// A few broken lines do not make a file another encoding: they fail alone.
fn is_mostly_sound(text: &Spool) -> io::Result<bool> {
    let weight = |line: &str| if line.contains('\u{FFFD}') { -1 } else { i64::from(!line.is_ascii()) };
    Ok(lines(text).map(|line| Ok(weight(&line?.1))).sum::<io::Result<i64>>()? >= 0)
}

/// The text in Big5 or GB18030, if the detector names one and the result bears it out. The detector never declines,
/// and takes some short GBK files for Big5, in which they are rare characters.
fn guess(bytes: &Spool) -> io::Result<Option<Decoded>> {
    const FEWEST_CHARACTERS: usize = 6;
    const SAMPLE_BYTES: usize = 1 << 20;
    let (mut detector, mut seen) = (EncodingDetector::new(Iso2022JpDetection::Deny), 0);
    each_piece(bytes, |piece| {
        // It is slow, and counts from the first byte that is not ASCII.
        if seen < SAMPLE_BYTES && detector.feed(piece, piece.is_empty()) {
            seen += piece.len();
        }
        Ok(())
    })?;
    let decoded = match detector.guess(None, Utf8Detection::Deny) {
        guess if guess == BIG5 => decode_as(bytes, BIG5)?,
        guess if guess == GBK => decode_as(bytes, GB18030)?,
        _ => return Ok(None),
    };
    let sample = first_chars(&decoded.text, 2000, |c| !c.is_ascii())?;
    let frequent = sample.iter().filter(|&&c| is_frequent(c)).count();
    let is_borne_out = !decoded.is_damaged && sample.len() >= FEWEST_CHARACTERS && frequent * 10 >= sample.len() * 9;
    Ok(is_borne_out.then_some(decoded))
}

/// Whether either standard files the character under punctuation or frequent use.
fn is_frequent(c: char) -> bool {
    let text = c.to_string();
    matches!(*BIG5.encode(&text).0, [0xA1 | 0xA2 | 0xA4..=0xC5, _])
        || matches!(*GBK.encode(&text).0, [0xA1 | 0xA3 | 0xB0..=0xD7, 0xA1..=0xFE])
}
