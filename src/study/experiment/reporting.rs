//! The tables, the figures and the page of an experiment.

use std::collections::BTreeMap;

use mishear_base::error::Result;
use mishear_report::{Figure, Report};
use serde_json::{Value, json};

use super::card::{Card, RunRow};
use super::results::fingerprint;
use super::tasks::{Tasks, state};
use crate::api::{AuditOptions, RunSummary};
use crate::eval::{Evaluation, Summary};

const PAGE: &str = "index.html";

pub struct MadeRun {
    pub name: String,
    pub corpus: String,
    pub factors: [String; 3],
    /// `None` if a dry run has found it unfinished.
    pub summary: Option<RunSummary>,
}

#[derive(Default)]
pub struct Findings {
    pub runs: Vec<MadeRun>,
    /// Their paths in the folder of results.
    pub exports: Vec<String>,
    /// By the names of their sections.
    pub evaluations: BTreeMap<String, Vec<Evaluation>>,
}

/// Files, by their paths in the folder of results.
#[derive(Default)]
struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    fn add(&mut self, name: &str, report: &Report, json: &Value, figures: &[Figure]) -> Result<()> {
        for (ending, text) in
            [("md", report.to_markdown()), ("tex", report.to_latex()), ("json", format!("{json:#}\n"))]
        {
            self.0.insert(format!("tables/{name}.{ending}"), text.into());
        }
        for figure in figures {
            let path = format!("figures/{name}/{}", figure.name());
            self.0.insert(format!("{path}.svg"), figure.svg().into());
            #[cfg(feature = "pdf")]
            self.0.insert(format!("{path}.pdf"), figure.to_pdf()?);
        }
        Ok(())
    }
}

impl Findings {
    /// Writes them all again, unless nothing that they are made from has changed.
    pub async fn report(&self, Tasks { file, database, results, outcome }: Tasks<'_>) -> Result<()> {
        let summaries =
            BTreeMap::from_iter(self.evaluations.iter().map(|(name, each)| (name, Summary::new(each.clone()))));
        let states = Vec::from_iter(self.runs.iter().map(|run| run.summary.as_ref().map(state)));
        let evaluated = Vec::from_iter(summaries.values().map(Summary::to_json));
        let (own, earlier) = (fingerprint(&json!([file.text, states, evaluated, self.exports])), results.reports());
        let is_kept = !earlier.is_empty() && earlier.iter().all(|name| results.has(name, &own));
        let Some(database) = database.filter(|_| !is_kept && !outcome.is_dry) else {
            let kept = if is_kept { earlier.len() as u64 } else { 0 };
            outcome.add("report", "tables, figures, page and card", "files", kept, is_kept.then_some(0));
            return Ok(());
        };

        let (mut files, mut rows) = (Files::default(), Vec::new());
        let options = AuditOptions { seed: file.settings.seed, ..AuditOptions::default() };
        for corpus in file.corpora.keys() {
            let runs = Vec::from_iter(self.runs.iter().filter(|run| run.corpus == *corpus));
            let audit = database.audit(&Vec::from_iter(runs.iter().map(|run| &run.name)), &options).await?;
            files.add(&format!("noise-{corpus}"), &audit.to_report()?, &audit.to_json(), &audit.to_figures()?)?;
            let figures = Vec::from_iter(audit.runs().map(|(_, figures)| figures));
            let figures = if figures.len() == runs.len() { figures } else { vec![audit.total()] };
            rows.extend(runs.into_iter().zip(figures).filter_map(|(run, figures)| {
                Some(RunRow { corpus, factors: &run.factors, run: run.summary.as_ref()?, figures })
            }));
        }
        for (name, summary) in &summaries {
            files.add(&format!("eval-{name}"), &summary.to_report(), &summary.to_json(), &summary.to_figures()?)?;
        }
        let card = Card { file, rows, exports: &self.exports, summaries: &summaries, problems: &outcome.problems };
        files.add("runs", &card.runs(), &card.runs_json(), &card.figures()?)?;
        files.0.insert("README.md".into(), card.to_markdown().into());

        // The page stays unfinished in the manifest until all is written, so that a report that is cut short is made again.
        let (page, evaluations) = (results.begin(PAGE)?, self.evaluations.values().flatten().cloned().collect());
        let options =
            AuditOptions { html: Some(page.path().into()), overwrite: page.overwrites(), evaluations, ..options };
        database.audit(&Vec::from_iter(self.runs.iter().map(|run| &run.name)), &options).await?;
        files.0.iter().try_for_each(|(name, bytes)| results.write(name, bytes, &own))?;
        earlier
            .iter()
            .filter(|name| *name != PAGE && !files.0.contains_key(*name))
            .try_for_each(|name| results.remove(name))?;
        outcome.add("report", "tables, figures, page and card", "files", 0, Some(files.0.len() as u64 + 1));
        results.finish(PAGE, &own)
    }
}
