//! From a job's options and its stored run to the takes that it is to make. Nothing here writes to the database.

use std::path::Path;
use std::sync::Arc;

use mishear_base::Remedy::JobName;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::blocking;
use mishear_report::counted;
use mishear_text::lang::Language;
use mishear_text::score::Norm;

use super::options::Job;
use crate::asr;
use crate::engine::program_settings;
use crate::pipeline::execute::acoustics::Acoustics;
use crate::pipeline::execute::clock::Clock;
use crate::pipeline::execute::stages::Stages;
use crate::pipeline::losses::Asked;
use crate::pipeline::plan::context::RunContext;
use crate::pipeline::plan::identity::Trust;
use crate::pipeline::plan::language;
use crate::pipeline::plan::recheck::Effort;
use crate::pipeline::plan::resume::NAMING;
use crate::pipeline::plan::settings::{self, VoiceKey};
use crate::pipeline::plan::sweep::Sweep;
use crate::pipeline::plan::todo::Plan;
use crate::pipeline::plan::upgrade::Upgrade;
use crate::run::RunSettings;
use crate::store::audio::AudioStore;
use crate::store::{Database, Run};
use crate::tts::{SpeechDevice, Voice};

pub struct Planned {
    pub context: RunContext,
    pub earlier: Option<Run>,
    /// Whether the run cannot go on without an update. Only an estimate is planned then.
    pub needs_update: bool,
    pub lost_audio: u64,
    /// The recipes of staged takes that this job has no use for.
    pub unwanted: Vec<String>,
}

impl Job {
    /// `database` is the one at `path`, if it exists.
    pub(super) async fn plan(self, path: &Path, database: Option<&Database>, effort: Effort) -> Result<Planned> {
        let Self { is_named, update, refresh, trust_engines, .. } = self;
        let (mut context, earlier) = self.plan_alone(path, database).await?;
        let stored = database.zip(earlier.as_ref());
        let mut needs_update = false;
        if let Some((database, run)) = stored {
            context.subtract(database, run, Asked { is_named, update, naming: NAMING }).await?;
            match context.needs_update(run).filter(|_| context.plan.changes.any() || !refresh) {
                Some(refusal) if !update && effort != Effort::Look => return Err(refusal),
                refusal => needs_update = refusal.is_some(),
            }
        }
        let trust = match trust_engines || effort == Effort::Look {
            _ if refresh => Trust::Renew,
            true => Trust::Assume,
            false => Trust::Check,
        };
        if let Some(database) = database {
            context = context.identify(database, earlier.as_ref(), trust).await?;
        }
        let (mut lost_audio, mut unwanted) = (0, Vec::new());
        match stored {
            Some((database, run)) if update || refresh || needs_update => {
                (context, lost_audio) = context.update(database, run, effort, refresh).await?;
                context = context.identify_after_update(database, run, trust).await?;
                // With no stored take to try them on, nothing shows that such engines made what is staged.
                let may_reuse = trust_engines || context.plan.done > 0 || !context.has_unidentified_engines();
                unwanted = context.subtract_staged(database, run, may_reuse).await?;
            }
            Some((database, run)) => (context, lost_audio) = context.keep(database, run, effort).await?,
            None => {}
        }
        Ok(Planned { context, earlier, needs_update, lost_audio, unwanted })
    }

    /// Plans as if no take were stored.
    async fn plan_alone(self, path: &Path, database: Option<&Database>) -> Result<(RunContext, Option<Run>)> {
        let (name, scope, audio_store) = (&self.name, self.scope, Database::audio_store_beside(path));
        if scope.shard >= scope.shards {
            return Err(Error::Input(message!(
                "there is no shard {} of {}: shards count from 0",
                scope.shard,
                scope.shards
            )));
        }
        let audio_store = if self.keep_audio { audio_store } else { audio_store.without_keeping() };
        let audio_store = if self.refresh { audio_store.refreshing() } else { audio_store };
        let mut earlier = match database {
            Some(database) => database.find_run(name).await?,
            None => None,
        };
        if earlier.as_ref().is_some_and(Run::is_simulated) {
            return Err(Error::Conflict(message!("the run {name:?} is simulated; start another run with {JobName}")));
        }
        self.corpus.require_recordings(earlier.as_ref().map(|run| &run.corpus.layout))?;
        let norm = settings::norm(self.norm, self.language.as_deref(), earlier.as_ref())?;
        let recorded = earlier.as_ref().map(|run| run.settings.clone());
        let context = blocking(move || self.read_options(audio_store, norm, recorded)).await?;
        if earlier.as_mut().is_some_and(|run| settings::adopt_queries(&mut run.settings, &context.settings)) {
            tracing::info!("the run did not record the query in its service's URL; it goes on with this one");
        }
        Ok((context, earlier))
    }

