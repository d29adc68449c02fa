//! The model file that whisper.cpp reads.
//!
//! Its loader accepts a file cut short inside the last tensor, and aborts the process on some bad
//! headers. So each file is walked here first.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;

use super::{ffi, mel};

const MAGIC: u32 = 0x6767_6d6c;
/// The smallest vocabulary that has language tokens; the English-only models have one fewer.
const MULTILINGUAL_VOCAB: u32 = 51_865;
const LANGUAGES: u32 = 99;
pub const F32: u32 = 0;
pub const F16: u32 = 1;

/// The sizes of the encoder or of the decoder.
#[derive(Clone, Copy)]
pub struct Stack {
    pub positions: u32,
    pub width: u32,
    pub heads: u32,
    pub layers: u32,
}

#[derive(Clone, Copy)]
pub struct Header {
    pub vocab: u32,
    pub encoder: Stack,
    pub decoder: Stack,
    pub mels: u32,
}

impl Header {
    pub fn tensors(&self) -> u32 {
        11 + 15 * self.encoder.layers + 24 * self.decoder.layers
    }

    /// The bytes of its weights, as halves.
    pub fn weight_bytes(&self) -> u64 {
        let [vocab, width, encoder, decoder] =
            [self.vocab, self.encoder.width, self.encoder.layers, self.decoder.layers].map(u64::from);
        2 * width * (vocab + width * (12 * encoder + 16 * decoder))
    }

    /// Whether it knows languages other than English.
    pub fn is_multilingual(&self) -> bool {
        self.vocab >= MULTILINGUAL_VOCAB
    }

    /// For a language of this number. English is the first, and the newest models have one more than the others.
    pub fn knows(&self, language: Option<u32>) -> bool {
        language.is_some_and(|number| {
            if self.is_multilingual() { number + MULTILINGUAL_VOCAB < self.vocab + LANGUAGES } else { number == 0 }
        })
    }

    /// Why whisper.cpp cannot transcribe with a model of these sizes, if it cannot.
    pub fn objection(&self) -> Option<&'static str> {
        let sound = |stack: Stack| {
            (1..=128).contains(&stack.layers)
                && (1..=8192).contains(&stack.width)
                && stack.width.is_multiple_of(stack.heads)
        };
        let usual = sound(self.encoder)
            && sound(self.decoder)
            && self.encoder.width == self.decoder.width
            && (self.encoder.positions, self.decoder.positions) == (1500, 448)
            && matches!(self.mels, 80 | 128)
            && self.vocab.abs_diff(MULTILINGUAL_VOCAB) <= 1;
        (!usual).then_some("its sizes are not those of a Whisper model")
    }

    /// Writes all that comes before the tensors.
    pub fn write(&self, out: &mut impl Write, tokens: &[Vec<u8>]) -> io::Result<()> {
        put(out, &[MAGIC, self.vocab])?;
        for stack in [self.encoder, self.decoder] {
            put(out, &[stack.positions, stack.width, stack.heads, stack.layers])?;
        }
        put(out, &[self.mels, F16, self.mels, mel::BINS as u32])?;
        put(out, &mel::filters(self.mels as usize).iter().map(|weight| weight.to_bits()).collect::<Vec<_>>())?;
        put(out, &[tokens.len() as u32])?;
        tokens.iter().try_for_each(|token| put(out, &[token.len() as u32]).and_then(|()| out.write_all(token)))
    }
}

/// Writes all of a tensor but its values.
pub fn start_tensor(out: &mut impl Write, name: &str, shape: &[usize], kind: u32) -> io::Result<()> {
    put(out, &[shape.len() as u32, name.len() as u32, kind])?;
    put(out, &shape.iter().rev().map(|&size| size as u32).collect::<Vec<_>>())?;
    out.write_all(name.as_bytes())
}

fn put(out: &mut impl Write, words: &[u32]) -> io::Result<()> {
    words.iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))
}

/// Checks that the file is a whole Whisper model.
pub fn verify(path: &Path) -> Result<Header> {
    let file = File::open(path).cannot("read", path)?;
    let length = file.metadata().cannot("read", path)?.len();
    walk(&mut BufReader::new(file), length).map_err(|cause| {
        let cause = if cause.kind() == ErrorKind::UnexpectedEof { "it is cut short".into() } else { cause.to_string() };
        Error::Input(message!("cannot use {} as a ggml Whisper model: {cause}", path.display()))
    })
}

fn walk(file: &mut BufReader<File>, length: u64) -> io::Result<Header> {
    let require = |holds: bool, otherwise: &str| if holds { Ok(()) } else { Err(io::Error::other(otherwise)) };
    require(word(file)? == MAGIC, "it is not a ggml file (for a checkpoint, name its folder)")?;
    let header = Header { vocab: word(file)?, encoder: stack(file)?, decoder: stack(file)?, mels: word(file)? };
    header.objection().map_or(Ok(()), |objection| require(false, objection))?;
    // The thousands are the version of the quantisation format.
    require(matches!(word(file)? % 1000, 0..=3 | 7..=14), "its weight type is unknown")?;
    require((word(file)?, word(file)?) == (header.mels, mel::BINS as u32), "its mel filters have the wrong size")?;
    file.seek_relative(i64::from(header.mels) * mel::BINS as i64 * 4)?;
    for _ in 0..word(file)? {
        let token = word(file)?;
        file.seek_relative(token.into())?;
    }
    for _ in 0..header.tensors() {
        let (dimensions, name, kind) = (word(file)?, word(file)?, word(file)?);
        require((1..=4).contains(&dimensions) && name < 256, "a tensor's header is damaged")?;
        let elements =
            (0..dimensions).try_fold(1_u32, |product, _| word(file).map(|size| product.saturating_mul(size)))?;
        let bytes = ffi::tensor_bytes(kind, elements).ok_or_else(|| io::Error::other("a tensor's type is unknown"))?;
        file.seek_relative(i64::from(name) + bytes)?;
    }
    let end = file.stream_position()?;
    require(end <= length, "it is cut short")?;
    require(end == length, "it has bytes after its last tensor")?;
    Ok(header)
}

fn stack(file: &mut impl Read) -> io::Result<Stack> {
    Ok(Stack { positions: word(file)?, width: word(file)?, heads: word(file)?, layers: word(file)? })
}

fn word(file: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(vocab: u32) -> Vec<u8> {
        let stack = |positions| Stack { positions, width: 4, heads: 2, layers: 1 };
        let header = Header { vocab, encoder: stack(1500), decoder: stack(448), mels: 80 };
        let mut bytes = Vec::new();
        header.write(&mut bytes, &[b"a".to_vec()]).unwrap();
        for _ in 0..header.tensors() {
            start_tensor(&mut bytes, "t", &[2, 3], F16).unwrap();
            bytes.extend([0; 12]);
        }
        bytes
    }

    fn verdict(bytes: &[u8]) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        verify(file.path()).map_or_else(|error| error.to_string(), |header| format!("{} bands", header.mels))
    }

    #[test]
    fn only_a_whole_model_passes() {
        let whole = model(MULTILINGUAL_VOCAB);
        assert_eq!(verdict(&whole), "80 bands");
        for cut in [0, 30, whole.len() / 2, whole.len() - 1] {
            assert!(verdict(&whole[..cut]).contains("cut short"), "{cut}");
        }
        assert!(verdict(&model(MULTILINGUAL_VOCAB - 2)).contains("not those of a Whisper"));
        assert!(verdict(b"<html>Not found</html>").contains("not a ggml file"));
    }
}
