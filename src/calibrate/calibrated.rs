//! What a calibration found.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mishear_base::error::Result;
use mishear_base::files;
use mishear_base::output::Output;
use mishear_report::{Report, counted};
use mishear_text::score::{Metric, Thresholds};
use serde_json::{Value, json};

use super::sentences::Sentence;
use super::trials::Heard;
use crate::audit::likeness::{Judged, Likeness, Measure, Samples};
use crate::speakers::Population;
use crate::tts::Voice;

/// How a calibration went.
pub struct Summary {
    pub path: PathBuf,
    pub has_audio: bool,
    pub is_by_speaker: bool,
    pub takes: usize,
    pub seed: u64,
}

/// A population, and how like the recordings its errors were on the speakers that were held out.
pub struct Calibrated {
    population: Population,
    voices: Vec<Voice>,
    summary: Summary,
    likeness: Likeness,
    metric: Metric,
    recordings: usize,
    speakers: usize,
    /// That of the recordings, and then those of the held-out takes.
    runs: Vec<String>,
}

impl Calibrated {
    pub(super) fn new(
        population: Population,
        voices: Vec<Voice>,
        summary: Summary,
        sentences: &[Sentence],
        real: &Heard,
        held_out: &[Heard],
    ) -> Result<Self> {
        let (mut samples, metric) = (Samples::default(), Metric::from(real.pairs[&sentences[0].id].norm));
        for Sentence { id, .. } in sentences {
            if let Some(take) = held_out.iter().find_map(|heard| heard.pairs.get(id)) {
                let [theirs, ours] =
                    [&real.pairs[id], take].map(|pair| Judged::new(pair, metric, Thresholds::default()));
                samples.add_pair(theirs?, ours?);
            }
        }
        let speakers = BTreeSet::from_iter(sentences.iter().filter_map(|sentence| sentence.speaker.as_ref())).len();
        let runs = [real].into_iter().chain(held_out).map(|heard| heard.run.clone()).collect();
        let likeness = samples.likeness(summary.seed);
        let mut calibrated =
            Self { population, voices, summary, likeness, metric, recordings: sentences.len(), speakers, runs };
        calibrated.population.name = "calibrated".into();
        calibrated.population.description = calibrated.description();
        calibrated.population.voices = calibrated.voice_names(Path::new("."))?;
        Ok(calibrated)
    }

    /// Fitted to all the recordings. Where a voice has no name or file to be found by, a job must be given the voices.
    pub fn population(&self) -> &Population {
        &self.population
    }

    /// False if the held-out takes' error rate, severities or causes are far from the recordings', and not by chance.
    pub fn is_near(&self) -> bool {
        self.misses().is_empty()
    }

    /// Refuses what [`save`](Self::save) would refuse, before any work.
    pub fn check_output(output: impl Into<Output>) -> Result<()> {
        rewriting(output.into()).check()
    }

    /// Writes the population's file. It replaces one that a calibration wrote, if that has not been edited since.
    pub fn save(&self, output: impl Into<Output>) -> Result<()> {
        let output = rewriting(output.into());
        let population =
            Population { voices: self.voice_names(files::folder_of(output.path()))?, ..self.population.clone() };
        output.write(sealed(&population.to_toml()).as_bytes())
    }

    /// `likeness` is as in a [comparison](crate::Comparison::to_json) of the recordings with the held-out takes.
    pub fn to_json(&self) -> Value {
        json!({
            "recordings": self.recordings, "speakers": self.speakers, "has_audio": self.summary.has_audio,
            "held_out_by_speaker": self.summary.is_by_speaker, "takes": self.summary.takes, "norm": self.metric.norm.to_string(),
            "is_near": self.is_near(), "runs": { "recordings": self.runs[0], "held_out": self.runs[1..] },
            "voices": self.population.voices, "population": self.population.settings(), "likeness": self.likeness.to_json(self.metric, 5),
        })
    }

    /// The test on the held-out speakers, for people.
    pub fn to_report(&self) -> Report {
        let (mut report, names) = (Report::about(["calibration"]), ["recordings", "held-out takes"].map(String::from));
        report.note(self.source());
        report.note(match (self.population.habits.is_empty(), self.summary.is_by_speaker) {
            (true, _) => "They are misheard no more than a clean voice is, so the population adds nothing to it.",
            (false, true) => "Each half of the speakers was fitted alone, and its population said the other half's sentences.",
            (false, false) => "Each half was fitted alone, and its population said the other half's sentences. The halves may share speakers, so the fit can look better than it is.",
        });
        if !self.summary.has_audio && !self.population.habits.is_empty() {
            report.note("With no audio to measure, the pace, pitch, pauses, rooms and devices are those of everyday.");
        }
        self.warning().into_iter().for_each(|warning| report.warn(warning));
        self.likeness.add_figures_to(&mut report, &names, self.metric);
        self.likeness.add_breakdowns_to(&mut report, &names, self.metric);
        report
    }

    /// What its user must be told, unless it [is near](Self::is_near).
    pub fn warning(&self) -> Option<String> {
        let cause = match self.likeness.estimates[Measure::CerRatio as usize].found.value {
            None | Some(1.1..) => {
                "The recordings are misheard less than these voices can be. Were they transcribed by another recogniser?"
            }
            Some(..0.9) => {
                "The recordings are misheard more than careless speech is. Do their texts match? If they are noisy, add a condition."
            }
            _ => "The error rate is right, but not the kinds of error.",
        };
        (!self.is_near()).then(|| {
            format!("NOT NEAR: the fit cannot get near the recordings ({}). {cause}", self.misses().join(", "))
        })
    }

    fn misses(&self) -> Vec<String> {
        let judged = [Measure::CerRatio, Measure::SeverityDistance, Measure::CauseDistance];
        let far =
            judged.map(|measure| self.likeness.estimates[measure as usize]).into_iter().filter(|each| each.is_far());
        far.filter_map(|each| Some(format!("{} {:.2}", each.measure.names()[1], each.found.value?))).collect()
    }

    fn source(&self) -> String {
        let rows = counted(self.recordings, if self.summary.has_audio { "recording" } else { "pair" });
        let by = if self.speakers > 0 { format!(" by {}", counted(self.speakers, "speaker")) } else { String::new() };
        format!("Fitted to {rows}{by}, in {}.", self.summary.path.file_name().unwrap_or_default().display())
    }

    fn description(&self) -> String {
        Vec::from_iter([Some(self.source()), self.warning()].into_iter().flatten()).join(" ")
    }

    /// As a file in this folder names them. Empty if one cannot be named.
    fn voice_names(&self, folder: &Path) -> Result<Vec<String>> {
        let name = |found_by: &String| match Voice::is_built_in(found_by) {
            true => Ok(found_by.clone()),
            false => Ok(files::relative_to(Path::new(found_by), folder)?.to_string_lossy().into_owned()),
        };
        let names = self.voices.iter().map(|voice| voice.found_by.as_ref().map(name)).collect::<Option<Result<_>>>();
        names.unwrap_or(Ok(Vec::new()))
    }
}

/// With a last line by which an unedited file is known.
fn sealed(text: &str) -> String {
    format!("{text}# calibrated: {}\n", &files::sha256(text)[..12])
}

fn rewriting(output: Output) -> Output {
    output.rewriting(|text, _| text.rsplit_once("# calibrated: ").is_some_and(|(body, _)| sealed(body) == text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_population_is_as_a_calibration_wrote_it() {
        let written = sealed(&Population::find("everyday").unwrap().to_toml());
        assert_eq!(written, include_str!("../../voices/populations/everyday.toml"));
    }
}
