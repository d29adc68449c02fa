//! A character's place in its clause, and what the parts of speech around it say of its reading.

use jieba_rs::Tag;

const PRONOUNS: &str = "我你妳您他她它咱谁";
const NUMERALS: &str = "一二两三四五六七八九十百千万几每这那哪半";

/// A character's place in a clause that is in Simplified script, cut into tagged words.
pub struct Place<'a> {
    pub clause: &'a [char],
    /// The clause as it was written.
    pub written: &'a [char],
    pub words: &'a [Tag<'a>],
    /// For each index up to the clause's length, whether it is outside every dictionary word or at the edge of one.
    pub bounds: &'a [bool],
    /// The index of the character in `clause`, and of its word in `words`.
    pub at: usize,
    pub word: usize,
    /// The word that holds it where the segmenter may guess at words that it does not know.
    pub guess: &'a Tag<'a>,
    /// Whether the clause was written in Traditional script.
    pub traditional: bool,
}

impl Place<'_> {
    fn after(&self, chars: &str) -> bool {
        self.clause[..self.at].last().is_some_and(|&c| chars.contains(c))
    }

    fn before(&self, chars: &str) -> bool {
        self.clause.get(self.at + 1).is_some_and(|&c| chars.contains(c))
    }

    fn is_last(&self) -> bool {
        self.at + 1 == self.clause.len()
    }

    /// Whether the character is a word by itself, and no part of a name.
    pub fn is_alone(&self) -> bool {
        let is_long = |word: &Tag| word.end - word.start > 1;
        !(is_long(&self.words[self.word]) || is_long(self.guess) && matches!(self.guess.tag, "nr" | "ns" | "nt" | "nz"))
    }

    fn next_is(&self, tags: &str) -> bool {
        self.words.get(self.word + 1).is_some_and(|word| word.tag.starts_with(|c| tags.contains(c)))
    }

    /// The reading that the neighbours call for, if this character has a rule.
    pub fn reading(&self) -> Option<&'static str> {
        let word = &self.words[self.word];
        let (alone, ends_word) = (word.end - word.start == 1, self.at + 1 == word.end);
        let previous = self.words[..self.word].last();
        let earlier = |chars: &str| self.clause[..self.at].iter().any(|&c| chars.contains(c));
        let verb_follows = || self.words.iter().skip(self.word + 2).any(|word| word.tag == "v");
        Some(match self.clause[self.at] {
            '的' => "de5",
            '么' => "me5",
            '子' if self.at + 1 < self.guess.end && (self.at == self.guess.start || self.guess.tag == "nr") => "zi3",
            '个' => "ge4",
            '了' => "le5",
            '着' => "zhe5",
            '得' if alone && !self.is_last() && previous.is_some_and(takes_complement) && !self.before("了") => "de5",
            '得' if alone && previous.is_none_or(is_subject) => {
                let needs_no_sign = self.after(PRONOUNS) || self.after("们就还也都总");
                let has_object = self.is_last() || self.before("了到过的奖第冠金银分病癌感流") || self.before(NUMERALS);
                if !has_object && (needs_no_sign || self.next_is("vdpa")) { "dei3" } else { "de2" }
            }
            '得' if alone && self.next_is("v") && previous.is_some_and(|word| word.tag == "ul") => "dei3",
            '得' if self.at == 0 || self.is_last() || self.before("了到过") || self.next_is("mn") => "de2",
            '得' => "de5",
            '地' if ends_word && self.next_is("vp") && (!alone || previous.is_some_and(is_manner)) => "de5",
            '地' if self.at == word.start && !self.is_last() && previous.is_some_and(is_adverb) => "de5",
            '地' => "di4",
            '长' if self.before("得") || self.before("了出着在满成大高") && (alone || !ends_word) => "zhang3",
            '长' if !alone && ends_word && word.tag.starts_with('n') => "zhang3",
            '长' if alone && self.after("没又再会在越能都") && !self.before("的了") && !self.is_last() => {
                "zhang3"
            }
            '长' => "chang2",
            '为' if earlier("以称改分作成被视选名列定变转译") => "wei2",
            '为' if self.before(PRONOUNS) || alone && verb_follows() => "wei4",
            '为' => "wei2",
            '重' if alone && self.next_is("v") && !self.after("很太好最较更") => "chong2",
            '只' if !self.traditional && self.after(NUMERALS) && !self.before("是有能要会好") => "zhi1",
            '卷' if self.after(NUMERALS) || self.before(NUMERALS) => "juan4",
            '率' if alone && !self.is_last() && self.next_is("nrm") => "shuai4",
            '都' if alone || word.tag == "d" => "dou1",
            '更' => "geng4",
            '谁' => "shei2",
            _ => return None,
        })
    }

    /// Whether the character stands where a verb does. Each sign for or against has a weight.
    pub fn is_verb(&self) -> bool {
        const BEFORE_VERBS: &str = "要想会能可以不没别先再又还都也就才请帮在去来被给所爱欢么始己经慢快直常";
        const AFTER_VERBS: &str = "了着过得好完到成出起开掉错给在回进上下不看";
        const CLASSIFIERS: &str = "个条种些根张颗块道天次点份件支只";
        let word = &self.words[self.word];
        let (c, rest) = (self.clause[self.at], &self.clause[self.at + 1..]);
        let has_object =
            self.before(PRONOUNS) || self.before(NUMERALS) || self.at + 1 == word.end && self.next_is("nr");
        let is_doubled = matches!(rest, [again, ..] | ['一' | '不', again, ..] if *again == c);
        let signs = [
            (self.after(BEFORE_VERBS) || self.after(PRONOUNS) || self.after("们"), 2),
            (self.before(AFTER_VERBS) || is_doubled, 2),
            (has_object, 1),
            (self.at == 0 && !self.is_last(), 1),
            (self.clause[..self.at].iter().rev().take(8).any(|&c| "把被帮".contains(c)), 1),
            (self.after("的之") || self.after(NUMERALS) || self.after(CLASSIFIERS), -3),
            (self.before("很太是有和与及"), -2),
            (word.end - word.start > 1 && word.tag.starts_with(['n', 'm', 'q', 'j']), -1),
        ];
        signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<i32>() > 0
    }

    /// Whether the character may be a family name: it opens a person's name, or comes before a title.
    pub fn opens_name(&self) -> bool {
        const TITLES: [&str; 8] = ["先生", "小姐", "太太", "女士", "老师", "同学", "医师", "经理"];
        let (word, rest) = (self.guess, String::from_iter(self.clause.iter().skip(self.at + 1).take(2)));
        TITLES.contains(&&*rest)
            || word.tag == "nr" && word.start == self.at && (2..=3).contains(&(word.end - word.start))
            || self.after("姓")
    }
}

