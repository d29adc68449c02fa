//! Text to the things that a voice says. Every character ends up spoken, as a pause, or reported.

use std::iter::repeat;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use super::accent::Accent;
use super::han::is_han;
use super::lexicon::{Lexicon, Said};
use super::prepare::{close_up, prepare, without_tags};
use super::script::Script;
use super::token::Token;
use super::{expressions, readings, sandhi};
use crate::util::error::Result;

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
        let (text, mut tokens) = (close_up(prepare(&without_tags(text))), Vec::new());
        let (mut plain, mut at) = (String::new(), 0);
        while at < text.len() {
            let found = self.lexicon.find(&text, at);
            match found {
                Some((length, Said::Pinyin(syllables))) => {
                    self.read_plain(&std::mem::take(&mut plain), &mut tokens)?;
                    tokens.push(Token::Word(text[at..at + length].iter().copied().zip(syllables.clone()).collect()));
                }
                Some((_, Said::Text(other))) => plain.extend(prepare(other)),
                None => plain.push(text[at]),
            }
            at += found.map_or(1, |(length, _)| length);
        }
        self.read_plain(&plain, &mut tokens)?;
        tokens.sort_by_key(|token| matches!(token, Token::Guess(_)));
        Ok(tokens)
    }

    /// With the tones that are spoken.
    pub fn read_aloud(&self, text: &str) -> Result<Vec<Token>> {
        let mut tokens = self.read(text)?;
        sandhi::apply(&mut tokens);
        Ok(tokens)
    }

    /// For a voice that takes text: the text with the lexicon's respellings, and whether it also
    /// holds a word that the lexicon gives in pinyin, which such a voice cannot be told.
    pub fn respell(&self, text: &str) -> (String, bool) {
        let written: Vec<char> = text.nfc().collect();
        let (narrowed, origins): (Vec<char>, Vec<usize>) =
            (0..written.len()).flat_map(|at| prepare(&written[at].to_string()).into_iter().zip(repeat(at))).unzip();
        let (mut respelt, mut copied, mut has_pinyin, mut at) = (String::new(), 0, false, 0);
        while at < narrowed.len() {
            let found = self.lexicon.find(&narrowed, at);
            match found {
                Some((length, Said::Text(other))) => {
                    respelt.extend(written.get(copied..origins[at]).unwrap_or_default());
                    respelt += other;
                    copied = origins[at + length - 1] + 1;
                }
                Some((_, Said::Pinyin(_))) => has_pinyin = true,
                None => {}
            }
            at += found.map_or(1, |(length, _)| length);
        }
        respelt.extend(&written[copied..]);
        (if copied == 0 { text.to_owned() } else { respelt }, has_pinyin)
    }

    fn read_plain(&self, text: &str, tokens: &mut Vec<Token>) -> Result<()> {
        let script = Script::shared();
        let expressions::SpeltOut { text, guesses } = expressions::spell_out(text);
        tokens.extend(guesses.into_iter().map(Token::Guess));
        let text: Vec<char> = close_up(text.chars().collect());
        let mut at = 0;
        while let Some(&c) = text.get(at) {
            let is_letter = |at: usize| text.get(at).is_some_and(char::is_ascii_alphabetic);
            let run = |belongs: &dyn Fn(usize) -> bool| {
                (at..text.len()).take_while(|&at| belongs(at)).map(|at| text[at]).collect::<String>()
            };
            at += if is_han(c) {
                let han = run(&|at| is_han(text[at]));
                push_words(tokens, readings::words(script, &han, self.accent));
                han.chars().count()
            } else if is_letter(at) {
                let letters = run(&|at| is_letter(at) || matches!(text[at], '\'' | '-') && is_letter(at + 1));
                tokens.push(Token::Latin(letters.clone()));
                letters.len()
            } else {
                match sign(text[..at].last().copied(), c, text.get(at + 1).copied()) {
                    Sign::Said(han) => push_words(tokens, readings::words(script, han, self.accent)),
                    Sign::Pause(mark) => push_pause(tokens, mark),
                    Sign::Silent => {}
                    Sign::Unknown => tokens.push(Token::Unspoken(c)),
                }
                1
            };
        }
        Ok(())
    }
}

enum Sign {
    Said(&'static str),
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
        '○' if [before, after].iter().flatten().any(|&c| "○一二三四五六七八九".contains(c)) => {
            Sign::Said("零")
        }
        '&' => Sign::Said("和"),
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
    let last_heard = tokens.iter().rfind(|token| !matches!(token, Token::Unspoken(_) | Token::Guess(_)));
    if matches!(last_heard, Some(Token::Word(_) | Token::Latin(_))) {
        tokens.push(Token::Pause(mark));
    }
}

fn push_words(tokens: &mut Vec<Token>, words: Vec<readings::Word>) {
    for word in words {
        let mut spoken = Vec::new();
        for (c, reading) in word {
            match reading {
                Some(syllable) => spoken.push((c, syllable)),
                None => tokens.push(Token::Unspoken(c)),
            }
        }
        if !spoken.is_empty() {
            tokens.push(Token::Word(spoken));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::util::testing::seeded;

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
            ("1，100", "yi1 , yi1bai3"),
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
