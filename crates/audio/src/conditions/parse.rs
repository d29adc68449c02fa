//! Conditions as users write them: steps and scenes, chained with `+`.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use mishear_base::error::{Error, FileContext, Result};
use mishear_base::files;
use mishear_base::message;
use serde::Deserialize;

/// The name of the condition that does nothing to the audio.
pub const CLEAN: &str = "clean";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    White,
    Pink,
    Babble,
    Noise,
    Reverb,
    Impulses,
    Phone,
    Speed,
    Clip,
    Dropout,
    Slur,
    Microphone,
    Tilt,
    GainControl,
    Denoise,
    Opus,
}

/// A kind's name, and the name and range of its strength if it has one.
type Form = (StepKind, &'static str, Option<(&'static str, RangeInclusive<f64>)>);

const SNR: Option<(&str, RangeInclusive<f64>)> = Some(("SNR", -30.0..=60.0));

static FORMS: [Form; 16] = [
    (StepKind::White, "white", SNR),
    (StepKind::Pink, "pink", SNR),
    (StepKind::Babble, "babble", SNR),
    (StepKind::Noise, "noise", SNR),
    (StepKind::Impulses, "reverb:files", None),
    (StepKind::Reverb, "reverb", Some(("RT60", 0.1..=5.0))),
    (StepKind::Phone, "phone", None),
    (StepKind::Speed, "speed", Some(("X", 0.5..=2.0))),
    (StepKind::Clip, "clip", Some(("DB", 1.0..=60.0))),
    (StepKind::Dropout, "dropout", Some(("RATE", 0.001..=0.9))),
    (StepKind::Slur, "slur", Some(("X", 0.1..=4.0))),
    (StepKind::Microphone, "mic", Some(("DB", 0.5..=20.0))),
    (StepKind::Tilt, "tilt", Some(("DB", -12.0..=12.0))),
    (StepKind::GainControl, "agc", Some(("DB", 1.0..=40.0))),
    (StepKind::Denoise, "denoise", Some(("DB", 1.0..=40.0))),
    (StepKind::Opus, "opus", Some(("KBPS", 6.0..=128.0))),
];

const SCENES: [(&str, &str); 3] = [
    ("street", include_str!("../../scenes/street.toml")),
    ("station", include_str!("../../scenes/station.toml")),
    ("phone-call", include_str!("../../scenes/phone-call.toml")),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    /// 0 for a kind that has none.
    pub strength: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    /// The same however its numbers were written.
    pub name: String,
    pub steps: Vec<Step>,
}

