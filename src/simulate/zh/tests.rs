//! The model as a whole, on recognisers whose habits are known.

use mishear_base::random::Random;
use mishear_base::testing::seeded;
use mishear_text::lang::zh::sound;
use mishear_text::score::{Norm, Score, stats};
use proptest::prelude::*;

use super::noise::Noise;
use crate::simulate::difficulty::Amount;
use crate::simulate::imitator::Imitator;

const SIDES: [&str; 4] = ["前面", "後面", "左邊", "右邊"];
const PLACES: [&str; 8] = ["書店", "銀行", "公園", "車站", "學校", "醫院", "郵局", "市場"];

/// 256 texts of 13 characters.
fn texts() -> Vec<String> {
    let each = (0..256).map(|n| (SIDES[n % 4], PLACES[n / 4 % 8], PLACES[n / 32]));
    each.map(|(side, first, second)| format!("我的{side}是{first}，旁邊還有{second}。")).collect()
}

fn learn(recognise: impl Fn(usize, &str) -> String) -> Noise {
    let pairs = Vec::from_iter(texts().into_iter().enumerate().map(|(n, text)| (recognise(n, &text), text)));
    let examples = Vec::from_iter(pairs.iter().map(|(heard, text)| Noise::example(text, heard).unwrap()));
    Noise::learn(&Vec::from_iter(&examples)).unwrap()
}

fn draws(noise: &Noise, text: &str, amount: Amount, count: u64) -> Vec<String> {
    let draw = noise.for_text(text, amount).unwrap();
    (0..count).map(|seed| draw(Random::new(seed, text))).collect()
}

fn scores(noise: &Noise, amount: Amount) -> (f64, [u64; 5]) {
    let (mut sum, mut severity) = (Score::default(), [0; 5]);
    for text in texts() {
        for heard in draws(noise, &text, amount, 8) {
            let score = Score::of(&text, &heard, Norm::Standard2).unwrap();
            sum += score;
            severity[score.severity() as usize] += 1;
        }
    }
    (sum.cer().unwrap(), severity)
}

fn homophones(n: usize, text: &str) -> String {
    let swaps = [("是", "試"), ("有", "友"), ("店", "電"), ("園", "圓"), ("校", "笑"), ("面", "棉"), ("邊", "編")];
    let mut random = Random::new(n as u64, "homophones");
    swaps.iter().filter(|_| random.below(3) == 0).fold(text.into(), |text, (said, heard)| text.replace(said, heard))
}

#[test]
fn a_confusion_is_learnt_with_its_place() {
    let noise = learn(|n, text| if n % 5 == 0 { text.into() } else { text.replace("銀行", "迎航") });
    let heard = draws(&noise, "我的對面是銀行", Amount::AsLearnt, 100);
    let count = |part| heard.iter().filter(|heard| heard.contains(part)).count();
    assert!(count("迎航") > 35 && count("我的對面") > 60, "{heard:?}");
}

#[test]
fn a_character_that_was_never_seen_is_heard_as_one_that_sounds_like_it() {
    let noise = learn(homophones);
    let text = "魚類在深海裡游泳";
    let (mut alike, mut all) = (0, 0);
    for heard in draws(&noise, text, noise.errors.difficulty.amount_for(0.2), 5000) {
        let example = Noise::example(text, &heard).unwrap();
        for (at, c) in example.substitutions() {
            let said = sound::readings(example.said.tokens[at].c);
            alike += usize::from(
                sound::readings(c).iter().any(|heard| said.iter().any(|said| said.letters == heard.letters)),
            );
            all += 1;
        }
    }
    assert!(all > 100 && alike * 10 > all * 8, "{alike} of {all}");
}

#[test]
fn a_latin_word_is_misspelt() {
    let noise = learn(homophones);
    let heard = draws(&noise, "Starbucks", noise.errors.difficulty.amount_for(0.3), 20);
    assert!(heard.iter().all(|heard| heard.is_ascii()) && heard.iter().any(|heard| heard != "Starbucks"), "{heard:?}");
}

