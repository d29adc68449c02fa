//! What the command line calls each remedy that the library advises.

use mishear::Remedy;

/// Most flags are named as the library's option is.
pub fn flag(remedy: Remedy) -> String {
    let flag = match remedy {
        Remedy::CompareConditions | Remedy::FilterConditions => "--condition",
        Remedy::CompareVoices | Remedy::FilterVoices | Remedy::JobVoices | Remedy::WorkerVoices => "--voice",
        Remedy::DatabaseOpen => "--db",
        Remedy::DeviceCpu => "--device cpu",
        Remedy::DeviceGpu => "--device gpu",
        Remedy::UnitChar => "--unit char",
        Remedy::UnitMixed => "--unit mixed",
        Remedy::ExportProfile | Remedy::SimulateProfile => "--match",
        Remedy::ExportSplit => "--cor-set",
        Remedy::ExportTraditional => "--script traditional",
        Remedy::FilterColumns => "--where",
        Remedy::JobKeepAudioFalse => "--keep-audio none",
        Remedy::JobRun => "`mishear run`",
        Remedy::ReadAudioColumnNone => "--audio-column none",
        Remedy::ReadColumnsIdText => "--columns id,text",
        Remedy::ReadFormatKaldi => "--input-format kaldi",
        Remedy::ReadFormatTrn => "--input-format trn",
        Remedy::ReadFormatTxt => "--input-format txt",
        Remedy::ReadFormat => "--input-format",
        Remedy::ReadHypotheses => "--hyp",
        Remedy::ReadQuotedFalse => "--quoting none",
        Remedy::ReadQuotedTrue => "--quoting csv",
        Remedy::ReadQuoted => "--quoting",
        Remedy::ReadSpansNone => "--spans none",
        Remedy::ReadTextColumns => "--text-column",
        Remedy::ReproductionErrorModel => "--like",
        Remedy::SpeechDeviceCpu => "--speech-device cpu",
        Remedy::WorkerRun => "`mishear worker --queue URL`",
        Remedy::Overwrite => "--force",
        _ => return format!("--{}", remedy.option().replace('_', "-")),
    };
    flag.into()
}
