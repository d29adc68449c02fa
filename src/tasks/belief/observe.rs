//! Stage I: a vision model says where B is in each frame, and which way B faces.

use std::ops::RangeInclusive;
use std::sync::Arc;

use mishear_base::error::Result;
use serde_json::{Value, json};

use super::asking::ask_each;
use super::bearing::MicrophoneArray;
use super::clips::{Clip, Clips};
use super::evidence;
use super::key_frames::{KeyFrame, Visibility, schema};
use super::outputs::{Fault, Outputs, read_reply};
use super::pictures::{Cutter, Sampling};
use super::pose::{Pose, Track};
use super::sounds::Sound;
use super::sources::Sources;
use super::values::clock;
use crate::llm::{Chat, ChatMessage};
use crate::store::Database;

const PROMPT: &str = r#"These frames are from a camera on the head of person A. Another person, B, may be in them.
Describe B in each frame. Reply with a JSON object alone. Its "key_frames" is an object whose keys are the frames' times, in this order: TIMES. Each holds an object with:
- "visibility_to_camera": "visible", "occluded" if B is hidden or out of the picture, or "uncertain"
- "is_static": true if B is keeping roughly still, else false
- "distance": the metres from A to B, as a string such as "2.5"
- "direction": the degrees from the middle of the picture to B, negative to the left, as a string such as "-20"
- "b_orientation_to_camera": the side of B's head that is turned towards the camera: "front-left", "front-right", "back-left" or "back-right". Left and right are B's own, so "front-left" means that the camera sees B's face and left cheek
- "b_orientation_confidence": how sure that is, from 0 to 1"#;
const DESCRIPTION: &str = r#"
- "description": {"what B is doing": {"a landmark": "where it is"}}"#;

/// How clips are observed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ObserveOptions {
    /// Which frames the model is shown.
    pub sampling: Sampling,
    /// For a clip that has `audio`. By default, Aria's.
    pub array: MicrophoneArray,
    /// Take A to keep still in a clip that has no `poses`. Otherwise its evidence has no pose, and cannot be solved.
    pub assume_still: bool,
    /// Have the server hold the reply to a JSON Schema, which has no `description`. Not every server can.
    pub json_schema: bool,
}

impl Default for ObserveOptions {
    fn default() -> Self {
        Self { sampling: Sampling::default(), array: MicrophoneArray::aria(), assume_still: false, json_schema: false }
    }
}

/// What is known of a clip before the model has seen it.
struct Known {
    span: RangeInclusive<f64>,
    track: Arc<Track>,
    sounds: Vec<Sound>,
}

impl Clips {
    /// Shows each clip's `video` to a vision model. Each row comes back with the input of Stage II added to it.
    /// Check [`Outputs::stopped`].
    pub async fn observe(&self, database: &Database, chat: &Chat, options: &ObserveOptions) -> Result<Outputs> {
        let cutter = Cutter::new(options.sampling)?;
        let questions = self.map(|clip, sources| question(clip, sources, &cutter, options));
        let asked = ask_each(database, chat, "observe", questions).await?;
        let observations = asked.replies.into_iter().map(|asked| {
            let (reply, Known { span, track, sounds }) = asked?;
            let mut frames = read_reply(reply, |reply| key_frames(reply, &span))?;
            frames.iter_mut().for_each(|frame| frame.pose = track.at(frame.time));
            Ok(evidence::write([*span.start(), *span.end()], track.at(*span.end()), &frames, &sounds))
        });
        Ok(Outputs { stopped: asked.stopped, ..Outputs::new(asked.method, &self.0, without_observation, observations) })
    }
}

fn question(
    clip: &Clip,
    sources: &Sources,
    cutter: &Cutter,
    options: &ObserveOptions,
) -> Result<(ChatMessage, Known), Fault> {
    let row = clip.row.as_ref().map_err(String::clone)?;
    let (mut track, pictures) = (sources.poses(row)?, cutter.cut(row)?);
    let ends = [*pictures.span.start(), *pictures.span.end()];
    if !track.0.is_empty() {
        ends.into_iter().try_for_each(|time| track.require(time).map(drop))?;
    } else if options.assume_still {
        track = Track(ends.map(|time| (time, Pose { place: [0.0; 2], heading: 0.0 })).into()).into();
    }
    let mut sounds = sources.sounds(row, &pictures.span, &options.array)?;
    sounds.iter_mut().for_each(|sound| sound.place_on(&track));
    let times = Vec::from_iter(pictures.times.into_iter().map(clock));
    let text = PROMPT.replace("TIMES", &json!(times).to_string()) + if options.json_schema { "" } else { DESCRIPTION };
    let message =
        ChatMessage { images: pictures.images, schema: options.json_schema.then(|| schema(&times)), ..text.into() };
    Ok((message, Known { span: pictures.span, track, sounds }))
}

fn key_frames(reply: &Value, span: &RangeInclusive<f64>) -> Result<Vec<KeyFrame>, String> {
    let frames = KeyFrame::read_all(reply.get("key_frames").ok_or("it has no key_frames")?, span)?;
    match frames.iter().find(|frame| frame.visibility == Visibility::Visible && frame.orientation.is_none()) {
        Some(frame) => Err(format!("B is visible at {}, and has no b_orientation_to_camera", clock(frame.time))),
        None if frames.is_empty() => Err("its key_frames is empty".into()),
        None => Ok(frames),
    }
}

/// The clip's row, without what an earlier observation left in it.
fn without_observation(clip: &Clip) -> Value {
    let mut fields = clip.row.as_ref().ok().and_then(Value::as_object).cloned().unwrap_or_default();
    fields.retain(|name, _| !["visual_evidence", "error", "error_kind"].contains(&name.as_str()));
    fields.insert("id".into(), clip.id.clone());
    fields.into()
}
