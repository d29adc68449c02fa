//! The structures through which ggml calls a backend. They are in `ggml-backend-impl.h`, which has no bindings.
//! So they are mirrored here, and checked against that header before they are used.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};

use std::mem::offset_of;

use mishear_base::error::{Error, Result};
use mishear_base::message;
use whisper_rs_sys as sys;

/// The header's `GGML_BACKEND_API_VERSION`.
pub const API_VERSION: c_int = 2;
const SWITCH: &str = "MISHEAR_WHISPER_KERNELS";

/// Whether the user wants whisper.cpp as it is, with nothing of ours between it and ggml.
pub fn is_switched_off() -> Result<bool> {
    match std::env::var_os(SWITCH).unwrap_or_default().to_ascii_lowercase() {
        value if value.is_empty() || value == "on" => Ok(false),
        value if value == "off" => Ok(true),
        value => Err(Error::Input(message!("{SWITCH} is {value:?}, but must be on or off"))),
    }
}

/// Refuses a whisper.cpp whose header is laid out otherwise.
pub fn check() -> Result<()> {
    // SAFETY: abi.c defines it, with as many values.
    if unsafe { mishear_ggml_layout } == LAYOUT {
        return Ok(());
    }
    Err(Error::Engine(format!("this build's whisper.cpp is not the one that mishear's kernels fit; set {SWITCH}=off")))
}

unsafe extern "C" {
    static mishear_ggml_layout: [usize; LAYOUT.len()];
}

const LAYOUT: [usize; 30] = [
    API_VERSION as usize,
    size_of::<Registry>(),
    offset_of!(Registry, api_version),
    offset_of!(Registry, name),
    offset_of!(Registry, device_count),
    offset_of!(Registry, device),
    offset_of!(Registry, proc_address),
    offset_of!(Registry, context),
    size_of::<Device>(),
    offset_of!(Device, name),
    offset_of!(Device, description),
    offset_of!(Device, memory),
    offset_of!(Device, kind),
    offset_of!(Device, properties),
    offset_of!(Device, start),
    offset_of!(Device, buffer_type),
    offset_of!(Device, supports_op),
    offset_of!(Device, supports_buffer_type),
    offset_of!(Device, registry),
    offset_of!(Device, context),
    size_of::<Backend>(),
    offset_of!(Backend, guid),
    offset_of!(Backend, name),
    offset_of!(Backend, free),
    offset_of!(Backend, compute),
    offset_of!(Backend, device),
    offset_of!(Backend, context),
    size_of::<Event>(),
    offset_of!(Event, device),
    offset_of!(Event, context),
];

/// An optional function that is left out.
pub type Absent = Option<unsafe extern "C" fn()>;

/// `ggml_backend_reg`
#[repr(C)]
pub struct Registry {
    pub api_version: c_int,
    pub name: extern "C" fn(*const Registry) -> *const c_char,
    pub device_count: extern "C" fn(*const Registry) -> usize,
    pub device: extern "C" fn(*const Registry, usize) -> *const Device,
    pub proc_address: Absent,
    pub context: Option<&'static ()>,
}

/// `ggml_backend_device`
#[repr(C)]
pub struct Device {
    pub name: extern "C" fn(*const Device) -> *const c_char,
    pub description: extern "C" fn(*const Device) -> *const c_char,
    pub memory: unsafe extern "C" fn(*const Device, *mut usize, *mut usize),
    pub kind: extern "C" fn(*const Device) -> sys::ggml_backend_dev_type,
    pub properties: unsafe extern "C" fn(*const Device, *mut sys::ggml_backend_dev_props),
    pub start: extern "C" fn(*const Device, *const c_char) -> *mut Backend,
    pub buffer_type: unsafe extern "C" fn(*const Device) -> sys::ggml_backend_buffer_type_t,
    /// `get_host_buffer_type` and `buffer_from_host_ptr`.
    pub host_buffers: [Absent; 2],
    pub supports_op: unsafe extern "C" fn(*const Device, *const sys::ggml_tensor) -> bool,
    pub supports_buffer_type: unsafe extern "C" fn(*const Device, sys::ggml_backend_buffer_type_t) -> bool,
    pub offload_op: Absent,
    pub events: [Absent; 3],
    pub registry: &'static Registry,
    pub context: Option<&'static ()>,
}

/// `ggml_backend`
#[repr(C)]
pub struct Backend {
    pub guid: &'static sys::ggml_guid,
    pub name: extern "C" fn(*const Backend) -> *const c_char,
    pub free: unsafe extern "C" fn(*mut Backend),
    /// Three asynchronous copies, and `synchronize`.
    pub asynchronous: [Absent; 4],
    pub plans: [Absent; 4],
    pub compute: unsafe extern "C" fn(*mut Backend, *mut sys::ggml_cgraph) -> sys::ggml_status,
    pub events: [Absent; 2],
    pub optimise: Absent,
    pub device: &'static Device,
    pub context: *mut c_void,
}

/// `ggml_backend_event`
#[repr(C)]
pub struct Event {
    pub device: *const Device,
    /// In the CUDA backend, the driver's own event.
    pub context: *mut c_void,
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_mirrored_structures_are_laid_out_as_in_the_header() {
        // SAFETY: abi.c defines it, with as many values.
        assert_eq!(unsafe { super::mishear_ggml_layout }, super::LAYOUT);
    }
}
