//! Streaming a run's takes.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use mishear_base::error::Result;
use mishear_text::score::Thresholds;

use crate::run::Take;
use crate::store::{Database, Filter, Matcher, TakeState};

/// A run's takes, in corpus order. It is a [`Stream`], and holds one of the database's connections until it is dropped.
#[must_use]
pub struct Takes<'a>(BoxStream<'a, Result<Take>>);

impl Takes<'_> {
    /// The next take, or `None` after the last.
    pub async fn try_next(&mut self) -> Result<Option<Take>> {
        self.0.try_next().await
    }
}

impl Stream for Takes<'_> {
    type Item = Result<Take>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next_unpin(context)
    }
}

impl Database {
    /// Streams the takes of a run that pass `filter`, with their stored scores. Failed and unfinished
    /// takes are among them, unless the filter tests a score or a flag.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&folder)?;
    /// # let database = mishear::Database::open("mishear.db").await?;
    /// # let pairs = [("前面是飲料店", "前面是飲料電"), ("右邊是銀行", "右邊是銀行")];
    /// # database.import_pairs(mishear::Pairs::from_texts("shops", pairs)?, &Default::default()).await?;
    /// let mut takes = database.takes("shops", &mishear::Filter::default()).await?;
    /// let mut heard = Vec::new();
    /// while let Some(take) = takes.try_next().await? {
    ///     heard.extend(take.asr_text);
    /// }
    /// assert_eq!(heard, ["前面是飲料電", "右邊是銀行"]);
    /// # Ok(()) }
    /// ```
    pub async fn takes(&self, run: &str, filter: &Filter) -> Result<Takes<'_>> {
        let run = self.run(Some(run)).await?;
        let matcher = Matcher::new(filter, &run, false)?;
        let passes = move |state: &TakeState| match state {
            _ if !matcher.covers(state.pair()) => false,
            TakeState::Done(pair) => matcher.accepts(pair, pair.score, Thresholds::default()),
            _ => !matcher.needs_a_result(),
        };
        let batches = self.batches(&run).map_ok(move |mut batch| {
            batch.retain(&passes);
            stream::iter(Vec::from_iter(batch.into_iter().map(|state| state.into_take(&run))))
        });
        Ok(Takes(batches.try_flatten().boxed()))
    }
}
