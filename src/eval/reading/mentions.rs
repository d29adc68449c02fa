//! The places where a reply speaks of a choice, and what it says of it there. The text is folded.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use mishear_base::pattern;
use mishear_text::unicode::is_han;
use regex::Regex;

/// How many characters around a mention are read, so that a long reply costs no more for each.
const REACH: usize = 60;
const OPENING: [char; 10] = [' ', '(', '[', '{', '「', '『', '【', '"', '“', '\''];
const CLOSING: [char; 10] = [' ', ')', ']', '}', '」', '』', '】', '"', '”', '\''];
const DENIAL: &str = r"(?:不是|并非|不会是|不可能是|不应?该?[是为选]|不能选|不要选|误选|排除|除了?|而非|非|不|\bnot|n't|\bnor|\bneither|\bthan|\bexcept|\beliminate|\brule out)";

pub fn is_letter(text: &str) -> bool {
    matches!(text.trim().as_bytes(), [b'A'..=b'Z'])
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Letter,
    /// The name of a choice that is no letter.
    Word,
    /// The text of an option.
    Text,
}

pub struct Mention {
    pub bytes: Range<usize>,
    pub choice: usize,
    pub kind: Kind,
}

pub struct Mentions<'a> {
    pub text: &'a str,
    /// In order. None is within another, or within a word.
    pub all: Vec<Mention>,
}

macro_rules! matches_pattern {
    ($text:expr, $($pattern:tt)*) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!($($pattern)*)));
        PATTERN.is_match($text)
    }};
}

impl<'a> Mentions<'a> {
    pub fn new(text: &'a str, mut all: Vec<Mention>) -> Self {
        let is_latin = |c: char| c.is_ascii_alphanumeric() || c == '_';
        all.retain(|Mention { bytes, .. }| {
            let (before, found, after) = (&text[..bytes.start], &text[bytes.clone()], &text[bytes.end..]);
            !(found.starts_with(is_latin) && before.ends_with(is_latin)
                || found.ends_with(is_latin) && after.starts_with(is_latin))
        });
        all.sort_by_key(|mention| (mention.bytes.start, Reverse(mention.bytes.end), mention.kind == Kind::Text));
        let mut reach = 0;
        all.retain(|mention| mention.bytes.start >= reach && std::mem::replace(&mut reach, mention.bytes.end) < reach);
        let mut mentions = Self { text, all };
        let mut are_terms =
            Vec::from_iter((0..mentions.all.len()).map(|index| mentions.is_in_a_term(index))).into_iter();
        mentions.all.retain(|_| are_terms.next() == Some(false));
        mentions
    }

