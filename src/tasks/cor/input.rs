//! The model's input, `Audio: … | Coordinates: …`, taken apart.

use mishear_corpus::embedded::label;
pub use mishear_corpus::embedded::{ASR_INPUT, CLEAN_INPUT, utterance};

use super::compass::Place;

/// The cell with another utterance, and every other byte as it was.
pub fn with_utterance(cell: &str, text: &str) -> Option<String> {
    utterance(cell).map(|span| format!("{}{text}{}", &cell[..span.start], &cell[span.end..]))
}

/// The coordinate string, without any question after it.
pub fn coordinates(cell: &str) -> Option<&str> {
    let rest = &cell[label(cell, "coordinates")?.1..];
    Some(rest[..scan(rest).last()?.1].trim_start())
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
