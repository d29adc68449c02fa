//! Reports as Markdown, LaTeX and HTML. Users' text is escaped.

mod html;
mod latex;
mod markdown;
mod render;
