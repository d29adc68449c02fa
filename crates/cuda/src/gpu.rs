//! The cards, and what they have free.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::fmt;

use mishear_base::error::{Error, Result};

use super::driver::{Handle, call};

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

    /// The first number of its compute capability: 8 for an A100, and 9 for an H100.
    pub fn generation(&self) -> Result<i32> {
        const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
        let mut major = 0;
        // SAFETY: the types are those of cuda.h.
        unsafe {
            call!("cuDeviceGetAttribute", &mut major => *mut c_int, COMPUTE_CAPABILITY_MAJOR => c_int, self.handle => c_int)?;
        }
        Ok(major)
    }

    /// In bytes.
    pub fn free_memory(&self) -> Result<u64> {
        let (mut context, mut free, mut total) = (self.context()?, 0, 0);
        // SAFETY: the types are those of cuda.h, and the context is popped on the thread that pushed it.
        unsafe {
            call!("cuCtxPushCurrent_v2", context => Handle)?;
            let answer = call!("cuMemGetInfo_v2", &mut free => *mut usize, &mut total => *mut usize);
            call!("cuCtxPopCurrent_v2", &mut context => *mut Handle).and(answer)?;
        }
        Ok(free as u64)
    }

    /// Has memory that streams free kept for their next use. By default it would go back at each wait.
    pub fn keep_freed_memory(&self) -> Result<()> {
        const RELEASE_THRESHOLD: c_int = 4;
        let (mut pool, mut all) = (Handle::default(), u64::MAX);
        // SAFETY: the types are those of cuda.h, and that attribute is 64 bits.
        unsafe {
            call!("cuDeviceGetDefaultMemPool", &mut pool => *mut Handle, self.handle => c_int)?;
            call!("cuMemPoolSetAttribute", pool => Handle, RELEASE_THRESHOLD => c_int, (&raw mut all).cast() => *mut c_void)
        }
    }

    /// The one that ggml and ONNX Runtime use too. It is left open.
    pub(crate) fn context(&self) -> Result<Handle> {
        let mut context = Handle::default();
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuDevicePrimaryCtxRetain", &mut context => *mut Handle, self.handle => c_int)? };
        Ok(context)
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GPU {} ({}, cuda)", self.number, self.name)
    }
}
