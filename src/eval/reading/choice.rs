//! Finds which of a question's choices a reply picks, as a reader would.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use mishear_base::Remedy::EvalChoices;
use mishear_base::error::{Error, Result};
use mishear_base::{message, pattern};
use regex::Regex;

use super::mentions::{Kind, Mention, Mentions, is_letter};
use super::stated::set_apart;
use crate::eval::metrics::{fold, normalise};

/// The text of each option, with its choice's place.
type Options<'a> = &'a [(usize, String)];

pub struct Choices {
    names: Vec<String>,
    /// By what a whole reply must be.
    places: HashMap<String, usize>,
    /// Finds them within a reply.
    finder: AhoCorasick,
}

/// What a reply says in one way of answering.
enum Pick {
    One(usize),
    Several,
}

impl Choices {
    pub fn new(names: impl IntoIterator<Item = String>) -> Result<Self> {
        let (names, mut places) =
            (Vec::from_iter(names.into_iter().map(|name| name.trim().to_owned())), HashMap::new());
        for (place, name) in names.iter().enumerate() {
            if name.is_empty() || places.insert(normalise(name), place).is_some() {
                return Err(Error::Input(message!("{EvalChoices} has {name:?}, which is empty or there twice")));
            }
        }
        let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(names.iter().map(|name| fold(name)));
        let finder = finder.map_err(|cause| Error::Input(message!("there are too many choices: {cause}")))?;
        Ok(Self { names, places, finder })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The choice that is all of the text.
    pub fn named(&self, text: &str) -> Option<&str> {
        self.places.get(&normalise(text)).map(|&place| self.names[place].as_str())
    }

    /// The one choice that a reply picks.
    pub fn picked_in(&self, reply: &str, options: Options) -> Option<&str> {
        // A base model goes on to invent further questions.
        static NEXT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)\n\s*(?:[題题]目|[問问][題题]|question|Q) ?\d*[:：]"));
        let own = NEXT.find(reply).map(|next| &reply[..next.start()]);
        let pick = |text: &str| {
            set_apart(text).and_then(|answer| self.pick(&answer, options)).or_else(|| self.pick(text, options))
        };
        match own.and_then(pick).or_else(|| pick(reply))? {
            Pick::One(place) => Some(&self.names[place]),
            Pick::Several => None,
        }
    }

    /// The choice whose name or option is all of the text.
    fn whole(&self, text: &str, options: Options) -> Option<Pick> {
        self.places.get(&normalise(text)).map(|&place| Pick::One(place)).or_else(|| by_option(text, options))
    }

    /// From the plainest way of answering to the least plain.
    fn pick(&self, reply: &str, options: Options) -> Option<Pick> {
        if let Some(pick) = self.whole(reply, options) {
            return Some(pick);
        }
        let text = fold(reply).replace(['*', '`', '$'], "");
        let mentions = self.mentions(text.trim(), options);
        let is_open = |index: &usize| {
            !(mentions.is_denied(*index) || mentions.is_called_wrong(*index) || mentions.is_questioned(*index))
        };
        let open = Vec::from_iter((0..mentions.all.len()).filter(is_open));
        let among = |test: &dyn Fn(usize) -> bool| {
            only(open.iter().filter(|&&index| test(index)).map(|&index| mentions.all[index].choice))
        };
        let by_name = |index: usize| mentions.all[index].kind != Kind::Text;
        let favoured = || {
            let is_favoured = |index| by_name(index) && mentions.is_favoured(index);
            let is_listed = open.iter().any(|&index| is_favoured(index) && mentions.is_one_of_several(index));
            among(&is_favoured).filter(|pick| matches!(pick, Pick::One(_)) && !is_listed)
        };
        let last_line = || self.whole(mentions.text.lines().next_back()?, options);
        let is_ruled_out =
            |choice| (0..mentions.all.len()).any(|index| by_name(index) && mentions.all[index].choice == choice);
        let last_left = || {
            let is_wrong = |&index: &usize| by_name(index) && !mentions.is_questioned(index);
            let wrong = BTreeSet::from_iter((0..mentions.all.len()).filter(is_wrong).map(|at| mentions.all[at].choice));
            let left = (0..self.names.len()).filter(|choice| !wrong.contains(choice));
            (wrong.len() > 1 && wrong.len() + 1 == self.names.len()).then(|| only(left))?
        };
        (self.stated(&mentions, options))
            .or_else(|| heading(&mentions))
            .or_else(last_line)
            .or_else(favoured)
            .or_else(|| among(&by_name))
            .or_else(|| among(&|_| true).filter(|pick| !matches!(pick, Pick::One(choice) if is_ruled_out(*choice))))
            .or_else(last_left)
    }

