//! What whisper.cpp and ggml log: its errors go into our own messages, and the rest is dropped.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::io::Write;
use std::sync::Once;

use whisper_rs_sys as sys;

thread_local! {
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

pub fn capture() {
    static ONCE: Once = Once::new();
    // SAFETY: both callbacks are plain functions that do not unwind.
    ONCE.call_once(|| unsafe {
        sys::whisper_log_set(Some(on_log), std::ptr::null_mut());
        sys::ggml_set_abort_callback(Some(on_abort));
    });
}

/// The errors that were logged on this thread since the last call.
pub fn take_errors() -> String {
    ERRORS.try_with(|errors| errors.take().join("; ")).unwrap_or_default()
}

unsafe extern "C" fn on_log(level: sys::ggml_log_level, message: *const c_char, _: *mut c_void) {
    if level == sys::ggml_log_level_GGML_LOG_LEVEL_ERROR {
        // SAFETY: the library passes a C string.
        let message = unsafe { text(message) };
        let _ = ERRORS.try_with(|errors| errors.borrow_mut().push(message.trim().into()));
    }
}

/// A GPU's driver logs the cause, and then aborts with only a place in the source. The process ends when
/// this returns, so it writes to stderr itself.
unsafe extern "C" fn on_abort(message: *const c_char) {
    // SAFETY: the library passes a C string.
    let (place, cause) = (unsafe { text(message) }, take_errors());
    let _ = writeln!(
        std::io::stderr(),
        "error: whisper.cpp aborted at {place}\n{cause}\nThe takes that were saved are kept."
    );
}

/// # Safety
/// `pointer` is null or a C string.
pub unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_base::testing::in_own_process;

    unsafe extern "C" {
        fn ggml_log_internal(level: sys::ggml_log_level, format: *const c_char, ...);
    }

    #[test]
    fn an_abort_shows_the_error_that_was_logged_before_it() {
        let Some(output) = in_own_process() else {
            capture();
            // SAFETY: neither format has arguments.
            unsafe {
                ggml_log_internal(sys::ggml_log_level_GGML_LOG_LEVEL_ERROR, c"CUDA error: out of memory\n".as_ptr());
                sys::ggml_abort(c"ggml-cuda.cu".as_ptr(), 94, c"CUDA error".as_ptr());
            }
            return;
        };
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success(), "{stderr}");
        assert!(stderr.contains("aborted at ggml-cuda.cu:94: CUDA error\nCUDA error: out of memory\n"), "{stderr}");
    }
}
