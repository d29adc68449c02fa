//! As much of ONNX's file format as it takes to read weights and change nodes. The numbers are those of `onnx.proto`.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::input::unloadable;
use bytes::Bytes;
use mishear_base::error::FileContext;
use prost::Message;
use std::collections::HashMap;
use std::path::Path;

#[derive(Message)]
pub struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, required, tag = "7")]
    pub graph: Graph,
    #[prost(message, repeated, tag = "8")]
    pub operator_sets: Vec<OperatorSet>,
}

#[derive(Message)]
pub struct OperatorSet {
    /// Empty for ONNX's own operators.
    #[prost(string, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    constants: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "11")]
    inputs: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "12")]
    outputs: Vec<Bytes>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = "1")]
    pub inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub outputs: Vec<String>,
    #[prost(string, tag = "3")]
    name: String,
    #[prost(string, tag = "4")]
    pub operator: String,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    attributes: Vec<Bytes>,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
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
    #[prost(int64, repeated, tag = "7")]
    integers: Vec<i64>,
    #[prost(string, tag = "8")]
    name: String,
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

const FLOAT: i32 = 1;

impl Model {
    pub fn read(path: &Path) -> mishear_base::error::Result<Self> {
        Self::decode(Bytes::from(std::fs::read(path).cannot("read", path)?)).map_err(|cause| unloadable(path, &cause))
    }
}

impl Constant {
    /// Its values, if they are floats of this shape.
    pub fn floats_of(&self, shape: &[usize]) -> Option<Vec<f32>> {
        let raw = self.raw.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let floats = Vec::from_iter(raw.chain(self.floats.iter().copied()));
        let has_shape = self.shape.iter().map(|&length| length as usize).eq(shape.iter().copied());
        (self.kind == FLOAT && has_shape && floats.len() == shape.iter().product::<usize>()).then_some(floats)
    }
}

impl Graph {
    pub fn constants(&self) -> HashMap<String, Constant> {
        let constants = self.constants.iter().filter_map(|bytes| Constant::decode(bytes.clone()).ok());
        constants.map(|constant| (constant.name.clone(), constant)).collect()
    }

    /// Takes out the node that gives this value.
    pub fn remove(&mut self, value: &str) -> Result<Node, String> {
        let at = self.nodes.iter().position(|node| node.gives(value));
        Ok(self.nodes.remove(at.ok_or_else(|| format!("no node gives {value}"))?))
    }

    /// Adds a node. ONNX Runtime puts the nodes in order itself.
    pub fn add(&mut self, operator: &str, inputs: &[&str]) -> &mut Node {
        let (inputs, name) = (inputs.iter().map(|&name| name.into()).collect(), new_name());
        let operator = operator.into();
        self.nodes.push_mut(Node { inputs, outputs: vec![name.clone()], name, operator, attributes: vec![] })
    }

    /// Adds inputs and outputs, each a list of floats of any length.
    pub fn add_lists(&mut self, inputs: &[&str], outputs: &[&str]) {
        // A `TypeProto`, encoded: a tensor of floats, whose shape has one dimension with no value.
        const LIST: &[u8] = &[0x0A, 6, 0x08, FLOAT as u8, 0x12, 2, 0x0A, 0];
        let list = |name: &&str| Bytes::from(ValueInfo { name: (*name).into(), kind: LIST.into() }.encode_to_vec());
        self.inputs.extend(inputs.iter().map(list));
        self.outputs.extend(outputs.iter().map(list));
    }

    /// Adds a constant, and returns its name.
    pub fn floats(&mut self, shape: &[i64], floats: Vec<f32>) -> String {
        self.constant(Constant {
            shape: shape.into(),
            kind: FLOAT,
            floats,
            integers: vec![],
            name: new_name(),
            raw: Bytes::new(),
        })
    }

    /// Adds a constant list, and returns its name.
    pub fn integers(&mut self, integers: &[i64]) -> String {
        const INT64: i32 = 7;
        let (shape, integers) = (vec![integers.len() as i64], integers.into());
        self.constant(Constant { shape, kind: INT64, floats: vec![], integers, name: new_name(), raw: Bytes::new() })
    }

    fn constant(&mut self, tensor: Constant) -> String {
        self.constants.push(tensor.encode_to_vec().into());
        tensor.name
    }
}

fn new_name() -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("added_{:06}", NEXT.fetch_add(1, Relaxed))
}

impl Node {
    fn gives(&self, value: &str) -> bool {
        self.outputs.iter().any(|name| name == value)
    }

    /// The name of its first output.
    pub fn output(&self) -> String {
        self.outputs.first().cloned().unwrap_or_default()
    }

    /// Gives its output the name that other nodes know it by.
    pub fn named(&mut self, output: &str) {
        self.outputs = vec![output.into()];
    }

    /// The whole numbers of an attribute, whether it is one or a list.
    pub fn attribute(&self, name: &str) -> Option<Vec<i64>> {
        let mut attributes = self.attributes.iter().filter_map(|bytes| Attribute::decode(bytes.clone()).ok());
        let found = attributes.find(|attribute| attribute.name == name)?;
        Some(found.integer.into_iter().chain(found.integers).collect())
    }

    pub fn with_number(&mut self, name: &str, integer: i64) -> &mut Self {
        const INTEGER: i32 = 2;
        self.with(Attribute { name: name.into(), integer: Some(integer), integers: vec![], kind: INTEGER })
    }

    pub fn with_list(&mut self, name: &str, integers: &[i64]) -> &mut Self {
        const INTEGERS: i32 = 7;
        self.with(Attribute { name: name.into(), integer: None, integers: integers.into(), kind: INTEGERS })
    }

    fn with(&mut self, attribute: Attribute) -> &mut Self {
        self.attributes.push(attribute.encode_to_vec().into());
        self
    }
}
