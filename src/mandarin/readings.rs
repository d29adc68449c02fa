//! Han characters to syllables, word by word, since 行 in 銀行 is not 行 in 行走.

use std::sync::LazyLock;

use jieba_rs::Jieba;

use super::context::Place;
use super::{Accent, Script, Syllable, dictionary, taiwan};

/// Fillers and particles, which dictionaries list under their rarer, literary readings.
const FILLERS: [(char, &str); 12] = [
    ('嗯', "en4"),
    ('呃', "e4"),
    ('欸', "ei4"),
    ('誒', "ei2"),
    ('喔', "o1"),
    ('哦', "o2"),
    ('唷', "yo1"),
    ('齁', "hou5"),
    ('蛤', "ha2"),
    ('咧', "lie5"),
    ('耶', "ye5"),
    ('囉', "luo5"),
];

/// No word that is looked up is longer.
const LONGEST_WORD: usize = 8;

/// Each character of a word with its reading, or `None` where no dictionary has one.
pub type Word = Vec<(char, Option<Syllable>)>;

/// Splits a run of Han characters into words and reads them.
pub fn words(script: &Script, han: &str, accent: Accent) -> Vec<Word> {
    static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);
    // The segmenter knows only Simplified script.
    let simplified = script.simplified(han);
    let (written, clause): (Vec<char>, Vec<char>) = (han.chars().collect(), simplified.chars().collect());
    let (words, traditional) = (JIEBA.tag(&simplified, true), written != clause);
    let read = |(word, tag): (usize, &jieba_rs::Tag)| {
        let mut syllables = Vec::new();
        while tag.start + syllables.len() < tag.end {
            let at = tag.start + syllables.len();
            let entry = (at + 2..=tag.end.min(at + LONGEST_WORD)).rev().find_map(|end| {
                dictionary::usual(&String::from_iter(&written[at..end]), &String::from_iter(&clause[at..end]))
            });
            match (entry, accent) {
                (Some(entry), Accent::Tw) => syllables.extend(taiwan::word(&entry).into_iter().map(Some)),
                (Some(entry), Accent::Cn) => syllables.extend(entry.syllables.into_iter().map(Some)),
                (None, _) => {
                    let place = Place { clause: &clause, words: &words, at, word, traditional };
                    syllables.push(character(written[at], &place, accent));
                }
            }
        }
        written[tag.start..tag.end].iter().copied().zip(syllables).collect()
    };
    words.iter().enumerate().map(read).collect()
}

/// A character that is in no dictionary word.
fn character(written: char, place: &Place, accent: Accent) -> Option<Syllable> {
    let (simplified, word) = (place.clause[place.at], &place.words[place.word]);
    let alone = word.end - word.start == 1;
    let at_an_edge = alone && place.at == 0 && place.clause.len() == 1 || place.at + 1 == place.clause.len();
    let is_filler = |c: char| c == written && (at_an_edge || !"蛤咧耶囉齁".contains(c));
    if let Some((_, reading)) = FILLERS.iter().find(|(c, _)| is_filler(*c)) {
        return Syllable::parse(reading);
    } else if accent == Accent::Tw && written == '和' && alone {
        return Syllable::parse("han4");
    }
    let surname = || {
        let entries = place.opens_name().then(|| dictionary::entries(&written.to_string(), &simplified.to_string()))?;
        let mut surnames = entries.into_iter().filter(|entry| entry.is_surname).flat_map(|entry| entry.syllables);
        surnames.next().filter(|_| surnames.next().is_none())
    };
    // Simplified script merges these with characters that are read otherwise.
    let by_rule = || place.reading().filter(|_| !"乾隻".contains(written)).and_then(Syllable::parse);
    let syllable = by_rule().or_else(surname).or_else(|| dictionary::character(written, simplified, alone))?;
    Some(if accent == Accent::Tw { taiwan::character(written, syllable) } else { syllable })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reading of the character in brackets.
    fn marked(text: &str, accent: Accent) -> String {
        let at = text.chars().position(|c| c == '[').unwrap();
        let words = words(Script::shared().unwrap(), &text.replace(['[', ']'], ""), accent);
        words.concat()[at].1.as_ref().unwrap().to_string()
    }

    #[test]
    fn a_polyphone_is_read_by_its_word_or_its_neighbours() {
        let cases = [
            ("銀[行]", "hang2"),
            ("[行]走", "xing2"),
            ("第三[行]", "hang2"),
            ("音[樂]廳", "yue4"),
            ("他跑[得]很快", "de5"),
            ("我[得]走了", "dei3"),
            ("慢慢[地]走", "de5"),
            ("這塊[地]很大", "di4"),
            ("這條路很[長]", "chang2"),
            ("他[長]得很高", "zhang3"),
            ("我[還]在等", "hai2"),
            ("把書[還]給他", "huan2"),
            ("我們[都]會去", "dou1"),
            ("衣服[乾]了", "gan1"),
            ("一[隻]貓", "zhi1"),
            ("一[只]猫", "zhi1"),
            ("他[教]我英文", "jiao1"),
            ("她站[著]", "zhe5"),
            ("我姓[曾]", "zeng1"),
            ("[曾]先生", "zeng1"),
            ("數一[數]", "shu3"),
            ("[曾]去過", "ceng2"),
            ("[嗯]", "en4"),
            ("真的[耶]", "ye5"),
        ];
        assert_eq!(cases.map(|(text, _)| (text, marked(text, Accent::Cn))), cases.map(|(a, b)| (a, b.to_owned())));
    }

    #[test]
    fn taiwan_differs_by_word_by_character_and_in_the_neutral_tone() {
        let cases = [
            ("垃[圾]桶", "se4", "ji1"),
            ("學[期]末", "qi2", "qi1"),
            ("[企]鵝", "qi4", "qi3"),
            ("理[髮]店", "fa3", "fa4"),
            ("理[发]店", "fa3", "fa4"),
            ("[發]現", "fa1", "fa1"),
            ("消[息]", "xi2", "xi5"),
            ("朋[友]", "you3", "you5"),
            ("桌[子]", "zi5", "zi5"),
            ("媽[媽]", "ma5", "ma5"),
            ("我[和]你", "han4", "he2"),
            ("[和]平", "he2", "he2"),
            ("[說]服", "shui4", "shuo1"),
        ];
        let read = cases.map(|(text, ..)| (text, marked(text, Accent::Tw), marked(text, Accent::Cn)));
        assert_eq!(read, cases.map(|(text, tw, cn)| (text, tw.to_owned(), cn.to_owned())));
    }
}
