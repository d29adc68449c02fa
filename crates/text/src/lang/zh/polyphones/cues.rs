//! The neighbours that point to one reading of an everyday polyphone, as listed in `cues.txt`.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use mishear_base::pattern;
use regex::Regex;

use crate::lang::zh::sentence::Sentence;
use crate::lang::zh::syllable::Syllable;
use crate::unicode::is_han;

const CLASSES: [(&str, &str); 4] = [
    ("{person}", "我你妳您他她它咱谁们"),
    ("{number}", "一二两三四五六七八九十百千万几"),
    ("{degree}", "很太好真最更超蛮挺够么常点"),
    ("{verb}", "说做跑走吃喝睡写唱玩看听想学穿过长来去起买卖拿打开洗煮讲笑哭忙累热冷痛弄搞变飞跳画考教住坐站"),
];

/// A cue sees this many characters on either side.
const REACH: usize = 20;

struct Rule {
    reading: &'static str,
    cues: Vec<&'static str>,
    /// Compiled when its character is first met.
    pattern: OnceLock<Regex>,
}

impl Rule {
    fn pattern(&self) -> &Regex {
        let compile = || {
            let fill = |source: String, &(name, class): &(&str, &str)| source.replace(name, class);
            pattern(&CLASSES.iter().fold(self.cues.join("|"), fill))
        };
        self.pattern.get_or_init(compile)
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

/// The reading that the neighbours call for, and which of the character's lines does. `subject` is the character as
/// the table names it.
pub fn reading(sentence: &Sentence, at: usize, subject: &str) -> Option<(Syllable, usize)> {
    let rules = RULES.get(subject)?;
    let before = sentence.plain[..at].iter().rev().take(REACH).take_while(|&&c| is_han(c)).count();
    let after = sentence.plain[at + 1..].iter().take(REACH).take_while(|&&c| is_han(c));
    let around: String = sentence.plain[at - before..at].iter().chain(&['_']).chain(after).collect();
    let line = rules.iter().position(|rule| rule.pattern().is_match(&around))?;
    Some((Syllable::parse(rules[line].reading)?, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_a_syllable_and_cues_that_compile() {
        for (key, rule) in RULES.iter().flat_map(|(key, rules)| rules.iter().map(move |rule| (key, rule))) {
            assert!(Syllable::parse(rule.reading).is_some_and(|syllable| syllable.exists()), "{key}");
            assert!(!rule.cues.is_empty() && rule.cues.iter().all(|cue| cue.contains('_')), "{key}");
            assert!(!rule.pattern().is_match(""), "{key}");
        }
    }
}
