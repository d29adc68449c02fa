//! The model as a whole, on recognisers whose habits are known.

use mishear_base::random::Random;
use mishear_base::testing::seeded;
use mishear_text::score::steps::align;
use mishear_text::score::{ErrorUnit, Score};
use proptest::prelude::*;

use super::noise::Noise;
use super::text::norm;
use crate::simulate::difficulty::Amount;
use crate::simulate::imitator::Imitator;

const THINGS: [(&str, &str); 8] = [
    ("flight", "fight"),
    ("light", "night"),
    ("song", "son"),
    ("list", "last"),
    ("train", "rain"),
    ("mail", "male"),
    ("news", "new"),
    ("notebook", "note book"),
];

/// It mishears the first thing in half of the texts, writes sentences, and puts numbers in digits.
fn learnt() -> Noise {
    let pairs = Vec::from_iter((0..128).map(|n| {
        let ((said, heard), (other, _)) = (THINGS[n % 8], THINGS[n / 8 % 8]);
        let verb = ["show", "find"][n / 64];
        let heard = if (n / 8 + n / 64) % 2 == 0 { said } else { heard };
        (format!("please {verb} the {said} and seven {other}"), format!("Please {verb} the {heard} and 7 {other}."))
    }));
    let examples = Vec::from_iter(pairs.iter().map(|(text, heard)| Noise::example(text, heard).unwrap()));
    Noise::learn(&Vec::from_iter(&examples)).unwrap()
}

fn draws(noise: &Noise, text: &str, amount: Amount, count: u64) -> Vec<String> {
    let draw = noise.for_text(text, amount).unwrap();
    (0..count).map(|seed| draw(Random::new(seed, text))).collect()
}

#[test]
fn it_repeats_what_it_saw_and_mishears_a_new_word_by_its_sound() {
    let noise = learnt();
    let seen = draws(&noise, "please show the flight and seven songs", Amount::AsLearnt, 200);
    let count = |heard: &str| seen.iter().filter(|own| *own == heard).count();
    let counts = ["flight", "fight"].map(|thing| count(&format!("Please show the {thing} and 7 songs.")));
    assert!(counts[0] > 60 && counts[1] > 30, "{counts:?} {seen:?}");

    let text = "please show the bottle and seven songs";
    let steps = draws(&noise, text, Amount::AsLearnt, 300)
        .into_iter()
        .flat_map(|heard| align(text, &heard, norm(), ErrorUnit::Word).unwrap());
    let errors = Vec::from_iter(steps.filter(|step| step.said == "bottle" && step.edit == "substitution"));
    let near = errors.iter().filter(|step| step.cause != Some("other")).count();
    assert!(errors.len() > 20 && 2 * near > errors.len(), "{errors:?}");
}

#[test]
fn an_amount_that_is_asked_for_is_drawn() {
    let (noise, text, mut sum) =
        (learnt(), "I won't pay twenty dollars for Anna's blue-green kettle, thanks.", Score::default());
    for heard in draws(&noise, text, noise.errors.difficulty.amount_for(0.2), 1000) {
        sum += Score::of(text, &heard, norm()).unwrap();
    }
    assert!((sum.cer().unwrap() - 0.2).abs() < 0.02, "{sum:?}");
}

#[test]
fn any_text_can_be_drawn() {
    let noise = learnt();
    proptest!(seeded(60), |(text in "((the|won't|it's|twenty|[0-9]{1,30}|[a-z]{1,4}|\\PC|[.,()$])[ -]?){0,9}")| {
        for heard in draws(&noise, &text, noise.errors.difficulty.amount_for(0.6), 2) {
            prop_assert!(Noise::example(&text, &heard).is_ok_and(|example| example.fates.len() == example.said.words.len()));
        }
    });
}
