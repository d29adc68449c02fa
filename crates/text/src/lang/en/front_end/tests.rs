use mishear_base::testing::seeded;
use proptest::prelude::*;

use super::*;

fn read(text: &str) -> Reading {
    Reader::default().read(text, Dialect::American).unwrap()
}

fn sounds(reading: Reading) -> String {
    Vec::from_iter(reading.words.into_iter().map(|word| word.sounds + &word.marks)).join(" ")
}

#[test]
fn a_word_is_read_by_its_part_of_speech_its_neighbours_and_the_dialect() {
    assert_eq!(sounds(read("They record the record, (as) the owl did!")), "ðˌA ɹəkˈɔɹd ðə ɹˈɛkəɹd, æz, ði ˈWl dˈɪd!");
    assert_eq!(sounds(Reader::default().read("water", Dialect::British).unwrap()), "wˈɔːtə.");
}

#[test]
fn text_in_one_case_is_said_as_it_would_be_if_it_were_edited() {
    let plain = |text| sounds(read(text)).replace(['ˈ', 'ˌ', ' '], "");
    for (typed, edited) in [
        ("i fly to washington dc at six p. m.", "I fly to Washington D.C. at 6 p.m."),
        ("THE SHIP WAS LOST", "The ship was lost."),
        ("put on the t. v. for dfw", "Put on the TV for DFW."),
    ] {
        assert_eq!(plain(typed), plain(edited));
    }
}

#[test]
fn what_is_guessed_spelt_or_left_out_is_told() {
    let reading = read("Zorblat's well-flerned xkcd PDFs cost 5 元 😀");
    assert_eq!(
        (&reading.guessed[..], &reading.spelled_out[..]),
        (&["Zorblat", "flerned"].map(String::from)[..], &["xkcd".to_owned()][..])
    );
    assert_eq!(reading.unspoken, ['元', '😀']);
    assert!(reading.words[0].sounds.starts_with('z') && reading.words[0].sounds.ends_with("ts"), "{reading:?}");
    assert!(sounds(read("blatter flitting zoater")).matches('T').count() == 3, "a flap is written one way");
}

#[test]
fn a_lexicon_gives_other_words_or_sounds() {
    let lexicon = Lexicon::parse("word\treading\nsql = sequel\nUS = /ˈjuː.es/\nvan gogh\t/væn ˈɡoʊ/\n").unwrap();
    let reader = Reader { lexicon };
    let said = sounds(reader.read("Van Gogh's SQL, US and us", Dialect::American).unwrap());
    assert_eq!(said, "væn ɡˈOz sˈikwəl, jˈuːɛs ænd ˌʌs.");
    assert_eq!(reader.respell("MySQL or SQL in the US"), ("MySQL or sequel in the US".into(), true));
    for (text, cause) in
        [("a = /ɬa/", "'ɬ'"), ("a = b\na = c", "line 2"), ("a = ˈtɛslə", "slashes"), ("a, b", "one tab")]
    {
        assert!(Lexicon::parse(text).err().unwrap().contains(cause), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_gives_only_words_that_have_sounds(
        text in "(([a-zA-Z]{1,7}|[a-z]{40}|[0-9]{1,25}|[0-9]|no|St|don't|XIV|may|am|\\PC|[-.,'$/:%(\\[\n])[ .]?){0,9}",
    ) {
        for Word { sounds, marks, .. } in read(&text).words {
            let is_sound = |c: char| c.is_alphabetic() || c == ' ';
            prop_assert!((1..250).contains(&sounds.chars().count()) && sounds.chars().all(is_sound) && marks.len() < 2, "{sounds:?}");
        }
    }
}
