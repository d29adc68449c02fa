//! Latin letters inside Chinese text, as Kokoro's English phonemes.

use std::sync::LazyLock;

use voice_g2p::lexicon::Lexicon;
use voice_g2p::token::TokenContext;

/// The names of A to Z.
#[rustfmt::skip]
const LETTERS: [&str; 26] = [
    "ˈA", "bˈi", "sˈi", "dˈi", "ˈi", "ˈɛf", "ʤˈi", "ˈAʧ", "ˈI", "ʤˈA", "kˈA", "ˈɛl", "ˈɛm",
    "ˈɛn", "ˈO", "pˈi", "kjˈu", "ˈɑɹ", "ˈɛs", "tˈi", "jˈu", "vˈi", "dˈʌbᵊlju", "ˈɛks", "wˈI", "zˈi",
];

/// Spellings and their likeliest sounds, longest first. A name that no dictionary has is mostly
/// not English, so vowels have their Latin values.
#[rustfmt::skip]
const SOUNDS: [(&str, &str); 49] = [
    ("tch", "ʧ"), ("ch", "ʧ"), ("sh", "ʃ"), ("zh", "ʤ"), ("th", "θ"), ("ph", "f"), ("ck", "k"), ("ng", "ŋ"),
    ("qu", "kw"), ("ce", "sɛ"), ("ci", "si"), ("ee", "i"), ("oo", "u"), ("ou", "u"), ("ai", "I"), ("ay", "A"),
    ("ei", "A"), ("ao", "W"), ("au", "W"), ("oi", "Y"), ("ya", "jɑ"), ("yo", "jO"), ("yu", "ju"),
    ("a", "ɑ"), ("b", "b"), ("c", "k"), ("d", "d"), ("e", "ɛ"), ("f", "f"), ("g", "ɡ"), ("h", "h"), ("i", "i"),
    ("j", "ʤ"), ("k", "k"), ("l", "l"), ("m", "m"), ("n", "n"), ("o", "O"), ("p", "p"), ("q", "k"), ("r", "ɹ"),
    ("s", "s"), ("t", "t"), ("u", "u"), ("v", "v"), ("w", "w"), ("x", "ks"), ("y", "i"), ("z", "z"),
];

const STRESS: [char; 2] = ['ˈ', 'ˌ'];
const VOWELS: &str = "AIOWYaiuæɐɑɔəɛɜɪʊʌ";

/// Capitals up to this long are initials, even if they spell a word: US, IT, ATM.
const LONGEST_INITIALS: usize = 3;
/// A longer run of letters is no word.
const LONGEST_WORD: usize = 30;

#[derive(Debug, Default, PartialEq)]
pub struct English {
    pub words: Vec<String>,
    /// Whether something that looks like a word is said letter by letter.
    pub spelled_out: bool,
    /// Whether a word's sound is guessed from its spelling.
    pub guessed: bool,
}

/// Reads ASCII letters, with any apostrophes and hyphens between them.
pub fn read(written: &str) -> English {
    let mut english = English::default();
    match look_up(written) {
        Some(phonemes) => english.words.push(phonemes),
        None => parts(written).into_iter().for_each(|part| english.push(part)),
    }
    english.words.iter_mut().for_each(|word| *word = for_a_mandarin_voice(word));
    english
}

/// To such a voice a bare p, t or k is pinyin's b, d or g, so it is told where English aspirates them.
/// A word that stands alone is stressed, even if it is You.
fn for_a_mandarin_voice(phonemes: &str) -> String {
    let mut phonemes = phonemes.to_owned();
    if !phonemes.contains(STRESS) {
        phonemes.insert(phonemes.find(|c| VOWELS.contains(c)).unwrap_or(0), 'ˈ');
    }
    let aspirated = |(at, c): (usize, char)| {
        let opens_stress = || phonemes[at + 1..].trim_start_matches(['j', 'w', 'ɹ', 'l']).starts_with(STRESS);
        [Some(c), ("ptk".contains(c) && !phonemes[..at].ends_with('s') && opens_stress()).then_some('ʰ')]
    };
    phonemes.char_indices().flat_map(aspirated).flatten().collect()
}

