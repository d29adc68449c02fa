//! The readings of names. The dictionaries lack many, and a part of one often looks like another word.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::sentence::Sentence;
use super::syllable::Syllable;

/// Characters that spell foreign names by their sound, in Simplified script.
const FOREIGN: &str = "\
    阿埃艾安奥巴拜班邦贝比彼毕宾波伯博勃布查察达戴丹德登迪狄蒂丁杜顿敦厄恩尔儿菲费芬佛夫弗福伏盖甘干冈戈哥格葛根古圭哈罕汉豪赫\
    亨忽胡霍基吉伽贾杰捷喀卡凯坎柯科克肯库奎拉剌莱赖兰朗劳勒雷黎里利莉列林琳隆卢鲁伦罗洛马玛迈麦曼梅蒙孟米摩莫墨默姆穆木纳娜奈\
    尼涅纽努诺欧帕潘庞培佩彭皮珀普奇齐契恰乔琼丘撒萨塞赛桑瑟森沙莎舍施什史舒斯苏索塔泰坦汤特帖廷图托脱瓦旺威韦维温翁沃乌兀伍西\
    希锡夏肖谢辛休雅亚扬耶叶伊尤泽扎札詹兹佐";

/// So many of them in a row are a name.
const SHORTEST: usize = 3;

/// The polyphones among them that have one reading in such a name.
const SOUNDS: &str = "\
    巴ba1 拜bai4 伯bo2 查cha2 儿er2 佛fo2 夫fu1 盖gai4 干gan1 哈ha1 贾jia3 喀ka1 勒le4 隆long2 娜na4 奇qi2 契qi4 \
    撒sa1 塞sai4 莎sha1 舍she4 什shi2 汤tang1 乌wu1 肖xiao4 耶ye1 扎zha1";

/// For each name, its listed characters' places and readings.
type Listed = HashMap<Vec<char>, Vec<(usize, Syllable)>>;

static LISTED: LazyLock<Listed> = LazyLock::new(|| {
    let mut listed = Listed::new();
    for (character, reading, name) in rows() {
        let places = name.chars().enumerate().filter(|(_, c)| character.starts_with(*c));
        let readings = places.filter_map(|(place, _)| Some((place, Syllable::parse(reading)?)));
        listed.entry(name.chars().collect()).or_default().extend(readings);
    }
    listed
});

/// Each name in `names.txt`, after its line's character and reading.
fn rows() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    include_str!("names.txt").lines().filter(|line| !line.starts_with('#')).flat_map(|line| {
        let mut cells = line.split_whitespace();
        let (character, reading) = (cells.next().unwrap_or_default(), cells.next().unwrap_or_default());
        cells.map(move |name| (character, reading, name))
    })
}

/// The places of the polyphones that are in names, with their mainland readings. A later one overrules an earlier.
pub fn readings(sentence: &Sentence) -> Vec<(usize, Syllable)> {
    let mut found: Vec<_> = (0..sentence.plain.len()).filter_map(|at| Some((at, foreign(sentence, at)?))).collect();
    for (span, readings) in sentence.find(&LISTED) {
        found.extend(readings.iter().map(|(place, syllable)| (span.start + place, syllable.clone())));
    }
    found
}

fn foreign(sentence: &Sentence, at: usize) -> Option<Syllable> {
    let sound = SOUNDS.split(' ').find_map(|row| row.strip_prefix(sentence.plain[at]))?;
    let count = |step: isize| (1..).take_while(|far| FOREIGN.contains(sentence.near(at, far * step))).count();
    let (run, piece) = (at - count(-1)..at + 1 + count(1), sentence.piece(at));
    // A dictionary word gives way only if it lies inside the name, and has no reading of its own in Taiwan.
    let is_inside = run.start <= piece.span.start && piece.span.end <= run.end;
    let gives_way = piece.entry.as_ref().is_none_or(|entry| is_inside && entry.taiwan.is_none());
    // Simplified script writes 幹 as 干 too.
    Syllable::parse(sound).filter(|_| run.len() >= SHORTEST && gives_way && sentence.written[at] != '幹')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_can_be_found_and_holds_its_character() {
        for (character, reading, name) in rows() {
            assert!(Syllable::parse(reading).is_some_and(|syllable| syllable.exists()), "{name}");
            assert!(name.contains(character) && (2..=4).contains(&name.chars().count()), "{name}");
        }
        assert!(LISTED.len() > 100);
    }
}
