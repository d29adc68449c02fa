//! Whisper's tokens: their bytes, the special ones, and a prompt's.

use mishear_base::error::{Error, Result};
use rustc_hash::FxHashMap;
use tiktoken_rs::CoreBPE;

pub type TokenId = u32;

/// The most tokens that the decoder sees at once.
pub const TEXT_POSITIONS: usize = 448;
/// The most of them that are a prompt.
pub const LONGEST_PROMPT: usize = TEXT_POSITIONS / 2 - 1;

/// How GPT-2's tokeniser cuts a text before it merges bytes.
const PIECES: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";
/// What OpenAI's Whisper may not write, with or without a space before it, because it marks sounds and speakers.
const NOT_SPEECH: &str = r#"" # ( ) * + / : ; < = > @ [ \ ] ^ _ ` { | } ~ 「 」 『 』 << >> <<< >>> -- --- -( -[ (' (" (( ))
    ((( ))) [[ ]] {{ }} ♪♪ ♪♪♪ ♩ ♪ ♫ ♬ ♭ ♮ ♯"#;

pub struct Vocabulary {
    /// Of each text token. The token after the last of them ends a text.
    pub spellings: Vec<Vec<u8>>,
    pub start: TokenId,
    pub transcribe: TokenId,
    pub previous: TokenId,
    pub no_speech: TokenId,
    pub no_timestamps: TokenId,
    /// That of 0 s. Each later token is 20 ms more.
    pub first_timestamp: TokenId,
}

impl Vocabulary {
    pub fn end(&self) -> TokenId {
        self.spellings.len() as TokenId
    }

    /// Empty for a special token.
    pub fn spelling(&self, token: TokenId) -> &[u8] {
        self.spellings.get(token as usize).map_or(&[], Vec::as_slice)
    }

    pub fn spell(&self, tokens: impl IntoIterator<Item = TokenId>) -> Vec<u8> {
        tokens.into_iter().flat_map(|token| self.spelling(token)).copied().collect()
    }

    /// The frame of the spectrogram that a timestamp stands for, from the start of its window.
    pub fn frame(&self, token: TokenId) -> Option<usize> {
        token.checked_sub(self.first_timestamp).map(|steps| 2 * steps as usize)
    }

    fn by_spelling(&self) -> impl Iterator<Item = (&[u8], TokenId)> {
        self.spellings.iter().map(Vec::as_slice).zip(0..)
    }

    /// The text tokens that are never written, and the space, which may not come first.
    pub fn suppressed(&self) -> (Vec<TokenId>, Option<TokenId>) {
        let tokens = FxHashMap::from_iter(self.by_spelling());
        let marks = NOT_SPEECH.split_whitespace().flat_map(|mark| [mark.to_owned(), format!(" {mark}")]);
        let token_of = |mark: String| {
            // A note is suppressed by its first token, whatever comes after that.
            let is_note = matches!(mark.trim().chars().collect::<Vec<_>>()[..], ['♩'..='♯']);
            let shortest = if is_note { 2 } else { mark.len() };
            (shortest..=mark.len()).rev().find_map(|length| tokens.get(&mark.as_bytes()[..length]).copied())
        };
        (marks.chain([" -".into(), " '".into()]).filter_map(token_of).collect(), tokens.get(&b" "[..]).copied())
    }

    /// The tokens that OpenAI's Whisper makes of a prompt. whisper.cpp's own tokeniser gives others.
    pub fn of_prompt(&self, prompt: &str) -> Result<Vec<TokenId>> {
        let ranks = self.by_spelling().map(|(spelling, token)| (spelling.to_vec(), token)).collect();
        let tokeniser = CoreBPE::new(ranks, FxHashMap::default(), PIECES);
        let tokeniser = tokeniser.map_err(|cause| Error::Engine(format!("cannot tokenise the prompt: {cause}")))?;
        Ok(tokeniser.encode_ordinary(&format!(" {}", prompt.trim())))
    }
}
