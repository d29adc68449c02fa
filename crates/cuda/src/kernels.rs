//! What `build.rs` compiled from kernels/, and launching it.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::ptr;
use std::sync::Arc;

use mishear_base::error::{Error, Result};

use super::driver::{Handle, call};
use super::gpu::Gpu;
use super::stream::{Priority, Stream};

/// The driver reads it in words.
#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);

/// Empty in all but a `cuda` build.
static IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin")));

/// As [`Kernels::launch`], with the arguments as values.
#[macro_export]
macro_rules! launch {
    ($kernels:expr, $stream:expr, $name:expr, $threads:expr $(, $argument:expr)*) => {
        $kernels.launch($stream, $name, $threads, &[$(std::ptr::from_ref(&$argument).cast()),*])
    };
}

/// The kernels, loaded on one card.
pub struct Kernels {
    module: Handle,
    stream: Arc<Stream>,
}

impl Kernels {
    /// Whether this build has them.
    pub const ARE_BUILT: bool = cfg!(feature = "kernels");

    /// Refuses a card that cannot run them.
    pub fn require_fit(gpu: &Gpu) -> Result<()> {
        match Self::ARE_BUILT && gpu.generation()? >= 8 {
            true => Ok(()),
            false => Err(Error::Engine(format!(
                "mishear's kernels need a cuda build and compute capability 8, which {gpu} lacks"
            ))),
        }
    }

    pub fn load(gpu: &Gpu) -> Result<Self> {
        Self::require_fit(gpu)?;
        let (stream, mut module) = (Stream::new(gpu, Priority::Normal)?, Handle::default());
        // SAFETY: the types are those of cuda.h, and the image is from nvcc.
        unsafe { call!("cuModuleLoadData", &mut module => *mut Handle, IMAGE.0.as_ptr() => *const u8)? };
        Ok(Self { module, stream })
    }

    /// Gives the stream a kernel to run, in a grid of blocks of so many threads.
    ///
    /// # Safety
    /// `arguments` point to values of its parameters' types, and with them it stays within live memory of this card.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        name: &CStr,
        (blocks, threads): ([usize; 2], usize),
        arguments: &[*const c_void],
    ) -> Result<()> {
        let ([across, down], stream, mut kernel) =
            (blocks.map(|count| count as c_uint), stream.current()?, Handle::default());
        // SAFETY: the types are those of cuda.h.
        unsafe {
            call!("cuModuleGetFunction", &mut kernel => *mut Handle, self.module => Handle, name.as_ptr() => *const c_char)?;
            call!(
                "cuLaunchKernel", kernel => Handle,
                across => c_uint, down => c_uint, 1 => c_uint, threads as c_uint => c_uint, 1 => c_uint, 1 => c_uint,
                0 => c_uint, stream => Handle, arguments.as_ptr() => *const *const c_void, ptr::null() => *const c_void
            )
        }
    }
}

impl Drop for Kernels {
    fn drop(&mut self) {
        // SAFETY: the types are those of cuda.h.
        let _ = self.stream.current().and_then(|_| unsafe { call!("cuModuleUnload", self.module => Handle) });
    }
}
