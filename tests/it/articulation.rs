//! A quick voice whose sounds follow each other closely, and a recogniser that mishears more as they run together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mishear::{Asr, Audio, Job, Result, Tts, Voice};
use serde_json::{Value, json};

pub const TEXT: &str = "我現在在公園前面是銀行後面是書店左邊車站";
/// 50 ms.
const SOUND: usize = 800;
const SOUNDS: usize = 8;

#[derive(Clone, Default)]
pub struct Articulation {
    pub heard: Arc<AtomicUsize>,
}

impl Articulation {
    pub fn install(&self, job: Job) -> Job {
        job.voices([Voice::new("hiss", self.clone())]).asr(self.clone())
    }
}

/// Rows whose texts differ only in their punctuation, by speakers who have three each.
pub fn rows(count: usize) -> String {
    let row = |id: usize| json!({ "id": id, "text": format!("{TEXT}{}", "。".repeat(id)), "call": id / 3 });
    (0..count).map(|id| format!("{}\n", row(id))).collect()
}

impl Tts for Articulation {
    fn settings(&self) -> Result<Value> {
        Ok(json!({}))
    }

    /// Low and high hisses in turn, between two silences.
    fn speak(&self, text: &str) -> Result<Audio> {
        let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
        let white = std::iter::successors(Some(text.len() as u32), next).map(|state| state as i32 as f32 / 4e10);
        let (white, mut samples) = (Vec::from_iter(white.take(SOUNDS * SOUND + 2)), vec![0.0; 2 * SOUND]);
        let hiss = |(at, near): (usize, &[f32])| {
            near[0] + near[2] + if (at / SOUND).is_multiple_of(2) { 2.0 } else { -2.0 } * near[1]
        };
        samples.extend(white.windows(3).enumerate().map(hiss).chain([0.0; 2 * SOUND]));
        Ok(Audio::new(samples, 16_000))
    }
}

impl Asr for Articulation {
    fn settings(&self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn load(&self) -> Result<String> {
        Ok("cpu".into())
    }

    /// Two errors in clear speech, and up to 14 as the two hisses become alike.
    fn transcribe(&self, samples: &[f32]) -> Result<String> {
        self.heard.fetch_add(1, Ordering::SeqCst);
        let lowness = |sound: &[f32]| {
            sound.windows(2).map(|pair| pair[0] * pair[1]).sum::<f32>()
                / sound.iter().map(|sample| sample * sample).sum::<f32>()
        };
        let sounds = Vec::from_iter(samples.chunks(SOUND).skip(2).take(SOUNDS).map(lowness));
        let contrast = sounds.chunks(2).map(|pair| pair[0] - pair[1]).sum::<f32>() / (SOUNDS as f32 * 2.0 / 3.0);
        let errors = 2 + (12.0 * (1.0 - contrast).clamp(0.0, 1.0).powi(2)).round() as usize;
        Ok("貓狗魚鳥牛羊馬猴雞鴨虎兔蛇鼠".chars().take(errors).chain(TEXT.chars().skip(errors)).collect())
    }
}
