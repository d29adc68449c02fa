//! The marks that recognisers and transcribers put among the words, such as `<unk>` and `[noise]`.
//!
//! They are not speech. `standard@2` is released and relies on this, so what counts as one is fixed.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// What these mean in brackets, in any case.
const NAMES: &str = "\
    unk unknown oov noise noises sil silence music laugh laughs laughter laughing applause cough coughs coughing breath sigh \
    sighs inaudible unintelligible crosstalk overlap spk spn nsn nps fil sonant s pad eos sos bos eps blank";

/// The same in Chinese. In a clean text these are words, so they count in a transcript only.
const CHINESE: &str =
    "音[樂乐]聲?|背景音[樂乐]|笑[聲声]?|掌[聲声]|鼓掌|噪[音声]|[雜杂]音|[靜静]音|咳嗽[聲声]?|[聽听]不清楚?";

/// The bytes of each tag in a clean text, where only a well-known one is no word: `按[Enter]` is speech.
pub fn in_text(text: &str) -> Vec<Range<usize>> {
    bracketed(text).filter(|span| is_known(&text[span.clone()])).collect()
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
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let name = format!(" ?(?:/?[A-Za-z][A-Za-z0-9_ :.-]{{0,30}}/?|{CHINESE}) ?");
        Regex::new(&format!(r"<\|[^|<>]{{1,40}}\|>|<{name}>|[\[【]{name}[\]】]|\{{{name}\}}|[(（]{name}[)）]")).ok()
    });
    let form = text.contains(['<', '[', '【', '{', '(', '（']).then(|| FORM.as_ref()).flatten();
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
