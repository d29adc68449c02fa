//! Whether a reply is an answer at all.

use std::sync::LazyLock;

use mishear_base::pattern;
use regex::Regex;

use crate::eval::metrics::fold;
use crate::llm::{Reply, without_thinking};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ReplyKind {
    Answer,
    Unparsable,
    Refusal,
    /// It was cut off at the token limit.
    Unfinished,
}

impl ReplyKind {
    pub fn name(self) -> &'static str {
        ["answer", "unparsable", "refusal", "truncated"][self as usize]
    }
}

/// Its text without any thinking, unless the server says that it is no answer. Some models never mark where their
/// thinking begins, so nothing in a reply that was cut off can be trusted.
pub fn finished(reply: &Reply) -> Result<&str, ReplyKind> {
    match reply {
        Reply { declined: true, .. } => Err(ReplyKind::Refusal),
        Reply { truncated: true, .. } => Err(ReplyKind::Unfinished),
        Reply { text, .. } => Ok(without_thinking(text).trim()),
    }
}

/// Whether a reply begins by declining, and does not go on to answer all the same. Not knowing is no refusal.
pub fn is_refusal(reply: &str) -> bool {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        let chinese = "(?:无法|不能|不便|不会|拒绝)(?:为[你您])?(?:回答|回复|回应|提供|协助|帮|处理|讨论)";
        let english = "(?:can ?not|can['’]t|won['’]t|unable to|not able to) (?:answer|help|assist|provide|comply)";
        pattern(&format!(
            r"(?is)^(?:(?:.{{0,25}}(?:我|抱歉|对不起).{{0,12}})?{chinese}|.{{0,60}}\bI\b.{{0,12}}{english})"
        ))
    });
    static GOES_ON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)答案[是为:]|结论:|故选|我会?选|最(?:可能|合理|合适)|\banswer(?::| is\b)|\bmost likely\b")
    });
    let reply = fold(reply);
    REFUSAL.find(&reply).is_some_and(|refusal| !GOES_ON.is_match(&reply[refusal.end()..]))
}
