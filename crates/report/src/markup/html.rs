//! Reports as a piece of HTML, for a notebook.

use super::render::{Escaped, Markup};
use crate::document::Report;

const HTML: Markup = Markup {
    escape: |c| match c {
        '&' | '<' | '>' | '"' => Some(format!("&#{};", u32::from(c))),
        // Jupyter would set what stands between two of these as mathematics, unless they are in different elements.
        '$' | '\\' => Some(format!("<span>{c}</span>")),
        _ => None,
    },
    strong: ("<mark>", "</mark>"),
    note: |text| format!("<p>{text}</p>"),
    warning: |text| format!("<p><strong>{text}</strong></p>"),
    table,
};

fn table(Escaped { title, headings, rows, plain, .. }: &Escaped) -> String {
    let row = |tag: &str, cells: &Vec<String>| {
        let cell = |(text, &numeric)| {
            format!(r#"<{tag} style="text-align:{}">{text}</{tag}>"#, if numeric { "right" } else { "left" })
        };
        format!("<tr>{}</tr>", String::from_iter(cells.iter().zip(&plain.numeric).map(cell)))
    };
    let (head, body) = (row("th", headings), String::from_iter(rows.iter().map(|cells| row("td", cells))));
    format!(r#"<h4>{title}</h4><table style="margin-left:0"><thead>{head}</thead><tbody>{body}</tbody></table>"#)
}

impl Report {
    /// As HTML paragraphs and tables, with the users' text escaped.
    pub fn to_html(&self) -> String {
        HTML.render(self)
    }
}
