//! `mishear eval`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mishear::eval::{EvalOptions, Evaluation, Metric, Questions, Side, Summary, Template};
use mishear::report::{Figure, Page, counted, printable};
use mishear::{AuditOptions, Chat, Database, Output, Script};
use serde_json::json;

use super::asking::{Asking, Input};
use super::database::choose_run;
use super::exit::Exit;
use super::options::{Filtering, Scoring};
use super::predictions::PredictionFiles;
use super::printing::Printing;
use super::{figures, signals, terminal};

/// Measure how much accuracy a run's noise costs a model, on any task with labels
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear eval --label-column intent --predictions answers.jsonl --by scenario
  mishear eval --label-column answer --base-url http://localhost:8080/v1 --model mine --prompt prompt.txt
  mishear eval DRCD_dev --question-list qas --label-column answers --metric cmrc --predictions bert.json
  mishear eval --metric cer --predictions corrected.jsonl
  mishear eval --label-column intent --predictions before.csv --predictions after.csv
  mishear eval quiet street --label-column answer --base-url http://localhost:8080/v1 --model a --model b --prompt prompt.txt")]
pub struct Args {
    /// Several go into one table [default: the newest]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// The column with each row's right answer, or with several [default: with --metric cer, the clean text]
    #[arg(long, value_name = "COLUMN", required_unless_present = "metric")]
    label_column: Option<String>,
    /// A column with a list of questions about its row, such as SQuAD's qas
    #[arg(long, value_name = "COLUMN")]
    question_list: Option<String>,
    /// exact, choice, f1, cmrc, squad, macro-f1, slot-f1, or cer for a model that corrects transcripts [default: choice with --choices or for labels such as A and B, else exact]
    #[arg(long, value_name = "NAME")]
    metric: Option<Metric>,
    /// What a reply can choose from [default: the run's labels]
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    choices: Vec<String>,
    /// A regular expression whose last match in a reply is the answer, or its first group if it has one
    #[arg(long, value_name = "PATTERN")]
    answer_pattern: Option<String>,
    /// The script of the transcripts that the model is given: source, traditional, simplified or heard
    #[arg(long, value_name = "NAME", default_value = "source")]
    script: Script,
    #[command(flatten)]
    files: PredictionFiles,
    /// An OpenAI-compatible endpoint, up to and including /v1
    #[arg(long, value_name = "URL", requires_all = ["model", "prompt"])]
    base_url: Option<String>,
    /// The model's name at that endpoint. Give several models or files to compare them
    #[arg(long, value_name = "NAME", requires = "base_url")]
    model: Vec<String>,
    /// The prompt, in which {text} is the clean text or the transcript, {alternatives} its N-best list, and {COLUMN} any other
    /// cell. A .json file is a list of messages
    #[arg(long, value_name = "FILE", requires = "base_url")]
    prompt: Option<PathBuf>,
    /// A system message to send before it
    #[arg(long, value_name = "FILE", requires = "base_url")]
    system: Option<PathBuf>,
    /// Also ask with each transcript's errors put right, to tell the cost of mishearing from that of punctuation and script
    #[arg(long, requires = "base_url")]
    control: bool,
    /// Which text the model is given
    #[arg(long, value_enum, default_value = "both", requires = "base_url")]
    input: Input,
    /// Count the requests and show the first prompt, but send nothing
    #[arg(long, requires = "base_url")]
    dry_run: bool,
    /// Also write the model's replies, for --predictions
    #[arg(long, value_name = "FILE.jsonl", conflicts_with = "predictions")]
    save_predictions: Option<PathBuf>,
    /// Replace any other file that --save-predictions, --html or --figures would write
    #[arg(long)]
    force: bool,
    /// Only the first N questions
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Also break the figures down by voice or any column of the corpus, or by several
    #[arg(long, value_name = "COLUMN,..")]
    by: Vec<String>,
    /// Also write the run's audit page, with these results in it
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write each chart into this folder, as SVG and as PDF
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// How many of the answers that flipped to list
    #[arg(long, value_name = "N", default_value_t = EvalOptions::new("").top)]
    top: usize,
    /// The seed of the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    asking: Asking,
    #[command(flatten)]
    filtering: Filtering,
    #[command(flatten)]
    scoring: Scoring,
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        // Never polled, so a signal ends the process at once: each reply is stored already.
        let _stop = signals::stop_request()?;
        let is_one = self.model.len() == 1 && self.runs.len() < 2;
        ensure!(self.save_predictions.is_none() || is_one, "--save-predictions goes with one --model and one run");
        ensure!(
            self.html.is_none() || self.html != self.save_predictions,
            "--html and --save-predictions name one file"
        );
        let runs = if self.runs.is_empty() { vec![choose_run(database, None).await?] } else { self.runs.clone() };
        let (options, mut sets) = (self.options(), Vec::new());
        for run in &runs {
            sets.push(Questions::read(database, run, &options).await?);
        }
        let output = |path: &PathBuf| {
            let inputs = self.prompt.iter().chain(&self.system).chain(sets.iter().flat_map(Questions::sources));
            Output::new(path).overwrite(self.force).inputs(inputs).inputs(self.files.paths(&runs))
        };
        self.html.iter().map(output).try_for_each(Page::check)?;
        let folder = self.figures.as_ref().map(output);
        folder.iter().try_for_each(|folder| Figure::check_names(Evaluation::FIGURES, folder.clone()))?;
        let mut by_run = vec![Vec::new(); runs.len()];
        for (run, predictions) in self.files.read(&runs)? {
            by_run[run].push(sets[run].score(&predictions)?);
        }

