//! `english@1`, which gives the words of Whisper's English normaliser. What it does is fixed once released.

use std::borrow::Cow;
use std::sync::LazyLock;

use mishear_base::error::{Error, Result};
use mishear_base::models::{Cache, ModelFile, read_json};
use mishear_base::pattern;
use once_cell::sync::OnceCell;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::number_reader::{as_digits, is_cardinal};
use super::words::plain_letters;
use crate::lang::traced::{Traced, is_sign};
use crate::score::Unit;

/// From British spellings to American ones.
type Spellings = FxHashMap<String, String>;

const SHORT_FORMS: &str = "won't:will not,can't:can not,let's:let us,ain't:aint,y'all:you all,wanna:want to,\
    kinda:kind of,sorta:sort of,dunno:do not know,gotta:got to,gonna:going to,i'ma:i am going to,imma:i am going to,\
    woulda:would have,coulda:could have,shoulda:should have,cause:because,ma'am:madam,\
    mr:mister ,mrs:missus ,st:saint ,dr:doctor ,prof:professor ,capt:captain ,gov:governor ,ald:alderman ,gen:general ,\
    sen:senator ,rep:representative ,pres:president ,rev:reverend ,hon:honorable ,asst:assistant ,assoc:associate ,\
    lt:lieutenant ,col:colonel ,jr:junior ,sr:senior ,esq:esquire ";

/// In the order that they are tried: a contraction, what must follow it, and its full form.
const ENDINGS: [(&str, &str, &str); 10] = [
    ("'d", " (?:been|gone|done)", " had"),
    ("'s", " (?:been|gone|got)", " has"),
    ("n't", "", " not"),
    ("'re", "", " are"),
    ("'s", "", " is"),
    ("'d", "", " would"),
    ("'ll", "", " will"),
    ("'t", "", " not"),
    ("'ve", "", " have"),
    ("'m", "", " am"),
];

/// The signs that may be part of a number.
const OF_NUMBERS: &str = ".%$¢€£";

/// Whisper-base's list, which is downloaded as its other files are.
fn spellings() -> Result<&'static Spellings> {
    static SPELLINGS: OnceCell<Spellings> = OnceCell::new();
    let fetch = || {
        let revision = "e37978b90ca9030d5170a5c07aadb050351a65bb";
        let sha256 = "bf1c507dc8724ca9cf9903640dacfb69dae2f00edee4f21ceba106a7392f26dd";
        let file = ModelFile::pinned("openai/whisper-base", revision, "normalizer.json", sha256);
        let mut spellings: Spellings = read_json(&Cache::from_env()?.fetch(&file)?)?;
        // The normaliser's own copy lacks this one, and it would change the mm of 5mm.
        spellings.remove("mm");
        Ok(spellings)
    };
    // A download must not block one of tokio's threads, and any thread may be the first to score.
    let apart = || std::thread::spawn(fetch).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    SPELLINGS.get_or_try_init(|| {
        apart().map_err(|cause: Error| Error::Engine(format!("english@1 needs Whisper's list of spellings: {cause}")))
    })
}

pub fn apply(text: &str) -> Result<Vec<Unit>> {
    Ok(with_spellings(text, spellings()?))
}

fn with_spellings(text: &str, spellings: &Spellings) -> Vec<Unit> {
    static LOOSE_SIGNS: LazyLock<[Regex; 2]> = LazyLock::new(|| ["([.$¢€£])[^0-9]", "[^0-9](%)"].map(pattern));
    let numbered = with_numbers(without_signs(in_full(Traced::without_asides(text))));
    let mut spelt = Traced::default();
    for bytes in numbered.words() {
        let word = &numbered.text()[bytes.clone()];
        if bytes.start > 0 {
            spelt.space();
        }
        spelt.write(spellings.get(word).map_or(word, String::as_str), &numbered, bytes);
    }
    LOOSE_SIGNS.iter().fold(spelt, |text, sign| text.replace(sign, " ")).to_units(true)
}

/// Without hesitations, and with contractions and titles written out.
fn in_full(text: Traced) -> Traced {
    static FULL: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| SHORT_FORMS.split(',').filter_map(|entry| entry.split_once(':')).collect());
    // To Python, a word goes on through ² and ½. A match with one of them has no group, and is left as it is.
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let whole = |words: &str| pattern(&format!(r"\p{{No}}(?:{words})|\b(?:{words})\p{{No}}|\b({words})\b"));
        [whole("hmm|mm|mhm|mmm|uh|um"), pattern(r"(\s+)'"), whole(&Vec::from_iter(FULL.keys().copied()).join("|"))]
    });
    static ENDING_PATTERNS: LazyLock<[Regex; ENDINGS.len()]> = LazyLock::new(|| {
        ENDINGS.map(|(ending, next, _)| pattern(&format!(r"{ending}{next}\p{{No}}|({ending}){next}\b")))
    });
    let replace = |text: Traced, pattern, with: &dyn Fn(&str) -> &'static str| {
        text.replace_with(pattern, |found| {
            found.get(1).map_or_else(|| found[0].to_owned().into(), |word| with(word.as_str()).into())
        })
    };
    let [hesitation, loose_apostrophe, short] = &*PATTERNS;
    let text = replace(replace(text, hesitation, &|_| "").replace(loose_apostrophe, ""), short, &|word| FULL[word]);
    if !text.text().contains('\'') {
        return text;
    }
    ENDING_PATTERNS.iter().zip(ENDINGS).fold(text, |text, (pattern, (.., full))| replace(text, pattern, &|_| full))
}

