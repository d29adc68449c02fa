//! A graph as a [`Device`]: each operation adds its nodes. ONNX Runtime works out those on constants as it loads.

use std::f32::consts::FRAC_2_PI;

use mishear_base::error::Result;

use super::builder::{Builder, CHANNELS, LENGTHS, Rows, TIME, Tensor};
use crate::model::device::{Device, GATES, HEAD, HIDDEN, LstmWeights, Shape, Steps};
use crate::onnx_file::{Attribute, INT64};

/// It is done as a matrix product, since cuDNN would plan a convolution anew whenever its input has another length.
pub struct Convolution {
    shape: Shape,
    /// A row for each input of each tap.
    weights: String,
    bias: Option<String>,
}

impl Device for Builder {
    type Tensor = Tensor;
    type Ids = Tensor;
    type Convolution = Convolution;
    /// For each direction: the weights of the input, those of the state, and the biases.
    type Lstm = [[String; 3]; 2];

    fn tensor(&self, values: &[f32], columns: usize) -> Result<Tensor> {
        let rows = Rows { times: 0, more: values.len() / columns };
        Ok(Tensor { name: self.floats(&[rows.more, columns], values), rows, columns })
    }

    fn convolution(
        &self,
        shape: Shape,
        weight: impl Fn(usize, usize, usize) -> f32,
        bias: &[f32],
    ) -> Result<Convolution> {
        let (Shape { inputs, outputs, taps, .. }, weight) = (shape, &weight);
        let rows = (0..taps * inputs)
            .flat_map(|row| (0..outputs).map(move |output| weight(output, row % inputs, row / inputs)));
        let weights = self.floats(&[taps * inputs, outputs], &Vec::from_iter(rows));
        Ok(Convolution { shape, weights, bias: (!bias.is_empty()).then(|| self.floats(&[outputs], bias)) })
    }

    fn lstm(&self, LstmWeights { inputs, of_input, of_state, bias }: &LstmWeights) -> Result<Self::Lstm> {
        Ok([0, 1].map(|direction| {
            let half = |all: &[f32]| all[direction * all.len() / 2..][..all.len() / 2].to_vec();
            [
                self.floats(&[1, GATES, *inputs], &half(of_input)),
                self.floats(&[1, GATES, HIDDEN], &half(of_state)),
                self.floats(&[1, 2 * GATES], &[half(bias), vec![0.0; GATES]].concat()),
            ]
        }))
    }

    fn embed(&self, table: &Tensor, ids: &Tensor, places: Option<&Tensor>) -> Result<Tensor> {
        let rows = self.op("Gather", &[&table.name, &self.cast(&self.reshape(&ids.name, &[0, -1]), INT64)]);
        let places = places.map(|places| self.op("Gather", &[&places.name, &self.places(ids.rows)]));
        Ok(Tensor { name: self.add(rows, places.as_deref()), rows: ids.rows, columns: table.columns })
    }

    fn side_by_side(&self, left: &Tensor, right: &Tensor) -> Result<Tensor> {
        let beside = if right.rows == left.rows { &right.name } else { &self.masked(&right.name, left.rows) };
        Ok(Tensor {
            name: self.concat(&[&left.name, beside], CHANNELS),
            rows: left.rows,
            columns: left.columns + right.columns,
        })
    }

    fn layer_norm(&self, input: &Tensor, gains: &Tensor, epsilon: f32, slope: f32) -> Result<Tensor> {
        let ones = self.floats(&[input.columns], &vec![1.0; input.columns]);
        let plain = self.op_with("LayerNormalization", &[&input.name, &ones], [Attribute::float("epsilon", epsilon)]);
        Ok(input.like(self.leaky(self.scaled(&plain, gains), slope)))
    }

