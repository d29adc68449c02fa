//! The sentences of a CoNLL file, and how its lines are laid out.

use std::ops::Range;

use crate::io::text::is_padding;
use crate::spans::tags;

/// How many lines show what a file is like.
const SAMPLE: usize = 2000;
/// Weibo NER writes after each character its place in its word, from 0.
const POSITIONS: &str = "positions";

pub struct Sentence {
    /// Its first line's number.
    pub line: usize,
    /// From its first line's start to its last one's end, before the line break.
    pub bytes: Range<usize>,
}

/// With the byte at which each starts. Any of LF, CRLF and CR ends one.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    lines.map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

/// A token may itself be a space, which leaves its line with one cell.
fn cells(line: &str) -> Vec<&str> {
    let mut cells =
        Vec::from_iter(line.trim_start_matches('\u{FEFF}').split([' ', '\t']).filter(|cell| !cell.is_empty()));
    if cells.len() == 1 && line.starts_with(' ') && tags::is_tag(cells[0]) {
        cells.insert(0, " ");
    }
    cells
}

fn is_tagged(line: &str) -> bool {
    matches!(cells(line)[..], [_, .., tag] if tags::is_tag(tag))
}

fn is_token(line: &str) -> bool {
    let is_comment = line.starts_with("# ") && !is_tagged(line);
    !line.trim_matches(is_padding).is_empty() && !line.starts_with("-DOCSTART-") && !is_comment
}

fn sample(text: &str) -> Vec<&str> {
    lines(text).map(|(_, line)| line).filter(|line| is_token(line)).take(SAMPLE).collect()
}

/// Whether a file that begins so has a tag at the end of nearly every line, and some tag with a label.
pub fn resembles(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let lines = sample(&start);
    let is_labelled = |line: &&str| cells(line).last().is_some_and(|tag| tags::is_labelled(tag));
    10 * lines.iter().filter(|line| is_tagged(line)).count() >= 9 * lines.len() && lines.iter().any(is_labelled)
}

pub fn all(text: &str) -> Vec<Sentence> {
    let (mut sentences, mut is_open) = (Vec::<Sentence>::new(), false);
    for (line, (start, own)) in (1..).zip(lines(text)) {
        let was_open = std::mem::replace(&mut is_open, is_token(own));
        match sentences.last_mut() {
            _ if !is_open => {}
            Some(last) if was_open => last.bytes.end = start + own.len(),
            _ => sentences.push(Sentence { line, bytes: start..start + own.len() }),
        }
    }
    sentences
}

pub struct Style {
    /// Of a row's lists.
    pub names: Vec<String>,
    /// The cells on a line.
    width: usize,
    has_positions: bool,
    separator: &'static str,
    line_break: &'static str,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let lines = sample(text);
        let mut widths = Vec::from_iter(lines.iter().map(|line| cells(line).len()));
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).map_or(2, |width| *width.max(&2));
        let tokens = || lines.iter().filter_map(|line| cells(line).first().copied());
        let has_positions = tokens().all(|token| position(token).is_some()) && tokens().any(|token| token.len() > 3);
        let first = ["tokens"].into_iter().chain(has_positions.then_some(POSITIONS)).map(String::from);
        Self {
            names: first.chain((2..width).map(|column| format!("tags_{column}"))).chain(["tags".into()]).collect(),
            width,
            has_positions,
            separator: if lines.first().is_some_and(|line| line.contains('\t')) { "\t" } else { " " },
            line_break: ["\r\n", "\n", "\r"].into_iter().find(|ending| text.contains(ending)).unwrap_or("\n"),
        }
    }

    /// One for each of its names. `first` is the number of the sentence's first line.
    pub fn lists<'a>(&self, sentence: &'a str, first: usize) -> Result<Vec<Vec<&'a str>>, String> {
        let mut lists = vec![Vec::new(); self.names.len()];
        for (number, (_, line)) in (first..).zip(lines(sentence)) {
            let mut cells = cells(line);
            if cells.len() != self.width {
                let plural = if cells.len() == 1 { "" } else { "s" };
                return Err(format!(
                    "line {number} has {} cell{plural}, and the others have {}",
                    cells.len(),
                    self.width
                ));
            } else if self.has_positions {
                let parts =
                    position(cells[0]).ok_or_else(|| format!("line {number} has no number after its character"))?;
                cells.splice(..1, parts);
            }
            lists.iter_mut().zip(cells).for_each(|(list, cell)| list.push(cell));
        }
        Ok(lists)
    }

    /// A sentence's lines, from a list for each of its names.
    pub fn write(&self, lists: &[Vec<String>]) -> String {
        let mut place = None;
        let line = |index: usize| {
            let mut cells = Vec::from_iter(lists.iter().map(|list| list.get(index).cloned().unwrap_or_default()));
            if self.has_positions {
                // A word has as many characters as were heard in it.
                let begins_a_word = cells.remove(1) == "0";
                place = Some(place.filter(|_| !begins_a_word).map_or(0, |place: usize| place + 1));
                cells[0] += &place.unwrap_or_default().to_string();
            }
            cells.join(self.separator)
        };
        Vec::from_iter((0..lists[0].len()).map(line)).join(self.line_break)
    }
}

/// The character and the number after it. What could not be decoded may be several characters.
fn position(token: &str) -> Option<[&str; 2]> {
    let damaged = token.len() - token.trim_start_matches('\u{FFFD}').len();
    let (character, number) = token.split_at(damaged.max(token.chars().next()?.len_utf8()));
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some([character, number])
}
