//! What an experiment did, or would do.

use std::path::PathBuf;

use mishear_base::Message;
use mishear_report::{Report, Table};
use serde::Serialize;
use serde_json::{Value, json};

use crate::run::Status;

/// One run, export or evaluation, or the report.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    pub kind: &'static str,
    pub name: String,
    /// What the two numbers count.
    pub unit: &'static str,
    pub kept: u64,
    /// `None` where that cannot be told before its run is made.
    pub made: Option<u64>,
}

/// What an [`Experiment`](crate::Experiment) did, or would do.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ExperimentOutcome {
    /// The folder of its results.
    pub out: PathBuf,
    /// Whether it came to its end.
    pub status: Status,
    /// What is lacking in its results, such as takes that failed or an export that was refused.
    pub problems: Vec<Message>,
    pub(super) steps: Vec<Step>,
    pub(super) is_dry: bool,
}

impl ExperimentOutcome {
    pub(super) fn add(&mut self, kind: &'static str, name: &str, unit: &'static str, kept: u64, made: Option<u64>) {
        self.steps.push(Step { kind, name: name.into(), unit, kept, made });
    }

    /// Whether it made, or would make, anything at all.
    pub fn has_work(&self) -> bool {
        self.steps.iter().any(|step| step.made != Some(0))
    }

    /// `out`, `dry_run`, `problems`, and in `steps` each one's `kind`, `name`, `unit`, `kept` and `made`.
    pub fn to_json(&self) -> Value {
        let problems = Vec::from_iter(self.problems.iter().map(ToString::to_string));
        json!({ "out": self.out.to_string_lossy(), "dry_run": self.is_dry, "steps": self.steps, "problems": problems })
    }

    /// Its table, `steps`.
    pub fn to_report(&self) -> Report {
        let (mut report, made) = (Report::default(), if self.is_dry { ">to make" } else { ">made" });
        let mut table = Table::new(["step", "name", "counting", ">kept", made]);
        for Step { kind, name, unit, kept, made } in &self.steps {
            let made = made.map_or("all".into(), |count| count.to_string());
            table.row([kind.to_string(), name.clone(), unit.to_string(), kept.to_string(), made]);
        }
        report.table("steps", "Steps", table);
        match (self.has_work(), self.is_dry) {
            _ if self.status != Status::Finished => {}
            (false, _) => report.note(format!("Nothing was missing. The results are in {}.", self.out.display())),
            (true, false) => {
                report.note(format!("The results are in {}. Begin with its README.md.", self.out.display()))
            }
            (true, true) => {}
        }
        report
    }
}
