//! NVIDIA's driver, loaded at run time: its GPUs and their free memory, which ONNX Runtime does not tell.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::fmt;

use libloading::Library;
use mishear_base::error::{Error, Result};
use once_cell::sync::OnceCell;

const DRIVER: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// Calls the driver's function of that name, whose parameters have these types.
macro_rules! call {
    ($name:literal $(, $argument:expr => $kind:ty)*) => {
        driver()?
            .get::<unsafe extern "C" fn($($kind),*) -> c_int>($name.as_bytes())
            .map_err(|cause| Error::Engine(format!("NVIDIA's driver is too old: {cause}")))
            .and_then(|function| match function($($argument),*) {
                0 => Ok(()),
                code => Err(Error::Engine(format!("NVIDIA's driver answers {} with CUDA error {code}", $name))),
            })
    };
}

fn driver() -> Result<&'static Library> {
    static LIBRARY: OnceCell<Library> = OnceCell::new();
    // SAFETY: it is the driver, which is made to be loaded so.
    LIBRARY.get_or_try_init(|| unsafe {
        Library::new(DRIVER).map_err(|cause| Error::Engine(format!("NVIDIA's driver cannot be loaded: {cause}")))
    })
}

pub struct Gpu {
    /// CUDA's own, so `CUDA_VISIBLE_DEVICES` applies.
    pub number: usize,
    handle: c_int,
    name: String,
}

impl Gpu {
    /// Those with these numbers, or else the first.
    pub fn choose(numbers: &[usize]) -> Result<Vec<Self>> {
        let mut count = 0;
        // SAFETY: the types are those of cuda.h.
        unsafe {
            call!("cuInit", 0 => c_uint)?;
            call!("cuDeviceGetCount", &mut count => *mut c_int)?;
        }
        let find = |&number: &usize| {
            if number >= count as usize {
                return Err(Error::Engine(format!("there is no GPU {number}: NVIDIA's driver has {count}, from 0")));
            }
            let (mut handle, mut name) = (0, [0_u8; 256]);
            // SAFETY: the types are those of cuda.h, and the name has room for that length.
            unsafe {
                call!("cuDeviceGet", &mut handle => *mut c_int, number as c_int => c_int)?;
                call!("cuDeviceGetName", name.as_mut_ptr() => *mut u8, 255 => c_int, handle => c_int)?;
            }
            let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into();
            Ok(Self { number, handle, name })
        };
        if numbers.is_empty() { &[0] } else { numbers }.iter().map(find).collect()
    }

    /// In bytes. It opens the context that ONNX Runtime goes on to use, and leaves it open.
    pub fn free_memory(&self) -> Result<u64> {
        let (mut context, mut free, mut total) = (std::ptr::null_mut(), 0, 0);
        // SAFETY: the types are those of cuda.h, and the context is popped on the thread that pushed it.
        unsafe {
            call!("cuDevicePrimaryCtxRetain", &mut context => *mut *mut c_void, self.handle => c_int)?;
            call!("cuCtxPushCurrent_v2", context => *mut c_void)?;
            let answer = call!("cuMemGetInfo_v2", &mut free => *mut usize, &mut total => *mut usize);
            call!("cuCtxPopCurrent_v2", &mut context => *mut *mut c_void).and(answer)?;
        }
        Ok(free as u64)
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GPU {} ({}, cuda)", self.number, self.name)
    }
}
