//! What a simulated run records of how its errors were drawn.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::settings::RunSettings;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SimulationSettings {
    /// That of the code which draws.
    pub version: u32,
    /// The error model's identity.
    pub model: Value,
    /// The amount of noise that was asked for, in one of two ways.
    pub cer: Value,
    pub shares: Value,
}

impl SimulationSettings {
    /// Empty for a run that is not simulated.
    pub fn of(settings: &RunSettings) -> Self {
        Self::deserialize(&settings.simulation).unwrap_or_default()
    }

    /// The name of the run that the model learnt from, as JSON.
    pub fn learnt_from(&self) -> &Value {
        &self.model["learnt_from"]["run"]
    }
}