    fn mentions<'a>(&self, text: &'a str, options: Options) -> Mentions<'a> {
        let named = self.finder.find_overlapping_iter(text).filter_map(|found| {
            let (bytes, choice) = (found.range(), found.pattern().as_usize());
            let kind = if is_letter(&self.names[choice]) { Kind::Letter } else { Kind::Word };
            // A letter is a choice only as a capital, or as in (b).
            let is_set_apart = text[..bytes.start].ends_with('(') && text[bytes.end..].starts_with(')');
            (kind == Kind::Word || is_letter(&text[bytes.clone()]) || is_set_apart).then_some(Mention {
                bytes,
                choice,
                kind,
            })
        });
        let (mut all, lower) = (Vec::from_iter(named), text.to_ascii_lowercase());
        for (choice, option) in options {
            let option = option.trim().trim_end_matches(['。', '.', ',', ';']).to_ascii_lowercase();
            let found = lower.match_indices(&option).filter(|_| option.chars().count() > 1);
            all.extend(found.map(|(at, _)| Mention {
                bytes: at..at + option.len(),
                choice: *choice,
                kind: Kind::Text,
            }));
        }
        Mentions::new(text, all)
    }

    /// What the last statement such as `答案是` says, unless it is only supposed. One that calls itself final outweighs others.
    fn stated(&self, mentions: &Mentions, options: Options) -> Option<Pick> {
        static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
            let noun = r"答案|答:|结论|正解|(?:正确|最佳|最合适|最可能)的?选[项择]|\banswer\b|\b(?:correct|best|right) (?:option|choice|one)";
            let copula = r"[\]】\s]*(?:应该|应当|应|就|可能|大概|仍然?|还|则|即|显然|最可能)*(?:[是为:]|选择?|\n|is\b|(?:would|should|must) be\b)";
            let verb = r"(?:故|应该?|所以|因此|我会?|本题|最终)(?:应该?)?选择?|\bI(?:'d| would| will)? (?:choose|pick|select|go with)";
            let correction = r"应该是|应为|而是|其实是|改[选为成]|\bactually,? (?:it's|it is)";
            let lead = r#"[\s:>#-]*(?:(?:probably|most likely|clearly) )?(?:选项|option|choice)?[\s(\[「"“'【]*"#;
            pattern(&format!(
                r"(?i)(?<final>最[终后]的?|final )?(?:(?:{noun})(?<copula>{copula}|[\]】])?|(?<verb>{verb})|(?<correction>{correction})){lead}"
            ))
        });
        let (text, mut last) = (mentions.text, [None, None]);
        for statement in STATEMENT.captures_iter(text) {
            let (whole, has) = (statement.get_match(), |name| statement.name(name).is_some());
            let index = mentions.all.binary_search_by_key(&whole.end(), |mention| mention.bytes.start).ok();
            let clause =
                String::from_iter(text[whole.end()..].chars().take(200).take_while(|c| !",。;\n".contains(*c)));
            let pick = match index {
                _ if is_supposed(&text[..whole.start()]) => None,
                Some(index) if mentions.is_questioned(index) => None,
                Some(index) if has("correction") && mentions.all[index].kind == Kind::Text => None,
                Some(index) if !has("copula") && !has("verb") && mentions.is_called_wrong(index) => None,
                Some(index) if mentions.is_one_of_several(index) => by_option(&clause, options).or(Some(Pick::Several)),
                Some(index) => Some(Pick::One(mentions.all[index].choice)),
                None if has("correction") => None,
                None if ["以上皆非", "以上都不", "都不对", "none of"]
                    .iter()
                    .any(|none| clause.to_lowercase().starts_with(none)) =>
                {
                    Some(Pick::Several)
                }
                None => self.whole(&clause, options),
            };
            let slot = &mut last[usize::from(!has("final"))];
            *slot = pick.or(slot.take());
        }
        last.into_iter().flatten().next()
    }
}

