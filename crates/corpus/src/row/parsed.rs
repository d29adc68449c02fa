//! A row that is parsed once, however many texts it has.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::row::fields::Fields;
use crate::row::store::Row;

pub struct ParsedRow {
    pub row: Row,
    json: OnceLock<Arc<str>>,
    fields: OnceLock<Fields>,
    value: OnceLock<Result<Value, String>>,
}

impl ParsedRow {
    pub fn new(row: Row) -> Self {
        Self { row, json: OnceLock::new(), fields: OnceLock::new(), value: OnceLock::new() }
    }

    pub fn json(&self) -> Arc<str> {
        Arc::clone(self.json.get_or_init(|| self.row.json.as_str().into()))
    }

    pub fn fields(&self) -> &Fields {
        self.fields.get_or_init(|| Fields::from_json(&self.row.json))
    }

    pub fn value(&self) -> Result<&Value, String> {
        let parse = || serde_json::from_str(&self.row.json).map_err(|cause| cause.to_string());
        self.value.get_or_init(parse).as_ref().map_err(String::clone)
    }
}
