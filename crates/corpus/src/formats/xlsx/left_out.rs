//! What stands in for workbooks in a build without the feature.

use mishear_base::error::{Error, Result};

use crate::formats::support::format::left_out;
use crate::formats::support::writer::{FileWriter, Original, Shape, TableWriter};
use crate::io::error::ReadError;
use crate::io::spool::Spool;
use crate::io::stream::Stream;
use crate::schema::options::ReadOptions;
use crate::schema::table::Table;

fn why() -> String {
    left_out("workbooks", "xlsx")
}

pub fn read(_: &Spool, _: &ReadOptions) -> Result<Table, ReadError> {
    Err(why().into())
}

pub fn patch(_: Stream, _: Shape, _: Original) -> Result<Box<dyn FileWriter>> {
    Err(Error::input(why()))
}

pub fn write(_: Stream, _: Shape) -> Result<Box<dyn TableWriter>> {
    Err(Error::input(why()))
}
