//! Reading a model's reply.
//!
//! The authors' baseline scripts take the first of 東, 西, 南 and 北 anywhere in it, which in a right
//! trace is the landmark's direction. This reads the conclusion.

use std::collections::BTreeSet;

use mishear_base::error::Result;
use mishear_text::lang::zh::Script;

use crate::eval::Side;
use crate::tasks::cor::case::Case;
use crate::tasks::cor::compass::{Direction, Relation};
use crate::tasks::cor::results::{Answer, Review};
use crate::tasks::cor::solve::Solver;
use crate::tasks::cor::trace;

const CONCLUSIONS: [&str; 4] = ["结论", "答案", "conclusion", "answer"];
const FACINGS: [&str; 6] = ["面朝", "面向", "朝向", "面对", "facing", "faces"];
const HEADINGS: [&str; 4] = ["第一步", "第二步", "第三步", "结论"];

pub fn judge(reply: &str, case: &Case) -> Result<Answer> {
    let reply = simplify(own_answer(reply))?;
    let mut names =
        case.landmarks.iter().chain([&case.speaker]).map(|place| simplify(&place.name)).collect::<Result<Vec<_>>>()?;
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    let directions = concluded(&reply, &names);

    let by_solver = || -> Result<String> {
        let reading = Solver::Phonetic.read(case.text(Side::Clean), &case.speaker, &case.landmarks)?;
        Ok(reading.map(|reading| trace::write(&case.speaker, &reading.clauses, &case.labels)).unwrap_or_default())
    };
    let right = Steps::of(&simplify(&case.trace.clone().map_or_else(by_solver, Ok)?)?, &names);
    let given = Steps::of(&reply, &names);
    let matching = [
        !given.relations.is_empty() && given.relations == right.relations,
        !given.bearings.is_empty() && given.bearings == right.bearings,
        reply.contains(HEADINGS[2]) && case.accepts(&directions),
    ];
    let share = |of: &[bool]| of.iter().filter(|&&holds| holds).count() as f64 / of.len() as f64;
    let wrong_relations = !given.relations.is_empty() && !matching[0];
    let review = Review {
        headings: share(&HEADINGS.map(|heading| reply.contains(heading))),
        steps: share(&matching),
        wrong_relations,
    };
    Ok(Answer { directions, review: Some(review) })
}

/// Without the further examples that the model goes on to invent.
fn own_answer(reply: &str) -> &str {
    let concludes = ["結論", "结论"].iter().filter_map(|word| reply.find(word)).min();
    concludes.and_then(|at| Some(&reply[..at + reply[at..].find("Audio:")?])).unwrap_or(reply)
}

fn simplify(text: &str) -> Result<String> {
    Ok(Script::shared().fold(&text.to_lowercase().replace(['*', ' '], "")))
}

/// The directions in `text`, but not those in a name such as 台北車站 or 北門.
fn mentioned(text: &str, names: &[String]) -> Vec<Direction> {
    let text = names
        .iter()
        .map(String::as_str)
        .chain(["台北", "东西"])
        .fold(text.to_owned(), |text, name| text.replace(name, "地"));
    let is_in = |direction: &Direction| {
        text.contains(['北', '东', '南', '西'][*direction as usize]) || text.contains(&direction.label().to_lowercase())
    };
    Direction::ALL.into_iter().filter(is_in).collect()
}

