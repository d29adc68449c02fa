//! One piece of a clip, heard window by window: its text, and what else was asked for.

use std::ffi::CString;

use mishear_base::error::Result;
use mishear_text::transcript::{Alternative, Token, Transcript, wording};

use super::beam::{Hypothesis, LONGEST, Search, Step};
use super::decoder::Decoder;
use super::decoding::Decoding;
use super::ffi::State;
use super::greedy::Greedy;
use super::no_speech::{self, Filter, Window};
use super::rules::Rules;
use super::timing;
use super::vocabulary::{LONGEST_PROMPT, TokenId};

const FRAMES_A_SECOND: usize = 100;
/// No window starts in the last 100 ms.
const FEWEST_FRAMES: usize = FRAMES_A_SECOND / 10;
/// Hypotheses whose timestamps are this near have stopped at one place.
const SLACK: usize = FRAMES_A_SECOND / 2;
const SENTENCE_ENDS: &str = ".!?。！？";

/// All that is the same for each piece.
pub struct Listener<'a> {
    pub decoding: &'a Decoding,
    pub rules: Rules<'a>,
    pub prompt: &'a [TokenId],
    /// The tokens that start a text, and name its language.
    pub task: &'a [TokenId],
    /// The `(layer, head)` pairs that follow the audio.
    pub heads: &'a [(usize, usize)],
}

pub struct Hearing {
    pub transcript: Transcript,
    /// Whether Whisper doubts what it wrote for some window.
    pub is_unsure: bool,
}

/// What has been heard of a piece so far.
#[derive(Default)]
struct Heard {
    filter: Filter,
    /// Those that have speech.
    windows: Vec<Window>,
    tokens: Vec<(TokenId, Token)>,
    /// Of the first window, which has all the audio.
    hypotheses: Vec<Hypothesis>,
}

