//! The last words on a run that was made all at once.

use anyhow::Result;
use mishear::report::rate;
use mishear::{Database, Filter, RunSummary};

use super::exit::Exit;

const FAILURES_SHOWN: u64 = 20;

/// `done` says what was done to each take.
pub async fn report(database: &Database, run: &RunSummary, done: &str) -> Result<Exit> {
    let &RunSummary { ref name, takes, failed, score, .. } = run;
    let (mut stored, mut shown) = (database.takes(name, &Filter::default()).await?, 0);
    while shown < failed.min(FAILURES_SHOWN)
        && let Some(take) = stored.try_next().await?
    {
        if let Some(failure) = take.failure {
            tracing::warn!("row {:?} is not {done}: {}", take.id, failure.reason);
            shown += 1;
        }
    }
    let rest = if failed > FAILURES_SHOWN { " (`mishear audit --json` lists them all)" } else { "" };
    tracing::info!(
        "run {name:?}: {takes} {done}, {failed} not{rest}; corpus {} {}",
        run.settings.norm.unit().rate(),
        rate(score.cer())
    );
    Ok(if failed == 0 { Exit::Done } else { Exit::SomeFailed })
}
