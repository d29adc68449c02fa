//! Finding the driver's functions, and turning their answers into errors.

use std::ffi::{c_int, c_void};

use libloading::Library;
use mishear_base::error::{Error, Result};
use once_cell::sync::OnceCell;

const DRIVER: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Calls the driver's function of that name, whose parameters have these types.
macro_rules! call {
    ($name:literal $(, $argument:expr => $kind:ty)*) => {{
        static FUNCTION: once_cell::sync::OnceCell<unsafe extern "C" fn($($kind),*) -> std::ffi::c_int> =
            once_cell::sync::OnceCell::new();
        let function = FUNCTION.get_or_try_init(|| $crate::driver::function($name));
        function.and_then(|function| $crate::driver::outcome($name, function($($argument),*)))
    }};
}
pub(crate) use call;

/// One of the driver's objects, which any thread may use.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Handle(pub *mut c_void);

// SAFETY: the driver's objects belong to no thread, and it locks them itself.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

/// # Safety
/// `T` is the type of that function.
pub unsafe fn function<T: Copy>(name: &str) -> Result<T> {
    static LIBRARY: OnceCell<Library> = OnceCell::new();
    // SAFETY: it is the driver, which is made to be loaded so, and is never unloaded.
    unsafe {
        let unloadable = |cause| Error::Engine(format!("NVIDIA's driver cannot be loaded: {cause}"));
        let library = LIBRARY.get_or_try_init(|| Library::new(DRIVER).map_err(unloadable))?;
        let too_old = |cause| Error::Engine(format!("NVIDIA's driver is too old: {cause}"));
        library.get::<T>(name.as_bytes()).map(|function| *function).map_err(too_old)
    }
}

pub fn outcome(name: &str, code: c_int) -> Result<()> {
    match code {
        0 => Ok(()),
        2 => Err(Error::Engine("the GPU is out of memory".into())),
        _ => Err(Error::Engine(format!("NVIDIA's driver answers {name} with CUDA error {code}"))),
    }
}
