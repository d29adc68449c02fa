//! Keeps two threads from making the same speech at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::util::threads::lock;

/// The recipes that some thread is working on.
#[derive(Default)]
pub struct Claims {
    held: Mutex<HashSet<String>>,
    released: Condvar,
}

impl Claims {
    /// Waits until no other thread holds `recipe`, and holds it until the result is dropped.
    pub fn claim<'a>(&'a self, recipe: &'a str) -> Claim<'a> {
        let free = self.released.wait_while(lock(&self.held), |held| held.contains(recipe));
        free.unwrap_or_else(PoisonError::into_inner).insert(recipe.to_owned());
        Claim { claims: self, recipe }
    }
}

pub struct Claim<'a> {
    claims: &'a Claims,
    recipe: &'a str,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.claims.held).remove(self.recipe);
        self.claims.released.notify_all();
    }
}
