//! One operation's parts on several threads. Each sum is taken by one thread, so no result depends on their number.

use std::ffi::c_int;
use std::ops::Range;

use mishear_base::threads::granted_cores;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::matrices::Scratch;

/// With fewer products than this, waking a thread costs more than it saves.
const MUCH_WORK: usize = 1 << 20;

/// For ggml's own loops, which do only light work where the kernels are on.
pub fn ggml_threads() -> c_int {
    if crate::has_fast_kernels() { 1 } else { granted_cores() as c_int }
}

#[derive(Default)]
pub struct Threads {
    /// All but the caller's.
    pool: Option<ThreadPool>,
    scratch: Vec<Scratch>,
}

impl Threads {
    /// Cuts `0..count` into a range for each thread that so much work is worth.
    pub fn shares(count: usize, work: usize) -> Vec<Range<usize>> {
        let each = count.div_ceil(if work < MUCH_WORK { 1 } else { granted_cores() }).max(1);
        (0..count).step_by(each).map(|first| first..count.min(first + each)).collect()
    }

    /// Gives the results in the order of the parts.
    pub fn map<'a, Part: Send, Done: Send>(
        &'a mut self,
        parts: Vec<Part>,
        work: impl Fn(Part, &'a mut Scratch) -> Done + Sync,
    ) -> Vec<Done> {
        if self.scratch.len() < parts.len() {
            self.scratch.resize_with(parts.len(), Scratch::default);
            let others = parts.len() - 1;
            self.pool = (others > 0).then(|| ThreadPoolBuilder::new().num_threads(others).build().ok()).flatten();
        }
        let (is_alone, mut done) = (parts.len() == 1, Vec::from_iter(parts.iter().map(|_| None)));
        let mut parts = parts.into_iter().zip(&mut self.scratch).zip(&mut done);
        let work = &|((part, scratch), done): ((_, _), &mut _)| *done = Some(work(part, scratch));
        match &self.pool {
            Some(pool) if !is_alone => pool.in_place_scope(|scope| {
                let own = parts.next();
                parts.for_each(|part| scope.spawn(move |_| work(part)));
                own.map(work);
            }),
            _ => parts.for_each(work),
        }
        done.into_iter().flatten().collect()
    }
}
