//! An experiment's data card: what its folder holds, how that was made, and what it cannot show.

use std::collections::BTreeMap;

use mishear_base::Message;
use mishear_base::error::Result;
use mishear_report::{Chart, Figure, Marks, Report, Table, rate};
use serde_json::{Value, json};

use super::file::ExperimentFile;
use crate::api::RunSummary;
use crate::audit::Figures;
use crate::build_info;
use crate::eval::Summary;

pub struct RunRow<'a> {
    pub corpus: &'a str,
    pub factors: &'a [String; 3],
    pub run: &'a RunSummary,
    pub figures: Figures,
}

pub struct Card<'a> {
    pub file: &'a ExperimentFile,
    pub rows: Vec<RunRow<'a>>,
    pub exports: &'a [String],
    pub summaries: &'a BTreeMap<&'a String, Summary>,
    pub problems: &'a [Message],
}

const FILES: &str = "\
- `index.html` shows every take, with its errors marked. It plays the audio while the database is where it was.
- `tables/` has each table as Markdown, LaTeX and JSON, and `figures/` has each chart.
- `manifest.json` notes what each file was made from, so that none is made twice.
";

const LIMITS: &str = "\
- The speech is synthetic, unless a corpus came with recordings. Its errors are a recogniser's, but not always those that
  it would make on people. A run that is marked simulated had no speech at all: its errors were drawn from a model.
- The intervals are of 95%. They allow for the choice of texts, and not for that of voices or recognisers.
- A noisy copy holds its corpus's texts and labels. The licence and the credit of that corpus apply to it.
";

impl Card<'_> {
    fn rate_name(&self) -> &'static str {
        self.rows.first().map_or("CER", |row| row.run.settings.norm.unit().rate())
    }

    pub fn runs(&self) -> Report {
        let name = format!(">{}", self.rate_name());
        let headings = ["corpus", "speakers", "recogniser", "condition", ">takes", ">left out", &name, ">95% interval"];
        let (mut report, mut table) = (Report::about(["experiment"]), Table::new(headings));
        for RunRow { corpus, factors, figures, .. } in &self.rows {
            let counts =
                [figures.takes, figures.misspoken + figures.failed + figures.pending].map(|count| count.to_string());
            let interval =
                figures.corpus_cer.interval.map(|ends| format!("[{}]", ends.map(|end| rate(Some(end))).join(", ")));
            let rates = [rate(figures.corpus_cer.value), interval.unwrap_or("-".into())];
            table.row([corpus.to_string()].into_iter().chain(factors.iter().cloned()).chain(counts).chain(rates));
        }
        report.table("runs", "Errors in each run", table);
        report.note("A take is left out if it failed, was misspoken, or is past its corpus's limit.");
        report
    }

    pub fn runs_json(&self) -> Value {
        let row = |RunRow { corpus, factors: [speakers, recogniser, condition], run, figures }: &RunRow| {
            json!({
                "run": run.name, "corpus": corpus, "speakers": speakers, "recogniser": recogniser, "condition": condition,
                "takes": figures.takes, "misspoken": figures.misspoken, "failed": figures.failed, "pending": figures.pending,
                "corpus_cer": figures.corpus_cer.value, "corpus_cer_interval": figures.corpus_cer.interval,
                "provenance": run.provenance,
            })
        };
        self.rows.iter().map(row).collect()
    }

    /// Each bar is named by what sets its run apart from the others.
    pub fn figures(&self) -> Result<Vec<Figure>> {
        let names = |row: &RunRow| Vec::from_iter([row.corpus.to_owned()].into_iter().chain(row.factors.clone()));
        let varies = |index: usize| {
            self.rows.len() == 1 || self.rows.iter().any(|row| names(row)[index] != names(&self.rows[0])[index])
        };
        let bar = |row: &RunRow| {
            let own = names(row)
                .into_iter()
                .enumerate()
                .filter(|(index, name)| !name.is_empty() && (varies(*index) || name == "simulated"));
            (Vec::from_iter(own.map(|(_, name)| name)).join(", "), row.figures.corpus_cer)
        };
        let marks = Marks::rows("run", self.rows.iter().map(bar).filter(|(_, rate)| rate.value.is_some()).collect());
        let axes = [format!("Corpus {}", self.rate_name()), String::new()];
        marks.map(|marks| Chart { notice: String::new(), axes, marks }.to_figure("runs")).into_iter().collect()
    }

    pub fn to_markdown(&self) -> String {
        let source = self.file.path.file_name().unwrap_or_default().to_string_lossy();
        let (mut head, mut corpora) = (Report::default(), Table::new(["corpus", "file", "texts", "SHA-256"]));
        let norm = self.rows.first().map(|row| row.run.settings.norm.to_string()).unwrap_or_default();
        head.note(format!(
            "Texts were spoken, transcribed and scored by mishear {}, as {source} describes. The seed is {}, and errors are counted under {norm}.",
            build_info::VERSION,
            self.file.settings.seed
        ));
        self.problems
            .iter()
            .for_each(|problem| head.warn(format!("INCOMPLETE: {}", problem.lines().next().unwrap_or_default())));
        for rows in self.rows.chunk_by(|a, b| a.corpus == b.corpus) {
            let corpus = &rows[0].run.provenance["corpus"];
            let texts = corpus["text_columns"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let [path, sha256] = ["path", "sha256"].map(|key| corpus[key].as_str().unwrap_or_default().to_owned());
            corpora.row([rows[0].corpus.into(), path, Vec::from_iter(texts).join(", "), sha256]);
        }
        head.table("corpora", "Corpora", corpora);

        let title = self.file.settings.title.clone().unwrap_or_else(|| source.trim_end_matches(".toml").into());
        let mut heading = Report::default();
        heading.note(title.replace(['\r', '\n'], " "));
        let mut card =
            format!("# {}\n{}\n## Noise\n\n{}", heading.to_markdown(), head.to_markdown(), self.runs().to_markdown());
        for (name, summary) in self.summaries {
            card += &format!("\n## Evaluation: {name}\n\n{}", summary.to_report().to_markdown());
        }
        card += "\n## Files\n\n";
        card += FILES;
        card.extend(self.exports.iter().map(|path| format!("- `{path}`\n")));
        if !self.exports.is_empty() {
            card += "\nEach export has its provenance beside it. From that, mishear's command `reproduce` makes it again, and reports any difference.\n";
        }
        card + "\n## Limits\n\n" + LIMITS
    }
}
