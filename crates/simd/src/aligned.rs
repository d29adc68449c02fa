//! Memory that starts on a cache line, so that no vector straddles two.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

#[derive(Default)]
pub struct Aligned<T> {
    values: Vec<T>,
    first: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn zeros(length: usize) -> Self {
        let mut values = vec![T::default(); length + LINE / size_of::<T>()];
        let first = values.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        values.truncate(first + length);
        Self { values, first }
    }

    /// This many values, which are zeros or whatever was left there.
    pub fn at_least(&mut self, length: usize) -> &mut [T] {
        if self.len() < length {
            *self = Self::zeros(length);
        }
        &mut self[..length]
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values[self.first..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.first..]
    }
}