impl Step {
    fn form(self) -> &'static Form {
        FORMS.iter().find(|form| form.0 == self.kind).unwrap_or(&FORMS[0])
    }

    fn parse(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        let (name, number) = text.split_once(':').unwrap_or((&text, ""));
        let Some((kind, name, scale)) = FORMS.iter().find(|form| form.1 == text || form.1 == name) else {
            return Err(format!("there is no {text:?}"));
        };
        let strength = match scale {
            None if *name == text => 0.0,
            None => return Err(format!("{name} takes no number")),
            Some((unit, range)) => {
                let strength = number.trim().parse().ok().filter(|strength| range.contains(strength));
                strength
                    .ok_or_else(|| format!("{name}:{unit} takes a number from {} to {}", range.start(), range.end()))?
            }
        };
        // Adding 0 makes -0 plain 0.
        Ok(Self { kind: *kind, strength: strength + 0.0 })
    }

    pub(super) fn adds_noise(self) -> bool {
        matches!(self.kind, StepKind::White | StepKind::Pink | StepKind::Babble | StepKind::Noise)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form() {
            (_, name, Some(_)) => write!(f, "{name}:{}", self.strength),
            (_, name, None) => f.write_str(name),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scene {
    condition: String,
    #[serde(rename = "description")]
    _description: Option<String>,
}

impl Condition {
    /// Reads any scene file that `text` names.
    pub fn parse(text: &str) -> Result<Self> {
        let bad = |cause: String| Error::Input(message!("cannot use the condition {text:?}: {cause}\n{}", forms()));
        let (mut names, mut steps) = (Vec::new(), Vec::new());
        let parts: Vec<_> =
            if Path::new(text).is_file() { vec![text] } else { text.split('+').map(str::trim).collect() };
        for part in parts.into_iter().filter(|part| *part != CLEAN) {
            let path = Path::new(part);
            let scene = match SCENES.iter().find(|(name, _)| *name == part) {
                Some((_, scene)) => (*scene).to_owned(),
                None if part.to_ascii_lowercase().ends_with(".toml") => {
                    files::read_text(path).cannot("read the scene", path)?
                }
                None => {
                    let step = Step::parse(part).map_err(bad)?;
                    names.push(step.to_string());
                    steps.push(step);
                    continue;
                }
            };
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if name == CLEAN || name.contains([':', '+', ',']) || Step::parse(&name).is_ok() {
                return Err(bad(format!("a scene cannot be called {name:?}")));
            }
            let scene: Scene =
                toml::from_str(&scene).map_err(|cause| bad(format!("{part}: {}", cause.to_string().trim_end())))?;
            for step in scene.condition.split('+') {
                steps.push(Step::parse(step.trim()).map_err(|cause| bad(format!("{part}: {cause}")))?);
            }
            names.push(name);
        }
        Ok(Self { name: if names.is_empty() { CLEAN.into() } else { names.join("+") }, steps })
    }

    /// Reverses [`spelt_out`](Self::spelt_out), and reads no file.
    pub fn from_steps(name: &str, steps: &str) -> Result<Self> {
        let steps = steps.split_terminator('+').map(Step::parse).collect::<Result<_, _>>();
        let steps = steps.map_err(|cause| Error::Input(message!("cannot use the condition {name:?}: {cause}")))?;
        Ok(Self { name: name.into(), steps })
    }

    /// Its steps, with no scene's name standing for any.
    pub fn spelt_out(&self) -> String {
        self.steps.iter().map(Step::to_string).collect::<Vec<_>>().join("+")
    }
}

/// A sweep that a condition may be a point of.
pub struct Point {
    /// The condition's name with one number left open: `reverb:0.6+white:SNR`.
    pub curve: String,
    pub strength: f64,
    /// Rises from the mild end of the curve to the harsh one.
    pub order: f64,
}

/// One for each number in a condition's name.
pub fn points(name: &str) -> Vec<Point> {
    let parts: Vec<_> = name.split('+').collect();
    let point = |index: usize| {
        let step = Step::parse(parts[index]).ok()?;
        let open = format!("{}:{}", step.form().1, step.form().2.as_ref()?.0);
        let curve = [&parts[..index], &[&*open], &parts[index + 1..]].concat().join("+");
        Some(Point {
            curve,
            strength: step.strength,
            order: if step.adds_noise() || step.kind == StepKind::Opus { -step.strength } else { step.strength },
        })
    };
    (0..parts.len()).filter_map(point).collect()
}

fn forms() -> String {
    let form = |(_, name, scale): &Form| match scale {
        Some((unit, range)) => format!("{name}:{unit} ({} to {})", range.start(), range.end()),
        None => (*name).to_owned(),
    };
    let (forms, scenes) =
        (FORMS.iter().map(form).collect::<Vec<_>>().join(", "), SCENES.map(|scene| scene.0).join(", "));
    format!(
        "A condition is {CLEAN}, or any of these joined by +: {forms}; the scenes {scenes}; or a scene's .toml file"
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_name_is_the_same_however_it_was_written() {
        let cases = [
            ("clean", "clean", ""),
            ("White:10.0 + phone", "white:10+phone", "white:10+phone"),
            ("pink:-0", "pink:0", "pink:0"),
            ("reverb:.6+reverb:files", "reverb:0.6+reverb:files", "reverb:0.6+reverb:files"),
            ("street+phone", "street+phone", "pink:10+babble:15+phone"),
        ];
        for (text, name, steps) in cases {
            let condition = Condition::parse(text).unwrap();
            assert_eq!((&*condition.name, &*condition.spelt_out()), (name, steps));
        }
        assert!(SCENES.iter().all(|(name, _)| Condition::parse(name).is_ok()));
    }

    #[test]
    fn a_bad_condition_is_refused_with_its_cause_and_the_valid_forms() {
        let cases = [
            ("brown:10", "there is no \"brown:10\""),
            ("white", "white:SNR takes a number from -30 to 60"),
            ("white:NaN", "white:SNR takes"),
            ("speed:0", "speed:X takes a number from 0.5 to 2"),
            ("phone:3", "phone takes no number"),
            ("phone+", "there is no \"\""),
        ];
        for (text, cause) in cases {
            let error = Condition::parse(text).unwrap_err().to_string();
            assert!(error.contains(cause) && error.contains("dropout:RATE"), "{error}");
        }
    }

    proptest! {
        #![proptest_config(mishear_base::testing::seeded(500))]

        #[test]
        fn a_name_parses_to_itself(text in "((white|reverb|speed|clip|phone|street|clean)(:-?[0-9.e]{1,3})?\\+?){1,3}") {
            if let Ok(condition) = Condition::parse(&text) {
                prop_assert_eq!(Condition::parse(&condition.name).unwrap(), condition);
            }
        }
    }
}
