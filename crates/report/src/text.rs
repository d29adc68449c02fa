//! Reports for a terminal, aligned by display width, since a wide character takes two columns.

use std::fmt;

use console::{Alignment, Term, measure_text_width, pad_str, style};

use super::document::{Block, Diff, Report};
use super::table::Table;

const BAR_WIDTH: f64 = 40.0;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = Term::stdout().size_checked().map_or(100, |(_, columns)| usize::from(columns));
        self.blocks.iter().try_for_each(|block| match block {
            Block::Note(text) => writeln!(f, "{}", printable(text)),
            Block::Warning(text) => writeln!(f, "{}", style(printable(text)).yellow()),
            Block::Table { title, table, .. } => write!(f, "\n{}\n{table}", style(printable(title)).bold()),
            Block::Diffs { title, diffs, .. } => {
                writeln!(f, "\n{}", style(printable(title)).bold())?;
                diffs.iter().try_for_each(|diff| f.write_str(&diff.to_text(width)))
            }
        })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<Vec<String>> = [&self.headings]
            .into_iter()
            .chain(&self.rows)
            .map(|row| row.iter().map(|cell| printable(cell)).collect())
            .collect();
        let width =
            |column: usize| lines.iter().filter_map(|row| row.get(column)).map(|cell| measure_text_width(cell)).max();
        let side = |numeric| if numeric { Alignment::Right } else { Alignment::Left };
        let columns: Vec<_> = self
            .numeric
            .iter()
            .enumerate()
            .map(|(column, &numeric)| (width(column).unwrap_or(0), side(numeric)))
            .collect();
        let mut bars = [0.0].iter().chain(&self.bars).map(|&share| bar(share));
        lines.iter().try_for_each(|row| {
            let cells =
                row.iter().zip(&columns).map(|(cell, &(width, side))| pad_str(cell, width, side, None).into_owned());
            writeln!(f, "{}", cells.chain(bars.next()).collect::<Vec<_>>().join("  ").trim_end())
        })
    }
}

impl Diff {
    /// What was said over what was heard. The marks below show the errors where there is no colour.
    fn to_text(&self, width: usize) -> String {
        const LABELS: [&str; 3] = ["  said   ", "  heard  ", "         "];
        let (mut blocks, mut used) = (Vec::<[String; 3]>::new(), usize::MAX);
        for column in &self.columns {
            let (said, heard) = (printable(&column.said), printable(&column.heard));
            let size = measure_text_width(&said).max(measure_text_width(&heard)).max(1);
            if used.saturating_add(size) > width {
                blocks.push(LABELS.map(str::to_owned));
                used = LABELS[0].len();
            }
            used += size;
            let pad = |text: &str| {
                if text.is_empty() { "*".repeat(size) } else { pad_str(text, size, Alignment::Left, None).into_owned() }
            };
            let cells = match column.wrong {
                true => [style(pad(&said)).green().to_string(), style(pad(&heard)).red().to_string(), "^".repeat(size)],
                false => [pad(&said), pad(&heard), " ".repeat(size)],
            };
            blocks.last_mut().into_iter().flatten().zip(cells).for_each(|(line, cell)| line.push_str(&cell));
        }
        let lines = blocks.iter().flatten().map(|line| line.trim_end()).filter(|line| !line.is_empty());
        [printable(&self.label).as_str()].into_iter().chain(lines).map(|line| format!("{line}\n")).collect()
    }
}

/// The text with its control characters written out, so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Any share above 0 shows.
fn bar(share: f64) -> String {
    let eighths = (share * BAR_WIDTH * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_text::score::Norm;
    use mishear_text::score::diff::Alignment as Aligned;

    #[test]
    fn columns_line_up_by_width_and_hold_no_control_characters() {
        let mut table = Table::new(["name", ">n"]);
        table.row(["銀行前".into(), "1".into()]);
        table.row(["a\n".into(), "22".into()]);
        assert_eq!(table.to_string(), "name     n\n銀行前   1\na\\n     22\n");
    }

    #[test]
    fn a_diff_lines_up_wide_and_narrow_characters_and_wraps() {
        let diff = Diff {
            label: "a".into(),
            columns: Aligned::new("是酒吧1號口", "是981口", Norm::Standard).unwrap().columns(),
        };
        let text = |width| console::strip_ansi_codes(&diff.to_text(width)).into_owned();
        assert_eq!(text(80), "a\n  said   是酒吧1號口\n  heard  是9 8 1**口\n           ^^^^ ^^\n");
        assert!(text(16).lines().all(|line| measure_text_width(line) <= 16) && text(16).matches("said").count() == 2);
    }
}
