//! The side tables of a take's tokens and alternatives. A run that asked for neither never touches them.

use mishear_text::transcript::{Alternative, Details, Token, Word, words};
use rusqlite::{Connection, Result, Row};

use crate::run::Hearing;

/// A take's utterance, its voice or else nothing, and its condition.
pub type TakeKey<'a> = (i64, &'a str, &'a str);

pub(super) fn insert(connection: &Connection, key: TakeKey, asr_text: &str, heard: &Hearing) -> Result<()> {
    let ((utterance, voice, condition), mut word) = (key, 0);
    for token @ Token { bytes, logprob, start, end, .. } in &heard.tokens {
        word += i64::from(token.starts_word(asr_text));
        let mut insert = connection.prepare_cached("INSERT INTO take_tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        insert.execute((utterance, voice, condition, bytes.start, bytes.end, word, logprob, start, end))?;
    }
    for (rank, Alternative { text, score, .. }) in (1_i64..).zip(&heard.alternatives) {
        let mut insert = connection.prepare_cached("INSERT INTO take_alternatives VALUES (?, ?, ?, ?, ?, ?)")?;
        insert.execute((utterance, voice, condition, rank, text, score))?;
    }
    Ok(())
}

pub(super) fn read(
    connection: &Connection,
    key: TakeKey,
    asr_text: &str,
    details: Details,
) -> Result<(Vec<Word>, Vec<Alternative>)> {
    let (mut tokens, mut alternatives) = (Vec::new(), Vec::new());
    if details.tokens {
        let query = "SELECT first_byte, end_byte, logprob, start, end FROM take_tokens
            WHERE (utterance, voice, condition) = (?, ?, ?) ORDER BY first_byte";
        let token = |row: &Row| {
            let mut token = Token::default();
            (token.bytes.start, token.bytes.end, token.logprob, token.start, token.end) = row.try_into()?;
            Ok(token)
        };
        tokens = connection.prepare_cached(query)?.query_map(key, token)?.collect::<Result<_>>()?;
    }
    if details.alternatives > 0 {
        let query =
            "SELECT text, score FROM take_alternatives WHERE (utterance, voice, condition) = (?, ?, ?) ORDER BY rank";
        let alternative = |row: &Row| Ok(Alternative::new(row.get::<_, String>(0)?, row.get(1)?));
        alternatives = connection.prepare_cached(query)?.query_map(key, alternative)?.collect::<Result<_>>()?;
    }
    Ok((words(asr_text, &tokens), alternatives))
}
