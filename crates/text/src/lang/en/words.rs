//! What can be told of a word from its spelling.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

/// Articles, prepositions, conjunctions, pronouns and auxiliary verbs.
const FUNCTION_WORDS: &str = "a an the this that these those some any each every no not n't 's 're 'll 'd 've 'm \
    of to in on at for from by with as into onto about over under up down out off through between after before \
    and or but so if than then because while nor there here \
    i me my you your he him his she her it its we us our they them their who whom whose what which when where why how \
    am is are was were be been being do does did have has had will would shall should can could may might must";

/// Each group has forms of one word that no ending makes.
const IRREGULAR: &str = "be am is are was were been being,have has had,do does did done,go goes went gone,\
    man men,woman women,child children,foot feet,tooth teeth,person people,this these,that those,\
    say said,make made,take took taken,come came,get got,give gave given,know knew known,see saw seen,find found,\
    tell told,think thought,send sent,build built,run ran,win won,begin began begun,become became,hold held,\
    write wrote written,lead led,leave left,lose lost,meet met,pay paid,buy bought,bring brought,speak spoke spoken";

/// `word` is in lower case.
pub fn is_function_word(word: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FUNCTION_WORDS.split(' ').collect());
    ALL.contains(word)
}

/// The word itself, and each that it could be made from with an ending.
fn stems(word: &str) -> impl Iterator<Item = String> {
    const ENDINGS: [(&str, &str); 10] = [
        ("", ""),
        ("s", ""),
        ("'s", ""),
        ("es", ""),
        ("ies", "y"),
        ("ed", ""),
        ("ed", "e"),
        ("ied", "y"),
        ("ing", ""),
        ("ing", "e"),
    ];
    let stems =
        ENDINGS.iter().filter_map(|(ending, last)| Some((word.strip_suffix(ending)?.to_owned() + last, ending)));
    let undoubled = |(stem, ending): (String, &&str)| {
        let is_doubled = ending.len() > 1 && matches!(stem.as_bytes(), [.., a, b] if a == b && a.is_ascii());
        [is_doubled.then(|| stem[..stem.len() - 1].to_owned()), Some(stem)]
    };
    stems.flat_map(undoubled).flatten().filter(|stem| stem.len() > 2 && !is_function_word(stem))
}

/// Whether two words in lower case are forms of one, as flight and flights are.
pub fn are_inflections(a: &str, b: &str) -> bool {
    let has_both = |forms: &str| [a, b].iter().all(|word| forms.split(' ').any(|form| form == *word));
    a.get(..2) == b.get(..2) && stems(a).any(|stem| stems(b).any(|other| other == stem))
        || IRREGULAR.contains(a) && IRREGULAR.split(',').any(has_both)
}

/// Decomposed, with letters such as ø and ß as English writes them. The accents are left as characters of their own.
pub(super) fn plain_letters(text: &str) -> impl Iterator<Item = char> {
    text.nfkd().flat_map(|c| {
        let letters = match c.to_lowercase().next() {
            Some('œ') => "oe",
            Some('æ') => "ae",
            Some('ø') => "o",
            Some('ß') => "ss",
            Some('đ' | 'ð') => "d",
            Some('þ') => "th",
            Some('ł') => "l",
            _ => "",
        };
        letters.chars().chain(letters.is_empty().then_some(c))
    })
}
