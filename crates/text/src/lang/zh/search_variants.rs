//! The characters that an audit page's search takes for one another.
//!
//! Scoring folds script by phrase. A query is any part of a phrase, so here each character stands alone. The table
//! is the same for every page, because a query may use a form that no row has.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::script::Script;

/// The unified ideographs. The page itself turns the compatibility forms into these.
const HAN: [RangeInclusive<char>; 3] = ['\u{3400}'..='\u{4DBF}', '\u{4E00}'..='\u{9FFF}', '\u{20000}'..='\u{323AF}'];

/// Variants that OpenCC's Taiwan tables join only within a phrase, or not at all.
const OTHER_VARIANTS: &str = "瞭了 藉借 覆复 鍊链 甚什 帳賬 畫劃 牠它 妳你 讎仇 彷仿 俱具 伕夫 牴抵 沈沉 濬浚 谿溪 繐穗 揹背 \
    衹祇只 醯酰 衛衞 粧妝 搾榨 污汚 敘敍 枱台 糭粽 清淸 青靑 鄰隣 鋪舖 碗盌";

/// For each character that has variants, the one that stands for them all, unless it is that one.
pub fn table() -> BTreeMap<char, char> {
    let (script, mut table) = (Script::shared(), BTreeMap::new());
    // A space keeps neighbours from being read as a phrase.
    let text: String = HAN.into_iter().flatten().flat_map(|c| [c, ' ']).collect();
    for converted in [script.fold(&text), script.simplified(&text)] {
        text.chars().zip(converted.chars()).for_each(|(a, b)| link(&mut table, a, b));
    }
    for group in OTHER_VARIANTS.split_whitespace() {
        group.chars().zip(group.chars().skip(1)).for_each(|(a, b)| link(&mut table, a, b));
    }
    table.keys().map(|&c| (c, representative(&table, c))).collect()
}

fn link(table: &mut BTreeMap<char, char>, a: char, b: char) {
    if a == b {
        return;
    }
    let (a, b) = (representative(table, a), representative(table, b));
    if a != b {
        table.insert(a, b);
    }
}

fn representative(table: &BTreeMap<char, char>, c: char) -> char {
    std::iter::successors(Some(c), |c| table.get(c).copied()).last().unwrap_or(c)
}
