//! Reports as LaTeX tables, which fit a two-column paper and need no package but `booktabs`.

use console::measure_text_width;

use super::render::{Escaped, Markup};
use crate::report::document::Report;

/// About how many digits of `\small` type fit across one column, and across the page.
const COLUMN: usize = 48;
const PAGE: usize = 98;
/// What the space between two cells takes of that.
const GAP: usize = 2;
/// Text that is no wider than this is never wrapped.
const NARROW: usize = 12;

const LATEX: Markup = Markup {
    escape: |c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{c}")),
        // At the start of a row, these would be taken for options of the line break before it.
        '[' | ']' | '*' => Some(format!("{{{c}}}")),
        // It would join a ? or ! before it, and turn that upside down.
        '`' => Some("{}`".into()),
        '\\' => Some("\\textbackslash{}".into()),
        '~' => Some("\\textasciitilde{}".into()),
        '^' => Some("\\textasciicircum{}".into()),
        '<' => Some("\\textless{}".into()),
        '>' => Some("\\textgreater{}".into()),
        '|' => Some("\\textbar{}".into()),
        _ => None,
    },
    strong: ("\\textbf{", "}"),
    note: |text| format!("% {text}\n"),
    warning: |text| format!("% {text}\n"),
    table,
};

fn table(escaped @ Escaped { label, title, headings, rows, plain }: &Escaped) -> String {
    let line = |row: &Vec<String>, is_heading: bool| {
        let cell = |(text, &numeric): (&String, &bool)| match numeric && !is_heading && text != "-" {
            true => text.replace('-', "$-$"),
            false => text.replace("--", "-{}-"),
        };
        format!("{} \\\\\n", Vec::from_iter(row.iter().zip(&plain.numeric).map(cell)).join(" & "))
    };
    let (head, body) = (line(headings, true), String::from_iter(rows.iter().map(|row| line(row, false))));
    let (float, columns) = layout(escaped);
    format!(
        "\\begin{{{float}}}\n\\centering\\small\\setlength{{\\tabcolsep}}{{4pt}}\n\\caption{{{title}}}\n\\label{{tab:{label}}}\n\
         \\begin{{tabular}}{{{columns}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n\\end{{{float}}}\n"
    )
}

/// The float and the columns. A table that is too wide for a column spans the page, and then wraps its long texts.
fn layout(Escaped { plain, .. }: &Escaped) -> (&'static str, String) {
    let width = |column: usize| {
        let cells = [&plain.headings].into_iter().chain(&plain.rows).filter_map(|row| row.get(column));
        cells.map(|cell| measure_text_width(cell)).max().unwrap_or(0)
    };
    let columns = Vec::from_iter(plain.numeric.iter().enumerate().map(|(column, &numeric)| (width(column), numeric)));
    let whole: usize = columns.iter().map(|(width, _)| width + GAP).sum();
    let wraps = |&(width, numeric): &(usize, bool)| whole > PAGE && !numeric && width > NARROW;
    // A long text gets more of the room than a short one, but not all of it.
    let claim = |&(width, _): &(usize, bool)| (width as f64).sqrt();
    let wrapped = || columns.iter().filter(|column| wraps(column));
    let fixed = whole - wrapped().map(|(width, _)| width).sum::<usize>();
    let room = PAGE.saturating_sub(fixed).max(NARROW * wrapped().count()) as f64 / PAGE as f64;
    let column = |column: &(usize, bool)| match column {
        _ if wraps(column) => {
            format!("p{{{:.2}\\linewidth}}", room * claim(column) / wrapped().map(claim).sum::<f64>())
        }
        (_, true) => "r".into(),
        (_, false) => "l".into(),
    };
    (if whole > COLUMN { "table*" } else { "table" }, columns.iter().map(column).collect())
}

impl Report {
    /// As labelled LaTeX tables, which need the `booktabs` package.
    pub fn to_latex(&self) -> String {
        LATEX.render(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::Table;

    #[test]
    fn each_table_has_a_label_of_its_own_and_a_wide_one_spans_the_page_and_wraps() {
        let mut report = Report::about(["a_b%"]);
        for length in [1, 30, 300] {
            let mut table = Table::new(["text", ">change"]);
            table.row(["店".repeat(length), "-0.5".into()]);
            report.table("curves", "Title", table);
        }
        let latex = report.to_latex();
        let lines = |start: &str| Vec::from_iter(latex.lines().filter_map(|line| line.strip_prefix(start)));
        assert_eq!(lines("\\label{tab:"), ["a-b--curves}", "a-b--curves-2}", "a-b--curves-3}"]);
        assert_eq!(lines("\\begin{table"), ["}", "*}", "*}"]);
        assert_eq!(lines("\\begin{tabular}"), ["{lr}", "{lr}", "{p{0.90\\linewidth}r}"]);
        assert_eq!(lines("店 & "), ["$-$0.5 \\\\"]);
    }
}
