//! Single characters: their widths, scripts and variants, and those that are not speech.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::pattern::{Pattern, comparable};
use super::piece::Piece;
use super::version::Version;
use crate::lang::zh::expressions::marks;
use crate::lang::zh::notation;
use crate::lang::zh::numbers::cardinal;
use crate::score::unit::{Unit, by_cluster, is_content, is_invisible, is_plain_han};
use crate::unicode::is_han;

/// Variants that OpenCC leaves apart, as it folds them. Each is followed by the character that it stands for.
const VARIANTS: &str = "妳你 牠它 祂他 账帐 姊姐 菸烟 唸念 痠酸 暱昵 蒐搜 衹只 祇只 喫吃 砲炮 礮炮 沍冱 俢修 眞真 敎教 靑青 淸清 \
    硏研 槪概 卽即 旣既 値值 衞卫 鈎钩 麪面 綫线 舖铺 艶艳 粧妆 祕秘 鎗枪 牀床 峯峰 羣群 溼湿 汙污 濶阔 啓启 隣邻 毎每 歩步 \
    幷并 搾榨 盌碗 妬妒 〇零";

/// Characters that stand for another in these words only.
const VARIANTS_IN_WORDS: [(char, char, &str); 13] = [
    ('甚', '什', "甚么"),
    ('份', '分', "部份 身份 成份 水份 养份 过份 充份 本份 缘份 份量 份子"),
    ('画', '划', "计画 规画 企画 策画"),
    ('覆', '复', "回覆 答覆 反覆 重覆 覆议 覆核"),
    ('像', '象', "想像"),
    ('俱', '具', "家俱"),
    ('它', '他', "其它"),
    ('惟', '唯', "惟一 惟有 惟独"),
    ('沈', '沉', "沈默 沈重 沈没 沈淀 沈迷 沈睡 沈思 沈浸 沈闷 下沈 深沈 低沈"),
    ('藉', '借', "藉口 藉由 藉着 藉此 凭藉"),
    ('夥', '伙', "夥伴 合夥 同夥 大夥"),
    ('钟', '锺', "钟情 钟爱"),
    ('么', '一', "么零 零么 么么"),
];

/// The text in one width, without its tags, and without spaces except between ASCII characters.
pub fn prepare(text: &str, tags: &[Range<usize>], version: Version) -> Vec<Unit> {
    let is_third = version == Version::Three;
    let mut units = by_cluster(text, |cluster, out| match cluster.chars().next().unwrap_or_default() {
        c if let Some(value) = notation::list_number(c) => out.extend(cardinal(value).chars().chain(['、'])),
        // Narrowed, these would pass for a thousands separator and for plain digits.
        '，' => out.push(if is_third { '，' } else { '、' }),
        c if notation::raised_digit(c).or(notation::roman_numeral(c)).is_some()
            || matches!(c, '¼'..='¾' | '⅐'..='⅞') =>
        {
            out.push(c)
        }
        c if is_third && let Some(plain) = marks::plain(c) => out.push(plain),
        '−' | '–' | '‐' | '‑' => out.push('-'),
        '〜' | '—' | '─' => out.push('~'),
        c if c.is_whitespace() || c == '▁' => out.push(' '),
        '™' | '℠' => {}
        _ if is_third && let Some(letters) = marks::without_accents(cluster) => out.extend(letters),
        _ => out.extend(cluster.nfkc().filter(|&c| !is_invisible(c))),
    });
    if is_third {
        let mut chars = Unit::chars(&units);
        marks::settle(&mut chars);
        units.iter_mut().zip(chars).for_each(|(unit, c)| unit.c = c);
    }
    for at in 0..units.len() {
        if units[at].c == '、' && notation::parts_thousands(|at| units.get(at).map(|unit| unit.c), at) {
            units[at].c = ',';
        }
    }
    for tag in tags {
        let first = units.partition_point(|unit| unit.source.start < tag.start);
        units[first..].iter_mut().take_while(|unit| unit.source.start < tag.end).for_each(|unit| unit.c = ' ');
    }
    if units.iter().any(|unit| unit.c == ' ') {
        units.dedup_by(|next, last| next.c == ' ' && last.c == ' ');
        // Some tools put a space after every character.
        let all_spaced = units.windows(2).all(|pair| pair[0].c == ' ' || pair[1].c == ' ')
            && units.iter().filter(|unit| is_han(unit.c)).count() > 1;
        let is_ascii = |at: usize| !all_spaced && units.get(at).is_some_and(|unit| unit.c.is_ascii());
        let stays = |at: &usize| units[*at].c != ' ' || is_ascii(at.wrapping_sub(1)) && is_ascii(at + 1);
        units = (0..units.len()).filter(stays).map(|at| units[at].clone()).collect();
    }
    units
}

/// What a character outside any expression counts as, if it is speech.
///
/// It may be as it folds in its phrase or as it folds `alone`, since a misheard neighbour breaks the phrase.
pub fn piece(units: &[Unit], index: usize, alone: char) -> Option<Piece> {
    let Unit { c, source } = units[index].clone();
    let beside = |offset| units.get(index.wrapping_add_signed(offset)).map(|unit| unit.c);
    if c == '○' && [beside(-1), beside(1)].into_iter().flatten().any(|c| "○一二三四五六七八九".contains(c))
    {
        return Some(Piece::Fixed(Unit { c: '零', source }));
    } else if !is_speech(c) {
        return None;
    }
    let in_a_word = |words: &str| {
        let pairs = [[beside(-1), Some(c)], [Some(c), beside(1)]];
        words.split(' ').any(|word| pairs.iter().any(|pair| word.chars().map(Some).eq(*pair)))
    };
    let in_word = VARIANTS_IN_WORDS.iter().find(|(variant, _, words)| *variant == c && in_a_word(words));
    let usual = usual_form(c);
    let others = [(alone != c).then(|| usual_form(alone)), in_word.map(|(_, usual, _)| *usual)];
    Some(match others.map(|other| other.filter(|other| *other != usual)) {
        [None, None] => Piece::Fixed(Unit { c: usual, source }),
        others => {
            let ways = [usual].into_iter().chain(others.into_iter().flatten()).map(Pattern::text);
            Piece::choice(Pattern::Any(ways.collect()), &units[index..=index])
        }
    })
}

pub fn varies_by_word(c: char) -> bool {
    VARIANTS_IN_WORDS.iter().any(|(variant, ..)| *variant == c)
}

pub fn usual_form(c: char) -> char {
    static USUAL: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| {
        VARIANTS.split_whitespace().filter_map(|pair| pair.chars().next().zip(pair.chars().last())).collect()
    });
    comparable(*USUAL.get(&c).unwrap_or(&c))
}

/// No voice says an emoji, an arrow or a star. The signs that have names are expressions.
fn is_speech(c: char) -> bool {
    is_plain_han(c)
        || is_content(c)
            && c.general_category_group() != GeneralCategoryGroup::Symbol
            && c.general_category() != GeneralCategory::EnclosingMark
            && notation::raised_digit(c).is_none()
}
