//! Syllables in Kokoro's phoneme alphabet.

use mishear_base::error::{Error, Result};
use mishear_text::lang::zh::{Syllable, Token};

use super::{english, slips};
use crate::tts::kokoro::lines;
use crate::tts::kokoro::timing::{self, Word};
use crate::tts::{Manner, Spoken};

#[rustfmt::skip]
const INITIALS: [(&str, &str); 22] = [
    ("", ""), ("b", "p"), ("p", "pʰ"), ("m", "m"), ("f", "f"), ("d", "t"), ("t", "tʰ"), ("n", "n"), ("l", "l"),
    ("g", "k"), ("k", "kʰ"), ("h", "x"), ("j", "ʨ"), ("q", "ʨʰ"), ("x", "ɕ"),
    ("zh", "ꭧ"), ("ch", "ꭧʰ"), ("sh", "ʂ"), ("r", "ɻ"), ("z", "ʦ"), ("c", "ʦʰ"), ("s", "s"),
];

/// `_` marks the place of the tone.
#[rustfmt::skip]
const FINALS: [(&str, &str); 39] = [
    ("a", "a_"), ("ai", "ai_"), ("an", "a_n"), ("ang", "a_ŋ"), ("ao", "au_"),
    ("e", "ɤ_"), ("ei", "ei_"), ("en", "ə_n"), ("eng", "ə_ŋ"), ("er", "ɚ_"),
    ("o", "wo_"), ("ou", "ou_"), ("ong", "ʊ_ŋ"),
    ("i", "i_"), ("ia", "ja_"), ("ian", "jɛ_n"), ("iang", "ja_ŋ"), ("iao", "jau_"), ("ie", "je_"),
    ("in", "i_n"), ("ing", "i_ŋ"), ("io", "wo_"), ("iong", "jʊ_ŋ"), ("iou", "jou_"),
    ("u", "u_"), ("ua", "wa_"), ("uai", "wai_"), ("uan", "wa_n"), ("uang", "wa_ŋ"), ("uei", "wei_"),
    ("uen", "wə_n"), ("ueng", "wə_ŋ"), ("uo", "wo_"), ("uong", "ʊ_ŋ"),
    ("v", "y_"), ("van", "ɥɛ_n"), ("ve", "ɥe_"), ("vn", "y_n"),
    ("iai", "jai_"),
];

pub fn spell(tokens: &[Token], manner: &Manner) -> Result<Spoken> {
    let mut spoken = Spoken::new("");
    let mut words: Vec<Word> = Vec::new();
    for token in tokens {
        match token {
            Token::Word(word) => {
                let mut syllables = Vec::new();
                for (at, (c, reading)) in word.iter().enumerate() {
                    match syllable(reading) {
                        Some(phonemes) => syllables.push((phonemes, slips::is_weak(word, at))),
                        None => spoken.unspoken.push(*c),
                    }
                }
                words.extend((!syllables.is_empty()).then(|| Word { syllables, marks: String::new() }));
            }
            Token::Latin(letters) => {
                let english = english::read(letters);
                spoken.spelled_out.extend(english.spelled_out.then(|| letters.clone()));
                spoken.guessed.extend(english.guessed.then(|| letters.clone()));
                words.extend(
                    english.words.into_iter().map(|word| Word { syllables: vec![(word, false)], marks: String::new() }),
                );
            }
            Token::Pause(mark) => {
                if let Some(word) = words.last_mut() {
                    word.marks.push(*mark);
                }
            }
            Token::Unspoken(c) => spoken.unspoken.push(*c),
            Token::Guess(written) => spoken.guessed.push(written.clone()),
        }
    }
    if words.is_empty() {
        return Err(Error::Take("the text has nothing that can be spoken".into()));
    }
    spoken.form = lines::form(&timing::of(&words, manner), manner.pitch_range);
    Ok(spoken)
}

pub fn syllable(syllable: &Syllable) -> Option<String> {
    let find = |table: &[(&str, &'static str)], key: &str| table.iter().find(|row| row.0 == key).map(|row| row.1);
    let (initial, rime) = syllable.parts();
    let (onset, rest) = match (initial, rime.as_str()) {
        ("zh" | "ch" | "sh" | "r" | "z" | "c" | "s", "i") => (find(&INITIALS, initial)?, "ɨ_"),
        ("", "o") => ("", "ɔ_"),
        ("" | "h", "m") => (initial, "m_"),
        ("", "n") => ("", "n_"),
        ("" | "h", "ng") => (initial, "ŋ_"),
        ("r", "") => ("", "ɚ_"),
        _ => (find(&INITIALS, initial)?, find(&FINALS, &rime)?),
    };
    let tone = ["→", "↗", "↓", "↘"].get(usize::from(syllable.tone) - 1).unwrap_or(&"");
    Some(format!("{onset}{}", rest.replace('_', tone)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_text::lang::zh::G2p;

    fn spoken(text: &str) -> Spoken {
        spell(&G2p::default().read_aloud(text).unwrap(), &Manner::default()).unwrap()
    }

    #[test]
    fn a_sentence_is_spelt_as_the_model_was_trained() {
        let expected = "wo↓ ɕjɛ↘nʦai↘ ʦai↘ i↗nxa↗ŋ, ʨʰjɛ↗nmjɛ↘n ʂɨ↘ ʦʰa→ntʰi→ŋ u↓";
        assert_eq!(spoken("我現在在銀行，前面是餐廳5"), Spoken::new(expected));
    }

    #[test]
    fn what_is_left_out_or_spelled_out_is_reported() {
        let spoken = spoken("K7的ktv😀");
        assert_eq!((spoken.unspoken, spoken.spelled_out), (vec!['😀'], vec!["ktv".to_owned()]));
        assert!(matches!(spell(&G2p::default().read_aloud("……😀").unwrap(), &Manner::default()), Err(Error::Take(_))));
    }

    #[test]
    fn long_text_is_split_at_punctuation_and_loses_nothing() {
        for (clause, ending) in [("前面是銀行，", ","), ("前面是銀行，後面是書店。", "."), ("銀行", "ŋ")]
        {
            let (one, all) = (spoken(clause).form, spoken(&clause.repeat(80)).form);
            assert_eq!(all.replace('\n', " "), vec![one; 80].join(" "));
            assert!(all.lines().all(|line| line.chars().count() <= lines::LONGEST && line.ends_with(ending)), "{all}");
        }
    }

    #[test]
    #[ignore = "needs the reference data"]
    fn every_syllable_is_spelt_as_kokoros_own_front_end_spells_it() {
        let table =
            std::fs::read_to_string(mishear_base::testing::reference_data("readings/kokoro-syllables.tsv")).unwrap();
        let rows: Vec<_> = table.lines().skip(1).map(|line| line.split_once('\t').unwrap()).collect();
        let ours = |letters| syllable(&Syllable::parse(&format!("{letters}4")).unwrap());
        let wrong: Vec<_> = rows.iter().filter(|(letters, theirs)| ours(letters).as_deref() != Some(theirs)).collect();
        assert!(rows.len() > 400 && wrong.is_empty(), "{wrong:?}");
    }
}
