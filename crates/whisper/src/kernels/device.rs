//! The backend as ggml sees it: an accelerator that works on the CPU's own buffers.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::Once;

use whisper_rs_sys as sys;

use super::graph::{self, Context};
use super::tensor::Tensor;
use crate::abi::{self, Backend, Device, Registry};

const NAME: &CStr = c"mishear";
const KIND: sys::ggml_backend_dev_type = sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_ACCEL;

static REGISTRY: Registry =
    Registry { api_version: abi::API_VERSION, name, device_count, device, proc_address: None, context: None };

pub(super) static DEVICE: Device = Device {
    name,
    description: name,
    memory,
    kind,
    properties,
    start,
    buffer_type,
    host_buffers: [None; 2],
    supports_op,
    supports_buffer_type,
    offload_op: None,
    events: [None; 3],
    registry: &REGISTRY,
    context: None,
};

/// Whether the processor has the vector instructions without which ggml's own loops are quicker.
pub fn is_usable() -> bool {
    #[cfg(target_arch = "x86_64")]
    return rten_simd::isa::Avx2Isa::new().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    cfg!(target_arch = "aarch64")
}

/// Offers the backend to every whisper.cpp state that is made from now on.
///
/// # Safety
/// [`abi::check`] has passed, and no other thread is reading ggml's list of devices.
pub unsafe fn register() {
    if is_usable() {
        static ONCE: Once = Once::new();
        // SAFETY: the device has the layout of this version, and ggml never writes to it.
        ONCE.call_once(|| unsafe { sys::ggml_backend_device_register(as_ggml()) });
    }
}

pub fn as_ggml() -> sys::ggml_backend_dev_t {
    ptr::from_ref(&DEVICE).cast_mut().cast()
}

extern "C" fn name<T>(_: *const T) -> *const c_char {
    NAME.as_ptr()
}

extern "C" fn device_count(_: *const Registry) -> usize {
    1
}

extern "C" fn device(_: *const Registry, _: usize) -> *const Device {
    &DEVICE
}

unsafe extern "C" fn memory(_: *const Device, free: *mut usize, total: *mut usize) {
    // SAFETY: ggml passes two places to fill.
    unsafe { (*free, *total) = (0, 0) }
}

extern "C" fn kind(_: *const Device) -> sys::ggml_backend_dev_type {
    KIND
}

unsafe extern "C" fn properties(_: *const Device, properties: *mut sys::ggml_backend_dev_props) {
    // SAFETY: ggml passes a structure that it has filled with zeros.
    let properties = unsafe { &mut *properties };
    (properties.name, properties.description, properties.type_) = (NAME.as_ptr(), NAME.as_ptr(), KIND);
}

unsafe extern "C" fn buffer_type(_: *const Device) -> sys::ggml_backend_buffer_type_t {
    // SAFETY: takes no argument.
    unsafe { sys::ggml_backend_cpu_buffer_type() }
}

unsafe extern "C" fn supports_buffer_type(_: *const Device, kind: sys::ggml_backend_buffer_type_t) -> bool {
    // SAFETY: ggml passes one of its buffer types.
    unsafe { sys::ggml_backend_buft_is_host(kind) }
}

unsafe extern "C" fn supports_op(_: *const Device, node: *const sys::ggml_tensor) -> bool {
    // SAFETY: ggml passes a node of the graph that it is scheduling.
    catch_unwind(|| graph::supports(unsafe { Tensor::new(node) })).unwrap_or(false)
}

extern "C" fn start(_: *const Device, _: *const c_char) -> *mut Backend {
    Box::into_raw(Box::new(Backend {
        guid: b"mishear backend.",
        name,
        free,
        asynchronous: [None; 4],
        plans: [None; 4],
        compute,
        events: [None; 2],
        optimise: None,
        device: &DEVICE,
        context: Box::into_raw(Box::<Context>::default()).cast(),
    }))
}

unsafe extern "C" fn free(backend: *mut Backend) {
    // SAFETY: both boxes are from `start`, and ggml frees a backend once.
    drop(unsafe { Box::from_raw(Box::from_raw(backend).context.cast::<Context>()) });
}

unsafe extern "C" fn compute(backend: *mut Backend, graph: *mut sys::ggml_cgraph) -> sys::ggml_status {
    // SAFETY: a backend and its graph belong to one state, and so to one thread. ggml has given every node
    // its memory, in a buffer that `supports_buffer_type` accepted.
    let done = catch_unwind(AssertUnwindSafe(|| unsafe {
        let nodes = (0..sys::ggml_graph_n_nodes(graph)).map(|index| Tensor::new(sys::ggml_graph_node(graph, index)));
        graph::compute(&nodes.collect::<Vec<_>>(), &mut *(*backend).context.cast())
    }));
    match done {
        Ok(Some(())) => sys::ggml_status_GGML_STATUS_SUCCESS,
        _ => sys::ggml_status_GGML_STATUS_FAILED,
    }
}
