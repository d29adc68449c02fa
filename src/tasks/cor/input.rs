//! The model's input, `Audio: … | Coordinates: …`, taken apart.

use std::ops::Range;

use super::compass::Place;
use crate::corpus::Embedded;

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

/// The cell with another utterance, and every other byte as it was.
pub fn with_utterance(cell: &str, text: &str) -> Option<String> {
    utterance(cell).map(|span| format!("{}{text}{}", &cell[..span.start], &cell[span.end..]))
}

/// The coordinate string, without any question after it.
pub fn coordinates(cell: &str) -> Option<&str> {
    let rest = &cell[label(cell, "coordinates")?.1..];
    Some(rest[..scan(rest).last()?.1].trim_start())
}

/// Where `name:` starts and ends.
fn label(cell: &str, name: &str) -> Option<(usize, usize)> {
    cell.to_ascii_lowercase().match_indices(name).find_map(|(start, _)| {
        let after = cell[start + name.len()..].trim_start().strip_prefix([':', '：'])?;
        Some((start, cell.len() - after.len()))
    })
}

pub fn places(coordinates: &str) -> Vec<Place> {
    scan(coordinates).into_iter().map(|(place, _)| place).collect()
}

/// Each `name(x,y)` and where it ends. A name may have brackets of its own.
fn scan(text: &str) -> Vec<(Place, usize)> {
    let (mut found, mut start) = (Vec::new(), 0);
    for (close, bracket) in text.match_indices([')', '）']) {
        let place = || {
            let (name, pair) = text[start..close].rsplit_once(['(', '（'])?;
            let (x, y) = pair.split_once([',', '，'])?;
            let name = name.trim_matches(|c: char| c.is_whitespace() || ",，、;；\"'[".contains(c)).to_owned();
            Some(Place { name, x: x.trim().parse().ok()?, y: y.trim().parse().ok()? })
        };
        if let Some(place) = place() {
            start = close + bracket.len();
            found.push((place, start));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_utterance_is_replaced() {
        let question = "\n問題: 使用者面朝哪個方向？請逐步推理：";
        for (open, close, tail) in [("", "", ""), ("\"", "\"", question), ("「", "」", question)] {
            let cell = |text: &str| {
                format!("Audio: {open}{text}{close} | Coordinates: 7-11(公館店)(4,6), 藥局（4， -7）{tail}")
            };
            for (old, new) in [("前面是藥局", "前面|是要局"), ("", "有"), ("有", "")] {
                assert_eq!(with_utterance(&cell(old), new), Some(cell(new)));
            }
            let found = places(coordinates(&cell("a(1,2)")).unwrap());
            assert_eq!(found.iter().map(Place::to_string).collect::<Vec<_>>(), ["7-11(公館店)(4,6)", "藥局(4,-7)"]);
        }
        assert_eq!([utterance("前面是藥局"), utterance("Coordinates: a(1,1) Audio: b")], [None, None]);
    }
}
