//! Traditional and Simplified script.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use encoding_rs::BIG5;

use super::opencc::Converter;

/// The only characters that [`Script::fold`] treats differently in some phrase than alone: those with
/// more than one outcome over all entries of the pinned dictionaries.
const FOLDED_BY_PHRASE: &str = "么乾了于仇仿俱借具升吒吣呆周咤噁坐复夫实巨干并彷征徵恶戚抵於昇沈浚溪濛炼熏牴画畫着瞭穗背苔著蒙蔽薹藉衹覆酰鉅鍊鍾钜钟链锺麼麽𫔀𫫇";

/// Big5 has these, but Traditional text hardly ever does.
const RARELY_TRADITIONAL: &str = "丰么儿几听坏夸帘并愿扑挂涌荐虫";
/// Both scripts have these. Beside Simplified characters, they are far more often Simplified than a name or a variant.
const MOSTLY_SIMPLIFIED: &str = "于云准划后干斗里面";

/// Marks, in [`Script::folded`], a character that may fold otherwise among its neighbours.
const NEEDS_PHRASE: u32 = 1 << 31;

/// Every conversion here gives exactly one character for each that it is given.
pub struct Script {
    to_taiwan: Converter,
    from_taiwan: Converter,
    /// What each character folds to, or 0 until it is first met. Most text needs only this.
    folded: Vec<AtomicU32>,
}

impl Script {
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Script> = LazyLock::new(|| Script {
            to_taiwan: Converter::s2tw(),
            from_taiwan: Converter::tw2s(),
            folded: (0..0x1_0000).map(|_| AtomicU32::new(0)).collect(),
        });
        &SHARED
    }

    /// Takes every character for Traditional, so 什么 becomes 什幺. [`fold`](Self::fold) is for a text in any script.
    pub fn simplified(&self, text: &str) -> String {
        convert(&[&self.from_taiwan], text)
    }

    /// Takes every character for Simplified. [`traditional`](Self::traditional) is for a text in any script.
    pub fn make_traditional(&self, text: &mut [char]) {
        self.to_taiwan.convert(text);
    }

    /// One Simplified spelling for both scripts and their variants.
    pub fn fold(&self, text: &str) -> String {
        let mut folded = String::with_capacity(text.len());
        let by_table = text.chars().try_for_each(|c| self.look_up(c).and_then(char::from_u32).map(|c| folded.push(c)));
        by_table.map_or_else(|| self.round_trip(text), |()| folded)
    }

    /// What a character folds to with no neighbours.
    pub fn fold_alone(&self, c: char) -> char {
        let by_table = self.look_up(c).and_then(|entry| char::from_u32(entry & !NEEDS_PHRASE));
        by_table.unwrap_or_else(|| self.round_trip_alone(c))
    }

    /// Whether a character may fold otherwise among its neighbours than alone.
    pub fn folds_by_phrase(c: char) -> bool {
        FOLDED_BY_PHRASE.contains(c)
    }

    fn look_up(&self, c: char) -> Option<u32> {
        let slot = self.folded.get(c as usize)?;
        if slot.load(Ordering::Relaxed) == 0 {
            let mark = if Self::folds_by_phrase(c) { NEEDS_PHRASE } else { 0 };
            slot.store(u32::from(self.round_trip_alone(c)) | mark, Ordering::Relaxed);
        }
        Some(slot.load(Ordering::Relaxed))
    }

    fn round_trip_alone(&self, c: char) -> char {
        self.round_trip(&c.to_string()).chars().next().unwrap_or(c)
    }

    fn round_trip(&self, text: &str) -> String {
        convert(&[&self.to_taiwan, &self.from_taiwan], text)
    }

    /// Converts the Simplified characters and no others.
    ///
    /// 后, 里 and 干 are Traditional characters too (皇后, 里長, 干擾). They are converted only in a text that has a
    /// Simplified character. If it has Traditional ones as well, the words around them decide.
    pub fn traditional(&self, text: &str) -> String {
        let simplified = self.fold(text);
        let (alone, by_words) = (convert(&[&self.to_taiwan], text), convert(&[&self.to_taiwan], &simplified));
        let spellings = || text.chars().zip(alone.chars().zip(by_words.chars()));
        if !spellings().any(|(c, (alone, by_words))| c != alone && c != by_words && is_only_simplified(c)) {
            return String::from_iter(spellings().map(|(c, (alone, _))| if is_in_daily_use(c) { c } else { alone }));
        } else if simplified == text {
            return alone;
        }
        let spell = |(c, (alone, by_words))| match is_in_daily_use(c) {
            false => alone,
            true if is_only_simplified(c) || MOSTLY_SIMPLIFIED.contains(c) => by_words,
            true => c,
        };
        spellings().map(spell).collect()
    }

    /// How many more of a text's characters are only Traditional than only Simplified.
    pub fn lean(&self, text: &str) -> isize {
        let (simplified, traditional) = (self.fold(text), convert(&[&self.to_taiwan], text));
        let vote = |((c, simplified), traditional)| {
            isize::from(c != simplified) - isize::from(c != traditional && is_only_simplified(c))
        };
        text.chars().zip(simplified.chars()).zip(traditional.chars()).map(vote).sum()
    }
}

