//! Work that a card does in order, and memory that is taken and freed in that order.

use std::ffi::{c_uint, c_void};
use std::sync::Arc;

use mishear_base::error::Result;

use super::driver::{Handle, call};
use super::gpu::Gpu;

pub struct Stream {
    context: Handle,
    handle: Handle,
    /// To sleep on. Waiting for the stream itself would spin a core.
    done: Handle,
}

impl Stream {
    pub fn new(gpu: &Gpu) -> Result<Arc<Self>> {
        const NON_BLOCKING: c_uint = 1;
        const BLOCKING_AND_UNTIMED: c_uint = 3;
        let mut stream = Self { context: gpu.context()?, handle: Handle::default(), done: Handle::default() };
        stream.current()?;
        // SAFETY: the types are those of cuda.h.
        unsafe {
            call!("cuStreamCreate", &mut stream.handle => *mut Handle, NON_BLOCKING => c_uint)?;
            call!("cuEventCreate", &mut stream.done => *mut Handle, BLOCKING_AND_UNTIMED => c_uint)?;
        }
        Ok(Arc::new(stream))
    }

    /// Makes its card this thread's, which every call with it needs.
    pub(crate) fn current(&self) -> Result<Handle> {
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuCtxSetCurrent", self.context => Handle) }.map(|()| self.handle)
    }

    /// Sleeps until all its work is done.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the types are those of cuda.h.
        unsafe { self.record(self.done.0).and_then(|()| call!("cuEventSynchronize", self.done => Handle)) }
    }

    /// Has the event happen once its work so far is done.
    ///
    /// # Safety
    /// `event` is a live event of the same card.
    pub unsafe fn record(&self, event: *mut c_void) -> Result<()> {
        let stream = self.current()?;
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuEventRecord", event => *mut c_void, stream => Handle) }
    }

    /// Holds back its later work until the event has happened.
    ///
    /// # Safety
    /// `event` is a live event.
    pub unsafe fn wait_for(&self, event: *mut c_void) -> Result<()> {
        let stream = self.current()?;
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuStreamWaitEvent", stream => Handle, event => *mut c_void, 0 => c_uint) }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: the types are those of cuda.h. The driver lets work in hand finish, and refuses a null handle.
        let _ = self.current().and_then(|stream| unsafe {
            call!("cuEventDestroy_v2", self.done => Handle).and(call!("cuStreamDestroy_v2", stream => Handle))
        });
    }
}

/// Memory on a card. It is freed after the work that its stream was given before the drop.
pub struct Buffer {
    address: u64,
    bytes: usize,
    stream: Arc<Stream>,
}

impl Buffer {
    /// It holds anything until it is written.
    pub fn new(stream: &Arc<Stream>, bytes: usize) -> Result<Self> {
        let (mut address, handle) = (0, stream.current()?);
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuMemAllocAsync", &mut address => *mut u64, bytes => usize, handle => Handle)? };
        Ok(Self { address, bytes, stream: Arc::clone(stream) })
    }

    pub fn of<T: Copy>(stream: &Arc<Stream>, values: &[T]) -> Result<Self> {
        let (buffer, from) = (Self::new(stream, size_of_val(values))?, values.as_ptr().cast());
        // SAFETY: both hold that many bytes. The driver has read ordinary memory by the time that it returns.
        unsafe {
            call!("cuMemcpyHtoDAsync_v2", buffer.address => u64, from => *const c_void, buffer.bytes => usize, stream.handle => Handle)?;
        }
        Ok(buffer)
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    /// What it holds once its stream's work is done.
    pub fn floats(&self) -> Result<Vec<f32>> {
        let mut values = vec![0.0_f32; self.bytes / 4];
        self.stream.finish()?;
        let (to, bytes) = (values.as_mut_ptr().cast(), size_of_val(&values[..]));
        // SAFETY: both hold that many bytes. The driver has written ordinary memory by the time that it returns.
        unsafe {
            call!("cuMemcpyDtoHAsync_v2", to => *mut c_void, self.address => u64, bytes => usize, self.stream.handle => Handle)?;
        }
        Ok(values)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the address came from this stream's `cuMemAllocAsync`, and is freed once.
        let free = |stream| unsafe { call!("cuMemFreeAsync", self.address => u64, stream => Handle) };
        let _ = self.stream.current().and_then(free);
    }
}
