//! A row's recording: a file, a stretch of one, or bytes that the corpus itself holds.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use mishear_audio::{self as audio, Audio, Channels};
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::threads::lock;
use serde::Deserialize;

use crate::io::spool::Spool;
use crate::row::fields::{Cell, Fields};

/// The audio columns of NeMo's manifests.
const OF_NEMO: [&str; 2] = ["audio_filepath", "audio_filename"];
/// NeMo's name for the one channel that is to be heard, from 0.
pub const CHANNEL: &str = "channel_selector";

pub struct Recording {
    /// For bytes that the corpus holds, only a name.
    pub path: PathBuf,
    pub(crate) held: Option<(Spool, usize)>,
    pub(crate) segment: Option<Segment>,
    pub(crate) recent: Recent,
}

/// The files that segments were last cut from, so that a long one is decoded once for all of its own.
#[derive(Clone, Default)]
pub struct Recent(Arc<Mutex<Vec<Arc<Decoded>>>>);

struct Decoded {
    /// Of the file's bytes.
    sha256: String,
    channel: Option<usize>,
    audio: Audio,
}

/// In seconds, as a NeMo manifest gives it.
#[derive(Clone, Copy)]
pub struct Segment {
    offset: f64,
    duration: Option<f64>,
    channel: Option<usize>,
}

impl Segment {
    /// `column` is the row's audio column.
    pub fn of(fields: &Fields, column: &str) -> Result<Option<Self>, String> {
        let seconds = |name| match fields.text(name).trim() {
            "" => Ok(None),
            text => match text.parse() {
                Ok(seconds @ 0.0..=f64::MAX) => Ok(Some(seconds)),
                _ => Err(format!("its {name}, {text}, is not a number of seconds")),
            },
        };
        if !OF_NEMO.contains(&column) {
            return Ok(None);
        }
        let channel = match fields.text(CHANNEL).trim() {
            "" | "average" => None,
            text => Some(text.parse().map_err(|_| format!("its {CHANNEL}, {text}, is not the number of a channel"))?),
        };
        Ok(match seconds("offset")? {
            Some(offset) => {
                Some(Self { offset, duration: seconds("duration")?.filter(|duration| *duration > 0.0), channel })
            }
            None => channel.map(|_| Self { offset: 0.0, duration: None, channel }),
        })
    }
}

/// The file that a cell of `column` names, if it is there. It is looked for from the corpus's `folder`, then where
/// Common Voice keeps it, and for NeMo from the working folder.
pub fn locate(folder: &Path, column: &str, name: &str) -> Option<PathBuf> {
    let here = OF_NEMO.contains(&column).then(|| name.into());
    [folder.join(name), folder.join("clips").join(name)].into_iter().chain(here).find(|path| path.is_file())
}

/// A cell is a path, or an object with a `path` as on the Hugging Face Hub. Empty if it names no file.
pub fn path_in(cell: &Cell) -> Option<String> {
    #[derive(Deserialize)]
    struct OnTheHub {
        #[serde(deserialize_with = "Option::deserialize")]
        path: Option<String>,
    }
    match cell.json().as_bytes() {
        [b'{', ..] => Some(serde_json::from_str::<OnTheHub>(cell.json()).ok()?.path.unwrap_or_default()),
        [b'[', ..] => None,
        _ => Some(cell.text().trim().into()),
    }
}

impl Recording {
    /// `last` keeps a file's hash for its next segment.
    pub fn sha256(&self, last: &mut Option<(PathBuf, String)>) -> Option<String> {
        let known = last.take().filter(|(path, _)| self.segment.is_some() && *path == self.path);
        let of_file = known.map(|(_, sha256)| sha256).or_else(|| self.bytes().ok().map(files::sha256))?;
        *last = Some((self.path.clone(), of_file.clone()));
        Some(self.with_segment(of_file))
    }

