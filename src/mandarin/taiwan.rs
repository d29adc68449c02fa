//! From a mainland reading to Taiwan's.
//!
//! Most differences belong to a character, not to a word: 期 is qí wherever the mainland has qī.
//! So the dictionary's note on a character is applied to every word that holds it.

use super::{Syllable, dictionary};

/// What the dictionary does not note, or notes for one sense only: a character, its mainland
/// reading, and Taiwan's.
const CHARACTERS: &str = "\
    血xue4>xie3 攜xie2>xi1 帆fan1>fan2 蹟ji4>ji1 圳zhen4>zun4 薄bao2>bo2 熟shu2>shou2 脊ji2>ji3 蚵he2>e2 崁kan4>kan3 \
    劊gui4>kuai4 穹qiong2>qiong1 蟄zhe2>zhi2 菽shu1>shu2 蹼pu3>pu2 砝fa2>fa3";

/// Words that differ as a whole.
const WORDS: [(&str, &str); 12] = [
    ("說服", "shui4 fu2"),
    ("暴露", "pu4 lu4"),
    ("角色", "jiao3 se4"),
    ("主角", "zhu3 jiao3"),
    ("配角", "pei4 jiao3"),
    ("女主角", "nv3 zhu3 jiao3"),
    ("男主角", "nan2 zhu3 jiao3"),
    ("供給", "gong1 ji3"),
    ("勝任", "sheng1 ren4"),
    ("從容", "cong1 rong2"),
    ("縱貫", "zong1 guan4"),
    ("傍晚", "bang1 wan3"),
];

/// The endings and particles that keep the neutral tone. Taiwan gives most other syllables their full tone.
const NEUTRAL: &str = "子頭們麼的得地了著個巴吧呢嗎啊呀啦嘛喲哩兒";

/// These keep it when they are doubled: 媽媽, but not 剛剛.
const DOUBLED: &str = "爸媽哥姐姊弟妹爺奶叔舅姑婆公伯嬸太寶娃謝";

/// Taiwan's reading of a dictionary word.
pub fn word(entry: &dictionary::Entry) -> Vec<Syllable> {
    let chars = &entry.traditional;
    let listed = WORDS.iter().find(|(word, _)| word.chars().eq(chars.iter().copied()));
    if let Some((_, pinyin)) = listed {
        return pinyin.split(' ').filter_map(Syllable::parse).collect();
    }
    let each = |(index, syllable): (usize, &Syllable)| {
        let (c, repeats) = (chars[index], index > 0 && chars[index - 1] == chars[index]);
        let stays = syllable.tone != 5 || repeats && DOUBLED.contains(c) || NEUTRAL.contains(c);
        character(c, if stays { syllable.clone() } else { full_tone(c, syllable) })
    };
    entry.taiwan.clone().unwrap_or_else(|| entry.syllables.iter().enumerate().map(each).collect())
}

/// Taiwan's reading of a character that the mainland reads as `syllable`.
pub fn character(c: char, syllable: Syllable) -> Syllable {
    let listed = || {
        let start = format!("{c}{syllable}>");
        Syllable::parse(CHARACTERS.split(' ').find_map(|row| row.strip_prefix(&start))?)
    };
    let noted = || {
        let entries = own_entries(c).into_iter();
        entries.filter(|entry| !entry.is_name && entry.syllables[0] == syllable).find_map(|entry| entry.taiwan)?.pop()
    };
    listed().or_else(noted).unwrap_or(syllable)
}

fn own_entries(c: char) -> Vec<dictionary::Entry> {
    let entries = dictionary::entries(&c.to_string(), "");
    if entries.is_empty() { dictionary::entries(&c.to_string(), &c.to_string()) } else { entries }
}

fn full_tone(c: char, neutral: &Syllable) -> Syllable {
    let fits = |syllable: &Syllable| syllable.letters == neutral.letters && syllable.tone != 5;
    let own = own_entries(c).into_iter().flat_map(|entry| entry.syllables);
    dictionary::character(c, c, true).into_iter().chain(own).find(fits).unwrap_or_else(|| neutral.clone())
}
