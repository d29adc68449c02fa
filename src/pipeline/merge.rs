//! Joins the shards of a run. Every check is made before anything is written.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use mishear_base::Message;
use mishear_base::Remedy::{DatabaseOpen, MergeKeepFirst, MergeMixBackends};
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_base::threads::blocking;

use super::plan::settings::adopt_queries;
use crate::run::backend;
use crate::store::{Database, Run, TakeState};

/// A run and the database that it is in.
type Part<'a> = (&'a Database, Run);

/// How to merge shards.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct MergeOptions {
    /// Join takes that were made on different compute backends.
    pub mix_backends: bool,
    /// Where a take has other transcripts in two databases, keep the one that is merged first.
    pub keep_first: bool,
}

/// A run after a merge, and what it still lacks.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Merged {
    /// The run's name.
    pub run: String,
    /// Its takes that have a transcript.
    pub takes: u64,
    /// Those that failed.
    pub failed: u64,
    /// Those that no shard has made.
    pub pending: u64,
    /// The ids of the first rows with a take still to make.
    pub pending_rows: Vec<String>,
    /// The shards that lack takes, as `I/N`, where the run's parts agree on N.
    pub pending_shards: Vec<String>,
    /// Audio files that were missing or damaged in their shard.
    pub lost_audio: usize,
}

/// Merges each run that any of `shards` has, by name.
pub async fn merge(target: &Database, shards: Vec<PathBuf>, options: &MergeOptions) -> Result<Vec<Merged>> {
    // `*.db` names the result too, from the second time on.
    let (mut sources, mut seen) = (Vec::new(), HashSet::<_>::from_iter(target.path().canonicalize()));
    for path in shards {
        if !path.exists() {
            return Err(Error::no_database(path));
        }
        sources.extend(seen.insert(path.canonicalize().cannot("find", &path)?).then_some(path));
    }
    if sources.is_empty() {
        let path = target.path().display();
        return Err(Error::Input(message!("{path} cannot be merged into itself; name the result with {DatabaseOpen}")));
    }
    let _locks = sources.iter().map(|path| Database::lock_all(path)).collect::<Result<Vec<_>>>()?;
    let mut open = Vec::new();
    let work = async {
        for path in &sources {
            open.push(Database::open_existing(path).await?);
        }
        merge_open(target, &open, options).await
    };
    let merged = work.await;
    for database in open {
        database.close().await;
    }
    merged
}

async fn merge_open(target: &Database, sources: &[Database], options: &MergeOptions) -> Result<Vec<Merged>> {
    target.remove_drafts().await?;
    let (mut runs, mut locks) = (BTreeMap::<String, Vec<Part>>::new(), Vec::new());
    for source in sources {
        source.run(None).await?;
        for run in source.stored_runs().await? {
            runs.entry(run.name.clone()).or_default().push((source, run));
        }
    }
    for (name, parts) in &mut runs {
        locks.push(target.lock_run(name).await?);
        let mut earlier = target.find_run(name).await?.map(|run| (target, run));
        share_queries(earlier.iter_mut().chain(&mut *parts).map(|(_, run)| run).collect());
        let parts = Vec::from_iter(earlier.iter().chain(&*parts));
        require_alike(&parts, options.mix_backends).await?;
        if parts.len() > 1 && !options.keep_first {
            require_agreement(&parts).await?;
        }
    }
    let mut merged = Vec::new();
    for (name, parts) in runs {
        let mut lost = BTreeSet::new();
        for (source, run) in &parts {
            // Audio first, so that no stored take points to a clip that is yet to come.
            let (clips, from, to) = (source.clips(run).await?, source.audio_store(), target.audio_store());
            lost.extend(blocking(move || to.copy_from(&from, clips)).await?);
            target.copy_run(source, run).await?;
        }
        lost.retain(|clip| target.audio_store().read(clip).is_none());
        merged.push(summarise(target, name, lost.len()).await?);
    }
    Ok(merged)
}

