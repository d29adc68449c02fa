//! Stage II: from a clip's evidence to B's belief.

mod geometry;
mod heading;
mod options;
mod position;
mod prompt;

use mishear_base::error::Result;

use super::asking::ask_each;
use super::clips::{Clip, Clips};
use super::outputs::{Fault, FaultKind, Outputs, read_reply};
use super::pictures::{Cutter, Sampling};
use super::sources::Sources;
use crate::llm::Chat;
use crate::store::Database;
pub use options::{BACK_ANGLE, FIELD_OF_VIEW, SolveOptions};
pub use prompt::Prompt;

/// A way to answer without a model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Places A and B in the world, keeps B's last reliable heading, and follows B's voice when B is out of sight.
    Geometry,
    /// The baseline: repeats the last orientation that was seen.
    LastSeen,
}

impl Clips {
    /// Gives each clip a `belief_direction` from its evidence.
    pub fn solve(&self, solver: Solver, options: &SolveOptions) -> Result<Outputs> {
        options.check()?;
        let (method, solve): (_, fn(&_, _, &_) -> _) = match solver {
            Solver::Geometry => (options.describe("geometry"), geometry::solve),
            Solver::LastSeen => ("last-seen".into(), geometry::last_seen),
        };
        let answer = |clip: &Clip, sources: &Sources| {
            let (evidence, level) = options.evidence(clip, sources)?;
            let unanswered = || Fault(FaultKind::Unanswered, "no frame says which way B faces".into());
            Ok(solve(&evidence, level, options).ok_or_else(unanswered)?.to_json(options))
        };
        Ok(Outputs::of_beliefs(method, &self.0, self.map(answer)))
    }

    /// Has a model give each clip a `belief_direction`. `sampling` is for the prompts that show it frames.
    /// Check [`Outputs::stopped`].
    pub async fn ask(
        &self,
        database: &Database,
        chat: &Chat,
        prompt: Prompt,
        options: &SolveOptions,
        sampling: Sampling,
    ) -> Result<Outputs> {
        options.check()?;
        let cutter = Cutter::new(sampling)?;
        let write = |clip: &Clip, sources: &Sources| -> Result<_, Fault> {
            if prompt == Prompt::Rules {
                let (evidence, level) = options.evidence(clip, sources)?;
                return Ok((prompt::about_evidence(&evidence, level, options), level));
            }
            let row = clip.row.as_ref().map_err(String::clone)?;
            let level = options.level_of(row)?;
            Ok((prompt::about_frames(prompt, cutter.cut(row)?.images, level, options), level))
        };
        let name = if prompt == Prompt::Rules { options.describe(prompt.name()) } else { prompt.name().into() };
        let asked = ask_each(database, chat, &name, self.map(write)).await?;
        let answers = asked.replies.into_iter().map(|asked| {
            let (reply, level) = asked?;
            read_reply(reply, |reply| prompt::read(reply, level, options))
        });
        Ok(Outputs { stopped: asked.stopped, ..Outputs::of_beliefs(asked.method, &self.0, answers) })
    }
}
