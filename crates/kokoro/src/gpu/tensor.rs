//! Values on a card, one frame after another.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use mishear_base::error::Result;
use mishear_cuda::{Buffer, Stream};

pub struct Tensor {
    buffer: Buffer,
    pub rows: usize,
    pub columns: usize,
}

/// Some of a tensor, as a kernel takes it. The default is an argument left out.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct View<'a> {
    address: u64,
    rows: i32,
    columns: i32,
    stride: i32,
    tensor: PhantomData<&'a Tensor>,
}

impl Tensor {
    /// It holds anything until it is written.
    pub fn new(stream: &Arc<Stream>, rows: usize, columns: usize) -> Result<Self> {
        Ok(Self { buffer: Buffer::new(stream, 4 * rows * columns)?, rows, columns })
    }

    pub fn of(stream: &Arc<Stream>, values: &[f32], columns: usize) -> Result<Self> {
        Ok(Self { buffer: Buffer::of(stream, values)?, rows: values.len() / columns, columns })
    }

    pub fn values(&self) -> Result<Vec<f32>> {
        self.buffer.floats()
    }

    pub fn view(&self) -> View<'_> {
        self.in_rows_of(self.columns)
    }

    /// The same values, cut into rows of another length. A last row that would be short is left out.
    pub fn in_rows_of(&self, columns: usize) -> View<'_> {
        let (rows, columns) = ((self.rows * self.columns / columns) as i32, columns as i32);
        View { address: self.buffer.address(), rows, columns, stride: columns, tensor: PhantomData }
    }
}

impl View<'_> {
    pub fn rows(self) -> usize {
        self.rows as usize
    }

    pub fn columns(self) -> usize {
        self.columns as usize
    }

    pub fn only_rows(self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows());
        Self { address: self.address + 4 * (rows.start * self.stride as usize) as u64, rows: rows.len() as i32, ..self }
    }

    pub fn only_columns(self, columns: Range<usize>) -> Self {
        assert!(columns.end <= self.columns());
        Self { address: self.address + 4 * columns.start as u64, columns: columns.len() as i32, ..self }
    }

    /// Its first row, this many times.
    pub fn repeated(self, rows: usize) -> Self {
        Self { rows: rows as i32, stride: 0, ..self }
    }
}
