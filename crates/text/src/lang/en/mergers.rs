//! Sounds that some speakers of English say as others.

use crate::lang::Merger;

const fn merger(name: &'static str, description: &'static str, commonness: f64) -> Merger {
    Merger { name, description, regions: &[], commonness }
}

pub(super) const ALL: [Merger; 5] = [
    merger("th-t", "th as t and d", 1.0),
    merger("th-f", "th as f and v", 0.3),
    merger("ng-n", "a weak -ing as -in", 1.0),
    merger("ih-ee", "ship as sheep", 0.7),
    merger("w-v", "w as v", 0.4),
];

/// The sounds of a word, as a speaker with these mergers says it.
pub fn apply(sounds: &str, names: &[String]) -> String {
    names.iter().fold(sounds.into(), |sounds: String, name| match name.as_str() {
        "th-t" => sounds.replace('θ', "t").replace('ð', "d"),
        // Those who say bruvver still say the.
        "th-f" => sounds
            .char_indices()
            .map(|(at, c)| {
                if c == 'θ' {
                    'f'
                } else if c == 'ð' && at > 0 {
                    'v'
                } else {
                    c
                }
            })
            .collect(),
        "ng-n" => sounds
            .strip_suffix("ɪŋ")
            .filter(|stem| !stem.ends_with(['ˈ', 'ˌ']))
            .map_or(sounds.clone(), |stem| format!("{stem}ɪn")),
        "ih-ee" => sounds.replace("ˈɪ", "ˈi").replace("ˌɪ", "ˌi"),
        "w-v" => sounds.replace('w', "v"),
        _ => sounds,
    })
}
