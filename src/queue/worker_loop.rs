//! A connected worker: looks for runs, takes or refuses each, and works a shift on those it takes.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::engines::Engines;
use super::leases::Hand;
use super::messages::{Envelope, Offer, PROTOCOL, Reply};
use super::run_queues::{Board, Outbox};
use super::server::{Answer, Outage, Server, promptly};
use super::session::Shift;
use crate::pipeline::execute::pool::Pool;
use crate::pipeline::execute::stages::Stages;
use crate::run::Status;
use crate::store::audio::Recent;
use crate::util::error::{Error, Result};
use crate::util::threads::blocking;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

pub struct Duty {
    server: Server,
    engines: Arc<Engines>,
    /// By board.
    verdicts: HashMap<String, Verdict>,
    jobs: usize,
    lease: Duration,
}

/// What a worker made of an offer: nothing is ready if it refused.
struct Verdict {
    offer: Option<Offer>,
    ready: Option<Ready>,
}

#[derive(Clone)]
struct Ready {
    stages: Arc<Stages>,
    backend: String,
    /// For this run alone: what lies behind a voice may have changed before the next.
    recent: Arc<Recent>,
}

impl Duty {
    pub fn new(server: Server, engines: Engines, jobs: usize, lease: Duration) -> Self {
        Self { server, engines: Arc::new(engines), verdicts: HashMap::new(), jobs, lease }
    }

    pub async fn serve(
        mut self,
        idle_exit: Option<Duration>,
        mut stop: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<Status> {
        let (mut outage, mut busy) = (Outage::default(), Instant::now());
        loop {
            let answer = promptly(self.open_offers()).await;
            let offers = match outage.bear(&self.server, answer).await {
                Ok(offers) => offers,
                Err(error) => return Ok(Status::Stopped(error.to_string())),
            };
            let mut refused = false;
            for (board, offer) in offers.iter().flatten() {
                let Some((ready, offer)) = self.judge(board, offer.as_ref()).await?.zip(offer.as_ref()) else {
                    refused = true;
                    continue;
                };
                match self.shift(board, offer, ready, stop.as_mut()).await? {
                    Status::Finished => busy = Instant::now(),
                    ended => return Ok(ended),
                }
            }
            if offers.is_some() && idle_exit.is_some_and(|limit| busy.elapsed() >= limit) {
                let unfit = || Error::Conflict("all the work that is left is work that this worker refuses".into());
                return if refused { Err(unfit()) } else { Ok(Status::Finished) };
            }
            tokio::select! {
                biased;
                () = &mut stop => return Ok(Status::Interrupted),
                () = tokio::time::sleep(BETWEEN_LOOKS) => {}
            }
        }
    }

    /// The boards with tasks waiting. An offer is `None` if it is in another version's words.
    async fn open_offers(&mut self) -> Answer<Vec<(Board, Option<Offer>)>> {
        let (boards, mut open) = (Board::all(&self.server).await?, Vec::new());
        self.verdicts.retain(|name, _| boards.iter().any(|board| board.name == *name));
        for board in boards {
            if let Some(offer) = board.open_offer().await? {
                open.push((board, offer.open().ok().filter(|offer: &Offer| offer.protocol == PROTOCOL)));
            }
        }
        Ok(open)
    }

    /// Loads what a run needs, or refuses it. Either is done once for an offer.
    async fn judge(&mut self, board: &Board, offer: Option<&Offer>) -> Result<Option<Ready>> {
        if let Some(verdict) = self.verdicts.get(&board.name).filter(|verdict| verdict.offer.as_ref() == offer) {
            return Ok(verdict.ready.clone());
        }
        let earlier = self.verdicts.remove(&board.name).and_then(|verdict| verdict.ready);
        let recent = earlier.map(|ready| ready.recent).unwrap_or_default();
        let (engines, wanted, jobs) = (Arc::clone(&self.engines), offer.cloned(), self.jobs);
        let run = offer.map_or("a run".into(), |offer| format!("the run {:?}", offer.run));
        let ready = match blocking(move || prepare(&engines, wanted.as_ref(), recent, jobs)).await {
            Ok(Ok(ready)) => Some(ready),
            Ok(Err(reason)) => {
                let notice = format!("{} refuses {run}: {reason}", name());
                tracing::warn!("{notice}");
                tell(board, notice).await;
                None
            }
            Err(error) => {
                tell(board, format!("{} cannot start on {run}: {error}", name())).await;
                return Err(error);
            }
        };
        self.verdicts.insert(board.name.clone(), Verdict { offer: offer.cloned(), ready: ready.clone() });
        Ok(ready)
    }

    async fn shift(
        &self,
        board: &Board,
        offer: &Offer,
        Ready { stages, backend, recent }: Ready,
        stop: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<Status> {
        tracing::info!("run {:?}: {} at a time, recognising on {backend}", offer.run, self.jobs);
        let hand = Hand::new(stages.build(&backend), recent, offer.keep_audio);
        let (orders, waiting) = async_channel::unbounded();
        let pool = Pool::start(stages, backend.clone(), self.jobs, move || waiting.recv_blocking().ok())?;
        let shift = Shift { board, offer, backend: &backend, lease: self.lease, pool, orders, hand };
        let (status, takes) = shift.work(stop).await;
        tracing::info!("run {:?}: made {takes}", offer.run);
        if let Status::Stopped(reason) = &status {
            tell(board, format!("{} has stopped: {reason}", name())).await;
        }
        Ok(status)
    }
}

/// The inner error is a reason to refuse this run. The outer one stops the worker.
fn prepare(
    engines: &Engines,
    offer: Option<&Offer>,
    recent: Arc<Recent>,
    jobs: usize,
) -> Result<Result<Ready, String>> {
    let Some(offer) = offer else { return Ok(Err("its coordinator is another version of mishear".into())) };
    let stages = match engines.fit(offer) {
        Ok(stages) => stages,
        Err(reason) => return Ok(Err(reason.to_string())),
    };
    let backend = stages.load(&offer.voices, &*recent, jobs)?;
    Ok(match &offer.backend {
        Some(settled) if *settled != backend => Err(format!(
            "it has takes made on {settled}, and {backend} may transcribe differently; choose the same with --device, or give the run --mix-backends"
        )),
        _ => Ok(Ready { stages: Arc::new(stages), backend, recent }),
    })
}

/// Has the coordinator print a notice, if the queue will take it.
async fn tell(board: &Board, notice: String) {
    let replies = Envelope::seal(&Reply::Notice(notice)).into_iter().collect();
    let _ = promptly(board.hand_in(&Outbox { replies, ..Outbox::default() })).await;
}

fn name() -> String {
    format!("the worker {} on {}", std::process::id(), whoami::hostname().unwrap_or_else(|_| "a machine".into()))
}
