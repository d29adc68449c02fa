//! The everyday characters whose reading, outside any dictionary word, hangs on their neighbours.

use jieba_rs::Tag;

const PRONOUNS: &str = "我你妳您他她它咱谁";
const NUMERALS: &str = "一二两三四五六七八九十百千万几每这那哪半";

/// A character's place in a clause that is in Simplified script, cut into tagged words.
pub struct Place<'a> {
    pub clause: &'a [char],
    pub words: &'a [Tag<'a>],
    /// The index of the character in `clause`, and of its word in `words`.
    pub at: usize,
    pub word: usize,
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
            '个' => "ge4",
            '了' if self.after("不得") && self.at > 1 => "liao3",
            '了' => "le5",
            '着' if self.after("不睡找猜") => "zhao2",
            '着' => "zhe5",
            '得' if alone && (self.after(PRONOUNS) || self.after("们还就也都总可") || self.at == 0) => {
                if self.next_is("vdpa") { "dei3" } else { "de2" }
            }
            '得' if self.at == 0 || self.is_last() || self.before("了到过") || self.next_is("mn") => "de2",
            '得' => "de5",
            '地' if ends_word && self.next_is("vp") && (!alone || previous.is_some_and(is_manner)) => "de5",
            '地' => "di4",
            '长' if self.before("得") || self.before("了出着在满成大高") && (alone || !ends_word) => "zhang3",
            '长' if !alone && ends_word && word.tag.starts_with('n') => "zhang3",
            '长' => "chang2",
            '还' if alone && (self.before("给钱书了清款债") || self.is_last()) => "huan2",
            '还' if alone => "hai2",
            '为' if earlier("以称改分作成被视选名列定变转译") => "wei2",
            '为' if self.before(PRONOUNS) || alone && verb_follows() => "wei4",
            '为' => "wei2",
            '种' if !self.after(NUMERALS) && !self.after("各某") && self.before("了树菜花在田稻下着") => {
                "zhong4"
            }
            '重' if alone && self.next_is("v") && !self.after("很太好最较更") => "chong2",
            '行' if self.after(NUMERALS) && !self.after("那") => "hang2",
            '只' if !self.traditional && self.after(NUMERALS) && !self.before("是有能要会好") => "zhi1",
            '卷' if self.after(NUMERALS) || self.before(NUMERALS) => "juan4",
            '数' if self.before("一")
                || self.clause[..self.at].ends_with(&['数', '一'])
                || self.before("到了钱着不") && alone =>
            {
                "shu3"
            }
            '率' if alone && !self.is_last() && self.next_is("nrm") => "shuai4",
            '教' if alone || self.before(PRONOUNS) => "jiao1",
            '调' if alone && !self.before("到往去任回") => "tiao2",
            '弹' if alone => "tan2",
            '藏' if alone => "cang2",
            '倒' if alone && (self.before("了在下") || self.is_last()) => "dao3",
            '干' if alone && self.after("很太晒烘擦吹") => "gan1",
            '都' if alone || word.tag == "d" => "dou1",
            '更' => "geng4",
            '谁' => "shei2",
            _ => return None,
        })
    }

    /// Whether the character may be a family name: it opens a person's name, or comes before a title.
    pub fn opens_name(&self) -> bool {
        const TITLES: [&str; 8] = ["先生", "小姐", "太太", "女士", "老师", "同学", "医师", "经理"];
        let (word, rest) = (&self.words[self.word], String::from_iter(self.clause.iter().skip(self.at + 1).take(2)));
        TITLES.contains(&&*rest)
            || word.tag == "nr" && word.start == self.at && (2..=3).contains(&(word.end - word.start))
            || self.after("姓")
    }
}

/// Whether 地 makes an adverb of this word.
fn is_manner(word: &Tag) -> bool {
    word.end - word.start > 1 && !word.tag.starts_with(['n', 'r', 'm', 'q', 's', 'f'])
}
