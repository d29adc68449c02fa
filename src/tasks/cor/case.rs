//! A take as a question of the benchmark.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::{Fields, Layout};
use mishear_text::score::{Score, Severity, Thresholds};

use super::compass::{Direction, Place};
use super::input::{self, ASR_INPUT, CLEAN_INPUT};
use crate::eval::Side;
use crate::store::Pair;

pub struct Case {
    pub id: String,
    /// By [`Side`].
    pub(super) texts: [String; 2],
    pub(super) score: Score,
    pub(super) severity: Severity,
    pub(super) condition: String,
    pub(super) coordinates: String,
    pub(super) speaker: Place,
    /// Sorted by name. In the files they are in the order of the clauses, which gives the answer away.
    pub(super) landmarks: Vec<Place>,
    /// More than one where the direction is vague.
    pub(super) labels: Vec<Direction>,
    /// The row's own cell of model input, and its reasoning trace, where it has them.
    pub(super) input: Option<String>,
    pub(super) trace: Option<String>,
    pub(super) variation: Option<String>,
}

impl Case {
    pub(super) fn new(pair: &Pair, layout: &Layout, score: Score, thresholds: Thresholds) -> Result<Self> {
        let fields = Fields::from_json(&pair.fields);
        let cell = |name: &str| Some(fields.text(layout.column(name)?)).filter(|text| !text.trim().is_empty());
        let bad = |cause: String| Error::Input(message!("the row {:?} is not a COR question: {cause}", pair.id));

        let input = cell(CLEAN_INPUT).or_else(|| cell(ASR_INPUT));
        let listed = input.as_deref().and_then(input::coordinates).map(str::to_owned).or_else(|| cell("landmarks"));
        let coordinates =
            listed.ok_or_else(|| bad(format!("it has no coordinates in \"landmarks\" or {CLEAN_INPUT:?}")))?;
        let mut landmarks = input::places(&coordinates);
        if landmarks.len() < 2 || !coordinates.trim_end_matches([' ', ']', '\'', '"']).ends_with([')', '）']) {
            return Err(bad(format!(
                "{coordinates:?} is not the speaker's place and its landmarks, each as name(x,y)"
            )));
        }
        let speaker = landmarks.remove(0);
        landmarks.sort();

        let label = cell("target_direction").ok_or_else(|| bad("it has no \"target_direction\"".into()))?;
        let labels = label
            .split('|')
            .map(|each| Direction::ALL.into_iter().find(|direction| direction.label() == each))
            .collect::<Option<_>>();
        let labels = labels.ok_or_else(|| bad(format!("its label is {label:?}, not North, East, South or West")))?;
        Ok(Self {
            id: pair.id.clone(),
            texts: [pair.text.clone(), pair.asr_text.clone()],
            trace: cell("training_target"),
            variation: ["variation_type", "text_variation_type", "variation_subtype"].into_iter().find_map(cell),
            score,
            severity: thresholds.bucket(score),
            condition: pair.condition.clone(),
            coordinates,
            speaker,
            landmarks,
            labels,
            input,
        })
    }

    pub(super) fn text(&self, side: Side) -> &str {
        &self.texts[side as usize]
    }

    /// The model's input, in the row's own form if it has one.
    pub(super) fn model_input(&self, side: Side) -> String {
        let own = self.input.as_ref().and_then(|cell| input::with_utterance(cell, self.text(side)));
        own.unwrap_or_else(|| super::compass::multimodal_input(self.text(side), &self.coordinates))
    }

    /// An answer of several directions is right only if each of them is.
    pub(super) fn accepts(&self, answer: &[Direction]) -> bool {
        !answer.is_empty() && answer.iter().all(|direction| self.labels.contains(direction))
    }
}
