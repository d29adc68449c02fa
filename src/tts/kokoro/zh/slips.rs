//! What people leave out of Mandarin, or add to it, as they read aloud. No syllable is ever swapped for another.

use mishear_text::lang::zh::{Syllable, Token};

use crate::tts::Manner;

/// Words that carry no stress. None of them denies or counts anything.
const WEAK_WORDS: &str = "的地得了着著之和与與及而也就都是在于於由以所其个個";
const NUMERALS: &str = "零〇一二两兩三四五六七八九十百千万萬亿億点點";

/// Whether people say this syllable of a word lightly: a function word, a neutral tone, or the inside of a long word.
pub fn is_weak(word: &[(char, Syllable)], at: usize) -> bool {
    let (c, syllable) = &word[at];
    match word.len() {
        _ if NUMERALS.contains(*c) || "不没沒非无無未".contains(*c) => false,
        1 => WEAK_WORDS.contains(*c),
        length => at > 0 && (syllable.tone == 5 || at + 1 < length),
    }
}

/// The tokens as this speaker reads them.
pub fn make(tokens: Vec<Token>, manner: &Manner) -> Vec<Token> {
    let [mut swallows, mut restarts, mut adds] = manner.slips();
    let is_content = |word: &[(char, Syllable)]| word.len() > 1 && word.iter().all(|(c, _)| !NUMERALS.contains(*c));
    let (mut read, mut is_after_content) = (Vec::new(), false);
    for token in tokens {
        let Token::Word(word) = &token else {
            is_after_content = false;
            read.push(token);
            continue;
        };
        if is_after_content && is_content(word) && adds() {
            read.push(Token::Word(vec![('的', Syllable { letters: "de".into(), tone: 5 })]));
        }
        is_after_content = is_content(word);
        if is_after_content && restarts() {
            read.extend([Token::Word(word[..1].into()), Token::Pause(',')]);
        }
        // A word that opens a clause is stressed, and may be all of it.
        let can_go = word.len() > 1 || matches!(read.last(), Some(Token::Word(_) | Token::Latin(_)));
        let kept = (0..word.len()).filter(|&at| !(can_go && is_weak(word, at) && swallows()));
        let kept = Vec::from_iter(kept.map(|at| word[at].clone()));
        read.extend((!kept.is_empty()).then_some(Token::Word(kept)));
    }
    read
}

#[cfg(test)]
mod tests {
    use mishear_text::lang::zh::G2p;

    use super::*;

    fn read(text: &str, manner: Manner) -> String {
        let written = |token| match token {
            Token::Word(word) => word.into_iter().map(|(c, _)| c).collect(),
            Token::Pause(mark) => mark.to_string(),
            _ => String::new(),
        };
        make(G2p::default().read_aloud(text).unwrap(), &manner).into_iter().map(written).collect()
    }

    #[test]
    fn slips_spare_numbers_denials_and_the_start_of_a_clause() {
        let plain = Manner::default;
        assert_eq!(
            read("我的圖書館不在三百五十號，是", Manner { swallowing: 1.0, ..plain() }),
            "我圖館不三百五十號,是"
        );
        assert_eq!(read("銀行和書店", Manner { restarts: 1.0, ..plain() }), "銀,銀行和書,書店");
        assert_eq!(read("銀行書店，很難", Manner { added_particles: 1.0, ..plain() }), "銀行的書店,很難");
        assert_eq!(read("我的圖書館", plain()), "我的圖書館");
    }
}