    /// One row, with the scales and then the shifts.
    fn affine(&self, input: &Tensor, style: &Tensor, [weights, bias]: &[Tensor; 2]) -> Result<Tensor> {
        let steering = |half: usize, start: f32| {
            let weights = self.part(&self.transpose(&weights.name, &[1, 0]), half, input.columns);
            let bias = self.op("Add", &[&self.part(&bias.name, half, input.columns), &self.float(start)]);
            self.op("Add", &[&self.op("MatMul", &[&style.name, &weights]), &bias])
        };
        let mean = self.mean(&input.name, input.rows);
        let centred = self.op("Sub", &[&input.name, &mean]);
        let variance = self.mean(&self.op("Mul", &[&centred, &centred]), input.rows);
        let deviation = self.op("Sqrt", &[&self.op("Add", &[&variance, &self.float(1e-5)])]);
        let scale = self.op("Div", &[&steering(0, 1.0), &deviation]);
        let shift = self.op("Sub", &[&steering(1, 0.0), &self.op("Mul", &[&scale, &mean])]);
        Ok(Tensor { name: self.concat(&[&scale, &shift], CHANNELS), rows: Rows::ONE, columns: 2 * input.columns })
    }

    fn convolve(&self, convolution: &Convolution, input: &Tensor, steps: Steps<Tensor>) -> Result<Tensor> {
        let Convolution { shape, weights, bias } = convolution;
        let rows = Rows { more: shape.frames(input.rows.more), ..input.rows };
        let mut value = self.activated(input, &steps);
        if shape.taps > 1 {
            let taps = Vec::from_iter((0..shape.taps).map(|tap| (tap * shape.dilation) as i64));
            let seen = self.once(format!("taps {rows:?} {taps:?}"), || {
                self.op("Add", &[&self.reshape(&self.places(rows), &[-1, 1]), &self.integers(&taps)])
            });
            let padded = self.pad(&self.masked(&value, input.rows), [shape.padding; 2]);
            value = self
                .reshape(&self.op_with("Gather", &[&padded, &seen], [Attribute::integer("axis", TIME)]), &[0, 0, -1]);
        }
        value = self.add(self.op("MatMul", &[&value, weights]), bias.as_deref());
        if steps.gelu {
            value = self.gelu(&value);
        }
        if let Some(Tensor { name, rows: own, columns }) = steps.residual {
            let residual = if *own == rows { name.clone() } else { self.in_turns([name, name], *columns) };
            value = self.add(value, Some(&residual));
        }
        if steps.scale != 1.0 {
            value = self.op("Mul", &[&value, &self.float(steps.scale)]);
        }
        Ok(Tensor { name: self.add(value, steps.total.map(|total| &*total.name)), rows, columns: shape.outputs })
    }

    fn attend(&self, input: &Tensor) -> Result<Tensor> {
        let columns = input.columns / 3;
        let heads = |index, axes: &[i64]| {
            self.transpose(&self.reshape(&self.part(&input.name, index, columns), &[0, 0, -1, HEAD as i64]), axes)
        };
        let penalties = self.once("penalties".into(), || {
            let is_padding = self.op("Sub", &[&self.float(1.0), &self.mask(input.rows)]);
            self.reshape(&self.op("Mul", &[&is_padding, &self.float(-1e9)]), &[0, 1, 1, -1])
        });
        let scores = self.op("MatMul", &[&heads(0, &[0, 2, 1, 3]), &heads(1, &[0, 2, 3, 1])]);
        let scores = self.op("Mul", &[&scores, &self.float((HEAD as f32).sqrt().recip())]);
        let shares = self.op("Softmax", &[&self.op("Add", &[&scores, &penalties])]);
        let sums = self.transpose(&self.op("MatMul", &[&shares, &heads(2, &[0, 2, 1, 3])]), &[0, 2, 1, 3]);
        Ok(Tensor { name: self.reshape(&sums, &[0, 0, -1]), rows: input.rows, columns })
    }

    /// Both directions run forwards over all the rows. Told the lengths, cuDNN would choose its kernels by them.
    fn recur(&self, [forwards, backwards]: &Self::Lstm, input: &Tensor) -> Result<Tensor> {
        let lengths = self.once("whole lengths".into(), || self.cast(&self.reshape(LENGTHS, &[-1]), INT64));
        let reversed = |value: &str| self.op("ReverseSequence", &[value, &lengths]);
        let run = |value: &str, [of_input, of_state, bias]: &[String; 3]| {
            let size = Attribute::integer("hidden_size", HIDDEN as i64);
            self.reshape(&self.op_with("LSTM", &[value, of_input, of_state, bias], [size]), &[0, -1, HIDDEN as i64])
        };
        let by_time = self.transpose(&input.name, &[1, 0, 2]);
        let both = self.concat(&[&run(&by_time, forwards), &reversed(&run(&reversed(&by_time), backwards))], CHANNELS);
        Ok(Tensor { name: self.transpose(&both, &[1, 0, 2]), rows: input.rows, columns: 2 * HIDDEN })
    }

