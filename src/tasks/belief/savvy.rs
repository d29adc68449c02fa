//! SAVVY's questions (arXiv:2506.05414) as clips.
//!
//! A question asks where a wearer finds the other person. So that wearer is B, and A's clip is the other person's
//! recording of the same moment. This pairing is our reading of the paper.

use std::collections::{HashMap, HashSet};
use std::path::{self, Path};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::message;
use mishear_report::counted;
use serde_json::{Value, json};

use super::clips::{Clip, Clips, OWN_SPEECH, key, level_of};
use super::direction::Level;
use super::outputs::merged;
use super::values::{required, seconds, text};

const TASK: &str = "spatial_temporal_audio_direction_ego";
/// Its questions at the simple level state this edge of `back`.
const BACK_ANGLE: f64 = 120.0;
const AUDIO_TRACK: &str = "audio_track_results.json";

impl Clips {
    /// Reads SAVVY's ego-direction questions about the other person. `recordings` has a folder for each `video_id`, with its
    /// `video.mp4`, `poses.jsonl` and `audio_track_results.json`. Any `evidence` is joined to the questions by id.
    pub fn from_savvy(questions: impl AsRef<Path>, recordings: Option<&Path>, evidence: Option<Self>) -> Result<Self> {
        let path = questions.as_ref();
        let find = |folder: &Path| folder.read_dir().and_then(|_| path::absolute(folder)).cannot("read", folder);
        let (recordings, mut clips) = (recordings.map(find).transpose()?, Self::read(path)?.0);
        clips.retain(|clip| clip.row.as_ref().map_or(true, |row| row["task"] == TASK));
        let is_about_an_object =
            |clip: &mut Clip| clip.row.as_ref().is_ok_and(|row| row["anno_value"]["modality"] == "sound");
        let others = HashSet::<_>::from_iter(clips.extract_if(.., is_about_an_object).filter_map(|clip| key(&clip.id)));
        if clips.iter().all(|clip| clip.row.is_err()) {
            return Err(Error::Input(message!(
                "cannot use {}: it has no question about the other person whose task is {TASK}",
                path.display()
            )));
        }
        if !others.is_empty() {
            tracing::info!("left out: {} about an object, which has no belief", counted(others.len(), "question"));
        }
        for clip in &mut clips {
            clip.row = clip.row.clone().and_then(|question| as_clip(&question, recordings.as_deref()));
        }
        let mut evidence = evidence.map_or(Vec::new(), |evidence| evidence.0);
        evidence.retain(|clip| key(&clip.id).is_none_or(|id| !others.contains(&id)));
        Ok(Self(join(clips, evidence)))
    }
}

fn as_clip(question: &Value, recordings: Option<&Path>) -> Result<Value, String> {
    let level = level_of(question)?.ok_or("it has no level")?;
    let letter = required(question, "groundtruth", text)?;
    let mut options =
        question["options"].as_array().into_iter().flatten().filter_map(|option| option.as_str()?.split_once(':'));
    let answer =
        options.find(|(name, _)| name.trim() == letter.trim()).ok_or(format!("no option has the letter {letter:?}"))?.1;
    let time = |name| required(&question["anno_value"], name, seconds);
    let mut row = json!({
        "id": question["id"],
        "level": level.name(),
        "start_time": time("guest_zero_base_start_time")?,
        "end_time": time("guest_zero_base_stop_time")?,
        "truth": { "belief_direction": level.parse(answer)?.name() },
    });
    if level == Level::Simple {
        row["back_angle"] = BACK_ANGLE.into();
    }
    // The one who is asked does not speak, so the voice in the other's recording is that wearer's own.
    let is_own_voice = question["anno_value"]["is_me_speak"] == false;
    if is_own_voice {
        row[OWN_SPEECH] = json!([[row["start_time"], row["end_time"]]]);
    }
    if let Some(recordings) = recordings {
        let id = required(question, "video_id", |id| other_recording(&text(id)?))?;
        // SAVVY's own tracks are in folders without the `aea/`.
        let folders = [&id, id.rsplit('/').next().unwrap_or(&id)].map(|name| recordings.join(name));
        let files = [
            ("video", "video.mp4", true),
            ("poses", "poses.jsonl", false),
            ("audio_evidence", AUDIO_TRACK, !is_own_voice),
        ];
        for (name, file, is_needed) in files {
            let paths = folders.each_ref().map(|folder| folder.join(file));
            if let Some(path) = paths.iter().find(|path| path.exists()).or(paths.first().filter(|_| is_needed)) {
                row[name] = path.to_string_lossy().into();
            }
        }
    }
    Ok(row)
}

fn other_recording(id: &str) -> Result<String, String> {
    let other = [("rec1", "rec2"), ("rec2", "rec1")]
        .iter()
        .find_map(|(own, other)| Some(format!("{}{other}", id.strip_suffix(own)?)));
    let is_inside = mishear_base::files::stays_inside(Path::new(id));
    other.filter(|_| is_inside).ok_or_else(|| format!("{id:?} is not like aea/loc1_script2_seq1_rec1"))
}

/// The question's level and truth hold, and the evidence's other fields. Evidence for no question is an error.
fn join(mut questions: Vec<Clip>, evidence: Vec<Clip>) -> Vec<Clip> {
    let places = HashMap::<_, _>::from_iter(
        questions.iter().enumerate().filter_map(|(index, clip)| Some((key(&clip.id)?, index))),
    );
    for clip in evidence {
        let Some(&index) = key(&clip.id).and_then(|id| places.get(&id)) else {
            questions.push(Clip { row: clip.row.and(Err("no question has its id".into())), ..clip });
            continue;
        };
        let Ok(mut question) = questions[index].row.clone() else { continue };
        let has_own_audio = clip.row.as_ref().is_ok_and(|row| row["audio"].is_string());
        if has_own_audio && question["audio_evidence"].as_str().is_some_and(|track| !Path::new(track).exists()) {
            question["audio_evidence"] = Value::Null;
        }
        let settled = json!({ "level": question["level"], "truth": question["truth"] });
        questions[index] = Clip { row: clip.row.map(|row| merged(merged(question, row), settled)), ..clip };
    }
    questions
}
