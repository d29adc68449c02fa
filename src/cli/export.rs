//! `mishear export`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use mishear::report::counted;
use mishear::{Database, ExportOptions, FlaggedTakes, LostSpans, Script};

use super::database::choose_run;
use super::exit::Exit;
use super::options::{Counting, Filtering, Scoring};

/// Write a run's pairs for other tools
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mishear export --out pairs.xlsx
  mishear export --replace --out noisy.csv
  mishear export --severity major,severe --sample 100 --stratify kind
  mishear export --errors --out errors.csv
  mishear export --match cor-main --out matched.jsonl
  mishear export --format kaldi --out data/test")]
pub struct Args {
    /// [default: the newest, unless that is simulated]
    run: Option<String>,
    /// [default: what --out ends in, else jsonl]
    #[arg(long, value_parser = PossibleValuesParser::new(ExportOptions::formats()))]
    format: Option<String>,
    /// Write the input's own rows, columns and format, with transcripts in place of its texts
    #[arg(long, conflicts_with = "format")]
    replace: bool,
    /// Write a row for each error, with its place and cause
    #[arg(long, conflicts_with = "replace")]
    errors: bool,
    /// With --errors, give this many characters on each side of an error, and not the whole texts
    #[arg(long, value_name = "N", requires = "errors")]
    context: Option<usize>,
    /// Write here, with the provenance beside it, and not to stdout
    #[arg(long, short, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace what --out names. In a folder, only what an earlier export wrote
    #[arg(long)]
    force: bool,
    /// Export a run that has failed or unfinished takes, without them
    #[arg(long)]
    allow_partial: bool,
    /// In a table, give failed and unfinished takes a row too, with no transcript
    #[arg(long, conflicts_with = "allow_partial")]
    keep_failed: bool,
    /// The script of the transcripts: source, traditional, simplified or heard [default: source with --replace, else heard]
    #[arg(long, value_name = "NAME")]
    script: Option<Script>,
    /// Put each transcript's errors right, and keep its punctuation, script and numerals, for `eval --control-predictions`
    #[arg(long)]
    control: bool,
    /// Make CSV safe to open in Excel: mark it as UTF-8, and put ' before what looks like a formula
    #[arg(long)]
    spreadsheet: bool,
    /// Write CSV cells as they are, though a spreadsheet would run some as formulas
    #[arg(long, conflicts_with = "spreadsheet")]
    exact: bool,
    /// With --replace, write UTF-8 and not the input's encoding
    #[arg(long, requires = "replace")]
    utf8: bool,
    /// For a take that loops or is empty: keep it, drop its row, or with --replace write its original text
    #[arg(long, value_name = "WHAT", value_parser = ["keep", "drop", "original"], default_value = "keep")]
    flagged: String,
    /// For a row with a span of which nothing was heard: keep it without that span, drop it, or mark it.
    /// Only mark keeps a question that is left with no answer
    #[arg(long, value_name = "WHAT", value_parser = ["keep", "drop", "mark"], default_value = "keep")]
    lost_spans: String,
    /// The split of an audiofolder: train, validation or test [default: test]
    #[arg(long, value_name = "NAME")]
    split: Option<String>,
    /// The layout of --format cor, where the corpus does not make it evident
    #[arg(long, value_name = "SET", conflicts_with = "split")]
    #[cfg_attr(feature = "cor", arg(value_parser = mishear::cor::SET_NAMES))]
    #[cfg_attr(not(feature = "cor"), arg(hide = true))]
    cor_set: Option<String>,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    counting: Counting,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing takes")]
struct Choosing {
    #[command(flatten)]
    filtering: Filtering,
    /// Draw this many of those that pass
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// Keep the shares of severity, voice or any column in the sample
    #[arg(long, value_name = "COLUMN", requires = "sample")]
    stratify: Option<String>,
    /// Choose one take of each utterance to match cor-main, cor-cross, or five shares such as 10,30,40,15,5
    #[arg(long = "match", value_name = "PROFILE", conflicts_with = "sample")]
    profile: Option<String>,
    /// The seed of --sample, and of the choice among equal matches
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl From<Choosing> for ExportOptions {
    fn from(choosing: Choosing) -> Self {
        let mut options = Self::default();
        options.filter = choosing.filtering.into();
        options.sample = choosing.sample;
        options.stratify = choosing.stratify;
        options.profile = choosing.profile;
        options.seed = choosing.seed;
        options
    }
}

impl Args {
    pub async fn run(self, database: &Database) -> Result<Exit> {
        // Two flags set one option.
        let format = self.format.as_deref();
        ensure!(self.split.is_none() || format == Some("audiofolder"), "--split goes with --format audiofolder");
        ensure!(self.cor_set.is_none() || format == Some("cor"), "--cor-set goes with --format cor");
        let mut options = ExportOptions::from(self.choosing);
        options.out = self.out.filter(|out| out.as_os_str() != "-");
        options.overwrite = self.force;
        options.format = self.format;
        options.replace = self.replace;
        options.errors = self.errors;
        options.context = self.context;
        options.utf8 = self.utf8;
        options.split = self.split.or(self.cor_set);
        options.script = self.script;
        options.control = self.control;
        options.flagged = match &*self.flagged {
            "drop" => FlaggedTakes::Drop,
            "original" => FlaggedTakes::Original,
            _ => FlaggedTakes::Keep,
        };
        options.lost_spans = match &*self.lost_spans {
            "drop" => LostSpans::Drop,
            "mark" => LostSpans::Mark,
            _ => LostSpans::Keep,
        };
        options.spreadsheet = self.spreadsheet;
        options.exact = self.exact;
        options.keep_failed = self.keep_failed;
        options.allow_partial = self.allow_partial;
        options.scoring = self.scoring.into();
        options.unit = self.counting.unit;
        if self.run.is_none() {
            database.require_newest_run_heard().await?;
        }
        let written = database.export(&choose_run(database, self.run).await?, &options).await?;
        if written == 0 {
            tracing::warn!("no take was chosen, so the export is empty");
        } else if let Some(out) = options.out {
            let what = if options.errors { "the errors of " } else { "" };
            tracing::info!("wrote {what}{} to {}", counted(written, "take"), out.display());
        }
        Ok(Exit::Done)
    }
}
