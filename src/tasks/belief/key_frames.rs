//! What Stage I says of each frame.

use std::ops::RangeInclusive;

use serde_json::{Map, Value, json};

use super::direction::{Direction, Level};
use super::pose::Pose;
use super::values::{SLACK, clock, degrees, metres, optional, require_order, required, seconds, share, text};

const ORIENTATION: &str = "b_orientation_to_camera";
const CONFIDENCE: &str = "b_orientation_confidence";
const VISIBILITY: &str = "visibility_to_camera";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Visibility {
    Visible,
    Uncertain,
    Occluded,
}

impl Visibility {
    const ALL: [Self; 3] = [Self::Visible, Self::Uncertain, Self::Occluded];

    pub fn name(self) -> &'static str {
        ["visible", "uncertain", "occluded"][self as usize]
    }

    fn read(value: &Value) -> Result<Self, String> {
        let name = text(value)?.trim().to_lowercase();
        Self::ALL
            .into_iter()
            .find(|each| each.name() == name)
            .ok_or_else(|| format!("{value} is not visible, occluded or uncertain"))
    }
}

#[derive(Debug, Clone)]
pub struct KeyFrame {
    pub time: f64,
    pub visibility: Visibility,
    pub is_static: bool,
    /// Of B, from A.
    pub distance: Option<f64>,
    pub direction: Option<f64>,
    /// The quadrant of B's frame that A is in.
    pub orientation: Option<Direction>,
    pub confidence: f64,
    pub description: Value,
    pub pose: Option<Pose>,
}

impl KeyFrame {
    /// Reads an object of frames by time. They must be in order, and within the clip.
    pub fn read_all(frames: &Value, clip: &RangeInclusive<f64>) -> Result<Vec<Self>, String> {
        let frames = frames.as_object().ok_or("key_frames must be an object, with a frame for each time")?;
        let read = |(time, frame): (&String, _)| {
            Self::read(time, frame).map_err(|cause| format!("the frame {time:?}: {cause}"))
        };
        let frames = frames.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        require_order(frames.iter().map(|frame| frame.time))?;
        match frames.iter().find(|frame| !(clip.start() - SLACK..=clip.end() + SLACK).contains(&frame.time)) {
            Some(Self { time, .. }) => {
                let [time, start, end] = [time, clip.start(), clip.end()].map(|time| clock(*time));
                Err(format!("the frame at {time} is outside the clip, which is from {start} to {end}"))
            }
            None => Ok(frames),
        }
    }

    fn read(time: &str, frame: &Value) -> Result<Self, String> {
        let visibility = required(frame, VISIBILITY, Visibility::read)?;
        let is_static = |value: &Value| value.as_bool().ok_or_else(|| format!("{value} is not true or false"));
        // A model may write anything of where B is when it cannot see B.
        let if_seen = |name, read: fn(&Value) -> _| match optional(frame, name, read) {
            Err(_) if visibility == Visibility::Occluded => Ok(None),
            other => other,
        };
        Ok(Self {
            time: seconds(&time.into())?,
            visibility,
            is_static: optional(frame, "is_static", is_static)?.unwrap_or(true),
            distance: if_seen("distance", metres)?,
            direction: if_seen("direction", degrees)?,
            orientation: optional(frame, ORIENTATION, |value| Level::Hard.parse(&text(value)?))?,
            confidence: optional(frame, CONFIDENCE, share)?.unwrap_or(1.0),
            description: frame["description"].clone(),
            pose: Pose::read(frame, "")?,
        })
    }

    /// As [`read_all`](Self::read_all) reads them, without what is not known.
    pub fn write_all(frames: &[Self]) -> Value {
        let write = |frame: &Self| {
            let mut json = json!({
                "is_static": frame.is_static,
                "distance": frame.distance.map(|metres| format!("{metres:.2}")),
                "direction": frame.direction.map(|degrees| format!("{degrees:.1}")),
                ORIENTATION: frame.orientation.map(Direction::name),
                CONFIDENCE: frame.orientation.map(|_| frame.confidence),
                VISIBILITY: frame.visibility.name(),
                "description": frame.description,
            });
            if let Some(fields) = json.as_object_mut() {
                fields.retain(|_, value| !value.is_null());
            }
            if let Some(pose) = frame.pose {
                pose.write(&mut json, "");
            }
            (clock(frame.time), json)
        };
        Map::from_iter(frames.iter().map(write)).into()
    }
}

/// The JSON Schema of a reply about the frames at these times.
pub fn schema(times: &[String]) -> Value {
    let number = |pattern: &str| json!({ "type": "string", "pattern": format!("^{pattern}$") });
    let frame = object([
        (VISIBILITY, json!({ "type": "string", "enum": Visibility::ALL.map(Visibility::name) })),
        ("is_static", json!({ "type": "boolean" })),
        ("distance", number("(0[.][1-9]|[1-9][0-9]?[.][0-9])")),
        ("direction", number("-?[0-9]{1,2}")),
        (ORIENTATION, json!({ "type": "string", "enum": Level::Hard.names() })),
        (
            CONFIDENCE,
            json!({ "type": "number", "enum": Vec::from_iter((0..=10).map(|tenths| f64::from(tenths) / 10.0)) }),
        ),
    ]);
    object([("key_frames", object(times.iter().map(|time| (time.as_str(), frame.clone()))))])
}

/// The JSON Schema of an object with just these fields.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let fields = Map::from_iter(fields.into_iter().map(|(name, schema)| (name.into(), schema)));
    json!({ "type": "object", "required": Vec::from_iter(fields.keys()), "properties": fields, "additionalProperties": false })
}
