//! When each token is said: dynamic time warping through the decoder's attention to the audio, as in OpenAI's Whisper.

use std::ops::Range;

/// The encoder has one position for each 20 ms.
const POSITIONS_A_SECOND: f64 = 50.0;
/// Of the median filter, in positions.
const WIDTH: usize = 7;
/// The most that the median token is taken to last, in seconds.
const SLOWEST: f64 = 0.7;

/// One head's weights: a row of `positions` for each token.
pub struct Attention {
    pub positions: usize,
    pub weights: Vec<f32>,
}

/// The seconds of each token, from the start of the window. Row `n` of `rows` is the one that predicts token `n`, and
/// the last predicts the end. Only the first `positions` hold audio.
pub fn seconds(heads: &[Attention], rows: Range<usize>, positions: usize) -> Vec<Range<f64>> {
    let positions = heads.iter().map(|head| head.positions).fold(positions, usize::min).max(1);
    let mut costs = vec![0.0; rows.len() * positions];
    for head in heads {
        let weights = standardised(head, positions);
        for (costs, row) in costs.chunks_exact_mut(positions).zip(weights.chunks_exact(positions).skip(rows.start)) {
            costs.iter_mut().enumerate().for_each(|(at, cost)| *cost -= median_around(row, at));
        }
    }
    let starts = cheapest_path(&costs, positions);
    starts.windows(2).map(|pair| pair[0] as f64 / POSITIONS_A_SECOND..pair[1] as f64 / POSITIONS_A_SECOND).collect()
}

/// Each token's weights over the audio alone, as standard scores among all tokens at that position.
fn standardised(head: &Attention, positions: usize) -> Vec<f32> {
    let mut weights = Vec::new();
    for row in head.weights.chunks_exact(head.positions).map(|row| &row[..positions]) {
        let total = row.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        weights.extend(row.iter().map(|weight| weight / total));
    }
    let count = (weights.len() / positions) as f64;
    for at in 0..positions {
        let column = || weights[at..].iter().step_by(positions).map(|&weight| f64::from(weight));
        let mean = column().sum::<f64>() / count;
        let spread =
            (column().map(|weight| (weight - mean).powi(2)).sum::<f64>() / count).sqrt().max(f64::MIN_POSITIVE);
        weights[at..]
            .iter_mut()
            .step_by(positions)
            .for_each(|weight| *weight = ((f64::from(*weight) - mean) / spread) as f32);
    }
    weights
}

/// The row is mirrored at its ends.
fn median_around(row: &[f32], at: usize) -> f32 {
    if row.len() <= WIDTH / 2 {
        return row[at];
    }
    let last = row.len() - 1;
    let mut near: [f32; WIDTH] = std::array::from_fn(|n| row[last - (at + n).abs_diff(WIDTH / 2).abs_diff(last)]);
    *near.select_nth_unstable_by(WIDTH / 2, f32::total_cmp).1
}

/// The column at which the cheapest way from the first cell to the last enters each row.
fn cheapest_path(costs: &[f32], columns: usize) -> Vec<usize> {
    // Each cell's way in: the rows and the columns to go back.
    let (mut ways, mut above) = (Vec::with_capacity(costs.len()), vec![f32::INFINITY; columns]);
    for (index, row) in costs.chunks_exact(columns).enumerate() {
        let (mut diagonal, mut left) = (if index == 0 { 0.0 } else { f32::INFINITY }, f32::INFINITY);
        for (cost, total) in row.iter().zip(&mut above) {
            let (before, way) = match *total {
                up if diagonal < up && diagonal < left => (diagonal, (true, true)),
                up if up < diagonal && up < left => (up, (true, false)),
                _ => (left, (false, true)),
            };
            left = before + cost;
            diagonal = std::mem::replace(total, left);
            ways.push(way);
        }
    }
    let mut starts = vec![0; costs.len() / columns];
    let (mut row, mut column) = (starts.len().saturating_sub(1), columns - 1);
    while row > 0 {
        starts[row] = column;
        let (up, back) = if column == 0 { (true, false) } else { ways[row * columns + column] };
        (row, column) = (row - usize::from(up), column - usize::from(back));
    }
    starts
}

/// The warping gives all the audio to some token. This takes the silence off those that begin or end a sentence.
pub fn shorten(times: &mut [Range<f64>], ends_sentence: impl Fn(usize) -> bool) {
    let mut lengths = Vec::from_iter(times.iter().map(|time| time.end - time.start).filter(|&length| length > 0.0));
    lengths.sort_by(f64::total_cmp);
    let Some(middle) = lengths.get(lengths.len() / 2) else { return };
    let longest = (middle + lengths[(lengths.len() - 1) / 2]).min(2.0 * SLOWEST);
    for (index, time) in times.iter_mut().enumerate().filter(|(_, time)| time.end - time.start > longest) {
        match index.checked_sub(1) {
            _ if ends_sentence(index) => time.end = time.start + longest,
            Some(before) if ends_sentence(before) => time.start = time.end - longest,
            None if time.end > 2.0 * longest => time.start = time.end - longest,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_token_gets_the_stretch_that_it_attends_to_and_the_padding_counts_for_nothing() {
        let stretches = [90..100, 0..10, 10..35, 35..50, 50..60];
        let row =
            |stretch: Range<usize>| (0..100).map(move |at| if stretch.contains(&at) || at > 70 { 1.0 } else { 0.01 });
        let head = Attention { positions: 100, weights: stretches.into_iter().flat_map(row).collect() };
        assert_eq!(seconds(&[head], 1..5, 60), [0.0..0.2, 0.2..0.7, 0.7..1.0]);
    }

    #[test]
    fn silence_is_taken_off_the_ends_of_sentences_only() {
        let mut times =
            [0.0..2.0, 2.0..2.25, 2.25..2.5, 2.5..4.0, 4.0..6.0, 6.0..6.25, 6.25..8.0, 8.0..8.25, 8.25..8.5];
        shorten(&mut times, |index| index == 3);
        assert_eq!(times[..5], [1.5..2.0, 2.0..2.25, 2.25..2.5, 2.5..3.0, 5.5..6.0]);
        assert_eq!(times[6], 6.25..8.0);
    }
}
