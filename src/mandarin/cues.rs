//! The table of what decides each everyday polyphone, in `cues.txt`.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::context::Place;
use super::syllable::Syllable;

const CLASSES: [(&str, &str); 4] = [
    ("{person}", "我你妳您他她它咱谁们"),
    ("{number}", "一二两三四五六七八九十百千万几"),
    ("{degree}", "很太好真最更超蛮挺够么常点"),
    ("{verb}", "说做跑走吃喝睡写唱玩看听想学穿过长来去起买卖拿打开洗煮讲笑哭忙累热冷痛弄搞变飞跳画考教住坐站"),
];

/// A cue sees this many characters on either side.
const REACH: usize = 12;

struct Rule {
    reading: &'static str,
    cues: Vec<&'static str>,
    /// Compiled when its character is first met.
    pattern: OnceLock<Option<Regex>>,
}

impl Rule {
    fn pattern(&self) -> Option<&Regex> {
        let compile = || {
            let cues: Vec<_> = self.cues.iter().copied().filter(|cue| cue.contains('_')).collect();
            let source = CLASSES.iter().fold(cues.join("|"), |source, (name, class)| source.replace(name, class));
            Regex::new(&source).ok().filter(|_| !cues.is_empty())
        };
        self.pattern.get_or_init(compile).as_ref()
    }
}

/// By a character, or by a word with all but one character in brackets.
static RULES: LazyLock<HashMap<&str, Vec<Rule>>> = LazyLock::new(|| {
    let mut rules: HashMap<_, Vec<_>> = HashMap::new();
    for line in include_str!("cues.txt").lines().filter(|line| !line.starts_with('#')) {
        let [keys, reading, cues @ ..] = &line.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        for key in keys.split(',') {
            rules.entry(key).or_default().push(Rule { reading, cues: cues.into(), pattern: OnceLock::new() });
        }
    }
    rules
});

/// The reading that the neighbours call for. `word` is the dictionary word that holds the character, or the character alone.
pub fn by_neighbours(place: &Place, word: std::ops::Range<usize>) -> Option<Syllable> {
    let Place { clause, at, .. } = *place;
    let bracketed =
        |chars: &[char]| if chars.is_empty() { String::new() } else { format!("({})", String::from_iter(chars)) };
    let key = format!("{}{}{}", bracketed(&clause[word.start..at]), clause[at], bracketed(&clause[at + 1..word.end]));
    let rules = RULES.get(&*key)?;
    let (before, after) = (&clause[at.saturating_sub(REACH)..at], clause[at + 1..].iter().take(REACH));
    let around: String = before.iter().chain(&['_']).chain(after).collect();
    let fits = |rule: &&Rule| rule.pattern().is_some_and(|pattern| pattern.is_match(&around));
    Syllable::parse(rules.iter().find(fits)?.reading)
}

/// The reading of a character that is so frequent that it often forms a listed phrase by chance.
pub fn usual(place: &Place) -> Option<Syllable> {
    named(place, "usual")
}

/// The reading of a character by its part of speech.
pub fn by_grammar(place: &Place) -> Option<Syllable> {
    named(place, "verb").filter(|_| place.is_verb()).or_else(|| named(place, "else"))
}

fn named(place: &Place, cue: &str) -> Option<Syllable> {
    let rules = RULES.get(&*place.clause[place.at].to_string())?;
    Syllable::parse(rules.iter().find(|rule| rule.cues.contains(&cue))?.reading)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_a_syllable_and_cues_that_compile() {
        for (key, rule) in RULES.iter().flat_map(|(key, rules)| rules.iter().map(move |rule| (key, rule))) {
            let (patterns, names): (Vec<&str>, Vec<&str>) = rule.cues.iter().partition(|cue| cue.contains('_'));
            assert!(Syllable::parse(rule.reading).is_some_and(|syllable| syllable.exists()), "{key}");
            assert!(
                !rule.cues.is_empty() && names.iter().all(|name| ["usual", "verb", "else"].contains(name)),
                "{key}"
            );
            assert_eq!(rule.pattern().is_some(), !patterns.is_empty(), "{key}");
        }
    }
}
