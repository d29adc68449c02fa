//! The columns of COR's published files, where the text is inside a cell: `Audio: … | Coordinates: …`.

use std::ops::Range;

use crate::schema::options::Embedded;

pub const CLEAN_INPUT: &str = "multimodal_input_clean";
pub const ASR_INPUT: &str = "multimodal_input_asr";

/// Where the authors' files keep the utterance and its transcript, when no column is just that.
pub const TEXT_COLUMNS: &[Embedded] = &[Embedded { column: CLEAN_INPUT, span: utterance }];
pub const TRANSCRIPT_COLUMNS: &[Embedded] = &[
    Embedded { column: ASR_INPUT, span: utterance },
    // The noisy ambiguity set, whose reference is in `clean_text`.
    Embedded { column: "original_text", span: |cell| Some(0..cell.len()) },
];

/// What was said, without the spaces or quotes round it.
pub fn utterance(cell: &str) -> Option<Range<usize>> {
    let (start, (end, _)) = (label(cell, "audio")?.1, label(cell, "coordinates")?);
    let padded = cell.get(start..end)?.trim_end();
    let padded = padded.strip_suffix(['|', '｜']).unwrap_or(padded);
    let quoted = padded.trim();
    // Of an empty utterance, the place after the first space.
    let start = start
        + if quoted.is_empty() {
            usize::from(padded.starts_with(' '))
        } else {
            padded.len() - padded.trim_start().len()
        };
    let inside = |(open, close): (char, char)| {
        let text =
            quoted.strip_prefix(open)?.strip_suffix(close).filter(|text| open == close || !text.contains(close))?;
        Some(start + open.len_utf8()..start + open.len_utf8() + text.len())
    };
    [('"', '"'), ('“', '”'), ('「', '」'), ('\'', '\'')]
        .into_iter()
        .find_map(inside)
        .or(Some(start..start + quoted.len()))
}

/// Where `name:` starts and ends.
pub fn label(cell: &str, name: &str) -> Option<(usize, usize)> {
    cell.to_ascii_lowercase().match_indices(name).find_map(|(start, _)| {
        let after = cell[start + name.len()..].trim_start().strip_prefix([':', '：'])?;
        Some((start, cell.len() - after.len()))
    })
}
