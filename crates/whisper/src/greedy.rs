//! Greedy decoding, which whisper.cpp does itself. Each window is handed over while its encoding is still there.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{ptr, thread};

use mishear_base::error::Result;
use whisper_rs_sys as sys;

use super::decoder::Decoder;
use super::ffi::{State, checked};
use super::kernels::ggml_threads;
use super::no_speech::Window;
use super::vocabulary::TokenId;

pub struct Greedy<'a> {
    pub language: &'a CStr,
    pub prompt: &'a [TokenId],
    pub timestamps: bool,
    /// How much of the window to encode, if not all.
    pub positions: Option<usize>,
}

type Receive<'a> = &'a mut dyn FnMut(&mut Decoder, Window) -> Result<()>;

impl Greedy<'_> {
    /// Decodes the state's spectrogram.
    pub fn run(&self, state: &mut State, receive: Receive) -> Result<()> {
        // SAFETY: takes no pointer.
        let mut params =
            unsafe { sys::whisper_full_default_params(sys::whisper_sampling_strategy_WHISPER_SAMPLING_GREEDY) };
        params.language = self.language.as_ptr();
        (params.prompt_tokens, params.prompt_n_tokens) = (self.prompt.as_ptr().cast(), self.prompt.len() as c_int);
        params.no_timestamps = !self.timestamps;
        params.n_threads = ggml_threads();
        params.audio_ctx = self.positions.unwrap_or(0) as c_int;
        params.no_context = true;
        params.suppress_nst = true;
        params.greedy.best_of = 1;
        // Any increment lets it fall back to random sampling.
        (params.temperature, params.temperature_inc) = (0.0, 0.0);
        // Off: whisper.cpp reads this probability from logits that the previous clip left behind. It is asked for again.
        params.no_speech_thold = f32::INFINITY;
        (params.print_progress, params.print_timestamps) = (false, false);
        let mut windows = Windows { receive, frame: None, segments: 0, outcome: Ok(Ok(())) };
        params.encoder_begin_callback = Some(before_a_window);
        params.encoder_begin_callback_user_data = (&raw mut windows).cast();

        let (context, state) = state.pointers();
        // SAFETY: with no samples, the null pointer is never read. `windows` and the parameters outlive the call.
        let status = checked(unsafe { sys::whisper_full_with_state(context, state, params, ptr::null(), 0) });
        std::mem::replace(&mut windows.outcome, Ok(Ok(()))).unwrap_or_else(|panic| resume_unwind(panic)).and(status)?;
        // SAFETY: both are alive, and the state is as the last window left it.
        unsafe { windows.end_one(context, state) }
    }
}

struct Windows<'a> {
    receive: Receive<'a>,
    /// Where the one that is being decoded starts.
    frame: Option<usize>,
    /// How many those before it had.
    segments: c_int,
    outcome: thread::Result<Result<()>>,
}

unsafe extern "C" fn before_a_window(
    context: *mut sys::whisper_context,
    state: *mut sys::whisper_state,
    windows: *mut c_void,
) -> bool {
    // SAFETY: it is the one in `run`, which does not touch it meanwhile.
    let windows = unsafe { &mut *windows.cast::<Windows>() };
    // SAFETY: nothing is encoded yet.
    windows.outcome = catch_unwind(AssertUnwindSafe(|| unsafe { windows.end_one(context, state) }));
    matches!(windows.outcome, Ok(Ok(())))
}

impl Windows<'_> {
    /// # Safety
    /// Both are alive, and the state still holds the encoding of the window that its new segments came from.
    unsafe fn end_one(&mut self, context: *mut sys::whisper_context, state: *mut sys::whisper_state) -> Result<()> {
        // SAFETY: the caller's promise.
        let mut decoder = unsafe { Decoder::new(context, state) };
        let Some(frame) = self.frame.replace(self.frame.map_or(0, |frame| frame + decoder.last_advance())) else {
            return Ok(());
        };
        let mut window = Window { frame, tokens: Vec::new(), logprobs: Vec::new() };
        // SAFETY: indices are below their counts.
        unsafe {
            let end = sys::whisper_full_n_segments_from_state(state);
            for segment in std::mem::replace(&mut self.segments, end)..end {
                for at in 0..sys::whisper_full_n_tokens_from_state(state, segment) {
                    let token = sys::whisper_full_get_token_data_from_state(state, segment, at);
                    window.tokens.push(token.id as TokenId);
                    window.logprobs.push(token.plog);
                }
            }
        }
        (self.receive)(&mut decoder, window)
    }
}
