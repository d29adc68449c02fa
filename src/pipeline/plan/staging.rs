//! An update that replaces takes makes all of its own first, and keeps them aside. So it can fail, or be stopped, at no cost.

use mishear_base::error::Result;
use mishear_base::files;
use serde_json::json;

use super::context::RunContext;
use crate::pipeline::execute::task::Key;
use crate::store::{Database, Run};

impl RunContext {
    /// The hash of all that decides a take, under which it is staged.
    pub fn recipe(&self, key: Key) -> Result<String> {
        let (utterance, row) = (self.utterance(key)?, key.row as usize);
        let tag = key.variant.voice.map(|voice| &self.voice_key(voice).tag);
        let mut words = vec![
            utterance.id.clone(),
            utterance.part.clone(),
            utterance.text.clone(),
            self.corpus.layout.to_say(&utterance),
        ];
        words.extend(self.sweep.speakers.as_ref().and_then(|speakers| speakers.tie(&utterance)));
        let sound = json!([self.sweep.names(key.variant), tag, self.plan.recordings.get(&row)]);
        Ok(files::sha256(json!([words, sound, self.settings]).to_string()))
    }

    /// Takes out of the plan what an earlier try has staged, if `may_reuse`. Returns the recipes of all else that is staged.
    pub async fn subtract_staged(&mut self, database: &Database, run: &Run, may_reuse: bool) -> Result<Vec<String>> {
        let mut staged = database.staged(run).await?;
        if may_reuse && !staged.is_empty() && self.plan.is_staged() {
            let mut lacking = Vec::new();
            for mut todo in std::mem::take(&mut self.plan.todo) {
                let is_made = staged.remove(&self.recipe(todo.key)?);
                todo.failed_before |= is_made == Some(false);
                self.plan.done += u64::from(is_made == Some(true));
                lacking.extend((is_made != Some(true)).then_some(todo));
            }
            self.plan.todo = lacking;
        }
        Ok(staged.into_keys().collect())
    }
}
