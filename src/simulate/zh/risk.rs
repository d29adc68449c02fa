//! What makes a character likely to be misheard.

use super::text::{Text, Token};
use super::vocabulary::{Vocabulary, WordHalf};
use crate::simulate::risk::Risk;

pub fn features(risk: &Risk<char>, text: &Text) -> Vec<[f32; 22]> {
    let (vocabulary, overall) = (Vocabulary::shared(), risk.overall());
    let length = (text.tokens.len().min(30) as f32 / 12.0).ln();
    let like = |token: &Token| token.sound.map_or(WordHalf::Is(token.c), |sound| WordHalf::Like(sound.merged));
    text.tokens
        .iter()
        .enumerate()
        .map(move |(at, token)| {
            let [by_syllable, by_character, with_left, with_right] = risk.rates(text, at, overall);

            // How common the word with each neighbour is, and how common are all those that sound like it.
            let ([left, right], own) = (text.neighbours(at), WordHalf::Is(token.c));
            let before = left
                .map_or([0.0; 2], |left| [own, like(token)].map(|side| vocabulary.word(WordHalf::Is(left.c), side)));
            let after = right
                .map_or([0.0; 2], |right| [own, like(token)].map(|side| vocabulary.word(side, WordHalf::Is(right.c))));
            let (mut inside, mut across, mut alike) = ([0.0_f32; 2], [0.0_f32; 2], 0.0_f32);
            for (word, pair) in [(before, left.map(|left| (left, token))), (after, right.map(|right| (token, right)))] {
                let Some((first, second)) = pair else { continue };
                let best = if second.starts_word { &mut across } else { &mut inside };
                *best = [best[0].max(word[0]), best[1].max(word[1] - word[0])];
                if !second.starts_word && second.word_length == 2 {
                    alike = vocabulary.word(like(first), like(second)) - word[0];
                }
            }
            let (entry, is_alone) = (vocabulary.character(token.c), token.word_length == 1);
            let lone_neighbours =
                [left, right].into_iter().flatten().filter(|other| other.word_length == 1).count() as f32;
            [
                1.0,
                (by_syllable / overall).ln(),
                (by_character / by_syllable).ln(),
                (with_left / by_character).ln(),
                (with_right / by_character).ln(),
                f32::from(is_alone),
                f32::from(token.word_length == 3),
                f32::from(token.word_length > 3),
                (entry.frequency - 10.0) / 3.0,
                entry.share / 2.0,
                if is_alone { (entry.alone - 9.0) / 3.0 } else { 0.0 },
                if is_alone { entry.share / 2.0 } else { 0.0 },
                if is_alone { lone_neighbours } else { 0.0 },
                if token.word_length == 2 { (inside[0] - 6.0) / 3.0 } else { 0.0 },
                inside[1].max(0.0).sqrt(),
                across[0] / 5.0,
                if is_alone { across[1] / 5.0 } else { 0.0 },
                alike.max(0.0).sqrt(),
                f32::from(left.is_none()),
                f32::from(right.is_none()),
                length,
                f32::from(token.sound.is_none()),
            ]
        })
        .collect()
}
