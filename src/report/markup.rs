//! Reports as Markdown and LaTeX, to paste into a paper. Users' text is escaped.

use super::document::{Block, Diff, Report};
use super::table::Table;
use super::text::printable;

struct Markup {
    escape: fn(&str) -> String,
    /// What marks an error in a diff.
    strong: (&'static str, &'static str),
    note: fn(&str) -> String,
    /// Takes a title and a table that are escaped already.
    table: fn(&str, &Table) -> String,
}

const MARKDOWN: Markup = Markup {
    escape: |text| escape(text, |c| "\\`*_[]<>|&~$#".contains(c).then(|| format!("\\{c}"))),
    strong: ("<b>", "</b>"),
    note: |text| format!("{text}\n"),
    table: |title, table| {
        let rule = table.numeric.iter().map(|&numeric| if numeric { "--:" } else { "---" }.to_owned()).collect();
        let lines =
            [&table.headings, &rule].into_iter().chain(&table.rows).map(|row| format!("| {} |\n", row.join(" | ")));
        format!("### {title}\n\n{}", lines.collect::<String>())
    },
};

const LATEX: Markup = Markup {
    escape: |text| {
        escape(text, |c| match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{c}")),
            // At the start of a row, these would be taken for options of the line break before it.
            '[' | ']' | '*' => Some(format!("{{{c}}}")),
            '\\' => Some("\\textbackslash{}".into()),
            '~' => Some("\\textasciitilde{}".into()),
            '^' => Some("\\textasciicircum{}".into()),
            '<' => Some("\\textless{}".into()),
            '>' => Some("\\textgreater{}".into()),
            '|' => Some("\\textbar{}".into()),
            _ => None,
        })
    },
    strong: ("\\textbf{", "}"),
    note: |text| format!("% {text}\n"),
    table: |title, table| {
        let sides: String = table.numeric.iter().map(|&numeric| if numeric { 'r' } else { 'l' }).collect();
        let line = |row: &Vec<String>| format!("{} \\\\\n", row.join(" & "));
        let (head, body) = (line(&table.headings), table.rows.iter().map(line).collect::<String>());
        let tabular =
            format!("\\begin{{tabular}}{{{sides}}}\n\\toprule\n{head}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}");
        format!("\\begin{{table}}\n\\centering\n\\caption{{{title}}}\n{tabular}\n\\end{{table}}\n")
    },
};

fn escape(text: &str, special: impl Fn(char) -> Option<String>) -> String {
    printable(text).chars().map(|c| special(c).unwrap_or_else(|| c.into())).collect()
}

impl Report {
    /// As Markdown, with the users' text escaped.
    pub fn to_markdown(&self) -> String {
        self.render(&MARKDOWN)
    }

    /// As LaTeX tables, which need the `booktabs` package.
    pub fn to_latex(&self) -> String {
        self.render(&LATEX)
    }

    fn render(&self, markup: &Markup) -> String {
        let escape = markup.escape;
        let cells = |row: &Vec<String>| row.iter().map(|cell| escape(cell)).collect();
        let block = |block: &Block| match block {
            Block::Note(text) | Block::Warning(text) => (markup.note)(&escape(text)),
            Block::Table { title, table } => {
                let (headings, rows) = (cells(&table.headings), table.rows.iter().map(cells).collect());
                (markup.table)(
                    &escape(title),
                    &Table { headings, rows, numeric: table.numeric.clone(), bars: Vec::new() },
                )
            }
            Block::Diffs { title, diffs } => {
                let mut table = Table::new(["take", "said", "heard"]);
                diffs.iter().for_each(|diff| {
                    table.row([escape(&diff.label), markup.side(diff, true), markup.side(diff, false)])
                });
                (markup.table)(&escape(title), &table)
            }
        };
        self.0.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

impl Markup {
    fn side(&self, diff: &Diff, said: bool) -> String {
        let stretches = diff.columns.chunk_by(|a, b| a.wrong == b.wrong).map(|stretch| {
            let text = (self.escape)(
                &stretch.iter().map(|column| if said { &*column.said } else { &*column.heard }).collect::<String>(),
            );
            if stretch[0].wrong && !text.is_empty() {
                format!("{}{text}{}", self.strong.0, self.strong.1)
            } else {
                text
            }
        });
        stretches.collect()
    }
}
