//! A worker's time on one run: tasks go from the board to the pool, and takes go back.

use std::pin::Pin;
use std::time::{Duration, Instant};

use async_channel::Sender;

use super::leases::Hand;
use super::messages::Offer;
use super::refusal::is_missing;
use super::run_queues::{Board, Outbox};
use super::server::{Answer, Outage, briefly, promptly};
use crate::pipeline::execute::pool::{Finished, Order, Pool};
use crate::run::Status;

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// How often the offer is read again, and how long an empty hand waits for a task.
const A_WHILE: Duration = Duration::from_secs(1);
/// Beyond a task for each thread, a worker holds as many as it finishes in this time.
const AHEAD: Duration = Duration::from_millis(250);
const MOST_AHEAD: usize = 128;

pub struct Shift<'a> {
    pub board: &'a Board,
    pub offer: &'a Offer,
    pub backend: &'a str,
    pub lease: Duration,
    pub pool: Pool,
    pub orders: Sender<Order>,
    pub hand: Hand,
}

/// When each recurring thing was last done.
struct Timing {
    extended: Instant,
    offer_read: Instant,
    busy: Instant,
    paced: Instant,
    /// The tasks finished since `paced`, and in the span before it.
    finished: (usize, usize),
}

impl Shift<'_> {
    /// Works until the board has nothing more for it, which is [`Status::Finished`], or it must stop.
    /// Returns that with the number of takes that it made.
    pub async fn work(mut self, mut stop: Pin<&mut impl Future<Output = ()>>) -> (Status, usize) {
        let (now, mut outage, mut end) = (Instant::now(), Outage::default(), None);
        let mut timing = Timing { extended: now, offer_read: now, busy: now, paced: now, finished: (0, 0) };
        loop {
            let answer = match promptly(self.exchange(&mut timing)).await {
                Err(cause) if is_missing(&cause) => Ok(Some(Status::Finished)),
                answer => answer,
            };
            match outage.bear(&self.board.server, answer).await {
                Ok(reason) => end = end.or(reason.flatten()),
                Err(error) => end = end.or(Some(Status::Stopped(error.to_string()))),
            }
            if end.is_some() {
                self.pool.stop();
                self.orders.close();
            }
            tokio::select! {
                biased;
                () = &mut stop, if end.is_none() => end = Some(Status::Interrupted),
                finished = self.pool.collect() => match finished {
                    Some(finished) => timing.finished.0 += self.sort(finished, &mut end),
                    None => break,
                },
                () = tokio::time::sleep(BETWEEN_LOOKS) => {}
            }
        }
        // If this fails, the leases run out.
        self.hand.give_all_back();
        let _ = briefly(self.board.hand_in(&self.hand.outbox)).await;
        (end.unwrap_or_else(|| Status::Stopped("a worker thread ended early".into())), self.hand.takes)
    }

    /// Returns how many tasks these takes complete.
    fn sort(&mut self, finished: Vec<Finished>, end: &mut Option<Status>) -> usize {
        let mut tasks = 0;
        for (key, attempt) in finished {
            match attempt {
                Ok(outcome) => tasks += usize::from(self.hand.finish((key, outcome))),
                Err(fatal) if end.is_none() => {
                    self.hand.blame(key, fatal.to_string());
                    *end = Some(Status::Stopped(fatal.to_string()));
                    self.orders.close();
                }
                Err(_) => {}
            }
        }
        tasks
    }

    /// Hands in, extends leases and takes more. Returns a reason to leave, if there is one.
    async fn exchange(&mut self, timing: &mut Timing) -> Answer<Option<Status>> {
        self.board.hand_in(&self.hand.outbox).await?;
        self.hand.outbox = Outbox::default();
        if timing.extended.elapsed() >= self.lease / 3 {
            self.board.extend_leases(&self.hand.ids(), self.lease).await?;
            timing.extended = Instant::now();
        }
        if self.orders.is_closed() {
            return Ok(None);
        }
        if timing.offer_read.elapsed() >= A_WHILE {
            let offer = self.board.offer().await?;
            if offer.is_some_and(|offer| !offer.open().is_ok_and(|offer| self.still_suits(&offer))) {
                return Ok(Some(Status::Finished));
            }
            timing.offer_read = Instant::now();
        }
        if timing.paced.elapsed() >= AHEAD {
            (timing.finished, timing.paced) = ((0, timing.finished.0), Instant::now());
        }

        let mut orders = Vec::from_iter(self.hand.release_suspect());
        let room = self.hand.room(self.pool.threads + timing.finished.0.max(timing.finished.1).min(MOST_AHEAD));
        let letters = if room > 0 { self.board.lease_tasks(self.lease, room).await? } else { Vec::new() };
        if !letters.is_empty() || !self.hand.is_empty() {
            timing.busy = Instant::now();
        }
        for letter in letters {
            match self.hand.take(letter) {
                Ok(order) => orders.extend(order),
                Err(cause) => return Ok(Some(Status::Stopped(format!("a task cannot be read: {cause}")))),
            }
        }
        orders.into_iter().for_each(|order| drop(self.orders.try_send(order)));
        Ok((timing.busy.elapsed() >= A_WHILE).then_some(Status::Finished))
    }

    fn still_suits(&self, offer: &Offer) -> bool {
        offer.voices.is_subset(&self.offer.voices)
            && offer.backend.as_ref().is_none_or(|backend| backend == self.backend)
    }
}