    /// In the order of their names, on the speech device if they follow it.
    fn placed_voices(&self, language: &dyn Language, recorded: Option<&RunSettings>) -> Result<Vec<Voice>> {
        let mut voices = match (&self.voices, &self.population) {
            (Some(voices), _) if voices.is_empty() && self.speaks() => {
                return Err(Error::input("a run needs at least one voice"));
            }
            (Some(voices), _) => voices.clone(),
            (None, Some(population)) => population.find_voices(language)?,
            // Recordings need none.
            (None, None) if Voice::default_for(language).is_err() && !self.speaks() => return Ok(Vec::new()),
            (None, None) => vec![Voice::default_for(language)?],
        };
        voices.iter().try_for_each(|voice| voice.require_language(language))?;
        voices.sort_by(|a, b| a.name.cmp(&b.name));
        // What this machine has says nothing of the workers' machines.
        let is_left_to_workers = self.queue.is_some() && recorded.is_none() && self.speech.device == SpeechDevice::Auto;
        if is_left_to_workers || !voices.iter().any(|voice| voice.capabilities().follows_speech_device) {
            return Ok(voices);
        }
        let runtime = self.speech.runtime(recorded.map(|settings| &settings.voices));
        if self.queue.is_none() && self.speech.device != SpeechDevice::Auto {
            // Before any download.
            runtime.check()?;
        }
        Ok(voices.into_iter().map(|voice| voice.on_runtime(&runtime)).collect())
    }

    /// Reads the files that the options name.
    fn read_options(
        mut self,
        audio_store: AudioStore,
        norm: Norm,
        recorded: Option<RunSettings>,
    ) -> Result<RunContext> {
        let language = norm.language();
        // A run that exists can be finished.
        if recorded.is_none() || self.update {
            language::require(&self.corpus, language)?;
        }
        // Fetches what the normaliser needs, before there is a take to lose for want of it.
        norm.apply("")?;
        self.population = self.population.map(|population| population.in_language(language)).transpose()?;
        let voices = self.placed_voices(language, recorded.as_ref())?;
        let (speakers, mergers) = (self.draw_speakers(&voices, language)?, self.find_mergers(&voices, language)?);
        self.require_speech()?;
        let Self {
            corpus,
            asr,
            details,
            accent,
            lexicon,
            reuse_clauses,
            acoustics,
            draw_one,
            seed,
            scope,
            only,
            refresh,
            ..
        } = self;
        let front_end = language.front_end(accent, lexicon.as_deref())?;
        let (acoustics, asr) = (Acoustics::new(&acoustics, language)?, asr::for_run(&asr, language, details)?);
        let conditions = acoustics.conditions.iter().map(|condition| condition.name.clone()).collect();
        let sweep = Sweep {
            voices: voices.iter().map(|voice| voice.name.clone()).collect(),
            conditions,
            draw_one,
            speakers,
            mergers,
            seed,
        };
        let stages = Arc::new(Stages { voices, acoustics, asr, details, norm, clock: Clock::default() });
        let whole_sentences = recorded.as_ref().is_none_or(|recorded| recorded.whole_sentences);
        let mut settings =
            RunSettings { whole_sentences, ..settings::of(&stages, (accent, &*front_end), reuse_clauses, &sweep)? };
        let unrecorded = match recorded.filter(|_| !refresh) {
            Some(recorded) => settings::omit_unrecorded_files(&recorded, &mut settings),
            None => Vec::new(),
        };
        let voice_keys = stages.voices.iter().map(|voice| VoiceKey::new(voice, &settings, &unrecorded)).collect();
        let mut plan = Plan::new(&corpus, &sweep, scope)?;
        plan.todo.retain(|todo| only.as_ref().is_none_or(|only| only.contains(&todo.key.row)));
        if corpus.layout.leave.is_some() || plan.left > 0 {
            tracing::info!("left as written: {}", counted(plan.left, "text"));
        }
        Ok(RunContext {
            corpus,
            plan,
            sweep,
            front_end,
            settings: program_settings::hide_commands(settings),
            upgrade: Upgrade::default(),
            stages,
            voice_keys,
            audio_store: audio_store.into(),
            warned: Default::default(),
        })
    }
}
