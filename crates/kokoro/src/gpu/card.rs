//! A stream on a card, and the launching of kernels on it.

use std::sync::Arc;

use mishear_base::error::Result;
use mishear_cuda::{Buffer, Module, Stream};

use super::tensor::{Tensor, View};

/// Launches the kernel of this name, with these blocks and threads, and these arguments.
macro_rules! launch {
    ($card:expr, $name:expr, $threads:expr $(, $argument:expr)*) => {{
        let (blocks, threads) = $threads;
        let run = |kernel: mishear_cuda::Kernel, arguments: &[*const std::ffi::c_void]| {
            // SAFETY: each use gives the arguments that kernels/ declares, and a kernel keeps within its views.
            unsafe { kernel.launch(&$card.stream, blocks, threads, arguments) }
        };
        run($card.kernels.kernel($name)?, &[$(std::ptr::from_ref(&$argument).cast()),*])
    }};
}
pub(super) use launch;

pub const THREADS: usize = 128;

pub struct Card {
    pub stream: Arc<Stream>,
    pub kernels: Arc<Module>,
}

/// A thread for each value.
pub fn each_value(tensor: &Tensor) -> ([usize; 2], usize) {
    ([(tensor.rows() * tensor.columns()).div_ceil(THREADS), 1], THREADS)
}

pub fn warps(count: usize) -> ([usize; 2], usize) {
    ([(32 * count).div_ceil(THREADS), 1], THREADS)
}

impl Card {
    /// It holds anything until it is written.
    pub fn blank(&self, rows: usize, columns: usize) -> Result<Tensor> {
        Tensor::new(&self.stream, rows, columns)
    }

    /// These rows of the table, each with its row of `added`, if that is given.
    pub fn gather(&self, table: &Tensor, rows: &[i32], added: Option<&Tensor>) -> Result<Tensor> {
        assert!(rows.iter().all(|&row| (row as usize) < table.rows()));
        let (out, rows) = (self.blank(rows.len(), table.columns())?, Buffer::of(&self.stream, rows)?);
        launch!(self, c"gather", each_value(&out), out.view, table.view, rows.address(), View::of(added))?;
        Ok(out)
    }
}
