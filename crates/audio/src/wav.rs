//! WAV. hound writes and rereads our own clips. Other files are walked here, because hound refuses
//! the streamed sizes that most speech servers send, and misses the pad byte after an odd chunk.

use std::io::Cursor;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use mishear_base::error::{Error, Result};

use super::channels::Channels;
use super::clip::Clip;
use super::g711;
use super::samples::{Audio, FULL_SCALE, RATE, to_mono};

const PCM: u64 = 1;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const EXTENSIBLE: u64 = 0xFFFE;

pub fn is_wav(bytes: &[u8]) -> bool {
    matches!(bytes.get(..4), Some(b"RIFF" | b"RIFX" | b"RF64"))
}

pub fn decode(bytes: &[u8]) -> Result<Audio, String> {
    channels(bytes).map(|audio| Audio::new(to_mono(&audio.samples, audio.count), audio.rate))
}

impl Channels {
    pub fn from_wav(bytes: &[u8]) -> Result<Self, String> {
        if is_wav(bytes) { channels(bytes) } else { Err("it is not a WAV file".into()) }
    }
}

fn channels(bytes: &[u8]) -> Result<Channels, String> {
    let big_endian = bytes.starts_with(b"RIFX");
    let number = |from: &[u8], at: usize, width: usize| {
        from.get(at..at + width).map(|field| unsigned(field, big_endian)).ok_or("it is cut short")
    };
    let (mut rest, mut format, mut long_size) = (bytes.get(12..).unwrap_or_default(), None, None);
    let data = loop {
        let (size, body) = (number(rest, 4, 4)?, &rest[8..]);
        match &rest[..4] {
            b"data" => match long_size.unwrap_or(size) {
                0 => break body,
                size if size > body.len() as u64 && is_placeholder(size) => break body,
                size => break body.get(..size as usize).ok_or("it is cut short")?,
            },
            b"fmt " => format = body.get(..size as usize),
            b"ds64" => long_size = Some(number(body, 8, 8)?),
            _ => {}
        }
        rest = body.get(size.next_multiple_of(2) as usize..).unwrap_or_default();
    };
    let format = format.ok_or("it has no format chunk")?;
    let code = match number(format, 0, 2)? {
        EXTENSIBLE => number(format, 24, 4)?,
        code => code,
    };
    let (channels, rate, block) =
        (number(format, 2, 2)? as usize, number(format, 4, 4)? as u32, number(format, 12, 2)? as usize);
    let width = block.checked_div(channels).filter(|width| width * channels == block).unwrap_or(0);
    let sample: fn(u64, usize) -> f32 = match (code, width) {
        (PCM, 1) => |raw, _| (raw as f32 - 128.0) / 128.0,
        (PCM, 2..=8) => |raw, width| (raw << (64 - 8 * width)) as i64 as f32 / 2_f32.powi(63),
        (FLOAT, 4) => |raw, _| f32::from_bits(raw as u32),
        (FLOAT, 8) => |raw, _| f64::from_bits(raw) as f32,
        (A_LAW, 1) => |raw, _| f32::from(g711::a_law(raw as u8)) / FULL_SCALE,
        (MU_LAW, 1) => |raw, _| f32::from(g711::mu_law(raw as u8)) / FULL_SCALE,
        (PCM | FLOAT | A_LAW | MU_LAW, _) => {
            return Err(format!("{channels} channels do not fit its frames of {block} bytes"));
        }
        _ => {
            let name =
                [(2, "ADPCM"), (0x11, "IMA ADPCM"), (0x31, "GSM"), (0x55, "MP3")].iter().find(|known| known.0 == code);
            return Err(format!(
                "its encoding is {}; save it as PCM",
                name.map_or(format!("number {code}"), |known| known.1.into())
            ));
        }
    };
    // Samples fill their bytes from the top, so this says that they were written from the bottom.
    let bits = number(format, 14, 2)?;
    if code == PCM && bits.div_ceil(8) != width as u64 {
        return Err(format!("it has {bits}-bit samples in {width} bytes each, which programs read in different ways"));
    }
    let samples: Vec<f32> = data.chunks_exact(width).map(|bytes| sample(unsigned(bytes, big_endian), width)).collect();
    Ok(Channels { samples, count: channels, rate })
}

/// A writer that cannot seek back leaves a size that no utterance has: a gigabyte or more, or a round
/// number of 100 MB or more, perhaps less its header. Any other size that the file falls short of was cut.
fn is_placeholder(size: u64) -> bool {
    const ROUND: u64 = 100_000_000;
    const HEADER: u64 = 128;
    let is_just_below = |round: u64| round >= ROUND && round - size <= HEADER;
    size >= 10 * ROUND || is_just_below(size.next_multiple_of(ROUND)) || is_just_below(size.next_power_of_two())
}

fn unsigned(bytes: &[u8], big_endian: bool) -> u64 {
    let shift_in = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
    if big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rev().fold(0, shift_in) }
}

