//! A clip's audio evidence: where B's voice came from, several times a second.

use mishear_base::files;
use serde_json::{Value, json};

use super::bearing::{Bearing, WINDOW};
use super::clips::items;
use super::pose::{Pose, Track};
use super::values::{degrees, number, optional, require_order, required, rounded, seconds, share};

#[derive(Debug, Clone)]
pub struct Sound {
    /// When its window begins.
    pub time: f64,
    pub angle: f64,
    /// The other angle that it could be, if the microphones are in a line.
    pub mirror_angle: Option<f64>,
    pub energy: Option<f64>,
    pub confidence: f64,
    /// In the middle of its window.
    pub pose: Option<Pose>,
}

impl Sound {
    pub fn heard(bearing: &Bearing) -> Option<Self> {
        let &Bearing { time, angle, mirror_angle, energy, confidence, .. } = bearing;
        Some(Self { time, angle: angle?, mirror_angle, energy: Some(energy), confidence, pose: None })
    }

    pub fn middle(&self) -> f64 {
        self.time + WINDOW / 2.0
    }

    pub fn place_on(&mut self, track: &Track) {
        self.pose = self.pose.or_else(|| track.at(self.middle()));
    }

    /// A list of bearings, or SAVVY's object with those of each second, or the path of a file with either.
    pub fn read_all(evidence: &Value) -> Result<Vec<Self>, String> {
        let timed = match evidence {
            Value::String(path) if path.ends_with(".json") => {
                let read = || {
                    Ok::<Value, Box<dyn std::error::Error>>(serde_json::from_str(&files::read_text(path.as_ref())?)?)
                };
                let inner = read().map_err(|cause| format!("cannot read {path}: {cause}"))?;
                let sounds =
                    if inner.is_string() { Err("it holds no bearings".into()) } else { Self::read_all(&inner) };
                return sounds.map_err(|cause| format!("{path}: {cause}"));
            }
            Value::Object(by_second) => {
                let mut timed = Vec::new();
                for (second, quarters) in by_second {
                    let (second, quarters) =
                        (seconds(&second.as_str().into())?, quarters.as_array().ok_or("a second must hold a list")?);
                    timed.extend(
                        (0..).zip(quarters).map(|(quarter, each)| (second + f64::from(quarter) * WINDOW, each.clone())),
                    );
                }
                // Keys may have been sorted as text.
                timed.sort_by(|a, b| a.0.total_cmp(&b.0));
                timed
            }
            _ => items(evidence)?
                .into_iter()
                .map(|each| Ok((required(&each, "time", seconds)?, each)))
                .collect::<Result<_, String>>()?,
        };
        require_order(timed.iter().map(|(time, _)| *time))?;
        let read = |(time, each): &(f64, Value)| {
            Self::read(*time, each).map_err(|cause| format!("at {time} s: {cause}")).transpose()
        };
        timed.iter().filter_map(read).collect()
    }

    /// `None` where nobody speaks.
    fn read(time: f64, each: &Value) -> Result<Option<Self>, String> {
        if !each.is_null() && each.get("angle").is_none() {
            return Err("it has no angle; write null where nobody speaks".into());
        }
        let Some(angle) = optional(each, "angle", degrees)? else { return Ok(None) };
        Ok(Some(Self {
            time,
            angle,
            mirror_angle: optional(each, "mirror_angle", degrees)?,
            energy: optional(each, "energy", number)?.or(optional(each, "clip_energy", number)?),
            confidence: optional(each, "confidence", share)?.unwrap_or(1.0),
            pose: Pose::read(each, "")?,
        }))
    }

    pub fn write_all(sounds: &[Self]) -> Value {
        let write = |sound: &Self| {
            let mut json =
                json!({ "time": sound.time, "angle": rounded(sound.angle, 1), "confidence": sound.confidence });
            for (name, value) in [("mirror_angle", sound.mirror_angle), ("energy", sound.energy)] {
                if let Some(value) = value {
                    json[name] = value.into();
                }
            }
            if let Some(pose) = sound.pose {
                pose.write(&mut json, "");
            }
            json
        };
        sounds.iter().map(write).collect()
    }
}
