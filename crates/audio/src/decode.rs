//! Audio in any ordinary form, told by its bytes: a server's label or a file's name may be wrong.

use std::io::Cursor;

use mishear_base::error::{Error, Result};
use symphonia::core::errors::Error as CodecError;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use super::samples::{Audio, FULL_SCALE, to_mono};
use super::wav;

pub fn decode(bytes: &[u8]) -> Result<Audio> {
    let decoded = match bytes {
        _ if wav::is_wav(bytes) => wav::decode(bytes).map_err(|cause| format!("not a readable WAV file: {cause}")),
        [b'I', b'D', b'3', ..] | [0xFF, 0xE0..=0xFF, ..] => compressed(bytes, "MP3"),
        [b'f', b'L', b'a', b'C', ..] => compressed(bytes, "FLAC"),
        [b'O', b'g', b'g', b'S', ..] if bytes.windows(8).take(100).any(|word| word == b"OpusHead") => {
            Err("Ogg Opus cannot be read; use WAV, MP3, FLAC or Ogg Vorbis".into())
        }
        [b'O', b'g', b'g', b'S', ..] => compressed(bytes, "Ogg"),
        [] => Err("no audio came".into()),
        _ => Err("not a readable WAV, MP3, FLAC or Ogg file".into()),
    };
    decoded.map_err(Error::Take)
}

/// For a voice whose file may say that it sends bare 16-bit little-endian mono samples at `pcm_rate`.
pub fn decode_or_raw(bytes: &[u8], pcm_rate: Option<u32>) -> Result<Audio> {
    match pcm_rate {
        // Any bytes are valid samples, so an error page would pass for sound.
        Some(rate)
            if !wav::is_wav(bytes)
                && ![&b"ID3"[..], b"fLaC", b"OggS"].iter().any(|magic| bytes.starts_with(magic))
                && (bytes.contains(&0) || str::from_utf8(bytes).is_err()) =>
        {
            Ok(Audio::new(
                bytes.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / FULL_SCALE).collect(),
                rate,
            ))
        }
        _ => decode(bytes),
    }
}

/// A damaged packet is an error: skipping it would drop speech.
fn compressed(bytes: &[u8], name: &str) -> Result<Audio, String> {
    // Silence takes almost no bytes, so a small file could take all the memory.
    const ALWAYS_ALLOWED: usize = 30_000_000;
    const SAMPLES_FOR_A_BYTE: usize = 100;
    let most = ALWAYS_ALLOWED.max(SAMPLES_FOR_A_BYTE.saturating_mul(bytes.len()));
    let read = || -> Result<Option<Audio>, CodecError> {
        let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes.to_vec())), Default::default());
        let mut reader = symphonia::default::get_probe().probe(
            &Default::default(),
            stream,
            Default::default(),
            Default::default(),
        )?;
        let track = reader
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)));
        let (track, codec) = track.ok_or(CodecError::Unsupported("no audio track"))?;
        let mut decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;
        let (mut audio, mut interleaved, mut channels) = (Audio::new(Vec::new(), 0), Vec::new(), 1);
        while let Some(packet) = reader.next_packet()? {
            if packet.track_id == track {
                let buffer = decoder.decode(&packet)?;
                if buffer.spec().channels().count() != channels {
                    audio.samples.extend(to_mono(&std::mem::take(&mut interleaved), channels));
                    channels = buffer.spec().channels().count();
                }
                let start = interleaved.len();
                if audio.samples.len() + start + buffer.samples_interleaved() > most {
                    return Ok(None);
                }
                interleaved.resize(start + buffer.samples_interleaved(), 0.0_f32);
                buffer.copy_to_slice_interleaved(&mut interleaved[start..]);
                audio.rate = buffer.spec().rate();
            }
        }
        audio.samples.extend(to_mono(&interleaved, channels));
        Ok(Some(audio))
    };
    let audio = read().map_err(|cause| format!("not a readable {name} file: {cause}"))?;
    audio.ok_or_else(|| format!("it unpacks to more than {most} samples, the limit for its size; save it as WAV"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each fixture is `ffmpeg -f lavfi -i sine=440:d=0.5:r=24000 tone.EXTENSION`, whose height is 1/8.
    #[test]
    fn compressed_audio_is_told_by_its_bytes() {
        for name in ["tone.mp3", "tone.flac", "tone.ogg"] {
            let audio =
                decode(&std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap())
                    .unwrap();
            let middle = &audio.samples[3000..9000];
            let rises = middle.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            let height = middle.iter().copied().fold(0.0, f32::max);
            assert!(
                audio.rate == 24_000 && (12_000..14_000).contains(&audio.samples.len()),
                "{name}: {}",
                audio.samples.len()
            );
            assert!(rises.abs_diff(110) <= 1 && (height - 0.125).abs() < 0.015, "{name}: {rises}, {height}");
        }
    }

    /// `ffmpeg -f lavfi -i anullsrc=r=192000:cl=7.1 -t 21 -frame_size 65535 -metadata_header_padding 0 silence.flac`
    #[test]
    fn a_small_file_of_long_silence_is_refused() {
        let refusal = decode(include_bytes!("../tests/fixtures/silence.flac")).err().unwrap().to_string();
        assert!(refusal.contains("more than 30000000 samples"), "{refusal}");
    }

    #[test]
    fn a_container_is_not_taken_for_bare_samples() {
        for name in ["tone.mp3", "tone.flac", "tone.ogg"] {
            let bytes = std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            assert_eq!(decode_or_raw(&bytes, Some(8000)).unwrap().rate, 24_000, "{name}");
        }
    }

    #[test]
    fn bare_samples_are_read_only_where_the_voice_says_so_and_never_from_text() {
        assert_eq!(decode_or_raw(&[0, 0x40, 0, 0xC0], Some(8000)).unwrap().samples, [0.5, -0.5]);
        assert!(
            decode_or_raw(&[0, 0x40, 0, 0xC0], None).is_err() && decode_or_raw(b"<html></html>", Some(8000)).is_err()
        );
    }
}
