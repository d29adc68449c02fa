//! The ONNX file's weights, each found by the node that uses it, and checked for the shape that the kernels need.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use mishear_base::error::{Error, Result};
use mishear_cuda::Stream;

use super::tensor::Tensor;
use crate::input::unloadable;
use crate::onnx_file::{Constant, Graph, Node};

pub struct Weights<'a> {
    pub stream: &'a Arc<Stream>,
    path: &'a Path,
    nodes: HashMap<String, &'a Node>,
    constants: HashMap<String, Constant>,
}

impl<'a> Weights<'a> {
    pub fn new(graph: &'a Graph, path: &'a Path, stream: &'a Arc<Stream>) -> Self {
        let nodes = graph.nodes.iter().map(|node| (node.output(), node)).collect();
        Self { stream, path, nodes, constants: graph.constants() }
    }

    fn lacks(&self, what: String) -> Error {
        unloadable(self.path, &format!("it has no {what}"))
    }

    pub fn named(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let floats = self.constants.get(name).and_then(|constant| constant.floats_of(shape));
        floats.ok_or_else(|| self.lacks(format!("{name} of the shape {shape:?}")))
    }

    /// That of a node's inputs which is its `index`th constant.
    pub fn of(&self, node: &str, index: usize, shape: &[usize]) -> Result<Vec<f32>> {
        let inputs = self.nodes.get(&format!("{node}_output_0")).into_iter().flat_map(|node| &node.inputs);
        let name = inputs.filter(|name| self.constants.contains_key(*name)).nth(index);
        self.named(name.ok_or_else(|| self.lacks(format!("node {node} with its weights")))?, shape)
    }

    /// As [`of`](Self::of), on the card, with a row for each value of all but the last axis.
    pub fn tensor(&self, node: &str, index: usize, shape: &[usize]) -> Result<Tensor> {
        Tensor::of(self.stream, &self.of(node, index, shape)?, shape[shape.len() - 1])
    }
}
