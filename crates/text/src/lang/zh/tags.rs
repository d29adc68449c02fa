//! The marks that recognisers and transcribers put among the words, such as `<unk>` and `[noise]`.
//!
//! They are not speech. `standard@2` and `standard@3` are released and rely on this, so what counts as one is fixed.

use std::ops::Range;
use std::sync::LazyLock;

use mishear_base::pattern;
use regex::Regex;

/// What these mean in brackets, in any case.
const NAMES: &str = "\
    unk unknown oov noise noises sil silence music laugh laughs laughter laughing applause cough coughs coughing breath sigh \
    sighs inaudible unintelligible crosstalk overlap spk spn nsn nps fil sonant s pad eos sos bos eps blank";

/// Those that `standard@3` adds.
const MORE_NAMES: &str = "beep beeps ens ppb ppc ppl ppo lipsmack sneeze hesitation silent unclear chuckles giggles";

/// The same in Chinese. In a clean text these are words, so they count in a transcript only.
const CHINESE: &str =
    "音[樂乐]聲?|背景音[樂乐]|笑[聲声]?|掌[聲声]|鼓掌|噪[音声]|[雜杂]音|[靜静]音|咳嗽[聲声]?|[聽听]不清楚?";

/// The bytes of each tag in a clean text, where only a well-known one is no word: `按[Enter]` is speech.
pub fn in_text(text: &str) -> Vec<Range<usize>> {
    bracketed(text).filter(|span| is_known(&text[span.clone()])).collect()
}

/// As [`in_text`], with any other that is written as transcribers write theirs: `[beep]`, `<v-noise>`, `<NON>`, `[笑]`.
pub fn all_in_text(text: &str) -> Vec<Range<usize>> {
    let is_tag = |span: &Range<usize>| {
        let (tag, before, after) = (&text[span.clone()], text[..span.start].trim_end(), text[span.end..].trim_start());
        let is_key = ["按", "按下", "點選", "点选", "輸入", "输入", "+"].iter().any(|verb| before.ends_with(verb))
            || ["鍵", "键", "按鈕", "按钮", "+"].iter().any(|noun| after.starts_with(noun));
        // A text that is one word in brackets is that word, unless the word says otherwise.
        let is_word =
            || before.is_empty() && after.is_empty() && tag.is_ascii() && !tag.split(['-', '_', ' ']).any(is_listed);
        is_known(tag) || !is_key && has_a_tags_form(tag) && !is_word()
    };
    bracketed(text).filter(is_tag).collect()
}

/// A clean text with a space in place of each of [its tags](all_in_text).
pub fn removed(text: &str) -> String {
    let mut text = text.to_owned();
    all_in_text(&text).into_iter().rev().for_each(|tag| text.replace_range(tag, " "));
    text
}

fn is_listed(name: &str) -> bool {
    is_known(name) || MORE_NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(name_of(name)))
}

/// A title, a name or an abbreviation in brackets is speech: `<Yesterday>`, `[PDF]`, 古典(音樂).
fn has_a_tags_form(tag: &str) -> bool {
    let (name, is_aside) = (name_of(tag), tag.starts_with(['(', '（', '【']));
    let has = |case: fn(&u8) -> bool| name.as_bytes().iter().any(case);
    if !name.is_ascii() {
        return !is_aside || !name.contains(['音', '噪']);
    }
    let is_upper = !has(u8::is_ascii_lowercase) && (tag.starts_with('<') || name.contains('_'));
    // In a<b or c>d the brackets are signs.
    let is_short = name.split(' ').count() <= 2 && name.split(' ').all(|word| word.len() > 1);
    is_listed(name) || !is_aside && is_short && (is_upper || !has(u8::is_ascii_uppercase))
}

/// The bytes of each tag in a transcript: also any other in a tag's form that the clean text does not have.
pub fn in_transcript(transcript: &str, text: &str) -> Vec<Range<usize>> {
    let is_tag = |tag: &str| {
        let name = name_of(tag);
        let is_aside = tag.starts_with(['(', '（']) && name.is_ascii();
        is_known(tag) || !is_aside && !text.contains(if name.is_ascii() { name } else { tag })
    };
    bracketed(transcript).filter(|span| is_tag(&transcript[span.clone()])).collect()
}

fn bracketed(text: &str) -> impl Iterator<Item = Range<usize>> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let name = format!(" ?(?:/?[A-Za-z][A-Za-z0-9_ :.-]{{0,30}}/?|{CHINESE}) ?");
        pattern(&format!(r"<\|[^|<>]{{1,40}}\|>|<{name}>|[\[【]{name}[\]】]|\{{{name}\}}|[(（]{name}[)）]"))
    });
    let form = text.contains(['<', '[', '【', '{', '(', '（']).then(|| &*FORM);
    form.into_iter().flat_map(move |form| form.find_iter(text).map(|found| found.range()))
}

fn name_of(tag: &str) -> &str {
    tag.trim_matches(|c: char| !c.is_alphanumeric())
}

fn is_known(tag: &str) -> bool {
    let name = name_of(tag).to_lowercase();
    // 尺寸(S) is a size.
    let is_letter = name.len() == 1 && !tag.starts_with('<');
    tag.starts_with("<|")
        || !is_letter && NAMES.split(' ').any(|known| known == name)
        || ["blank_audio", "spoken_noise", "vocalized-noise", "no_speech", "no speech"].contains(&&*name)
}
