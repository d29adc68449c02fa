//! An experiment's TOML file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::forms::one_or_many;
use mishear_base::{Message, files, message};
use mishear_corpus::{Corpus, ReadOptions};
use mishear_text::lang::Accent;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Table;
use tracing::subscriber::{NoSubscriber, with_default};

use crate::eval::{EvalOptions, Metric, Side, Template};
use crate::export::ExportOptions;
use crate::llm::Chat;
use crate::run::Preset;

/// The keys at the top, which hold for every run. Its paths start from the file's folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub title: Option<String>,
    pub out: Option<PathBuf>,
    #[serde(deserialize_with = "one_or_many")]
    pub voices: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub speakers: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub conditions: Vec<String>,
    #[serde(alias = "recognizers", deserialize_with = "one_or_many")]
    pub recognisers: Vec<String>,
    pub alternatives: usize,
    pub tokens: bool,
    pub seed: u64,
    pub preset: Option<Preset>,
    pub language: Option<String>,
    pub accent: Accent,
    pub lexicon: Option<PathBuf>,
    pub noise_dir: Option<PathBuf>,
    pub impulse_dir: Option<PathBuf>,
    corpora: BTreeMap<String, Table>,
    exports: BTreeMap<String, Table>,
    models: BTreeMap<String, Table>,
    evaluations: BTreeMap<String, Table>,
}

pub struct CorpusEntry {
    pub paths: Vec<PathBuf>,
    pub limit: Option<usize>,
    pub speaker_column: Option<String>,
    reading: ReadOptions,
    was_read: AtomicBool,
}

impl CorpusEntry {
    /// Each run reads it anew, but what there is to say about it is logged once.
    pub fn read(&self) -> Result<Corpus> {
        let read = || Corpus::read_all(&self.paths, &self.reading);
        if self.was_read.swap(true, Ordering::Relaxed) { with_default(NoSubscriber::new(), read) } else { read() }
    }
}

pub struct ExportEntry {
    pub corpora: Vec<String>,
    pub options: ExportOptions,
}

pub struct EvaluationEntry {
    pub corpora: Vec<String>,
    /// The models to ask, with their prompt.
    pub asking: Option<(Vec<Chat>, Template)>,
    pub sides: &'static [Side],
    /// For each model that answered elsewhere, its files by [`Side`]. `{run}` in a path is a run's name.
    pub predictions: Vec<Vec<(Side, String)>>,
    pub options: EvalOptions,
}

pub struct ExperimentFile {
    pub path: PathBuf,
    pub text: String,
    pub settings: Settings,
    pub corpora: BTreeMap<String, CorpusEntry>,
    pub exports: BTreeMap<String, ExportEntry>,
    pub evaluations: BTreeMap<String, EvaluationEntry>,
}

/// One `[kind.name]`. Its own keys are taken out first, and the rest are a call's options.
struct Section(Table);

impl Section {
    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Message> {
        self.0.remove(key).map(T::deserialize).transpose().map_err(|cause| message!("{key}: {}", cause.message()))
    }

    fn take_list<T: DeserializeOwned>(&mut self, key: &str) -> Result<Vec<T>, Message> {
        let list = self.0.remove(key).map(one_or_many).transpose();
        list.map(Option::unwrap_or_default).map_err(|cause| message!("{key}: {}", cause.message()))
    }

    /// Those of `known` that the key lists. By default, all.
    fn take_names<T>(&mut self, key: &str, known: &BTreeMap<String, T>) -> Result<Vec<String>, Message> {
        let (names, all) = (self.take_list::<String>(key)?, Vec::from_iter(known.keys().cloned()));
        match names.iter().find(|name| !known.contains_key(*name)) {
            Some(name) => Err(message!("{key} has {name:?}, and the file has only {all:?}")),
            None => Ok(if names.is_empty() { all } else { names }),
        }
    }

    fn rest<T: DeserializeOwned>(self) -> Result<T, Message> {
        self.0.try_into().map_err(|cause: toml::de::Error| cause.to_string().trim_end().replace('\n', " ").into())
    }
}

