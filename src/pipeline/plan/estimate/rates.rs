//! How fast each stage works: timed on a few of the job's own utterances where that is free, and otherwise typical.

use std::time::{Duration, Instant};

use mishear_audio::Clip;
use mishear_base::error::{Error, Result};
use mishear_base::threads::try_map;

use super::work::{Sampled, Work};
use crate::pipeline::execute::synthesis::SynthesisRequest;
use crate::pipeline::execute::task::SpeechSource;
use crate::pipeline::plan::context::RunContext;
use crate::run::Resources;
use crate::store::audio::MemoryCache;
use crate::tts::Voice;

/// Core-seconds, on a processor with only AVX2: for a second of speech, and for a window of Whisper-base.
const TYPICAL: [f64; 2] = [0.22, 1.0];
/// A smaller job would be done not long after its trial.
const FEWEST_TAKES: usize = 50;
const TIMED_UTTERANCES: usize = 8;
const LONGEST_TIMED_SECONDS: f64 = 60.0;

struct Rate {
    /// What one call takes for a unit of work, while the other calls are under way.
    seconds: f64,
    resources: Resources,
    source: String,
}

pub struct Rates {
    loading: f64,
    /// Speech, then recognition.
    stages: [Rate; 2],
}

impl Rates {
    pub fn find(context: &RunContext, work: &Work, cores: usize, is_local: bool, needs_download: bool) -> Self {
        let short: Vec<_> = work.sample.iter().filter(|each| each.seconds <= LONGEST_TIMED_SECONDS).copied().collect();
        let stages = &context.stages;
        let objection = match () {
            () if !is_local => "the work is for other machines",
            () if needs_download => "the models are not downloaded yet",
            () if context.plan.todo.len() < FEWEST_TAKES => "the job is too small to need a trial",
            () if short.is_empty() => "the utterances are too long for a trial",
            () if stages.asr.capabilities().trial.is_none() && !stages.voices.iter().all(allows_trial) => NOT_OURS,
            () => {
                return Self::timed(context, work, &short, cores).unwrap_or_else(|cause| {
                    tracing::warn!("the trial failed: {cause}");
                    Self::typical(context, "the trial failed")
                });
            }
        };
        Self::typical(context, objection)
    }

    fn typical(context: &RunContext, reason: &str) -> Self {
        let source = format!("typical of the built-in model on a CPU; not timed, because {reason}");
        let rate = |seconds| Rate { seconds, resources: Resources::CPU, source: source.clone() };
        Self {
            loading: 0.0,
            stages: [TYPICAL[0], TYPICAL[1] * context.stages.asr.capabilities().trial.unwrap_or(1.0)].map(rate),
        }
    }

    fn timed(context: &RunContext, work: &Work, sample: &[Sampled], cores: usize) -> Result<Self> {
        let (stages, mut rates) = (&context.stages, Self::typical(context, NOT_OURS));
        // Another kind of voice is not called. The default one then speaks, to give Whisper something to hear.
        let are_ours = stages.voices.iter().all(allows_trial);
        let own = stages.voices.get(usize::from(work.voices.first().copied().unwrap_or(0))).filter(|_| are_ours);
        let Some(voice) = own.cloned().or_else(|| Voice::default_for(stages.norm.language()).ok()) else {
            return Ok(Self::typical(context, "the language has no built-in voice"));
        };
        let speaks = sample.iter().any(|each| each.key.variant.voice.is_some());
        if speaks && voice.tts.bytes_to_download() > 0 {
            return Ok(Self::typical(context, "the models are not downloaded yet"));
        }
        tracing::info!("timing the models on a few utterances");
        let start = Instant::now();
        let backend = stages.asr.capabilities().trial.map(|_| stages.asr.load()).transpose()?;
        speaks.then(|| voice.tts.load()).transpose()?;
        rates.loading = start.elapsed().as_secs_f64();

        // Each thread's first call is slower, and is not counted.
        let resources = [voice.tts.resources(), backend.as_ref().map_or(Resources::CPU, |_| stages.asr.resources())];
        let threads = resources.map(|resources| resources.calls(cores));
        let first = threads[0].max(threads[1]);
        let count = first + TIMED_UTTERANCES.next_multiple_of(first);
        let trial: Vec<_> = (0..count).map(|index| sample[index * sample.len() / count]).collect();
        let rate = |stage: usize, seconds: Vec<f64>, amount: fn(&Sampled) -> f64, backend: &str| {
            let timed = || trial.iter().map(amount).zip(&seconds).skip(first).filter(|(amount, _)| *amount > 0.0);
            let (amount, seconds) =
                timed().fold((0.0, 0.0), |sum, (amount, seconds)| (sum.0 + amount, sum.1 + seconds));
            let source = format!("timed here on {backend}, on {} of its utterances", timed().count());
            (amount > 0.0).then(|| Rate { seconds: seconds / amount, resources: resources[stage], source })
        };

        let (clips, seconds): (Vec<_>, _) =
            try_map(&trial, threads[0], |each| speak(context, &voice, each))?.into_iter().unzip();
        let speech = rate(0, seconds, |each| each.speech, &voice.tts.compute_backend().unwrap_or_default());
        let hear = |clip: &Clip| {
            time(|| stages.asr.transcribe_batch(&[&clip.samples()]).swap_remove(0)).map(|(_, seconds)| seconds)
        };
        let recognition = match backend {
            Some(backend) => rate(1, try_map(&clips, threads[1], hear)?, |each| each.windows, &backend),
            None => None,
        };
        for (stage, timed) in rates.stages.iter_mut().zip([speech.filter(|_| are_ours), recognition]) {
            if let Some(timed) = timed {
                *stage = timed;
            }
        }
        Ok(rates)
    }

