//! Reading a spool of UTF-8 as text.

use std::io::{self, BufRead, BufReader, Read};

use super::spool::Spool;

/// Joining files leaves byte order marks in the middle, and DOS ends a file with Ctrl-Z.
pub fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{1A}')
}

/// The lines that are not blank, trimmed, with their numbers. Any of LF, CRLF and CR ends one.
pub fn lines(text: &Spool) -> impl Iterator<Item = io::Result<(usize, String)>> + use<> {
    let (mut reader, mut number) = (text.reader(), 0);
    let mut next = move || {
        while !reader.fill_buf()?.is_empty() {
            number += 1;
            let line = read_line(&mut reader)?;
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
    let (mut reader, mut count) = (text.reader(), 0);
    while !read_line(&mut reader)?.is_empty() {
        count += 1;
    }
    Ok(count)
}

fn read_line(reader: &mut BufReader<Spool>) -> io::Result<String> {
    let mut line = Vec::new();
    while !matches!(line.last(), Some(b'\r' | b'\n')) && !reader.fill_buf()?.is_empty() {
        let buffer = reader.buffer();
        let length = buffer.iter().position(|&byte| byte == b'\r' || byte == b'\n').map_or(buffer.len(), |end| end + 1);
        line.extend_from_slice(&buffer[..length]);
        reader.consume(length);
    }
    if line.ends_with(b"\r") && reader.fill_buf()?.starts_with(b"\n") {
        reader.consume(1);
    }
    String::from_utf8(line).map_err(io::Error::other)
}

/// The next `length` bytes, which must be there.
pub fn read_exactly(reader: &mut impl Read, length: usize) -> io::Result<String> {
    let mut bytes = vec![0; length];
    reader.read_exact(&mut bytes)?;
    String::from_utf8(bytes).map_err(io::Error::other)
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
