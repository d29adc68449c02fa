use mishear_base::testing::seeded;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::lang;

fn spelt(spellings: &[&[u8]]) -> Transcript {
    let token = |index: usize| Token::new(Some(-0.5), Some(index as f64..index as f64 + 1.0));
    Transcript::spelt_by(spellings.iter().enumerate().map(|(index, spelling)| (*spelling, token(index))))
}

fn shown(transcript: &Transcript) -> Value {
    let words = words(&transcript.text, &transcript.tokens).into_iter();
    words.map(|word| json!([word.text, word.logprob, word.start, word.end])).collect()
}

fn listing(text: &str, alternatives: &[(&str, f64)]) -> Transcript {
    let alternatives = alternatives.iter().map(|(text, score)| Alternative::new(*text, Some(*score))).collect();
    Transcript { alternatives, ..Transcript::from(text.to_owned()) }
}

#[test]
fn tokens_are_joined_into_whole_characters_and_words() {
    let [bank, rest] = ["銀".as_bytes(), "行前".as_bytes()];
    let tokens = [b" ", &bank[..2], &bank[2..], rest, b" Mc", b"Don", b"ald", b"'s", b".", b" "];
    let expected = json!([
        ["銀", -1.0, 1.0, 3.0],
        ["行前", -0.5, 3.0, 4.0],
        [" McDonald's", -2.0, 4.0, 8.0],
        [".", -0.5, 8.0, 9.0]
    ]);
    assert_eq!(shown(&spelt(&tokens).trimmed()), expected);
}

#[test]
fn the_times_of_a_later_part_count_from_the_start_of_the_whole() {
    let mut whole = spelt(&[b"go"]);
    whole.append(|_, _| " ", spelt(&[b"on", b"!"]), 30.1);
    assert_eq!(shown(&whole), json!([["go", -0.5, 0.0, 1.0], [" on", -0.5, 30.1, 31.1], ["!", -0.5, 31.1, 32.1]]));
}

#[test]
fn hypotheses_that_differ_in_punctuation_or_script_are_one_and_the_transcript_stays() {
    let list = [
        ("后面是银行", -0.2),
        ("後面是銀航", -0.1),
        ("後面，是銀航。", -0.15),
        ("候面是銀行", -0.18),
        ("後面是銀行!", -0.9),
    ];
    let kept = |count| {
        let mut transcript = listing("後面是銀行!", &list);
        transcript.keep_distinct(count, lang::default());
        transcript.alternatives
    };
    assert_eq!(kept(9), listing("", &[list[1], list[3], ("後面是銀行!", -0.2)]).alternatives);
    assert_eq!(kept(2), listing("", &[list[1], ("後面是銀行!", -0.2)]).alternatives);
    assert_eq!(kept(0), []);
}

#[test]
fn the_list_of_two_parts_has_their_best_pairs() {
    let mut whole = Transcript::default();
    whole.append(|_, _| "", listing("甲乙丙", &[("甲乙丙", -0.2), ("假乙丙", -0.6)]), 0.0);
    whole.append(|_, _| "", Transcript::default(), 5.0);
    whole.append(|_, _| "", listing("丁", &[("叮", -0.2), ("丁", -1.0)]), 9.0);
    whole.keep_distinct(3, lang::default());
    assert_eq!(whole, listing("甲乙丙丁", &[("甲乙丙叮", -0.2), ("甲乙丙丁", -0.4), ("假乙丙叮", -0.5)]));
}

#[test]
fn a_reply_is_read_in_each_shape_that_services_use() {
    let read = |reply: Value| {
        Transcript::from("「你好」, New York 市。".to_owned()).with_details_of(&reply, Details::new(5, true))
    };
    let words =
        json!([{"word": "你好", "start": 0, "end": 1}, {"word": " new", "start": 1, "end": 2, "probability": 1}]);
    let expected = json!([["「你好」,", null, 0.0, 1.0], [" New", 0.0, 1.0, 2.0], [" York 市。", null, null, null]]);
    assert_eq!(shown(&read(json!({ "words": words })).unwrap()), expected);
    assert_eq!(shown(&read(json!({ "segments": [{ "words": words }] })).unwrap()), expected);
    let halves =
        json!([{"token": "?", "bytes": [228, 189], "logprob": -1}, {"token": "?", "bytes": [160], "logprob": -2}]);
    assert_eq!(shown(&read(json!({ "logprobs": halves })).unwrap())[0], json!(["「你", -3.0, null, null]));

    for (reply, cause) in [
        (json!({"tokens": [{"text": "再見"}]}), "is not in its transcript"),
        (json!({"tokens": [{"text": "你", "logprob": 0.9}]}), "0 or less"),
        (json!({"tokens": [{"text": "你", "start": 2, "end": 1}]}), "the start 2 and the end 1"),
        (json!({"tokens": "你好"}), "tokens cannot be read"),
        (json!({"alternatives": [5]}), "must be a text"),
    ] {
        let refusal = read(reply).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_bytes_give_words_that_join_to_the_text(
        spellings in prop::collection::vec(prop::collection::vec(prop::sample::select(b" a\xE9\x8A\x80\xF0\x9F\xFF".to_vec()), 0..4), 0..9)
    ) {
        let transcript = spelt(&Vec::from_iter(spellings.iter().map(Vec::as_slice))).trimmed();
        let whole = spellings.concat();
        prop_assert_eq!(&transcript.text, &String::from_utf8_lossy(&whole).trim().to_owned());
        prop_assert!(transcript.is_tokenised());
        let joined = String::from_iter(words(&transcript.text, &transcript.tokens).into_iter().map(|word| word.text));
        prop_assert_eq!(joined, transcript.text);
    }
}