impl English {
    fn push(&mut self, part: &str) {
        let letters: Vec<u8> = part.bytes().filter(u8::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
        let is_vowel = |letter: &u8| b"aeiouy".contains(letter);
        let capitals = !part.contains(char::is_lowercase);
        let can_be_said = letters.iter().any(is_vowel)
            && letters.len() <= LONGEST_WORD
            && letters.split(is_vowel).all(|consonants| consonants.len() <= if capitals { 2 } else { 4 });
        let like_a_word = !capitals || letters.len() > LONGEST_INITIALS && letters[..2].iter().any(is_vowel);
        if let Some(phonemes) = look_up(part).or_else(|| compound(part).filter(|_| like_a_word)) {
            self.guessed |= look_up(part).is_none();
            self.words.push(phonemes);
        } else if letters.len() > 1 && can_be_said && like_a_word {
            self.guessed = true;
            self.words.push(guess(&letters));
        } else {
            self.spelled_out |= letters.len() > 1 && !capitals;
            self.words.extend(letters.iter().map(|letter| LETTERS[usize::from(letter - b'a')].to_owned()));
        }
    }
}

fn look_up(word: &str) -> Option<String> {
    static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::new);
    if word.len() < 2 || word.len() <= LONGEST_INITIALS && !word.contains(char::is_lowercase) {
        return None;
    }
    let lower = word.to_lowercase();
    // The lexicon spells out capitals that it does not know, so they are tried in lower case.
    let forms = [Some(word).filter(|word| word[1..].contains(char::is_lowercase)), Some(&lower)];
    forms.into_iter().flatten().find_map(|form| LEXICON.get_word(form, "NN", None, &TokenContext::default()).0)
}

/// YouBike is You and Bike; ATMs stays whole.
fn parts(written: &str) -> Vec<&str> {
    let (bytes, mut start, mut parts) = (written.as_bytes(), 0, Vec::new());
    for at in 1..bytes.len() {
        let opens_word = bytes.get(at + 1..at + 3).is_some_and(|next| next.iter().all(u8::is_ascii_lowercase));
        if bytes[at] == b'-' || bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || opens_word) {
            parts.push(&written[start..at]);
            start = at;
        }
    }
    parts.push(&written[start..]);
    parts.into_iter().map(|part| part.trim_matches('-')).filter(|part| !part.is_empty()).collect()
}

/// Two words written as one, cut as evenly as can be: Starbucks.
fn compound(word: &str) -> Option<String> {
    let word = Some(word.to_lowercase()).filter(|word| word.len() <= LONGEST_WORD)?;
    let halves = |cut: usize| Some((cut, look_up(&word[..cut])? + &look_up(&word[cut..])?.replace('ˈ', "ˌ")));
    let cuts = (4..word.len().saturating_sub(3)).filter_map(halves);
    cuts.min_by_key(|(cut, _)| word.len().abs_diff(2 * cut)).map(|(_, phonemes)| phonemes)
}

fn guess(letters: &[u8]) -> String {
    let mut letters = letters.to_vec();
    letters.dedup_by(|a, b| a == b && !b"eo".contains(a));
    let (mut rest, mut phonemes) = (letters.as_slice(), String::new());
    while let Some((spelling, sound)) = SOUNDS.iter().find(|(spelling, _)| rest.starts_with(spelling.as_bytes())) {
        phonemes += sound;
        rest = &rest[spelling.len()..];
    }

    phonemes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_said_as_words_and_initials_as_letters() {
        let cases = [
            ("MRT", "ˈɛm ˈɑɹ tʰˈi", ""),
            ("IT", "ˈI tʰˈi", ""),
            ("a", "ˈA", ""),
            ("Subway", "sˈʌbwˌA", ""),
            ("SUBWAY", "sˈʌbwˌA", ""),
            ("YouBike", "jˈu bˈIk", ""),
            ("iPhone", "ˈI fˈOn", ""),
            ("McDonald's", "məkdˈɑnəldz", ""),
            ("Wi-Fi", "wˈIfˌI", ""),
            ("Starbucks", "stˈɑɹbˌʌks", "guessed"),
            ("SOGO", "sˈOɡO", "guessed"),
            ("HSBC", "ˈAʧ ˈɛs bˈi sˈi", ""),
            ("ktv", "kʰˈA tʰˈi vˈi", "spelled out"),
        ];
        let said = |written| {
            let english = read(written);
            let doubt = if english.guessed {
                "guessed"
            } else if english.spelled_out {
                "spelled out"
            } else {
                ""
            };
            (written, english.words.join(" "), doubt)
        };
        assert_eq!(
            cases.map(|case| said(case.0)),
            cases.map(|(written, said, doubt)| (written, said.to_owned(), doubt))
        );
    }
}
