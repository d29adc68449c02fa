//! whisper.cpp's C interface. The safe one in whisper-rs cannot decode from a mel made elsewhere.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int, c_void};
use std::path::Path;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use mishear_base::Remedy::{DeviceCpu, JobJobs};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::lock;
use whisper_rs_sys as sys;

use super::gpus::{DEVICES, Gpu};
use super::no_speech::{self, Transcript, Window};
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

    /// Decodes a spectrogram of `bands` rows, encoding only `positions` of the window if that is given.
    pub fn transcribe(
        &mut self,
        mel: &[f32],
        bands: usize,
        language: &CStr,
        positions: Option<usize>,
    ) -> Result<String> {
        let (context, state) = (self.model.context.as_ptr(), self.state.as_ptr());
        // SAFETY: takes no pointer.
        let mut params =
            unsafe { sys::whisper_full_default_params(sys::whisper_sampling_strategy_WHISPER_SAMPLING_GREEDY) };
        params.language = language.as_ptr();
        params.n_threads = 1;
        params.audio_ctx = positions.unwrap_or(0) as c_int;
        params.no_context = true;
        params.suppress_nst = true;
        params.greedy.best_of = 1;
        // Any increment lets it fall back to random sampling.
        (params.temperature, params.temperature_inc) = (0.0, 0.0);
        // Off: whisper.cpp reads this probability from logits that the previous clip left behind. `Heard` asks again.
        params.no_speech_thold = f32::INFINITY;
        (params.print_progress, params.print_timestamps) = (false, false);
        let mut heard = Heard::default();
        params.encoder_begin_callback = Some(before_a_window);
        params.encoder_begin_callback_user_data = (&raw mut heard).cast();

        // SAFETY: the mel holds `bands` rows of that many frames and is copied; with no samples,
        // the null pointer is never read. `heard` outlives the call.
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
        let errors = log::take_errors();
        if status != 0 {
            return Err(Error::Take(format!("whisper.cpp failed with status {status}: {errors}")));
        }
        // SAFETY: both are alive, and the state is as the last window left it.
        unsafe { heard.end_window(context, state) };
        Ok(String::from_utf8_lossy(&heard.transcript.text).into_owned())
    }
}

/// The windows that have been decoded, and how many segments they had.
#[derive(Default)]
struct Heard {
    transcript: Transcript,
    segments: c_int,
}

unsafe extern "C" fn before_a_window(
    context: *mut sys::whisper_context,
    state: *mut sys::whisper_state,
    heard: *mut c_void,
) -> bool {
    // SAFETY: `heard` is the one in `transcribe`, which does not touch it meanwhile. Nothing is encoded yet.
    unsafe { (*heard.cast::<Heard>()).end_window(context, state) };
    true
}

impl Heard {
    /// Takes the segments that are new.
    ///
    /// # Safety
    /// Both are alive, and the state still holds the encoding of the window that those segments came from.
    unsafe fn end_window(&mut self, context: *mut sys::whisper_context, state: *mut sys::whisper_state) {
        let mut window = Window { text: Vec::new(), logprobs: Vec::new() };
        // SAFETY: indices are below their counts, and each text is copied before the state changes.
        unsafe {
            let end = sys::whisper_full_n_segments_from_state(state);
            for segment in std::mem::replace(&mut self.segments, end)..end {
                let text = sys::whisper_full_get_segment_text_from_state(state, segment);
                window.text.extend(CStr::from_ptr(text).to_bytes());
                let tokens = 0..sys::whisper_full_n_tokens_from_state(state, segment);
                window
                    .logprobs
                    .extend(tokens.map(|at| sys::whisper_full_get_token_data_from_state(state, segment, at).plog));
            }
        }
        // SAFETY: decoding one token leaves one logit for each of the vocabulary. The next window clears the cache.
        let no_speech = || unsafe {
            if sys::whisper_decode_with_state(context, state, &sys::whisper_token_sot(context), 1, 0, 1) != 0 {
                return 0.0;
            }
            let logits = sys::whisper_get_logits_from_state(state);
            let logits = std::slice::from_raw_parts(logits, sys::whisper_n_vocab(context) as usize);
            no_speech::probability(logits, sys::whisper_token_nosp(context) as usize)
        };
        self.transcript.push(window, no_speech);
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: the state is alive, and its model is dropped after this.
        unsafe { sys::whisper_free_state(self.state.as_ptr()) }
    }
}
