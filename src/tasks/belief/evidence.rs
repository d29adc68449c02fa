//! The input of Stage II.

use serde_json::{Value, json};

use super::bearing::MicrophoneArray;
use super::clips::span_of;
use super::key_frames::KeyFrame;
use super::outputs::Fault;
use super::pose::{Pose, Track};
use super::sounds::Sound;
use super::sources::Sources;
use super::values::{clock, required, seconds};

const AT_THE_END: &str = "_at_clip_end";

#[derive(Debug, Clone)]
pub struct Evidence {
    pub start: f64,
    pub end: f64,
    /// A's, at the end.
    pub pose: Pose,
    pub frames: Vec<KeyFrame>,
    pub sounds: Vec<Sound>,
}

impl Evidence {
    /// Each frame has A's pose. Without an `array`, the audio is not read.
    pub fn read(row: &Value, array: Option<&MicrophoneArray>, sources: &Sources) -> Result<Self, Fault> {
        if let Some(fault) = Fault::of_row(row) {
            return Err(fault);
        }
        let (span, end, mut track) = (span_of(row)?, required(row, "end_time", seconds)?, sources.poses(row)?);
        let frames = row["visual_evidence"].get("key_frames");
        let mut frames =
            KeyFrame::read_all(frames.ok_or_else(|| "it has no visual_evidence.key_frames".to_owned())?, &span)?;
        let missing = || format!("A's pose is missing: it needs a_world{AT_THE_END} and a_orientation_deg{AT_THE_END}");
        let pose = Pose::read(row, AT_THE_END)?.or_else(|| track.at(end)).ok_or_else(missing)?;
        for frame in &mut frames {
            frame.pose = Some(frame.pose.map_or_else(|| track.require(frame.time), Ok)?);
        }
        let mut sounds = array.map(|array| sources.sounds(row, &span, array)).transpose()?.unwrap_or_default();
        if track.0.is_empty() {
            let seen =
                frames.iter().filter(|frame| frame.time < end).filter_map(|frame| Some((frame.time, frame.pose?)));
            track = Track(seen.chain([(end, pose)]).collect()).into();
        }
        sounds.iter_mut().for_each(|sound| sound.place_on(&track));
        Ok(Self { start: *span.start(), end, pose, frames, sounds })
    }

    /// Leaves what the paper's partial context has.
    pub fn make_partial(&mut self) {
        for frame in &mut self.frames {
            (frame.distance, frame.direction, frame.description) = (None, None, Value::Null);
        }
    }

    pub fn to_json(&self) -> Value {
        write([self.start, self.end], Some(self.pose), &self.frames, &self.sounds)
    }
}

/// As [`Evidence::read`] reads it.
pub fn write([start, end]: [f64; 2], pose: Option<Pose>, frames: &[KeyFrame], sounds: &[Sound]) -> Value {
    let mut json = json!({ "start_time": clock(start), "end_time": clock(end) });
    if let Some(pose) = pose {
        pose.write(&mut json, AT_THE_END);
    }
    json["visual_evidence"] = json!({ "key_frames": KeyFrame::write_all(frames) });
    if !sounds.is_empty() {
        json["audio_evidence"] = Sound::write_all(sounds);
    }
    json
}
