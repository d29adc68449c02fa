//! Characters that stand for others, and that NFKC leaves as they are.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Unicode's Equivalent_Unified_Ideograph for each of the CJK Radicals Supplement, from U+2E80. Text that is copied
/// from a PDF has these radicals in place of the characters.
const RADICALS: &str = "\
    ⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵⺚旡日月歺母民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂\
    肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟";

/// The character that is meant, where `c` only looks like it.
pub fn plain(c: char) -> Option<char> {
    Some(match c {
        '\u{2E80}'..='\u{2EF3}' => RADICALS.chars().nth(c as usize - 0x2E80)?,
        // NFKC gives an old form of this one.
        '⾭' => '青',
        '−' | '–' | '‐' | '‑' | '‒' | '⁃' | '˗' => '-',
        '〜' | '∼' | '∽' | '〰' | '⁓' | '˜' => '~',
        '’' | 'ʼ' | 'ʻ' | 'ʹ' | '´' => '\'',
        '‧' | '・' | '･' | '•' => '·',
        '∶' | '︰' | '꞉' => ':',
        '∕' | '⁄' => '/',
        _ => return None,
    })
}

/// A Latin letter with any accents taken off, or `None` if `cluster` starts with no such letter.
pub fn without_accents(cluster: &str) -> Option<impl Iterator<Item = char>> {
    let is_letter = cluster.nfkd().next().is_some_and(|base| base.is_ascii_alphabetic());
    is_letter.then(|| cluster.nfkd().filter(|&c| !is_combining_mark(c)))
}