fn without_signs(text: Traced) -> Traced {
    static MARKS: LazyLock<[Regex; 2]> = LazyLock::new(|| [r"\d(,)\d", r"(\.)(?:[^0-9]|$)"].map(pattern));
    let text = text.replace(&MARKS[0], "").replace(&MARKS[1], " ");
    let is_blanked = |c: char| is_sign(c) && !OF_NUMBERS.contains(c);
    if text.text().is_ascii() {
        return text.blank(is_blanked);
    }
    text.map(|cluster, out| {
        let letters = plain_letters(cluster).filter(|c| c.general_category() != GeneralCategory::NonspacingMark);
        out.extend(letters.map(|c| if is_blanked(c) { ' ' } else { c }));
    })
}

fn with_numbers(text: Traced) -> Traced {
    static BEFORE: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [r"\band\s+a\s+half\b", "[a-z]()[0-9]", "[0-9]()[a-z]", r"[0-9](\s+)(?:st|nd|rd|th|s)\b"].map(pattern)
    });
    static AFTER: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [r"(([€£$][0-9]+) (?:and )?¢([0-9]{1,2}))\b", r"([€£$]0.([0-9]{1,2}))\b", r"\b(1)s?\b"].map(pattern)
    });
    let ([half, digit, letter, ending], [with_cents, only_cents, one]) = (&*BEFORE, &*AFTER);
    let (whole, mut end) = (if half.is_match(text.text()) { text.text().to_owned() } else { String::new() }, 0);
    let as_decimal = |found: &Captures| {
        let before = &whole[std::mem::replace(&mut end, found.get_match().end())..found.get_match().start()];
        Cow::from(match before.split_whitespace().next_back() {
            None => " ",
            Some(word) if is_cardinal(word) => " point five ",
            Some(_) => " and a half ",
        })
    };
    let apart = text.replace_with(half, as_decimal).replace(digit, " ").replace(letter, " ").replace(ending, "");
    as_digits(&apart)
        .replace_with(with_cents, |found| format!("{}.{:0>2}", &found[2], &found[3]).into())
        .replace_with(only_cents, |found| format!("¢{}", found[2].parse().unwrap_or(0_u8)).into())
        .replace(one, "one")
}

#[cfg(test)]
mod tests {
    use mishear_base::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn normalised(text: &str) -> Vec<Unit> {
        with_spellings(text, &[("colour".into(), "color".into())].into_iter().collect())
    }

    #[test]
    fn it_gives_the_words_of_whispers_normaliser() {
        let cases = [
            ("Um, it's been GREY-ish (sort of) [noise]; won't you?", "it has been grey ish will not you"),
            ("Dr. Zoë's colour isn't the U.S.'s", "doctor zoe is color is not the u s is"),
            ("two hundred and five thousand dollars", "$205000"),
            ("five dollars and seven cents, or $0.50", "$5.07 or ¢50"),
            ("seven thirty, double oh nine", "730009"),
            ("the twenty-first or ninth of the 1990s", "the 21st or ninth of the 1990s"),
            ("two and a half million per cent", "2500000%"),
            ("minus 1,200.50 in 5mm", "-1200.50 in 5 mm"),
            ("5 mm², but he shouldn't've", "5 mm 2 but he should not have"),
            ("1 point, one of them", "one one of them"),
        ];
        assert_eq!(cases.map(|(text, _)| Unit::join(&normalised(text))), cases.map(|case| case.1));
    }

    #[test]
    fn each_word_keeps_its_place() {
        let text = "Don't pay Twenty dollars!";
        let units = normalised(text);
        let words =
            units.split(|unit| unit.c == ' ').map(|word| &text[word[0].source.start..word[word.len() - 1].source.end]);
        assert_eq!(Vec::from_iter(words), ["Do", "n't", "pay", "Twenty dollars"]);
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn units_point_into_the_original_in_order(
            text in "((one|twenty|million|and a half|point|minus|cents|per|double|st|n't|'s|um|[0-9]{1,45}|[$.,%(½İ)é\u{301}])? ?){0,9}",
        ) {
            let units = normalised(&text);
            prop_assert!(units.iter().all(|unit| text.get(unit.source.clone()).is_some_and(|own| !own.is_empty())));
            prop_assert!(units.is_sorted_by_key(|unit| unit.source.start));
        }
    }
}
