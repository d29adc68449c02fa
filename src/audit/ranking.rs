//! The few greatest of a stream.

/// Of equal items, the earlier ranks higher.
pub struct Ranking<T> {
    room: usize,
    items: Vec<(f64, T)>,
}

impl<T> Ranking<T> {
    pub fn new(room: usize) -> Self {
        Self { room, items: Vec::new() }
    }

    pub fn offer(&mut self, weight: f64, item: T) {
        let place = self.items.partition_point(|(other, _)| *other >= weight);
        if place < self.room {
            self.items.insert(place, (weight, item));
            self.items.truncate(self.room);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter().map(|(_, item)| item)
    }
}
