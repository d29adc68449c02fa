//! A file's bytes as text.

use std::io::{self, BufRead, Read, Write};
use std::path::Path;

use encoding_rs::{BIG5, Encoding, GB18030, GBK, UTF_8};
use mishear_base::Remedy::ReadEncoding;
use mishear_base::message;
use serde::{Deserialize, Serialize};

use crate::io::error::{ReadError, Result};
use crate::io::spool::Spool;
use crate::io::text::first_chars;

/// With fewer Chinese characters than this, an encoding is not guessed at.
const ENOUGH_TO_GUESS: usize = 5;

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
    /// How many lines had invalid bytes, which have become U+FFFD.
    pub damaged_lines: usize,
    pub is_damaged: bool,
    /// How many other lines are not ASCII.
    sound_lines: usize,
}

pub fn decode(bytes: Spool, label: Option<&str>, path: &Path) -> Result<Decoded> {
    if let Some(label) = label {
        let encoding = Encoding::for_label(label.as_bytes())
            .ok_or_else(|| format!("there is no encoding {label:?}; try utf-8, utf-16le, big5 or gb18030"))?;
        return Ok(decode_as(&bytes, encoding)?);
    }
    // A few broken lines do not make a file another encoding: they fail alone.
    let is_right = |decoded: &Decoded| decoded.charset.bom || decoded.sound_lines >= decoded.damaged_lines;
    if let Some(decoded) = Some(decode_as(&bytes, UTF_8)?).filter(is_right) {
        return Ok(decoded);
    }
    let guess = guess(&bytes)?;
    tracing::info!("{} is not UTF-8; reading it as {} ({ReadEncoding} names another)", path.display(), guess.name());
    Ok(decode_as(&bytes, guess)?)
}

/// A byte order mark overrides `encoding`. `encoding_rs_io` would not tell a U+FFFD that the file has from one that
/// stands for invalid bytes.
fn decode_as(bytes: &Spool, encoding: &'static Encoding) -> io::Result<Decoded> {
    let (encoding, bom) = Encoding::for_bom(&bytes.head(3)?).unwrap_or((encoding, 0));
    let (mut reader, mut decoder) = (bytes.after(bom).reader(), encoding.new_decoder_without_bom_handling());
    let (mut damaged_lines, mut sound_lines) = (0, 0);
    let text = bytes.rewrite(|out| {
        let (mut piece, mut text, mut is_damaged, mut is_ascii) = (Vec::new(), String::new(), false, true);
        loop {
            piece.clear();
            text.clear();
            let is_last = reader.by_ref().take(8192).read_until(b'\n', &mut piece)? == 0;
            text.reserve(decoder.max_utf8_buffer_length(piece.len()).ok_or(io::ErrorKind::OutOfMemory)?);
            is_damaged |= decoder.decode_to_string(&piece, &mut text, is_last).2;
            is_ascii &= piece.is_ascii();
            out.write_all(text.as_bytes())?;
            if is_last || piece.ends_with(b"\n") {
                damaged_lines += usize::from(is_damaged);
                sound_lines += usize::from(!is_damaged && !is_ascii);
                (is_damaged, is_ascii) = (false, true);
            }
            if is_last {
                return Ok::<_, io::Error>(());
            }
        }
    })?;
    Ok(Decoded {
        text,
        charset: Charset { name: encoding.name().into(), bom: bom > 0 },
        is_damaged: damaged_lines > 0,
        damaged_lines,
        sound_lines,
    })
}

/// Big5 or GB18030, if just one of them gives everyday Chinese. Most bytes are valid in both, and
/// `chardetng`, which never declines, reads some short GB18030 files as Big5.
fn guess(bytes: &Spool) -> Result<&'static Encoding> {
    let everyday_share = |encoding| -> io::Result<f64> {
        let Decoded { text, damaged_lines: 0, .. } = decode_as(bytes, encoding)? else { return Ok(0.0) };
        let sample = first_chars(&text, 2000, |c| !c.is_ascii())?;
        Ok(sample.iter().filter(|&&c| is_everyday(c)).count() as f64 / sample.len().max(ENOUGH_TO_GUESS) as f64)
    };
    match (everyday_share(BIG5)?, everyday_share(GB18030)?) {
        (0.9.., ..0.8) => Ok(BIG5),
        (..0.8, 0.9..) => Ok(GB18030),
        _ => Err(ReadError::Refused(
            message!("it is not UTF-8, and its encoding cannot be told; name it with {ReadEncoding}, such as big5, gb18030 or \
             utf-16le")
                .into(),
        )),
    }
}

/// Whether either standard files the character under punctuation or frequent use.
fn is_everyday(c: char) -> bool {
    let text = c.to_string();
    matches!(*BIG5.encode(&text).0, [0xA1 | 0xA2 | 0xA4..=0xC5, _])
        || matches!(*GBK.encode(&text).0, [0xA1 | 0xA3 | 0xB0..=0xD7, 0xA1..=0xFE])
}
