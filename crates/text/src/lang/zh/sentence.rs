//! A text cut into words, which is what decides how its characters are read.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use jieba_rs::Jieba;

use super::dictionary::Entry;
use super::script::Script;
use super::{phrases, variants};
use crate::unicode::is_han;

/// The segmenter, which knows only Simplified script.
pub static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

/// No word that is looked up is longer.
const LONGEST_WORD: usize = 8;

/// The sum of the frequencies in the segmenter's dictionary.
const WORDS_COUNTED: f64 = 6e7;

/// Inside a longer word, a word counts only if it is this many times as common as its characters' meeting by chance.
const ABOVE_CHANCE: f64 = 8.0;

/// A word as the segmenter cuts it. An English word is one too, and so is each punctuation mark.
pub struct Word {
    pub span: Range<usize>,
    /// Its part of speech, or else its [`mark`].
    pub tag: String,
}

/// A dictionary word, or a character that is in none.
pub struct Piece {
    pub span: Range<usize>,
    pub entry: Option<Entry>,
}

/// Each list covers the whole text, in order.
pub struct Sentence<'a> {
    pub written: &'a [char],
    /// In Simplified script and the dictionaries' spelling, with a [`mark`] for whatever is not a Han character.
    pub plain: Vec<char>,
    pub is_traditional: bool,
    /// The words that the segmenter knows. The grammar is judged by these.
    pub words: Vec<Word>,
    /// The words where it may guess at others. That finds names, and phrasing for the voice, but it also joins a verb
    /// to its neighbour.
    pub guesses: Vec<Word>,
    pub pieces: Vec<Piece>,
}

impl<'a> Sentence<'a> {
    pub fn new(written: &'a [char]) -> Self {
        let simplified: Vec<char> = Script::shared().simplified(&String::from_iter(written)).chars().collect();
        let is_converted = |(&c, &simplified): (&char, &char)| c != simplified && variants::is_only_traditional(c);
        let is_traditional = written.iter().zip(&simplified).any(is_converted);
        let mut plain: Vec<char> = simplified.into_iter().map(|c| if is_han(c) { c } else { mark(c) }).collect();
        variants::respell(written, &mut plain, frequency);
        let (words, guesses) = (segment(&plain, false), segment(&plain, true));
        // The 著 of 配合著 only looked like that of 合著.
        for word in words.iter().filter(|word| word.span.len() == 1 && written[word.span.start] == '著') {
            plain[word.span.start] = '着';
        }
        let pieces = words.iter().flat_map(|word| split(written, &plain, word.span.clone())).collect();
        Self { written, plain, is_traditional, words, guesses, pieces }
    }

    /// The index in `words` of the one that holds a character.
    pub fn word_index(&self, at: usize) -> usize {
        self.words.partition_point(|word| word.span.end <= at)
    }

    pub fn word(&self, at: usize) -> &Word {
        &self.words[self.word_index(at)]
    }

    pub fn guess(&self, at: usize) -> &Word {
        &self.guesses[self.guesses.partition_point(|word| word.span.end <= at)]
    }

    pub fn piece(&self, at: usize) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.span.end <= at)]
    }

    /// Whether no dictionary word holds both this character and the one before it.
    pub fn starts_piece(&self, at: usize) -> bool {
        at == self.plain.len() || self.piece(at).span.start == at
    }

    /// Whether the character is a word by itself, and no part of a name.
    pub fn is_alone(&self, at: usize) -> bool {
        let guess = self.guess(at);
        let is_name = guess.span.len() > 1 && matches!(&*guess.tag, "nr" | "nrt" | "ns" | "nt" | "nz");
        self.word(at).span.len() == 1 && !is_name
    }

    /// The character that is `offset` away. A full stop lies beyond either end of the text.
    pub fn near(&self, at: usize, offset: isize) -> char {
        at.checked_add_signed(offset).and_then(|at| self.plain.get(at)).copied().unwrap_or('.')
    }

    /// Where the text has a listed word of two to four characters. A match that takes a part of one dictionary word and
    /// reaches beyond it is there by chance, as 人質 is in 個人質感.
    pub fn find<'b, T>(&'b self, listed: &'b HashMap<Vec<char>, T>) -> impl Iterator<Item = (Range<usize>, &'b T)> {
        let (length, is_edge) = (self.plain.len(), |at| self.starts_piece(at));
        let spans = (0..length).flat_map(move |start| (start + 2..=length.min(start + 4)).map(move |end| start..end));
        let found = spans.filter_map(|span| listed.get(&self.plain[span.clone()]).map(|value| (span, value)));
        found.filter(move |(span, _)| {
            is_edge(span.start) && is_edge(span.end) || !(span.start + 1..span.end).any(is_edge)
        })
    }

    pub fn text(&self, span: Range<usize>) -> String {
        String::from_iter(&self.plain[span])
    }
}

