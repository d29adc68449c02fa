//! Seeded scenes whose truth is known, with evidence that has errors at chosen rates.

mod scene;
mod sound;

use std::path::{Path, PathBuf};

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::output::Output;
use mishear_base::random::Random;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::bearing::{MicrophoneArray, WINDOW, measure};
use super::direction::{Direction, Level, VISIBILITIES, wrap};
use super::evidence::Evidence;
use super::key_frames::{KeyFrame, Visibility};
use super::outputs::merged;
use super::pose::distance;
use super::solve::BACK_ANGLE;
use super::sounds::Sound;
use super::values::rounded;
use scene::{SECONDS, Scene};

/// What [`generate`] draws. One seed gives the same scenes at any error rates.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// 400 by default. Each eight have every visibility at both levels.
    pub scenes: usize,
    /// One seed always gives the same scenes.
    pub seed: u64,
    /// The share of frames with the wrong quadrant. By default 0.403, as in the paper's Stage I.
    pub orientation_error: f64,
    /// The standard deviation of B's direction, in degrees: 5 by default.
    pub direction_error: f64,
    /// That of B's distance, as a share of it: 0.15 by default.
    pub distance_error: f64,
    /// The audio's signal-to-noise ratio in decibels: 20 by default. Bearings are measured from that audio. With `None`,
    /// they are the true ones.
    pub snr: Option<f64>,
    /// At the simple level, `back` is beyond this angle on either side: 120 by default.
    pub back_angle: f64,
    /// Also keep the scenes whose answer even exact evidence leaves open.
    pub keep_ambiguous: bool,
    /// Also write each scene's audio, which is 1.8 MB.
    pub keep_audio: bool,
    /// Whether files that hold something else may be replaced.
    pub overwrite: bool,
}

impl GenerateOptions {
    /// With no error in any evidence.
    pub fn exact() -> Self {
        Self { orientation_error: 0.0, direction_error: 0.0, distance_error: 0.0, snr: None, ..Self::default() }
    }

    fn check(&self) -> Result<()> {
        let limits = [
            ("the number of scenes", self.scenes as f64, 1.0..=1e6),
            ("the orientation error", self.orientation_error, 0.0..=1.0),
            ("the direction error", self.direction_error, 0.0..=180.0),
            ("the distance error", self.distance_error, 0.0..=1.0),
            ("the signal-to-noise ratio", self.snr.unwrap_or(0.0), -60.0..=120.0),
            ("the back angle", self.back_angle, 90.0..=170.0),
        ];
        match limits.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => {
                Err(Error::Input(message!("{name} must be from {} to {}, not {value}", range.start(), range.end())))
            }
            None => Ok(()),
        }
    }
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            scenes: 400,
            seed: 0,
            orientation_error: 0.403,
            direction_error: 5.0,
            distance_error: 0.15,
            snr: Some(20.0),
            back_angle: BACK_ANGLE,
            keep_ambiguous: false,
            keep_audio: false,
            overwrite: false,
        }
    }
}

/// Writes `scenes.jsonl` into `folder`, and returns its path. Each row is the input of Stage II, with its `truth`.
pub fn generate(folder: impl AsRef<Path>, options: &GenerateOptions) -> Result<PathBuf> {
    options.check()?;
    let folder = Output::new(folder).overwrite(options.overwrite);
    folder.check_folder()?;
    let scenes = folder.join("scenes.jsonl");
    scenes.check_place()?;
    let all = |save: fn(&Output, &[u8]) -> Result<()>| {
        let line = |index| row(index, options, |name, wav| save(&folder.join(name), wav)).map(|row| format!("{row}\n"));
        save(&scenes, (0..options.scenes).into_par_iter().map(line).collect::<Result<String>>()?.as_bytes())
    };
    // The audio is written as it is made, so whatever is in its way must be found first.
    if options.keep_audio && folder.path().read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        all(Output::check_for)?;
    }
    all(Output::write).map(|()| scenes.path().into())
}

