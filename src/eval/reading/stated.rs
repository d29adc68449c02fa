//! The part of a reply that states its answer, apart from any reasoning before it and any explanation after it.

use std::sync::LazyLock;

use mishear_base::pattern;
use mishear_corpus::Fields;
use regex::Regex;
use serde::de::IgnoredAny;

/// In the order of their weight.
const ANSWER_KEYS: [&str; 14] = [
    "finalanswer",
    "最終答案",
    "最终答案",
    "answer",
    "答案",
    "correctanswer",
    "choice",
    "option",
    "選項",
    "选项",
    "label",
    "prediction",
    "intent",
    "result",
];
const EXPLANATION: &str = "解析|解[釋释]|[說说]明|理由|原因|依[據据]|(?:explanation|reason(?:ing)?|rationale)";

/// The first JSON object or list in a reply, which may stand in a code fence or among words.
pub fn json_in(reply: &str) -> Option<&str> {
    let value_at = |start: usize| {
        let mut values = serde_json::Deserializer::from_str(&reply[start..]).into_iter::<IgnoredAny>();
        values.next()?.ok().map(|_| &reply[start..start + values.byte_offset()])
    };
    reply.match_indices(['{', '[']).take(20).find_map(|(start, _)| value_at(start))
}

/// An answer that is set apart for a program to read: in JSON, in `\boxed{}`, or between `<answer>` tags.
pub fn set_apart(reply: &str) -> Option<String> {
    static TAGGED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?is)<answer>(.*?)</answer>|<\|begin_of_box\|>(.*?)<\|"));
    let tagged = || Some(TAGGED.captures_iter(reply).last()?.iter().skip(1).flatten().next()?.as_str().into());
    in_json(reply).or_else(|| boxed(reply)).or_else(tagged).filter(|answer| !answer.trim().is_empty())
}

fn in_json(reply: &str) -> Option<String> {
    let Fields(members) = Fields::from_json(json_in(&reply[reply.find('{')?..])?);
    let find = |name| members.iter().find(|(key, _)| key.to_lowercase().replace(['_', ' '], "") == name);
    let (_, answer) = ANSWER_KEYS.into_iter().find_map(find).or(members.first().filter(|_| members.len() == 1))?;
    Some(answer.text())
}

fn boxed(reply: &str) -> Option<String> {
    static STYLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(?:text|math)[a-z]*\s*\{([^{}]*)\}"));
    let (inside, mut depth) = (reply.rsplit_once(r"\boxed{")?.1, 1);
    let end = inside.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some(STYLE.replace_all(&inside[..end], "$1").into())
}

/// For an answer in free text. A reply that shows no part to be its answer is all answer.
pub fn stated_answer(reply: &str) -> String {
    static HEADED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?im)(?:(?:答案|答|結論|结论|\banswer)[* ]*[:：]|【答案】|^#+ *(?:答案|answer) *$)[*:：\s]*")
    });
    static IN_WORDS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:答案(?:應該|应该|應|应|就)?[是為为]|\banswer is\b)[*:：\s]*"));
    static SECTION: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"(?i)[\n。，,.；;（(\s][\s#*【]*(?:{EXPLANATION})[*】 ]*[:：\n]")));
    static REASON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)[\n。，,.；;（(][\s*]*(?:(?:這是|这是)?因[為为]|由[於于]|根[據据]|理由是|原因是|since\b|as\b|this is\b)|\s+because\b",
        )
    });
    if let Some(answer) = set_apart(reply) {
        return answer;
    }
    let before = |mark: &Regex, text: &'_ str| mark.find(text).map_or(text.len(), |found| found.start());
    let after = |mark: &Regex, text| Some(mark.find_iter(text).last()?.end());
    let unexplained = &reply[..before(&SECTION, reply)];
    let is_brief = unexplained.len() < reply.len() && unexplained.trim().lines().count() == 1;
    let start = after(&HEADED, reply).or_else(|| after(&IN_WORDS, unexplained));
    let answer = match start.or_else(|| after(&IN_WORDS, reply).filter(|_| !is_brief)) {
        Some(start) => reply[start..].split(['\n', '。']).next().unwrap_or_default(),
        None => reply,
    };
    let end = Some(before(&SECTION, answer).min(before(&REASON, answer))).filter(|&end| end > 0);
    answer[..end.unwrap_or(answer.len())].trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_told_from_its_reasoning_and_its_explanation() {
        let cases = [
            ("台北", "台北"),
            ("答案是台北，因為那裡是首都。", "台北"),
            ("台北。因為那裡是首都。", "台北"),
            ("台北\n\n解析：答案是從第二段找到的。", "台北"),
            ("先看第二段。\n理由：它提到首都。\n**答案**：台北", "台北"),
            ("答案是台北。那裡是首都。", "台北"),
            ("The answer is Paris because it is the capital.", "Paris"),
            ("```json\n{\"reason\": \"答案是高雄嗎\", \"answer\": 1.50}\n```", "1.50"),
            (r"所以 $\boxed{\text{12 公尺}}$。", "12 公尺"),
            (r"\boxed{\frac{1}{2}}", r"\frac{1}{2}"),
            ("因為下雨", "因為下雨"),
        ];
        assert_eq!(cases.map(|(reply, _)| stated_answer(reply)), cases.map(|case| case.1));
    }
}
