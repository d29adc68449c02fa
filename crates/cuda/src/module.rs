//! Compiled kernels, and launching them.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use mishear_base::error::Result;

use super::driver::{Handle, call};
use super::stream::Stream;

/// Kernels that are loaded on one card.
pub struct Module {
    handle: Handle,
    stream: Arc<Stream>,
}

pub struct Kernel<'a>(Handle, PhantomData<&'a Module>);

impl Module {
    /// Loads them on the stream's card.
    ///
    /// # Safety
    /// `image` is a whole fat binary from `nvcc`.
    pub unsafe fn load(stream: &Arc<Stream>, image: &[u8]) -> Result<Self> {
        // The driver reads it in words.
        let (words, mut handle) = (image.chunks(8).map(word).collect::<Vec<_>>(), Handle::default());
        stream.current()?;
        // SAFETY: the types are those of cuda.h, and the driver keeps a copy of the image.
        unsafe { call!("cuModuleLoadData", &mut handle => *mut Handle, words.as_ptr() => *const u64)? };
        Ok(Self { handle, stream: Arc::clone(stream) })
    }

    pub fn kernel(&self, name: &CStr) -> Result<Kernel<'_>> {
        let mut kernel = Handle::default();
        self.stream.current()?;
        // SAFETY: the types are those of cuda.h.
        unsafe {
            call!("cuModuleGetFunction", &mut kernel => *mut Handle, self.handle => Handle, name.as_ptr() => *const c_char)?;
        }
        Ok(Kernel(kernel, PhantomData))
    }
}

fn word(bytes: &[u8]) -> u64 {
    u64::from_ne_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the types are those of cuda.h, and no kernel outlives its module.
        let _ = self.stream.current().and_then(|_| unsafe { call!("cuModuleUnload", self.handle => Handle) });
    }
}

impl Kernel<'_> {
    /// # Safety
    /// `arguments` point to values of its parameters' types, and with them it stays within live memory of this card.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        blocks: [usize; 2],
        threads: usize,
        arguments: &[*const c_void],
    ) -> Result<()> {
        let ([across, down], stream) = (blocks.map(|count| count as c_uint), stream.current()?);
        // SAFETY: the types are those of cuda.h.
        unsafe {
            call!(
                "cuLaunchKernel", self.0 => Handle,
                across => c_uint, down => c_uint, 1 => c_uint, threads as c_uint => c_uint, 1 => c_uint, 1 => c_uint,
                0 => c_uint, stream => Handle, arguments.as_ptr() => *const *const c_void, ptr::null() => *const c_void
            )
        }
    }
}
