//! Huge pages for the buffers that the decoder reads through for every token. With small pages it spends a
//! quarter of that time waiting for addresses to be translated.
#![allow(unsafe_code)]

/// The addresses of the buffers that have been asked for.
#[derive(Default)]
pub struct HugePages(Vec<usize>);

impl HugePages {
    /// Asks once for each buffer. A refusal only costs speed.
    pub fn ask_for(&mut self, buffer: *mut [u8]) {
        if !self.0.contains(&buffer.addr()) {
            self.0.push(buffer.addr());
            #[cfg(target_os = "linux")]
            collapse(buffer);
        }
    }
}

#[cfg(target_os = "linux")]
fn collapse(buffer: *mut [u8]) {
    /// From Linux 6.1. The libc crate has it only for glibc.
    const MADV_COLLAPSE: libc::c_int = 25;
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = buffer.addr().wrapping_neg() % HUGE_PAGE;
    let length = buffer.len().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: this advice changes neither the addresses nor the contents of any memory.
    unsafe { libc::madvise(buffer.cast::<u8>().wrapping_add(skipped).cast(), length, MADV_COLLAPSE) };
}
