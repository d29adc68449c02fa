//! Han characters to syllables, word by word, since 行 in 銀行 is not 行 in 行走.

use std::ops::Range;
use std::sync::LazyLock;

use jieba_rs::{Jieba, Tag};

use super::accent::Accent;
use super::context::{self, Place};
use super::dictionary::{self, Entry};
use super::script::Script;
use super::syllable::Syllable;
use super::{cues, phrases, taiwan};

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

/// A dictionary word, or a character that is in none.
struct Piece {
    span: Range<usize>,
    entry: Option<Entry>,
}

/// The segmenter, which knows only Simplified script.
pub static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

/// Splits a run of Han characters into words and reads them.
pub fn words(script: &Script, han: &str, accent: Accent) -> Vec<Word> {
    let simplified = context::mend_aspect(&script.simplified(han));
    let (written, clause): (Vec<char>, Vec<char>) = (han.chars().collect(), simplified.chars().collect());
    // Guessing at unknown words finds names, and phrasing for the voice. It also joins a verb to its neighbour, so
    // the grammar is judged without it.
    let (guessed, words) = (JIEBA.tag(&simplified, true), JIEBA.tag(&simplified, false));
    let pieces: Vec<_> = guessed.iter().flat_map(|word| split(&written, &clause, word.start..word.end)).collect();
    let mut bounds = vec![true; clause.len() + 1];
    pieces.iter().for_each(|piece| bounds[piece.span.start + 1..piece.span.end].fill(false));

    let (holding, traditional) = (|words: &[Tag], at| words.partition_point(|word| word.end <= at), written != clause);
    let place = |at| {
        let (word, guess) = (holding(&words, at), &guessed[holding(&guessed, at)]);
        Place { written: &written, clause: &clause, words: &words, bounds: &bounds, at, word, guess, traditional }
    };
    let mut syllables = Vec::new();
    for Piece { span, entry } in &pieces {
        match entry {
            Some(entry) => syllables.extend(in_word(entry, span, place, accent).into_iter().map(Some)),
            None => syllables.push(character(&place(span.start), accent)),
        }
    }
    taiwan::amend_words(&clause, &bounds, accent, &mut syllables);
    let mut read = written.iter().copied().zip(syllables);
    guessed.iter().map(|word| read.by_ref().take(word.end - word.start).collect()).collect()
}

/// The longest dictionary words in one of the segmenter's, from the left.
fn split(written: &[char], clause: &[char], word: Range<usize>) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), word.start);
    while at < word.end {
        let entry = (at + 2..=word.end.min(at + LONGEST_WORD))
            .rev()
            .find_map(|end| phrases::word(&written[at..end], &clause[at..end]));
        let span = at..at + entry.as_ref().map_or(1, |entry| entry.syllables.len());
        at = span.end;
        pieces.push(Piece { span, entry });
    }
    pieces
}

/// A dictionary word, which the neighbours can show to be another: 背著 a bag, or 背著 one's wife.
fn in_word<'a>(
    entry: &Entry,
    span: &Range<usize>,
    place: impl Fn(usize) -> Place<'a>,
    accent: Accent,
) -> Vec<Syllable> {
    let mut syllables = if accent == Accent::Tw { taiwan::word(entry) } else { entry.syllables.clone() };
    for (at, syllable) in span.clone().zip(&mut syllables) {
        let place = place(at);
        // A word that the segmenter only guessed at is rare, and more likely two that happen to meet.
        let apart = || {
            let other = (span.len() == 2 && place.is_alone()).then(|| cues::by_neighbours(&place, at..at + 1))?;
            other.filter(|other| can_be(&own_entries(&place), other))
        };
        if let Some(other) = cues::by_neighbours(&place, span.clone()).or_else(apart) {
            *syllable = in_accent(place.written[at], other, accent);
        }
    }
    syllables
}

/// A character that is in no dictionary word.
fn character(place: &Place, accent: Accent) -> Option<Syllable> {
    let (written, simplified, alone) = (place.written[place.at], place.clause[place.at], place.is_alone());
    let at_an_edge = alone && place.at == 0 && place.clause.len() == 1 || place.at + 1 == place.clause.len();
    let is_filler = |c: char| c == written && (at_an_edge || !"蛤咧耶囉齁".contains(c));
    if let Some((_, reading)) = FILLERS.iter().find(|(c, _)| is_filler(*c)) {
        return Syllable::parse(reading);
    } else if accent == Accent::Tw && written == '和' && is_conjunction(place) {
        return Syllable::parse("han4");
    }
    let syllable = polyphone(place).or_else(|| dictionary::character(written, simplified, alone))?;
    Some(in_accent(written, syllable, accent))
}

/// Whether 和 means "and". Its cues are for the names that the segmenter takes apart, such as 中和.
fn is_conjunction(place: &Place) -> bool {
    place.is_alone() && cues::by_neighbours(place, place.at..place.at + 1).is_none()
}

/// The reading that the context calls for, by the surest evidence that there is.
fn polyphone(place: &Place) -> Option<Syllable> {
    let (written, entries) = (place.written[place.at], own_entries(place));
    let has_choice = entries.iter().any(|entry| entry.syllables != entries[0].syllables);
    // The phrase list gives 一 and 不 with their sandhi, and often reads 乾 as qián.
    let asks_phrases = has_choice && !"一不乾".contains(written);
    let surname = || {
        let mut surnames = entries.iter().filter(|entry| entry.is_surname).flat_map(|entry| entry.syllables.clone());
        surnames.next().filter(|_| surnames.next().is_none() && place.opens_name())
    };
    let evidence: [&dyn Fn() -> Option<Syllable>; 7] = [
        &|| cues::by_neighbours(place, place.at..place.at + 1),
        &|| asks_phrases.then(|| phrases::in_word(place))?,
        &|| place.reading().and_then(Syllable::parse),
        &|| cues::usual(place),
        &surname,
        &|| asks_phrases.then(|| phrases::across_words(place))?,
        &|| cues::by_grammar(place),
    ];
    evidence.iter().find_map(|source| source().filter(|syllable| can_be(&entries, syllable)))
}

fn own_entries(place: &Place) -> Vec<Entry> {
    dictionary::entries(&place.written[place.at].to_string(), &place.clause[place.at].to_string())
}

/// The rules see Simplified script, which merges characters that are read differently, such as 乾 and 幹.
fn can_be(entries: &[Entry], syllable: &Syllable) -> bool {
    entries.iter().any(|entry| entry.syllables[0] == *syllable)
}

fn in_accent(written: char, syllable: Syllable, accent: Accent) -> Syllable {
    if accent == Accent::Tw { taiwan::character(written, syllable) } else { syllable }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reading of the character in brackets.
    fn marked(text: &str, accent: Accent) -> String {
        let at = text.chars().position(|c| c == '[').unwrap();
        let words = words(Script::shared(), &text.replace(['[', ']'], ""), accent);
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
            ("大[埔]鄉", "pu3", "pu3"),
            ("個人[質]感", "zhi2", "zhi4"),
        ];
        let read = cases.map(|(text, ..)| (text, marked(text, Accent::Tw), marked(text, Accent::Cn)));
        assert_eq!(read, cases.map(|(text, tw, cn)| (text, tw.to_owned(), cn.to_owned())));
    }
}
