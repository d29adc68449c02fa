//! `--device` and `--speech-device`.

use std::num::NonZero;

use mishear::{Device, Job, Machine, RecogniserOptions, SpeechDevice, Whisper};

use super::progress;

#[derive(Clone, clap::Args)]
pub struct Devices {
    /// Where Whisper and the built-in voices run: auto, cpu, gpu, or GPUs by number, as in gpu:1 or gpu:0,1
    #[arg(long, default_value = "auto", value_parser = recognition)]
    device: (Device, Vec<usize>),
    /// Where the built-in voices run, if not there: the same, or onnx-cpu. A GPU needs a cuda build, or ORT_DYLIB_PATH
    #[arg(long, value_name = "DEVICE", value_parser = speech)]
    speech_device: Option<(SpeechDevice, Vec<usize>)>,
}

impl Devices {
    pub fn place(&self, whisper: Whisper) -> Whisper {
        whisper.gpus(self.device.1.clone()).device(self.device.0)
    }

    pub fn for_recogniser(&self) -> RecogniserOptions {
        let mut options = RecogniserOptions::default();
        (options.device, options.gpus) = self.device.clone();
        options
    }

    /// Gives a job its cores, and the place where it speaks.
    pub fn prepare(&self, job: Job, jobs: Option<NonZero<u16>>) -> Job {
        let (device, gpus) = self.speech();
        jobs.into_iter().fold(job.speech_device(device).speech_gpus(gpus), |job, jobs| job.jobs(jobs.get().into()))
    }

    /// For the jobs that a file describes. Each shows its progress.
    pub fn into_machine(self, jobs: Option<NonZero<u16>>) -> Machine {
        Machine::new(self.for_recogniser(), move |job| {
            let mut display = progress::Display::default();
            self.prepare(job, jobs).on_progress(move |progress| display.show(progress))
        })
    }

    /// `--device gpu` moves speech too if it can, and does not insist.
    pub fn speech(&self) -> (SpeechDevice, Vec<usize>) {
        let (device, gpus) = self.device.clone();
        let follows = if device == Device::Cpu { SpeechDevice::Cpu } else { SpeechDevice::Auto };
        self.speech_device.clone().unwrap_or((follows, gpus))
    }

    /// Forgets `--device`, and returns whether it was given.
    pub fn drop_device(&mut self) -> bool {
        std::mem::take(&mut self.device).0 != Device::Auto
    }
}

fn recognition(text: &str) -> Result<(Device, Vec<usize>), &'static str> {
    match text {
        "auto" => Ok((Device::Auto, Vec::new())),
        "cpu" => Ok((Device::Cpu, Vec::new())),
        _ => gpus(text).map(|gpus| (Device::Gpu, gpus)).ok_or("give auto, cpu, gpu, or numbers as in gpu:0,1"),
    }
}

fn speech(text: &str) -> Result<(SpeechDevice, Vec<usize>), &'static str> {
    match text {
        "auto" => Ok((SpeechDevice::Auto, Vec::new())),
        "cpu" => Ok((SpeechDevice::Cpu, Vec::new())),
        "onnx-cpu" => Ok((SpeechDevice::OnnxCpu, Vec::new())),
        _ => gpus(text)
            .map(|gpus| (SpeechDevice::Gpu, gpus))
            .ok_or("give auto, cpu, onnx-cpu, gpu, or numbers as in gpu:0,1"),
    }
}

/// `gpu` alone has no numbers. Each number after the first may have its own `gpu:`.
fn gpus(text: &str) -> Option<Vec<usize>> {
    if text == "gpu" {
        return Some(Vec::new());
    }
    text.strip_prefix("gpu:")?.split(',').map(|each| each.strip_prefix("gpu:").unwrap_or(each).parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_named_by_their_numbers() {
        let named = ["gpu", "gpu:1", "gpu:0,2", "gpu:0,gpu:2"].map(|text| gpus(text).unwrap());
        assert_eq!(named, [vec![], vec![1], vec![0, 2], vec![0, 2]]);
        assert_eq!(["gpu:", "gpu1", "gpu:-1", "gpu:0,", "cuda", "0"].map(gpus), [const { None }; 6]);
    }
}
