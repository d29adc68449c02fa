//! Options that several commands share.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use mishear::{
    Asr, Endpoint, ErrorUnit, Filter, HttpAsr, Norm, ReadOptions, Recogniser, Severity, Thresholds, Whisper,
};

use super::devices::Devices;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct Reading {
    /// The column of clean text, or a JSONPath that starts with $. `run` and `simulate` take several
    /// [default: text, sentence, ...]
    #[arg(long, value_name = "C,..")]
    text_column: Vec<String>,
    /// Labels that follow the text onto its transcript: squad, brackets, bio, offsets, values, slurp or none. Add :COLUMN for an
    /// unusual column, and then :TEXT for the text that they belong to [default: told from the rows]
    #[arg(long, value_name = "SCHEME")]
    spans: Option<String>,
    /// The names of tags that are class numbers, from 0 [default: a Parquet file's own]
    #[arg(long, value_name = "O,B-X,..", value_delimiter = ',')]
    tag_names: Vec<String>,
    /// The column of ids, or none to make them from the texts [default: id, sample_id, ...]
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The file's encoding, where it cannot be told: big5, gb18030, utf-16le, ...
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The file's format, where its name does not tell
    #[arg(long, value_name = "FORMAT", value_parser = mishear::extend::format::names())]
    input_format: Option<String>,
    /// For a table with no header: a name for each of its columns, in order, such as id,text
    #[arg(long, value_name = "C,..", value_delimiter = ',')]
    columns: Vec<String>,
    /// Whether quotation marks enclose cells, as in CSV, or are part of the text [default: told from the file]
    #[arg(long, value_name = "STYLE", value_parser = ["csv", "none"])]
    quoting: Option<String>,
    /// The sheet of a workbook [default: the one with a text column]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl From<Reading> for ReadOptions {
    fn from(reading: Reading) -> Self {
        let mut options = Self::default();
        options.text_columns = reading.text_column.iter().flat_map(|names| split_names(names)).collect();
        options.spans = reading.spans;
        options.tag_names = reading.tag_names;
        options.id_column = reading.id_column;
        options.encoding = reading.encoding;
        options.format = reading.input_format;
        options.columns = reading.columns;
        options.quoted = reading.quoting.map(|style| style == "csv");
        options.sheet = reading.sheet;
        options
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "What is spoken")]
pub struct Leaving {
    /// Speak a row's texts as one utterance, as a person reads a question and its choices
    #[arg(long)]
    together: bool,
    /// Keep what this regular expression matches as it is, unspoken. May be repeated. Marks such as (A) and #idiom# are
    /// protected too, unless it is none
    #[arg(long, value_name = "PATTERN")]
    protect: Vec<String>,
    /// Leave a text that has no Han character, such as the choice ±2
    #[arg(long)]
    leave_no_han: bool,
    /// Leave a text of fewer than N characters
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    leave_shorter: usize,
    /// Leave a text in which this regular expression is found. May be repeated
    #[arg(long, value_name = "PATTERN")]
    leave_matching: Vec<String>,
}

impl Leaving {
    pub fn apply(self, options: &mut ReadOptions) {
        options.together = self.together;
        options.protect = self.protect;
        options.leave_without_han = self.leave_no_han;
        options.leave_shorter_than = self.leave_shorter;
        options.leave_matching = self.leave_matching;
    }
}

