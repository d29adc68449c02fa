//! whisper.cpp's C interface. The safe one in whisper-rs cannot decode from a mel made elsewhere.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, Once};

use whisper_rs_sys as sys;

use super::{Device, backend};
use crate::util::error::{Error, Result};
use crate::util::threads::lock;

/// Held to read or add to ggml's list of devices, and while a GPU backend sets up its shared devices.
static DEVICES: Mutex<()> = Mutex::new(());

/// The options of [`State::transcribe`], as a run records them.
pub fn decoding(trimmed: bool) -> serde_json::Value {
    serde_json::json!({
        "language": "zh",
        "strategy": "greedy",
        "temperature": 0,
        "fallback": false,
        "suppress_non_speech_tokens": true,
        "audio_context": if trimmed { "trimmed" } else { "full" },
    })
}

#[derive(Debug, Clone)]
pub struct Gpu {
    /// `cuda`, `vulkan` or `metal`.
    pub backend: String,
    pub description: String,
}

/// How whisper.cpp was compiled, and what it finds on this machine.
pub struct Build {
    pub version: String,
    pub fast_kernels: bool,
    pub gpu_features: Vec<&'static str>,
}

impl Build {
    pub fn describe() -> Self {
        let features = [
            ("cuda", cfg!(feature = "cuda")),
            ("vulkan", cfg!(feature = "vulkan")),
            ("metal", cfg!(feature = "metal")),
        ];
        // SAFETY: the version is a static C string.
        let version = unsafe { text(sys::whisper_version()) };
        let gpu_features = features.into_iter().filter_map(|(name, on)| on.then_some(name)).collect();
        Self { version, fast_kernels: backend::is_usable(), gpu_features }
    }

    /// The device that whisper.cpp would take: the first GPU.
    pub fn gpu() -> Option<Gpu> {
        capture_logs();
        let _turn = lock(&DEVICES);
        let kinds = [
            sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_GPU,
            sys::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_IGPU,
        ];
        // SAFETY: indices are below the count, and devices and their names last as long as the process.
        unsafe {
            let mut devices = (0..sys::ggml_backend_dev_count()).map(|index| sys::ggml_backend_dev_get(index));
            let device = devices.find(|&device| kinds.contains(&sys::ggml_backend_dev_type(device)))?;
            Some(Gpu {
                backend: text(sys::ggml_backend_reg_name(sys::ggml_backend_dev_backend_reg(device))).to_lowercase(),
                description: text(sys::ggml_backend_dev_description(device)),
            })
        }
    }
}

pub fn choose_gpu(device: Device) -> Result<Option<Gpu>> {
    let gpu = if device == Device::Cpu { None } else { Build::gpu() };
    if device == Device::Gpu && gpu.is_none() {
        let cause = match Build::describe().gpu_features.join(" and ") {
            none if none.is_empty() => {
                "this build has no GPU support; build with --features cuda, vulkan or metal".into()
            }
            features => format!("{features} finds no GPU on this machine; check its driver"),
        };
        return Err(Error::Engine(format!("`Device::Gpu` was asked for, but {cause}, or use `Device::Cpu`")));
    }
    Ok(gpu)
}

/// The bytes that a tensor takes, or `None` if `kind` is not one of ggml's types.
pub fn tensor_bytes(kind: u32, elements: u32) -> Option<i64> {
    if kind >= sys::ggml_type_GGML_TYPE_COUNT as _ {
        return None;
    }
    // SAFETY: both index a static table, and `kind` is within it.
    let (size, block) = unsafe { (sys::ggml_type_size(kind as _), sys::ggml_blck_size(kind as _)) };
    (i64::from(elements) * size as i64).checked_div(block)
}

/// The weights, shared by every [`State`].
pub struct Model {
    context: NonNull<sys::whisper_context>,
    pub gpu: Option<Gpu>,
}

// SAFETY: a context without a state is only read after loading; all that changes is in the states.
unsafe impl Send for Model {}
// SAFETY: as for `Send`.
unsafe impl Sync for Model {}

