//! The record that lies beside an export.

use mishear_base::error::Result;
use mishear_base::files;
use mishear_base::output::Output;
use mishear_corpus::PROVENANCE_SUFFIX;
use serde_json::Value;

/// An earlier record may always be replaced, since whether its export may be is asked of that export.
pub fn beside(export: &Output) -> Output {
    let path = match export.path().file_name() {
        Some(_) => export.path().into(),
        None => export.path().canonicalize().unwrap_or_default(),
    };
    export
        .at(files::with_suffix(&path, PROVENANCE_SUFFIX))
        .rewriting(|start, _| start.starts_with("{\n  \"run\": ") && start.contains("\n  \"created_at\": "))
}

pub fn write(export: &Output, provenance: &Value) -> Result<()> {
    beside(export).write(format!("{provenance:#}\n").as_bytes())
}

/// `None` if there is none, or what is there is no export's.
pub fn read(export: &Output) -> Option<Value> {
    let record: Value = serde_json::from_slice(&std::fs::read(beside(export).path()).ok()?).ok()?;
    record.get("export").is_some().then_some(record)
}
