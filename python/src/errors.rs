//! The library's errors as the package's exceptions, in the package's terms.

use mishear::{Error, Message, Remedy};
use pyo3::prelude::*;

pub fn exception(py: Python<'_>, error: Error) -> PyErr {
    let class = match error {
        Error::Input(_) | Error::Take(_) => "InputError",
        Error::Conflict(_) | Error::Exists { .. } | Error::Incomplete { .. } => "ConflictError",
        Error::Engine(_) | Error::Device(_) => "EngineError",
        Error::Database(_) | Error::NoDatabase { .. } => "DatabaseError",
        Error::File { .. } => "FileError",
        _ => "Error",
    };
    let message = without_passwords(&Message::of(error).worded(keyword));
    let made = py.import("mishear._errors").and_then(|module| module.call_method1("make", (class, message)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// Most keywords are named as the library's option is.
pub fn keyword(remedy: Remedy) -> String {
    let keyword = match remedy {
        Remedy::CompareConditions | Remedy::FilterConditions => "condition=",
        Remedy::CompareVoices | Remedy::FilterVoices | Remedy::JobVoices => "voice=",
        Remedy::DatabaseOpen => "db=",
        Remedy::DeviceCpu => r#"device="cpu""#,
        Remedy::DeviceGpu => r#"device="gpu""#,
        Remedy::ExportProfile | Remedy::SimulateProfile => "match=",
        Remedy::ExportTraditional => r#"script="traditional""#,
        Remedy::FilterColumns => "where=",
        Remedy::JobKeepAudioFalse => "keep_audio=False",
        Remedy::JobReuseClauses => r#"preset="fast""#,
        Remedy::JobRun => "mishear.run",
        Remedy::Overwrite => "overwrite=True",
        Remedy::ReadAudioColumnNone => r#"audio_column="none""#,
        Remedy::ReadColumnsIdText => r#"columns=["id", "text"]"#,
        Remedy::ReadFormat => "input_format=",
        Remedy::ReadFormatKaldi => r#"input_format="kaldi""#,
        Remedy::ReadFormatTrn => r#"input_format="trn""#,
        Remedy::ReadFormatTxt => r#"input_format="txt""#,
        Remedy::ReadQuotedFalse => "quoted=False",
        Remedy::ReadQuotedTrue => "quoted=True",
        Remedy::ReadSpansNone => r#"spans="none""#,
        Remedy::ReadTextColumns => "text_column=",
        Remedy::ReproductionErrorModel => "like=",
        Remedy::SpeechDeviceCpu => r#"speech_device="cpu""#,
        Remedy::UnitChar => r#"unit="char""#,
        Remedy::UnitMixed => r#"unit="mixed""#,
        _ => return format!("`{}=`", remedy.option()),
    };
    format!("`{keyword}`")
}

#[pyfunction]
pub fn remedies() -> Vec<(String, String)> {
    Remedy::all().map(|remedy| (remedy.to_string(), keyword(remedy))).collect()
}

#[pyfunction]
pub fn without_passwords(message: &str) -> String {
    mishear::log::without_passwords(message).into()
}
