//! Gathers the calls of many threads into batches, for a few workers.

use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use mishear_base::threads::lock;

pub struct Batcher<Kind, In, Out> {
    /// From the oldest. It is `None` once closed.
    waiting: Mutex<Option<Vec<Call<Kind, In, Out>>>>,
    changed: Condvar,
    /// How long a call waits for its batch to fill.
    patience: Duration,
}

struct Call<Kind, In, Out> {
    kind: Kind,
    /// How many of this kind fill a batch.
    places: usize,
    input: In,
    reply: mpsc::Sender<Out>,
    due: Instant,
}

impl<Kind: Copy + PartialEq, In, Out> Batcher<Kind, In, Out> {
    pub fn new(patience: Duration) -> Self {
        Self { waiting: Mutex::new(Some(Vec::new())), changed: Condvar::new(), patience }
    }

    /// Waits for the result. There is none if it has been closed.
    pub fn call(&self, kind: Kind, places: usize, input: In) -> Option<Out> {
        let (reply, result) = mpsc::channel();
        lock(&self.waiting).as_mut()?.push(Call { kind, places, input, reply, due: Instant::now() + self.patience });
        self.changed.notify_all();
        result.recv().ok()
    }

    /// Does one batch after another, until it is closed.
    pub fn work(&self, mut work: impl FnMut(Kind, Vec<In>) -> Vec<Out>) {
        while let Some(calls) = self.next() {
            let kind = calls[0].kind;
            let (inputs, replies): (_, Vec<_>) = calls.into_iter().map(|call| (call.input, call.reply)).unzip();
            work(kind, inputs).into_iter().zip(replies).for_each(|(result, reply)| drop(reply.send(result)));
        }
    }

    pub fn close(&self) {
        *lock(&self.waiting) = None;
        self.changed.notify_all();
    }

    /// The batch of the oldest call that is due, or that has enough of its kind.
    fn next(&self) -> Option<Vec<Call<Kind, In, Out>>> {
        let mut waiting = lock(&self.waiting);
        loop {
            let (calls, now) = (waiting.as_mut()?, Instant::now());
            let alike = |kind| calls.iter().filter(|call| call.kind == kind).count();
            if let Some(&Call { kind, places, .. }) =
                calls.iter().find(|call| call.due <= now || alike(call.kind) >= call.places)
            {
                return Some(calls.extract_if(.., |call| call.kind == kind).take(places).collect());
            }
            let longest = calls.first().map_or(Duration::from_secs(60), |oldest| oldest.due - now);
            waiting = self.changed.wait_timeout(waiting, longest).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

#[cfg(test)]
mod tests {
    use mishear_base::threads::try_map;

    use super::*;

    /// Each number's result is the sum of its batch. Odd and even ones are two kinds.
    fn sums(patience: Duration, numbers: &[u32]) -> Vec<Option<u32>> {
        let batcher = Batcher::new(patience);
        std::thread::scope(|scope| {
            scope.spawn(|| batcher.work(|_, numbers: Vec<u32>| vec![numbers.iter().sum(); numbers.len()]));
            let sums = try_map(numbers, numbers.len(), |&number| Ok(batcher.call(number % 2, 3, number)));
            batcher.close();
            assert_eq!(batcher.call(0, 1, 0), None);
            sums.unwrap()
        })
    }

    #[test]
    fn calls_of_a_kind_go_together_and_a_lone_one_is_not_kept_waiting() {
        assert_eq!(sums(Duration::from_secs(3600), &[1, 2, 3, 4, 5, 6]), [9, 12, 9, 12, 9, 12].map(Some));
        assert_eq!(sums(Duration::from_millis(1), &[1, 2]), [1, 2].map(Some));
    }
}
