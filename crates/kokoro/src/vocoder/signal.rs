//! Values over time, one frame after another, with each frame's channels side by side.

pub struct Signal {
    pub data: Vec<f32>,
    pub channels: usize,
}

impl Signal {
    /// From ONNX's layout, which has one channel after another.
    pub fn from_channels(data: &[f32], channels: usize) -> Self {
        Self { data: transpose(data, channels), channels }
    }

    pub fn to_channels(&self) -> Vec<f32> {
        transpose(&self.data, self.frames())
    }

    pub fn frames(&self) -> usize {
        self.data.len() / self.channels
    }

    pub fn add(&mut self, other: &Self) {
        self.data.iter_mut().zip(&other.data).for_each(|(value, other)| *value += other);
    }

    pub fn moments(&self) -> Moments {
        let mut moments = Moments::new(self.channels);
        for frames in self.data.chunks(64 * self.channels) {
            let [sums, squares] = &mut moments.memory;
            for frame in frames.chunks_exact(self.channels) {
                sums.iter_mut().zip(frame).for_each(|(sum, value)| *sum += value);
                squares.iter_mut().zip(frame).for_each(|(sum, value)| *sum += value * value);
            }
            moments.settle();
        }
        moments
    }
}

fn transpose(data: &[f32], rows: usize) -> Vec<f32> {
    let columns = data.len() / rows;
    (0..columns).flat_map(|column| (0..rows).map(move |row| data[row * columns + column])).collect()
}

/// Each channel's sum and sum of squares.
#[derive(Clone)]
pub struct Moments {
    /// Over a few frames only: single precision would lose a long sum.
    pub memory: [Vec<f32>; 2],
    totals: [Vec<f64>; 2],
}

impl Moments {
    pub fn new(channels: usize) -> Self {
        Self { memory: [0, 1].map(|_| vec![0.0; channels]), totals: [0, 1].map(|_| vec![0.0; channels]) }
    }

    /// Moves the recent sums into the totals.
    pub fn settle(&mut self) {
        for (totals, memory) in self.totals.iter_mut().zip(&mut self.memory) {
            totals.iter_mut().zip(memory).for_each(|(total, sum)| *total += f64::from(std::mem::take(sum)));
        }
    }

    pub fn mean_and_variance(&self, channel: usize, frames: usize) -> (f64, f64) {
        let [mean, square] = [0, 1].map(|moment| self.totals[moment][channel] / frames as f64);
        (mean, (square - mean * mean).max(0.0))
    }
}
