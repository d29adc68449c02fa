//! A row that may have several texts is stored once, apart from its utterances, and read back once.

use std::sync::Arc;

use mishear_base::files::as_utf8;
use mishear_corpus::Utterance;
use rusqlite::{Connection, Row};

/// What goes into an utterance's own `fields`.
pub fn own_fields(utterance: &Utterance) -> &str {
    if utterance.part.is_empty() { &utterance.fields } else { "" }
}

pub fn remove_unused(connection: &Connection, run: i64) -> rusqlite::Result<()> {
    let query = "
        DELETE FROM shared_rows AS s
        WHERE run = ? AND NOT EXISTS (SELECT 1 FROM utterances u WHERE u.run = s.run AND u.id = s.id)";
    connection.execute(query, [run]).map(drop)
}

/// Is given a run's utterances in corpus order.
pub struct RowWriter {
    run: i64,
    last_position: usize,
}

impl RowWriter {
    pub fn new(run: i64) -> Self {
        Self { run, last_position: 0 }
    }

    pub fn put<'a>(
        &mut self,
        connection: &Connection,
        utterances: impl Iterator<Item = &'a Utterance>,
    ) -> rusqlite::Result<()> {
        let query = "INSERT INTO shared_rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET fields = excluded.fields";
        for utterance in utterances {
            if !utterance.part.is_empty() && utterance.position != self.last_position {
                connection.prepare_cached(query)?.execute((self.run, &utterance.id, &*utterance.fields))?;
                self.last_position = utterance.position;
            }
        }
        Ok(())
    }
}

/// Is asked for a run's rows in corpus order.
pub struct RowReader {
    run: i64,
    last: Option<(i64, Arc<str>)>,
}

impl RowReader {
    pub fn new(run: i64) -> Self {
        Self { run, last: None }
    }

    /// `selected` begins with an utterance's `fields`, `id`, `text` and `position`.
    pub fn fields(&mut self, connection: &Connection, selected: &Row) -> rusqlite::Result<Arc<str>> {
        let position = selected.get(3)?;
        if let Some((_, fields)) = self.last.as_ref().filter(|(last, _)| *last == position) {
            return Ok(Arc::clone(fields));
        }
        let first_column = |row: &Row| match as_utf8(row.get_ref(0)?.as_bytes()?) {
            Ok(text) => Ok(Arc::<str>::from(&*text)),
            Err(_) => row.get(0),
        };
        let mut fields = first_column(selected)?;
        if fields.is_empty() {
            let mut find = connection.prepare_cached("SELECT fields FROM shared_rows WHERE run = ? AND id = ?")?;
            fields = find.query_one((self.run, selected.get::<_, String>(1)?), first_column)?;
        }
        self.last = Some((position, Arc::clone(&fields)));
        Ok(fields)
    }
}
