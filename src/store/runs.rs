//! Runs, and the record of how each was made.

use mishear_base::Remedy::JobRun;
use mishear_base::error::{Error, Result};
use mishear_base::files::shown_path;
use mishear_base::message;
use mishear_corpus::Fields;
use mishear_text::score::{ErrorUnit, Metric, Norm};
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::corpus_file::CorpusFile;
use super::database::{Database, LEFT};
use super::privacy;
use super::sql::{Columns, Queries};
use crate::engine::program_settings::hide_commands;
use crate::run::{Origin, RunSettings, SimulationSettings};

#[derive(Debug, Clone)]
pub struct Run {
    pub(super) key: i64,
    pub name: String,
    pub created_at: String,
    pub settings: RunSettings,
    pub corpus: CorpusFile,
    builds: Value,
    /// The values of its corpus's own `voice` and `condition` columns, where those stand in for ours.
    pub(super) own_voices: Vec<String>,
    pub(super) own_conditions: Vec<String>,
    /// False if every text has a recording, so that the voices in its settings say nothing.
    is_spoken: bool,
}

impl Run {
    fn from_row(row: &Row) -> anyhow::Result<Self> {
        fn json<T: DeserializeOwned>(row: &Row, column: &str) -> anyhow::Result<T> {
            Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?)
        }
        Ok(Self {
            key: row.get("key")?,
            name: row.get("name")?,
            created_at: row.get("created_at")?,
            settings: hide_commands(json(row, "settings")?),
            corpus: json(row, "corpus")?,
            builds: json(row, "builds")?,
            own_voices: Vec::new(),
            own_conditions: Vec::new(),
            is_spoken: true,
        })
    }

    /// The normaliser for figures on these runs: their own, or the newest where they differ.
    pub fn common_norm<'a>(runs: impl IntoIterator<Item = &'a Self>) -> Norm {
        let mut norms = runs.into_iter().map(|run| run.settings.norm);
        let Some(first) = norms.next() else { return Norm::default() };
        if norms.all(|norm| norm == first) { first } else { Norm::newest(first.language()) }
    }

    /// The normaliser that was asked for, or else their [common](Self::common_norm) one.
    pub fn norm_for<'a>(runs: impl IntoIterator<Item = &'a Self> + Clone, asked: Option<Norm>) -> Norm {
        let norm = asked.unwrap_or_else(|| Self::common_norm(runs.clone()));
        for Self { name, settings, .. } in runs.into_iter().filter(|run| asked.is_none() && run.settings.norm != norm) {
            tracing::info!("the run {name:?} was made under {}, and is scored again under {norm}", settings.norm);
        }
        norm
    }

    /// What figures on these runs count. Runs in different languages have no normaliser in common.
    pub fn metric_for<'a>(
        runs: impl IntoIterator<Item = &'a Self> + Clone,
        asked: Option<Norm>,
        unit: ErrorUnit,
    ) -> Result<Metric> {
        let common = Self::common_norm(runs.clone());
        let other =
            runs.clone().into_iter().find(|run| run.settings.norm.language().code() != common.language().code());
        if let Some(Self { name, settings, .. }) = other.filter(|_| asked.is_none()) {
            return Err(Error::Input(message!(
                "the run {name:?} is in the language {:?}, and the first is in {:?}; take them one at a time, or name a normaliser for both",
                settings.language,
                common.language().code()
            )));
        }
        let norm = Self::norm_for(runs, asked);
        Ok(Metric { norm, unit: unit.under(if norm.is_standard() { norm } else { common }) })
    }

    pub fn voices(&self) -> Vec<&str> {
        self.settings.voices.keys().map(String::as_str).collect()
    }

    /// The voices that each text has a take in. None is named where a text has only its own speaker's.
    pub fn voices_of_each(&self) -> Vec<&str> {
        if self.settings.has_speakers() { Vec::new() } else { self.voices() }
    }

    /// Whom its takes are by: our voices where they speak, and those that its corpus names.
    pub fn speakers(&self) -> Vec<String> {
        let ours = self.settings.voices.keys().filter(|_| self.is_spoken);
        ours.chain(self.own_voices.iter().filter(|own| !self.is_spoken || !self.settings.voices.contains_key(*own)))
            .cloned()
            .collect()
    }

    /// The conditions of its takes, which for imported pairs are those that their file names.
    pub fn conditions_heard(&self) -> Vec<String> {
        if self.own_conditions.is_empty() { &self.settings.conditions } else { &self.own_conditions }.clone()
    }

    /// The corpus's column that names the speaker of a take that no voice of ours spoke.
    pub fn voice_column(&self) -> Option<&String> {
        let layout = &self.corpus.layout;
        layout.column("voice").filter(|_| layout.transcript.is_some() || layout.audio.is_some() && !self.is_simulated())
    }

    /// Pairs that were made elsewhere have the condition that their file gives them.
    pub fn condition_column(&self) -> Option<&String> {
        self.corpus.layout.column("condition").filter(|_| self.corpus.layout.transcript.is_some())
    }

    pub fn conditions(&self) -> Vec<&str> {
        self.settings.conditions.iter().map(String::as_str).collect()
    }

    /// Whether a take with these flags was spoken so badly that it stays out of the run's CER.
    pub fn is_misspoken(&self, flags: &[String]) -> bool {
        // The text counts only under another normaliser than the run's.
        self.settings.norm.leaves_out("", flags, self.settings.norm)
    }

    pub fn is_simulated(&self) -> bool {
        self.settings.source == Some(Origin::Simulated)
    }

    /// What whoever reads its figures must be told, if it is simulated.
    pub fn simulation_notice(&self) -> Option<String> {
        let simulation = SimulationSettings::of(&self.settings);
        let like = simulation.learnt_from();
        self.is_simulated().then(|| {
            format!(
                "SIMULATED: no recogniser made the run {:?}. Its errors were drawn to be like those of {like}.",
                self.name
            )
        })
    }

    /// The number of shards, if all that worked on the run had the same.
    pub fn shard_count(&self) -> Option<u64> {
        let mut counts = self.builds.as_array()?.iter().filter_map(|build| build["shards"].as_u64());
        counts.next().filter(|&first| first > 1 && counts.all(|count| count == first))
    }

    /// The record of how it was made, fit to publish.
    pub fn provenance(&self) -> Value {
        let CorpusFile { path, sha256, layout, reading, is_whole_folder, .. } = &self.corpus;
        let mut corpus = json!({ "path": shown_path(path), "sha256": sha256, "text_columns": layout.text });
        let names = || Vec::from_iter(layout.files.iter().map(|file| &file.name));
        let others = [
            ("files", json!((layout.is_folder() && !is_whole_folder).then(names))),
            ("reading", json!(reading)),
            ("spans", json!(layout.spans)),
            ("protect", json!(Some(&layout.protect).filter(|patterns| !patterns.is_empty()))),
            ("leave", json!(layout.leave)),
        ];
        for (name, value) in others {
            if !value.is_null() {
                corpus[name] = value;
            }
        }
        let (mut settings, mut builds) = (self.settings.to_json(), self.builds.clone());
        if !self.is_spoken && self.settings.source.is_none() {
            settings["voices"] = json!({});
            builds.as_array_mut().into_iter().flatten().for_each(|build| build["voice_backends"] = json!({}));
        }
        privacy::hide_folders(&mut builds);
        json!({
            "run": self.name,
            "created_at": self.created_at,
            "corpus": corpus,
            "settings": settings,
            "builds": builds,
        })
    }
}

