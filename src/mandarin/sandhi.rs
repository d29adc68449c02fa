//! The tones that 一 and 不 take from the syllable after them.
//!
//! Two third tones in a row are left as they are: see docs/performance.md.

use super::token::Token;

pub fn apply(tokens: &mut [Token]) {
    for phrase in tokens.split_mut(|token| !matches!(token, Token::Word(_))) {
        // Each character with its reading, and whether it ends a longer word, as in 統一.
        let mut syllables = Vec::new();
        for token in phrase {
            let Token::Word(word) = token else { continue };
            let length = word.len();
            syllables.extend((1..).zip(word).map(|(at, (c, syllable))| (*c, syllable, at == length && length > 1)));
        }
        for at in 0..syllables.len().saturating_sub(1) {
            let before = at.checked_sub(1).map(|at| syllables[at].0);
            let (next, next_tone) = (syllables[at + 1].0, syllables[at + 1].1.tone);
            let (c, syllable, ends_word) = &mut syllables[at];
            syllable.tone = match (*c, syllable.tone, next_tone) {
                ('不', 4, 4) => 2,
                ('一', 1, 4 | 5) if !*ends_word && counts(before, next) => 2,
                ('一', 1, _) if !*ends_word && counts(before, next) => 4,
                (_, tone, _) => tone,
            };
        }
    }
}

/// 一 keeps its own tone as an ordinal and among digits.
fn counts(before: Option<char>, next: char) -> bool {
    !before.is_some_and(|c| "第初零一二三四五六七八九十點之".contains(c))
        && !"零一二三四五六七八九十號号月日樓楼段巷弄".contains(next)
}