fn by_option(text: &str, options: Options) -> Option<Pick> {
    let text = normalise(text);
    only(options.iter().filter(|(_, option)| !text.is_empty() && normalise(option) == text).map(|(place, _)| *place))
}

fn only(choices: impl Iterator<Item = usize>) -> Option<Pick> {
    let choices = BTreeSet::from_iter(choices);
    choices.first().map(|&first| if choices.len() == 1 { Pick::One(first) } else { Pick::Several })
}

/// Whether the sentence that ends so has set a condition, or gives somebody else's view, and has drawn no conclusion since.
fn is_supposed(before: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let supposing = r"如果|若|假如|假设|倘|除非|要是|以为|乍看|有人|错误的?$|\b(?:if|unless|suppose|might think)\b|(?:wrong|incorrect) $";
        pattern(&format!(r"(?i)(?<supposing>{supposing})|[。!?\n;]|\. |所以|因此|故|但|\b(?:so|thus|therefore|but)\b"))
    });
    let near = &before[before.char_indices().nth_back(80).map_or(0, |(at, _)| at)..];
    WORDS.captures_iter(near).last().is_some_and(|last| last.name("supposing").is_some())
}

/// The choice that a reply opens with, as in `B. 台北`, unless it only begins to go through them all.
fn heading(mentions: &Mentions) -> Option<Pick> {
    static EXPLAINS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)解析|解释|说明|理由|因为|分析|explanation|because|reason"));
    let Mentions { text, all } = mentions;
    let first =
        all.first().filter(|first| !text[..first.bytes.start].replace("选项", "").contains(char::is_alphanumeric))?;
    let after = mentions.after(0).trim_start_matches([' ', '」', '】', ']', '"']);
    if mentions.is_one_of_several(0) || !after.starts_with(['.', ')', ':', '。', ',', '、', '\n', '(', '-', '—']) {
        return None;
    }
    let heads =
        |index: &usize| all[*index].kind != Kind::Text && mentions.after(*index).starts_with(['.', ')', ':', '、']);
    let is_alone = after.trim_start_matches(['.', ')', '。', ' ']).starts_with('\n');
    let is_list = (1..all.len()).find(heads).is_some_and(|next| {
        let is_in_order = first.choice == 0 && all[next].choice == 1 || mentions.is_called_wrong(0);
        is_in_order && !EXPLAINS.is_match(&text[first.bytes.end..all[next].bytes.start])
    });
    let is_brief = all.iter().skip(1).all(|other| other.kind == Kind::Text) && after.len() < 20;
    let is_refuted = (is_brief || after.starts_with(", ")) && mentions.is_called_wrong(0);
    (is_alone || !is_list && !is_refuted).then_some(Pick::One(first.choice))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is what a reader takes from the reply, or `-`, and then the reply.
    fn misread(names: &str, options: &str, cases: &str) -> Vec<String> {
        let choices = Choices::new(names.split(',').map(Into::into)).unwrap();
        let options = Vec::from_iter(options.split_terminator(',').map(fold).enumerate());
        let misread = |line: &str| {
            let (expected, reply) = line.trim().split_once(' ')?;
            let found = choices.picked_in(&reply.replace('¶', "\n"), &options).unwrap_or("-");
            (found != expected).then(|| format!("{found} for {}", line.trim()))
        };
        cases.lines().filter_map(misread).collect()
    }

    #[test]
    fn a_reply_picks_the_letter_that_a_reader_would_take_from_it() {
        let cases = r#"
            B b
            C （Ｃ）
            B 答案是b。
            B 我選B，因為DNA是雙股
            B 答案是B，因為A、C、D都不對
            B 答案是B，C不對
            B The answer is B, A and C are wrong.
            B B. 台北，而A是錯的
            B B，因為A只是合作關係
            C 不是A，是C
            B 是B不是A
            D A、B、C都不對，D才對
            D A, B and C are wrong, which leaves option D
            D A cat is a mammal, so D
            A A is right
            A The answer is A because it fits
            A The answer is A since B is wrong
            A A. 聯盟¶¶解析：¶B. 不對¶C. 不對
            B A. 聯盟：錯¶B. 合併：對¶C. 合作：錯¶D. 加盟：錯
            B A 是策略，C 是協議，D 是授權。綜上，故選B。
            B A和C各有道理。¶$$\boxed{B}$$
            B A和C各有道理。¶¶B
            B {"reason": "A 與 C 不符，答案是A的人弄錯了", "answer": "B"}
            B <answer>B</answer> A was tempting.
            B 【答案】B【解析】A項錯誤，C項正確但不合題意
            C 答案是A。等等，不對，應該是C。
            B 答案：B¶解析：很多人以為答案是A。
            B 若兩家公司消滅，則成立新公司，故選B
            B B¶¶題目：下列何者是水果？¶答案：C
            B 合併
            B 答案是「合併」。
            B 這不是聯盟，而是合併。
            D 維生素B
            D 答案是維生素B
            B 答案是B合併
            B 選項A：聯盟，不符合。¶選項B：合併，符合。¶選項C：合作，不符合。
            B A項指鬆散的合作，排除；C項，排除；D項，排除。
            B A is tempting, but the right one is B.
            C 先排除A和B，再比較C與D，C更合適。
            B B和C都有可能，但我傾向B。
            - 這題需要C語言的知識
            - A和C都不對
            - 請提供選項A到D的內容
            - 缺乏維生素C會怎樣
            - Vitamin B is good for you.
            - B型肝炎
            - B是錯的
            - 選項B不正確
            - B is wrong
            - B. 錯
            - 是B嗎？
            - A或B
            - A or B
            - 答案：A, C
            - 答案是以上皆非，B最接近
            - A. 甲¶B. 乙¶C. 丙
            - ABCD
            - 不是A
            - 不是A或B
            - 聯盟或合併"#;
        assert_eq!(misread("A,B,C,D", "聯盟,合併,合作,維生素B", cases), [""; 0]);
    }

    #[test]
    fn a_choice_may_be_a_word() {
        let cases = "不正確 这句话不正确
            play_music It is Play_Music.
            play It is play, not play_music
            正確 正確。這句話沒有不正確的地方
            1 答案是1，因為第12行
            - display 12
            - 正確或不正確";
        assert_eq!(misread("正確,不正確,play,play_music,1", "", cases), [""; 0]);
    }

    /// It would take very long if each choice or mention were held against each other one.
    #[test]
    fn many_choices_and_a_long_reply_are_read() {
        let choices = Choices::new((0..20_000).map(|n| format!("c{n}"))).unwrap();
        assert_eq!(choices.picked_in(&"c777 ".repeat(20_000), &[]), Some("c777"));
        assert!((0..20_000).step_by(7).all(|n| choices.picked_in(&format!("so c{n}"), &[]) == Some(&format!("c{n}"))));
    }
}
