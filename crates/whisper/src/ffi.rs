//! whisper.cpp's C interface. The safe one in whisper-rs cannot decode from a mel made elsewhere.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use mishear_base::Remedy::{DeviceCpu, JobJobs};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;
use whisper_rs_sys as sys;

use super::gpus::{DEVICES, Gpu};
use super::vocabulary::{TokenId, Vocabulary};
use super::{abi, kernels, log, replay};

/// The release of whisper.cpp.
pub fn version() -> String {
    // SAFETY: it is a static C string.
    unsafe { log::text(sys::whisper_version()) }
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
}

// SAFETY: a context without a state is only read after loading; all that changes is in the states.
unsafe impl Send for Model {}
// SAFETY: as for `Send`.
unsafe impl Sync for Model {}

impl Model {
    pub fn load(path: &Path, gpu: Option<&Gpu>) -> Result<Self> {
        log::capture();
        let _turn = lock(&DEVICES);
        if !abi::is_switched_off()? {
            abi::check()?;
            // SAFETY: whatever reads the list of devices, or starts one, holds the lock.
            unsafe {
                match gpu {
                    None => kernels::register(),
                    Some(gpu) if let ("cuda", Some(device)) = (&*gpu.backend, gpu.device()) => replay::install(device),
                    Some(_) => {}
                }
            }
        }
        let failure = |cause: String| Error::Engine(format!("whisper.cpp cannot load {}: {cause}", path.display()));
        let name = CString::new(path.as_os_str().as_encoded_bytes()).map_err(|cause| failure(cause.to_string()))?;
        // SAFETY: `name` outlives the call, and the parameters are the library's own defaults.
        let context = unsafe {
            let mut params = sys::whisper_context_default_params();
            (params.use_gpu, params.gpu_device) = (gpu.is_some(), gpu.map_or(0, |gpu| gpu.index as c_int));
            // Slower on the CPU, and its rounding differs from OpenAI's.
            params.flash_attn = false;
            sys::whisper_init_from_file_with_params_no_state(name.as_ptr(), params)
        };
        let errors = log::take_errors();
        Ok(Self { context: NonNull::new(context).ok_or_else(|| failure(errors))? })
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
        log::take_errors();
        // SAFETY: the context is alive.
        let state = NonNull::new(unsafe { sys::whisper_init_state(model.context.as_ptr()) });
        // A GPU that fails to start is only logged, and the CPU is used in its place.
        match (state.map(|state| Self { state, model: Arc::clone(model) }), log::take_errors()) {
            (Some(state), errors) if errors.is_empty() => Ok(state),
            (_, errors) => {
                Err(Error::Device(message!("whisper.cpp cannot start: {errors}; try fewer {JobJobs}, or {DeviceCpu}")))
            }
        }
    }

    /// Copies in a spectrogram of `bands` rows.
    pub fn set_mel(&mut self, mel: &[f32], bands: usize) -> Result<()> {
        let ((context, state), frames) = (self.pointers(), mel.len() / bands);
        // SAFETY: the mel holds `bands` rows of that many frames.
        checked(unsafe {
            sys::whisper_set_mel_with_state(context, state, mel.as_ptr(), frames as c_int, bands as c_int)
        })
    }

    pub fn pointers(&mut self) -> (*mut sys::whisper_context, *mut sys::whisper_state) {
        (self.model.context.as_ptr(), self.state.as_ptr())
    }

    pub fn vocabulary(&self) -> Vocabulary {
        let context = self.model.context.as_ptr();
        // SAFETY: the context is alive, and it has a C string for each token.
        unsafe {
            let spelling = |token| CStr::from_ptr(sys::whisper_token_to_str(context, token)).to_bytes().to_vec();
            Vocabulary {
                spellings: (0..sys::whisper_token_eot(context)).map(spelling).collect(),
                start: sys::whisper_token_sot(context) as TokenId,
                transcribe: sys::whisper_token_transcribe(context) as TokenId,
                previous: sys::whisper_token_prev(context) as TokenId,
                no_speech: sys::whisper_token_nosp(context) as TokenId,
                no_timestamps: sys::whisper_token_not(context) as TokenId,
                first_timestamp: sys::whisper_token_beg(context) as TokenId,
            }
        }
    }
}

/// Turns the status of a call into a result, with what whisper.cpp has logged.
pub fn checked(status: c_int) -> Result<()> {
    match log::take_errors() {
        _ if status == 0 => Ok(()),
        errors => Err(Error::Take(format!("whisper.cpp failed with status {status}: {errors}"))),
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: the state is alive, and its model is dropped after this.
        unsafe { sys::whisper_free_state(self.state.as_ptr()) }
    }
}

/// The place of a language's token among those of all the languages.
pub fn language_number(code: &str) -> Option<u32> {
    // SAFETY: it has a C string for each number up to that one.
    let has_code = |number| unsafe { CStr::from_ptr(sys::whisper_lang_str(number)) }.to_bytes() == code.as_bytes();
    // SAFETY: takes no pointer.
    (0..=unsafe { sys::whisper_lang_max_id() }).position(has_code).map(|number| number as u32)
}