#[test]
fn errors_bunch_as_they_did() {
    let noise = learn(|n, text| if n % 5 == 0 { "謝謝大家".into() } else { text.into() });
    let (cer, severity) = scores(&noise, Amount::AsLearnt);
    assert!((cer - 0.2).abs() < 0.03 && stats::distance(severity, [4, 0, 0, 0, 1]) < 0.08, "{cer} {severity:?}");
}

#[test]
fn errors_are_also_as_even_as_they_were() {
    let noise = learn(|_, text| text.replace('是', "試"));
    let (_, severity) = scores(&noise, Amount::AsLearnt);
    assert!(stats::distance(severity, [0, 1, 0, 0, 0]) < 0.1, "{severity:?}");
}

#[test]
fn deletions_insertions_and_loops_are_drawn_only_if_they_were_seen() {
    let lengths = |noise: Noise| {
        let heard = draws(&noise, &texts()[0], Amount::AsLearnt, 200);
        let lengths = heard.iter().map(|heard| Norm::Standard2.text(heard).unwrap().chars().count());
        (lengths.clone().min().unwrap(), lengths.max().unwrap())
    };
    assert_eq!(lengths(learn(homophones)), (13, 13));
    assert!(matches!(lengths(learn(|n, text| text.replacen("旁邊還", "", n % 2))), (..=10, 13)));
    assert!(matches!(lengths(learn(|n, text| text.replacen("是", "是啊", n % 2))), (13, 14..20)));
    assert!(matches!(
        lengths(learn(|n, text| text.replace("是", &"是".repeat(if n % 9 == 0 { 40 } else { 1 })))),
        (_, 50..)
    ));
}

#[test]
fn habits_of_script_numerals_and_punctuation_are_kept() {
    let pairs = [("前面有十五間書店，走吧。", "前面有15间书电 走吧"), ("後面有二十個人，快來。", "后面有20个人 快来")];
    let examples = pairs.map(|(text, heard)| Noise::example(text, heard).unwrap());
    let noise = Noise::learn(&examples.each_ref()).unwrap();
    assert_eq!(
        draws(&noise, "這裡有三十六張桌子，請坐。", noise.errors.difficulty.amount_for(0.0), 1),
        ["这里有36张桌子 请坐"]
    );

    let (noise, text) = (learn(homophones), "iPhone 15 降價 3.5%，頭髮很乾。");
    assert_eq!(draws(&noise, text, noise.errors.difficulty.amount_for(0.0), 1), [text]);
}

#[test]
fn the_noise_is_scaled_to_a_rate_or_to_shares() {
    let noise = learn(homophones);
    for wanted in [0.02, 0.3, 0.7] {
        let (cer, _) = scores(&noise, noise.errors.difficulty.amount_for(wanted));
        assert!((cer / wanted - 1.0).abs() < 0.08, "{cer} for {wanted}");
    }
    let (_, severity) = scores(&noise, Amount::Shares([0.1, 0.3, 0.2, 0.15, 0.25]));
    assert!(stats::distance(severity, [10, 30, 20, 15, 25]) < 0.03, "{severity:?}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_pairs_can_be_learnt_from_and_any_text_drawn_for(
        texts in prop::collection::vec("[店一兩十百萬億點分之0-9aB%$:/.㎏½㈠𠮷é😀，。 \n<>\\[\\]-]{0,12}", 7),
    ) {
        let examples = Vec::from_iter(texts.chunks_exact(2).map(|pair| Noise::example(&pair[0], &pair[1]).unwrap()));
        let known = Noise::example("書店", "書電").unwrap();
        let noise = Noise::learn(&Vec::from_iter(examples.iter().filter(|each| !each.fates.is_empty()).chain([&known]))).unwrap();
        let text = &texts[6];
        for amount in [Amount::AsLearnt, noise.errors.difficulty.amount_for(1.0), Amount::Shares([0.2; 5])] {
            prop_assert_eq!(draws(&noise, text, amount, 3), draws(&noise, text, amount, 3));
        }
        // What is written otherwise only by habit has no error.
        for heard in draws(&noise, text, noise.errors.difficulty.amount_for(0.0), 3) {
            prop_assert_eq!(Score::of(text, &heard, Norm::Standard2).unwrap().errors, 0, "{:?} as {:?}", text, heard);
        }
    }
}
