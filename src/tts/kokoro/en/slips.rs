//! What people leave out of English, or add to it, as they read aloud. No word is ever swapped for another.

use mishear_text::lang::en::Word;
use mishear_text::lang::en::words::is_function_word;

use crate::tts::Manner;

/// Words that carry no stress. None of them denies or counts anything.
const WEAK_WORDS: [&str; 12] = ["a", "an", "the", "of", "to", "and", "in", "is", "are", "that", "has", "have"];

/// The words as this speaker reads them.
pub fn make(words: Vec<Word>, manner: &Manner) -> Vec<Word> {
    let [mut swallows, mut restarts, mut adds] = manner.slips();
    let (mut read, mut is_after_content) = (Vec::<Word>::new(), false);
    for word in words {
        let written = word.written.to_lowercase();
        let is_content = !is_function_word(&written);
        if is_after_content && is_content && adds() {
            read.push(Word { written: "the".into(), sounds: "ðə".into(), marks: String::new() });
        }
        if is_content && restarts() {
            read.push(Word { marks: ",".into(), ..word.clone() });
        }
        is_after_content = is_content && word.marks.is_empty();
        // A word at either end of a clause is stressed.
        let is_inside = word.marks.is_empty() && read.last().is_some_and(|last| last.marks.is_empty());
        if !(is_inside && WEAK_WORDS.contains(&&*written) && swallows()) {
            read.push(word);
        }
    }
    read
}
