//! Text to the things that a voice says. Every character ends up spoken, as a pause, or reported.

use std::iter::repeat;
use std::path::Path;

use mishear_base::error::Result;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::lexicon::{Lexicon, Said};
use super::prepare::{close_up, prepare, without_tags};
use super::sentence::Sentence;
use super::syllable::Syllable;
use super::token::Token;
use super::{expressions, polyphones, readings, sandhi};
use crate::lang::Accent;
use crate::unicode::is_han;

/// How text is read aloud.
#[derive(Debug, Default)]
pub struct G2p {
    pub accent: Accent,
    pub lexicon: Lexicon,
}

impl G2p {
    pub fn new(accent: Accent, lexicon: Option<&Path>) -> Result<Self> {
        Ok(Self { accent, lexicon: lexicon.map(Lexicon::read).transpose()?.unwrap_or_default() })
    }

    /// With the tones that a dictionary gives.
    pub fn read(&self, text: &str) -> Result<Vec<Token>> {
        Ok(self.tokens(text, |_, _| {}))
    }

    /// With the tones that are spoken.
    pub fn read_aloud(&self, text: &str) -> Result<Vec<Token>> {
        Ok(self.tokens(text, sandhi::apply))
    }

    /// For a voice that takes text: the text with the lexicon's respellings, and whether it also
    /// holds a word that the lexicon gives in pinyin, which such a voice cannot be told.
    pub fn respell(&self, text: &str) -> (String, bool) {
        let written: Vec<char> = text.nfc().collect();
        let (narrowed, origins): (Vec<char>, Vec<usize>) =
            (0..written.len()).flat_map(|at| prepare(&written[at].to_string()).into_iter().zip(repeat(at))).unzip();
        let (mut respelt, mut copied, mut has_pinyin) = (String::new(), 0, false);
        for (span, said) in self.lexicon.matches(&narrowed) {
            match said {
                Said::Text(other) => {
                    respelt.extend(written.get(copied..origins[span.start]).unwrap_or_default());
                    respelt += other;
                    copied = origins[span.end - 1] + 1;
                }
                Said::Pinyin(_) => has_pinyin = true,
            }
        }
        respelt.extend(&written[copied..]);
        (if copied == 0 { text.to_owned() } else { respelt }, has_pinyin)
    }

    fn spell_out(&self, text: &str) -> Spelt<'_> {
        let text = close_up(prepare(&without_tags(text)));
        let (mut spelt, mut plain, mut copied) = (Spelt::default(), String::new(), 0);
        for (span, said) in self.lexicon.matches(&text) {
            plain.extend(&text[copied..span.start]);
            copied = span.end;
            match said {
                Said::Text(other) => plain.extend(prepare(other)),
                Said::Pinyin(syllables) => {
                    spelt.push(&std::mem::take(&mut plain));
                    spelt.given.push((spelt.text.len(), syllables));
                    spelt.text.extend(&text[span]);
                }
            }
        }
        plain.extend(&text[copied..]);
        spelt.push(&plain);
        spelt
    }

    fn tokens(&self, text: &str, change_tones: fn(&Sentence, &mut [Option<Syllable>])) -> Vec<Token> {
        let Spelt { text, given, guesses } = self.spell_out(text);
        let sentence = Sentence::new(&text);
        let mut syllables = readings::read(&sentence, self.accent);
        let mut starts_word = vec![false; text.len() + 1];
        sentence.guesses.iter().for_each(|word| starts_word[word.span.start] = true);
        for (start, pinyin) in given {
            for (at, syllable) in (start..).zip(pinyin) {
                (syllables[at], starts_word[at]) = (Some(syllable.clone()), at == start);
            }
            starts_word[start + pinyin.len()] = true;
        }
        change_tones(&sentence, &mut syllables);

        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(&c) = text.get(at) {
            let is_letter = |at: usize| text.get(at).is_some_and(char::is_ascii_alphabetic);
            let end_of =
                |belongs: &dyn Fn(usize) -> bool| (at + 1..text.len()).find(|&at| !belongs(at)).unwrap_or(text.len());
            at = if is_han(c) {
                let end = end_of(&|at| !starts_word[at]);
                push_word(&mut tokens, &text[at..end], &syllables[at..end]);
                end
            } else if is_letter(at) {
                let end = end_of(&|at| is_letter(at) || matches!(text[at], '\'' | '-') && is_letter(at + 1));
                tokens.push(Token::Latin(String::from_iter(&text[at..end])));
                end
            } else {
                match sign(text[..at].last().copied(), c, text.get(at + 1).copied()) {
                    Sign::Pause(mark) => push_pause(&mut tokens, mark),
                    Sign::Silent => {}
                    Sign::Unknown => tokens.push(Token::Unspoken(c)),
                }
                at + 1
            };
        }
        tokens.extend(guesses.into_iter().map(Token::Guess));
        tokens
    }
}

