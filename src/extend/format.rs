//! Adding a file format: implement [`RowFormat`], and [`register`] it before a file of it is read or written back.
//!
//! ```
//! use std::io::{BufRead, Write};
//!
//! use mishear::extend::format::{self, FormatError, Row, RowFormat};
//!
//! /// On each line, a speaker, a colon and what was said.
//! struct Play;
//!
//! impl RowFormat for Play {
//!     const NAME: &str = "play";
//!     const ENDINGS: &[&str] = &["play"];
//!
//!     fn read(file: impl BufRead) -> Result<impl Iterator<Item = Result<Row, FormatError>>, FormatError> {
//!         Ok(file.lines().map(|line| {
//!             let line = line?;
//!             let (speaker, text) = line.split_once(':').ok_or("it has no colon")?;
//!             Ok(Row::from_iter([("speaker".into(), speaker.into()), ("text".into(), text.into())]))
//!         }))
//!     }
//!
//!     fn write(
//!         _original: impl BufRead,
//!         rows: impl Iterator<Item = Result<(usize, Row), FormatError>>,
//!         mut out: impl Write,
//!     ) -> Result<(), FormatError> {
//!         for row in rows {
//!             let (_, row) = row?;
//!             let cell = |name| row[name].as_str().unwrap_or_default();
//!             writeln!(out, "{}:{}", cell("speaker"), cell("text"))?;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! format::register::<Play>()?;
//! mishear::Corpus::from_bytes("act-1.play", "甲:前面是書店".as_bytes(), &Default::default())?;
//! # Ok::<_, mishear::Error>(())
//! ```

pub use mishear_corpus::{FormatError, Row, RowFormat, format_names as names, register_format as register};
