//! What a voice is asked to say for one utterance, and the keys that the audio is looked up by.

use mishear_audio::conditions::SpeakerChannel;
use mishear_audio::{self as audio, Clip};
use mishear_base::error::Result;
use mishear_base::files;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::store::audio::AudioCache;
use crate::tts::{Spoken, Tts, TtsWarnings};

/// Raise this when a form would be cut elsewhere, or its clauses joined otherwise.
pub const CLAUSES_VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct SynthesisRequest {
    /// Each form to speak, with its cache key: the whole, or its clauses.
    pub pieces: Vec<(String, String)>,
    pub in_clauses: bool,
    /// How many of the pieces each part has. The parts of a passage are heard one by one.
    pub parts: Vec<usize>,
    pub warnings: TtsWarnings,
    /// What a take records of its speaker, and what is done to the voice's audio to make it theirs.
    pub speaker: Option<(Value, Box<SpeakerChannel>)>,
    #[serde(skip)]
    pub caveat: Option<String>,
}

impl SynthesisRequest {
    pub fn new(spoken: &Spoken, tts: &dyn Tts, in_clauses: bool) -> Result<Self> {
        Ok(Self::in_parts(spoken, &[], (tts, &tts.speech_key(tts.settings()?)), in_clauses))
    }

    /// With fewer than two `parts`, it is spoken whole. `voice` is its [speech key](Tts::speech_key).
    pub fn in_parts(spoken: &Spoken, parts: &[Spoken], (tts, voice): (&dyn Tts, &Value), in_clauses: bool) -> Self {
        let piece = |form: &str| {
            let form = if in_clauses { tts.clause_form(form) } else { form.into() };
            let mut cache_key = json!({ "form": form, "voice": voice, "resampler": audio::VERSION });
            cache_key.sort_all_objects();
            (form, files::sha256(cache_key.to_string()))
        };
        let parts = if parts.len() > 1 { parts } else { std::slice::from_ref(spoken) };
        let forms =
            Vec::from_iter(parts.iter().map(|part| if in_clauses { clauses(&part.form) } else { vec![&*part.form] }));
        let (parts, pieces) = (forms.iter().map(Vec::len).collect(), forms.into_iter().flatten().map(piece).collect());
        Self { pieces, in_clauses, parts, warnings: spoken.warnings(), speaker: None, caveat: spoken.caveat() }
    }

    /// Whether the utterance is its one piece, unchanged.
    pub fn is_one_piece(&self) -> bool {
        !self.in_clauses && self.pieces.len() == 1 && self.speaker.is_none()
    }

    /// Those of a take whose audio lasts this long. A room's echoes do not count as speech.
    pub fn flags(&self, seconds: f64) -> Vec<String> {
        let rt60 = self.speaker.as_ref().and_then(|(_, channel)| channel.room).map_or(0.0, |(rt60, _)| rt60);
        self.warnings.flags(seconds - rt60 * self.parts.len() as f64)
    }

    pub fn cache_keys(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(|(_, cache_key)| &**cache_key)
    }

    /// Each part, and the hashes of the stored pieces. `speak` is called for each piece that `cache` lacks.
    fn clips(&self, cache: &dyn AudioCache, speak: impl Fn(&str) -> Result<Clip>) -> Result<(Vec<Clip>, Vec<String>)> {
        let piece = |(form, cache_key): &(String, String)| cache.find_or_make(cache_key, &|| speak(form));
        let (mut clips, stored): (Vec<_>, Vec<_>) = self.pieces.iter().map(piece).collect::<Result<_>>()?;
        if self.in_clauses {
            let mut clauses = clips.into_iter();
            clips = self.parts.iter().map(|&count| Clip::join(&Vec::from_iter(clauses.by_ref().take(count)))).collect();
        }
        if let Some((_, channel)) = &self.speaker {
            clips = clips.iter().enumerate().map(|(part, clip)| channel.apply(clip, part)).collect::<Result<_>>()?;
        }
        Ok((clips, stored.into_iter().flatten().collect()))
    }

    /// As [`clips`](Self::clips), with the parts one after another, and the sample at which each later one starts.
    pub fn clip(
        &self,
        cache: &dyn AudioCache,
        speak: impl Fn(&str) -> Result<Clip>,
    ) -> Result<(Clip, Vec<usize>, Vec<String>)> {
        let (clips, stored) = self.clips(cache, speak)?;
        let mut starts = Vec::new();
        let whole = clips.into_iter().reduce(|mut whole, Clip(samples)| {
            starts.push(whole.0.len());
            whole.0.extend(samples);
            whole
        });
        Ok((whole.unwrap_or(Clip(Vec::new())), starts, stored))
    }
}

/// Cuts text or phonemes at their pauses. Commas and full stops are dropped, so that a clause is
/// the same wherever it stands. An ASCII mark counts only before a space: not in 3.5 or 1,200.
pub fn clauses(form: &str) -> Vec<&str> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    let mut marks = form.char_indices().peekable();
    while let Some((at, c)) = marks.next() {
        let next = marks.peek().map(|(_, next)| *next);
        let ends = "，。！？；".contains(c) || ",.!?;".contains(c) && next.is_none_or(char::is_whitespace);
        if (ends || next.is_none()) && form[start..at + c.len_utf8()].contains(char::is_alphanumeric) {
            let end = at + c.len_utf8();
            clauses.push(
                form[start..end]
                    .trim_matches(|c: char| c.is_whitespace() || "，。；,;".contains(c))
                    .trim_end_matches('.'),
            );
            start = end;
        }
    }
    if clauses.is_empty() { vec![form] } else { clauses }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_is_cut_at_its_pauses_and_never_inside_a_number() {
        let cases = [
            ("前面是銀行，後面呢？……好。", "前面是銀行|後面呢？|……好"),
            ("共1,200元, 約3.5成.", "共1,200元|約3.5成"),
            ("wo↓ ʦai↘,\ni↗nxa↗ŋ. xau↓ ma?", "wo↓ ʦai↘|i↗nxa↗ŋ|xau↓ ma?"),
            ("好，，「好」。」", "好|「好」"),
            ("……", "……"),
        ];
        assert_eq!(cases.map(|(form, _)| clauses(form).join("|")), cases.map(|(_, cut)| cut));
    }
}