/// All that the model of polyphones is shown of each occurrence of a character in a text, as JSON, to train it on.
pub fn polyphone_features(text: &str, character: &str) -> String {
    let text = G2p::default().spell_out(text).text;
    let sentence = Sentence::new(&text);
    let places = (0..text.len()).filter(|&at| character.starts_with(text[at]));
    places.map(|at| polyphones::describe(&sentence, at)).collect::<serde_json::Value>().to_string()
}

/// A text with its numbers, and the signs that stand for words, in Han characters.
#[derive(Default)]
struct Spelt<'a> {
    text: Vec<char>,
    /// Where the lexicon gives pinyin.
    given: Vec<(usize, &'a [Syllable])>,
    guesses: Vec<String>,
}

impl Spelt<'_> {
    fn push(&mut self, text: &str) {
        let expressions::SpeltOut { text, guesses } = expressions::spell_out(text);
        self.guesses.extend(guesses);
        let text = close_up(text.chars().collect());
        for (at, &c) in text.iter().enumerate() {
            let mut beside = text[..at].last().into_iter().chain(text.get(at + 1));
            self.text.push(match c {
                '○' if beside.any(|&c| "○一二三四五六七八九".contains(c)) => '零',
                '&' => '和',
                _ => c,
            });
        }
    }
}

enum Sign {
    Pause(char),
    Silent,
    Unknown,
}

fn sign(before: Option<char>, c: char, after: Option<char>) -> Sign {
    let is_numeral = |c: Option<char>| c.is_some_and(|c| "零一二兩三四五六七八九十百千".contains(c));
    match c {
        // A dash in 出口-5號 is silent, but it may have been a minus.
        '-' | '/' if is_numeral(after) && before.is_some_and(is_han) => Sign::Unknown,
        // An ellipsis: the speaker hesitates, and goes on.
        '.' if after == Some('.') => Sign::Pause(','),
        // Unicode calls these punctuation, but they stand for words.
        '%' | '‰' | '#' | '@' | '*' | '§' | '〃' => Sign::Unknown,
        ',' | '.' | '!' | '?' | ';' | ':' => Sign::Pause(c),
        '。' | '\n' | '\r' => Sign::Pause('.'),
        '、' | '—' | '―' | '─' | '⋯' | '~' | '(' | ')' => Sign::Pause(','),
        _ if c.is_whitespace() || c.general_category_group() == GeneralCategoryGroup::Punctuation => Sign::Silent,
        _ => Sign::Unknown,
    }
}

fn push_pause(tokens: &mut Vec<Token>, mark: char) {
    let last_heard = tokens.iter().rfind(|token| !matches!(token, Token::Unspoken(_)));
    if matches!(last_heard, Some(Token::Word(_) | Token::Latin(_))) {
        tokens.push(Token::Pause(mark));
    }
}

