//! A run on this machine alone: the plan feeds the pool, and the pool feeds the writer.

use std::sync::{Arc, Mutex};

use mishear_base::Message;
use mishear_base::error::Result;
use mishear_base::threads::lock;

use super::execute::jobs::Jobs;
use super::execute::pool::{Pool, WorkItem};
use super::plan::context::RunContext;
use super::writer::Writer;
use crate::run::Status;

/// Works until the plan is done, or until `stop` and then the work in hand.
pub async fn work(
    context: &Arc<RunContext>,
    backend: String,
    jobs: Jobs,
    writer: &mut Writer<'_>,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let pool = Pool::start(Arc::clone(&context.stages), backend, jobs, work_items(Arc::clone(context)))?;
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
                Err(fatal) => writer.halt(Status::Stopped(Message::of(fatal))),
            }
        }
        if !writer.save(made).await {
            return Ok(());
        } else if writer.is_halted() {
            pool.stop();
        }
    }
}

fn work_items(context: Arc<RunContext>) -> impl Fn() -> Option<WorkItem> {
    let handed_out = Mutex::new(0);
    move || {
        let mut count = lock(&handed_out);
        let takes = context.plan.tasks_from(*count).next()?;
        *count += takes.len();
        drop(count);
        let (task, source) = context.task(takes);
        Some(WorkItem { task, source, cache: context.audio_store.clone() })
    }
}
