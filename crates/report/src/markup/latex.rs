//! Reports as LaTeX tables, which fit a two-column paper and need no package but `booktabs`.

use console::measure_text_width;

use super::render::{Escaped, Markup};
use crate::document::Report;
use crate::table::Table;

/// About how many digits of `\small` type fit across one column, and across the page.
const COLUMN: usize = 48;
const PAGE: usize = 96;
/// A table up to this wide is shrunk to fit a column.
const SHRUNK: usize = 60;
/// What the space between two cells takes of that.
const GAP: usize = 2;
/// Text that is no wider than this is never wrapped.
const NARROW: usize = 26;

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

fn table(Escaped { label, title, headings, rows, plain }: &Escaped) -> String {
    let Layout { float, columns, is_shrunk } = Layout::of(plain);
    let line = |row: &Vec<String>, is_heading: bool| {
        let cell = |(text, column): (&String, &String)| match column.as_str() {
            "r" if !is_heading && text != "-" => text.replace('-', "$-$"),
            "r" | "l" => text.replace("--", "-{}-"),
            _ => text.replace("--", "-{}-").replace('+', "+\\allowbreak{}").replace('/', "/\\allowbreak{}"),
        };
        format!("{} \\\\\n", Vec::from_iter(row.iter().zip(&columns).map(cell)).join(" & "))
    };
    let (head, body) = (line(headings, true), String::from_iter(rows.iter().map(|row| line(row, false))));
    let mut tabular = format!(
        "\\begin{{tabular}}{{{}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}",
        columns.concat()
    );
    if is_shrunk {
        // Without graphicx it keeps its size.
        tabular = format!("\\providecommand{{\\resizebox}}[3]{{#3}}\\resizebox{{\\linewidth}}{{!}}{{%\n{tabular}}}");
    }
    format!(
        "\\begin{{{float}}}\n\\centering\\small\\setlength{{\\tabcolsep}}{{4pt}}\n\
         \\caption{{{title}}}\n\\label{{tab:{label}}}\n{tabular}\n\\end{{{float}}}\n"
    )
}

struct Layout {
    float: &'static str,
    columns: Vec<String>,
    is_shrunk: bool,
}

impl Layout {
    /// A table that is too wide for a column spans the page. One too wide for that wraps its long texts, and then shrinks.
    fn of(table: &Table) -> Self {
        let width = |column: usize| {
            let cells = [&table.headings].into_iter().chain(&table.rows).filter_map(|row| row.get(column));
            cells.map(|cell| measure_text_width(cell)).max().unwrap_or(0)
        };
        let columns = Vec::from_iter(table.numeric.iter().enumerate().map(|(index, &numeric)| (width(index), numeric)));
        let whole: usize = columns.iter().map(|(width, _)| width + GAP).sum();
        let wraps = |&(width, numeric): &(usize, bool)| whole > PAGE && !numeric && width > NARROW;
        // A long text gets more of the room than a short one, but not all of it.
        let claim = |&(width, _): &(usize, bool)| (width as f64).sqrt();
        let wrapped = || columns.iter().filter(|column| wraps(column));
        let fixed = whole - wrapped().map(|(width, _)| width).sum::<usize>();
        let room = PAGE.saturating_sub(fixed).max(NARROW * wrapped().count());
        let share =
            |column: &(usize, bool)| room as f64 / PAGE as f64 * claim(column) / wrapped().map(claim).sum::<f64>();
        let column = |column: &(usize, bool)| match column {
            _ if wraps(column) => format!("p{{{:.2}\\linewidth}}", share(column)),
            (_, true) => "r".into(),
            (_, false) => "l".into(),
        };
        Self {
            float: if whole > SHRUNK { "table*" } else { "table" },
            columns: columns.iter().map(column).collect(),
            is_shrunk: (COLUMN + 1..=SHRUNK).contains(&whole) || fixed + room > PAGE,
        }
    }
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
        assert!(!latex.contains("resizebox"));
        assert_eq!(lines("店 & "), ["$-$0.5 \\\\"]);
    }
}
