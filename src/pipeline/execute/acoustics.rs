//! A run's conditions, with the recordings and the talkers that they need.

use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use mishear_audio::Clip;
use mishear_audio::conditions::CLEAN;
use mishear_audio::conditions::{self, Condition, Kind, Recordings, Sources};
use mishear_base::Remedy;
use mishear_base::Remedy::{JobImpulseDir, JobNoiseDir};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_base::threads::{self, lock};
use once_cell::sync::OnceCell;
use serde_json::{Map, Value, json};

use super::synthesis::SynthesisRequest;
use crate::run::RunSettings;
use crate::store::audio::{AudioCache, AudioStore};
use crate::tts::Voice;

/// What each talker of the babble says. It is not taken from the corpus, so that a take depends on no other row.
const TALK: [(&str, &str); 7] = [
    ("zf_xiaoxiao", "我昨天晚上煮了一大鍋湯結果大家都說太鹹所以今天打算再加一點水"),
    ("zf_xiaoyi", "聽說下個禮拜天氣會變冷你記得把厚外套和棉被先拿出來曬一曬"),
    ("zf_xiaobei", "那部電影的結局實在讓人想不到我回家以後還跟妹妹討論了很久"),
    ("zm_yunxia", "老師要我們分組做報告可是到今天連題目都還沒有決定真的很麻煩"),
    ("zm_yunxi", "最近水果的價錢漲了不少我媽媽說等到夏天芒果應該就會比較便宜"),
    ("zm_yunjian", "上半場他們一直落後沒想到最後三分鐘連續投進好幾球就逆轉了"),
    ("zm_yunyang", "公司打算明年換一套新的系統所以每個部門都要派兩個人去上課"),
];

/// The steps that draw on a folder: their kind, their form and the folder's option.
const NOISES: (Kind, &str, Remedy) = (Kind::Noise, "noise:SNR", JobNoiseDir);
const IMPULSES: (Kind, &str, Remedy) = (Kind::Impulses, "reverb:files", JobImpulseDir);

/// As a user asks for them.
pub struct Asked {
    pub conditions: Vec<String>,
    pub folders: Folders,
}

#[derive(Default)]
pub struct Folders {
    pub noises: Option<PathBuf>,
    pub impulses: Option<PathBuf>,
}

impl Default for Asked {
    fn default() -> Self {
        Self { conditions: vec![CLEAN.into()], folders: Folders::default() }
    }
}

pub struct Acoustics {
    /// In the order of their names.
    pub conditions: Vec<Condition>,
    noises: Option<Recordings>,
    impulses: Option<Recordings>,
    /// Empty unless a condition has babble.
    talkers: Vec<(Voice, &'static str)>,
    talk: OnceCell<Vec<Clip>>,
    /// The speaker in each voice's settings, which can be slow to get.
    speakers: Mutex<HashMap<String, String>>,
}

impl Acoustics {
    /// Refuses whatever would fail later. Loads no model.
    pub fn new(asked: &Asked) -> Result<Self> {
        let mut conditions: Vec<_> =
            asked.conditions.iter().map(|text| Condition::parse(text)).collect::<Result<_>>()?;
        conditions.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(pair) = conditions.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(Error::Input(message!("the condition {:?} is given twice", pair[0].name)));
        } else if !(1..=usize::from(u16::MAX)).contains(&conditions.len()) {
            return Err(Error::Input(message!("a run needs from 1 to {} conditions", u16::MAX)));
        }
        let acoustics = Self::of(conditions, &asked.folders)?;
        let unused = [
            (asked.folders.noises.is_some() && acoustics.noises.is_none(), NOISES),
            (asked.folders.impulses.is_some() && acoustics.impulses.is_none(), IMPULSES),
        ];
        match unused.into_iter().find(|(unused, _)| *unused) {
            Some((_, (_, form, option))) => {
                Err(Error::Input(message!("{option} is given, but no condition has {form}")))
            }
            None => Ok(acoustics),
        }
    }

    /// The conditions that a run's settings record, with this machine's recordings.
    pub fn from_settings(settings: &RunSettings, folders: &Folders) -> Result<Self> {
        let names = settings.conditions.iter();
        let steps = |name: &str| settings.acoustics["steps"][name].as_str().unwrap_or_default();
        Self::of(names.map(|name| Condition::from_steps(name, steps(name))).collect::<Result<_>>()?, folders)
    }

