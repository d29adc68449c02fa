//! Chooses one take of each utterance so that the severities have given shares.
//!
//! Counts can be had exactly when no set of buckets asks for more utterances than have a take in
//! it (Hall's condition), and there are only 32 sets. Such counts form a polymatroid, where filling
//! the bucket that is furthest behind, one utterance at a time, gives the least distance.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_text::score::{Profile, Severity};

/// Shares of the five buckets, as whole-number weights.
#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    pub weights: [u64; 5],
}

impl Target {
    /// One of `profiles`, five numbers, or `bucket=number` for some buckets.
    pub fn parse(text: &str, profiles: &[Profile]) -> Result<Self> {
        if let Some(profile) = profiles.iter().find(|profile| profile.name == text) {
            return Ok(Self { name: text.into(), weights: profile.counts });
        }
        let parts: Vec<_> = text.split(',').collect();
        let mut shares = [None; 5];
        let read = |(index, part): (usize, &&str)| {
            let (bucket, number) = match part.split_once('=') {
                Some((name, number)) => (name.trim().parse::<Severity>().ok()? as usize, number),
                None => (Some(index).filter(|_| parts.len() == 5)?, *part),
            };
            let share =
                number.trim().trim_end_matches('%').parse().ok().filter(|share| (0.0..=100.0).contains(share))?;
            shares[bucket].replace(share).is_none().then_some(share)
        };
        let sum: Option<f64> = parts.iter().enumerate().map(read).sum();
        if !sum.is_some_and(|sum| (sum - 1.0).abs() <= 0.02 || (sum - 100.0).abs() <= 2.0) {
            let names = profiles.iter().map(|profile| profile.name).collect::<Vec<_>>().join(", ");
            return Err(Error::Input(message!(
                "cannot match {text:?}: give one of {names}, or shares that add up to 1 or 100, such as 10,30,40,15,5 or minor=50,major=50"
            )));
        }
        Ok(Self {
            name: text.into(),
            weights: shares.map(|share: Option<f64>| (share.unwrap_or(0.0) * 1e6).round() as u64),
        })
    }

    pub fn shares(&self) -> [f64; 5] {
        self.weights.map(|weight| weight as f64 / self.weights.iter().sum::<u64>() as f64)
    }

    /// For each utterance, the index of the take chosen. Each must have a take, and is given the
    /// earliest of its own that leaves the best counts within reach.
    pub fn choose(&self, utterances: &[Vec<Severity>]) -> Vec<usize> {
        let mut reach = Reach([0; 32]);
        utterances.iter().for_each(|takes| reach.count(takes, 1));
        let (total, whole) = (utterances.len() as i128, i128::from(self.weights.iter().sum::<u64>()));
        let mut counts = [0_i64; 5];
        for _ in utterances {
            let lead = |bucket: &usize| i128::from(counts[*bucket]) * whole - i128::from(self.weights[*bucket]) * total;
            let furthest_behind = (0..5).filter(|&bucket| reach.allows(counts, bucket, 1)).min_by_key(lead);
            furthest_behind.into_iter().for_each(|bucket| counts[bucket] += 1);
        }
        let choose = |takes: &Vec<Severity>| {
            reach.count(takes, -1);
            let fits = |&take: &Severity| counts[take as usize] > 0 && reach.allows(counts, take as usize, -1);
            let index = takes.iter().position(fits).unwrap_or_default();
            counts[takes[index] as usize] -= 1;
            index
        };
        utterances.iter().map(choose).collect()
    }
}

/// For each set of buckets, as bits, the utterances that have a take in it.
struct Reach([i64; 32]);

impl Reach {
    fn count(&mut self, takes: &[Severity], step: i64) {
        let buckets = takes.iter().fold(0, |bits, &take| bits | 1 << take as usize);
        (0..32).filter(|set| set & buckets != 0).for_each(|set| self.0[set] += step);
    }

    /// Whether `counts` can be had, with `step` added to one bucket.
    fn allows(&self, mut counts: [i64; 5], bucket: usize, step: i64) -> bool {
        counts[bucket] += step;
        (0..32).all(|set| (0..5).filter(|bit| set >> bit & 1 == 1).map(|bit| counts[bit]).sum::<i64>() <= self.0[set])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The sum of the buckets' errors and of their squares, both exact.
    fn distances(target: &Target, chosen: &[Severity]) -> [i64; 2] {
        let whole = target.weights.iter().sum::<u64>() as i64;
        let count = |bucket| chosen.iter().filter(|&&take| take == bucket).count() as i64;
        let errors = Severity::ALL
            .map(|bucket| count(bucket) * whole - target.weights[bucket as usize] as i64 * chosen.len() as i64);
        [errors.iter().map(|error| error.abs()).sum(), errors.iter().map(|error| error * error).sum()]
    }

    proptest! {
        #![proptest_config(mishear_base::testing::seeded(400))]

        #[test]
        fn no_choice_comes_closer(
            utterances in prop::collection::vec(prop::collection::vec(prop::sample::select(Severity::ALL.to_vec()), 1..4), 1..8),
            weights in prop::array::uniform5(0..9_u64).prop_filter("all zero", |weights| weights.iter().any(|&weight| weight > 0)),
        ) {
            let target = Target { name: String::new(), weights };
            let ours: Vec<_> = target.choose(&utterances).into_iter().zip(&utterances).map(|(index, takes)| takes[index]).collect();
            let every = utterances.iter().fold(vec![Vec::new()], |choices: Vec<Vec<Severity>>, takes| {
                choices.iter().flat_map(|choice| takes.iter().map(move |take| [&choice[..], &[*take]].concat())).collect()
            });
            let best = [0, 1].map(|kind| every.iter().map(|choice| distances(&target, choice)[kind]).min().unwrap());
            prop_assert_eq!(distances(&target, &ours), best);
        }
    }

    #[test]
    fn shares_are_read_in_each_form_and_must_add_up() {
        let shares =
            |text| Target::parse(text, &[Profile { name: "even", counts: [3; 5] }]).ok().map(|target| target.shares());
        assert_eq!(["even", "20,20,20,20,20", ".2,.2,.2,.2,.2"].map(shares), [Some([0.2; 5]); 3]);
        assert_eq!(shares("major=75%, perfect=25%"), Some([0.25, 0.0, 0.0, 0.75, 0.0]));
        let bad =
            ["odd", "50,50", "20,20,20,20,2", "minor=50,minor=50", "tiny=100", "-10,50,60,0,0", "NaN,0,0,0,1", ""];
        assert_eq!(bad.map(shares), [None; 8]);
    }
}
