//! The ONNX file's weights, each found by the node that uses it, and checked for the shape that the layers need.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mishear_base::error::{Error, Result};

use super::device::{Device, GATES, HIDDEN, LstmWeights, Shape};
use crate::input::unloadable;
use crate::onnx_file::{Constant, Graph};

pub struct File {
    path: PathBuf,
    /// Each node's inputs, by its output.
    inputs: HashMap<String, Vec<String>>,
    constants: HashMap<String, Constant>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let Graph { nodes, constants, .. } = Graph::read(path)?;
        let constants = constants.into_iter().map(|constant| (constant.name.clone(), constant)).collect();
        let inputs =
            nodes.into_iter().filter_map(|node| Some((node.outputs.into_iter().next()?, node.inputs))).collect();
        Ok(Self { path: path.into(), inputs, constants })
    }

    fn lacks(&self, what: String) -> Error {
        unloadable(&self.path, &format!("it has no {what}"))
    }

    pub fn named(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let floats = self.constants.get(name).and_then(|constant| constant.floats_of(shape));
        floats.ok_or_else(|| self.lacks(format!("{name} of the shape {shape:?}")))
    }

    /// That of a node's inputs which is its `index`th constant.
    pub fn of(&self, node: &str, index: usize, shape: &[usize]) -> Result<Vec<f32>> {
        let inputs = self.inputs.get(&format!("{node}_output_0")).into_iter().flatten();
        let name = inputs.filter(|name| self.constants.contains_key(*name)).nth(index);
        self.named(name.ok_or_else(|| self.lacks(format!("node {node} with its weights")))?, shape)
    }
}

/// Puts them on a device.
pub struct Weights<'a, D> {
    pub file: &'a File,
    pub device: &'a D,
}

impl<D: Device> Weights<'_, D> {
    /// As [`File::of`], with a row for each value of all but the last axis.
    pub fn tensor(&self, node: &str, index: usize, shape: &[usize]) -> Result<D::Tensor> {
        self.device.tensor(&self.file.of(node, index, shape)?, shape[shape.len() - 1])
    }

    /// A layer norm's gains and shifts.
    pub fn gains(&self, layer: &str, channels: usize) -> Result<D::Tensor> {
        let values = |index| self.file.of(&format!("{layer}/LayerNormalization"), index, &[channels]);
        self.device.tensor(&[values(0)?, values(1)?].concat(), 2 * channels)
    }

    /// From a `Conv` node with a bias.
    pub fn convolution(&self, node: &str, shape: Shape) -> Result<D::Convolution> {
        self.with_bias(node, shape, &self.file.of(node, 1, &[shape.outputs])?)
    }

    pub fn with_bias(&self, node: &str, shape: Shape, bias: &[f32]) -> Result<D::Convolution> {
        let Shape { inputs, outputs, taps, .. } = shape;
        let weights = self.file.of(node, 0, &[outputs, inputs, taps])?;
        self.device.convolution(shape, |output, input, tap| weights[(output * inputs + input) * taps + tap], bias)
    }

    /// From the `MatMul` and `Add` nodes of these layers, which take the same input and have their outputs side by side.
    pub fn linear(&self, layers: &[&str], inputs: usize, outputs: usize) -> Result<D::Convolution> {
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for layer in layers {
            weights.push(self.file.of(&format!("{layer}/MatMul"), 0, &[inputs, outputs])?);
            bias.extend(self.file.of(&format!("{layer}/Add"), 0, &[outputs])?);
        }
        let columns = Vec::from_iter(weights.iter().flat_map(|layer| (0..outputs).map(|output| &layer[output..])));
        self.device.convolution(
            Shape::same(inputs, bias.len(), 1),
            |output, input, _| columns[output][input * outputs],
            &bias,
        )
    }

    pub fn lstm(&self, layer: &str, inputs: usize) -> Result<D::Lstm> {
        let of = |index, shape: &[usize]| self.file.of(&format!("{layer}/LSTM"), index, shape);
        let (of_input, of_state) = (of(0, &[2, GATES, inputs])?, of(1, &[2, GATES, HIDDEN])?);
        // Each direction has a bias for its input and one for its state.
        let biases = of(2, &[2, 2 * GATES])?;
        let bias = biases.chunks(2 * GATES).flat_map(|both| (0..GATES).map(|at| both[at] + both[GATES + at])).collect();
        self.device.lstm(&LstmWeights { inputs, of_input, of_state, bias })
    }
}
