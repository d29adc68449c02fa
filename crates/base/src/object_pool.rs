//! Costly objects that threads use in turn, such as a model's states.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

use super::error::Result;
use super::threads::lock;

/// The object that has been idle longest is used next, so that those of several GPUs share the work.
pub struct ObjectPool<T> {
    idle: Mutex<VecDeque<T>>,
    returned: Condvar,
}

impl<T> ObjectPool<T> {
    pub fn new(objects: Vec<T>) -> Self {
        Self { idle: Mutex::new(objects.into()), returned: Condvar::new() }
    }

    /// Waits for an idle object. The pool must have one or more.
    pub fn with_idle<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut idle = lock(&self.idle);
        let object = loop {
            match idle.pop_front() {
                Some(object) => break object,
                None => idle = self.returned.wait(idle).unwrap_or_else(PoisonError::into_inner),
            }
        };
        drop(idle);
        self.lend(object, work)
    }

    /// Adds an object to the pool if none is idle.
    pub fn with_idle_or_new<R>(
        &self,
        make: impl FnOnce() -> Result<T>,
        work: impl FnOnce(&mut T) -> Result<R>,
    ) -> Result<R> {
        let idle = lock(&self.idle).pop_front();
        self.lend(idle.map_or_else(make, Ok)?, work)
    }

    /// Even a panic gives the object back, or other threads could wait for ever.
    fn lend<R>(&self, mut object: T, work: impl FnOnce(&mut T) -> R) -> R {
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut object)));
        lock(&self.idle).push_back(object);
        self.returned.notify_one();
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::threads::try_map;

    #[test]
    fn objects_take_turns_and_outlive_a_panic() {
        let pool = ObjectPool::new(vec!['a', 'b']);
        assert!(catch_unwind(|| pool.with_idle(|_| panic!("on purpose"))).is_err());
        assert_eq!([(); 3].map(|()| pool.with_idle(|object| *object)), ['b', 'a', 'b']);
    }

    #[test]
    fn more_threads_than_objects_wait() {
        let pool = ObjectPool::new(vec![0]);
        try_map(&[(); 200], 8, |()| Ok(pool.with_idle(|uses| std::mem::replace(uses, *uses + 1)))).unwrap();
        assert_eq!(pool.with_idle(|uses| *uses), 200);
    }
}
