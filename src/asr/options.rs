//! What a job or a worker asks of any recogniser that a file describes.

use mishear_whisper::Device;

/// What is chosen beside a [recogniser's file](crate::Recogniser). A backend follows those that apply to it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RecogniserOptions {
    /// Where it runs.
    pub device: Device,
    /// If that is a GPU: these in place of the first.
    pub gpus: Vec<usize>,
    /// As [`Whisper::trim_encoder`](crate::Whisper::trim_encoder), unless the file says.
    pub trim_encoder: bool,
}