impl Listener<'_> {
    /// Hears the state's spectrogram of so many frames, encoding only `positions` of a window if that is given.
    pub fn hear(&self, state: &mut State, frames: usize, positions: Option<usize>) -> Result<Hearing> {
        let (language, task) = (CString::new(self.decoding.language.whisper_code()).unwrap_or_default(), self.task);
        let mut heard = Heard::default();
        let mut receive = |decoder: &mut Decoder, window| self.take_in(&mut heard, decoder, window, task, frames);
        if self.decoding.beam_size == 1 {
            Greedy { language: &language, prompt: self.prompt, timestamps: self.rules.timestamps, positions }
                .run(state, &mut receive)?;
        } else {
            let (mut decoder, mut frame, mut before) = (Decoder::of(state), 0, self.prompt.to_vec());
            while frame + FEWEST_FRAMES < frames {
                decoder.encode(frame, positions)?;
                let (prefix, count) = (&self.prefix(&before, task), self.decoding.beam_size);
                let search = Search { rules: &self.rules, prefix, count, longest: LONGEST, wording: None };
                let Hypothesis { mut tokens, mut logprobs, .. } =
                    search.run(&mut decoder)?.into_iter().next().unwrap_or_default();
                let (length, advance) = self.unfinished(&tokens).unwrap_or((tokens.len(), frames));
                tokens.truncate(length);
                logprobs.truncate(length);
                before.extend(&tokens);
                receive(&mut decoder, Window { frame, tokens, logprobs })?;
                frame += advance;
            }
        }
        let is_unsure = heard.windows.iter().any(|window| no_speech::is_unsure(&window.logprobs));
        Ok(Hearing { transcript: self.transcript(heard), is_unsure })
    }

    fn prefix(&self, before: &[TokenId], task: &[TokenId]) -> Vec<TokenId> {
        let vocabulary = self.rules.vocabulary;
        let prompt = before.first().map(|_| &vocabulary.previous).into_iter();
        let prompt = prompt.chain(&before[before.len().saturating_sub(LONGEST_PROMPT)..]);
        prompt.chain(task).chain((!self.rules.timestamps).then_some(&vocabulary.no_timestamps)).copied().collect()
    }

    /// If a window ends in a segment that it did not close: the tokens before that one, and the frame where it starts.
    fn unfinished(&self, tokens: &[TokenId]) -> Option<(usize, usize)> {
        let frames = Vec::from_iter(tokens.iter().map(|&token| self.rules.vocabulary.frame(token)));
        let last_pair = frames.windows(2).rposition(|pair| matches!(pair, [Some(_), Some(_)]))?;
        frames[last_pair].filter(|_| !matches!(frames[..], [.., None, Some(_)])).map(|frame| (last_pair + 1, frame))
    }

    fn take_in(
        &self,
        heard: &mut Heard,
        decoder: &mut Decoder,
        window: Window,
        task: &[TokenId],
        frames: usize,
    ) -> Result<()> {
        let (vocabulary, details) = (self.rules.vocabulary, self.decoding.details);
        let no_speech = || {
            decoder.start(&[], 1)?;
            Ok(no_speech::probability(&decoder.step(&[(None, vocabulary.start)])?.1, vocabulary.no_speech as usize))
        };
        if !heard.filter.keeps(&vocabulary.spell(window.tokens.iter().copied()), &window.logprobs, no_speech)? {
            return Ok(());
        }
        let text = window.tokens.iter().copied().zip(&window.logprobs).filter(|(token, _)| *token < vocabulary.end());
        let (text, logprobs): (Vec<_>, Vec<f32>) = text.unzip();
        let mut times = Vec::new();
        if details.tokens {
            let tokens = [task, &[vocabulary.no_timestamps], &text, &[vocabulary.end()]].concat();
            let heads = decoder.attention(&tokens, self.heads)?;
            times = timing::seconds(&heads, task.len()..tokens.len() - 1, (frames - window.frame) / 2);
            let is_end = |mark: &str| mark.chars().count() == 1 && SENTENCE_ENDS.contains(mark);
            timing::shorten(&mut times, |index| str::from_utf8(vocabulary.spelling(text[index])).is_ok_and(is_end));
        }
        let (mut times, offset) = (times.into_iter(), window.frame as f64 / FRAMES_A_SECOND as f64);
        heard.tokens.extend(text.into_iter().zip(logprobs).map(|(id, logprob)| {
            (
                id,
                Token::new(
                    Some(f64::from(logprob).min(0.0)),
                    times.next().map(|time| offset + time.start..offset + time.end),
                ),
            )
        }));

        if details.alternatives > 1 && window.frame == 0 {
            let wording = &|text: &str| wording(text, self.decoding.language);
            // Only a loop goes on for much longer than the transcript, unless that stopped early.
            let longest = LONGEST.min(2 * window.tokens.len() + frames / 20);
            let (prefix, count) = (&self.prefix(self.prompt, task), details.alternatives);
            heard.hypotheses =
                Search { rules: &self.rules, prefix, count, longest, wording: Some(wording) }.run(decoder)?;
        }
        heard.windows.push(window);
        Ok(())
    }

    fn transcript(&self, Heard { windows, tokens, hypotheses, .. }: Heard) -> Transcript {
        let (vocabulary, details) = (self.rules.vocabulary, self.decoding.details);
        let mut transcript =
            Transcript::spelt_by(tokens.into_iter().map(|(id, token)| (vocabulary.spelling(id), token)));
        if !details.tokens {
            transcript.tokens.clear();
        }
        if details.alternatives == 0 {
            return transcript;
        }
        for hypothesis in hypotheses {
            // One that stops where the transcript went on in a later window goes on as that does.
            let is_closed = |pair: &[TokenId]| pair[0] < vocabulary.end() && vocabulary.frame(pair[1]).is_some();
            let (mut tokens, score) = (hypothesis.tokens.clone(), hypothesis.score());
            if let Some(last) = tokens.windows(2).rposition(is_closed)
                && let Some(stop) = vocabulary.frame(tokens[last + 1])
                && let Some(next) = windows.iter().position(|window| window.frame > 0 && window.frame + SLACK >= stop)
            {
                tokens.splice(last + 1.., windows[next..].iter().flat_map(|window| window.tokens.iter().copied()));
            }
            transcript
                .alternatives
                .push(Alternative::new(String::from_utf8_lossy(&vocabulary.spell(tokens)), Some(score.into())));
        }
        let own = wording(&transcript.text, self.decoding.language);
        if !transcript.alternatives.iter().any(|other| wording(&other.text, self.decoding.language) == own) {
            let logprobs = Vec::from_iter(windows.iter().flat_map(|window| &window.logprobs));
            let mean = logprobs.iter().copied().sum::<f32>() / logprobs.len() as f32;
            transcript
                .alternatives
                .push(Alternative::new(&transcript.text, Some(mean.into()).filter(|_| mean.is_finite())));
        }
        transcript.keep_distinct(details.alternatives, self.decoding.language);
        transcript
    }
}
