//! An ONNX graph in the making, over batches of padded utterances.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::onnx_file::{Attribute, FLOAT, Graph, INT64};

/// The axes of a tensor, after that of the batch.
pub const TIME: i64 = 1;
pub const CHANNELS: i64 = 2;

/// The graph's input that has each utterance's own length.
pub const LENGTHS: &str = "lengths";

/// How many rows a tensor has for an utterance's length, which is in phonemes or in frames.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rows {
    pub times: usize,
    pub more: usize,
}

impl Rows {
    pub const ONE: Self = Self { times: 0, more: 1 };
    pub const EACH: Self = Self { times: 1, more: 0 };

    pub fn of(self, length: usize) -> usize {
        self.times * length + self.more
    }
}

/// The rows after an utterance's own hold anything finite.
#[derive(Clone)]
pub struct Tensor {
    pub name: String,
    pub rows: Rows,
    pub columns: usize,
}

impl Tensor {
    /// Another value of the same shape.
    pub fn like(&self, name: String) -> Self {
        Self { name, ..*self }
    }
}

pub struct Builder {
    graph: RefCell<Graph>,
    /// An input that has a row for each of the padded length.
    ruler: &'static str,
    /// Values that depend only on the lengths, by what they are.
    shared: RefCell<HashMap<String, String>>,
}

impl Builder {
    pub fn new(ruler: &'static str) -> Self {
        let mut graph = Graph::default();
        graph.add_input(LENGTHS);
        Self { graph: graph.into(), ruler, shared: RefCell::default() }
    }

    pub fn input(&self, name: &str, rows: Rows, columns: usize) -> Tensor {
        self.graph.borrow_mut().add_input(name);
        Tensor { name: name.into(), rows, columns }
    }

    pub fn finish(self, outputs: &[Tensor]) -> Graph {
        let mut graph = self.graph.into_inner();
        outputs.iter().for_each(|output| graph.add_output(&output.name));
        graph
    }

    /// Adds a node, and gives its output.
    pub fn op(&self, operator: &str, inputs: &[&str]) -> String {
        self.op_with(operator, inputs, [])
    }

    pub fn op_with<const N: usize>(&self, operator: &str, inputs: &[&str], attributes: [Attribute; N]) -> String {
        self.graph.borrow_mut().add(operator, inputs, attributes.into())
    }

    pub fn floats(&self, shape: &[usize], values: &[f32]) -> String {
        self.graph.borrow_mut().constant(FLOAT, shape, values.iter().map(|value| value.to_le_bytes()))
    }

    pub fn float(&self, value: f32) -> String {
        self.floats(&[], &[value])
    }

    pub fn integers(&self, values: &[i64]) -> String {
        self.graph.borrow_mut().constant(INT64, &[values.len()], values.iter().map(|value| value.to_le_bytes()))
    }

    fn integer(&self, value: usize) -> String {
        self.graph.borrow_mut().constant(INT64, &[], [(value as i64).to_le_bytes()].into_iter())
    }

    pub fn cast(&self, value: &str, kind: i32) -> String {
        self.op_with("Cast", &[value], [Attribute::integer("to", kind.into())])
    }

    /// A 0 keeps the length of the axis at its place, and the -1 takes what is left.
    pub fn reshape(&self, value: &str, shape: &[i64]) -> String {
        self.op("Reshape", &[value, &self.integers(shape)])
    }

    pub fn transpose(&self, value: &str, axes: &[i64]) -> String {
        self.op_with("Transpose", &[value], [Attribute::integers("perm", axes)])
    }

    /// A negative end counts from the last.
    pub fn slice(&self, value: &str, axis: i64, [start, end]: [i64; 2]) -> String {
        let [start, end, axis] = [start, end, axis].map(|number| self.integers(&[number]));
        self.op("Slice", &[value, &start, &end, &axis])
    }

    /// The `index`th stretch of so many, along the last axis.
    pub fn part(&self, value: &str, index: usize, columns: usize) -> String {
        self.slice(value, -1, [index, index + 1].map(|edge| (edge * columns) as i64))
    }

    pub fn concat(&self, values: &[&str], axis: i64) -> String {
        self.op_with("Concat", values, [Attribute::integer("axis", axis)])
    }

    /// With rows of zeros before and after.
    pub fn pad(&self, value: &str, [before, after]: [usize; 2]) -> String {
        self.op("Pad", &[value, &self.integers(&[0, before as i64, 0, 0, after as i64, 0])])
    }

    pub fn once(&self, what: String, make: impl FnOnce() -> String) -> String {
        let known = self.shared.borrow().get(&what).cloned();
        let name = known.unwrap_or_else(make);
        self.shared.borrow_mut().insert(what, name.clone());
        name
    }

    /// The number of each row, padding too.
    pub fn places(&self, rows: Rows) -> String {
        self.once(format!("places {rows:?}"), || {
            let length = self.op("Gather", &[&self.op("Shape", &[self.ruler]), &self.integer(TIME as usize)]);
            let count =
                self.op("Add", &[&self.op("Mul", &[&length, &self.integer(rows.times)]), &self.integer(rows.more)]);
            self.op("Range", &[&self.integer(0), &count, &self.integer(1)])
        })
    }

    /// How many rows are each utterance's own.
    fn count(&self, rows: Rows) -> String {
        self.once(format!("count {rows:?}"), || {
            self.op(
                "Add",
                &[&self.op("Mul", &[LENGTHS, &self.float(rows.times as f32)]), &self.float(rows.more as f32)],
            )
        })
    }

    /// A column with 1 in an utterance's own rows, and 0 in its padding.
    pub fn mask(&self, rows: Rows) -> String {
        self.once(format!("mask {rows:?}"), || {
            let places = self.reshape(&self.cast(&self.places(rows), FLOAT), &[1, -1, 1]);
            self.cast(&self.op("Less", &[&places, &self.count(rows)]), FLOAT)
        })
    }

    /// Over each utterance's own rows. It is one matrix product.
    pub fn mean(&self, value: &str, rows: Rows) -> String {
        let shares = self.once(format!("shares {rows:?}"), || {
            self.reshape(&self.op("Div", &[&self.mask(rows), &self.count(rows)]), &[0, 1, -1])
        });
        self.op("MatMul", &[&shares, value])
    }
}
