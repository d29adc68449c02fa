//! A recording whose channels are kept apart, as those of a microphone array must be.

use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

use super::samples::FULL_SCALE;

pub struct Channels {
    /// Interleaved.
    pub samples: Vec<f32>,
    /// At least 1.
    pub count: usize,
    pub rate: u32,
}

impl Channels {
    /// In 16 bits.
    pub fn to_wav(&self) -> Result<Vec<u8>, hound::Error> {
        let (channels, sample_rate) = (self.count as u16, self.rate);
        let spec = WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut bytes, spec)?;
        self.samples.iter().try_for_each(|sample| writer.write_sample((sample * FULL_SCALE).round() as i16))?;
        writer.finalize()?;
        Ok(bytes.into_inner())
    }
}
