//! What a run may do with an engine, beyond having it speak or transcribe.

/// What a [`Tts`](crate::Tts) or an [`Asr`](crate::Asr) offers. The default is none of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Capabilities {
    /// Set if an estimate may time it, because a call costs nothing but time here. It is the work of a call, where that
    /// of the default voice or of Whisper-base is 1.
    pub trial: Option<f64>,
    /// Whether a voice reads with the language's front end, whose dictionaries a run then loads beside its models.
    pub warms_up: bool,
    /// Whether a voice follows [`Job::speech_device`](crate::Job::speech_device), through
    /// [`Tts::on_runtime`](crate::Tts::on_runtime).
    pub follows_speech_device: bool,
    /// Whether a voice heeds the [`Manner`](crate::Manner) that [`Tts::prepare_as`](crate::Tts::prepare_as) is given.
    pub follows_manner: bool,
    /// The code of the only language that a voice speaks. A run in another is refused.
    pub only_language: Option<&'static str>,
    /// The memory that a recogniser's model takes, however many calls share it. It limits a run's jobs.
    pub shared_bytes: u64,
    /// The memory that each call to a recogniser takes besides.
    pub bytes_a_call: u64,
}
