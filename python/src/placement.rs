//! Where a job runs, and how Python hears of its progress.

use std::num::NonZero;

use mishear::{Device, Job, Machine, Progress, RecogniserOptions, SpeechDevice};
use pyo3::prelude::*;
use serde::Deserialize;

use super::task::Task;

#[derive(Deserialize)]
pub struct Placement {
    device: Place,
    speech_device: Option<Place>,
    gpus: Vec<usize>,
    jobs: Option<NonZero<usize>>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Place {
    Auto,
    Cpu,
    Gpu,
}

impl Placement {
    pub fn for_recogniser(&self) -> RecogniserOptions {
        let mut options = RecogniserOptions::default();
        (options.device, options.gpus) =
            ([Device::Auto, Device::Cpu, Device::Gpu][self.device as usize], self.gpus.clone());
        options
    }

    pub fn prepare(&self, job: Job, task: &Task) -> Job {
        let speech_device = match (self.speech_device, self.device) {
            (Some(Place::Gpu), _) => SpeechDevice::Gpu,
            (Some(Place::Cpu), _) | (None, Place::Cpu) => SpeechDevice::Cpu,
            _ => SpeechDevice::Auto,
        };
        let (job, reporter) = (self.jobs.into_iter().fold(job, |job, jobs| job.jobs(jobs.get())), task.clone());
        job.speech_device(speech_device).speech_gpus(self.gpus.clone()).on_progress(
            move |&Progress { done, total, failed, score, unit, .. }| {
                reporter.post(move |host| {
                    host.call_method1("progress", (done, total, failed, score.cer(), unit.rate())).map(drop)
                })
            },
        )
    }

    pub fn into_machine(self, task: &Task) -> Machine {
        let task = task.clone();
        Machine::new(self.for_recogniser(), move |job| self.prepare(job, &task))
    }
}
