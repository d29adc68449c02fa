//! How alike words sound, and so why one was heard as another.

use std::sync::LazyLock;

use super::analogy::Analogy;
use super::dictionary::Dialect;
use super::expressions;
use super::words::{are_inflections, is_function_word};
use crate::score::cause::Cause;

/// In misaki's alphabet, where a capital is a diphthong.
pub const VOWELS: &str = "AIOQWYaiuæɐɑɒɔəɛɜɪʊʌᵊᵻ";

/// Consonants that listeners take for one another.
const CLOSE: [&str; 12] = ["pb", "td", "kɡ", "ptk", "bdɡ", "fvθð", "szθ", "sʃ", "ʃʒʧʤ", "mnŋ", "lɹw", "bv"];
/// Sounds that are easily missed, or heard where they are not.
const FAINT: &str = "əhjɹ";
/// A longer run of letters is no word.
const LONGEST: usize = 40;

/// Without stress, length, or the differences that no word depends on.
pub fn broad(sounds: &str) -> Vec<char> {
    let broad = |sound| match sound {
        'ˈ' | 'ˌ' | 'ː' | ' ' => None,
        'ᵊ' | 'ᵻ' | 'ɐ' => Some('ə'),
        'ɾ' | 'T' | 'ʔ' => Some('t'),
        'ɜ' => Some('ə'),
        sound => Some(sound),
    };
    sounds.chars().filter_map(broad).collect()
}

/// Its [`broad`] American sounds, if the dictionary has the word.
pub fn of_known(word: &str) -> Option<Vec<char>> {
    Dialect::American.look_up(word).map(|sounds| broad(&sounds))
}

/// Those of any word, number or short phrase, said out of context.
pub fn of(written: &str) -> Vec<char> {
    let spoken = expressions::spell_out(&expressions::prepare(written), Dialect::American, &mut Vec::new());
    let sounds = |word: &str| match word {
        "n't" => vec!['n', 't'],
        "a" | "A" => vec!['ə'],
        _ if word.len() > LONGEST => Vec::new(),
        _ => of_known(word).unwrap_or_else(|| broad(&Analogy::of(Dialect::American).guess(word))),
    };
    let words = spoken.split(|c: char| !c.is_ascii_alphabetic() && c != '\'').map(|word| word.trim_matches('\''));
    words.filter(|word| !word.is_empty()).take(LONGEST).flat_map(sounds).collect()
}

/// An edit distance. A close sound, or a faint one that is missing, costs 1. Any other difference costs 2.
pub fn distance(a: &[char], b: &[char]) -> u32 {
    /// For each sound, a bit for each group that it is in. The first is for being faint.
    static GROUPS: LazyLock<Vec<u16>> = LazyLock::new(|| {
        let bits = |sound| {
            (0..)
                .zip([FAINT, VOWELS].iter().chain(&CLOSE))
                .map(|(bit, group)| u16::from(group.contains(sound)) << bit)
                .sum()
        };
        ('\0'..='θ').map(bits).collect()
    });
    let all = &**GROUPS;
    let groups = |sound: char| all.get(sound as usize).copied().unwrap_or_default();
    let gap = |sound: char| 2 - u32::from(groups(sound) & 1);
    let change = |a: char, b: char| if a == b { 0 } else { 2 - u32::from(groups(a) & groups(b) > 1) };
    let mut row = Vec::with_capacity(b.len() + 1);
    row.push(0);
    b.iter().for_each(|&sound| row.push(row[row.len() - 1] + gap(sound)));
    for &ours in a {
        let mut diagonal = row[0];
        row[0] += gap(ours);
        for (at, &theirs) in b.iter().enumerate() {
            let best = (diagonal + change(ours, theirs)).min(row[at] + gap(theirs)).min(row[at + 1] + gap(ours));
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[b.len()]
}

/// Whether they differ by one sound, or in long words by a few close ones.
pub fn are_near(a: &[char], b: &[char]) -> bool {
    let length = a.len().min(b.len()) as u32;
    length > 0 && distance(a, b) <= (length * 2 / 3).max(length.min(2))
}

/// For words as they were written. One is empty for a deletion or an insertion.
pub(super) fn cause(said: &str, heard: &str) -> Cause {
    let words = [said, heard].map(str::to_lowercase);
    let are_function_words = words.iter().all(|word| word.is_empty() || is_function_word(word));
    if said.is_empty() || heard.is_empty() {
        return if are_function_words { Cause::FunctionWord } else { Cause::Other };
    }
    let readings =
        |word: &String| Vec::from_iter(Dialect::American.readings(word).into_iter().map(broad).chain([of(word)]));
    let [ours, theirs] = words.each_ref().map(readings);
    let any = |holds: fn(&[char], &[char]) -> bool| ours.iter().any(|a| theirs.iter().any(|b| holds(a, b)));
    match () {
        () if any(|a, b| a == b && !a.is_empty()) => Cause::Homophone,
        () if are_inflections(&words[0], &words[1]) => Cause::Inflection,
        () if are_function_words => Cause::FunctionWord,
        () if any(are_near) => Cause::NearSound,
        () => Cause::Other,
    }
}

/// Whether the two have the same letters, or nearly the same sounds, cut into words at other places.
pub(super) fn is_cut_otherwise(said: &[String], heard: &[String]) -> bool {
    let [ours, theirs] = [said, heard].map(|words| Vec::from_iter(words.iter().map(|word| of(word))));
    let all = distance(&ours.concat(), &theirs.concat());
    // It must explain more than pairing words does, with any word at an end missed or added.
    let paired = |a: &[Vec<char>], b: &[Vec<char>]| a.iter().zip(b).map(|(a, b)| distance(a, b)).sum::<u32>();
    let (short, long) = if ours.len() < theirs.len() { (&ours, &theirs) } else { (&theirs, &ours) };
    let by_word = long.windows(short.len()).map(|part| paired(short, part)).min().unwrap_or_default();
    let length = ours.concat().len().min(theirs.concat().len()) as u32;
    said.concat().eq_ignore_ascii_case(&heard.concat()) || all < by_word && all <= length / 2
}
