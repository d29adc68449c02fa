//! As much of ONNX's file format as it takes to read weights and to write a graph. The numbers are those of `onnx.proto`.

use std::path::Path;

use bytes::Bytes;
use mishear_base::error::{FileContext, Result};
use prost::Message;

use crate::input::unloadable;

/// The types of a tensor's values.
pub const FLOAT: i32 = 1;
pub const INT64: i32 = 7;

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, required, tag = "7")]
    graph: Graph,
    #[prost(message, repeated, tag = "8")]
    operator_sets: Vec<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(int64, tag = "2")]
    version: i64,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    pub constants: Vec<Constant>,
    #[prost(message, repeated, tag = "11")]
    inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    outputs: Vec<ValueInfo>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "4")]
    operator: String,
    #[prost(message, repeated, tag = "5")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(float, optional, tag = "2")]
    f: Option<f32>,
    #[prost(int64, optional, tag = "3")]
    i: Option<i64>,
    #[prost(int64, repeated, tag = "8")]
    integers: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
pub struct Constant {
    #[prost(int64, repeated, tag = "1")]
    shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    kind: i32,
    #[prost(float, repeated, tag = "4")]
    floats: Vec<f32>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "9")]
    raw: Bytes,
}

#[derive(Message)]
struct ValueInfo {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes = "bytes", tag = "2")]
    kind: Bytes,
}

impl Graph {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = Bytes::from(std::fs::read(path).cannot("read", path)?);
        Ok(Model::decode(bytes).map_err(|cause| unloadable(path, &cause))?.graph)
    }

    pub fn into_file(self) -> Vec<u8> {
        // Older releases of ONNX Runtime have no CUDA kernel for a later `Pad`.
        let operator_sets = vec![OperatorSet { version: 18 }];
        Model { ir_version: 8, graph: Self { name: "kokoro".into(), ..self }, operator_sets }.encode_to_vec()
    }

    /// Adds a node, and returns the name of its output.
    pub fn add(&mut self, operator: &str, inputs: &[&str], attributes: Vec<Attribute>) -> String {
        let (inputs, output) = (inputs.iter().map(|&name| name.into()).collect(), format!("node_{}", self.nodes.len()));
        self.nodes.push(Node { inputs, outputs: vec![output.clone()], operator: operator.into(), attributes });
        output
    }

    /// Adds a constant from the bytes of its values, and returns its name.
    pub fn constant<const N: usize>(
        &mut self,
        kind: i32,
        shape: &[usize],
        values: impl Iterator<Item = [u8; N]>,
    ) -> String {
        let (name, raw) =
            (format!("constant_{}", self.constants.len()), Vec::from_iter(values).into_flattened().into());
        let shape = shape.iter().map(|&length| length as i64).collect();
        self.constants.push(Constant { shape, kind, floats: Vec::new(), name: name.clone(), raw });
        name
    }

    pub fn add_input(&mut self, name: &str) {
        self.inputs.push(ValueInfo::of(name));
    }

    pub fn add_output(&mut self, name: &str) {
        self.outputs.push(ValueInfo::of(name));
    }
}

impl ValueInfo {
    fn of(name: &str) -> Self {
        // A `TypeProto`, encoded: a tensor of floats, whose shape has three axes of any length.
        const TENSOR: &[u8] = &[0x0A, 10, 0x08, FLOAT as u8, 0x12, 6, 0x0A, 0, 0x0A, 0, 0x0A, 0];
        Self { name: name.into(), kind: TENSOR.into() }
    }
}

impl Attribute {
    pub fn float(name: &str, value: f32) -> Self {
        Self { name: name.into(), f: Some(value), kind: 1, ..Self::default() }
    }

    pub fn integer(name: &str, value: i64) -> Self {
        Self { name: name.into(), i: Some(value), kind: 2, ..Self::default() }
    }

    pub fn integers(name: &str, values: &[i64]) -> Self {
        Self { name: name.into(), integers: values.into(), kind: 7, ..Self::default() }
    }
}

impl Constant {
    /// Its values, if they are floats of this shape.
    pub fn floats_of(&self, shape: &[usize]) -> Option<Vec<f32>> {
        let mut floats = Vec::from_iter(self.raw.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        floats.extend(&self.floats);
        let has_shape = self.shape.iter().map(|&length| length as usize).eq(shape.iter().copied());
        (self.kind == FLOAT && has_shape && floats.len() == shape.iter().product::<usize>()).then_some(floats)
    }
}
