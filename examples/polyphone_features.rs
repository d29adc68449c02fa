//! For `scripts/polyphones/train.py`: prints the features of each line, which has a character, a tab and a text.

use std::io::{self, BufWriter, Write};

fn main() -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let line = line?;
        let (character, text) = line.split_once('\t').ok_or_else(|| io::Error::other(format!("no tab in {line:?}")))?;
        writeln!(out, "{}", mishear_text::lang::zh::polyphone_features(text, character))?;
    }
    out.flush()
}