/// How often the segmenter's dictionary counts a word, or 0 if it lacks it.
pub fn frequency(word: &str) -> usize {
    if JIEBA.has_word(word) { JIEBA.suggest_freq(word) } else { 0 }
}

/// One character for all those that bear alike on the grammar.
fn mark(c: char) -> char {
    match c {
        'a'..='z' | 'A'..='Z' | ' ' => 'A',
        '、' | ',' => ',',
        '。' | '.' | '!' | ';' | '\n' | '\r' => '.',
        '「' | '『' | '“' | '‘' | '"' => '「',
        '」' | '』' | '”' => '」',
        '《' | '〈' => '《',
        '》' | '〉' => '》',
        '·' | '‧' | '・' | '•' => '·',
        '?' | ':' | '(' | ')' => c,
        _ => '~',
    }
}

fn segment(plain: &[char], guessing: bool) -> Vec<Word> {
    let (mut words, mut start) = (Vec::new(), 0);
    for run in plain.chunk_by(|&a, &b| is_han(a) && is_han(b) || a == b) {
        if is_han(run[0]) {
            for word in JIEBA.tag(&String::from_iter(run), guessing) {
                words.push(Word { span: start + word.start..start + word.end, tag: word.tag.into() });
            }
        } else {
            words.push(Word { span: start..start + run.len(), tag: run[0].into() });
        }
        start += run.len();
    }
    words
}

/// The likeliest dictionary words in one of the segmenter's: 總長度 is 總 and 長度, though 總長 is a word too.
fn split(written: &[char], plain: &[char], word: Range<usize>) -> Vec<Piece> {
    let look_up = |span: Range<usize>| {
        let entry = (span.len() > 1).then(|| phrases::word(&written[span.clone()], &plain[span.clone()]))?;
        entry.map(|entry| Piece { span, entry: Some(entry) })
    };
    let single = |at: usize| Piece { span: at..at + 1, entry: None };
    if word.len() == 1 || !is_han(plain[word.start]) {
        return word.map(single).collect();
    } else if let Some(whole) = look_up(word.clone()) {
        return vec![whole];
    }
    // From the end: the best first piece of each rest of the word, with the log probability of that whole rest.
    let mut best: Vec<(f64, Option<Piece>)> = vec![(0.0, None)];
    for start in word.clone().rev() {
        let longer = (start + 2..=word.end.min(start + LONGEST_WORD)).filter_map(|end| look_up(start..end));
        let scored = longer.chain([single(start)]).map(|piece| {
            let count = frequency(&String::from_iter(&plain[piece.span.clone()])).max(1) as f64;
            let count = if piece.entry.is_some() { count / ABOVE_CHANCE } else { count };
            ((count / WORDS_COUNTED).ln() + best[word.end - piece.span.end].0, Some(piece))
        });
        let likeliest = scored.max_by(|a, b| a.0.total_cmp(&b.0));
        best.extend(likeliest);
    }
    let (mut pieces, mut at) = (Vec::new(), word.start);
    while let Some(piece) = best[word.end - at].1.take() {
        at = piece.span.end;
        pieces.push(piece);
    }
    pieces
}