/// An older release's shard records its service's query only if it has been resumed. The others take that, as they would then.
fn share_queries(mut runs: Vec<&mut Run>) {
    let mut shared = runs[0].settings.clone();
    for run in &runs {
        adopt_queries(&mut shared, &run.settings);
    }
    for run in &mut runs {
        adopt_queries(&mut run.settings, &shared);
    }
}

async fn require_alike(parts: &[&Part<'_>], mix_backends: bool) -> Result<()> {
    let (first, (mut backends, mut recordings)) = (parts[0], (BTreeSet::new(), HashMap::new()));
    for (database, run) in parts {
        let refuse = |cause: Message| {
            let (path, other) = (database.path().display(), first.0.path().display());
            Err(Error::Conflict(message!(
                "the run {:?} in {path} cannot be merged with that in {other}: {cause}",
                run.name
            )))
        };
        let differences: Vec<_> =
            run.settings.differences_from(&first.1.settings).iter().map(ToString::to_string).collect();
        if run.is_simulated() != first.1.is_simulated() {
            return refuse("one is simulated and the other is real".into());
        } else if !differences.is_empty() {
            return refuse(message!("its settings differ\n  {}", differences.join("\n  ")));
        } else if (&run.corpus.sha256, &run.corpus.layout) != (&first.1.corpus.sha256, &first.1.corpus.layout) {
            return refuse("its corpus file, or the columns read from it, differ".into());
        }
        for (id, sha256) in database.recordings(run).await? {
            if recordings.insert(id.clone(), sha256.clone()).is_some_and(|earlier| earlier != sha256) {
                return refuse(message!("the recording of {id:?} differs"));
            }
        }
        backends.extend(database.backends(run).await?);
        if let Some(cause) =
            backends.first().and_then(|first| backend::conflict(&backends, first)).filter(|_| !mix_backends)
        {
            return refuse(message!("it {cause}; pass {MergeMixBackends} to allow that"));
        }
    }
    Ok(())
}

/// Refuses a take that has two transcripts. Only hashes are held, since a run may have millions.
async fn require_agreement(parts: &[&Part<'_>]) -> Result<()> {
    let (hasher, mut seen) = (RandomState::new(), HashMap::new());
    for (index, (database, run)) in parts.iter().enumerate() {
        let visit = |state| {
            let TakeState::Done(pair) = state else { return Ok(()) };
            let take = (pair.position, hasher.hash_one((&pair.text_column, &pair.voice, &pair.condition)));
            let heard = hasher.hash_one(&pair.asr_text);
            match *seen.entry(take).or_insert((heard, index)) {
                (earlier, first) if earlier != heard => Err(Error::Conflict(message!(
                    "the run {:?} has another transcript of the row {:?} in {} than in {}; \
                     leave one of them out, or pass {MergeKeepFirst}",
                    run.name,
                    pair.id,
                    database.path().display(),
                    parts[first].0.path().display()
                ))),
                _ => Ok(()),
            }
        };
        database.each_take(run, visit).await?;
    }
    Ok(())
}

async fn summarise(database: &Database, name: String, lost_audio: usize) -> Result<Merged> {
    const ROWS_NAMED: usize = 5;
    let run = database.run(Some(&name)).await?;
    let (counts, shard_count) = (database.counts(&run).await?, run.shard_count());
    let (mut rows, mut shards) = (Vec::new(), BTreeSet::new());
    let visit = |state| {
        if let TakeState::Pending(pair) = state {
            shards.extend(shard_count.map(|count| ((pair.position - 1) % count, count)));
            if rows.len() < ROWS_NAMED && rows.last() != Some(&pair.id) {
                rows.push(pair.id);
            }
        }
        Ok(())
    };
    database.each_take(&run, visit).await?;
    let shards = shards.into_iter().map(|(index, count)| format!("{index}/{count}")).collect();
    Ok(Merged {
        run: name,
        takes: counts.takes,
        failed: counts.failed,
        pending: counts.pending,
        pending_rows: rows,
        pending_shards: shards,
        lost_audio,
    })
}
