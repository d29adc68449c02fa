//! Han characters to syllables, word by word, since 行 in 銀行 is not 行 in 行走.
//!
//! Both dictionaries are Simplified, so text is converted for the look-up only.

use std::sync::LazyLock;

use jieba_rs::Jieba;

use super::{Script, Syllable};

/// Characters that, standing alone, are usually read otherwise than the dictionary's first reading,
/// or whose Simplified form merges them with another.
const ALONE: [(char, &str); 10] = [
    ('得', "de5"),
    ('地', "de5"),
    ('長', "chang2"),
    ('长', "chang2"),
    ('教', "jiao1"),
    ('乾', "gan1"),
    ('隻', "zhi1"),
    ('髮', "fa3"),
    ('誰', "shei2"),
    ('欸', "ei4"),
];

/// Each character of a word with its reading, or `None` where the dictionary lacks it.
pub type Word = Vec<(char, Option<Syllable>)>;

/// Splits a run of Han characters into words and reads them.
pub fn words(script: &Script, han: &str) -> Vec<Word> {
    static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);
    let simplified = script.simplified(han);
    let mut written = han.chars();
    JIEBA.cut(&simplified, true).iter().map(|token| read(token.word, &mut written)).collect()
}

fn read(simplified: &str, written: &mut impl Iterator<Item = char>) -> Word {
    let mut word = Word::new();
    // The dictionary takes the longest entries that it has, down to single characters.
    for entry in pinyin::Converter::new(simplified).raw_words().convert().words() {
        let length = entry.text.chars().count();
        let syllables: Vec<_> = entry.pinyin.split_whitespace().map(Syllable::parse).collect();
        for (index, (simple, c)) in entry.text.chars().zip(&mut *written).enumerate() {
            let in_entry = (length > 1 && syllables.len() == length).then(|| syllables[index].clone()).flatten();
            word.push((c, in_entry.or_else(|| alone(c, simple))));
        }
    }
    word
}

fn alone(written: char, simplified: char) -> Option<Syllable> {
    let first_reading = |c: char| Syllable::parse(&pinyin::Pinyin::chars(&c.to_string()).words().first()?.pinyin);
    match ALONE.iter().find(|(c, _)| *c == written) {
        Some((_, reading)) => Syllable::parse(reading),
        None => first_reading(simplified).or_else(|| first_reading(written)),
    }
}