        if let Some((url, path)) = self.base_url.as_ref().zip(self.prompt.as_ref()) {
            let (mut prompt, sides) = (Template::read(path)?, &self.sides());
            if let Some(system) = &self.system {
                prompt = prompt.system(&Template::read_text(system)?)?;
            }
            let chats = Vec::from_iter(self.model.iter().map(|model| self.asking.chat(url, model)));
            if self.dry_run {
                return self.count(database, &sets, &prompt, &chats).await;
            }
            for (run, chat) in (0..runs.len()).flat_map(|run| chats.iter().map(move |chat| (run, chat))) {
                if let Some(path) = &self.save_predictions {
                    sets[run].check_saving(database, (chat, &prompt, sides), output(path)).await?;
                }
                let evaluation = sets[run].ask(database, chat, &prompt, sides).await?;
                if let Some(reason) = evaluation.stopped() {
                    return Ok(Exit::stopped_early(reason));
                }
                by_run[run].push(evaluation);
            }
        }
        let evaluations = by_run.concat();
        if let Some(path) = &self.html {
            let mut page = AuditOptions::default();
            (page.html, page.evaluations) = (Some(path.clone()), evaluations.clone());
            (page.seed, page.scoring) = (options.seed, options.scoring);
            (page.filter, page.overwrite) = (options.filter, self.force);
            database.audit(&runs, &page).await?;
            tracing::info!("wrote {}", path.display());
        }
        self.report(&evaluations, folder)?;
        Ok(Exit::after_replies(evaluations.iter().map(Evaluation::failed).sum()))
    }

    fn sides(&self) -> Vec<Side> {
        self.input.sides().iter().copied().chain(self.control.then_some(Side::Control)).collect()
    }

    fn options(&self) -> EvalOptions {
        let mut options = EvalOptions::new(self.label_column.clone().unwrap_or_default());
        options.question_list = self.question_list.clone();
        options.metric = self.metric;
        options.choices = self.choices.clone();
        options.answer_pattern = self.answer_pattern.clone();
        options.script = self.script;
        options.filter = self.filtering.clone().into();
        options.limit = self.limit;
        options.by = (!self.by.is_empty()).then(|| self.by.join(","));
        options.top = self.top;
        options.seed = self.seed;
        options.scoring = self.scoring.into();
        options
    }

    fn report(&self, evaluations: &[Evaluation], figures: Option<Output>) -> Result<()> {
        let first = evaluations.first().context("give --predictions or --model")?;
        if let Some(path) = &self.save_predictions {
            first.save_predictions(path, self.force)?;
            tracing::info!("wrote {}", path.display());
        }
        let save = |draw: &dyn Fn() -> mishear::Result<Vec<Figure>>| {
            figures.map_or(Ok(()), |folder| figures::save(&draw()?, folder))
        };
        match evaluations {
            [_] => save(&|| first.to_figures())
                .and_then(|()| self.printing.print(|| first.to_json(), || first.to_report())),
            [_, second] if second.run() == first.run() => {
                let both = first.compare(second)?;
                save(&|| both.to_figures())
                    .and_then(|()| self.printing.print(|| both.to_json(), || Ok(both.to_report())))
            }
            _ => {
                let all = Summary::new(evaluations.to_vec());
                save(&|| all.to_figures()).and_then(|()| self.printing.print(|| all.to_json(), || Ok(all.to_report())))
            }
        }
    }

    async fn count(&self, database: &Database, sets: &[Questions], prompt: &Template, chats: &[Chat]) -> Result<Exit> {
        let ([mut prompts, mut stored, mut requests, mut characters], sides) = ([0; 4], &self.sides());
        for (questions, chat) in sets.iter().flat_map(|set| chats.iter().map(move |chat| (set, chat))) {
            let count = questions.count_requests(database, chat, prompt, sides).await?;
            (prompts, stored) = (prompts + count.prompts, stored + count.stored);
            (requests, characters) = (requests + count.requests, characters + count.characters);
        }
        let first = sets[0].first_prompt(prompt, sides[0])?;
        if self.printing.is_json() {
            terminal::print_json(&json!({
                "requests": requests, "characters": characters, "prompts": prompts, "stored": stored, "first_prompt": first,
            }))?;
        } else {
            let first =
                String::from_iter(first.unwrap_or_default().lines().map(|line| format!("  {}\n", printable(line))));
            let (repeated, to_send) = (prompts - stored - requests, counted(requests, "request"));
            terminal::print(format!(
                "Would send {to_send}, with {characters} characters in all.\n\
                 Of the {}, {stored} have a stored reply and {repeated} repeat another.\n\nThe first prompt:\n{first}",
                counted(prompts, "prompt")
            ))?;
        }
        Ok(Exit::Done)
    }
}