/// OpenCC keeps 著 wherever it could begin 著書 or 著名. After these verbs it is the particle, 着.
pub fn mend_aspect(simplified: &str) -> String {
    const VERBS: &str =
        "背拿看穿戴带抱提捧翻读念盯望握举挂放摆贴写跟陪等想叫喊听装藏夹顶靠对朝向随沿忙赶急抢留坐站躺趴笑哭";
    let before = std::iter::once(' ').chain(simplified.chars());
    before
        .zip(simplified.chars())
        .map(|(before, c)| if c == '著' && VERBS.contains(before) { '着' } else { c })
        .collect()
}

/// Whether 得 after this word is the particle, as in 跑得快.
fn takes_complement(word: &Tag) -> bool {
    (word.tag.starts_with(['v', 'a']) || word.word == "过")
        && !["是", "可能", "应该", "可", "要", "会", "能", "想"].contains(&word.word)
}

/// Whether 得 after this word is a verb: "must" before another verb, and "to get" before a noun.
fn is_subject(word: &Tag) -> bool {
    let is_long = word.end - word.start > 1;
    word.tag.starts_with(['r', 't', 'd', 'c', 'k']) || is_long && word.tag.starts_with(['n', 'v'])
}

/// Whether this word can hardly come before the noun 地.
fn is_adverb(word: &Tag) -> bool {
    word.end - word.start > 1 && matches!(word.tag, "a" | "ad" | "d" | "z" | "i" | "l")
}

/// Whether 地 makes an adverb of this word.
fn is_manner(word: &Tag) -> bool {
    word.end - word.start > 1 && !word.tag.starts_with(['n', 'r', 'm', 'q', 's', 'f'])
}
