//! Whether a lexicon's first line names its columns.

/// Names for the second column that nobody wants a voice to say in place of a word.
const READING: &str = "reading pronunciation pronounce pronounced pron pinyin phoneme phonetic phones zhuyin bopomofo \
    romanization romanisation respelling spoken replacement substitute substitution transcription syllable ipa \
    讀音 读音 拼音 注音 發音 发音 唸法 念法 讀法 读法 讀作 读作 唸作 念作 唸成 念成 讀成 读成 音標 音标 標音 标音 字音 音節 音节";

/// Names for the second column that could also be how a word is said.
const RESULT: &str = "say said speak read sound speech as to value target output result new after replace replaced \
    alias alternative normalized normalised correct correction override text tts right \
    音 替換 替换 取代 替代 改 說法 说法 口語 口语 朗讀 朗读 唸 念 讀 读 語音 语音 目標 目标 輸出 输出 別名 别名 對應 对应 轉換 转换 正確 正确 值";

/// Names for the first column.
const WRITTEN: &str = "word term text written writing phrase entry key original source from input old before find \
    search match pattern grapheme spelling orthography surface token lexeme headword lemma hanzi chinese character \
    char name item vocab vocabulary expression string traditional zh raw left \
    詞 词 字 原 文本 中文 寫 写 名 術語 术语 用語 用语 片語 短语 來源 来源 輸入 输入 項目 项目 條目 条目 書面 书面";

#[derive(Debug, PartialEq, Eq)]
pub enum Header {
    /// Both cells are names of columns.
    Certain,
    /// Only the second is, as in `品牌 = 唸法`.
    Likely,
}

/// `None` for an entry.
pub fn recognise(first: &str, second: &str) -> Option<Header> {
    // Word = 字 and Text = 文字 translate a word, and a header keeps to one language.
    let one_language = first.is_ascii() == second.is_ascii();
    if names(first, WRITTEN) && (names(second, READING) || one_language && names(second, RESULT))
        || one_language && names(first, READING) && names(second, WRITTEN)
    {
        Some(Header::Certain)
    } else {
        (names(second, READING) && (one_language || second.is_ascii())).then_some(Header::Likely)
    }
}

/// Whether the cell holds one of the names: an English one as a word of its own, in the singular or the plural.
fn names(cell: &str, list: &str) -> bool {
    let cell = cell.to_lowercase();
    let words = || cell.split(|c: char| !c.is_alphanumeric());
    list.split(' ').any(|name| match name.is_ascii() {
        true => words().any(|word| word == name || word.strip_suffix('s') == Some(name)),
        false => cell.contains(name),
    })
}