fn sections<T>(
    kind: &str,
    tables: &BTreeMap<String, Table>,
    read: impl Fn(Section) -> Result<T, Message>,
) -> Result<BTreeMap<String, T>, Message> {
    let section = |(name, table): (&String, &Table)| {
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let entry = if is_plain {
            read(Section(table.clone()))
        } else {
            Err("a name may have only letters, digits, - and _".into())
        };
        Ok((name.clone(), entry.map_err(|cause| message!("[{kind}.{name}]: {cause}"))?))
    };
    tables.iter().map(section).collect()
}

impl ExperimentFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path).cannot("read", path)?;
        Self::parse(text, path).map_err(|cause| Error::Input(message!("{}: {cause}", path.display())))
    }

    fn parse(text: String, path: &Path) -> Result<Self, Message> {
        let (settings, folder): (Settings, _) = (files::parse_toml(&text)?, path.parent().unwrap_or(Path::new("")));
        let corpora = sections("corpora", &settings.corpora, |mut section| {
            let paths = Vec::from_iter(section.take_list::<PathBuf>("path")?.iter().map(|path| folder.join(path)));
            let (limit, speaker_column) = (section.take("limit")?, section.take("speaker_column")?);
            let entry = CorpusEntry { paths, limit, speaker_column, reading: section.rest()?, was_read: false.into() };
            if entry.paths.is_empty() { Err("it needs a path".into()) } else { Ok(entry) }
        })?;
        if corpora.is_empty() {
            return Err(r#"it has no corpus; add [corpora.NAME], with path = "FILE""#.into());
        } else if settings.preset == Some(Preset::Custom) {
            return Err("preset must be reference or fast".into());
        }
        let exports = sections("exports", &settings.exports, |mut section| {
            let entry = ExportEntry { corpora: section.take_names("corpora", &corpora)?, options: section.rest()? };
            if entry.options.out.is_some() {
                Err("an export goes into the experiment's own `out`".into())
            } else {
                Ok(entry)
            }
        })?;
        let models = sections("models", &settings.models, Section::rest::<Chat>)?;
        let evaluations =
            sections("evaluations", &settings.evaluations, |section| evaluation(section, &corpora, &models, folder))?;
        Ok(Self { path: path.into(), text, settings, corpora, exports, evaluations })
    }

    /// Where its paths start.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

fn evaluation(
    mut section: Section,
    corpora: &BTreeMap<String, CorpusEntry>,
    models: &BTreeMap<String, Chat>,
    folder: &Path,
) -> Result<EvaluationEntry, Message> {
    let (corpora, names_models) = (section.take_names("corpora", corpora)?, section.0.contains_key("models"));
    let chats = Vec::from_iter(section.take_names("models", models)?.iter().map(|name| models[name].clone()));
    let prompt = section.take::<PathBuf>("prompt")?.map(|path| Template::read(folder.join(path)));
    let prompt = match (prompt, section.take::<PathBuf>("system")?) {
        (Some(prompt), Some(system)) => {
            Some(prompt.and_then(|prompt| prompt.system(&Template::read_text(folder.join(system))?)))
        }
        (None, system) if system.is_some() || names_models => return Err("to ask a model, it needs a prompt".into()),
        (prompt, _) => prompt,
    };
    let asking = prompt.transpose().map_err(Message::of)?.map(|prompt| (chats, prompt));
    let sides: &[_] = if section.take("control")? == Some(true) { &Side::ALL } else { &Side::BOTH };
    let mut predictions =
        Vec::from_iter(section.take_list("predictions")?.into_iter().map(|path| vec![(Side::Asr, path)]));
    for (key, side) in [("clean_predictions", Side::Clean), ("control_predictions", Side::Control)] {
        let paths = section.take_list(key)?;
        if !paths.is_empty() && paths.len() != predictions.len() {
            return Err(message!("{key} needs a file for each of predictions"));
        }
        predictions.iter_mut().zip(paths).for_each(|(files, path)| files.push((side, path)));
    }
    let options: EvalOptions = section.rest()?;
    match &asking {
        _ if options.label_column.is_empty() && options.metric != Some(Metric::Cer) => {
            Err("it needs a label_column".into())
        }
        Some((chats, _)) if chats.is_empty() => Err("it has a prompt, and the file has no [models.NAME] to ask".into()),
        None if predictions.is_empty() => Err("it needs a prompt, or predictions".into()),
        _ => Ok(EvaluationEntry { corpora, asking, sides, predictions, options }),
    }
}
