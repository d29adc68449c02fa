//! Many launches, recorded once and then repeated with one call.

use std::ffi::c_int;
use std::sync::Arc;

use mishear_base::error::Result;

use super::driver::{Handle, call};
use super::stream::Stream;

pub struct Graph {
    handle: Handle,
    stream: Arc<Stream>,
}

impl Graph {
    /// Records what `work` gives to the stream, and to any stream that waits for it. None of that is done yet.
    pub fn capture(stream: &Arc<Stream>, work: impl FnOnce() -> Result<()>) -> Result<Self> {
        /// Other threads go on using the card meanwhile.
        const RELAXED: c_int = 2;
        let (capturing, mut recorded, mut handle) = (stream.current()?, Handle::default(), Handle::default());
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuStreamBeginCapture_v2", capturing => Handle, RELAXED => c_int)? };
        let worked = work();
        // SAFETY: as above. What is instantiated does not need the record.
        unsafe {
            call!("cuStreamEndCapture", capturing => Handle, &mut recorded => *mut Handle)?;
            let made = worked.and_then(
                |()| call!("cuGraphInstantiateWithFlags", &mut handle => *mut Handle, recorded => Handle, 0 => u64),
            );
            call!("cuGraphDestroy", recorded => Handle).and(made)?;
        }
        Ok(Self { handle, stream: Arc::clone(stream) })
    }

    /// Gives all the work to the stream that recorded it.
    ///
    /// # Safety
    /// The memory that the work uses is still what it was recorded for.
    pub unsafe fn launch(&self) -> Result<()> {
        let stream = self.stream.current()?;
        // SAFETY: the types are those of cuda.h.
        unsafe { call!("cuGraphLaunch", self.handle => Handle, stream => Handle) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the types are those of cuda.h. A launch in hand is let finish.
        let _ = self.stream.current().and_then(|_| unsafe { call!("cuGraphExecDestroy", self.handle => Handle) });
    }
}
