//! Abbreviations and Roman numerals, as the words that a reader says.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::{Captures, Regex};

use super::numbers::{cardinal, ordinal};

/// These need no full stop.
const PLAIN: &str = "mr:mister,mrs:missus,ms:miz,jr:junior,sr:senior,vs:versus,etc:et cetera,mt:mount,ltd:limited,\
    blvd:boulevard,dept:department,approx:approximately,st:saint,dr:doctor";
/// Without one, these may be words.
const WITH_A_STOP: &str = "prof:professor,gen:general,sen:senator,rep:representative,rev:reverend,gov:governor,\
    capt:captain,lt:lieutenant,col:colonel,sgt:sergeant,pres:president,hon:honorable,ft:fort,ave:avenue,rd:road,\
    inc:incorporated,corp:corporation,co:company,bros:brothers,no:number,vol:volume,fig:figure,v:versus";

/// A Roman numeral after one of these is a count, and after any other name an ordinal.
const COUNTED: &str =
    "War Bowl Part Chapter Act Volume Book Phase Stage Type Class Title Article Section Division Vatican";

fn full_form(list: &'static str, short: &str) -> Option<&'static str> {
    list.split(',')
        .find_map(|entry| entry.split_once(':').filter(|(own, _)| own.eq_ignore_ascii_case(short)))
        .map(|entry| entry.1)
}

/// Whether a full stop after this text may not end a sentence.
pub fn ends_in_one(text: &str) -> bool {
    let word = text.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    word.len() == 1 && !word.starts_with(|c: char| c.is_ascii_digit())
        || [PLAIN, WITH_A_STOP].iter().any(|list| full_form(list, word).is_some())
}

pub fn expand(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b([A-Za-z]{1,6})\b(\.?)"));
    let expanded = WORD.replace_all(text, |found: &Captures| {
        let (short, has_stop, whole) = (&found[1], !found[2].is_empty(), found.get_match());
        let (before, after) = (text[..whole.start()].trim_end(), text[whole.end()..].trim_start());
        let (is_capitalised, goes_on) =
            (short.starts_with(char::is_uppercase), after.starts_with(char::is_alphanumeric));
        let last = before.rsplit_once(' ').map_or("", |(_, last)| last);
        let follows_a_name =
            last.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit()) && last.ends_with(char::is_alphanumeric);
        let is_a_road = !goes_on || follows_a_name && !after.starts_with(char::is_uppercase);
        let full = match short.to_ascii_lowercase().as_str() {
            // MS and DR are initials, and 5 ms is an amount.
            _ if short.len() > 1 && !has_stop && !short.contains(char::is_lowercase) => None,
            _ if before.ends_with(['\'', '.']) && before.len() == whole.start() => None,
            "ms" | "ft" if before.ends_with(|c: char| c.is_ascii_digit()) => None,
            "st" if is_a_road => Some("street"),
            "dr" if is_a_road && follows_a_name => Some("drive"),
            "no" | "vol" | "fig" if !after.starts_with(|c: char| c.is_ascii_digit()) => None,
            "v" if is_capitalised || !follows_a_name => None,
            own @ ("v" | "no" | "vol" | "fig") => full_form(WITH_A_STOP, own).filter(|_| has_stop),
            own => full_form(PLAIN, own).or(full_form(WITH_A_STOP, own).filter(|_| has_stop && is_capitalised)),
        };
        full.map_or(whole.as_str().into(), |full| format!("{full} "))
    });
    expanded.into_owned()
}

/// An ordinal is a guess: not every name is a king's.
pub fn roman_numerals(text: &str, guessed: &mut Vec<String>) -> String {
    static NUMERAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b([A-Z][a-z]+) ((?:XL|L?X{0,3})(?:IX|IV|V?I{0,3}))\b"));
    let said = NUMERAL.replace_all(text, |found: &Captures| {
        let values = Vec::from_iter(found[2].chars().filter_map(|c| "IVXL".find(c)).map(|at| [1, 5, 10, 50][at]));
        let signed = |at: usize| if values.get(at + 1) > Some(&values[at]) { -values[at] } else { values[at] };
        let name = cardinal((0..values.len()).map(signed).sum::<i64>().unsigned_abs());
        match values.len() {
            1.. if COUNTED.split(' ').any(|word| word == &found[1]) => format!("{} {name}", &found[1]),
            2.. if !found[2].contains('L') => {
                guessed.push(found[0].into());
                format!("{} the {}", &found[1], ordinal(&name))
            }
            _ => found[0].into(),
        }
    });
    said.into_owned()
}
