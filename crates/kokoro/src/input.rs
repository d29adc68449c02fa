//! What Kokoro is given: a voice's style, and the ids of the phonemes.

use std::collections::HashMap;
use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_base::models::read_json;

use super::delivery::{Delivery, Timing};

pub const RATE: u32 = 24_000;
pub const PHONEMES: usize = 178;
pub const STYLE_WIDTH: usize = 256;
const STYLE_ROWS: usize = 510;
/// Starts a line that will be joined to others without its silent ends.
pub const CLAUSE: char = '|';

pub struct Input<'a> {
    pub ids: Vec<i32>,
    pub style: &'a [f32],
    pub speed: f32,
    /// With a timing for each id.
    pub delivery: Option<Delivery>,
    /// Whether an engine may shorten the silence at its ends, and round more.
    pub is_clause: bool,
}

pub struct Speaker {
    /// One style for each length of input.
    styles: Vec<f32>,
    ids: HashMap<char, i32>,
}

impl Speaker {
    pub fn read(styles: &Path, tokenizer: &Path) -> Result<Self> {
        let bytes = std::fs::read(styles).cannot("read", styles)?;
        if bytes.len() != STYLE_ROWS * STYLE_WIDTH * 4 {
            let path = styles.display();
            return Err(Error::Input(message!("{path} is not a Kokoro voice of {STYLE_ROWS} by {STYLE_WIDTH} floats")));
        }
        let vocab = read_json::<serde_json::Value>(tokenizer)?.pointer("/model/vocab").cloned().unwrap_or_default();
        let ids = serde_json::from_value(vocab).map_err(|cause| unloadable(tokenizer, &cause))?;
        Ok(Self { styles: bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(), ids })
    }

    /// A line is phonemes, after a [`CLAUSE`] mark or before a tab and a [`Delivery`].
    pub fn input(&self, line: &str, speed: f32) -> Result<Input<'_>> {
        let failure = |cause: &str| Error::Take(format!("Kokoro failed: {cause}"));
        let (is_clause, line) = (line.starts_with(CLAUSE), line.trim_start_matches(CLAUSE));
        let (phonemes, delivery) =
            line.split_once('\t').map_or((line, None), |(phonemes, rest)| (phonemes, Some(rest)));
        let read = |text| {
            let delivery = Delivery::parse(text).filter(|delivery| delivery.timings.len() == phonemes.chars().count());
            let delivery = delivery.ok_or_else(|| failure("the timings do not fit the phonemes"))?;
            Ok::<_, Error>(Delivery {
                timings: [&[Timing::PLAIN], &*delivery.timings, &[Timing::PLAIN]].concat(),
                ..delivery
            })
        };
        let delivery = delivery.map(read).transpose()?;
        let mut ids = vec![0];
        for c in phonemes.chars() {
            let id = self.ids.get(&c).filter(|&&id| (id as usize) < PHONEMES);
            ids.push(*id.ok_or_else(|| failure(&format!("it has no phoneme {c:?}")))?);
        }
        ids.push(0);
        let style = self.styles.chunks(STYLE_WIDTH).nth(ids.len() - 2);
        let style = style.ok_or_else(|| failure("too many phonemes at once"))?;
        // Pauses are placed by the frames of the whole.
        Ok(Input { ids, style, speed, is_clause: is_clause && delivery.is_none(), delivery })
    }
}

pub fn unloadable(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::Engine(format!("cannot load {} as Kokoro v1.0: {cause}", path.display()))
}
