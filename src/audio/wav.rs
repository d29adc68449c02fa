//! WAV in and out, through hound.

use std::io::Cursor;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use super::{Audio, Clip, RATE};
use crate::error::{Error, Result};

/// Decodes a WAV file, averaging its channels.
pub fn decode(bytes: &[u8]) -> Result<Audio> {
    read(bytes).map_err(|cause| {
        let cause = match cause {
            hound::Error::IoError(_) => "it ends before its header says it should".into(),
            other => other.to_string(),
        };
        Error::Take(format!("not a readable WAV file ({cause}); save it as PCM WAV"))
    })
}

fn read(bytes: &[u8]) -> hound::Result<Audio> {
    let mut reader = WavReader::new(bytes)?;
    let spec = reader.spec();
    // Pushed one by one: collecting would trust the header's length, and allocate it.
    let mut samples = Vec::new();
    if spec.sample_format == SampleFormat::Float {
        for sample in reader.samples::<f32>() {
            samples.push(sample?);
        }
    } else {
        let full_scale = 2_f32.powi(i32::from(spec.bits_per_sample) - 1);
        for sample in reader.samples::<i32>() {
            samples.push(sample? as f32 / full_scale);
        }
    }
    let mono = samples.chunks(spec.channels.max(1).into()).map(|frame| frame.iter().sum::<f32>() / frame.len() as f32);
    Ok(Audio::new(mono.collect(), spec.sample_rate))
}

impl Clip {
    pub fn to_wav(&self) -> Result<Vec<u8>> {
        let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let mut bytes = Cursor::new(Vec::with_capacity(44 + 2 * self.0.len()));
        WavWriter::new(&mut bytes, spec)
            .and_then(|mut writer| {
                self.0.iter().try_for_each(|&sample| writer.write_sample(sample))?;
                writer.finalize()
            })
            .map_err(|cause| Error::Take(format!("cannot encode the audio as WAV: {cause}")))?;
        Ok(bytes.into_inner())
    }

    /// Reads back what [`to_wav`](Self::to_wav) wrote.
    pub(super) fn from_wav(bytes: &[u8]) -> Option<Self> {
        WavReader::new(bytes).ok()?.samples().collect::<Result<_, _>>().ok().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn channels_are_averaged_at_any_depth() {
        let spec = WavSpec { channels: 2, sample_rate: 48_000, bits_per_sample: 24, sample_format: SampleFormat::Int };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut bytes, spec).unwrap();
        [1 << 22, 0, -(1 << 23), -(1 << 23)].into_iter().for_each(|sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
        let audio = decode(bytes.get_ref()).unwrap();
        assert_eq!((audio.samples, audio.rate), (vec![0.25, -1.0], 48_000));
    }

    #[test]
    fn a_file_cut_anywhere_is_an_error_not_a_shorter_clip() {
        let bytes = Clip(vec![1000; 20]).to_wav().unwrap();
        assert!(decode(&bytes).is_ok());
        assert!((0..bytes.len()).all(|length| decode(&bytes[..length]).is_err()));
    }
}
