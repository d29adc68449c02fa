//! The frames that a model is shown: cut from a video with ffmpeg, or chosen from a folder.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use serde_json::Value;
use tempfile::TempDir;

use super::clips::span_of;
use super::values::{clock, number, optional, required, rounded, text};
use crate::audit::natural_order;
use crate::llm::Image;

/// In seconds. A clip may end this long after its last frame.
const OVERRUN: f64 = 1.0;

/// Which frames of a clip a model is shown.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Sampling {
    /// At most this many, evenly spread, with one at the clip's end: 8 by default.
    pub frames: usize,
    /// In pixels: 768 by default. A video's frames are shrunk to it. A folder's are sent as they are.
    pub longest_side: u32,
    /// How many frames a second a folder holds, for a clip with no `fps` of its own: 1 by default.
    pub folder_fps: f64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { frames: 8, longest_side: 768, folder_fps: 1.0 }
    }
}

pub struct Pictures {
    /// The clip's, in seconds.
    pub span: RangeInclusive<f64>,
    pub times: Vec<f64>,
    pub images: Vec<Image>,
}

/// What it cuts lasts as long as it does.
pub struct Cutter {
    sampling: Sampling,
    folder: TempDir,
}

impl Cutter {
    pub fn new(sampling: Sampling) -> Result<Self> {
        if sampling.frames == 0 || sampling.longest_side < 16 {
            return Err(Error::Input("a model needs at least one frame, of at least 16 pixels".into()));
        }
        Ok(Self { sampling, folder: tempfile::tempdir().cannot("write in", &std::env::temp_dir())? })
    }

    pub fn cut(&self, row: &Value) -> Result<Pictures, String> {
        let (path, span) = (PathBuf::from(required(row, "video", text)?), span_of(row)?);
        std::fs::metadata(&path).cannot("read", &path).map_err(|error| error.to_string())?;
        let files = path.is_dir().then(|| frames_in(&path)).transpose()?;
        let (count, fps) = match &files {
            Some(files) => (files.len(), optional(row, "fps", number)?.unwrap_or(self.sampling.folder_fps)),
            None => probe(&path)?,
        };
        if !(0.001..=1000.0).contains(&fps) {
            return Err(format!("{} cannot have {fps} frames a second", path.display()));
        }
        let (start, last) = (*span.start(), count.saturating_sub(1) as f64 / fps);
        let end = if span.end().is_finite() { *span.end() } else { last };
        let [first, final_frame] = [(start * fps - 1e-6).ceil(), (end.min(last) * fps + 1e-6).floor()];
        if count == 0 || first > final_frame || end > last + OVERRUN.max(1.0 / fps) {
            let [start, end, last] = [start, end, last].map(clock);
            return Err(format!("{} has no frames for {start} to {end}; its last is at {last}", path.display()));
        }
        let (mut times, mut images) = (Vec::new(), Vec::new());
        for index in spread(first as usize, final_frame as usize, self.sampling.frames) {
            let time = rounded(index as f64 / fps, 3);
            let file = files
                .as_ref()
                .map_or_else(|| self.extract(&path, (index as f64 - 0.25) / fps), |files| Ok(files[index].clone()))?;
            images.push(Image::read(format!("Frame at {}:", clock(time)), &file).map_err(|error| error.to_string())?);
            times.push(time);
        }
        Ok(Pictures { span: start..=end, times, images })
    }

    /// The first frame from this time on.
    fn extract(&self, video: &Path, time: f64) -> Result<PathBuf, String> {
        let (side, mut ffmpeg) = (self.sampling.longest_side, Command::new("ffmpeg"));
        let shrink = format!("scale='min({side},iw)':'min({side},ih)':force_original_aspect_ratio=decrease");
        let jpeg =
            ["-frames:v", "1", "-vf", &shrink, "-q:v", "3", "-c:v", "mjpeg", "-bitexact", "-f", "image2pipe", "-"];
        let bytes = output(ffmpeg.args(["-ss", &format!("{:.4}", time.max(0.0))]), video, &jpeg)?;
        if bytes.is_empty() {
            return Err(format!("{} has no frame at {}", video.display(), clock(time)));
        }
        let file = self.folder.path().join(files::sha256(&bytes));
        files::write_atomically(&file, &bytes).map_err(|error| error.to_string())?;
        Ok(file)
    }
}

/// Up to `most` whole numbers from `first` to `last`. The last is always among them.
fn spread(first: usize, last: usize, most: usize) -> impl Iterator<Item = usize> {
    let gaps = (most - 1).min(last - first);
    (0..=gaps).rev().map(move |back| last - (back * (last - first)).checked_div(gaps).unwrap_or(0))
}

fn frames_in(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.cannot("read", folder).map_err(|error| error.to_string())?;
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    files.retain(|path| {
        !name(path).starts_with('.') && [".jpg", ".jpeg", ".png"].iter().any(|end| name(path).ends_with(end))
    });
    files.sort_by_cached_key(|path| natural_order(&name(path)));
    if files.is_empty() { Err(format!("{} has no JPEG or PNG file", folder.display())) } else { Ok(files) }
}

/// A video's number of frames, and how many it has in a second.
fn probe(video: &Path) -> Result<(usize, f64), String> {
    let entries =
        ["-select_streams", "v:0", "-show_entries", "stream=avg_frame_rate,duration:format=duration", "-of", "json"];
    let found: Value =
        serde_json::from_slice(&output(&mut Command::new("ffprobe"), video, &entries)?).unwrap_or_default();
    let read = || {
        let stream = found["streams"].get(0)?;
        let (frames, seconds) = stream["avg_frame_rate"].as_str()?.split_once('/')?;
        let fps = frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?;
        Some((
            (number(&stream["duration"]).or_else(|_| number(&found["format"]["duration"])).ok()? * fps + 0.01) as usize,
            fps,
        ))
    };
    read().ok_or_else(|| format!("{} has no video of a known length", video.display()))
}

/// The video can name only local files, so that a playlist cannot make it reach the network.
fn output(command: &mut Command, video: &Path, arguments: &[&str]) -> Result<Vec<u8>, String> {
    let mut input = std::ffi::OsString::from("file:");
    input.push(video);
    command.args(["-v", "error", "-protocol_whitelist", "file", "-i"]).arg(input).args(arguments).stdin(Stdio::null());
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .map_err(|cause| format!("cannot run {program}: {cause}; install ffmpeg, or give a folder of frames"))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!(
            "{program} cannot read {}: {}",
            video.display(),
            cause.trim().rsplit(": ").next().unwrap_or_default()
        ));
    }
    Ok(output.stdout)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_spread_evenly_up_to_the_last() {
        let cases = [((0, 90, 4), &[0, 30, 60, 90][..]), ((5, 7, 8), &[5, 6, 7]), ((0, 9, 1), &[9]), ((3, 3, 8), &[3])];
        for ((first, last, most), expected) in cases {
            assert_eq!(Vec::from_iter(spread(first, last, most)), expected);
        }
    }
}
