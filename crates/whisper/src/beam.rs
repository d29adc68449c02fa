//! Beam search. OpenAI's gives the best text. Its other hypotheses mostly differ only in punctuation and timestamps, so
//! the runners-up come from a second beam, in the same steps, that keeps one hypothesis for each wording.

use mishear_base::error::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::Rules;
use super::vocabulary::{TEXT_POSITIONS, TokenId, Vocabulary};

/// The most tokens in a window.
pub const LONGEST: usize = TEXT_POSITIONS / 2;

/// Where a decoder keeps what it has worked out for one token.
pub type Cell = usize;

pub trait Step {
    /// Forgets all, takes in `prefix`, and makes room for `more` tokens. Gives the prefix's last cell.
    fn start(&mut self, prefix: &[TokenId], more: usize) -> Result<Option<Cell>>;

    /// Takes in each token after its cell. Gives the first of their own cells, and a row of logits for each.
    fn step(&mut self, tokens: &[(Option<Cell>, TokenId)]) -> Result<(Cell, Vec<f32>)>;
}

#[derive(Clone, Default)]
pub struct Hypothesis {
    /// Without the one that ends it.
    pub tokens: Vec<TokenId>,
    pub logprobs: Vec<f32>,
    /// With that one.
    sum: f32,
    /// That of the token before its last.
    cell: Option<Cell>,
    /// Whether OpenAI's search has it.
    is_in_beam: bool,
    wording: Vec<u8>,
    /// The number of its arrival at each wording that it has had.
    arrivals: Vec<usize>,
}

impl Hypothesis {
    /// As OpenAI's Whisper ranks them.
    pub fn score(&self) -> f32 {
        self.sum / self.tokens.len().max(1) as f32
    }
}

pub struct Search<'a> {
    pub rules: &'a Rules<'a>,
    /// All that comes before the text. It is not empty.
    pub prefix: &'a [TokenId],
    /// How many hypotheses it gives.
    pub count: usize,
    /// The most tokens in each.
    pub longest: usize,
    /// Texts for which this is equal are one hypothesis.
    pub wording: Option<&'a dyn Fn(&str) -> String>,
}

impl Search<'_> {
    /// Best first, and the first is the one that OpenAI's search gives. Without a `wording`, it is the only one.
    pub fn run(&self, decoder: &mut impl Step) -> Result<Vec<Hypothesis>> {
        let Self { rules, prefix, count, .. } = *self;
        let mut distinct = self.wording.map(|wording| Distinct::new(wording, count));
        let (longest, rows) =
            (self.longest.min(TEXT_POSITIONS - prefix.len()), count + distinct.as_ref().map_or(0, |own| own.width));
        let (before, last) = (&prefix[..prefix.len() - 1], prefix[prefix.len() - 1]);
        let cell = decoder.start(before, rows * longest)?;
        let (mut live, mut finished) =
            (vec![Hypothesis { cell, is_in_beam: true, ..Hypothesis::default() }], Vec::new());

        for _ in 0..longest {
            let tokens = Vec::from_iter(live.iter().map(|live| (live.cell, *live.tokens.last().unwrap_or(&last))));
            let (first_cell, mut logits) = decoder.step(&tokens)?;
            let (mut candidates, row) = (Vec::new(), logits.len() / live.len());
            for (index, logits) in logits.chunks_exact_mut(row).enumerate() {
                let likeliest = rules.likeliest(&live[index].tokens, logits, count + 1).into_iter();
                candidates.extend(likeliest.map(|(token, logprob)| (live[index].sum + logprob, index, token, logprob)));
            }
            candidates.sort_by(|a, b| b.0.total_cmp(&a.0));

            let (mut next, mut in_beam) = (Vec::new(), 0);
            distinct.iter_mut().for_each(Distinct::start_step);
            for (sum, parent, token, logprob) in candidates {
                let is_in_beam = live[parent].is_in_beam && in_beam < count && finished.len() < count;
                if !is_in_beam && !distinct.as_ref().is_some_and(|distinct| distinct.has_room_for(sum)) {
                    continue;
                }
                let mut child = Hypothesis { sum, is_in_beam, cell: Some(first_cell + parent), ..live[parent].clone() };
                if token == rules.vocabulary.end() {
                    distinct.iter_mut().for_each(|distinct| distinct.finish(&child));
                    finished.extend(is_in_beam.then_some(child));
                    continue;
                }
                child.tokens.push(token);
                child.logprobs.push(logprob);
                in_beam += usize::from(is_in_beam);
                let is_distinct =
                    distinct.as_mut().is_some_and(|distinct| distinct.admits(&mut child, rules.vocabulary));
                next.extend((is_in_beam || is_distinct).then_some(child));
            }
            live = next;
            live.retain(|live| finished.len() < count || distinct.as_ref().is_some_and(|own| own.may_finish(live.sum)));
            if live.is_empty() {
                break;
            }
        }
        // Among others, a text that has not ended is a loop.
        let unfinished = live.into_iter().filter(|live| live.is_in_beam && distinct.is_none());
        let best = finished
            .into_iter()
            .chain(unfinished)
            .take(count)
            .reduce(|best, other| if other.score() > best.score() { other } else { best });
        let mut others = distinct.map(|distinct| distinct.finished).unwrap_or_default();
        others.sort_by(|a, b| b.score().total_cmp(&a.score()));
        // The wider beam can find a better score. The first stays the one that others can check against OpenAI's.
        others.retain(|other| {
            best.as_ref().is_none_or(|best| other.score() <= best.score() && other.wording != best.wording)
        });
        Ok(best.into_iter().chain(others).take(count).collect())
    }
}

