//! Reading a spool of UTF-8 as text.

use std::io::{self, BufRead, BufReader};

use mishear_base::files::as_utf8;

use crate::io::spool::Spool;

/// Joining files leaves byte order marks in the middle, and DOS ends a file with Ctrl-Z.
pub fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{1A}')
}

/// The lines that are not blank, trimmed, with their numbers. Any of LF, CRLF and CR ends one.
pub fn lines(text: &Spool) -> impl Iterator<Item = io::Result<(usize, String)>> + use<> {
    let (mut reader, mut number, mut bytes) = (text.reader(), 0, Vec::new());
    let mut next = move || {
        while !reader.fill_buf()?.is_empty() {
            number += 1;
            let line = as_utf8(read_line(&mut reader, &mut bytes)?)?;
            let line = line.trim_matches(is_padding);
            if !line.is_empty() {
                return Ok(Some((number, line.to_owned())));
            }
        }
        Ok(None)
    };
    std::iter::from_fn(move || next().transpose())
}

/// With the blank ones.
pub fn count_lines(text: &Spool) -> io::Result<usize> {
    let (mut reader, mut count, mut bytes) = (text.reader(), 0, Vec::new());
    while !read_line(&mut reader, &mut bytes)?.is_empty() {
        count += 1;
    }
    Ok(count)
}

/// With the blank ones. Far quicker than [`count_lines`].
pub fn has_more_lines(text: &Spool, most: usize) -> io::Result<bool> {
    const PIECE: usize = 1 << 20;
    if text.len() <= most {
        return Ok(false);
    }
    let mut counts = [(b'\n', 0), (b'\r', 0)];
    for start in (0..text.len()).step_by(PIECE) {
        let piece = text.after(start).head(PIECE)?;
        for (end, count) in &mut counts {
            *count += memchr::memchr_iter(*end, &piece).count();
            if *count > most {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The number of the first line with more than `most` bytes. Little of an ordinary file is read.
pub fn first_long_line(text: &Spool, most: usize) -> io::Result<Option<usize>> {
    const PIECE: usize = 1 << 16;
    let mut start = 0;
    'lines: while start + most < text.len() {
        for from in (start..start + most + 1).step_by(PIECE).rev() {
            let piece = text.after(from).head(PIECE.min(start + most + 1 - from))?;
            if let Some(end) = memchr::memrchr2(b'\r', b'\n', &piece) {
                start = from + end + 1;
                continue 'lines;
            }
        }
        return Ok(Some(count_lines(text)? - count_lines(&text.after(start))? + 1));
    }
    Ok(None)
}

fn read_line<'a>(reader: &mut BufReader<Spool>, line: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    line.clear();
    while !matches!(line.last(), Some(b'\r' | b'\n')) && !reader.fill_buf()?.is_empty() {
        let buffer = reader.buffer();
        let length = memchr::memchr2(b'\r', b'\n', buffer).map_or(buffer.len(), |end| end + 1);
        line.extend_from_slice(&buffer[..length]);
        reader.consume(length);
    }
    if line.ends_with(b"\r") && reader.fill_buf()?.starts_with(b"\n") {
        reader.consume(1);
    }
    Ok(line)
}

/// The next `length` bytes, which must be there.
pub fn read_exactly(reader: &mut impl BufRead, length: usize) -> io::Result<String> {
    if let Some(bytes) = reader.fill_buf()?.get(..length) {
        let text = as_utf8(bytes)?.into_owned();
        reader.consume(length);
        return Ok(text);
    }
    let mut bytes = vec![0; length];
    reader.read_exact(&mut bytes)?;
    Ok(as_utf8(&bytes)?.into_owned())
}

/// The first `count` characters that are wanted, however long the lines are.
pub fn first_chars(text: &Spool, count: usize, is_wanted: impl Fn(char) -> bool) -> io::Result<Vec<char>> {
    let (mut found, mut offset) = (Vec::new(), 0);
    while found.len() < count {
        let head = text.after(offset).head(8192)?;
        let Some(piece) = head.utf8_chunks().map(|chunk| chunk.valid()).find(|piece| !piece.is_empty()) else { break };
        found.extend(piece.chars().filter(|&c| is_wanted(c)).take(count - found.len()));
        offset += piece.len();
    }
    Ok(found)
}
