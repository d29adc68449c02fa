//! The mergers of Mandarin's regional accents.

use super::syllable::Syllable;
use crate::lang::Merger;

#[rustfmt::skip]
pub const ALL: [Merger; 5] = [
    Merger { name: "zh-z", description: "zh, ch and sh as z, c and s", regions: &["taiwan", "fujian", "sichuan"], commonness: 1.0 },
    Merger { name: "ng-n", description: "-ing and -eng as -in and -en", regions: &["taiwan", "fujian", "sichuan"], commonness: 1.0 },
    Merger { name: "n-l", description: "n- as l-", regions: &["sichuan"], commonness: 0.5 },
    Merger { name: "r-l", description: "r- as l-", regions: &["fujian"], commonness: 0.25 },
    Merger { name: "f-h", description: "f- as hu-", regions: &["fujian"], commonness: 0.1 },
];

/// Says the syllable as a speaker with these mergers does.
pub fn apply(syllable: &mut Syllable, mergers: &[String]) {
    for merger in mergers {
        let letters = syllable.letters.as_str();
        let merged = match (merger.as_str(), syllable.parts().0) {
            ("zh-z", "zh" | "ch" | "sh") => letters.replacen('h', "", 1),
            ("ng-n", _) if letters.ends_with("ing") || letters.ends_with("eng") => letters[..letters.len() - 1].into(),
            ("n-l", "n") | ("r-l", "r") if letters.len() > 1 => format!("l{}", &letters[1..]),
            ("f-h", "f") => match &letters[1..] {
                "ei" => "hui".into(),
                "en" => "hun".into(),
                "eng" => "hong".into(),
                rest @ ("u" | "ou") => format!("h{rest}"),
                rest => format!("hu{rest}"),
            },
            _ => continue,
        };
        // The i of ri is another vowel than that of li.
        syllable.letters = if letters == "ri" { "le".into() } else { merged };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_merger_changes_its_own_sounds_and_no_other() {
        let cases = [
            ("zh-z", "zhong chi shuang zi ha", "zong ci suang zi ha"),
            ("ng-n", "ying sheng xing zhang dong", "yin shen xin zhang dong"),
            ("n-l", "nan nv n ng ma", "lan lv n ng ma"),
            ("r-l", "ren ri er r", "len le er r"),
            ("f-h", "fa fei fen feng fu fo fang pa", "hua hui hun hong hu huo huang pa"),
        ];
        assert_eq!(cases.map(|case| case.0), ALL.map(|merger| merger.name));
        for (merger, plain, merged) in cases {
            let said = |letters| {
                let mut syllable = Syllable::parse(letters).unwrap();
                apply(&mut syllable, &[merger.into()]);
                syllable.letters
            };
            assert_eq!(Vec::from_iter(plain.split(' ').map(said)).join(" "), merged);
        }
    }
}
