//! Text to the things that a voice says. Every character ends up spoken, as a pause, or reported.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::{Script, Syllable, is_han, numbers, readings};
use crate::error::Result;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    /// A word's characters with their readings. Numbers and signs arrive here spelt out.
    Word(Vec<(char, Syllable)>),
    /// ASCII letters, in the case that they were written in.
    Latin(String),
    /// One of `, . ! ? ; :`.
    Pause(char),
    /// A character with no reading.
    Unspoken(char),
}

pub fn read(text: &str) -> Result<Vec<Token>> {
    let script = Script::shared()?;
    let text = prepare(text);
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(&c) = text.get(at) {
        let run = |belongs: fn(char) -> bool| text[at..].iter().take_while(|&&c| belongs(c)).collect::<String>();
        at = if is_han(c) {
            let han = run(is_han);
            push_words(&mut tokens, script, &han);
            at + han.chars().count()
        } else if c.is_ascii_digit() {
            let (spelt, end) = numbers::spell(&text, at);
            push_words(&mut tokens, script, &spelt);
            end
        } else if c.is_ascii_alphabetic() {
            let letters = run(|c| c.is_ascii_alphabetic());
            let end = at + letters.len();
            tokens.push(Token::Latin(letters));
            end
        } else {
            match sign(text[..at].last().copied(), c, text.get(at + 1).copied()) {
                Sign::Said(han) => push_words(&mut tokens, script, han),
                Sign::Pause(mark) => push_pause(&mut tokens, mark),
                Sign::Silent => {}
                Sign::Unknown => tokens.push(Token::Unspoken(c)),
            }
            at + 1
        };
    }
    Ok(tokens)
}

/// Narrows full-width forms, takes accents off letters and drops what is invisible.
fn prepare(text: &str) -> Vec<char> {
    let mut prepared = Vec::new();
    for c in text.nfc() {
        match c {
            // Narrowed, these would read as a thousands separator and as plain digits.
            '，' => prepared.push('、'),
            '²' | '³' => prepared.push(c),
            '℃' => prepared.push('°'),
            _ if c.general_category() == GeneralCategory::Format => {}
            _ if c.nfkd().next().is_some_and(|base| base.is_ascii()) => {
                prepared.extend(c.nfkd().filter(|&c| !is_combining_mark(c)));
            }
            _ => prepared.extend(c.nfkc().filter(|&c| !is_combining_mark(c))),
        }
    }
    prepared
}

enum Sign {
    Said(&'static str),
    Pause(char),
    Silent,
    Unknown,
}

fn sign(before: Option<char>, c: char, after: Option<char>) -> Sign {
    let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let follows_word = before.is_some_and(|c| c.is_ascii_alphanumeric());
    match c {
        '~' | '〜' if is_digit(before) && is_digit(after) => Sign::Said("到"),
        '-' | '−' if is_digit(after) && !follows_word && !before.is_some_and(is_han) => Sign::Said("負"),
        // A minus or a dash (氣溫-5度, 出口-5號); a date or a fraction (1/2).
        '-' if is_digit(after) && !follows_word => Sign::Unknown,
        '/' if is_digit(before) && is_digit(after) => Sign::Unknown,
        '○' if [before, after].iter().flatten().any(|&c| "○一二三四五六七八九".contains(c)) => {
            Sign::Said("零")
        }
        '+' => Sign::Said("加"),
        '×' => Sign::Said("乘"),
        '÷' => Sign::Said("除以"),
        '=' => Sign::Said("等於"),
        '°' => Sign::Said("度"),
        '&' => Sign::Said("和"),
        // Unicode calls these punctuation, but they stand for words.
        '%' | '‰' | '#' | '@' | '*' | '§' | '〃' => Sign::Unknown,
        ',' | '.' | '!' | '?' | ';' | ':' => Sign::Pause(c),
        '。' | '\n' | '\r' => Sign::Pause('.'),
        '、' | '—' | '―' | '─' | '⋯' | '~' | '〜' | '(' | ')' => Sign::Pause(','),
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

fn push_words(tokens: &mut Vec<Token>, script: &Script, han: &str) {
    for word in readings::words(script, han) {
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
    use crate::testing::seeded;

    fn said(text: &str) -> String {
        let show = |token: &Token| match token {
            Token::Word(word) => word.iter().map(|(_, syllable)| syllable.to_string()).collect(),
            Token::Latin(letters) => letters.clone(),
            Token::Pause(mark) => mark.to_string(),
            Token::Unspoken(c) => format!("<{c}>"),
        };
        read(text).unwrap().iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn text_is_read_by_word_number_and_letter() {
        let cases = [
            ("銀行", "yin2hang2"),
            ("行走", "xing2zou3"),
            ("音樂廳", "yin1yue4ting1"),
            ("快樂", "kuai4le4"),
            ("餐廳5", "can1ting1 wu3"),
            ("１２號", "shi2er4 hao4"),
            ("Ｓ2出口", "S er4 chu1kou3"),
            ("café", "cafe"),
            ("「好」……，好！", "hao3 . hao3 !"),
            ("1，100", "yi1 , yi4bai3"),
            ("-5℃", "fu4 wu3 du4"),
        ];
        assert_eq!(cases.map(|(text, _)| said(text)), cases.map(|(_, reading)| reading));
    }

    #[test]
    fn what_has_no_reading_is_reported() {
        assert_eq!(said("好😀の$\0"), "hao3 <😀> <の> <$> <\0>");
        assert_eq!(said("1/2"), "yi1 </> er4");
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
