//! An open output, compressed if its name ends in `.gz`, `.zst` or `.zip`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use mishear_base::Remedy::ExportOut;
use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use tempfile::SpooledTempFile;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use crate::io::compression::{is_zipped, plain_name};
use crate::io::spool::Spool;

type Plain = Box<dyn Write + Send>;

pub struct Stream {
    /// What errors call it by.
    pub name: PathBuf,
    encoder: Encoder,
    /// Whether what is written can be seen at once, and cannot be taken back.
    is_live: bool,
    held: Option<BufWriter<SpooledTempFile>>,
}

enum Encoder {
    None(Plain),
    Gzip(GzEncoder<Plain>),
    Zstandard(zstd::Encoder<'static, Plain>),
    Zip(Box<ZipWriter<StreamWriter<Plain>>>),
}

impl Stream {
    pub fn stdout() -> Self {
        let encoder = Encoder::None(Box::new(BufWriter::new(io::stdout())));
        Self { name: "stdout".into(), encoder, is_live: true, held: None }
    }

    pub fn new(name: &Path, file: impl Write + Send + 'static) -> Result<Self> {
        let file: Plain = Box::new(file);
        let encoder = match &*name.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "gz" => Encoder::Gzip(GzEncoder::new(file, flate2::Compression::default())),
            "zst" => Encoder::Zstandard(zstd::Encoder::new(file, 0).cannot("write", name)?),
            _ if is_zipped(name) => {
                let (mut archive, options) = (ZipWriter::new_stream(file), SimpleFileOptions::DEFAULT.large_file(true));
                let started = archive.start_file(plain_name(name).to_string_lossy(), options);
                started.map_err(io::Error::other).cannot("write", name)?;
                Encoder::Zip(archive.into())
            }
            _ => Encoder::None(file),
        };
        Ok(Self { name: name.into(), encoder, is_live: false, held: None })
    }

    pub fn live(self, is_live: bool) -> Self {
        Self { is_live, ..self }
    }

    /// Shows nothing until the end, for an export that its last row can still refuse.
    pub fn hold(&mut self) {
        self.held = self.is_live.then(Spool::writer);
    }

    /// `what` is not text.
    pub fn require_no_terminal(&self, what: &str) -> Result<()> {
        if self.name.as_os_str() == "stdout" && io::stdout().is_terminal() {
            return Err(Error::Input(message!("{what} cannot be shown in a terminal; name a file with {ExportOut}")));
        }
        Ok(())
    }

    pub fn put(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_all(bytes.as_ref()).cannot("write", &self.name)
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(held) = self.held.take() {
            let held = Spool::of(held).cannot("write in", &std::env::temp_dir())?;
            io::copy(&mut held.reader(), &mut self).cannot("write", &self.name)?;
        }
        let file = match self.encoder {
            Encoder::None(file) => Ok(file),
            Encoder::Gzip(encoder) => encoder.finish(),
            Encoder::Zstandard(encoder) => encoder.finish(),
            Encoder::Zip(archive) => archive.finish().map(StreamWriter::into_inner).map_err(io::Error::other),
        };
        file.and_then(|mut file| file.flush()).cannot("write", &self.name)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.encoder {
            _ if let Some(held) = &mut self.held => held.write(bytes),
            Encoder::None(file) => file.write(bytes),
            Encoder::Gzip(encoder) => encoder.write(bytes),
            Encoder::Zstandard(encoder) => encoder.write(bytes),
            Encoder::Zip(archive) => archive.write(bytes),
        }
    }

    /// That is left to [`finish`](Self::finish).
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
