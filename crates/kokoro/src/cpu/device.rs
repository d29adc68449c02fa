//! The CPU as a [`Device`].

use mishear_base::error::Result;
use mishear_simd::integer::COLUMNS;

use super::direct::Direct;
use super::fourier::Fourier;
use super::layers;
use super::steps::add;
use super::tensor::Tensor;
use crate::model::device::{Device, HIDDEN, LstmWeights, Shape, Steps};
use crate::model::silence::Silence;

pub struct Cpu {
    /// Whether it may multiply wide layers in [integers](mishear_simd::integer).
    pub rounds: bool,
    /// What the tensors have been cut by.
    pub silence: Silence,
}

pub enum Convolution {
    Direct(Direct),
    Fourier(Fourier),
}

impl Device for Cpu {
    type Tensor = Tensor;
    type Ids = [i32];
    type Convolution = Convolution;
    type Lstm = (Convolution, Tensor);

    fn tensor(&self, values: &[f32], columns: usize) -> Result<Tensor> {
        Ok(Tensor::of(values, columns))
    }

    fn convolution(
        &self,
        shape: Shape,
        weight: impl Fn(usize, usize, usize) -> f32,
        bias: &[f32],
    ) -> Result<Convolution> {
        let mut bias = bias.to_vec();
        bias.resize(shape.outputs, 0.0);
        Ok(if shape.is_heavy {
            Convolution::Fourier(Fourier::new(shape, weight, bias))
        } else if self.rounds && shape.inputs >= 256 && shape.outputs.is_multiple_of(COLUMNS) {
            Convolution::Direct(Direct::of_integers(shape, weight, bias))
        } else {
            Convolution::Direct(Direct::of_floats(shape, weight, bias))
        })
    }

    fn lstm(&self, weights: &LstmWeights) -> Result<Self::Lstm> {
        Ok((weights.gates(self)?, Tensor::of(&weights.of_state, HIDDEN)))
    }

    fn embed(&self, table: &Tensor, ids: &[i32], places: Option<&Tensor>) -> Result<Tensor> {
        Ok(Tensor::by_row(ids.len(), table.columns, |row, out| {
            out.copy_from_slice(table.row(ids[row] as usize));
            places.into_iter().for_each(|places| add(out, places.row(row)));
        }))
    }

    fn side_by_side(&self, left: &Tensor, right: &Tensor) -> Result<Tensor> {
        Ok(Tensor::by_row(left.rows(), left.columns + right.columns, |row, out| {
            out[..left.columns].copy_from_slice(left.row(row));
            out[left.columns..].copy_from_slice(right.row(row % right.rows()));
        }))
    }

    fn layer_norm(&self, input: &Tensor, gains: &Tensor, epsilon: f32, slope: f32) -> Result<Tensor> {
        Ok(layers::layer_norm(input, gains, epsilon, slope))
    }

    fn affine(&self, input: &Tensor, style: &Tensor, steering: &[Tensor; 2]) -> Result<Tensor> {
        Ok(layers::affine(input, &self.silence, style, steering))
    }

    fn convolve(&self, convolution: &Convolution, input: &Tensor, steps: Steps<Tensor>) -> Result<Tensor> {
        Ok(match convolution {
            Convolution::Direct(direct) => direct.apply(input, &steps),
            Convolution::Fourier(fourier) => fourier.apply(input, &steps),
        })
    }

    fn attend(&self, input: &Tensor) -> Result<Tensor> {
        Ok(layers::attend(input))
    }

    fn recur(&self, (gates, of_state): &Self::Lstm, input: &Tensor) -> Result<Tensor> {
        Ok(layers::recur(&self.convolve(gates, input, Steps::default())?, of_state))
    }

    fn double_rate(&self, input: &Tensor, affine: &Tensor, slope: f32, doubler: &[Tensor; 2]) -> Result<Tensor> {
        Ok(layers::double_rate(input, affine, slope, doubler))
    }

    fn add_raised(&self, input: Tensor, raised: &Tensor) -> Result<Tensor> {
        Ok(layers::add_raised(input, raised))
    }
}