    fn double_rate(&self, input: &Tensor, affine: &Tensor, slope: f32, [taps, bias]: &[Tensor; 2]) -> Result<Tensor> {
        let own = self.activated(input, &Steps { affine: Some(affine), slope, ..Steps::default() });
        let next = self.slice(&self.pad(&self.masked(&own, input.rows), [0, 1]), TIME, [1, i64::MAX]);
        let by = |value: &str, tap| self.op("Mul", &[value, &self.reshape(&self.part(&taps.name, tap, 1), &[-1])]);
        let both = self.in_turns([&by(&own, 1), &self.op("Add", &[&by(&own, 2), &by(&next, 0)])], input.columns);
        let rows = Rows { times: 2 * input.rows.times, more: 0 };
        Ok(Tensor { name: self.add(both, Some(&bias.name)), rows, columns: input.columns })
    }

    fn add_raised(&self, input: Tensor, raised: &Tensor) -> Result<Tensor> {
        let (columns, half) = (input.columns as i64, (raised.columns / input.columns / 2) as i64);
        let mut kept = self.slice(&self.reshape(&raised.name, &[0, -1, columns]), TIME, [half, -half]);
        if input.rows.more > 0 {
            kept = self.concat(&[&self.slice(&kept, TIME, [1, 2]), &kept], TIME);
        }
        Ok(input.like(self.op("Add", &[&input.name, &kept])))
    }
}

impl Builder {
    fn add(&self, value: String, more: Option<&str>) -> String {
        more.into_iter().fold(value, |value, more| self.op("Add", &[&value, more]))
    }

    fn masked(&self, value: &str, rows: Rows) -> String {
        self.op("Mul", &[value, &self.mask(rows)])
    }

    /// `by` has the scales and then the shifts.
    fn scaled(&self, value: &str, by: &Tensor) -> String {
        let [scales, shifts] = [0, 1].map(|half| self.part(&by.name, half, by.columns / 2));
        self.op("Add", &[&self.op("Mul", &[value, &scales]), &shifts])
    }

    fn leaky(&self, value: String, slope: f32) -> String {
        if slope == 1.0 { value } else { self.op_with("LeakyRelu", &[&value], [Attribute::float("alpha", slope)]) }
    }

    fn activated(&self, input: &Tensor, steps: &Steps<Tensor>) -> String {
        let mut value = steps.affine.map_or_else(|| input.name.clone(), |affine| self.scaled(&input.name, affine));
        if let Some(Tensor { name: alpha, .. }) = steps.alpha {
            let sine = self.op("Sin", &[&self.op("Mul", &[&value, alpha])]);
            value = self.op("Add", &[&value, &self.op("Div", &[&self.op("Mul", &[&sine, &sine]), alpha])]);
        }
        self.leaky(value, steps.slope)
    }

    /// By its approximation with tanh, as in ALBERT.
    fn gelu(&self, value: &str) -> String {
        let times = |value: &str, factor| self.op("Mul", &[value, &self.float(factor)]);
        let cube = self.op("Mul", &[&self.op("Mul", &[value, value]), value]);
        let tanh = self.op("Tanh", &[&times(&self.op("Add", &[value, &times(&cube, 0.044_715)]), FRAC_2_PI.sqrt())]);
        self.op("Mul", &[&times(value, 0.5), &self.op("Add", &[&tanh, &self.float(1.0)])])
    }

    /// A row of the one, and then a row of the other.
    fn in_turns(&self, values: [&str; 2], columns: usize) -> String {
        self.reshape(&self.concat(&values, CHANNELS), &[0, -1, columns as i64])
    }
}
