//! Files that are compressed with gzip, Zstandard or zip.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

use crate::io::error::{ReadError, Result};
use crate::io::limits::Growth;
use crate::io::spool::Spool;

/// Whether it is named as `val.json.zip` is. Such an archive holds just that file.
pub fn is_zipped(path: &Path) -> bool {
    path.extension().is_some_and(|last| last.eq_ignore_ascii_case("zip"))
        && path.with_extension("").extension().is_some()
}

/// The name without `.gz`, `.zst` or `.zip`.
pub fn plain_name(path: &Path) -> &Path {
    let is_compressed =
        path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz") || last.eq_ignore_ascii_case("zst"));
    path.file_stem().filter(|_| is_compressed || is_zipped(path)).or(path.file_name()).map_or(path, Path::new)
}

/// In lower case, and without those.
pub fn extension(path: &Path) -> String {
    plain_name(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The first bytes tell whether it is compressed. A workbook is a zip archive too, so there the name must tell.
pub fn unpack(bytes: Spool, path: &Path) -> Result<Spool> {
    match bytes.head(4)?[..] {
        [0x1F, 0x8B, ..] => inflate(&bytes, "gzip", MultiGzDecoder::new(bytes.reader())),
        [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => {
            inflate(&bytes, "Zstandard", zstd::Decoder::new(bytes.clone())?)
        }
        [b'P', b'K', ..] if is_zipped(path) => unzip(&bytes),
        _ => Ok(bytes),
    }
}

fn unzip(bytes: &Spool) -> Result<Spool> {
    let damaged = |cause| format!("its zip data is damaged or cut short: {cause}");
    let mut archive = ZipArchive::new(Cursor::new(bytes.head(bytes.len())?)).map_err(damaged)?;
    let archive_length = archive.len();
    let mut is_data = |index: &usize| {
        let is_hidden = |name: &[u8]| name.starts_with(b"__MACOSX");
        archive.by_index_raw(*index).is_ok_and(|file| !file.is_dir() && !is_hidden(file.name_raw()))
    };
    match Vec::from_iter((0..archive_length).filter(&mut is_data))[..] {
        [only] => inflate(bytes, "zip", archive.by_index(only).map_err(damaged)?),
        ref files => Err(format!("it holds {} files, and not one; unpack it", files.len()).into()),
    }
}

fn inflate(bytes: &Spool, name: &str, mut decoder: impl Read) -> Result<Spool> {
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