/// What the last conclusion says; failing that, the last statement of a facing; failing that, the
/// only direction that is mentioned at all.
fn concluded(reply: &str, names: &[String]) -> Vec<Direction> {
    let stated = |text: &str| {
        // 面朝北方時 is a supposition.
        let clauses =
            text.rsplit(['，', ',', '。', '.', '\n', '；', '(', '（']).filter_map(|clause| clause.rsplit('时').next());
        let facings = clauses.flat_map(|clause| after_each(clause, &FACINGS));
        facings.map(|facing| mentioned(facing, names)).find(|found| !found.is_empty())
    };
    let only = |text: &str| Some(mentioned(text, names)).filter(|found| found.len() == 1);
    let lines = after_each(reply, &CONCLUSIONS)
        .into_iter()
        .filter_map(|rest| rest.trim_start_matches([':', '：', '\n', '\r']).lines().next());
    let mut lines = lines.peekable();
    // A reply that concludes nothing is not rescued by the directions in its working.
    let found = if lines.peek().is_some() {
        lines.find_map(|line| stated(line).or_else(|| only(line))).or_else(|| stated(reply))
    } else {
        stated(reply).or_else(|| only(reply).filter(|_| !reply.contains(HEADINGS[0])))
    };
    // Naming three or four is repeating the instruction.
    found.filter(|found| found.len() <= 2).unwrap_or_default()
}

/// What follows each marker, up to the end of the next one. The last comes first.
fn after_each<'a>(text: &'a str, markers: &[&str]) -> Vec<&'a str> {
    let ends = markers.iter().flat_map(|marker| text.match_indices(marker).map(|(at, _)| at + marker.len()));
    let mut ends = Vec::from_iter(ends.chain([text.len()]));
    ends.sort_unstable();
    ends.windows(2).rev().map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// The first two steps of a trace.
struct Steps {
    relations: BTreeSet<(Relation, String)>,
    bearings: BTreeSet<(String, Vec<Direction>)>,
}

impl Steps {
    fn of(trace: &str, names: &[String]) -> Self {
        let (mut relations, mut bearings) = (BTreeSet::new(), BTreeSet::new());
        for line in trace.lines() {
            let field = |name: &str| {
                Some(
                    line.split_once(name)?
                        .1
                        .split_once(['=', ':', '：'])?
                        .1
                        .split(['，', ',', '。'])
                        .next()?
                        .to_owned(),
                )
            };
            let Some(landmark) = field("参考地标") else { continue };
            if let Some(said) = field("空间关系") {
                let relation = Relation::ALL
                    .into_iter()
                    .find(|&relation| said.contains(['前', '后', '左', '右'][relation as usize]));
                relations.extend(relation.map(|relation| (relation, landmark)));
            } else if let Some((_, lies)) = line.rsplit_once("方向") {
                bearings.insert((landmark, mentioned(lies, names)));
            }
        }
        Self { relations, bearings }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_conclusion_is_read_and_not_the_first_direction() {
        let cases = [
            ("藥局在東方，空間映射：面朝北方時，右邊=東方\n結論：使用者面朝北方", "North"),
            ("**结论**：\n南", "South"),
            ("結論：使用者面朝西方，因為北門在北方", "West"),
            ("北門在右邊，所以使用者面向西邊。", "West"),
            ("The user is facing East.", "East"),
            ("南", "South"),
            ("結論：使用者面朝北方或西方", "North West"),
            ("結論：使用者面朝東方\n\nAudio: 我現在在…\n結論：使用者面朝南方", "East"),
            ("<think>結論：北方</think>西方", "West"),
            ("<think>結論：北方", ""),
            ("我在台北的北門買東西", ""),
            ("可能是東方，也可能是南方", ""),
            ("第一步：…方向：北方\n空間映射：面朝北方時", ""),
            ("結論：使用者面朝東方、西方、南方或北方", ""),
            ("", ""),
        ];
        let read = |(reply, _)| {
            let found =
                concluded(&simplify(own_answer(crate::llm::without_thinking(reply))).unwrap(), &["北门".into()]);
            found.iter().map(|direction| direction.label()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(cases.map(read), cases.map(|case| case.1));
    }

    /// It would take very long if the rest of the reply were read again from each word.
    #[test]
    fn a_reply_that_repeats_itself_at_length_is_read() {
        let reply = format!("结论：面朝北方，{}", "答案面朝".repeat(5_000));
        assert_eq!(concluded(&reply, &[]), [Direction::North]);
    }
}
