//! Han characters to syllables, word by word, since 行 in 銀行 is not 行 in 行走.

use super::character::Character;
use super::sentence::{Piece, Sentence};
use super::syllable::Syllable;
use super::{names, polyphones, taiwan};
use crate::lang::Accent;
use crate::unicode::is_han;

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

/// The reading of each character, or `None` where no dictionary has one.
pub fn read(sentence: &Sentence, accent: Accent) -> Vec<Option<Syllable>> {
    let mut syllables = Vec::new();
    for Piece { span, entry } in &sentence.pieces {
        let Some(entry) = entry else {
            syllables.push(character(sentence, span.start, accent));
            continue;
        };
        let listed = if accent == Accent::Tw { taiwan::word(entry) } else { entry.syllables.clone() };
        for ((at, mainland), listed) in span.clone().zip(&entry.syllables).zip(listed) {
            // The neighbours can show a word to be another: 背著 a bag, or 背著 one's wife.
            let other = polyphones::choose(sentence, at).filter(|chosen| chosen != mainland);
            syllables.push(Some(other.map_or(listed, |other| in_accent(sentence.written[at], other, accent))));
        }
    }
    for (at, syllable) in names::readings(sentence) {
        syllables[at] = Some(in_accent(sentence.written[at], syllable, accent));
    }
    if accent == Accent::Tw {
        taiwan::amend_words(sentence, &mut syllables);
    }
    syllables
}

/// A character that is in no dictionary word.
fn character(sentence: &Sentence, at: usize, accent: Accent) -> Option<Syllable> {
    let (written, alone) = (Some(sentence.written[at]).filter(|&c| is_han(c))?, sentence.is_alone(at));
    let ends_clause = !is_han(sentence.near(at, 1)) && sentence.word(at).span.len() == 1;
    let is_filler = |c: char| c == written && (ends_clause || !"蛤咧耶囉齁".contains(c));
    if let Some((_, reading)) = FILLERS.iter().find(|(c, _)| is_filler(*c)) {
        return Syllable::parse(reading);
    }
    let usual = || Character::of(written, sentence.plain[at]).usual(alone);
    Some(in_accent(written, polyphones::choose(sentence, at).or_else(usual)?, accent))
}

fn in_accent(written: char, syllable: Syllable, accent: Accent) -> Syllable {
    match accent {
        Accent::Tw => taiwan::character(written, syllable),
        // The model tells 和 as "and" by Taiwan's reading.
        Accent::Cn if written == '和' && syllable.letters == "han" => Syllable { letters: "he".into(), tone: 2 },
        Accent::Cn => syllable,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reading of the character in brackets.
    fn marked(text: &str, accent: Accent) -> String {
        let at = text.chars().position(|c| c == '[').unwrap();
        let text: Vec<char> = text.replace(['[', ']'], "").chars().collect();
        read(&Sentence::new(&text), accent)[at].as_ref().unwrap().to_string()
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
    fn a_verb_is_told_from_the_noun_that_is_written_alike() {
        let cases = [
            ("先[量]腰圍", "liang2", "這家的[量]很多", "liang4"),
            ("把洞[縫]起來", "feng2", "留一條[縫]", "feng4"),
            ("這裡適合[種]茶", "zhong4", "那[種]茶", "zhong3"),
            ("她[盛]了一碗", "cheng2", "花正[盛]開", "sheng4"),
            ("桌上[鋪]了布", "pu1", "一間老[鋪]", "pu4"),
            ("老師在[數]人頭", "shu3", "[數]十年來", "shu4"),
        ];
        let read = cases.map(|(verb, _, noun, _)| (verb, marked(verb, Accent::Tw), marked(noun, Accent::Tw)));
        assert_eq!(read, cases.map(|(text, verb, _, noun)| (text, verb.to_owned(), noun.to_owned())));
    }

    #[test]
    fn the_context_settles_a_word_that_is_cut_apart_joined_by_chance_or_has_two_readings() {
        let cases = [
            ("週末我沒[空]", "kong4"),
            ("請[重]開機", "chong2"),
            ("大家[都]會說", "dou1"),
            ("高雄[都]會區", "du1"),
            ("他拿[著]手機", "zhe5"),
            ("已經[著]手進行", "zhuo2"),
            ("他[背]著書走", "bei1"),
            ("他[背]著老婆偷買", "bei4"),
            ("大學[教]授", "jiao4"),
            ("研究所所[長]", "zhang3"),
            ("各有所[長]", "chang2"),
            // Only the phrase list has these.
            ("寡廉[鮮]恥", "xian3"),
            ("朔風怒[號]", "hao2"),
        ];
        assert_eq!(cases.map(|(text, _)| (text, marked(text, Accent::Tw))), cases.map(|(a, b)| (a, b.to_owned())));
    }

    #[test]
    fn a_name_keeps_its_reading_where_it_looks_like_a_word() {
        let cases = [
            ("瓦[隆]布羅薩", "long2"),
            ("亞塞[拜]拜然", "bai4"),
            ("塔塔[兒]部", "er2"),
            ("艾[哈]邁德", "ha1"),
            ("九龍[觀]塘區", "guan1"),
            ("西[燕]的皇帝", "yan1"),
            ("[万]俟卨", "mo4"),
            ("把馬桶[塞]住", "sai1"),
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
            // As before an English name.
            ("我[和]", "han4", "he2"),
            ("[說]服", "shui4", "shuo1"),
            ("很有[說]服力", "shui4", "shuo1"),
            ("[檳]榔攤", "bin1", "bing1"),
            ("我住中[和]", "he2", "he2"),
            ("[蒙]古人", "meng2", "meng3"),
            ("大[埔]鄉", "pu3", "pu3"),
            ("個人[質]感", "zhi2", "zhi4"),
        ];
        let read = cases.map(|(text, ..)| (text, marked(text, Accent::Tw), marked(text, Accent::Cn)));
        assert_eq!(read, cases.map(|(text, tw, cn)| (text, tw.to_owned(), cn.to_owned())));
    }
}