impl Clip {
    pub fn to_wav(&self) -> Result<Vec<u8>> {
        let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let mut bytes = Cursor::new(Vec::with_capacity(44 + 2 * self.0.len()));
        WavWriter::new(&mut bytes, spec)
            .and_then(|mut writer| {
                let mut samples = writer.get_i16_writer(self.0.len() as u32);
                self.0.iter().for_each(|&sample| samples.write_sample(sample));
                samples.flush()?;
                writer.finalize()
            })
            .map_err(|cause| Error::Take(format!("cannot encode the audio as WAV: {cause}")))?;
        Ok(bytes.into_inner())
    }

    /// Reads back what [`to_wav`](Self::to_wav) wrote.
    pub fn from_wav(bytes: &[u8]) -> Option<Self> {
        WavReader::new(bytes).ok()?.samples().collect::<Result<_, _>>().ok().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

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

    #[test]
    fn a_streamed_size_means_the_rest_of_the_file_and_an_odd_chunk_is_padded() {
        let clip = Clip(vec![1000, -2000, 3000]);
        let bytes = clip.to_wav().unwrap();
        let file = |size: u32| [&bytes[..36], b"LIST\x01\0\0\0x\0data", &size.to_le_bytes(), &bytes[44..]].concat();
        for size in [0, 100_000_000, 0x0FFF_FFFF, 999_999_964, 2_000_000_000, 0x7FFF_F000, 0x7FFF_FFFF, u32::MAX] {
            assert_eq!(decode(&file(size)).unwrap().samples, clip.samples(), "{size}");
        }
        for size in [8, 65_536, 1_000_000, 115_200_000, 691_200_000] {
            assert_eq!(decode(&file(size)).unwrap_err(), "it is cut short", "{size}");
        }
    }

    #[test]
    fn every_mu_law_and_a_law_code_decodes_as_in_sox() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("codes.raw"), Vec::from_iter(0..=u8::MAX)).unwrap();
        let sox = |line: &str| {
            Command::new("sox").args(line.split(' ')).current_dir(&folder).output().expect("sox is installed").stdout
        };
        for law in ["mu-law", "a-law"] {
            sox(&format!("-D -r 8000 -c 1 -b 8 -e {law} codes.raw codes.wav"));
            // sox writes one of mu-law's two zeros for both.
            let mut file = std::fs::read(folder.path().join("codes.wav")).unwrap();
            file.splice(file.len() - 256.., 0..=u8::MAX);
            let theirs = sox(&format!("-r 8000 -c 1 -b 8 -e {law} codes.raw -L -t f32 -"));
            let theirs: Vec<f32> = theirs.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            let ours = decode(&file).unwrap();
            assert_eq!((ours.samples, ours.rate), (theirs, 8000), "{law}");
        }
    }

    #[test]
    #[ignore = "needs the reference data"]
    fn unusual_files_decode_as_sox_or_scipy_decodes_them_or_are_refused_by_name() {
        let list = |name| std::fs::read_dir(mishear_base::testing::reference_data("wav-variants").join(name)).unwrap();
        let paths = ["hound", "scipy"].into_iter().flat_map(list).map(|entry| entry.unwrap().path());
        let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "wav")).collect();
        let script = ["scipy", "--", "../../tests/python/read_wavs.py"];
        let scipy = Command::new("../../scripts/python").args(script).args(&paths).output();
        let scipy = String::from_utf8(scipy.unwrap().stdout).unwrap();
        assert_eq!([paths.len(), scipy.lines().count()], [34, 34]);

        let mut wrong = Vec::new();
        for (path, scipy) in paths.iter().zip(scipy.lines()) {
            let sox = Command::new("sox").arg(path).args("-L -t f32 - channels 1".split(' ')).output().unwrap().stdout;
            let sox: Vec<f32> = sox.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            let same = |ours: &[f32], theirs: &[f32]| {
                !ours.is_empty()
                    && ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4)
            };
            let scipy = serde_json::from_str::<Option<Vec<f32>>>(scipy).unwrap().unwrap_or_default();
            match decode(&std::fs::read(path).unwrap()) {
                Ok(ours) if same(&ours.samples, &sox) || same(&ours.samples, &scipy) => {}
                Err(cause) if cause.contains("24-bit samples in 4 bytes") => {}
                other => wrong.push((path, other.map(|audio| audio.samples.len()), sox.len(), scipy.len())),
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    proptest! {
        #![proptest_config(mishear_base::testing::seeded(500))]

        #[test]
        fn a_damaged_header_never_gives_more_samples_than_bytes(changes in prop::collection::vec((0..44_usize, any::<u8>()), 1..4)) {
            let mut bytes = Clip(vec![1000; 20]).to_wav().unwrap();
            changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
            prop_assert!(decode(&bytes).map_or(0, |audio| audio.samples.len()) <= bytes.len());
        }
    }
}