    /// The stages work at the same time. Those that take cores share them.
    pub fn time(&self, work: &Work, cores: usize) -> Duration {
        let (mut on_cores, mut longest) = (0.0, 0.0_f64);
        for (rate, amount) in self.stages.iter().zip([work.speech, work.windows]) {
            let seconds = amount * rate.seconds / rate.resources.calls(cores) as f64;
            on_cores += if rate.resources.takes_core { seconds } else { 0.0 };
            longest = longest.max(seconds);
        }
        Duration::from_secs_f64(self.loading + longest.max(on_cores))
    }

    /// For each stage that has work to do.
    pub fn describe(&self, work: &Work) -> Vec<String> {
        let stages = [("speech", work.speech), ("recognition", work.windows)].into_iter().zip(&self.stages);
        stages
            .filter(|((_, amount), _)| *amount > 0.0)
            .map(|((name, _), rate)| format!("{name}: {}", rate.source))
            .collect()
    }
}

fn allows_trial(voice: &Voice) -> bool {
    voice.capabilities().trial.is_some()
}

const NOT_OURS: &str = "only the built-in models are tried out";

/// The utterance's audio, and the seconds that it took to make. Nothing stored is used, and nothing is kept.
fn speak(context: &RunContext, voice: &Voice, each: &Sampled) -> Result<(Clip, f64)> {
    let utterance = context.utterance(each.key)?;
    let speaker = match context.source(each.key, &utterance)?.map_err(|failure| Error::Take(failure.reason))? {
        SpeechSource::Recording(clip) => return Ok((clip, 0.0)),
        SpeechSource::Text(request) => request.speaker,
    };
    let text = context.corpus.layout.to_say(&utterance);
    let spoken = voice.tts.prepare_as(&text, &*context.front_end, &context.sweep.manner(&utterance))?;
    let request =
        SynthesisRequest { speaker, ..SynthesisRequest::new(&spoken, &*voice.tts, context.settings.reuses_clauses())? };
    time(|| Ok(request.clip(&MemoryCache::default(), |form| Clip::from_audio(voice.tts.speak(form)?))?.0))
}

fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_on_the_cpu_add_up_and_one_on_a_gpu_works_beside_the_other() {
        let work = Work { speech: 600.0, windows: 100.0, ..Work::default() };
        let seconds = |recognition, cores| {
            let stages = [(0.5, Resources::CPU), (2.0, recognition)];
            let stages = stages.map(|(seconds, resources)| Rate { seconds, resources, source: String::new() });
            Rates { loading: 3.0, stages }.time(&work, cores).as_secs()
        };
        let gpu = Resources::OFFLOADED.concurrency(4);
        assert_eq!([seconds(Resources::CPU, 2), seconds(Resources::CPU, 10)], [253, 53]);
        assert_eq!([seconds(gpu, 2), seconds(gpu, 10)], [153, 53]);
    }
}