/// Whether it is among Big5's everyday characters.
fn is_in_daily_use(c: char) -> bool {
    matches!(*BIG5.encode(c.encode_utf8(&mut [0; 4])).0, [0xA4..=0xC6, _])
}

/// For a character that has another Traditional form.
fn is_only_simplified(c: char) -> bool {
    RARELY_TRADITIONAL.contains(c) || !is_in_daily_use(c)
}

fn convert(converters: &[&Converter], text: &str) -> String {
    let mut text: Vec<_> = text.chars().collect();
    converters.iter().for_each(|converter| converter.convert(&mut text));
    String::from_iter(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_scripts_and_their_variants_fold_together() {
        let script = Script::shared();
        for (a, b) in [("麵包", "面包"), ("臺北", "台北"), ("看著", "看着"), ("裡面", "裏面"), ("頭髮", "头发")]
        {
            assert_eq!(script.fold(a), script.fold(b));
        }
        assert_ne!(script.fold("書店"), script.fold("書電"));
    }

    #[test]
    fn the_short_cut_gives_what_the_round_trip_gives() {
        let script = Script::shared();
        let phrases = "回覆 藉由 瞭解 乾隆 計畫 什麼 著作 頭髮 发现 里長 干擾 后面 台风 只有 麵條 𠀀";
        let in_blocks =
            ('\u{4E00}'..='\u{9FFF}').collect::<Vec<_>>().chunks(3).map(String::from_iter).collect::<Vec<_>>();
        for text in phrases.split(' ').chain(in_blocks.iter().map(String::as_str)) {
            assert_eq!(script.fold(text), script.round_trip(text));
        }
    }

    #[test]
    fn only_simplified_characters_become_traditional() {
        let cases = [
            ("后面是银行", "後面是銀行"),
            ("范先生和里長说有干擾", "范先生和里長說有干擾"),
            ("皇后在台北", "皇后在台北"),
            ("為什么儿子", "為什麼兒子"),
            ("這個茶几", "這個茶几"),
            ("這方面包括面包电", "這方面包括麵包電"),
            ("台北的里長說以后这里有干擾", "台北的里長說以後這裡有干擾"),
        ];
        assert_eq!(cases.map(|(text, _)| Script::shared().traditional(text)), cases.map(|case| case.1));
    }

    #[test]
    fn simplified_characters_stay_as_they_are() {
        assert_eq!(Script::shared().fold("為什么显著的變化"), "为什么显著的变化");
        assert_eq!(["什么显著", "為甚麼", "你好"].map(|text| Script::shared().lean(text).signum()), [-1, 1, 0]);
    }

    #[test]
    fn nul_passes_through() {
        assert_eq!(Script::shared().simplified("銀\0行\0"), "银\0行\0");
    }
}
