//! What stands around a character, as the names of features. In a name, `_` is the character's place, `c` marks
//! characters, `w` words, `t` parts of speech, and `…` any distance within the clause.

use crate::lang::zh::sentence::{Sentence, Word};
use crate::unicode::is_han;

/// How many words are seen on either side.
const REACH: usize = 12;

const NUMERALS: &str = "零〇一二两三四五六七八九十百千万亿几";

/// The nearest characters and parts of speech, which say much the same of any verb.
pub fn neighbours(sentence: &Sentence, at: usize) -> Vec<String> {
    let (before, after) = (character(sentence, at, -1), character(sentence, at, 1));
    let (word, index) = (sentence.word(at), sentence.word_index(at));
    let mut features = vec![format!("c{before}_"), format!("c_{after}"), format!("in:{}", place_in(word, at))];
    features.push(format!("cue-of-verb:{}", signs_of_verb(sentence, at).clamp(-1, 3)));
    features.extend((at == word.span.start).then(|| format!("t{}_", tag(sentence, index, -1))));
    features.extend((at + 1 == word.span.end).then(|| format!("t_{}", tag(sentence, index, 1))));
    features
}

/// All else that is seen of the clause.
pub fn clause(sentence: &Sentence, at: usize) -> Vec<String> {
    let index = sentence.word_index(at);
    let (c, t) = (|offset| character(sentence, at, offset), |offset| tag(sentence, index, offset));
    let text = |word: &Word| if word.tag == "m" { "#".into() } else { sentence.text(word.span.clone()) };
    let in_clause = |word: &&Word| !matches!(&*word.tag, "," | "." | "?" | ":");
    let earlier: Vec<_> = sentence.words[..index].iter().rev().take(REACH).take_while(in_clause).collect();
    let later: Vec<_> = sentence.words[index + 1..].iter().take(REACH).take_while(in_clause).collect();
    let ending = tag(sentence, index, later.len() as isize + 1);

    let mut features = vec![
        "any".into(),
        format!("c{}{}_", c(-2), c(-1)),
        format!("c_{}{}", c(1), c(2)),
        format!("c{}_{}", c(-1), c(1)),
        format!("t{}_{}", t(-1), t(1)),
        format!("t{}+{}_", t(-2), t(-1)),
        format!("t_{}+{}", t(1), t(2)),
        format!("guess:{}", place_in(sentence.guess(at), at)),
        format!("words:{}_{}{ending}", earlier.len().min(2), later.len().min(3)),
    ];
    let own = sentence.word(at);
    features.extend(opens_name(sentence, at).then(|| "cue-of-name".into()));
    features.extend((own.span.len() > 1).then(|| format!("w{}", sentence.text(own.span.clone()))));
    features.extend(earlier.first().map(|word| format!("w{}_", text(word))));
    features.extend(later.first().map(|word| format!("w_{}", text(word))));
    features.extend(later.last().map(|word| format!("t_…{}.", word.tag)));
    features.extend(earlier.iter().skip(1).map(|word| format!("w{}…_", text(word))));
    features.extend(later.iter().skip(1).map(|word| format!("w_…{}", text(word))));

    // A verb further on makes 為 a preposition, unless it only describes a noun: 為他設計房子, but 為他設計的房子.
    let is_verb = |word: &&Word| word.tag.starts_with('v');
    let verb = later.iter().skip(1).rposition(is_verb).map(|found| found + 1);
    let kind = verb.map_or("none".into(), |verb| {
        let describes = later[verb..].iter().any(|word| matches!(&*word.tag, "uj" | "u"));
        format!("{}{}", later[verb].tag, if describes { "的" } else { "" })
    });
    features.push(format!("verb:_…{kind}"));
    features.push(format!("verb:{}_…{kind}", t(-1)));
    features.push(format!("verb:_{}…{kind}", t(1)));
    let describes = if later.iter().any(|word| word.tag == "uj") { "的" } else { "" };
    features.push(format!("shape:{:.1}_{:.1}{describes}{ending}", t(-1), t(1)));
    features.extend(earlier.iter().any(is_verb).then(|| "verb:…_".into()));
    features.sort_unstable();
    features.dedup();
    features
}

/// How surely the character stands where a verb does. Each sign for or against has a weight.
fn signs_of_verb(sentence: &Sentence, at: usize) -> i32 {
    const PERSONS: &str = "我你您他她它咱谁们";
    const BEFORE_VERBS: &str = "要想会能可以不没别先再又还都也就才请帮在去来被给所爱欢么始己经慢快直常";
    const AFTER_VERBS: &str = "了着过得好完到成出起开掉错给在回进上下不看";
    const CLASSIFIERS: &str = "个条种些根张颗块道天次点份件支只";
    let (c, word, index) = (|offset| sentence.near(at, offset), sentence.word(at), sentence.word_index(at));
    let (follows, leads) = (|chars: &str| chars.contains(c(-1)), |chars: &str| chars.contains(c(1)));
    let has_object = leads(PERSONS) || leads(NUMERALS) || tag(sentence, index, 1).starts_with(['n', 'r']);
    let signs = [
        (follows(BEFORE_VERBS) || follows(PERSONS), 2),
        (leads(AFTER_VERBS) || c(1) == c(0) || leads("一不") && c(2) == c(0), 2),
        (has_object, 1),
        (!is_han(c(-1)) && is_han(c(1)), 1),
        ((1..=8).map(|back| c(-back)).take_while(|&c| is_han(c)).any(|c| "把被帮".contains(c)), 1),
        (follows("的之") || follows(NUMERALS) || follows(CLASSIFIERS), -3),
        (leads("很太是有和与及"), -2),
        (word.span.len() > 1 && word.tag.starts_with(['n', 'm', 'q', 'j']), -1),
    ];
    signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum()
}

/// Whether the character may be a family name: it opens a person's name, or comes before a title.
pub fn opens_name(sentence: &Sentence, at: usize) -> bool {
    const TITLES: [&str; 8] = ["先生", "小姐", "太太", "女士", "老师", "同学", "医师", "经理"];
    let (word, next) = (sentence.guess(at), String::from_iter([sentence.near(at, 1), sentence.near(at, 2)]));
    TITLES.contains(&&*next)
        || word.tag.starts_with("nr") && word.span.start == at && (2..=3).contains(&word.span.len())
        || sentence.near(at, -1) == '姓'
        || sentence.near(at, 1) == '姓'
}

/// Where a character is in a word, and the word's part of speech.
fn place_in(word: &Word, at: usize) -> String {
    match (at == word.span.start, at + 1 == word.span.end) {
        (true, true) => "alone".into(),
        (true, false) => format!("first-{}", word.tag),
        (false, true) => format!("last-{}", word.tag),
        (false, false) => format!("middle-{}", word.tag),
    }
}

fn character(sentence: &Sentence, at: usize, offset: isize) -> char {
    Some(sentence.near(at, offset)).filter(|&c| !NUMERALS.contains(c)).unwrap_or('#')
}

fn tag<'a>(sentence: &'a Sentence, index: usize, offset: isize) -> &'a str {
    index.checked_add_signed(offset).and_then(|index| sentence.words.get(index)).map_or(".", |word| &word.tag)
}
