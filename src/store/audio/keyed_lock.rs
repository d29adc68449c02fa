//! Keeps two threads from making the same speech at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::util::threads::lock;

/// The keys that some thread is working on.
#[derive(Default)]
pub struct KeyedLock {
    held: Mutex<HashSet<String>>,
    released: Condvar,
}

impl KeyedLock {
    /// Waits until no other thread holds `cache_key`, and holds it until the result is dropped.
    pub fn lock<'a>(&'a self, cache_key: &'a str) -> KeyGuard<'a> {
        let free = self.released.wait_while(lock(&self.held), |held| held.contains(cache_key));
        free.unwrap_or_else(PoisonError::into_inner).insert(cache_key.to_owned());
        KeyGuard { making: self, cache_key }
    }
}

pub struct KeyGuard<'a> {
    making: &'a KeyedLock,
    cache_key: &'a str,
}

impl Drop for KeyGuard<'_> {
    fn drop(&mut self) {
        lock(&self.making.held).remove(self.cache_key);
        self.making.released.notify_all();
    }
}
