//! An output's name must not promise what it does not hold.

use std::path::Path;

use mishear_base::Message;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus as corpus;

const PACKED: &str = "7z br bz bz2 bzip2 gzip lz lz4 lzma lzo rar snappy sz tar tbz2 tgz txz xz z zip zstd";

/// The endings of formats that people may mean, whether or not they can be written.
const FORMATS: &str = "\
    arrow avro csv ctm db doc docx dta duckdb feather flac h5 hdf hdf5 htm html ipc jpg json jsonl markdown mat md \
    mp3 msgpack ndjson npy npz numbers ods orc parq parquet pdf pickle pkl png pq psv pt rda rdata rds sas7bdat sav sql \
    sqlite sqlite3 srt stm svg tab tex tfrecord toml tsv vtt wav xls xlsb xlsm xlsx xml yaml yml";

fn is_among(endings: &str, extension: &str) -> bool {
    endings.split(' ').any(|ending| ending == extension)
}

pub fn require_known_packing(out: &Path) -> Result<()> {
    let extension = corpus::extension(out);
    if is_among(PACKED, &extension) {
        let out = out.display();
        return Err(Error::Input(message!("cannot pack {out} as .{extension}; end its name in .gz or .zst")));
    }
    Ok(())
}

/// Refuses a name that ends as a format does, unless it is one of these.
pub fn require_ending(out: &Path, fitting: &[&str], why: &Message) -> Result<()> {
    let extension = corpus::extension(out);
    if is_among(FORMATS, &extension) && !fitting.contains(&&*extension) {
        return Err(Error::Input(message!("{why}, so {} should end in .{}", out.display(), fitting.join(" or ."))));
    }
    Ok(())
}
