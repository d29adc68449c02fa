//! The paper's three ways to ask a model for the belief, in our own words.

use serde_json::{Value, json};

use super::options::SolveOptions;
use crate::llm::{ChatMessage, Image};
use crate::tasks::belief::direction::Level;
use crate::tasks::belief::evidence::Evidence;
use crate::tasks::belief::key_frames::object;
use crate::tasks::belief::values::{required, text};

/// How a model is asked for the belief.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prompt {
    /// The paper's Stage II: a language model gets the evidence, and four rules.
    Rules,
    /// A baseline: a vision model gets the frames, and is addressed as A.
    Ego,
    /// The same, with A and B described from outside.
    Exo,
}

const EVIDENCE: &str = "\
Person A wears a camera and microphones, and person B is nearby. Work out where B believes A to be at the end of the clip.

In the evidence, x is east and y is north, in metres, and a_orientation_deg is clockwise from north. A direction or an \
angle is in degrees from where A looks, positive to the right. b_orientation_to_camera is the side of B's head that is \
turned towards A: front-left means that A sees B's left cheek. An angle in audio_evidence is where A hears B's voice.

1. If B is in plain sight at the end, answer with the side of B that A sees.
2. If not, use the sound, the frames nearest in time, and how A has moved. While B keeps still, B faces the way that B \
faced when last seen clearly.
3. Allow for A's own steps and turns before anything else. When A looks elsewhere, B has not moved.
4. As A moves, check B's place against how the angle and the loudness of the sound change.";
const EGO: &str = "You are wearing the camera that took these frames, and another person is near you. \
Where does that person think you are at the end, relative to the way that they face?";
const EXO: &str = "There are two people, A and B. These frames are from a camera on A's head. \
Take B's point of view: where is A at the end, relative to the way that B faces?";
const EXPLANATION: [&str; 3] = ["pathway", "angle", "evidence"];

impl Prompt {
    pub(super) fn name(self) -> &'static str {
        ["llm", "ego", "exo"][self as usize]
    }
}

pub fn about_evidence(evidence: &Evidence, level: Level, options: &SolveOptions) -> ChatMessage {
    let gate = format!(
        "B sees what is within {} degrees of straight ahead, and only hears the rest.",
        options.field_of_view / 2.0
    );
    asking(format!("{EVIDENCE}\n\n{gate}\n\n{}", evidence.to_json()), Vec::new(), level, options)
}

pub fn about_frames(prompt: Prompt, images: Vec<Image>, level: Level, options: &SolveOptions) -> ChatMessage {
    asking(if prompt == Prompt::Ego { EGO } else { EXO }.into(), images, level, options)
}

fn asking(task: String, images: Vec<Image>, level: Level, options: &SolveOptions) -> ChatMessage {
    let mut text = format!(
        "{task}\n\nReply with a JSON object alone. Its \"belief_direction\" is one of {}.",
        json!(level.names())
    );
    if level == Level::Simple {
        text += &format!(" \"back\" is more than {} degrees from straight ahead.", options.back_angle);
    }
    let mut fields = vec![("belief_direction", json!({ "type": "string", "enum": level.names() }))];
    if options.explain {
        text += " Also give \"pathway\": \"visual\" if B sees A and \"audio\" if not; \"angle\": the degrees from where B \
            looks to A, positive to the right; and \"evidence\": a short list of your reasons.";
        let reasons = json!({ "type": "array", "items": { "type": "string", "maxLength": 200 }, "maxItems": 3 });
        let angle = json!({ "type": "integer", "minimum": -180, "maximum": 180 });
        fields.extend(EXPLANATION.into_iter().zip([
            json!({ "type": "string", "enum": ["visual", "audio"] }),
            angle,
            reasons,
        ]));
    }
    ChatMessage { images, schema: options.json_schema.then(|| object(fields)), ..text.into() }
}

/// Any explanation is the model's own, and is not checked.
pub fn read(reply: &Value, level: Level, options: &SolveOptions) -> Result<Value, String> {
    let direction = required(reply, "belief_direction", |value| level.parse(&text(value)?))?;
    let mut json = json!({ "belief_direction": direction.name() });
    EXPLANATION.into_iter().filter(|_| options.explain).for_each(|name| json[name] = reply[name].clone());
    Ok(json)
}
