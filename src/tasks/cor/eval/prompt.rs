//! The paper's five conditions, in our own words.

use crate::eval::Side;
use crate::tasks::cor::case::Case;
use crate::tasks::cor::compass::{Direction, Place, Relation, multimodal_input};
use crate::tasks::cor::scene::Scene;
use crate::tasks::cor::{published, trace};

/// How a question is put to a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prompt {
    /// The task and the input.
    ZeroShot,
    /// With four examples and their answers.
    FewShot,
    /// With four examples and their reasoning.
    FewShotTrace,
    /// The task and the utterance, without the coordinates.
    NoCoordinates,
    /// The input alone, as a fine-tuned model was trained on it.
    Bare,
}

const TASK: &str = "使用者說出了自己的位置與周圍的地標。請判斷使用者面朝哪個方向。";
const GRID: &str = "座標的x往東增加，y往北增加，第一個座標是使用者的位置。";
const FORM: &str = "回答的最後一行請寫「結論：使用者面朝」，再接上方向（東方、西方、南方或北方）。";

impl Prompt {
    /// Every prompt.
    pub const ALL: &[Self] = &[Self::ZeroShot, Self::FewShot, Self::FewShotTrace, Self::NoCoordinates, Self::Bare];

    /// As results give it, such as `zero-shot`.
    pub fn name(self) -> &'static str {
        ["zero-shot", "few-shot", "few-shot-trace", "no-coordinates", "bare"][self as usize]
    }

    pub(super) fn published(self) -> (&'static str, &'static str, &'static str) {
        use published::{FEW_SHOT, FEW_SHOT_TRACE, FINE_TUNED, NO_COORDINATES, ZERO_SHOT};
        [ZERO_SHOT, FEW_SHOT, FEW_SHOT_TRACE, NO_COORDINATES, FINE_TUNED][self as usize]
    }

    pub(super) fn write(self, case: &Case, side: Side) -> String {
        let input = case.model_input(side);
        match self {
            Self::Bare => input,
            Self::NoCoordinates => format!("{TASK}{FORM}\n\nAudio: {}", case.text(side)),
            Self::ZeroShot => format!("{TASK}{GRID}{FORM}\n\n{input}"),
            Self::FewShot | Self::FewShotTrace => {
                format!("{TASK}{GRID}{FORM}\n\n{}{input}", examples(self == Self::FewShotTrace))
            }
        }
    }
}

/// One for each answer, at places that are on neither map.
fn examples(with_trace: bool) -> String {
    use {Direction::*, Relation::*};
    let example = |name: &str, (x, y): (i32, i32), facing: Direction, clauses: &[(Relation, &str)]| {
        let text: String = clauses.iter().map(|(relation, name)| format!("，{}是{name}", relation.word())).collect();
        let place = |&(relation, name): &(Relation, &str)| {
            let (dx, dy) = facing.towards(relation).step();
            (relation, Place { name: name.into(), x: x + dx, y: y + dy })
        };
        let scene =
            Scene { speaker: Place { name: name.into(), x, y }, facing, clauses: clauses.iter().map(place).collect() };
        let answer = if with_trace {
            trace::write(&scene.speaker, &scene.clauses, &[facing])
        } else {
            trace::conclusion(&[facing])
        };
        format!("{}\n{answer}\n\n", multimodal_input(&format!("我現在在{name}{text}"), &scene.landmarks()))
    };
    [
        example("美術館", (2, 3), East, &[(Front, "洗衣店")]),
        example("消防局", (7, 5), North, &[(Back, "幼兒園"), (Right, "唱片行")]),
        example("天文台", (4, 8), West, &[(Left, "動物園")]),
        example("溜冰場", (5, 1), South, &[(Front, "寵物店"), (Left, "修車廠")]),
    ]
    .concat()
}
