//! One utterance's way through the model: the stream that it runs on, and the launching of its kernels.

use std::sync::Arc;

use mishear_base::error::Result;
use mishear_cuda::{Buffer, Module, Stream};

use super::tensor::{Tensor, View};

/// Launches the kernel of this name, with these blocks and threads, and these arguments.
macro_rules! launch {
    ($pass:expr, $name:expr, $threads:expr $(, $argument:expr)*) => {{
        let (blocks, threads) = $threads;
        let run = |kernel: mishear_cuda::Kernel, arguments: &[*const std::ffi::c_void]| {
            // SAFETY: each use gives the arguments that kernels/ declares, and a kernel keeps within its views.
            unsafe { kernel.launch($pass.stream, blocks, threads, arguments) }
        };
        run($pass.kernels.kernel($name)?, &[$(std::ptr::from_ref(&$argument).cast()),*])
    }};
}
pub(super) use launch;

pub const THREADS: usize = 128;

#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub stream: &'a Arc<Stream>,
    pub kernels: &'a Module,
    /// The half of the voice's style that steers this part of the model.
    pub style: View<'a>,
}

/// A thread for each value.
pub fn each_value(view: View) -> ([usize; 2], usize) {
    ([(view.rows() * view.columns()).div_ceil(THREADS), 1], THREADS)
}

pub fn warps(count: usize) -> ([usize; 2], usize) {
    ([(32 * count).div_ceil(THREADS), 1], THREADS)
}

impl Pass<'_> {
    pub fn tensor(self, rows: usize, columns: usize) -> Result<Tensor> {
        Tensor::new(self.stream, rows, columns)
    }

    /// These rows of the table, each with its row of `added`, if that is given.
    pub fn gather(self, table: View, rows: &[i32], added: View) -> Result<Tensor> {
        assert!(rows.iter().all(|&row| (row as usize) < table.rows()));
        let (out, rows) = (self.tensor(rows.len(), table.columns())?, Buffer::of(self.stream, rows)?);
        launch!(self, c"gather", each_value(out.view()), out.view(), table, rows.address(), added)?;
        Ok(out)
    }

    /// Each frame has the channels of all the parts.
    pub fn side_by_side(self, parts: &[View]) -> Result<Tensor> {
        let (out, mut start) = (self.tensor(parts[0].rows(), parts.iter().map(|part| part.columns()).sum())?, 0);
        for &part in parts {
            let place = out.view().only_columns(start..start + part.columns());
            launch!(self, c"gather", each_value(place), place, part, 0_u64, View::default())?;
            start += part.columns();
        }
        Ok(out)
    }
}
