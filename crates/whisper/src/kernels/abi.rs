//! The structures through which ggml calls a backend. They are in `ggml-backend-impl.h`, which has no bindings.

use std::ffi::{c_char, c_int, c_void};

use whisper_rs_sys as sys;

/// The header's `GGML_BACKEND_API_VERSION`, and the release of whisper.cpp whose header this file mirrors.
pub const MIRRORED: (c_int, &str) = (2, "1.8.3");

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
