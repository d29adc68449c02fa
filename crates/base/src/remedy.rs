//! The options and calls that a message can advise.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! remedies {
    ($($variant:ident: $name:literal,)*) => {
        /// An option or a call that a [`Message`](crate::Message) advises. It is shown under its name in this library.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Remedy {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        static NAMES: &[(Remedy, &str)] = &[$((Remedy::$variant, concat!("`", $name, "`")),)*];
    };
}

remedies! {
    CalibrationBudget: "Calibration::budget",
    ChatExtraBody: "Chat::extra_body",
    ChatMaxTokens: "Chat::max_tokens",
    ChatRefresh: "Chat::refresh",
    ChatTemperature: "Chat::temperature",
    CompareConditions: "CompareOptions::conditions",
    CompareUnpaired: "CompareOptions::unpaired",
    CompareVoices: "CompareOptions::voices",
    DatabaseOpen: "Database::open",
    DeviceCpu: "Device::Cpu",
    DeviceGpu: "Device::Gpu",
    UnitChar: "ErrorUnit::Char",
    UnitMixed: "ErrorUnit::Mixed",
    EvalAnswerPattern: "EvalOptions::answer_pattern",
    EvalChoices: "EvalOptions::choices",
    EvalLabelColumn: "EvalOptions::label_column",
    EvalQuestionList: "EvalOptions::question_list",
    ExportAllowPartial: "ExportOptions::allow_partial",
    ExportContext: "ExportOptions::context",
    ExportControl: "ExportOptions::control",
    ExportErrors: "ExportOptions::errors",
    ExportExact: "ExportOptions::exact",
    ExportFlagged: "ExportOptions::flagged",
    ExportFormat: "ExportOptions::format",
    ExportKeepFailed: "ExportOptions::keep_failed",
    ExportLostSpans: "ExportOptions::lost_spans",
    ExportOut: "ExportOptions::out",
    ExportProfile: "ExportOptions::profile",
    ExportReplace: "ExportOptions::replace",
    ExportSample: "ExportOptions::sample",
    ExportSplit: "ExportOptions::split = SET",
    ExportSpreadsheet: "ExportOptions::spreadsheet",
    ExportStratify: "ExportOptions::stratify",
    ExportTraditional: "ExportOptions::script = Traditional",
    ExportUtf8: "ExportOptions::utf8",
    FilterColumns: "Filter::columns",
    FilterConditions: "Filter::conditions",
    FilterVoices: "Filter::voices",
    ImportName: "ImportOptions::name",
    ImportUpdate: "ImportOptions::update",
    JobAlternatives: "Job::alternatives",
    JobImpulseDir: "Job::impulse_dir",
    JobJobs: "Job::jobs",
    JobKeepAudioFalse: "Job::keep_audio = false",
    JobLanguage: "Job::language",
    JobLexicon: "Job::lexicon",
    JobLimit: "Job::limit",
    JobMergers: "Job::mergers",
    JobMixBackends: "Job::mix_backends",
    JobName: "Job::name",
    JobNoiseDir: "Job::noise_dir",
    JobRefresh: "Job::refresh",
    JobReuseClauses: "Job::reuse_clauses",
    JobRun: "Job::run",
    JobShard: "Job::shard",
    JobSpeakerColumn: "Job::speaker_column",
    JobSpeakers: "Job::speakers",
    JobTokens: "Job::tokens",
    JobTrustEngines: "Job::trust_engines",
    JobUpdate: "Job::update",
    JobVoices: "Job::voices",
    MergeKeepFirst: "MergeOptions::keep_first",
    MergeMixBackends: "MergeOptions::mix_backends",
    ReadAsrColumn: "ReadOptions::asr_column",
    ReadAudioColumnNone: "ReadOptions::audio_column = none",
    ReadAudioColumn: "ReadOptions::audio_column",
    ReadColumnsIdText: "ReadOptions::columns = id,text",
    ReadColumns: "ReadOptions::columns",
    ReadEncoding: "ReadOptions::encoding",
    ReadFormatKaldi: "ReadOptions::format = kaldi",
    ReadFormatTrn: "ReadOptions::format = trn",
    ReadFormatTxt: "ReadOptions::format = txt",
    ReadFormat: "ReadOptions::format",
    ReadHypotheses: "ReadOptions::hypotheses",
    ReadIdColumn: "ReadOptions::id_column",
    ReadLeaveMatching: "ReadOptions::leave_matching",
    ReadProtect: "ReadOptions::protect",
    ReadQuotedFalse: "ReadOptions::quoted = false",
    ReadQuotedTrue: "ReadOptions::quoted = true",
    ReadQuoted: "ReadOptions::quoted",
    ReadSheet: "ReadOptions::sheet",
    ReadSpans: "ReadOptions::spans",
    ReadSpansNone: "ReadOptions::spans = none",
    ReadTagNames: "ReadOptions::tag_names",
    ReadTextColumns: "ReadOptions::text_columns",
    ReadTogether: "ReadOptions::together",
    ReproductionAsr: "Reproduction::asr",
    ReproductionCorpus: "Reproduction::corpus",
    ReproductionErrorModel: "Reproduction::error_model",
    SimulateCer: "SimulateOptions::cer",
    SimulateName: "SimulateOptions::name",
    SimulateProfile: "SimulateOptions::profile",
    SimulateRepeats: "SimulateOptions::repeats",
    SimulateUpdate: "SimulateOptions::update",
    SpeechDeviceCpu: "SpeechDevice::Cpu",
    WhisperBeamSize: "Whisper::beam_size",
    WhisperDevice: "Whisper::device",
    WhisperPrompt: "Whisper::initial_prompt",
    WorkerRun: "Worker::run",
    WorkerVoices: "Worker::voices",
    Overwrite: "overwrite = true",
}

impl Remedy {
    /// Every one, so that a program can test its own names for them.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|(remedy, _)| *remedy)
    }

    /// The field, method or variant: `update` for `Job::update`.
    pub fn option(self) -> &'static str {
        self.name().split(['`', ' ']).nth(1).and_then(|path| path.rsplit("::").next()).unwrap_or_default()
    }

    fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// The one whose `Display` wrote this very string. The same letters at another address are somebody's text.
    pub(crate) fn that_wrote(text: &str) -> Option<Self> {
        let is_name = |(_, name): &&(Self, &str)| std::ptr::eq(*name, text);
        text.starts_with('`').then(|| NAMES.iter().find(is_name)).flatten().map(|(remedy, _)| *remedy)
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
