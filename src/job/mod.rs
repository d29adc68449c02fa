//! A run as a user asks for it: planned, and then made here or by the workers on a queue.

mod options;
mod planning;
#[cfg(feature = "queue")]
mod queued;
mod speakers;
mod start;
mod template;
mod work;

pub use options::Job;
pub use template::Template;
