//! A WAV file of a microphone array, checked once, whose windows are each measured once.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use mishear_audio::Channels;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_report::counted;
use rayon::prelude::*;

use super::array::MicrophoneArray;
use super::measure::{Bearing, measurer, windows};

pub struct Recording {
    path: PathBuf,
    audio: Channels,
    array: MicrophoneArray,
    measured: Vec<OnceLock<Bearing>>,
}

fn unusable(wav: &Path, cause: String) -> Error {
    Error::Input(message!("cannot use {}: {cause}", wav.display()))
}

impl Recording {
    pub fn read(wav: &Path, array: &MicrophoneArray) -> Result<Self> {
        let audio =
            Channels::from_wav(&std::fs::read(wav).cannot("read", wav)?).map_err(|cause| unusable(wav, cause))?;
        check(&audio, array).map_err(|cause| unusable(wav, cause))?;
        let measured = windows(&audio, &(0.0..=f64::INFINITY)).map(|_| OnceLock::new()).collect();
        Ok(Self { path: wav.into(), audio, array: array.clone(), measured })
    }

    pub fn bearings(&self, seconds: &RangeInclusive<f64>) -> Result<Vec<Bearing>> {
        let Channels { samples, count, rate } = &self.audio;
        if (samples.len() / count) as f64 / f64::from(*rate) <= *seconds.start() {
            return Err(unusable(&self.path, format!("it has no sound after {} s", seconds.start())));
        }
        let measure = measurer(&self.audio, &self.array);
        let bearing = |window: usize| self.measured[window].get_or_init(|| measure(window)).clone();
        Ok(windows(&self.audio, seconds).into_par_iter().map(bearing).collect())
    }
}

fn check(audio: &Channels, array: &MicrophoneArray) -> Result<(), String> {
    if audio.count != array.channels {
        let (channels, MicrophoneArray { name, channels: microphones, .. }) = (counted(audio.count, "channel"), array);
        return Err(format!("it has {channels}, and the array {name} has {microphones} microphones"));
    }
    let (frames, used) =
        (|| audio.samples.chunks_exact(audio.count), || array.used.iter().map(|(channel, _)| *channel));
    let is_one_sound = |frame: &[f32]| used().all(|channel| frame[channel] == frame[array.used[0].0]);
    let dead = Vec::from_iter(used().filter(|&channel| frames().all(|frame| frame[channel] == 0.0)));
    Err(if !(8000..=384_000).contains(&audio.rate) {
        format!("its rate is {} Hz, and must be from 8,000 to 384,000", audio.rate)
    } else if !audio.samples.iter().all(|sample| sample.abs() < 1e6) {
        "it has samples that are not numbers, or far beyond full scale".into()
    } else if array.axis().is_none() && frames().all(is_one_sound) && audio.samples.iter().any(|sample| *sample != 0.0)
    {
        "its channels are copies of one, which has no direction".into()
    } else if !dead.is_empty() && dead.len() < array.used.len() {
        format!("channel {} is silent, and the others would give wrong bearings", dead[0] + 1)
    } else {
        return Ok(());
    })
}