/// The runners-up. It keeps only the likeliest way to each wording. A way with more punctuation or timestamps arrives
/// in a later step, and may then overtake another.
struct Distinct<'a> {
    wording: &'a dyn Fn(&str) -> String,
    count: usize,
    width: usize,
    /// The wordings that were admitted in this step.
    admitted: Vec<Vec<u8>>,
    /// The sum and the number of the likeliest arrival at each wording.
    best: FxHashMap<Vec<u8>, (f32, usize)>,
    overtaken: FxHashSet<usize>,
    arrivals: usize,
    /// The likeliest first.
    finished: Vec<Hypothesis>,
}

impl<'a> Distinct<'a> {
    fn new(wording: &'a dyn Fn(&str) -> String, count: usize) -> Self {
        // Some of the beam's places go to wordings that meet again, or that never end.
        let width = count + count.div_ceil(2);
        let (admitted, best, overtaken, arrivals, finished) = Default::default();
        Self { wording, count, width, admitted, best, overtaken, arrivals, finished }
    }

    fn start_step(&mut self) {
        self.admitted.clear();
    }

    /// Whether a hypothesis with this sum can still be among the likeliest. A sum only falls.
    fn may_finish(&self, sum: f32) -> bool {
        self.finished.get(self.count).is_none_or(|last| sum > last.sum)
    }

    fn has_room_for(&self, sum: f32) -> bool {
        self.admitted.len() < self.width && self.may_finish(sum)
    }

    /// Gives `child` its own wording in place of its parent's. Likelier ones come first in each step.
    fn admits(&mut self, child: &mut Hypothesis, vocabulary: &Vocabulary) -> bool {
        let bytes = vocabulary.spell(child.tokens.iter().copied());
        let (text, rest) = bytes.split_at(str::from_utf8(&bytes).map_or_else(|cause| cause.valid_up_to(), str::len));
        let wording = [(self.wording)(&String::from_utf8_lossy(text)).as_bytes(), rest].concat();
        let is_new = wording != std::mem::replace(&mut child.wording, wording.clone());
        // Bytes that are no character, as against the start of one.
        let is_broken = str::from_utf8(rest).is_err_and(|cause| cause.error_len().is_some());
        let is_overtaken = child.arrivals.iter().any(|arrival| self.overtaken.contains(arrival));
        if is_broken
            || is_overtaken
            || loops(&child.tokens)
            || !self.has_room_for(child.sum)
            || self.admitted.contains(&wording)
        {
            return false;
        }
        match self.best.get(&wording) {
            _ if !is_new => {}
            // Punctuation that takes several tokens leads back to an earlier wording.
            Some((_, arrival)) if child.arrivals.contains(arrival) => {}
            Some((sum, _)) if *sum >= child.sum => return false,
            _ => {
                self.arrivals += 1;
                child.arrivals.push(self.arrivals);
                self.overtaken
                    .extend(self.best.insert(wording.clone(), (child.sum, self.arrivals)).map(|(_, arrival)| arrival));
            }
        }
        self.admitted.push(wording);
        true
    }

