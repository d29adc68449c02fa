//! The layers that are not convolutions.

use mishear_simd::{dot, with_isa};
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Exp, Sigmoid, Tanh};

use super::steps::{Before, add};
use super::tensor::Tensor;
use crate::model::device::{GATES, HEAD, HIDDEN, Steps};
use crate::model::silence::Silence;

pub fn layer_norm(input: &Tensor, gains: &Tensor, epsilon: f32, slope: f32) -> Tensor {
    let (gains, shifts) = gains.values.split_at(input.columns);
    Tensor::by_row(input.rows(), input.columns, |row, out| {
        let (values, count) = (input.row(row), input.columns as f32);
        let mean = values.iter().sum::<f32>() / count;
        let variance = values.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / count;
        let scale = 1.0 / (variance + epsilon).sqrt();
        for ((out, value), (gain, shift)) in out.iter_mut().zip(values).zip(gains.iter().zip(shifts)) {
            let value = (value - mean) * scale * gain + shift;
            *out = value.max(value * slope);
        }
    })
}

/// Adds to each of `sums` the product of `vector` and the start of a row of `rows`, which come with their distance.
fn add_dots(sums: &mut [f32], (rows, stride): (&[f32], usize), vector: &[f32]) {
    with_isa!(|isa| {
        for (sum, row) in sums.iter_mut().zip(rows.chunks(stride)) {
            *sum += dot(isa, &row[..vector.len()], vector);
        }
    });
}

pub fn affine(input: &Tensor, silence: &Silence, style: &Tensor, [weights, bias]: &[Tensor; 2]) -> Tensor {
    let (channels, mut out) = (input.columns, Tensor::of(&bias.values, input.columns));
    add_dots(&mut out.values, (&weights.values, weights.columns), &style.values);
    let (mut moments, mut rows) = (input.moments().clone(), input.rows());
    for (row, times) in silence.stand_ins(rows) {
        moments.repeat(input.row(row), times);
        rows += times;
    }
    let (scales, shifts) = out.values.split_at_mut(channels);
    for (channel, (scale, shift)) in scales.iter_mut().zip(shifts).enumerate() {
        let (mean, variance) = moments.mean_and_variance(channel, rows);
        let factor = (1.0 + f64::from(*scale)) / (variance + 1e-5).sqrt();
        (*scale, *shift) = (factor as f32, (f64::from(*shift) - factor * mean) as f32);
    }
    out
}

pub fn attend(input: &Tensor) -> Tensor {
    let (tokens, width) = (input.rows(), input.columns / 3);
    let (mut out, mut scores) = (Tensor::new(tokens, width), vec![0.0; tokens]);
    for head in (0..width).step_by(HEAD) {
        let part =
            |first: usize| Vec::from_iter((0..tokens).map(|token| &input.row(token)[first + head..][..HEAD])).concat();
        let (keys, values) = (part(width), part(2 * width));
        for token in 0..tokens {
            scores.fill(0.0);
            add_dots(&mut scores, (&keys, HEAD), &input.row(token)[head..][..HEAD]);
            let highest = scores.iter().copied().fold(f32::MIN, f32::max);
            scores.iter_mut().for_each(|score| *score = (*score - highest) / (HEAD as f32).sqrt());
            Exp {}.map_mut(&mut scores);
            let (mut sums, total) = ([0.0; HEAD], scores.iter().sum::<f32>());
            with_isa!(|_| {
                let mut own = [0.0; HEAD];
                for (share, value) in scores.iter().zip(values.as_chunks::<HEAD>().0) {
                    for (sum, value) in own.iter_mut().zip(value) {
                        *sum += share * value;
                    }
                }
                sums = own;
            });
            out.values[token * width + head..][..HEAD].copy_from_slice(&sums.map(|sum| sum / total));
        }
    }
    out
}

/// `given` is what the inputs give to the gates.
pub fn recur(given: &Tensor, of_state: &Tensor) -> Tensor {
    let mut out = Tensor::new(given.rows(), 2 * HIDDEN);
    for (direction, weights) in of_state.values.chunks(GATES * HIDDEN).enumerate() {
        let (mut state, mut cell, mut gates) = ([0.0; HIDDEN], [0.0; HIDDEN], [[0.0; HIDDEN]; 4]);
        for step in 0..given.rows() {
            let row = if direction == 0 { step } else { given.rows() - 1 - step };
            gates.as_flattened_mut().copy_from_slice(&given.row(row)[direction * GATES..][..GATES]);
            add_dots(gates.as_flattened_mut(), (weights, HIDDEN), &state);
            Sigmoid {}.map_mut(gates[..3].as_flattened_mut());
            Tanh {}.map_mut(&mut gates[3]);
            let [input, output, forget, new] = &gates;
            cell = std::array::from_fn(|at| forget[at] * cell[at] + input[at] * new[at]);
            state = cell;
            Tanh {}.map_mut(&mut state);
            state.iter_mut().zip(output).for_each(|(state, output)| *state *= output);
            out.values[(2 * row + direction) * HIDDEN..][..HIDDEN].copy_from_slice(&state);
        }
    }
    out
}

pub fn double_rate(input: &Tensor, affine: &Tensor, slope: f32, [weights, bias]: &[Tensor; 2]) -> Tensor {
    let before = Before::of(&Steps { affine: Some(affine), slope, ..Steps::default() }, input.columns);
    let activated = Tensor::by_row(input.rows() + 1, input.columns, |row, out| match row < input.rows() {
        true => before.apply(rten_simd::isa::GenericIsa::new(), input.row(row), out),
        false => out.fill(0.0),
    });
    Tensor::by_row(2 * input.rows(), input.columns, |row, out| {
        let frames = activated.row(row / 2).iter().zip(activated.row(row / 2 + 1));
        for ((out, (own, next)), taps) in out.iter_mut().zip(frames).zip(weights.values.as_chunks::<3>().0) {
            *out = if row % 2 == 0 { own * taps[1] } else { own * taps[2] + next * taps[0] };
        }
        add(out, &bias.values);
    })
}

pub fn add_raised(mut input: Tensor, raised: &Tensor) -> Tensor {
    let kept = &raised.values[raised.columns / 2..raised.values.len() - raised.columns / 2];
    let (columns, extra) = (input.columns, input.values.len() - kept.len());
    let (first, rest) = input.values.split_at_mut(extra);
    add(first, &kept[columns..]);
    add(rest, kept);
    input.moments.take();
    input
}
