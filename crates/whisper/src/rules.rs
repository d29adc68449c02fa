//! Which tokens may come next, by the rules of OpenAI's Whisper.

use rten_simd::SimdOp;
use rten_vecmath::{MaxNum, Softmax, Sum};

use super::vocabulary::{TokenId, Vocabulary};

/// The first timestamp is at most 1 s.
const LATEST_START: usize = 50;
const NEVER: f32 = f32::NEG_INFINITY;

pub struct Rules<'a> {
    pub vocabulary: &'a Vocabulary,
    /// As [`Vocabulary::suppressed`] gives them.
    pub suppressed: &'a (Vec<TokenId>, Option<TokenId>),
    pub timestamps: bool,
}

impl Rules<'_> {
    /// The `count` likeliest tokens to follow `written`, with their log probabilities. `logits` is used up.
    pub fn likeliest(&self, written: &[TokenId], logits: &mut [f32], count: usize) -> Vec<(TokenId, f32)> {
        self.suppress(written, logits);
        let shares = Softmax::new_mut(logits).dispatch();
        let (text, timestamps) = shares.split_at(self.vocabulary.first_timestamp as usize);
        // Where some timestamp is likelier than any one other token, it must be a timestamp.
        let (first, total) = match Sum::new(timestamps).dispatch() {
            total if total > MaxNum::new(text).dispatch() => (text.len(), total),
            _ => (0, 1.0),
        };
        let (mut best, mut least) = (Vec::<(usize, f32)>::with_capacity(count + 1), 0.0);
        for (token, &share) in shares.iter().enumerate().skip(first) {
            if share > least {
                best.insert(best.partition_point(|other| other.1 >= share), (token, share));
                best.truncate(count);
                least = best.get(count - 1).map_or(0.0, |last| last.1);
            }
        }
        best.into_iter().map(|(token, share)| (token as TokenId, (share / total).ln().min(0.0))).collect()
    }

    fn suppress(&self, written: &[TokenId], logits: &mut [f32]) {
        let (end, zero) = (self.vocabulary.end() as usize, self.vocabulary.first_timestamp as usize);
        let (never, space) = self.suppressed;
        never.iter().for_each(|&token| logits[token as usize] = NEVER);
        logits[end + 1..zero].fill(NEVER);
        if written.is_empty() {
            space.iter().map(|&space| space as usize).chain([end]).for_each(|token| logits[token] = NEVER);
        }
        if !self.timestamps {
            return logits[zero..].fill(NEVER);
        }
        // A segment opens and closes with a timestamp. It is not empty, and time does not go back.
        let is_time = |token: &TokenId| *token as usize >= zero;
        let latest = written.iter().rfind(|token| is_time(token)).map_or(zero, |&token| token as usize);
        match written {
            [] => {
                logits[..zero].fill(NEVER);
                logits[zero + LATEST_START + 1..].fill(NEVER);
            }
            [.., text, last] if !is_time(text) && is_time(last) => {
                logits[..end].fill(NEVER);
                logits[zero..latest].fill(NEVER);
            }
            [.., last] if is_time(last) => logits[zero..].fill(NEVER),
            _ => logits[zero..=latest].fill(NEVER),
        }
    }
}
