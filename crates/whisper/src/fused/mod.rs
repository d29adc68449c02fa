//! The decoder's steps on an NVIDIA card, in a quarter of the kernels.
//!
//! For each token, ggml launches some 200 small kernels, and their number sets the pace of the whole card. So the CUDA
//! backend is asked through this module, which does such a step with fused kernels, and passes on every other graph.
#![allow(unsafe_code)]

mod launch;
mod step;

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::{Arc, Mutex, OnceLock};

use mishear_base::error::{Error, Result};
use mishear_base::threads::lock;
use mishear_cuda::Kernels;
use whisper_rs_sys as sys;

use super::abi::{self, Backend, Device};
use super::gpus::Gpu;
use super::log::text;
use launch::Launcher;
use step::Step;

/// The CUDA backend's own, which is the same for every card.
static START: OnceLock<extern "C" fn(*const Device, *const c_char) -> *mut Backend> = OnceLock::new();
/// By the address of its backend.
static HOOKS: Mutex<BTreeMap<usize, Arc<Hook>>> = Mutex::new(BTreeMap::new());

/// A backend's own functions, and what stands in for the first.
struct Hook {
    compute: unsafe extern "C" fn(*mut Backend, *mut sys::ggml_cgraph) -> sys::ggml_status,
    free: unsafe extern "C" fn(*mut Backend),
    launcher: Launcher,
}

/// Whether the decoder on this GPU is ours.
pub fn serves(gpu: &Gpu) -> bool {
    let fits = || card(&gpu.name).and_then(|card| Kernels::require_fit(&card)).is_ok();
    gpu.backend == "cuda" && abi::is_switched_off().is_ok_and(|is_off| !is_off) && fits()
}

/// From ggml's name for it, such as `CUDA0`.
fn card(name: &str) -> Result<mishear_cuda::Gpu> {
    let number = name.trim_start_matches("CUDA").parse().map_err(|_| Error::Engine(format!("{name} is no card")))?;
    Ok(mishear_cuda::Gpu::choose(&[number])?.remove(0))
}

/// Takes over the steps of every state that is made on this GPU from now on, if it [`serves`] that.
///
/// # Safety
/// [`abi::check`] has passed, and the caller holds the lock on ggml's devices.
pub unsafe fn install(gpu: &Gpu) {
    if let Some(device) = gpu.device().filter(|_| serves(gpu)) {
        // SAFETY: the CUDA backend makes its devices on the heap, and never frees them.
        unsafe {
            let own = &raw mut (*device.cast::<Device>()).start;
            START.get_or_init(|| *own);
            *own = start;
        }
    }
}

/// Null if it cannot start. Going on with ggml's kernels would give takes that are recorded as ours.
extern "C" fn start(device: *const Device, options: *const c_char) -> *mut Backend {
    // SAFETY: ggml passes its device, and the backend is new, so nothing else uses it.
    unsafe {
        let name = text(sys::ggml_backend_dev_name(device.cast_mut().cast()));
        let launcher = card(&name).and_then(|card| Launcher::new(&card)).inspect_err(|cause| tracing::warn!("{cause}"));
        let (Ok(launcher), Some(own_start)) = (launcher, START.get()) else { return std::ptr::null_mut() };
        let backend = own_start(device, options);
        if let Some(own) = backend.as_mut() {
            lock(&HOOKS).insert(backend.addr(), Arc::new(Hook { compute: own.compute, free: own.free, launcher }));
            (own.compute, own.free) = (compute, free);
        }
        backend
    }
}

unsafe extern "C" fn compute(backend: *mut Backend, graph: *mut sys::ggml_cgraph) -> sys::ggml_status {
    let Some(hook) = lock(&HOOKS).get(&backend.addr()).cloned() else { return sys::ggml_status_GGML_STATUS_FAILED };
    // SAFETY: ggml passes the backend, and a graph whose tensors are alive and have their memory on its card.
    unsafe {
        let nodes =
            Vec::from_iter((0..sys::ggml_graph_n_nodes(graph)).map(|index| &*sys::ggml_graph_node(graph, index)));
        let Some(step) = Step::read(&nodes) else { return (hook.compute)(backend, graph) };
        // Our stream knows nothing of what ggml's has in hand.
        sys::ggml_backend_synchronize(backend.cast());
        hook.launcher.run(&step).map_or_else(
            |cause| {
                tracing::warn!("Whisper failed on the GPU: {cause}");
                sys::ggml_status_GGML_STATUS_FAILED
            },
            |()| sys::ggml_status_GGML_STATUS_SUCCESS,
        )
    }
}

unsafe extern "C" fn free(backend: *mut Backend) {
    let Some(hook) = lock(&HOOKS).remove(&backend.addr()) else { return };
    // SAFETY: ggml frees a backend once.
    unsafe { (hook.free)(backend) }
}