    fn of(conditions: Vec<Condition>, folders: &Folders) -> Result<Self> {
        let uses = |kind| conditions.iter().flat_map(|condition| &condition.steps).any(|step| step.kind == kind);
        let recordings = |(kind, form, option), folder: Option<&Path>| {
            let lacking =
                || Error::Input(message!("the condition {form} needs a folder of recordings; name one with {option}"));
            uses(kind).then(|| Recordings::find(folder.ok_or_else(lacking)?)).transpose()
        };
        let talkers = TALK.iter().filter(|_| uses(Kind::Babble)).map(|(name, text)| Ok((Voice::find(name)?, *text)));
        Ok(Self {
            noises: recordings(NOISES, folders.noises.as_deref())?,
            impulses: recordings(IMPULSES, folders.impulses.as_deref())?,
            talkers: talkers.collect::<Result<_>>()?,
            talk: OnceCell::new(),
            speakers: Mutex::default(),
            conditions,
        })
    }

    /// All that decides the sound of the conditions. Null for a clean run.
    pub fn settings(&self) -> Result<Value> {
        let noisy = self.conditions.iter().filter(|condition| !condition.steps.is_empty());
        let steps: Map<_, _> = noisy.map(|condition| (condition.name.clone(), condition.spelt_out().into())).collect();
        let talkers = self.talkers.iter().map(|(voice, _)| Ok((voice.name.clone(), voice.tts.settings()?)));
        let settings = json!({
            "version": conditions::VERSION,
            "steps": steps,
            "noises": self.noises.as_ref().map(Recordings::settings),
            "impulses": self.impulses.as_ref().map(Recordings::settings),
            "talkers": talkers.collect::<Result<Map<_, _>>>()?,
        });
        Ok(if steps.is_empty() { Value::Null } else { settings })
    }

    /// Each talker's speech, made once for a database, on up to `jobs` cores.
    pub fn talk(&self, cache: &dyn AudioCache, jobs: usize) -> Result<&Vec<Clip>> {
        let say = |(voice, text): &(Voice, &str)| {
            let (clip, ..) = request_of(voice, text)?.clip(cache, |form| Clip::from_audio(voice.tts.speak(form)?))?;
            Ok(Clip::join(&[clip]))
        };
        self.talk.get_or_try_init(|| threads::try_map(&self.talkers, jobs, say))
    }

    /// Whether [`talk`](Self::talk) would find it all there, and load no model.
    pub fn is_talk_stored(&self, audio_store: &AudioStore) -> Result<bool> {
        let requests = self.talkers.iter().map(|(voice, text)| request_of(voice, text)).collect::<Result<Vec<_>>>()?;
        Ok(requests
            .iter()
            .flat_map(SynthesisRequest::cache_keys)
            .all(|cache_key| audio_store.find(cache_key).is_some()))
    }

    /// The speech under a condition, and what was drawn. The speaker is never among the talkers.
    pub fn apply(
        &self,
        condition: &Condition,
        speech: &Clip,
        speaker: Option<&Voice>,
        seed: u64,
        cache: &dyn AudioCache,
    ) -> Result<(Clip, Value)> {
        let talkers = self.talkers.iter().map(|(voice, _)| &*voice.name).zip(self.talk(cache, 1)?);
        let own = speaker.filter(|_| !self.talkers.is_empty()).map(|speaker| self.names_of(speaker)).transpose()?;
        let talkers = talkers.filter(|(name, _)| !own.iter().flatten().any(|own| own == name)).collect();
        let sources = Sources { noises: self.noises.as_ref(), impulses: self.impulses.as_ref(), talkers };
        condition.apply(speech, seed, &sources)
    }

    /// A voice file may give a built-in speaker another name.
    fn names_of(&self, voice: &Voice) -> Result<[String; 2]> {
        let speaker = match lock(&self.speakers).entry(voice.name.clone()) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                entry.insert(voice.tts.settings()?["voice"].as_str().unwrap_or_default().into()).clone()
            }
        };
        Ok([voice.name.clone(), speaker])
    }
}

fn request_of(voice: &Voice, text: &str) -> Result<SynthesisRequest> {
    Ok(SynthesisRequest::new(&voice.tts.prepare(text)?, &voice.tts.settings()?, false))
}