impl Model {
    pub fn load(path: &Path, gpu: Option<Gpu>) -> Result<Self> {
        capture_logs();
        let _turn = lock(&DEVICES);
        if gpu.is_none() {
            // SAFETY: whatever reads the list of devices holds the lock.
            unsafe { backend::register() }?;
        }
        let failure = |cause: String| Error::Engine(format!("whisper.cpp cannot load {}: {cause}", path.display()));
        let name = CString::new(path.as_os_str().as_encoded_bytes()).map_err(|cause| failure(cause.to_string()))?;
        // SAFETY: `name` outlives the call, and the parameters are the library's own defaults.
        let context = unsafe {
            let mut params = sys::whisper_context_default_params();
            params.use_gpu = gpu.is_some();
            // Slower on the CPU, and its rounding differs from OpenAI's.
            params.flash_attn = false;
            sys::whisper_init_from_file_with_params_no_state(name.as_ptr(), params)
        };
        let errors = ERRORS.take();
        Ok(Self { context: NonNull::new(context).ok_or_else(|| failure(errors))?, gpu })
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: each state holds an `Arc` of its model, so none is left.
        unsafe { sys::whisper_free(self.context.as_ptr()) }
    }
}

/// One thread's buffers and caches.
pub struct State {
    state: NonNull<sys::whisper_state>,
    model: Arc<Model>,
}

// SAFETY: a state is tied to no thread, and `&mut self` keeps it to one at a time.
unsafe impl Send for State {}

impl State {
    pub fn new(model: &Arc<Model>) -> Result<Self> {
        let _turn = lock(&DEVICES);
        ERRORS.take();
        // SAFETY: the context is alive.
        let state = NonNull::new(unsafe { sys::whisper_init_state(model.context.as_ptr()) });
        // A GPU that fails to start is only logged, and the CPU is used in its place.
        match (state.map(|state| Self { state, model: Arc::clone(model) }), ERRORS.take()) {
            (Some(state), errors) if errors.is_empty() => Ok(state),
            (_, errors) => Err(Error::Engine(format!(
                "whisper.cpp cannot start: {errors}; try fewer `Job::jobs`, or `Device::Cpu`"
            ))),
        }
    }

    /// Decodes a spectrogram of `bands` rows, encoding only `positions` of the window if that is given.
    pub fn transcribe(&mut self, mel: &[f32], bands: usize, positions: Option<usize>) -> Result<String> {
        let (context, state) = (self.model.context.as_ptr(), self.state.as_ptr());
        // SAFETY: takes no pointer.
        let mut params =
            unsafe { sys::whisper_full_default_params(sys::whisper_sampling_strategy_WHISPER_SAMPLING_GREEDY) };
        params.language = c"zh".as_ptr();
        params.n_threads = 1;
        params.audio_ctx = positions.unwrap_or(0) as c_int;
        params.no_context = true;
        params.suppress_nst = true;
        params.greedy.best_of = 1;
        // Any increment lets it fall back to random sampling.
        (params.temperature, params.temperature_inc) = (0.0, 0.0);
        // Off: whisper.cpp reads this probability from logits that the previous clip left behind.
        params.no_speech_thold = f32::INFINITY;
        (params.print_progress, params.print_timestamps) = (false, false);

        // SAFETY: the mel holds `bands` rows of that many frames and is copied; with no samples,
        // the null pointer is never read.
        let status = unsafe {
            match sys::whisper_set_mel_with_state(
                context,
                state,
                mel.as_ptr(),
                (mel.len() / bands) as c_int,
                bands as c_int,
            ) {
                0 => sys::whisper_full_with_state(context, state, params, ptr::null(), 0),
                status => status,
            }
        };
        let errors = ERRORS.take();
        if status != 0 {
            return Err(Error::Take(format!("whisper.cpp failed with status {status}: {errors}")));
        }
        // Joined as bytes, because a character can span two segments.
        let mut bytes = Vec::new();
        // SAFETY: indices are below the count, and each text is copied before the state changes.
        unsafe {
            for segment in 0..sys::whisper_full_n_segments_from_state(state) {
                bytes.extend(CStr::from_ptr(sys::whisper_full_get_segment_text_from_state(state, segment)).to_bytes());
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: the state is alive, and its model is dropped after this.
        unsafe { sys::whisper_free_state(self.state.as_ptr()) }
    }
}

thread_local! {
    /// The errors that whisper.cpp has logged on this thread.
    static ERRORS: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Keeps the library's errors for our own messages, and its chatter off the terminal.
fn capture_logs() {
    unsafe extern "C" fn log(level: sys::ggml_log_level, message: *const c_char, _: *mut c_void) {
        if level == sys::ggml_log_level_GGML_LOG_LEVEL_ERROR {
            // SAFETY: the library passes a C string.
            let message = unsafe { text(message) };
            let _ = ERRORS.try_with(|errors| errors.borrow_mut().push_str(message.trim_end()));
        }
    }
    static ONCE: Once = Once::new();
    // SAFETY: the callback is a plain function that does not unwind.
    ONCE.call_once(|| unsafe { sys::whisper_log_set(Some(log), ptr::null_mut()) });
}

/// # Safety
/// `pointer` is null or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