    pub fn before(&self, index: usize) -> &'a str {
        let before = &self.text[..self.all[index].bytes.start];
        &before[before.char_indices().nth_back(REACH).map_or(0, |(at, _)| at)..]
    }

    pub fn after(&self, index: usize) -> &'a str {
        let after = &self.text[self.all[index].bytes.end..];
        &after[..after.char_indices().nth(REACH).map_or(after.len(), |(at, _)| at)]
    }

    /// Whether a letter is part of something else, as in 维生素B, B型肝炎, vitamin B and "A merger".
    fn is_in_a_term(&self, index: usize) -> bool {
        let (Mention { bytes, kind: Kind::Letter, .. }, after) = (&self.all[index], self.after(index)) else {
            return false;
        };
        let before = self.before(index).trim_end_matches(' ');
        const LEADS: &str = r"[选择项案是为答和或与及跟到至而但有除故即非不比看说得们以此于向乃应该了的在则对像定想猜测果若然么能要]|认为";
        const WORDS: &str = "option|choice|answer|letter|is|be|s|was|choose|select|pick|with|so|or|and|not|nor|but|than|thus|therefore|hence|\
                     think|believe|say|guess|that|as|since|because|while|only|both|probably|definitely|likely|out|except|of|to|for";
        let is_led = match before.chars().next_back() {
            Some(c) if is_han(c) => matches_pattern!(before, "(?:{LEADS})$"),
            Some(c) if c.is_ascii_lowercase() => matches_pattern!(before, r"(?i)\b(?:{WORDS})$"),
            _ => true,
        };
        const LINKS: &str =
            "is|are|was|or|and|because|since|as|given|due|for|based|which|seems|would|fits|best|here|though|but|not|if";
        let is_article = matches!(&self.text[bytes.clone()], "A" | "I")
            && matches_pattern!(after, "^[ '][a-z]")
            && !matches_pattern!(after, r"^ (?:{LINKS})\b")
            && self.all.get(index + 1).is_none_or(|next| next.bytes.start > bytes.end + 1);
        let heads_a_term = matches_pattern!(
            after,
            r"^(?: ?(?:型|细胞|淋巴|肝|群|族|股|超|级|区|点|类|组|公司|国|站|城|地|语言|[大小]调|波|链|端)|[-+#]\w|\+| cells?\b)"
        );
        !is_led && !matches_pattern!(after, r"^[.)]\s?\S")
            || is_article
            || heads_a_term && !self.is_before_its_text(index)
    }

    fn is_before_its_text(&self, index: usize) -> bool {
        let own = &self.all[index];
        self.all.get(index + 1).is_some_and(|next| next.choice == own.choice && next.bytes.start <= own.bytes.end + 1)
    }

    /// What stands between this mention and the next.
    fn gap(&self, index: usize) -> Option<&'a str> {
        Some(&self.text[self.all[index].bytes.end..self.all.get(index + 1)?.bytes.start])
    }

    /// Whether the next mention is in one list with this one, as in `A、C` and `A or B`.
    fn goes_on(&self, index: usize, by_commas: bool) -> bool {
        let Some(gap) = self.gap(index).map(|gap| gap.trim_start_matches(CLOSING).trim_end_matches(OPENING)) else {
            return false;
        };
        let is_alike =
            self.all[index].kind == self.all[index + 1].kind && self.all[index].choice != self.all[index + 1].choice;
        is_alike
            && (matches_pattern!(
                gap,
                r"(?i)^(?:[、/&和与及跟到至~]?|,? ?(?:或者?是?|还是|以及|or|and|nor))(?: ?(?:选项|option))?$"
            ) || by_commas && gap == ",")
    }

    /// Whether it is one of several that are offered together. A comma may instead begin a clause about the next.
    pub fn is_one_of_several(&self, index: usize) -> bool {
        let last = self.end_of_list(index, true);
        self.goes_on(index, false)
            || last > index && matches_pattern!(self.after(last).trim_start_matches(CLOSING), r"^(?:[。.\n]|$)")
    }

    fn end_of_list(&self, index: usize, by_commas: bool) -> usize {
        (index..index + 8).find(|&each| !self.goes_on(each, by_commas)).unwrap_or(index)
    }

    /// The rest of the clause that is about it and any others of its list, without the text of its option.
    fn verdict(&self, index: usize) -> &'a str {
        static END: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)[,。;!?\n]|\. [A-Z]|因为|由于|\b(?:because|since|as|but)\b"));
        // A verdict may instead close what is said of it, as in `A项指合作,排除`.
        static CLOSES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r",(?:故|应|可)?(?:排除|不?符合(?:题意)?|不?正确|错误|不选)[。;]?(?:选项)?$"));
        static TRAILING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i){DENIAL} ?(?:选项|option )?$")));
        let by_commas = !matches_pattern!(self.before(index).trim_end_matches(OPENING), r"(?i)(?:[是为选择:]|\bis)$");
        let mut last =
            self.end_of_list(index, by_commas && self.after(index).trim_start_matches(CLOSING).starts_with(", "));
        let is_its_text = |next: &Mention| next.kind == Kind::Text && next.choice == self.all[last].choice;
        last += usize::from(
            self.all.get(last + 1).is_some_and(is_its_text) && self.gap(last).is_some_and(|gap| gap.len() < 4),
        );
        let (after, gap) = (self.after(last), self.gap(last));
        let own = match gap.filter(|gap| gap.len() < after.len()).map(|gap| gap.trim_end_matches(OPENING)) {
            Some(gap) => &gap[..TRAILING.find(gap).map_or(gap.len(), |denial| denial.start())],
            None => after,
        };
        // The point after a letter ends no clause.
        let own = own.trim_start_matches(['.', ')', ':', ' ']);
        let next = self.all[last + 1..].iter().take(8).find(|next| next.kind != Kind::Text);
        let end = next.map_or(after.len(), |next| after.len().min(next.bytes.start - self.all[last].bytes.end));
        let line = after[..end].lines().next().unwrap_or_default();
        CLOSES
            .find(line)
            .map_or_else(|| &own[..END.find(own).map_or(own.len(), |end| end.start())], |last| last.as_str())
    }

    /// Whether the words before it, or before its list, deny it.
    pub fn is_denied(&self, index: usize) -> bool {
        let first = (index.saturating_sub(8)..=index).rev().find(|&each| each == 0 || !self.goes_on(each - 1, false));
        let before = self.before(first.unwrap_or(index)).trim_end_matches(OPENING);
        matches_pattern!(before, r"(?i){DENIAL}(?: be)? ?(?:选项|option)?$")
    }

    /// Whether the words after it call it wrong.
    pub fn is_called_wrong(&self, index: usize) -> bool {
        const CHINESE: &str = "(?:^|[^没不有])错|有错|不对|不正确|不是|不符|不成立|不合|不行|不可|不妥|不恰当|不太|有误|排除|不选|不能选|无关|[✗✘❌×]";
        let verdict = self.verdict(index);
        matches_pattern!(
            verdict,
            r"(?i){CHINESE}|\b(?:wrong|incorrect|false|isn't|aren't|(?:is|are|does|do) not|doesn't|cannot)\b"
        ) && !verdict.contains("没有错")
    }

    /// Whether it is asked about, and not put forward.
    pub fn is_questioned(&self, index: usize) -> bool {
        self.after(index).trim_start_matches(CLOSING).starts_with(['吗', '?', '呢'])
    }

    /// Whether the reply chooses it in so many words, or calls it right.
    pub fn is_favoured(&self, index: usize) -> bool {
        let before = self.before(index).trim_end_matches(OPENING);
        matches_pattern!(
            before,
            r"(?i)(?:选择?|[是为]|倾向于?|所以|因此|故|\b(?:choose|pick|select|go with|it's|it is|so|thus|therefore,?)) ?(?:选项|option)?$"
        ) || matches_pattern!(
            self.verdict(index),
            r"(?i)正确|对的?$|没错|符合|最|更(?:好|合|准确|恰当|贴)|才是|[✓✔✅√]|\b(?:correct|right|best|true)\b"
        )
    }
}
