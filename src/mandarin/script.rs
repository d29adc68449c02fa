//! Traditional and Simplified script, through OpenCC and the dictionaries compiled into the binary.

use std::sync::atomic::{AtomicU32, Ordering};

use encoding_rs::BIG5;
use opencc_rust::{DefaultConfig, OpenCC, generate_static_dictionary};

use crate::util::error::{Error, FileContext, Result};
use crate::util::threads::Lazy;

/// The only characters that [`Script::fold`] treats differently in some phrase than alone: those with
/// more than one outcome over all entries of the pinned dictionaries.
const FOLDED_BY_PHRASE: &str = "么乾了于仇仿俱借具升吒吣呆周咤噁坐复夫实巨干并彷征徵恶戚抵於昇沈浚溪濛炼熏牴画畫着瞭穗背苔著蒙蔽薹藉衹覆酰鉅鍊鍾钜钟链锺麼麽𫔀𫫇";

/// Marks, in [`Script::folded`], a character that may fold otherwise among its neighbours.
const NEEDS_PHRASE: u32 = 1 << 31;

/// Every conversion here gives exactly one character for each that it is given.
pub struct Script {
    to_taiwan: OpenCC,
    from_taiwan: OpenCC,
    /// What each character folds to, or 0 until it is first met. OpenCC is slow, and most text needs only this.
    folded: Vec<AtomicU32>,
}

impl Script {
    pub fn shared() -> Result<&'static Self> {
        static SHARED: Lazy<Script> = Lazy::new();
        SHARED.get_or_try(|| {
            // OpenCC opens only files, and holds them in memory afterwards. A private folder that is
            // gone at once can be neither half written nor stale.
            let folder = tempfile::tempdir().cannot("create a folder in", &std::env::temp_dir())?;
            let open = |config: DefaultConfig| {
                let path = folder.path().join(config);
                path.to_str()
                    .ok_or("its path is not UTF-8.")
                    .and_then(|_| generate_static_dictionary(&folder, config))
                    .and_then(|()| OpenCC::new(&path))
                    .map_err(|cause| Error::Engine(format!("cannot unpack and load OpenCC's {}: {cause} Is that disk full? TMPDIR names another folder", path.display())))
            };
            let folded = (0..0x1_0000).map(|_| AtomicU32::new(0)).collect();
            Ok(Self { folded, to_taiwan: open(DefaultConfig::S2TW)?, from_taiwan: open(DefaultConfig::TW2S)? })
        })
    }

    pub fn simplified(&self, text: &str) -> String {
        convert(&self.from_taiwan, text)
    }

    /// One spelling for both scripts and their variants. For comparing only: the round trip
    /// damages some correct text.
    pub fn fold(&self, text: &str) -> String {
        let by_table = |c| self.look_up(c).and_then(char::from_u32);
        text.chars().map(by_table).collect::<Option<_>>().unwrap_or_else(|| self.round_trip(text))
    }

    /// What a character folds to with no neighbours.
    pub fn fold_alone(&self, c: char) -> char {
        let by_table = self.look_up(c).and_then(|entry| char::from_u32(entry & !NEEDS_PHRASE));
        by_table.unwrap_or_else(|| self.round_trip_alone(c))
    }

    fn look_up(&self, c: char) -> Option<u32> {
        let slot = self.folded.get(c as usize)?;
        if slot.load(Ordering::Relaxed) == 0 {
            let mark = if FOLDED_BY_PHRASE.contains(c) { NEEDS_PHRASE } else { 0 };
            slot.store(u32::from(self.round_trip_alone(c)) | mark, Ordering::Relaxed);
        }
        Some(slot.load(Ordering::Relaxed))
    }

    fn round_trip_alone(&self, c: char) -> char {
        self.round_trip(&c.to_string()).chars().next().unwrap_or(c)
    }

    fn round_trip(&self, text: &str) -> String {
        self.simplified(&convert(&self.to_taiwan, text))
    }

    /// Converts the Simplified characters and no others.
    ///
    /// 后, 里 and 干 are Traditional characters too (皇后, 里長, 干擾). They are converted only in a text
    /// that shows itself to be Simplified, and has nothing that is only Traditional.
    pub fn traditional(&self, text: &str) -> String {
        let converted = convert(&self.to_taiwan, text);
        let in_daily_use = |c: char| matches!(*BIG5.encode(&c.to_string()).0, [0xA4..=0xC6, _]);
        let only_simplified = |(c, new): (char, char)| c != new && !in_daily_use(c);
        let pairs = || text.chars().zip(converted.chars());
        let wholly = pairs().any(only_simplified) && self.simplified(text) == text;
        pairs().map(|pair| if wholly || only_simplified(pair) { pair.1 } else { pair.0 }).collect()
    }
}

fn convert(converter: &OpenCC, text: &str) -> String {
    // OpenCC takes C strings, and its binding panics on NUL.
    if text.contains('\0') {
        return text.split('\0').map(|part| convert(converter, part)).collect::<Vec<_>>().join("\0");
    }
    let converted = converter.convert(text);
    if converted.chars().count() == text.chars().count() {
        return converted;
    }
    text.chars().map(|c| converter.convert(c.to_string()).chars().next().unwrap_or(c)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_scripts_and_their_variants_fold_together() {
        let script = Script::shared().unwrap();
        for (a, b) in [("麵包", "面包"), ("臺北", "台北"), ("看著", "看着"), ("裡面", "裏面"), ("頭髮", "头发")]
        {
            assert_eq!(script.fold(a), script.fold(b));
        }
        assert_ne!(script.fold("書店"), script.fold("書電"));
    }

    #[test]
    fn the_short_cut_gives_what_opencc_gives() {
        let script = Script::shared().unwrap();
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
        ];
        assert_eq!(cases.map(|(text, _)| Script::shared().unwrap().traditional(text)), cases.map(|case| case.1));
    }

    #[test]
    fn nul_passes_through() {
        assert_eq!(Script::shared().unwrap().simplified("銀\0行\0"), "银\0行\0");
    }
}
