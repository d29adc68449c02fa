//! A run on this machine alone: the plan feeds the pool, and the pool feeds the writer.

use std::sync::{Arc, Mutex};

use super::execute::pool::{Order, Pool};
use super::plan::context::Planned;
use super::writer::Writer;
use crate::run::Status;
use crate::util::error::Result;
use crate::util::threads::lock;

/// Works until the plan is done, or until `stop` and then the work in hand.
pub async fn work(
    planned: &Arc<Planned>,
    backend: String,
    jobs: usize,
    writer: &mut Writer<'_>,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let pool = Pool::start(Arc::clone(&planned.stages), backend, jobs, orders(Arc::clone(planned)))?;
    let mut stop = std::pin::pin!(stop);
    loop {
        let finished = tokio::select! {
            biased;
            () = &mut stop, if !writer.is_halted() => {
                writer.halt(Status::Interrupted);
                Vec::new()
            }
            finished = pool.collect() => match finished {
                Some(finished) => finished,
                None => return Ok(()),
            },
        };
        let mut made = Vec::new();
        for (key, attempt) in finished {
            match attempt {
                Ok(outcome) => made.push((key, outcome)),
                Err(fatal) => writer.halt(Status::Stopped(fatal.to_string())),
            }
        }
        if !writer.save(made).await {
            return Ok(());
        } else if writer.is_halted() {
            pool.stop();
        }
    }
}

fn orders(planned: Arc<Planned>) -> impl Fn() -> Option<Order> {
    let handed_out = Mutex::new(0);
    move || {
        let mut count = lock(&handed_out);
        let takes = planned.plan.tasks_from(*count).next()?;
        *count += takes.len();
        drop(count);
        let (task, source) = planned.task(takes);
        Some(Order { task, source, keeper: planned.shelf.clone() })
    }
}
