//! Whether texts are cut into words. A word error rate of uncut Chinese would count whole sentences.

use mishear_base::Remedy::{UnitChar, UnitMixed};
use mishear_base::error::{Error, Result};
use mishear_base::message;

use super::metric::ErrorUnit;
use crate::unicode::is_han;

/// Chinese that is cut into words has about 1.6 characters in each.
const LONGEST_MEAN_WORD: f64 = 3.5;
/// Less Chinese than this, by characters against other words, cannot move the rate much.
const LEAST_SHARE: f64 = 0.1;

/// How the references and the transcripts of some pairs are spaced.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spacing([Counts; 2]);

#[derive(Debug, Clone, Copy, Default)]
struct Counts {
    texts: u64,
    han: u64,
    chinese_words: u64,
    other_words: u64,
}

impl Counts {
    fn of(text: &str) -> Self {
        let mut counts = Self::default();
        for word in text.split(|c: char| c.is_whitespace() || c == '▁').filter(|word| !word.is_empty()) {
            let han = word.chars().filter(|&c| is_han(c)).count() as u64;
            counts += Self { texts: 0, han, chinese_words: (han > 0).into(), other_words: (han == 0).into() };
        }
        Self { texts: (counts.chinese_words + counts.other_words > 0).into(), ..counts }
    }

    fn is_uncut(self) -> bool {
        // With no space at all, even short commands are sentences.
        let longest = if self.chinese_words + self.other_words == self.texts { 2.0 } else { LONGEST_MEAN_WORD };
        self.han as f64 > longest * self.chinese_words as f64
            && self.han as f64 >= LEAST_SHARE * (self.han + self.other_words) as f64
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.texts += other.texts;
        self.han += other.han;
        self.chinese_words += other.chinese_words;
        self.other_words += other.other_words;
    }
}

impl std::ops::AddAssign for Spacing {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours += theirs);
    }
}

impl Spacing {
    pub fn add(&mut self, reference: &str, transcript: &str) {
        *self += Self([reference, transcript].map(Counts::of));
    }

    /// Fails if `unit` is words, and the texts of either side are not cut into them.
    pub fn check(self, unit: ErrorUnit) -> Result<()> {
        match ["references", "transcripts"].into_iter().zip(self.0).find(|(_, counts)| counts.is_uncut()) {
            Some((side, counts)) if unit == ErrorUnit::Word => Err(Error::Input(message!(
                "the {side} are Chinese that is not cut into words ({:.1} characters between spaces, on average), so \
                 each sentence would count as one word; use {UnitChar}, or {UnitMixed} to count each \
                 Han character and each Latin word",
                counts.han as f64 / counts.chinese_words as f64
            ))),
            _ => Ok(()),
        }
    }
}

impl ErrorUnit {
    /// Refuses to count words in pairs of Chinese references and transcripts that are not cut into words.
    ///
    /// ```
    /// # mod mishear { pub use {mishear_base::error::Error, mishear_text::score::{steps::align, *}}; }
    /// use mishear::ErrorUnit;
    ///
    /// assert!(ErrorUnit::Word.check([("前面 是 書店", "前面 是 書電")]).is_ok());
    /// assert!(ErrorUnit::Word.check([("前面是書店", "前面是書電")]).is_err());
    /// ```
    pub fn check(self, pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Result<()> {
        let mut spacing = Spacing::default();
        if self == Self::Word {
            pairs.into_iter().for_each(|(reference, transcript)| spacing.add(reference.as_ref(), transcript.as_ref()));
        }
        spacing.check(self)
    }
}
