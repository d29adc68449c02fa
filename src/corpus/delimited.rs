//! CSV and its relatives.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::fields::Cell;
use super::grid::{self, Grid};
use super::roles::Wanted;
use super::table::{Format, Table};

/// `usual` is the separator that the file's name suggests. The header decides.
pub fn read(text: &str, usual: u8, wanted: &Wanted) -> Result<Table, String> {
    // Excel's hint, which the header will repeat.
    let hint = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).filter(|rest| rest.starts_with(['\r', '\n']));
    let (whole, text) = (text, hint.unwrap_or(text));
    let top = |delimiter: u8| -> Vec<Vec<String>> {
        let records = reader(text, delimiter).into_records().map_while(Result::ok).take(grid::HEADER_SEARCH);
        records.map(|record| record.iter().map(str::to_owned).collect()).collect()
    };
    let delimiters = [usual, b',', b'\t', b';', b'|'];
    let found = delimiters.iter().filter_map(|&delimiter| {
        let rows = top(delimiter);
        let index = grid::find_header(&rows, wanted)?;
        Some((delimiter, index, rows[index].clone()))
    });
    // With no header found, the first row stands in, so that the error can list its columns.
    let first_rows =
        delimiters.iter().map(|&delimiter| (delimiter, 0, top(delimiter).into_iter().next().unwrap_or_default()));
    let widest = |(_, index, header): &(u8, usize, Vec<String>)| (*index, std::cmp::Reverse(header.len()));
    let (delimiter, index, header) =
        found.min_by_key(widest).or_else(|| first_rows.min_by_key(widest)).unwrap_or_default();

    // Typed by hand, with a space after each separator.
    let spaced = header.len() > 1 && header[1..].iter().all(|name| name.starts_with(' '));
    let unspace = |cell: &str| cell.strip_prefix(' ').filter(|_| spaced).unwrap_or(cell).to_owned();
    let mut grid = Grid::new(header.iter().map(|name| unspace(name)).collect())?;
    let mut above = String::new();
    let (mut reader, mut record) = (reader(text, delimiter), StringRecord::new());
    let (mut start, mut line) = (0, 1);
    for number in 0.. {
        if !reader.read_record(&mut record).map_err(|cause| cause.to_string())? {
            break;
        }
        let end = reader.position().byte() as usize;
        let span = text.get(start..end).unwrap_or_default();
        let raw = span.trim_matches(['\r', '\n']);
        let first_line =
            line + span.bytes().take_while(|byte| b"\r\n".contains(byte)).filter(|&byte| byte == b'\n').count();
        if number == index {
            above = whole[..whole.len() - text.len() + start].to_owned()
                + &span[..span.len() - span.trim_start_matches(['\r', '\n']).len()];
        }
        (start, line) = (end, line + span.matches('\n').count());

        let fault = (!quotes_are_sound(raw, delimiter))
            .then_some("a quotation mark is out of place; double it, inside a quoted cell");
        if fault.is_some() && raw.contains(['\r', '\n']) {
            return Err(format!("line {first_line}: a quoted cell is not closed, and would swallow the rows after it"));
        }
        if number > index {
            grid.add(first_line, record.iter().map(unspace).map(Cell::new).collect(), fault);
        }
    }
    Ok(grid.finish(Format::Csv { delimiter: delimiter.into(), above }))
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// Whether each cell that opens with a quote closes with one. The `csv` crate forgives those that
/// do not, and drops quotes or joins rows without a word.
fn quotes_are_sound(record: &str, delimiter: u8) -> bool {
    #[derive(Clone, Copy, PartialEq)]
    enum At {
        Start,
        Plain,
        Quoted,
        Closed,
    }
    let end = record.bytes().try_fold(At::Start, |at, byte| match (at, byte) {
        (At::Quoted, b'"') => Some(At::Closed),
        (At::Quoted, _) | (At::Start | At::Closed, b'"') => Some(At::Quoted),
        _ if byte == delimiter => Some(At::Start),
        (At::Closed, b' ') => Some(At::Closed),
        (At::Closed, _) => None,
        _ => Some(At::Plain),
    });
    end.is_some_and(|at| at != At::Quoted)
}
