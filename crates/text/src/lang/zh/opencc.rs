//! OpenCC 1.1.9's `s2tw` and `tw2s` conversions, from its dictionaries.
//!
//! The released normalisers are defined by them, so they cannot follow the OpenCC of the system or of a newer
//! crate. Every entry has as many characters as its key, so a text is converted in place.

use hanconv::RawDictionary;
use rustc_hash::FxHashMap;

type Entry = (&'static str, &'static str);

/// `hanconv`'s phrases are a little newer than 1.1.9. These were added since, and the next four were changed.
const NEWER_PHRASES: &str = "一出 不断发现 不断发生 不断发酵 图昆线 干支流 平日里 日里雪冷 松发 标里镇 沾临高速 沾会高速 沾青线 澄江 \
    生发中心 节日里 谷阳 谷阳县 谷阳竖 谷阳街道 谷阳郡 谷阳镇 鼠标里面";
const OLDER_PHRASES: [Entry; 4] = [("出戏", "出戏"), ("日里", "日裏"), ("林俊杰", "林俊杰"), ("索面", "索麪")];

pub struct Converter {
    steps: [Table; 2],
    /// Which step's phrases cut the text into parts. No phrase of either step crosses a cut.
    cutting_step: usize,
}

impl Converter {
    /// Simplified to Taiwan's Traditional.
    pub fn s2tw() -> Self {
        let variants = Table::of(RawDictionary::TWVariants.iter());
        Self { steps: [Table::of(simplified_to_traditional()), variants], cutting_step: 0 }
    }

    /// Taiwan's Traditional to Simplified.
    pub fn tw2s() -> Self {
        Self { steps: [Table::of(variants_to_traditional()), Table::of(traditional_to_simplified())], cutting_step: 1 }
    }

    pub fn convert(&self, text: &mut [char]) {
        let (mut start, mut at) = (0, 0);
        while at < text.len() {
            let Some(phrase) = self.steps[self.cutting_step].longest_phrase(&text[at..]) else {
                at += 1;
                continue;
            };
            let end = at + phrase.chars().count();
            self.convert_part(&mut text[start..at]);
            self.convert_part(&mut text[at..end]);
            (start, at) = (end, end);
        }
        self.convert_part(&mut text[start..]);
    }

    fn convert_part(&self, part: &mut [char]) {
        self.steps.iter().for_each(|step| step.apply(part));
    }
}

fn simplified_to_traditional() -> impl Iterator<Item = Entry> {
    let mut changed: Vec<_> = NEWER_PHRASES.split_whitespace().chain(OLDER_PHRASES.map(|(key, _)| key)).collect();
    changed.sort_unstable();
    let kept = RawDictionary::STPhrases.iter().filter(move |(key, _)| changed.binary_search(key).is_err());
    kept.chain(OLDER_PHRASES).chain(RawDictionary::STCharacters.iter())
}

fn variants_to_traditional() -> impl Iterator<Item = Entry> {
    RawDictionary::TWVariantsRevPhrases.iter().chain(RawDictionary::TWVariants.inv_iter())
}

fn traditional_to_simplified() -> impl Iterator<Item = Entry> {
    RawDictionary::TSPhrases.iter().chain(RawDictionary::TSCharacters.iter())
}

#[derive(Default)]
struct Table {
    characters: FxHashMap<char, char>,
    /// By their first two characters, with the longest first.
    phrases: FxHashMap<[char; 2], Vec<Entry>>,
}

impl Table {
    fn of(entries: impl Iterator<Item = Entry>) -> Self {
        let mut table = Self::default();
        for (key, value) in entries {
            let mut start = key.chars();
            match [start.next(), start.next()] {
                [Some(first), Some(second)] => table.phrases.entry([first, second]).or_default().push((key, value)),
                _ => table.characters.extend(key.chars().zip(value.chars())),
            }
        }
        table.phrases.values_mut().for_each(|entries| entries.sort_by_key(|(key, _)| std::cmp::Reverse(key.len())));
        table
    }

    /// What the longest phrase at the start of `text` becomes.
    fn longest_phrase(&self, text: &[char]) -> Option<&'static str> {
        let starts = |key: &str| {
            let mut text = text.iter();
            key.chars().all(|c| text.next() == Some(&c))
        };
        self.phrases.get(text.first_chunk()?)?.iter().find(|(key, _)| starts(key)).map(|(_, value)| *value)
    }

    fn apply(&self, text: &mut [char]) {
        let mut at = 0;
        while at < text.len() {
            if let Some(phrase) = self.longest_phrase(&text[at..]) {
                at += text[at..].iter_mut().zip(phrase.chars()).map(|(c, new)| *c = new).count();
            } else {
                text[at] = *self.characters.get(&text[at]).unwrap_or(&text[at]);
                at += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_base::files::sha256;

    fn entries() -> impl Iterator<Item = Entry> {
        let unedited = RawDictionary::STPhrases.iter().chain(RawDictionary::STCharacters.iter());
        unedited.chain(variants_to_traditional()).chain(traditional_to_simplified())
    }

    #[test]
    fn every_entry_keeps_its_length() {
        let all = entries().chain(OLDER_PHRASES).chain(RawDictionary::TWVariants.iter());
        assert_eq!(all.filter(|(key, value)| key.chars().count() != value.chars().count()).collect::<Vec<_>>(), []);
    }

    /// The hashes are of what OpenCC's own program prints for this text, given the dictionaries of 1.1.9.
    #[test]
    fn every_entry_alone_and_run_together_converts_as_in_opencc() {
        let words: Vec<_> = entries().flat_map(|(key, value)| [key, value]).collect();
        let together = (0..words.len()).map(|index| words[index * 7919 % words.len()]).collect::<Vec<_>>();
        let lines = words.iter().map(|word| word.to_string()).chain(together.chunks(8).map(<[_]>::concat));
        let text: String = lines.map(|line| line + "\n").collect();
        let hash = |converter: Converter| {
            let mut text: Vec<_> = text.chars().collect();
            converter.convert(&mut text);
            sha256(String::from_iter(text))
        };
        assert_eq!(hash(Converter::s2tw()), "8e0af6506cd138e8f9538f79391e119746e7a6484999869981f7d6fcc0a58325");
        assert_eq!(hash(Converter::tw2s()), "4ea9540508e6faf0f6a459db75b48be6b54f3b0a34dc3359e3f05e5bfb3c1465");
    }
}
