//! Files that are compressed with gzip or Zstandard.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use crate::io::error::{ReadError, Result};
use crate::io::limits::Growth;
use crate::io::spool::Spool;

/// The name without `.gz` or `.zst`.
pub fn plain_name(path: &Path) -> &Path {
    let is_compressed =
        path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz") || last.eq_ignore_ascii_case("zst"));
    path.file_stem().filter(|_| is_compressed).or(path.file_name()).map_or(path, Path::new)
}

/// In lower case, and without `.gz` or `.zst`.
pub fn extension(path: &Path) -> String {
    plain_name(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The first bytes tell whether it is compressed.
pub fn unpack(bytes: Spool) -> Result<Spool> {
    let (name, mut decoder): (_, Box<dyn Read>) = match bytes.head(4)?[..] {
        [0x1F, 0x8B, ..] => ("gzip", Box::new(MultiGzDecoder::new(bytes.reader()))),
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            ("Zstandard", Box::new(zstd::Decoder::new(bytes.clone())?))
        }
        _ => return Ok(bytes),
    };
    let (mut buffer, mut unpacked, mut growth) = (vec![0; 1 << 16], 0, Growth::of(bytes.len()));
    bytes.rewrite(|out| {
        loop {
            let damaged =
                |cause: io::Error| format!("its {name} data is damaged or cut short, after {unpacked} bytes: {cause}");
            let length @ 1.. = decoder.read(&mut buffer).map_err(damaged)? else { return Ok::<_, ReadError>(()) };
            unpacked += length;
            growth.add(length)?;
            out.write_all(&buffer[..length])?;
        }
    })
}
