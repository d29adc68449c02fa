//! The form in which a command prints its report.

use anyhow::{Result, bail};
use mishear::report::Report;

use super::terminal;

#[derive(clap::Args)]
pub struct Printing {
    /// The form of the tables
    #[arg(long, value_enum, default_value = "text")]
    format: Form,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print only these tables, such as rate,severity. A wrong name lists them all
    #[arg(long, value_name = "NAME,..", value_delimiter = ',', conflicts_with = "json")]
    table: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Latex,
}

impl Printing {
    pub fn is_json(&self) -> bool {
        self.json || matches!(self.format, Form::Json)
    }

    pub fn print(
        &self,
        json: impl FnOnce() -> serde_json::Value,
        report: impl FnOnce() -> mishear::Result<Report>,
    ) -> Result<()> {
        let report = || if self.table.is_empty() { report() } else { report()?.pick(&self.table) };
        Ok(match if self.json { Form::Json } else { self.format } {
            Form::Json if !self.table.is_empty() => bail!("--table cannot go with --format json"),
            Form::Json => terminal::print_json(&json()),
            Form::Text => terminal::print(report()?),
            Form::Markdown => terminal::print(report()?.to_markdown()),
            Form::Latex => terminal::print(report()?.to_latex()),
        }?)
    }

    /// The outer error is a wrong option, which is to stop a command before it writes any file. The inner one is a
    /// reader of stdout that has gone, which is to stop nothing.
    pub fn print_before_files(
        &self,
        json: impl FnOnce() -> serde_json::Value,
        report: impl FnOnce() -> mishear::Result<Report>,
    ) -> Result<Result<()>> {
        match self.print(json, report) {
            Err(error) if !error.is::<std::io::Error>() => Err(error),
            printed => Ok(printed),
        }
    }
}
