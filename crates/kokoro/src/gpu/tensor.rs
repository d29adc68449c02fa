//! Values on a card, one frame after another.

use std::ops::Range;
use std::sync::Arc;

use mishear_base::error::Result;
use mishear_cuda::{Buffer, Stream};

/// All or some of a buffer.
#[derive(Clone)]
pub struct Tensor {
    buffer: Arc<Buffer>,
    pub view: View,
}

/// A tensor as a kernel takes it. The default is an argument left out.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct View {
    address: u64,
    rows: i32,
    columns: i32,
    stride: i32,
}

impl Tensor {
    /// It holds anything until it is written.
    pub fn new(stream: &Arc<Stream>, rows: usize, columns: usize) -> Result<Self> {
        Ok(Self::whole(Buffer::new(stream, 4 * rows * columns)?.into(), rows, columns))
    }

    pub fn of(stream: &Arc<Stream>, values: &[f32], columns: usize) -> Result<Self> {
        Ok(Self::whole(Buffer::of(stream, values)?.into(), values.len() / columns, columns))
    }

    fn whole(buffer: Arc<Buffer>, rows: usize, columns: usize) -> Self {
        let [rows, columns] = [rows, columns].map(|count| count as i32);
        Self { view: View { address: buffer.address(), rows, columns, stride: columns }, buffer }
    }

    pub fn rows(&self) -> usize {
        self.view.rows as usize
    }

    pub fn columns(&self) -> usize {
        self.view.columns as usize
    }

    /// Those of its whole buffer.
    pub fn values(&self) -> Result<Vec<f32>> {
        self.buffer.floats()
    }

    /// A whole buffer, cut into rows of another length. A last row that would be short is left out.
    pub fn in_rows_of(&self, columns: usize) -> Self {
        assert!(self.view.address == self.buffer.address() && self.view.stride == self.view.columns);
        Self::whole(Arc::clone(&self.buffer), self.rows() * self.columns() / columns, columns)
    }

    pub fn only_rows(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows());
        let address = self.view.address + 4 * (rows.start * self.view.stride as usize) as u64;
        Self { view: View { address, rows: rows.len() as i32, ..self.view }, ..self.clone() }
    }

    pub fn only_columns(&self, columns: Range<usize>) -> Self {
        assert!(columns.end <= self.columns());
        let address = self.view.address + 4 * columns.start as u64;
        Self { view: View { address, columns: columns.len() as i32, ..self.view }, ..self.clone() }
    }

    /// Its first row, this many times.
    pub fn repeated(&self, rows: usize) -> Self {
        Self { view: View { rows: rows as i32, stride: 0, ..self.view }, ..self.clone() }
    }
}

impl View {
    pub fn of(tensor: Option<&Tensor>) -> Self {
        tensor.map(|tensor| tensor.view).unwrap_or_default()
    }
}