    /// Fails unless it still has this hash.
    pub fn decode(&self, sha256: Option<&String>) -> Result<Audio> {
        let Some(Segment { offset, duration, channel }) = self.segment else {
            return audio::decode(&self.unchanged(sha256)?.0);
        };
        let Decoded { audio, .. } = &*self.whole(channel, sha256)?;
        let (rate, end) = (f64::from(audio.rate), duration.map(|duration| offset + duration));
        let seconds = audio.samples.len() as f64 / rate;
        // Times are often rounded up.
        if let Some(past) = Some(end.unwrap_or(offset)).filter(|end| *end > seconds + 0.5) {
            return Err(Error::Take(format!("it lasts {seconds:.2} s, and the segment reaches {past:.2} s")));
        }
        let [start, end] =
            [offset, end.unwrap_or(seconds)].map(|time| ((time * rate).round() as usize).min(audio.samples.len()));
        Ok(Audio::new(audio.samples[start.min(end)..end].into(), audio.rate))
    }

    /// The kilobits that its file spends on a second of sound. `None` for a segment, or one that cannot be read.
    pub fn bit_rate(&self) -> Option<f64> {
        let bytes = self.segment.is_none().then(|| self.bytes().ok()).flatten()?;
        let audio = audio::decode(&bytes).ok().filter(|audio| !audio.samples.is_empty())?;
        Some(0.008 * bytes.len() as f64 * f64::from(audio.rate) / audio.samples.len() as f64)
    }

    /// Its file's bytes and their hash.
    fn unchanged(&self, sha256: Option<&String>) -> Result<(Vec<u8>, String)> {
        let bytes = self.bytes().map_err(|cause| Error::Take(cause.to_string()))?;
        let of_file = files::sha256(&bytes);
        if sha256 != Some(&self.with_segment(of_file.clone())) {
            return Err(Error::Take("it changed while the run was going".into()));
        }
        Ok((bytes, of_file))
    }

    fn whole(&self, channel: Option<usize>, sha256: Option<&String>) -> Result<Arc<Decoded>> {
        // A telephone call's segments take turns between its two channels.
        const KEPT: usize = 2;
        let is_it = |known: &&Arc<Decoded>| {
            known.channel == channel && sha256 == Some(&self.with_segment(known.sha256.clone()))
        };
        // Held meanwhile, or each thread would decode the file for its first segment.
        let mut recent = lock(&self.recent.0);
        if let Some(known) = recent.iter().find(is_it) {
            return Ok(Arc::clone(known));
        }
        let (bytes, sha256) = self.unchanged(sha256)?;
        let audio = channel.map_or_else(|| audio::decode(&bytes), |channel| one_channel(&bytes, channel))?;
        let decoded = Arc::new(Decoded { sha256, channel, audio });
        recent.retain(|known| (&known.sha256, known.channel) != (&decoded.sha256, channel));
        recent.insert(0, Arc::clone(&decoded));
        recent.truncate(KEPT);
        Ok(decoded)
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        self.held.as_ref().map_or_else(|| std::fs::read(&self.path), |(bytes, length)| bytes.head(*length))
    }

    fn with_segment(&self, of_file: String) -> String {
        self.segment.map_or(of_file.clone(), |Segment { offset, duration, channel }| {
            let channel = channel.map(|channel| format!(" {channel}")).unwrap_or_default();
            files::sha256(format!("{of_file} {offset} {duration:?}{channel}"))
        })
    }
}

fn one_channel(wav: &[u8], channel: usize) -> Result<Audio> {
    let refuse = |cause| Error::Take(format!("its channel {channel} cannot be taken: {cause}"));
    let Channels { samples, count, rate } = Channels::from_wav(wav).map_err(refuse)?;
    if channel >= count {
        return Err(refuse(format!("it has only {count}, and they count from 0")));
    }
    Ok(Audio::new(samples.into_iter().skip(channel).step_by(count).collect(), rate))
}
