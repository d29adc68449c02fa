//! What must hold of each parser for any input. `fuzz/` looks for inputs that break these, and a
//! test replays those in `fuzz/seeds/`. Not part of the library's API.

use std::path::Path;

use mishear_audio::conditions::{Condition, Sources, points};
use mishear_audio::{self as audio, Audio, Clip};
use mishear_text::lang::zh::{G2p, Token};

use crate::tasks::cor::Solver;
use crate::tasks::cor::input;
use crate::{Corpus, Norm, ReadOptions, Score};

/// Whatever hound reads whole as 16-bit mono is refused, or read as the same samples.
pub fn wav(bytes: &[u8]) {
    // Other formats go to Symphonia.
    let Some(audio) = bytes.starts_with(b"R").then(|| audio::decode(bytes).ok()).flatten() else { return };
    assert!(audio.samples.len() <= bytes.len());
    // Only the plainest layout, since hound loses its place after a chunk of odd size.
    if bytes.get(12..20) == Some(b"fmt \x10\0\0\0")
        && bytes.get(36..40) == Some(b"data")
        && let Ok(mut g2p) = hound::WavReader::new(bytes)
        && let hound::WavSpec { channels: 1, bits_per_sample: 16, sample_rate, .. } = g2p.spec()
        && let Ok(theirs @ [_, ..]) = g2p.samples().collect::<Result<Vec<i16>, _>>().as_deref()
    {
        let ours: Vec<_> = audio.samples.iter().map(|sample| (sample * 32_768.0) as i16).collect();
        assert_eq!((&*ours, audio.rate), (theirs, sample_rate));
    }
    let seconds = audio.samples.len() as f64 / f64::from(audio.rate);
    // A rate with no factor in common with 16 kHz takes too long to plan for.
    if audio.rate % 100 == 0
        && let Ok(clip) = Clip::from_audio(audio)
    {
        assert!((clip.seconds() - seconds).abs() < 0.001, "{} s became {} s", seconds, clip.seconds());
    }
}

/// Under each name, a file is refused, or every row has a name of its own and either a text or a fault.
pub fn table(bytes: &[u8]) {
    // A workbook goes to calamine.
    for name in ["a", "a.txt", "a.csv", "a.jsonl", "a.trn", "text"].into_iter().filter(|_| !bytes.starts_with(b"PK")) {
        let Ok(corpus) = Corpus::parse(bytes, Path::new(name), &ReadOptions::default()) else { continue };
        let find = corpus.finder();
        for (index, utterance) in corpus.utterances().enumerate() {
            let utterance = utterance.expect("a row that was read comes back");
            assert_eq!(find(&utterance.id, &utterance.part), Some(index));
            assert!(utterance.fault.is_some() || !utterance.text.trim().is_empty(), "{utterance:?}");
            assert!(serde_json::from_str::<&serde_json::value::RawValue>(&utterance.fields).is_ok(), "{utterance:?}");
        }
    }
}

/// No digit goes unsaid, folding numerals loses no written digit but a zero, and no transcript changes a
/// reference's length.
pub fn numbers(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    for token in G2p::default().read_aloud(text).expect("any text can be read") {
        assert!(!matches!(token, Token::Unspoken(c) if c.is_ascii_digit()), "{token:?}");
    }
    let normalised = |norm: Norm| norm.text(text).expect("any text can be normalised");
    let digits = |text: &str| text.matches(|c| matches!(c, '1'..='9')).count();
    assert!(digits(&normalised(Norm::Standard1)) >= digits(&normalised(Norm::Surface)));
    let score = |heard: &str| Score::of(text, heard, Norm::Standard).expect("any text can be scored");
    assert_eq!((score(text).errors, score("").errors), (0, score(&text.chars().rev().collect::<String>()).ref_chars));
}

/// A condition's name and its steps each give it back, and a short one can be applied.
pub fn conditions(bytes: &[u8]) {
    // Names no file.
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.to_lowercase().contains(".toml")) else { return };
    points(text);
    let Ok(condition) = Condition::parse(text) else { return };
    assert_eq!(Condition::parse(&condition.name).ok().as_ref(), Some(&condition));
    assert_eq!(Condition::from_steps(&condition.name, &condition.spelt_out()).ok().as_ref(), Some(&condition));
    if condition.steps.len() <= 3 {
        let speech = Audio::new((0..800).map(|n| (n as f32 / 5.0).sin() / 2.0).collect(), audio::RATE);
        let applied = condition.apply(&Clip::from_audio(speech).expect("a tone is sound"), 0, &Sources::default());
        assert!(!applied.is_err_and(|error| error.to_string().contains("sample")));
    }
}

/// Replacing the utterance changes nothing else, and the solvers answer or decline.
pub fn coordinates(bytes: &[u8]) {
    const OTHER: &str = "前面是藥局";
    let Ok(cell) = str::from_utf8(bytes) else { return };
    let places = input::coordinates(cell).map(input::places).unwrap_or_default();
    let Some((span, replaced)) = input::utterance(cell).zip(input::with_utterance(cell, OTHER)) else { return };
    assert_eq!(input::utterance(&replaced).map(|span| &replaced[span]), Some(OTHER));
    assert_eq!(input::coordinates(&replaced), input::coordinates(cell));
    if let [speaker, landmarks @ ..] = &places[..] {
        for solver in [Solver::Exact, Solver::Phonetic] {
            solver.read(&cell[span.clone()], speaker, landmarks).expect("any text can be solved or not");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn every_seed_and_finding_passes() {
        type Check = fn(&[u8]);
        let checks: [(&str, Check); 5] = [
            ("wav", wav),
            ("table", table),
            ("numbers", numbers),
            ("conditions", conditions),
            ("coordinates", coordinates),
        ];
        let mut failing = Vec::new();
        for (name, check) in checks {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let bytes = fs::read(&path).unwrap();
                failing.extend(std::panic::catch_unwind(|| check(&bytes)).is_err().then_some(path));
            }
        }
        assert!(failing.is_empty(), "{failing:#?}");
    }
}
