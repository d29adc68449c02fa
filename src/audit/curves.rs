//! CER against the strength of a condition.

use std::collections::BTreeMap;

use mishear_audio::conditions::CLEAN;
use mishear_audio::conditions::{Point, points};
use mishear_report::{Marks, Table, interval, rate};
use serde_json::{Value, json};

use super::sets::Set;
use super::summary::Audit;

/// Conditions that differ in one number, from mild to harsh. `clean` has no strength, and comes first.
pub struct Curve<'a> {
    pub name: String,
    points: Vec<(&'a str, Option<f64>, &'a Set)>,
}

impl Audit {
    pub(super) fn curves(&self) -> Vec<Curve<'_>> {
        let mut curves = BTreeMap::<String, Vec<(Point, &str, &Set)>>::new();
        for (name, set) in self.conditions.iter().filter(|(_, set)| set.tally.takes > 0) {
            points(name)
                .into_iter()
                .for_each(|point| curves.entry(point.curve.clone()).or_default().push((point, name, set)));
        }
        let clean = self.conditions.get(CLEAN).filter(|set| set.tally.takes > 0).map(|set| (CLEAN, None, set));
        curves.retain(|_, points| points.len() > 1);
        curves.values_mut().for_each(|points| points.sort_by(|a, b| a.0.order.total_cmp(&b.0.order)));
        let mut all = Vec::new();
        for (name, points) in curves {
            let points = points.into_iter().map(|(point, name, set)| (name, Some(point.strength), set));
            all.push(Curve { name, points: clean.into_iter().chain(points).collect() });
        }
        all
    }
}

impl Curve<'_> {
    /// The title of the axis of strengths, with their unit.
    pub fn axis(&self) -> String {
        self.name.replace(":SNR", ":SNR (dB)").replace(":RT60", ":RT60 (s)")
    }

    /// Each condition, with its corpus rate.
    pub fn rates(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.points.iter().map(|(name, _, set)| (*name, set.rates[0].value))
    }

    pub fn to_table(&self, rate_name: &str) -> Table {
        let mut table = Table::new(["condition", &format!(">corpus {rate_name}"), ">95% interval"]);
        let tallest = self.points.iter().filter_map(|(_, _, set)| set.rates[0].value).fold(f64::MIN_POSITIVE, f64::max);
        for (name, _, Set { rates: [cer, _], .. }) in &self.points {
            table.bar_row([(*name).into(), rate(cer.value), interval(*cer)], cer.value.unwrap_or(0.0) / tallest);
        }
        table.count_column("misspoken", self.points.iter().map(|(.., set)| set.misspoken));
        table
    }

    pub fn to_marks(&self) -> Marks {
        let points = self.points.iter().filter_map(|(_, strength, set)| Some(((*strength)?, set.rates[0])));
        let clean = self.points.iter().find(|(name, ..)| *name == CLEAN).and_then(|(.., set)| set.rates[0].value);
        Marks::Line(points.collect(), clean.map(|cer| (CLEAN.into(), cer)))
    }

    pub fn to_json(&self) -> Value {
        let point = |(name, strength, set): &(&str, Option<f64>, &Set)| {
            json!({
                "condition": name, "strength": strength,
                "corpus_cer": set.rates[0].value, "corpus_cer_interval": set.rates[0].interval, "misspoken": set.misspoken,
            })
        };
        json!({ "name": self.name, "axis": self.axis(), "points": self.points.iter().map(point).collect::<Value>() })
    }
}
