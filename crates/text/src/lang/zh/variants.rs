//! Spellings that are usual in Taiwan, and that the dictionaries list under another: 甚麼 for 什麼, 砲彈 for 炮彈.

use super::character::Character;

/// A character as OpenCC leaves it, and the one that the dictionaries always have for it. The dictionary itself
/// names those that are nothing but a variant, such as 燄.
const ALWAYS: [(char, char); 10] = [
    ('砲', '炮'),
    ('妳', '你'),
    ('牠', '它'),
    ('祂', '他'),
    ('舖', '铺'),
    ('麽', '么'),
    ('唸', '念'),
    ('罣', '挂'),
    ('暱', '昵'),
    ('著', '着'),
];

/// A character as it is written, and what it is wherever that makes a commoner word: 沈 is 沉 in 沈重, but not in
/// 沈先生. OpenCC takes 著 and 么 for Taiwan's 着 and 幺, but Simplified script has them too, in 著名 and 什么.
const IN_WORDS: [(char, char); 6] =
    [('沈', '沉'), ('甚', '什'), ('采', '彩'), ('藉', '借'), ('著', '著'), ('么', '么')];

/// After these verbs 著 is the particle, whatever word it could begin: 戴著名錶.
const TAKE_ASPECT: &str = "背拿看穿戴带抱提捧翻读念盯望握举挂放摆贴写跟陪等想叫喊听装藏夹顶靠对朝向随沿忙赶急抢留坐站躺趴笑哭有味表接循绕临伴志征";

/// Whether a character that OpenCC changes shows its text to be Traditional.
pub fn is_only_traditional(written: char) -> bool {
    !IN_WORDS.contains(&(written, written))
}

/// Changes `plain`, which is `written` in Simplified script.
pub fn respell(written: &[char], plain: &mut [char], frequency: impl Fn(&str) -> usize) {
    for (&written, plain) in written.iter().zip(&mut *plain) {
        let listed = ALWAYS.iter().find(|(variant, _)| variant == plain).map(|&(_, usual)| usual);
        *plain = listed.or_else(|| Character::of(written, *plain).variant_of).unwrap_or(*plain);
    }
    for at in 0..plain.len() {
        let Some(&(_, other)) = IN_WORDS.iter().find(|(variant, _)| *variant == written[at]) else { continue };
        let commonest_word = |c: char| {
            let starts = at.saturating_sub(3)..=at;
            let spans = starts.flat_map(|start| (start + 2..=plain.len().min(start + 4)).map(move |end| start..end));
            let words = spans.filter(|span| at < span.end).map(|span| span.map(|i| if i == at { c } else { plain[i] }));
            words.map(|word| frequency(&String::from_iter(word))).max()
        };
        if commonest_word(other) > commonest_word(plain[at]) && !(other == '著' && is_aspect(plain, at)) {
            plain[at] = other;
        }
    }
}

fn is_aspect(plain: &[char], at: usize) -> bool {
    let Some(&before) = plain[..at].last() else { return false };
    let is_famous = matches!((before, &plain[at + 1..]), ('有' | '对' | '朝', ['名', ..]) | (_, ['名', '的', ..]));
    TAKE_ASPECT.contains(before) && !is_famous
}
