//! Checking a database with its audio, and removing what is no longer wanted from it.

use std::collections::HashSet;

use mishear_base::error::Result;
use mishear_base::threads::blocking;
use rayon::prelude::*;
use rusqlite::Connection;

use super::database::Database;
use super::runs::Run;
use super::sql::Queries;

/// Each run's key with each clip that it uses.
macro_rules! with_uses {
    ($query:literal) => {
        concat!(
            "WITH uses AS (SELECT run, audio_sha256 AS sha256 FROM takes JOIN utterances u ON u.key = utterance
                 WHERE audio_sha256 NOT NULL UNION ALL SELECT run, sha256 FROM speech) ",
            $query
        )
    };
}

/// What [`Database::verify`] found.
pub struct Health {
    /// SQLite's own complaints.
    pub damage: Vec<String>,
    pub clips: usize,
    /// Takes' audio that is missing, or is not what its name says.
    pub bad_clips: Vec<std::path::PathBuf>,
}

impl Database {
    /// Reads every page, and every take's audio.
    pub(crate) async fn verify(&self) -> Result<Health> {
        let list = |query: &'static str| self.query(move |connection| connection.column::<String>(query, []));
        // The check itself fails on some kinds of damage.
        let complaints = list("SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'").await;
        let mut damage = complaints.unwrap_or_else(|cause| vec![cause.to_string()]);
        if damage.is_empty() {
            damage =
                list("SELECT DISTINCT 'rows of ' || \"table\" || ' belong to nothing' FROM pragma_foreign_key_check")
                    .await?;
        }
        if !damage.is_empty() {
            return Ok(Health { damage, clips: 0, bad_clips: Vec::new() });
        }
        let (clips, audio_store) =
            (list("SELECT DISTINCT audio_sha256 FROM takes WHERE audio_sha256 NOT NULL").await?, self.audio_store());
        blocking(move || {
            let bad_clips = clips
                .par_iter()
                .filter(|clip| audio_store.read(clip).is_none())
                .map(|clip| audio_store.clip_path(clip))
                .collect();
            Ok(Health { damage, clips: clips.len(), bad_clips })
        })
        .await
    }

    /// The hashes of all the audio that the run uses.
    pub(crate) async fn clips(&self, run: &Run) -> Result<Vec<String>> {
        let query = with_uses!("SELECT DISTINCT sha256 FROM uses WHERE run = ?");
        self.texts_of(run, query).await
    }

    /// The hashes of the audio that no other run uses.
    pub(crate) async fn own_clips(&self, run: &Run) -> Result<Vec<String>> {
        let query = with_uses!("SELECT sha256 FROM uses WHERE run = ?1 EXCEPT SELECT sha256 FROM uses WHERE run != ?1");
        self.texts_of(run, query).await
    }

    /// Deletes the drafts that killed processes left among the audio, unless another process may be writing one.
    pub(crate) async fn remove_drafts(&self) -> Result<()> {
        let (Ok(_lock), audio_store) = (Self::lock_all(&self.path), self.audio_store()) else { return Ok(()) };
        blocking(move || {
            audio_store.remove_drafts();
            Ok(())
        })
        .await
    }

    /// Lets go of the run's speech that is not `needed`, and deletes what nothing uses then. While another
    /// run is going, that waits for the next time.
    pub(crate) async fn release_speech(&self, run: &Run, needed: HashSet<String>) -> Result<()> {
        let (Ok(_lock), audio_store) = (Self::lock_all(&self.path), self.audio_store()) else { return Ok(()) };
        let key = run.key;
        let release = move |connection: &Connection| {
            let mut released: Vec<String> = connection.column("SELECT sha256 FROM speech WHERE run = ?", [key])?;
            released.retain(|clip| !needed.contains(clip));
            let released = serde_json::json!(released).to_string();
            let delete = "DELETE FROM speech WHERE run = ? AND sha256 IN (SELECT value FROM json_each(?))";
            connection.execute(delete, (key, &released))?;
            connection.column(with_uses!("SELECT value FROM json_each(?) EXCEPT SELECT sha256 FROM uses"), [released])
        };
        let unused: Vec<String> = self.write(release).await?;
        blocking(move || audio_store.remove(&unused).map(drop)).await
    }
}
