//! Repeats the decoder's steps on an NVIDIA card as CUDA graphs.
//!
//! For each token, ggml launches some 200 small kernels, and the driver takes the launches of all threads one at a
//! time. That, and not the card, would set the pace. But a state's step for the nth token is the same for every clip,
//! down to its addresses. So it is recorded once, and then costs one launch. The kernels, and so the results, are ggml's.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::{Arc, Mutex, OnceLock};

use mishear_base::error::{Error, Result};
use mishear_base::threads::lock;
use mishear_cuda::{Gpu, Graph, Stream};
use rustc_hash::FxHashMap;
use whisper_rs_sys as sys;

use super::abi::{Backend, Device, Event};
use super::log::text;

/// The most steps that one state remembers. A window has at most 224 tokens.
const MOST_STEPS: usize = 256;

type Start = extern "C" fn(*const Device, *const c_char) -> *mut Backend;
type Compute = unsafe extern "C" fn(*mut Backend, *mut sys::ggml_cgraph) -> sys::ggml_status;

/// The CUDA backend's own, which is the same for every card.
static START: OnceLock<Start> = OnceLock::new();
/// By the address of its backend.
static REPLAYERS: Mutex<BTreeMap<usize, Arc<Mutex<Replayer>>>> = Mutex::new(BTreeMap::new());

/// Has every backend that this device starts from now on repeat its steps.
///
/// # Safety
/// It is one of the CUDA backend's devices, in the release that `abi` mirrors, and no other thread is starting it.
pub unsafe fn install(device: sys::ggml_backend_dev_t) {
    // SAFETY: that backend makes its devices on the heap, and never frees them.
    unsafe {
        let own = &raw mut (*device.cast::<Device>()).start;
        START.get_or_init(|| *own);
        *own = start;
    }
}

extern "C" fn start(device: *const Device, options: *const c_char) -> *mut Backend {
    let backend = START.get().map_or(std::ptr::null_mut(), |start| start(device, options));
    // SAFETY: the backend is new, so nothing else uses it. Without a replayer, it works as it would have.
    unsafe {
        if let Some(Ok(replayer)) = backend.as_ref().map(|backend| Replayer::new(backend)) {
            lock(&REPLAYERS).insert(backend.addr(), Arc::new(Mutex::new(replayer)));
            ((*backend).compute, (*backend).free) = (compute, free);
        }
    }
    backend
}

unsafe extern "C" fn compute(backend: *mut Backend, graph: *mut sys::ggml_cgraph) -> sys::ggml_status {
    let replayer = lock(&REPLAYERS).get(&backend.addr()).cloned();
    // SAFETY: ggml passes the backend and a graph that it has given memory.
    match replayer.map(|replayer| unsafe { lock(&replayer).compute(backend, graph) }) {
        Some(Ok(())) => return sys::ggml_status_GGML_STATUS_SUCCESS,
        Some(Err(cause)) => tracing::warn!("Whisper failed on the GPU: {cause}"),
        None => {}
    }
    sys::ggml_status_GGML_STATUS_FAILED
}

unsafe extern "C" fn free(backend: *mut Backend) {
    let Some(replayer) = lock(&REPLAYERS).remove(&backend.addr()) else { return };
    let replayer = lock(&replayer);
    // SAFETY: ggml frees a backend once, and the event was its replayer's alone.
    unsafe {
        sys::ggml_backend_event_free(replayer.event.cast());
        (replayer.free)(backend);
    }
}

struct Replayer {
    /// The backend's own.
    compute: Compute,
    free: unsafe extern "C" fn(*mut Backend),
    /// ggml hides its stream. This one records and repeats the work, and the two wait for each other through `event`.
    stream: Arc<Stream>,
    event: *mut Event,
    /// A step is recorded when it comes a second time. By then ggml has set up all that it needs.
    steps: FxHashMap<Vec<u64>, Option<Graph>>,
}

// SAFETY: an event belongs to no thread.
unsafe impl Send for Replayer {}

impl Replayer {
    unsafe fn new(backend: &Backend) -> Result<Self> {
        let device = std::ptr::from_ref(backend.device).cast_mut().cast();
        // SAFETY: the device is alive. Its name is such as `CUDA0`.
        let name = unsafe { text(sys::ggml_backend_dev_name(device)) };
        let number = name.trim_start_matches("CUDA").parse().map_err(|_| Error::Engine(name.clone()))?;
        let stream = Stream::new(&Gpu::choose(&[number])?[0])?;
        // SAFETY: as above.
        let event = unsafe { sys::ggml_backend_event_new(device) }.cast::<Event>();
        let replayer =
            Self { compute: backend.compute, free: backend.free, stream, event, steps: FxHashMap::default() };
        if event.is_null() { Err(Error::Engine(name)) } else { Ok(replayer) }
    }

    unsafe fn compute(&mut self, backend: *mut Backend, graph: *mut sys::ggml_cgraph) -> Result<()> {
        let (compute, stream, event) = (self.compute, &self.stream, self.event);
        // SAFETY: all of these are alive. A graph is repeated only for a step with the same addresses and shapes.
        unsafe {
            let directly = || match compute(backend, graph) {
                sys::ggml_status_GGML_STATUS_SUCCESS => Ok(()),
                status => Err(Error::Engine(format!("ggml's status is {status}"))),
            };
            let ours_after_ggmls = || {
                sys::ggml_backend_event_record(event.cast(), backend.cast());
                stream.wait_for((*event).context)
            };
            let ggmls_after_ours =
                || stream.record((*event).context).map(|()| sys::ggml_backend_event_wait(backend.cast(), event.cast()));
            let key = fingerprint(graph);
            let Some(known) = self.steps.get_mut(&key) else {
                if self.steps.len() < MOST_STEPS {
                    self.steps.insert(key, None);
                }
                return directly();
            };
            let recorded = match known {
                Some(recorded) => recorded,
                None => known.insert(Graph::capture(stream, || {
                    ggmls_after_ours().and_then(|()| directly().and(ours_after_ggmls()))
                })?),
            };
            ours_after_ggmls()?;
            recorded.launch()?;
            ggmls_after_ours()
        }
    }
}

/// All that decides which kernels a graph launches, and with what.
unsafe fn fingerprint(graph: *mut sys::ggml_cgraph) -> Vec<u64> {
    let place = |tensor: &sys::ggml_tensor| {
        let layout = tensor.ne.map(|length| length as u64).into_iter().chain(tensor.nb.map(|stride| stride as u64));
        layout.chain([tensor.data.addr() as u64, tensor.type_ as u64])
    };
    let mut words = Vec::new();
    // SAFETY: each index is below the count, and a node's sources are alive or null.
    unsafe {
        for node in (0..sys::ggml_graph_n_nodes(graph)).map(|index| &*sys::ggml_graph_node(graph, index)) {
            words.extend(place(node).chain([node.op as u64]));
            words.extend(
                node.op_params.as_chunks().0.iter().map(|&[low, high]| u64::from(low as u32) | (high as u64) << 32),
            );
            words.extend(node.src.iter().filter_map(|source| source.as_ref()).flat_map(place));
        }
    }
    words
}
