//! Bytes that are written once and read many times. All but a few go to a temporary file with no name.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use mishear_base::threads::lock;
use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

const MOST_IN_MEMORY: usize = 1 << 20;

/// The bytes from some offset on. Each clone is read by itself.
#[derive(Debug, Clone)]
pub struct Spool {
    file: Arc<Mutex<SpooledTempFile>>,
    offset: u64,
    end: u64,
    origin: usize,
}

impl Spool {
    pub fn write<E: From<io::Error>>(
        fill: impl FnOnce(&mut BufWriter<SpooledTempFile>) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut writer = Self::writer();
        fill(&mut writer)?;
        Ok(Self::of(writer)?)
    }

    pub fn writer() -> BufWriter<SpooledTempFile> {
        BufWriter::with_capacity(1 << 16, SpooledTempFile::new(MOST_IN_MEMORY))
    }

    pub fn of(writer: BufWriter<SpooledTempFile>) -> io::Result<Self> {
        let mut file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
        let end = file.stream_position()?;
        Ok(Self { end, origin: end as usize, file: Arc::new(Mutex::new(file)), offset: 0 })
    }

    /// The same content in another form, such as unpacked.
    pub fn rewrite<E: From<io::Error>>(
        &self,
        fill: impl FnOnce(&mut BufWriter<SpooledTempFile>) -> Result<(), E>,
    ) -> Result<Self, E> {
        Ok(Self { origin: self.origin, ..Self::write(fill)? })
    }

    /// Its size before any [`rewrite`](Self::rewrite): that of the user's file.
    pub fn origin(&self) -> usize {
        self.origin
    }

    #[allow(clippy::len_without_is_empty, reason = "nothing asks that")]
    pub fn len(&self) -> usize {
        self.end.saturating_sub(self.offset) as usize
    }

    pub fn sha256(&self) -> io::Result<String> {
        let mut hasher = Sha256::new();
        io::copy(&mut self.reader(), &mut hasher)?;
        Ok(hex::encode(hasher.finalize()))
    }

    pub fn reader(&self) -> BufReader<Self> {
        BufReader::new(self.clone())
    }

    pub fn after(&self, length: usize) -> Self {
        Self { offset: self.offset.saturating_add(length as u64), ..self.clone() }
    }

    /// The first `length` bytes, or all if there are fewer.
    pub fn head(&self, length: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.clone().take(length as u64).read_to_end(&mut head)?;
        Ok(head)
    }

    pub fn contains(&self, bytes: &[u8]) -> io::Result<bool> {
        const PIECE: usize = 1 << 18;
        for start in (0..self.len()).step_by(PIECE) {
            if memchr::memmem::find(&self.after(start).head(PIECE + bytes.len())?, bytes).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Read for Spool {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(self.offset))?;
        let length = file.read(buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// Keeps the buffer if the reader is there already.
pub fn seek(reader: &mut BufReader<Spool>, offset: u64) {
    let buffered = reader.buffer().len();
    if reader.get_ref().offset != offset + buffered as u64 {
        reader.consume(buffered);
        reader.get_mut().offset = offset;
    }
}