/// Splits at commas, except within the brackets of a path, as in `$['A','B']`.
fn split_names(names: &str) -> Vec<String> {
    let mut split = Vec::<String>::new();
    for name in names.split(',') {
        match split.last_mut() {
            Some(path) if path.starts_with('$') && path.matches('[').count() > path.matches(']').count() => {
                *path += &format!(",{name}")
            }
            _ => split.push(name.into()),
        }
    }
    split
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Choosing takes")]
pub struct Filtering {
    /// Of perfect, minor, moderate, major and severe
    #[arg(long, value_name = "S,..", value_delimiter = ',')]
    severity: Vec<Severity>,
    /// At least this CER
    #[arg(long, value_name = "CER", value_parser = non_negative)]
    min_cer: Option<f64>,
    /// At most this CER
    #[arg(long, value_name = "CER", value_parser = non_negative)]
    max_cer: Option<f64>,
    /// In these voices
    #[arg(long, value_name = "V,..", value_delimiter = ',')]
    voice: Vec<String>,
    /// Under these conditions
    #[arg(long, value_name = "C,..", value_delimiter = ',')]
    condition: Vec<String>,
    /// COLUMN=VALUE or COLUMN!=VALUE. May be repeated
    #[arg(long = "where", value_name = "TEST")]
    columns: Vec<String>,
}

impl From<Filtering> for Filter {
    fn from(Filtering { severity, min_cer, max_cer, voice, condition, columns }: Filtering) -> Self {
        let mut filter = Self::default();
        (filter.severities, filter.min_cer, filter.max_cer) = (severity, min_cer, max_cer);
        (filter.voices, filter.conditions, filter.columns) = (voice, condition, columns);
        filter
    }
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Scoring")]
pub struct Scoring {
    /// The normaliser: strict, surface, standard (its newest version), an older one such as standard@1, or english [default: the run's own]
    #[arg(long, value_name = "NAME")]
    norm: Option<Norm>,
    /// The upper edges of minor, moderate and major
    #[arg(long, value_name = "A,B,C", default_value = "0.10,0.25,0.50")]
    thresholds: Thresholds,
}

impl From<Scoring> for mishear::Scoring {
    fn from(Scoring { norm, thresholds }: Scoring) -> Self {
        let mut scoring = Self::default();
        (scoring.norm, scoring.thresholds) = (norm, thresholds);
        scoring
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub struct Counting {
    /// What an error is: char, word (WER), or mixed, in which a Han character, a Latin word and a number are one each [default: the language's own]
    #[arg(long, value_name = "UNIT", default_value = "auto", hide_default_value = true)]
    pub unit: ErrorUnit,
}

/// Parses a rate. NaN would pass every comparison unnoticed.
pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate: &f64| *rate >= 0.0).ok_or("give a rate from 0 up, such as 0.15")
}

pub fn endpoint(
    url: &str,
    key_env: Option<String>,
    seconds: NonZero<u32>,
    per_minute: Option<NonZero<u32>>,
) -> Endpoint {
    let mut endpoint = Endpoint::new(url).timeout(Duration::from_secs(seconds.get().into()));
    if let Some(variable) = key_env {
        endpoint = endpoint.api_key_env(variable);
    }
    if let Some(requests) = per_minute {
        endpoint = endpoint.requests_per_minute(requests);
    }
    endpoint
}

#[derive(Clone, clap::Args)]
pub struct LanguageChoice {
    /// The language of the text: zh, en, or Whisper's code for another [default: an earlier run's own, or else zh]
    #[arg(long, value_name = "CODE", value_parser = languages(), hide_possible_values = true)]
    pub language: Option<String>,
}

fn languages() -> Vec<&'static str> {
    mishear::extend::language::all().iter().map(|language| language.code()).collect()
}

/// How text is read aloud.
#[derive(clap::Args)]
pub struct Pronouncing {
    /// Whose readings the built-in voices use: Taiwan's or the mainland's
    #[arg(long, value_enum, default_value = "tw")]
    accent: AccentName,
    /// A file of your own readings, one `word = reading` a line
    #[arg(long, value_name = "FILE")]
    pub lexicon: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Speakers")]
pub struct Speaking {
    /// Speak as people do: everyday, or a population's file. Each utterance gets one speaker, in its voices or those of --voice
    #[arg(long, value_name = "POPULATION")]
    pub speakers: Option<PathBuf>,
    /// Sounds that the built-in voices merge: zh-z, ng-n, n-l, r-l, f-h, or those of taiwan, fujian or sichuan; in English th-t, th-f, ng-n, ih-ee, w-v
    #[arg(long, value_name = "NAME,..", value_delimiter = ',')]
    pub mergers: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AccentName {
    Tw,
    Cn,
}

impl Pronouncing {
    pub fn accent(&self) -> mishear::Accent {
        match self.accent {
            AccentName::Tw => mishear::Accent::Tw,
            AccentName::Cn => mishear::Accent::Cn,
        }
    }
}

/// Which recogniser listens, and where.
#[derive(clap::Args)]
pub struct Recognising {
    /// A recogniser's file. If repeated, `run` makes a run for each, named RUN-RECOGNISER, and `worker` offers them all
    #[arg(long, value_name = "FILE.toml", conflicts_with_all = ["model", "asr_url"])]
    asr: Vec<PathBuf>,
    /// A Whisper checkpoint: a hub name, a folder or a ggml file
    #[arg(long, default_value = Whisper::DEFAULT_MODEL)]
    model: String,
    /// Transcribe with --model at this OpenAI-compatible endpoint, up to and including /v1
    #[arg(long, value_name = "URL", requires = "model", conflicts_with = "device")]
    asr_url: Option<String>,
    /// The environment variable that holds that endpoint's key
    #[arg(long, value_name = "VARIABLE", requires = "asr_url")]
    asr_key_env: Option<String>,
    /// The longest wait for one reply from that endpoint
    #[arg(long, value_name = "SECONDS", default_value = "300", requires = "asr_url")]
    asr_timeout: NonZero<u32>,
    /// The most requests to send to that endpoint in a minute [default: no limit]
    #[arg(long, value_name = "N", requires = "asr_url")]
    asr_requests_per_minute: Option<NonZero<u32>>,
    /// Take the transcript from a beam search with N hypotheses [default: greedy]
    #[arg(long, value_name = "N", conflicts_with_all = ["asr", "asr_url"])]
    beam_size: Option<usize>,
    /// Text that Whisper takes to have come before each clip, which steers its script and its spelling of names
    #[arg(long, value_name = "TEXT", conflicts_with = "asr")]
    initial_prompt: Option<String>,
    /// Have Whisper decode without timestamps, as fine-tuned checkpoints often do
    #[arg(long, conflicts_with_all = ["asr", "asr_url"])]
    no_timestamps: bool,
    #[command(flatten)]
    pub devices: Devices,
}

impl Recognising {
    /// Those of --asr.
    pub fn files(&self, trim_encoder: bool) -> Result<Vec<Recogniser>> {
        let mut options = self.devices.for_recogniser();
        options.trim_encoder = trim_encoder;
        Ok(self.asr.iter().map(|path| Recogniser::read(path, &options)).collect::<Result<_, _>>()?)
    }

    /// The recogniser, unless it is left to the default.
    pub fn named(&self) -> Result<Option<Arc<dyn Asr>>> {
        let has_decoding = self.beam_size.is_some() || self.initial_prompt.is_some() || self.no_timestamps;
        let is_named = self.asr_url.is_some() || self.model != Whisper::DEFAULT_MODEL || has_decoding;
        let by_flags = || is_named.then(|| self.recogniser(false));
        Ok(self.files(false)?.first().map(Recogniser::asr).or_else(by_flags))
    }

    /// The one that the other flags describe.
    pub fn recogniser(&self, trim_encoder: bool) -> Arc<dyn Asr> {
        let (model, key) = (self.model.clone(), self.asr_key_env.clone());
        let prompt = self.initial_prompt.clone().unwrap_or_default();
        match &self.asr_url {
            Some(url) => {
                let endpoint = endpoint(url, key, self.asr_timeout, self.asr_requests_per_minute);
                Arc::new(HttpAsr::new(endpoint, model).initial_prompt(prompt))
            }
            None => {
                let whisper = self.devices.place(Whisper::new(model)).trim_encoder(trim_encoder).initial_prompt(prompt);
                Arc::new(whisper.beam_size(self.beam_size.unwrap_or(1)).timestamps(!self.no_timestamps))
            }
        }
    }
}