fn push_word(tokens: &mut Vec<Token>, word: &[char], syllables: &[Option<Syllable>]) {
    let mut spoken = Vec::new();
    for (&c, syllable) in word.iter().zip(syllables) {
        match syllable {
            Some(syllable) => spoken.push((c, syllable.clone())),
            None => tokens.push(Token::Unspoken(c)),
        }
    }
    if !spoken.is_empty() {
        tokens.push(Token::Word(spoken));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use mishear_base::testing::seeded;

    fn read(text: &str) -> Result<Vec<Token>> {
        G2p::default().read(text)
    }

    fn said(text: &str) -> String {
        show(&read(text).unwrap())
    }

    fn show(tokens: &[Token]) -> String {
        let show = |token: &Token| match token {
            Token::Word(word) => word.iter().map(|(_, syllable)| syllable.to_string()).collect(),
            Token::Latin(letters) => letters.clone(),
            Token::Pause(mark) => mark.to_string(),
            Token::Unspoken(c) => format!("<{c}>"),
            Token::Guess(written) => format!("{written}?"),
        };
        tokens.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn spaces_and_tags_change_no_reading() {
        for text in ["音樂會很長", "他在第2個路口等了15分鐘", "重新來過"] {
            let spaced = text.chars().flat_map(|c| [c, ' ']).collect::<String>();
            let forms = [spaced.replace(' ', "\u{3000}"), spaced, format!("<unk>{text}[NOISE]")];
            assert_eq!(forms.map(|form| said(&form)), [text; 3].map(said));
        }
        assert_eq!(said("用 Line Pay 付"), "yong4 Line Pay fu4");
    }

    #[test]
    fn text_is_read_by_word_number_and_letter() {
        let cases = [
            ("銀行", "yin2hang2"),
            ("行走", "xing2zou3"),
            ("音樂廳", "yin1yue4ting1"),
            ("快樂", "kuai4le4"),
            ("餐廳5", "can1ting1 wu3"),
            ("１２號", "shi2er4hao4"),
            ("Ｓ2出口", "S er4 chu1kou3"),
            ("café", "cafe"),
            ("「好」……，好！", "hao3 , hao3 !"),
            ("McDonald’s旁", "McDonald's pang2"),
            ("1，10", "yi1 , shi2"),
            ("-5℃", "fu4 wu3du4"),
        ];
        assert_eq!(cases.map(|(text, _)| said(text)), cases.map(|(_, reading)| reading));
    }

    #[test]
    fn what_has_no_reading_is_reported() {
        assert_eq!(said("好😀の$\0"), "hao3 <😀> <の> <$> <\0>");
        assert_eq!(said("1/2"), "er4fen1zhi1yi1 1/2?");
    }

    #[test]
    fn the_lexicon_overrides_words_numbers_and_english() {
        let lexicon = Lexicon::parse("銀行=yin2 xing2\n銀=ken3\n7-11=小七\nUni=優\n😀=笑臉").unwrap();
        let g2p = G2p { lexicon, ..G2p::default() };
        let text = "銀行，７-１１，Unit，17-11，😀";
        assert_eq!(
            show(&g2p.read(text).unwrap()),
            "yin2xing2 , xiao3qi1 , Unit , shi2qi1 bi3 shi2yi1 , xiao4lian3 17-11?"
        );
        assert_eq!(g2p.respell(text), ("銀行，小七，Unit，17-11，笑臉".into(), true));
    }

    #[test]
    fn yi_and_bu_change_tone_in_speech_but_not_in_ordinals_or_digits() {
        let tones = |text| show(&G2p::default().read_aloud(text).unwrap()).replace(|c: char| !c.is_ascii_digit(), "");
        let cases = [
            ("一定", "24"),
            ("一天", "41"),
            ("不是", "24"),
            ("不好", "43"),
            ("第一次", "414"),
            ("1號", "14"),
            ("統一了", "315"),
        ];
        assert_eq!(cases.map(|(text, _)| tones(text)), cases.map(|(_, tones)| tones));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn every_han_character_is_spoken_or_reported(text in "[\u{4E00}-\u{9FFF}\u{20000}-\u{20100}的一是銀行，]{0,30}") {
            let mut seen: Vec<char> = read(&text).unwrap().into_iter().flat_map(|token| match token {
                Token::Word(word) => word.into_iter().map(|(c, _)| c).collect(),
                Token::Unspoken(c) => vec![c],
                _ => vec![],
            }).collect();
            let mut written: Vec<char> = text.chars().filter(|&c| is_han(c)).collect();
            seen.sort_unstable();
            written.sort_unstable();
            prop_assert_eq!(seen, written);
        }

        #[test]
        fn any_text_can_be_read(text in "(\\PC|[0-9:,.%/~\u{0}-]){0,30}") {
            prop_assert!(read(&text).is_ok());
        }
    }
}
