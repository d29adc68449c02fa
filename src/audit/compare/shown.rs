//! A comparison for programs and for people.

use mishear_base::error::Result;
use mishear_report::{Chart, Figure, Marks, Report, Table, counted, interval, rate};
use mishear_text::score::{Score, Severity};
use serde_json::{Value, json};

use super::comparison::Comparison;
use crate::audit::json::{buckets, identify, join};
use crate::audit::labels::{diff, marked, misspoken_notice, name_of};
use crate::audit::likeness::Breakdown;
use crate::store::Pair;

impl Comparison {
    /// Every figure, with the takes that moved most. `docs/auditing.md` lists the fields.
    pub fn to_json(&self) -> Value {
        let side = |index: usize| {
            json!({
                "run": self.names[index], "simulated": self.simulation_notices[index].is_some(),
                "corpus_cer": self.rates[index].value, "corpus_cer_interval": self.rates[index].interval,
                "unpaired": self.unpaired[index], "failed_or_pending": self.missing[index], "misspoken": self.misspoken[index],
            })
        };
        let moved = self.moved.iter().map(|takes| {
            let take = |(pair, score): &(Pair, Score)| json!({ "asr_text": pair.asr_text, "cer": score.cer() });
            join([identify(&takes[0].0), json!({ "first": take(&takes[0]), "second": take(&takes[1]) })])
        });
        let [corpus, mean] = self.differences;
        json!({
            "norm": self.metric.norm.to_string(),
            "unit": self.metric.unit.to_string(),
            "pairs": self.pairs,
            "first": side(0),
            "second": side(1),
            "corpus_cer_difference": corpus.value,
            "corpus_cer_difference_interval": corpus.interval,
            "mean_cer_difference": mean.value,
            "mean_cer_difference_interval": mean.interval,
            "p_value": self.p_value,
            "better": self.better,
            "worse": self.worse,
            "transitions": buckets(self.transitions.map(buckets)),
            "moved": moved.collect::<Value>(),
            "likeness": self.likeness.to_json(self.metric, self.top),
        })
    }

    /// Its tables and the takes that moved most, for people.
    pub fn to_report(&self) -> Result<Report> {
        let names = self.marked_names();
        let ([first, second], metric, mut report) = (&self.names, self.metric, Report::about(&self.names));
        let [ours, theirs] = self.totals.each_ref().map(|takes| counted(takes.tally.takes, "take"));
        report.note(match self.pairs {
            0 => format!("Not paired: {ours} of {first}, and {theirs} of {second}."),
            _ => {
                format!("{ours} paired. From {first} to {second}, {} got better and {} worse.", self.better, self.worse)
            }
        });
        self.simulation_notices.iter().flatten().for_each(|notice| report.warn(notice));
        for (name, (unpaired, missing)) in self.names.iter().zip(self.unpaired.into_iter().zip(self.missing)) {
            if unpaired + missing > 0 {
                report.warn(format!("Left out of {name}: {unpaired} with no partner, {missing} failed or unfinished."));
            }
        }
        report.table("rate", format!("{} ({metric})", metric.unit.rate_in_full()), self.rate_table(&names));
        for (name, takes) in self.names.iter().zip(self.misspoken).filter(|(_, takes)| *takes > 0) {
            let partners = if self.pairs > 0 { ", and the same in the other run," } else { "" };
            report.warn(misspoken_notice(&format!("{} of {name}{partners}", counted(takes, "take"))));
        }

        let mut table =
            Table::new([String::new()].into_iter().chain(Severity::ALL.map(|severity| format!(">{severity}"))));
        for (severity, counts) in Severity::ALL.into_iter().zip(self.transitions).filter(|_| self.pairs > 0) {
            table.row([severity.to_string()].into_iter().chain(counts.map(|count| count.to_string())));
        }
        report.table("transitions", format!("Severity, {first} in rows and {second} in columns ({metric})"), table);
        self.likeness.add_figures_to(&mut report, &names, metric);
        self.likeness.add_breakdowns_to(&mut report, &names, metric);
        self.likeness.add_confusions_to(&mut report, &names, metric, self.top);

        let takes = self.moved.iter().flat_map(|takes| self.names.iter().zip(takes));
        let diffs = takes.map(|(name, (pair, score))| {
            diff(format!("{}  in {name}  {} {}", name_of(pair), metric.unit.rate(), rate(score.cer())), pair, metric)
        });
        report.diffs("moved", format!("Moved most ({metric})"), diffs.collect::<Result<_>>()?);
        Ok(report)
    }

    /// Its charts, which set the two runs side by side: `likeness-severity`, `likeness-causes` and `likeness-edits`.
    pub fn to_figures(&self) -> Result<Vec<Figure>> {
        let is_partial = self.missing != [0, 0];
        let notices =
            [(self.simulation_notices.iter().any(Option::is_some), "partly simulated"), (is_partial, "unfinished")];
        let notice =
            Vec::from_iter(notices.into_iter().filter(|(holds, _)| *holds).map(|(_, notice)| notice)).join("; ");
        let draw = |breakdown: Breakdown| {
            let (labels, series) = breakdown.bars(&self.marked_names());
            let by = breakdown.by[..1].to_uppercase() + &breakdown.by[1..];
            let axes = [format!("{by} ({})", self.metric), format!("Share of {} (%)", breakdown.of)];
            Chart { notice: notice.clone(), axes, marks: Marks::Columns(labels, series) }
                .to_figure(&format!("likeness-{}", breakdown.name))
        };
        self.likeness.breakdowns().into_iter().map(draw).collect()
    }

    pub(crate) fn marked_names(&self) -> [String; 2] {
        [0, 1].map(|index| marked(&self.names[index], self.simulation_notices[index].is_some()))
    }

    fn rate_table(&self, names: &[String; 2]) -> Table {
        let rate_name = format!(">{}", self.metric.unit.rate());
        let mut table = Table::new(["", &rate_name, ">95% interval"].into_iter().chain(self.p_value.map(|_| ">p")));
        for (name, cer) in names.iter().zip(self.rates) {
            table
                .row([name.clone(), rate(cer.value), interval(cer)].into_iter().chain(self.p_value.map(|_| "".into())));
        }
        if let Some(p_value) = self.p_value {
            let rows = [("corpus difference", rate(Some(p_value))), ("mean difference", String::new())];
            for ((name, p_value), change) in rows.into_iter().zip(self.differences) {
                table.row([name.into(), format!("{:+.4}", change.value.unwrap_or(0.0)), interval(change), p_value]);
            }
        }
        table.count_column("misspoken", self.misspoken);
        table
    }
}
