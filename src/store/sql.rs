//! Short forms of the queries that the store makes.

use anyhow::Result;
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row};

/// A tuple of a row's columns.
pub trait Columns: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error> {}

impl<T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>> Columns for T {}

pub trait Queries {
    fn rows<T: Columns>(&self, query: &str, values: impl Params) -> Result<Vec<T>>;

    /// The first column of each row.
    fn column<T: FromSql>(&self, query: &str, values: impl Params) -> Result<Vec<T>> {
        Ok(self.rows(query, values)?.into_iter().map(|(first,)| first).collect())
    }

    /// The first column of the first row, which must exist.
    fn value<T: FromSql>(&self, query: &str, values: impl Params) -> Result<T> {
        Ok(self.column(query, values)?.into_iter().next().ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    /// Whether the file, or the one that is attached as `schema`, is in a format that has this table.
    fn has_table(&self, schema: &'static str, name: &str) -> Result<bool> {
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM {schema}.sqlite_schema WHERE name = ?)"), [name])
    }
}

impl Queries for Connection {
    fn rows<T: Columns>(&self, query: &str, values: impl Params) -> Result<Vec<T>> {
        let mut statement = self.prepare_cached(query)?;
        Ok(statement.query_map(values, |row| T::try_from(row))?.collect::<Result<_, _>>()?)
    }
}
