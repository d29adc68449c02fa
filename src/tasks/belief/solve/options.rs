//! What a solver is given, and how its answers are cut.

use mishear_base::error::{Error, Result};
use mishear_base::message;
use serde_json::Value;

use crate::tasks::belief::bearing::MicrophoneArray;
use crate::tasks::belief::clips::{Clip, level_of};
use crate::tasks::belief::direction::Level;
use crate::tasks::belief::evidence::Evidence;
use crate::tasks::belief::outputs::Fault;
use crate::tasks::belief::sources::Sources;
use crate::tasks::belief::values::{number, optional};

pub const FIELD_OF_VIEW: f64 = 120.0;
pub const BACK_ANGLE: f64 = 120.0;

/// What a solver is given, and how its answers are cut.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SolveOptions {
    /// For a clip with no `level` of its own.
    pub level: Level,
    /// B's, in degrees: 120 by default. It decides whether B sees A or must hear A.
    pub field_of_view: f64,
    /// At the simple level, `back` is beyond this angle on either side. The paper gives none, and 120 is our default.
    pub back_angle: f64,
    /// Leave out B's distance and direction, and the landmarks, as the paper's partial context does.
    pub partial_context: bool,
    /// Whether the audio evidence is used, as it is by default.
    pub audio: bool,
    /// For a clip that has `audio` and no evidence from it. By default, Aria's.
    pub array: MicrophoneArray,
    /// Also give each answer's `pathway`, `angle` and `evidence`.
    pub explain: bool,
    /// Have the server hold a model's reply to a JSON Schema. Not every server can.
    pub json_schema: bool,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            level: Level::Hard,
            field_of_view: FIELD_OF_VIEW,
            back_angle: BACK_ANGLE,
            partial_context: false,
            audio: true,
            array: MicrophoneArray::aria(),
            explain: false,
            json_schema: false,
        }
    }
}

impl SolveOptions {
    pub(super) fn check(&self) -> Result<()> {
        for (name, angle, most) in
            [("B's field of view", self.field_of_view, 360.0), ("the back angle", self.back_angle, 180.0)]
        {
            if !(angle > 0.0 && angle <= most) {
                return Err(Error::Input(message!("{name} must be above 0 and at most {most} degrees, not {angle}")));
            }
        }
        Ok(())
    }

    pub(super) fn evidence(&self, clip: &Clip, sources: &Sources) -> Result<(Evidence, Level), Fault> {
        let row = clip.row.as_ref().map_err(String::clone)?;
        let mut evidence = Evidence::read(row, self.audio.then_some(&self.array), sources)?;
        if self.partial_context {
            evidence.make_partial();
        }
        Ok((evidence, self.level_of(row)?))
    }

    /// A row whose answers were cut at another back angle would be marked wrongly.
    pub(super) fn level_of(&self, row: &Value) -> Result<Level, String> {
        match optional(row, "back_angle", number)?.filter(|own| *own != self.back_angle) {
            Some(own) => Err(format!("its back_angle is {own}, and the solver's is {}", self.back_angle)),
            None => Ok(level_of(row)?.unwrap_or(self.level)),
        }
    }

    /// A method's name, with what it was not given.
    pub(super) fn describe(&self, method: &str) -> String {
        let withheld = [self.partial_context.then_some("partial context"), (!self.audio).then_some("no audio")];
        Vec::from_iter([Some(method)].into_iter().chain(withheld).flatten()).join(", ")
    }
}
