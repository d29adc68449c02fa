//! The tones that 一 and 不 take from the syllable after them.
//!
//! Two third tones in a row are left as they are: see docs/pronunciation.md.

use super::sentence::Sentence;
use super::syllable::Syllable;

const DIGITS: &str = "零〇一二三四五六七八九十";

/// Words that end in 一 though it counts what follows, as in 這一次 and 同一天.
const COUNTING: &str = "这那哪每另同上下前后某任此有无又再就";

/// What 一 names the first of, whatever stands before it.
const RANKS: &str = "月 号 楼 年级 年班 年甲班 年乙班 垒 审 战 等 级 品 中 女中 军 哥 姐 世 季度 银";

/// Words that begin like a rank, but in which 一 counts.
const NOT_RANKS: &str = "世纪 世英名 号召 战成名 战而 审再 中一 级一级 品尝 军队 等就 等再 等到";

/// After these words, 一 is a name: 星期一, 圖一.
const LABELS: &str = "星期 礼拜 周 初 国 高 大 小 图 表 卷 其 附件 步骤";

pub fn apply(sentence: &Sentence, syllables: &mut [Option<Syllable>]) {
    for at in 0..syllables.len() {
        // A quotation mark makes no pause.
        let next = at + 1 + usize::from("「」《》".contains(sentence.near(at, 1)));
        let Some(next_tone) = syllables.get(next).and_then(|next| Some(next.as_ref()?.tone)) else { continue };
        let Some(syllable) = &mut syllables[at] else { continue };
        syllable.tone = match (sentence.plain[at], syllable.tone, next_tone) {
            ('不', 4, 4) => 2,
            ('一', 1, 4 | 5) if counts(sentence, at) => 2,
            ('一', 1, _) if counts(sentence, at) => 4,
            (_, tone, _) => tone,
        };
    }
}

/// Whether 一 says how many of what follows. Otherwise it keeps its own tone.
fn counts(sentence: &Sentence, at: usize) -> bool {
    !(ends_word(sentence, at) || is_digit(sentence, at) || is_ordinal(sentence, at))
}

/// As in 統一, also inside 統一發票.
fn ends_word(sentence: &Sentence, at: usize) -> bool {
    let piece = &sentence.piece(at).span;
    let is_last = piece.len() > 1 && piece.end == at + 1 && !COUNTING.contains(sentence.near(at, -1));
    // 一萬一千 holds 萬一 by chance.
    let is_last = is_last && !"百千".contains(sentence.near(at, 1));
    let is_before_particle = sentence.starts_piece(at + 1)
        && sentence.word(at + 1).span.len() == 1
        && "的是为和与及或至加减乘除".contains(sentence.near(at, 1));
    is_last || is_before_particle || "统唯惟单专".contains(sentence.near(at, -1)) && !sentence.starts_piece(at)
}

/// As in 十一, 一九八四, 三點一四 and 三分之一.
fn is_digit(sentence: &Sentence, at: usize) -> bool {
    let (c, digit) = (|offset| sentence.near(at, offset), |offset| DIGITS.contains(sentence.near(at, offset)));
    // The 一 of 星期三一起 belongs to the next word.
    let opens_adverb = sentence.piece(at).span.start == at && "起定直样般共切律向再旦致同".contains(c(1));
    let follows = match c(-1) {
        '点' => digit(-2) && c(-2) != c(0),
        '之' => digit(-2) || c(-2) == '分',
        '比' => digit(-2),
        // 唯一一次 is two words.
        _ => digit(-1) && !(c(-1) == '一' && ends_word(sentence, at - 1)),
    };
    let leads = digit(1) || "点比到至".contains(c(1)) && digit(2) && !(c(2) == '一' && "滴点起".contains(c(3)));
    follows && !opens_adverb || leads || c(1) == '等' && c(2) == '于'
}

/// As in 第一, 一年級, 五月一日 and 中山路一段.
fn is_ordinal(sentence: &Sentence, at: usize) -> bool {
    let before = sentence.text(at.saturating_sub(4)..at);
    let after = sentence.text(at + 1..sentence.plain.len().min(at + 4));
    let follows = |words: &str| words.split(' ').any(|word| before.ends_with(word));
    let leads = |words: &str| words.split(' ').any(|word| after.starts_with(word));
    let word = &sentence.word(at).span;
    let is_label = word.end == at + 1 && LABELS.split(' ').any(|label| label == sentence.text(word.start..at));
    let is_rank = leads(RANKS) && !leads(NOT_RANKS) && !follows("一生 等");
    let is_date = leads("日") && follows("月") || leads("世纪") && follows("元 前");
    let is_address = leads("段 巷 弄") && follows("路 街 大道 段 巷") && !leads("段时 段路 段距");
    follows("第") || is_label || is_rank || is_date || is_address || leads("路") && word.start < at
}