/// `save` is given the name and the bytes of its audio, if that is kept.
pub(super) fn row(index: usize, options: &GenerateOptions, save: impl Fn(&str, &[u8]) -> Result<()>) -> Result<Value> {
    let random = |purpose: &str| Random::new(options.seed, &format!("belief {purpose} {index}"));
    let (id, visibility, level) = (format!("scene-{:04}", index + 1), index % 4, Level::BOTH[index / 4 % 2]);
    let scene =
        Scene::draw(&mut random("scene"), visibility, (!options.keep_ambiguous).then_some((level, options.back_angle)));
    let mut row = json!({ "id": id, "simulated": true, "level": level.name() });
    if level == Level::Simple {
        row["back_angle"] = options.back_angle.into();
    }

    let speaking = sound::speaking(&mut random("pauses"));
    let record = || sound::record(&scene, &speaking, options.snr.unwrap_or(120.0), &mut random("sound"));
    let (audio, end) = ((options.snr.is_some() || options.keep_audio).then(record), f64::from(SECONDS));
    if let Some(audio) = audio.as_ref().filter(|_| options.keep_audio) {
        let name = format!("audio/{id}.wav");
        save(&name, &audio.to_wav().map_err(|cause| Error::Engine(format!("cannot encode {name}: {cause}")))?)?;
        row["audio"] = name.into();
    }
    let mut sounds = match audio.filter(|_| options.snr.is_some()) {
        Some(audio) => {
            measure(&audio, &MicrophoneArray::aria(), &(0.0..=end)).iter().filter_map(Sound::heard).collect()
        }
        None => true_sounds(&scene, &speaking),
    };
    sounds.iter_mut().for_each(|sound| sound.pose = Some(scene.at(sound.middle())[0]));

    let mut errors = random("errors");
    let frames = (0..=SECONDS).map(|second| frame(&scene, second.into(), options, &mut errors)).collect();
    let mut row = merged(row, Evidence { start: 0.0, end, pose: scene.at(end)[0], frames, sounds }.to_json());
    let (angle, visibility) = (scene.angle(end), VISIBILITIES[visibility]);
    row["truth"] = json!({ "belief_direction": level.answer(angle, options.back_angle).name(), "angle": rounded(angle, 1), "visibility": visibility });
    Ok(row)
}

fn true_sounds(scene: &Scene, speaking: &[bool]) -> Vec<Sound> {
    let sound = |window: usize| {
        let [a, b] = scene.at((window as f64 + 0.5) * WINDOW);
        let energy = Some(rounded(0.1 / distance(a.place, b.place), 6));
        Sound {
            time: window as f64 * WINDOW,
            angle: a.bearing_of(b.place),
            mirror_angle: None,
            energy,
            confidence: 1.0,
            pose: None,
        }
    };
    (0..speaking.len()).filter(|&window| speaking[window]).map(sound).collect()
}

/// Frames err independently. A wrong quadrant is a neighbour four times in five, and the confidence does not betray it.
fn frame(scene: &Scene, time: f64, options: &GenerateOptions, random: &mut Random) -> KeyFrame {
    let ([a, b], is_seen, rate) = (scene.at(time), scene.a_sees_b(time), options.orientation_error);
    let (is_wrong, slip) = (random.fraction() < rate, random.pick([-90.0, -90.0, 90.0, 90.0, 180.0]));
    let direction = wrap(a.bearing_of(b.place) + options.direction_error * random.normal());
    let metres = distance(a.place, b.place) * (options.distance_error * random.normal()).exp();
    KeyFrame {
        time,
        visibility: if is_seen { Visibility::Visible } else { Visibility::Occluded },
        is_static: !is_seen || scene.b_is_static(time),
        distance: is_seen.then_some(metres.max(0.1)),
        direction: is_seen.then_some(direction),
        orientation: is_seen.then(|| Direction::quadrant(scene.angle(time) + if is_wrong { slip } else { 0.0 })),
        confidence: rounded(1.0 - rate, 3),
        description: Value::Null,
        pose: Some(a),
    }
}