    fn finish(&mut self, hypothesis: &Hypothesis) {
        let is_beaten = |other: &Hypothesis| other.wording == hypothesis.wording && other.sum >= hypothesis.sum;
        if str::from_utf8(&hypothesis.wording).is_ok() && !self.finished.iter().any(is_beaten) {
            self.finished.retain(|other| other.wording != hypothesis.wording);
            self.finished
                .insert(self.finished.partition_point(|other| other.sum >= hypothesis.sum), hypothesis.clone());
        }
    }
}

/// Whether they end in a few tokens that have come four times running.
fn loops(tokens: &[TokenId]) -> bool {
    let repeats = |period: usize| {
        tokens
            .len()
            .checked_sub(4 * period)
            .is_some_and(|from| tokens[from + period..] == tokens[from..tokens.len() - period])
    };
    (1..=6).any(repeats)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LETTERS: &[u8] = b"abcA,";
    const END: usize = LETTERS.len();

    /// Knows some whole texts, with their probabilities.
    struct Scripted(&'static [(&'static str, f32)], Vec<Vec<u8>>);

    impl Step for Scripted {
        fn start(&mut self, _: &[TokenId], _: usize) -> Result<Option<Cell>> {
            Ok(None)
        }

        fn step(&mut self, tokens: &[(Option<Cell>, TokenId)]) -> Result<(Cell, Vec<f32>)> {
            let (first, mut logits) = (self.1.len(), Vec::new());
            for &(cell, token) in tokens {
                let written = cell.map_or(vec![], |cell| [&self.1[cell][..], &[LETTERS[token as usize]]].concat());
                let mut shares = [0.0; END + 3];
                for (text, share) in self.0.iter().filter(|(text, _)| text.as_bytes().starts_with(&written)) {
                    let next = text.as_bytes().get(written.len());
                    shares[LETTERS.iter().position(|letter| Some(letter) == next).unwrap_or(END)] += share;
                }
                logits.extend(shares.map(f32::ln));
                self.1.push(written);
            }
            Ok((first, logits))
        }
    }

    fn search(texts: &'static [(&str, f32)], count: usize, is_distinct: bool) -> Vec<(String, f32)> {
        let [start, transcribe, previous, no_speech, no_timestamps] = [END as TokenId + 1; 5];
        let (spellings, first_timestamp) = (LETTERS.chunks(1).map(Vec::from).collect(), start + 1);
        let vocabulary =
            &Vocabulary { spellings, start, transcribe, previous, no_speech, no_timestamps, first_timestamp };
        let rules = &Rules { vocabulary, suppressed: &(vec![], None), timestamps: false };
        let wording: &dyn Fn(&str) -> String = &|text| text.to_lowercase().replace(',', "");
        let search = Search { rules, prefix: &[start], count, longest: 9, wording: is_distinct.then_some(wording) };
        let shown = |found: Hypothesis| {
            (String::from_utf8(vocabulary.spell(found.tokens)).unwrap(), (found.sum.exp() * 100.0).round() / 100.0)
        };
        search.run(&mut Scripted(texts, Vec::new())).unwrap().into_iter().map(shown).collect()
    }

    fn owned<const N: usize>(texts: [(&str, f32); N]) -> [(String, f32); N] {
        texts.map(|(text, share)| (text.into(), share))
    }

    #[test]
    fn a_wider_beam_finds_the_text_that_starts_less_likely() {
        let texts = &[("aa", 0.25), ("ab", 0.2), ("ac", 0.15), ("bc", 0.4)];
        assert_eq!(search(texts, 1, false), owned([("aa", 0.25)]));
        assert_eq!(search(texts, 2, false), owned([("bc", 0.4)]));
    }

    #[test]
    fn spellings_of_one_wording_take_one_place_and_the_likeliest_stands_for_them() {
        let texts =
            &[("a,bc", 0.4), ("abc", 0.2), ("Abc", 0.15), ("a,,bc,", 0.1), ("abc,", 0.06), ("acc", 0.06), ("b", 0.03)];
        assert_eq!(search(texts, 3, true), owned([("a,bc", 0.4), ("acc", 0.06), ("b", 0.03)]));
    }
}
