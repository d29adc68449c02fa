//! How large a corpus may be, so that a small file cannot take all the memory. `docs/limits.md` states each limit.

/// Of rows in a file, and of texts in a corpus.
pub const MOST_TEXTS: usize = 20_000_000;
/// As in a worksheet.
pub const MOST_COLUMNS: usize = 16_384;
/// In bytes.
pub const LONGEST_ROW: usize = 32 << 20;
/// A JSON value takes a hundred bytes or more in memory, however short it is in the file.
const MOST_VALUES_IN_A_ROW: usize = 2_000_000;

pub fn too_many(what: &str) -> String {
    format!("it has more than {} million {what}; split it into several runs", MOST_TEXTS / 1_000_000)
}

pub fn too_wide() -> String {
    format!("it has more than {MOST_COLUMNS} columns")
}

pub fn too_long() -> String {
    format!("it is longer than {} MiB, the limit for a row", LONGEST_ROW >> 20)
}

pub fn check_row(json: &str) -> Result<(), String> {
    if json.len() > LONGEST_ROW {
        Err(too_long())
    } else if has_more_values(json, MOST_VALUES_IN_A_ROW) {
        Err(format!("it has more than {} million values, the limit for a row", MOST_VALUES_IN_A_ROW / 1_000_000))
    } else {
        Ok(())
    }
}

/// For JSON that is to be held whole. It came from a file of `stored` bytes.
pub fn check_document(json: &str, stored: usize) -> Result<(), String> {
    const BYTES_FOR_A_VALUE: usize = 4;
    let most = MOST_VALUES_IN_A_ROW.max(stored / BYTES_FOR_A_VALUE);
    if has_more_values(json, most) {
        return Err(format!(
            "it has more than {most} values, the limit for JSON of its size that is read whole; save it uncompressed, or as JSON Lines"
        ));
    }
    Ok(())
}

fn has_more_values(json: &str, most: usize) -> bool {
    let mut strings = Strings::default();
    let mut starts = json.bytes().filter(|&byte| !strings.hold(byte) && matches!(byte, b',' | b'[' | b'{'));
    json.len() > most && starts.nth(most).is_some()
}

/// Follows JSON byte by byte.
#[derive(Default, Clone, Copy, PartialEq)]
pub enum Strings {
    #[default]
    Outside,
    Inside,
    Escaped,
}

impl Strings {
    /// Whether the next byte is part of a string. None goes past the end of a line, so a broken line spoils no other.
    pub fn hold(&mut self, byte: u8) -> bool {
        let before = *self;
        *self = match (before, byte) {
            (_, b'\n' | b'\r') | (Self::Inside, b'"') => Self::Outside,
            (Self::Inside, b'\\') => Self::Escaped,
            (Self::Outside, b'"') | (Self::Inside | Self::Escaped, _) => Self::Inside,
            (Self::Outside, _) => Self::Outside,
        };
        before != Self::Outside || *self != Self::Outside
    }
}

/// Counts the bytes that a file grows to, and refuses more than any real data's ratio.
pub struct Growth {
    left: usize,
}

impl Growth {
    const ALWAYS_ALLOWED: usize = 256 << 20;
    const RATIO: usize = 200;

    /// For a file of `stored` bytes.
    pub fn of(stored: usize) -> Self {
        Self { left: Self::ALWAYS_ALLOWED.max(Self::RATIO.saturating_mul(stored)) }
    }

    pub fn add(&mut self, bytes: usize) -> Result<(), String> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| {
            format!(
                "it unpacks to more than {} times its size, as a decompression bomb does; if you trust it, save it as uncompressed JSON Lines",
                Self::RATIO
            )
        })?;
        Ok(())
    }

    /// A row repeats its columns' names, and often its values. Short ones are never many in memory, so they count less.
    pub fn add_row(&mut self, bytes: usize) -> Result<(), String> {
        const SHORT: usize = 16 << 10;
        self.add(if bytes <= SHORT { bytes / 8 } else { bytes })
    }
}
