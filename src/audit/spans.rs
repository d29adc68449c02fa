//! What became of the labelled spans.

use std::collections::BTreeMap;

use mishear_base::error::Result;
use mishear_corpus::Layout;
use mishear_report::{Table, rate};
use mishear_text::score::spans::Follower;
use mishear_text::score::{Norm, Score};
use serde_json::{Value, json};

use crate::store::Pair;

#[derive(Default)]
pub struct Spans {
    labels: BTreeMap<String, Counts>,
    all: Counts,
    outside: Score,
}

#[derive(Default)]
struct Counts {
    /// Exact, changed and lost.
    states: [u64; 3],
    inside: Score,
}

impl Spans {
    /// Those of one take.
    pub fn of(pair: &Pair, layout: &Layout, norm: Norm) -> Result<Option<Self>> {
        let Some(spoken) = layout.spans.as_ref().map(|_| pair.spoken_text(layout)).transpose()? else {
            return Ok(None);
        };
        if spoken.cells.iter().all(|cell| cell.labels.is_none()) {
            return Ok(None);
        }
        let (names, bytes): (Vec<_>, Vec<_>) = spoken.spans().into_iter().unzip();
        let (follower, mut spans) = (Follower::new(&pair.text, &pair.asr_text, norm)?, Self::default());
        for (name, moved) in names.iter().zip(follower.follow(&bytes)) {
            spans.labels.entry(name.to_string()).or_default().states[moved.state as usize] += 1;
            spans.all.states[moved.state as usize] += 1;
        }
        for (label, counts) in &mut spans.labels {
            let own = bytes.iter().zip(&names).filter(|(_, name)| *name == label);
            [counts.inside, _] = follower.scores(own.map(|(span, _)| span));
        }
        [spans.all.inside, spans.outside] = follower.scores(bytes.iter());
        Ok(Some(spans))
    }

    pub fn add(&mut self, other: Self) {
        other.labels.into_iter().for_each(|(label, counts)| self.labels.entry(label).or_default().add(counts));
        self.all.add(other.all);
        self.outside += other.outside;
    }

    pub fn to_table(&self, rate_name: &str) -> Table {
        let [inside, outside] = ["inside", "outside"].map(|side| format!(">{rate_name} {side}"));
        let mut table = Table::new(["label", ">spans", ">exact", ">changed", ">lost", &inside, &outside]);
        let labels = self.labels.iter().map(|(label, counts)| (label.as_str(), counts, String::new()));
        for (label, Counts { states, inside }, outside) in
            labels.chain([("total", &self.all, rate(self.outside.cer()))])
        {
            let counts = [states.iter().sum()].into_iter().chain(*states).map(|count| count.to_string());
            table.row([label.into()].into_iter().chain(counts).chain([rate(inside.cer()), outside]));
        }
        table
    }

    pub fn to_json(&self) -> Value {
        let mut json = self.all.to_json();
        json["cer_outside"] = self.outside.cer().into();
        json["labels"] = self.labels.iter().map(|(label, counts)| (label, counts.to_json())).collect();
        json
    }
}

impl Counts {
    fn add(&mut self, other: Self) {
        self.states.iter_mut().zip(other.states).for_each(|(count, more)| *count += more);
        self.inside += other.inside;
    }

    fn to_json(&self) -> Value {
        let [exact, changed, lost] = self.states;
        json!({ "exact": exact, "changed": changed, "lost": lost, "cer_inside": self.inside.cer() })
    }
}