impl Database {
    /// The rows of a query whose one parameter is the run's key.
    pub(super) async fn rows_of<T: Columns + Send + 'static>(&self, run: &Run, query: &'static str) -> Result<Vec<T>> {
        let key = run.key;
        self.query(move |connection| connection.rows(query, [key])).await
    }

    /// Their first column.
    pub(super) async fn texts_of(&self, run: &Run, query: &'static str) -> Result<Vec<String>> {
        let key = run.key;
        self.query(move |connection| connection.column(query, [key])).await
    }

    /// Oldest first.
    pub(crate) async fn stored_runs(&self) -> Result<Vec<Run>> {
        self.query(|connection| {
            connection.prepare_cached("SELECT * FROM runs ORDER BY key")?.query_and_then([], Run::from_row)?.collect()
        })
        .await
    }

    pub(crate) async fn find_run(&self, name: &str) -> Result<Option<Run>> {
        Ok(self.stored_runs().await?.into_iter().find(|run| run.name == name))
    }

    /// The run of this name, or the newest.
    pub(crate) async fn run(&self, name: Option<&str>) -> Result<Run> {
        let runs = self.stored_runs().await?;
        let (path, names) = (self.path.display(), runs.iter().map(|run| &run.name).collect::<Vec<_>>());
        match (runs.iter().rfind(|run| name.is_none_or(|name| run.name == name)), name) {
            (Some(run), _) => self.with_details(run.clone()).await,
            (None, Some(name)) if !runs.is_empty() => {
                Err(Error::Input(message!("{path} has no run {name:?}, only {names:?}")))
            }
            (None, _) => Err(Error::Input(message!("{path} has no runs yet; make one with {JobRun}"))),
        }
    }

    /// With what only its rows can tell.
    pub(crate) async fn with_details(&self, mut run: Run) -> Result<Run> {
        run.own_voices = self.values_of(&run, run.voice_column()).await?;
        run.own_conditions = self.values_of(&run, run.condition_column()).await?;
        if run.corpus.layout.audio.is_some() {
            let query = "SELECT EXISTS (SELECT 1 FROM utterances WHERE run = ? AND recording IS NULL AND drawn_condition IS NOT ?)";
            run.is_spoken = self.query(move |connection| connection.value(query, (run.key, LEFT))).await?;
        }
        Ok(run)
    }

    async fn values_of(&self, run: &Run, column: Option<&String>) -> Result<Vec<String>> {
        macro_rules! cells_in {
            ($table:literal) => {
                concat!(
                    "SELECT DISTINCT fields -> cell.fullkey FROM ",
                    $table,
                    ", json_each(nullif(fields, '')) cell WHERE run = ?1 AND cell.key = ?2"
                )
            };
        }
        let Some(column) = column else { return Ok(Vec::new()) };
        let values = (run.key, column.clone());
        let read = |connection: &Connection| {
            let query = match connection.has_table("main", "shared_rows")? {
                true => concat!(cells_in!("utterances"), " UNION ", cells_in!("shared_rows"), " ORDER BY 1"),
                false => concat!(cells_in!("utterances"), " ORDER BY 1"),
            };
            connection.column(query, values)
        };
        let cells: Vec<String> = self.query(read).await?;
        let text = |cell: &String| Fields::from_json(&format!(r#"{{"": {cell}}}"#)).text("");
        Ok(cells.iter().map(text).filter(|value| !value.is_empty()).collect())
    }

    /// The compute backends that the run's takes were made on.
    pub(crate) async fn backends(&self, run: &Run) -> Result<Vec<String>> {
        let query = "SELECT DISTINCT backend FROM takes JOIN utterances u ON u.key = utterance WHERE run = ? AND backend NOT NULL";
        self.texts_of(run, query).await
    }

    /// Records who is working on the run, unless the same was recorded before.
    pub(crate) async fn note_build(&self, run: &Run, build: &Value) -> Result<()> {
        let query = "
            UPDATE runs SET builds = json_insert(builds, '$[#]', json(?2))
            WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM json_each(builds) WHERE value = json(?2))";
        self.write(|connection| Ok(connection.execute(query, (run.key, build.to_string()))?)).await.map(drop)
    }
}
