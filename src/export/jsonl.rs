//! JSON Lines: one object a take.

use std::io::{self, Write};

use super::{Options, Sink};
use crate::corpus::Fields;

struct Jsonl<'a>(&'a mut dyn Write);

pub fn open<'a>(out: &'a mut dyn Write, _: &[String], _: &Options) -> io::Result<Box<dyn Sink + 'a>> {
    Ok(Box::new(Jsonl(out)))
}

impl Sink for Jsonl<'_> {
    fn write(&mut self, record: Fields) -> io::Result<()> {
        writeln!(self.0, "{}", record.to_json())
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        self.0.flush()
    }
}
