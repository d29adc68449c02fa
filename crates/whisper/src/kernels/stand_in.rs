//! A device that whisper.cpp takes for a GPU. It reports the free memory that a test gives it, and computes on the CPU.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicUsize, Ordering};

use whisper_rs_sys as sys;

use super::device::DEVICE;
use crate::abi::{Backend, Device};

/// ggml sees only the first field.
#[repr(C)]
pub struct StandInGpu {
    device: Device,
    description: &'static CStr,
    is_integrated: bool,
    pub free_bytes: AtomicUsize,
    /// How many states have been made on it.
    pub states: AtomicUsize,
}

impl StandInGpu {
    /// It stays for the rest of the process, so the test needs one of its own.
    pub fn register(name: &'static CStr, is_integrated: bool, free_bytes: usize) -> &'static Self {
        let device = Device { description, memory, kind, start, ..DEVICE };
        let (free_bytes, states) = (free_bytes.into(), 0.into());
        let gpu = Box::leak(Box::new(Self { device, description: name, is_integrated, free_bytes, states }));
        // SAFETY: it has the layout of a device, is never freed, and no other thread is running.
        unsafe { sys::ggml_backend_device_register(std::ptr::from_mut(gpu).cast()) };
        gpu
    }

    fn of(device: *const Device) -> &'static Self {
        // SAFETY: these functions are reached only through a device that `register` made.
        unsafe { &*device.cast() }
    }
}

extern "C" fn description(device: *const Device) -> *const c_char {
    StandInGpu::of(device).description.as_ptr()
}

unsafe extern "C" fn memory(device: *const Device, free: *mut usize, total: *mut usize) {
    // SAFETY: ggml passes two places to fill.
    unsafe { (*free, *total) = (StandInGpu::of(device).free_bytes.load(Ordering::SeqCst), 1 << 40) }
}

extern "C" fn kind(device: *const Device) -> sys::ggml_backend_dev_type {
    match StandInGpu::of(device).is_integrated {
        true => sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_IGPU,
        false => sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_GPU,
    }
}

extern "C" fn start(device: *const Device, options: *const c_char) -> *mut Backend {
    StandInGpu::of(device).states.fetch_add(1, Ordering::SeqCst);
    (DEVICE.start)(device, options)
}
