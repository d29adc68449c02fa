//! Reports as Markdown.

use super::render::{Escaped, Markup};
use crate::document::Report;

const MARKDOWN: Markup = Markup {
    escape: |c| "\\`*_[]<>|&~$#".contains(c).then(|| format!("\\{c}")),
    strong: ("<b>", "</b>"),
    note: |text| format!("{text}\n"),
    warning: |text| format!("{text}\n"),
    table,
};

fn table(Escaped { title, headings, rows, plain, .. }: &Escaped) -> String {
    let rule = plain.numeric.iter().map(|&numeric| if numeric { "--:" } else { "---" }.to_owned()).collect();
    let lines = [headings, &rule].into_iter().chain(rows).map(|row| format!("| {} |\n", row.join(" | ")));
    format!("### {title}\n\n{}", lines.collect::<String>())
}

impl Report {
    /// As Markdown, with the users' text escaped.
    pub fn to_markdown(&self) -> String {
        MARKDOWN.render(self)
    }
}
