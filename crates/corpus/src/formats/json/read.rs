//! Tables in JSON.

use std::fmt;
use std::io::{self, BufRead, BufReader};

use mishear_base::threads::map_in_parallel;
use serde::de::{self, DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::io::error::Result;
use crate::io::limits::{self, MOST_TEXTS};
use crate::io::spool::Spool;
use crate::io::text::{first_chars, is_padding, lines, read_exactly};
use crate::row::fields::Fields;
use crate::row::names::Columns;
use crate::row::non_finite;
use crate::row::store::{Row, RowStore};
use crate::schema::dialect::Dialect;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

/// An array of objects, an object that holds only such an array, or one object a line. `text` has been [marked](non_finite::mark).
pub fn read(text: &Spool, options: &ReadOptions) -> Result<Table> {
    let mut scanner = Scanner::new(text);
    // To a path, an object that holds only an array is one row.
    let has_paths = options.text_columns.iter().any(|name| name.starts_with('$'));
    let (key, lengths) = if !has_paths && let Some(lengths) = wrapped_array(text)? {
        (scanner.first_key()?, lengths)
    } else if first_chars(text, 1, |c| !is_padding(c))? == ['['] {
        let lengths = unless_io(serde_json::from_reader(text.reader()))?;
        (
            None,
            lengths.map_err(|cause| {
                if cause.is_data() { cause.to_string() } else { format!("it is not valid JSON: {cause}") }
            })?,
        )
    } else if lines(text).next().transpose()?.is_some_and(|(_, line)| line == "{") {
        let syntax = unless_io(serde_json::from_reader::<_, IgnoredAny>(text.reader()))?.err();
        let syntax = syntax.map(|cause| format!(", nor valid JSON: {cause}")).unwrap_or_default();
        return Err(format!("it is not an array of objects, nor one object a line{syntax}").into());
    } else {
        return table(Dialect::Jsonl, lines(text));
    };
    scanner.take(b'[')?;
    table(Dialect::Json { key }, lengths.0.into_iter().map(|length| scanner.item(length)))
}

/// `items` are each a line's number and a row's JSON.
fn table(format: Dialect, items: impl Iterator<Item = io::Result<(usize, String)>>) -> Result<Table> {
    let (mut columns, mut items) = (Columns::default(), items.peekable());
    if let Some(Ok((line, json))) = items.peek() {
        columns.add(&row(*line, json)?.1)?;
    }
    // Most rows have only the first one's names. Their cells are freed by the thread that made them, which is quicker.
    let usual = columns.clone();
    let parse = |item: io::Result<(usize, String)>| -> Result<_> {
        let (line, json) = item?;
        let (row, fields) = row(line, &json)?;
        Ok((row, Some(fields).filter(|fields| !usual.cover(fields))))
    };
    let mut keep = |(row, unusual): (Row, Option<Fields>)| -> Result<Row> {
        unusual.iter().try_for_each(|fields| columns.add(fields))?;
        Ok(row)
    };
    let rows = map_in_parallel(items, parse, |rows| RowStore::collect(rows.map(|row| row.and_then(&mut keep))))?;
    let columns = columns.names;
    if columns.is_empty()
        && rows.len() > 0
        && let Row { line, fault: Some(fault), .. } = rows.get(0)?
    {
        return Err(format!("line {line}: {}", fault.cause).into());
    }
    Ok(Table::new(format, columns, rows))
}

fn row(line: usize, json: &str) -> Result<(Row, Fields), String> {
    limits::check_row(json).map_err(|cause| format!("line {line}: {cause}"))?;
    Ok(match serde_json::from_str::<Fields>(&non_finite::set_aside(json)) {
        Ok(fields) => (Row::new(line, &fields), fields),
        Err(cause) => {
            let (cause, fields) = (cause.to_string().replace("at line 1 column", "at byte"), Fields::default());
            let cause = format!("it is not a valid JSON object: {cause}");
            (Row::new(line, &fields).faulty(&non_finite::restore(json), cause), fields)
        }
    })
}

/// An array is checked whole before its items are read. Only each one's length in bytes is kept.
#[derive(Default)]
struct Lengths(Vec<usize>);

impl<'de> Deserialize<'de> for Lengths {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Lengths {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            if self.0.len() == MOST_TEXTS {
                return Err(de::Error::custom(limits::too_many("rows")));
            }
            self.0.push(item.get().len());
        }
        Ok(self)
    }
}

/// `None` unless the text is an object that holds only an array.
fn wrapped_array(text: &Spool) -> io::Result<Option<Lengths>> {
    let mut scanner = Scanner::new(text);
    let lengths = if scanner.first_key()?.is_some() { scanner.value()? } else { None };
    Ok(if scanner.take(b'}')? && scanner.peek()?.is_none() { lengths } else { None })
}

fn unless_io<T>(result: serde_json::Result<T>) -> io::Result<serde_json::Result<T>> {
    match result {
        Err(cause) if cause.is_io() => Err(cause.into()),
        result => Ok(result),
    }
}

/// Steps over what stands between values, to count lines, which `serde_json` does not tell.
struct Scanner {
    reader: BufReader<Spool>,
    line: usize,
}

impl Scanner {
    fn new(text: &Spool) -> Self {
        Self { reader: text.reader(), line: 1 }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> io::Result<Option<u8>> {
        while let Some(&byte @ (b' ' | b'\t' | b'\r' | b'\n')) = self.reader.fill_buf()?.first() {
            self.line += usize::from(byte == b'\n');
            self.reader.consume(1);
        }
        Ok(self.reader.buffer().first().copied())
    }

    fn take(&mut self, mark: u8) -> io::Result<bool> {
        let is_next = self.peek()? == Some(mark);
        self.reader.consume(is_next.into());
        Ok(is_next)
    }

    /// A string or an array: the end of anything else is found only by reading past it.
    fn value<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        self.peek()?;
        Ok(unless_io(T::deserialize(&mut serde_json::Deserializer::from_reader(&mut self.reader)))?.ok())
    }

    fn first_key(&mut self) -> io::Result<Option<String>> {
        let key = if self.take(b'{')? { self.value()? } else { None };
        Ok(if self.take(b':')? { key } else { None })
    }

    fn item(&mut self, length: usize) -> io::Result<(usize, String)> {
        self.take(b',')?;
        self.peek()?;
        let (line, json) = (self.line, read_exactly(&mut self.reader, length)?);
        self.line += json.matches('\n').count();
        Ok((line, json))
    }
}
