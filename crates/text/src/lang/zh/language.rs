//! Mandarin as a [`Language`].

use std::collections::BTreeMap;
use std::path::Path;

use mishear_base::error::Result;

use super::expressions::marks::{self, Around};
use super::front_end::G2p;
use super::script::Script;
use super::token::Token;
use super::{likeness, mergers, normalisers, respelling, search_variants};
use crate::lang::{Accent, FrontEnd, Language, Merger, passage};
use crate::score::cause::Cause;
use crate::score::{ErrorUnit, Normalised, Unit, is_counted};
use crate::unicode::{is_han, is_latin};

const SECONDS_PER_SYLLABLE: f64 = 0.22;

/// It is not taken from the corpus, so that a take depends on no other row.
const BABBLE: [&str; 7] = [
    "我昨天晚上煮了一大鍋湯結果大家都說太鹹所以今天打算再加一點水",
    "聽說下個禮拜天氣會變冷你記得把厚外套和棉被先拿出來曬一曬",
    "那部電影的結局實在讓人想不到我回家以後還跟妹妹討論了很久",
    "老師要我們分組做報告可是到今天連題目都還沒有決定真的很麻煩",
    "最近水果的價錢漲了不少我媽媽說等到夏天芒果應該就會比較便宜",
    "上半場他們一直落後沒想到最後三分鐘連續投進好幾球就逆轉了",
    "公司打算明年換一套新的系統所以每個部門都要派兩個人去上課",
];

/// Phrases from the subtitles that Whisper learnt on, as `standard` spells them.
const CREDITS: [&str; 10] = [
    "字幕",
    "amaraorg",
    "谢谢观看",
    "感谢观看",
    "谢谢收看",
    "感谢收看",
    "请不吝点赞",
    "明镜与点点",
    "请订阅",
    "thanksforwatching",
];

/// Mandarin, in Traditional or Simplified script.
pub struct Mandarin;

impl Mandarin {
    pub const CODE: &str = "zh";
}

impl Language for Mandarin {
    fn code(&self) -> &'static str {
        Self::CODE
    }

    fn front_end(&self, accent: Accent, lexicon: Option<&Path>) -> Result<Box<dyn FrontEnd>> {
        Ok(Box::new(G2p::new(accent, lexicon)?))
    }

    fn normaliser(&self) -> (&'static str, u32) {
        ("standard", normalisers::NEWEST)
    }

    fn normalise(&self, text: &str, version: u32) -> Result<Vec<Unit>> {
        Ok(normalisers::one(text, version))
    }

    fn normalise_pair(&self, reference: &str, transcript: &str, version: u32) -> Result<Normalised> {
        Ok(normalisers::pair(reference, transcript, version))
    }

    fn unit(&self) -> ErrorUnit {
        ErrorUnit::Char
    }

    fn is_language_of(&self, texts: &[String]) -> Option<bool> {
        let count = |is_it: fn(char) -> bool| texts.iter().map(|text| text.matches(is_it).count()).sum::<usize>();
        let (han, kana) = (count(is_han), count(|c| matches!(c, 'ぁ'..='ヿ')));
        let foreign = count(|c| c.is_alphabetic() && !is_han(c) && !is_latin(c) && !matches!(c, 'ㄅ'..='ㄯ'));
        let is_a_word = |word: &&str| word.contains(char::is_alphabetic) && !word.contains(is_han);
        let words = texts.iter().flat_map(|text| text.split_whitespace()).filter(is_a_word).count();
        // A list of names such as Costco may well be for a Chinese voice.
        let are_sentences = words > (2 * texts.len()).max(3) || foreign >= 10;
        match han {
            _ if kana >= 10 && 2 * kana > han || are_sentences && 20 * han < words + foreign => Some(false),
            _ => (han > words + foreign).then_some(true),
        }
    }

    fn sound_distance(&self, said: &str, heard: &str, version: u32) -> Result<Cause> {
        Ok(likeness::by_sound(said, heard, version))
    }

    fn is_same_but_for_numerals(&self, said: &str, heard: &str) -> Result<bool> {
        Ok(normalisers::one(said, 1) == normalisers::one(heard, 1))
    }

    fn respell_numbers(&self, text: &str, units: &mut Vec<Unit>, other: &[Unit], version: u32) -> Result<()> {
        respelling::respell(text, units, other, version);
        Ok(())
    }

    fn split_passage<'a>(&self, text: &'a str) -> Vec<&'a str> {
        passage::split(text, |c| if c.is_ascii() && !c.is_ascii_digit() { 1 } else { 3 }, |_| false)
    }

    fn babble(&self) -> &'static [&'static str] {
        &BABBLE
    }

    fn mergers(&self) -> &'static [Merger] {
        &mergers::ALL
    }

    fn hallucinations(&self) -> &'static [&'static str] {
        &CREDITS
    }

    fn had_unread_word(&self, text: &str) -> bool {
        let is_lost = |token: Token| matches!(token, Token::Unspoken(c) if is_counted(c));
        // Those voices did not know the radical forms.
        text.chars().filter_map(marks::plain).any(char::is_alphabetic)
            || G2p::default().read(text).is_ok_and(|tokens| tokens.into_iter().any(is_lost))
    }

    fn script(&self) -> Option<&'static str> {
        Some("Hant")
    }

    fn script_of(&self, text: &str) -> Option<&'static str> {
        match Script::shared().lean(text) {
            0 => None,
            1.. => Some("Hant"),
            _ => Some("Hans"),
        }
    }

    fn in_script(&self, text: &str, script: &str) -> String {
        match script {
            "Hant" => Script::shared().traditional(text),
            "Hans" => Script::shared().fold(text),
            _ => text.into(),
        }
    }

    fn fold(&self, text: &str) -> String {
        Script::shared().fold(text)
    }

    fn tag(&self) -> &'static str {
        "zh-Hant"
    }

    fn fonts(&self) -> &'static str {
        r#""PingFang TC", "Microsoft JhengHei", "Noto Sans CJK TC""#
    }

    fn search_variants(&self) -> BTreeMap<char, char> {
        search_variants::table()
    }

    fn starts_with_a_measure(&self, text: &str) -> bool {
        Around { before: "", after: text }.is_measured()
    }

    fn warm_up(&self) {
        Script::shared();
    }
}

impl FrontEnd for G2p {
    fn lexicon_sha256(&self) -> Option<String> {
        self.lexicon.sha256()
    }

    fn respell(&self, text: &str) -> (String, bool) {
        G2p::respell(self, text)
    }

    fn seconds(&self, text: &str) -> Result<f64> {
        let syllables = |token: &Token| match token {
            Token::Word(word) => word.len(),
            Token::Latin(letters) => letters.len(),
            _ => 0,
        };
        Ok(SECONDS_PER_SYLLABLE * self.read(text)?.iter().map(syllables).sum::<usize>() as f64)
    }

    fn warm_up(&self, text: &str) {
        // A failure comes again when the text is spoken.
        let _ = self.read_aloud(text);
    }
}
