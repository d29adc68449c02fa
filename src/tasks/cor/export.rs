//! The format `cor`: the files that the authors' evaluation scripts read.

use std::path::{Path, PathBuf};

use mishear_base::Remedy::{ExportOut, ExportSplit};
use mishear_base::error::{Error, Result};
use mishear_base::files;
use mishear_base::message;
use mishear_corpus::{Cell, Dialect, Fields, Layout, Shape, TableWriter};
use mishear_text::score::{Norm, Score};

use super::case::Case;
use super::compass::Relation;
use super::input::{self, ASR_INPUT, CLEAN_INPUT};
use crate::eval::Side;
use crate::export::{Destination, Export, Exporter, Sink};
use crate::store::Pair;

pub const FORMAT: Exporter = Exporter { by_row: true, splits: &SET_NAMES, ..Exporter::new("cor", open) };

struct Set {
    name: &'static str,
    file: &'static str,
    /// The columns that its script cannot do without.
    needs: &'static [&'static str],
    /// The columns written for rows that are not in the authors' layout.
    builds: &'static [&'static str],
}

#[rustfmt::skip]
const SETS: [Set; 3] = [
    Set {
        name: "test",
        file: "step3_test.csv",
        needs: &[CLEAN_INPUT, ASR_INPUT, "asr_text", "target_direction", "training_target"],
        builds: &["sample_id", "original_text", "asr_text", CLEAN_INPUT, ASR_INPUT, "target_direction", "training_target", "has_asr_error", "text_variation_type"],
    },
    Set {
        name: "cross",
        file: "r2_cross_domain.xlsx",
        needs: &[ASR_INPUT, "target_direction"],
        builds: &["sample_id", CLEAN_INPUT, ASR_INPUT, "target_direction", "has_asr_error", "asr_similarity", "spatial_relations", "landmark_count"],
    },
    Set {
        name: "ambiguity",
        file: "r3_robustness.xlsx",
        needs: &["original_text", "landmarks", "target_direction", CLEAN_TEXT],
        builds: &["sample_id", "original_text", "landmarks", "target_direction", "variation_subtype", "variation_details", "spatial_relations", "landmark_count", CLEAN_TEXT],
    },
];

/// The sets that an export in the format `cor` can be, as its [`split`](crate::ExportOptions::split).
pub const SET_NAMES: [&str; 3] = [SETS[0].name, SETS[1].name, SETS[2].name];

/// The ambiguity script reads no ASR column. So its noisy file has the transcript in
/// `original_text`, and the clean text here.
const CLEAN_TEXT: &str = "clean_text";

/// The columns that depend on the transcript.
const ASR_COLUMNS: [&str; 4] = [ASR_INPUT, "asr_text", "has_asr_error", "asr_similarity"];

/// What pandas reads as NaN, on which the scripts fail. A space after it keeps it text.
const NAN: [&str; 11] = ["", "NA", "N/A", "n/a", "NaN", "nan", "None", "null", "NULL", "<NA>", "#N/A"];

struct Files<'a> {
    export: &'a Export<'a>,
    destination: &'a Destination,
    set: &'static Set,
    path: PathBuf,
    columns: Vec<String>,
    /// Whether the rows came in the authors' layout, and keep their own cells.
    theirs: bool,
    noisy: Box<dyn TableWriter>,
    clean: Option<Box<dyn TableWriter>>,
    /// The rows with a set of labels, which no script can score.
    vague: Vec<Fields>,
}

fn open<'a>(export: &'a Export, destination: &'a Destination) -> Result<Box<dyn Sink + 'a>> {
    let layout = &export.run.corpus.layout;
    let set = choose_set(export)?;
    let out = destination
        .path()
        .ok_or_else(|| Error::Input(message!("the format cor needs {ExportOut}: a folder, or a .csv or .xlsx file")))?;
    let path = if out.extension().is_some_and(|extension| extension == "csv" || extension == "xlsx") {
        out.to_owned()
    } else {
        out.join(set.file)
    };
    let theirs = [CLEAN_INPUT, "original_text"].iter().any(|name| layout.column(name).is_some());
    let mut columns: Vec<String> =
        if theirs { layout.columns.clone() } else { set.builds.iter().map(|&name| name.into()).collect() };
    for column in &mut columns {
        // The scripts know a column only by its exact name.
        if let Some(name) = SETS.iter().flat_map(|set| set.builds).find(|name| layout.column(name) == Some(column)) {
            *column = (*name).into();
        }
    }
    columns.extend(
        set.needs.iter().map(|&name| name.to_owned()).filter(|name| !columns.contains(name)).collect::<Vec<_>>(),
    );
    for column in columns.iter().filter(|column| is_stale(column, layout)) {
        tracing::info!("the column {column:?} described the corpus's own transcripts, and is left empty");
    }
    let noisy = table(export, destination, &path, columns.clone())?;
    let without_noise = || columns.iter().filter(|column| *column != CLEAN_TEXT).cloned().collect();
    let clean = (set.name == "ambiguity")
        .then(|| table(export, destination, &beside(&path, "_clean"), without_noise()))
        .transpose()?;
    Ok(Box::new(Files { export, destination, set, path, columns, theirs, noisy, clean, vague: Vec::new() }))
}

/// Whether it is about other transcripts than the run's, and cannot be worked out again.
fn is_stale(column: &str, layout: &Layout) -> bool {
    layout.transcript.is_none()
        && !ASR_COLUMNS.contains(&column)
        && column.to_lowercase().split('_').any(|word| matches!(word, "asr" | "cer"))
}

fn choose_set(export: &Export) -> Result<&'static Set> {
    let has = |name| export.run.corpus.layout.column(name).is_some();
    let stem = Path::new(&export.run.corpus.path).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let evident = match () {
        () if has(CLEAN_INPUT) && has("training_target") && !has("asr_similarity") => Some("test"),
        () if has(CLEAN_INPUT) && !has("training_target") => Some("cross"),
        () if has("original_text") && has("landmarks") && !has(CLEAN_INPUT) => Some("ambiguity"),
        () => SET_NAMES.into_iter().rfind(|name| stem.split(['_', '-', '.']).any(|word| word == *name)),
    };
    let name = export.options.split.as_deref().or(evident);
    let set = SETS.iter().find(|set| Some(set.name) == name);
    set.ok_or_else(|| {
        Error::Input(message!(
            "which COR set is the run {:?}? Say with {ExportSplit}: {}",
            export.run.name,
            SET_NAMES.join(", ")
        ))
    })
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    files::with_suffix(
        &path.with_extension(""),
        &format!("{suffix}.{}", path.extension().unwrap_or_default().display()),
    )
}

fn is_csv(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "csv")
}

/// Always plain: the scripts read commas, UTF-8 and a header in the first row.
fn table(
    export: &Export,
    destination: &Destination,
    path: &Path,
    columns: Vec<String>,
) -> Result<Box<dyn TableWriter>> {
    let dates = export.run.corpus.layout.format.dates();
    let dialect = if is_csv(path) { Dialect::csv(',') } else { Dialect::xlsx(dates.into()) };
    Shape::new(dialect, columns, export.options.formulas()).open(destination.file(path)?)
}

impl Files<'_> {
    fn cell(&self, column: &str, case: &Case, own: &Fields, layout: &Layout) -> Result<Cell> {
        let own_cell = |name: &str| layout.column(name).and_then(|name| own.get(name));
        let as_text = |text: &str| Cell::new(if NAN.contains(&text) { format!("{text} ") } else { text.into() });
        let surface = || Score::of(case.text(Side::Clean), case.text(Side::Asr), Norm::Surface);
        let variation = case.variation.as_deref().unwrap_or("none");
        Ok(match (column, own_cell(column).filter(|_| self.theirs)) {
            ("original_text", _) if self.set.name == "ambiguity" => as_text(case.text(Side::Asr)),
            ("asr_text", _) => as_text(case.text(Side::Asr)),
            (ASR_INPUT, old) => {
                let replaced = old.and_then(|old| input::with_utterance(&old.text(), case.text(Side::Asr)));
                Cell::new(replaced.unwrap_or_else(|| case.model_input(Side::Asr)))
            }
            ("has_asr_error", _) if is_csv(&self.path) => {
                Cell::new(if surface()?.errors > 0 { "True" } else { "False" })
            }
            ("has_asr_error", _) => Cell::new(surface()?.errors > 0),
            ("asr_similarity", _) => Cell::new((1.0 - surface()?.cer().unwrap_or(1.0)).max(0.0)),
            ("landmark_count", Some(cell)) => cell.text().parse::<u64>().map_or_else(|_| cell.clone(), Cell::new),
            _ if is_stale(column, layout) => Cell::new(()),
            (_, Some(cell)) => cell.clone(),
            ("sample_id", _) => Cell::new(&case.id),
            ("original_text" | CLEAN_TEXT, _) => Cell::new(case.text(Side::Clean)),
            (CLEAN_INPUT, _) => Cell::new(case.model_input(Side::Clean)),
            ("landmarks", _) => Cell::new(&case.coordinates),
            ("landmark_count", _) => Cell::new(case.landmarks.len()),
            ("text_variation_type" | "variation_subtype", _) => Cell::new(variation),
            ("variation_details", _) => Cell::new(variation.replace('_', " ")),
            ("spatial_relations", _) => own_cell(column).cloned().unwrap_or_else(|| {
                let said = Relation::ALL
                    .into_iter()
                    .filter(|relation| relation.words().iter().any(|word| case.text(Side::Clean).contains(word)));
                as_text(&said.map(Relation::word).collect::<Vec<_>>().join(","))
            }),
            _ if self.set.needs.contains(&column) => own_cell(column).cloned().ok_or_else(|| {
                Error::Input(message!("the row {:?} has no {column:?}, which the {} set needs", case.id, self.set.name))
            })?,
            _ => Cell::new(()),
        })
    }
}

impl Sink for Files<'_> {
    fn write(&mut self, pair: &Pair) -> Result<()> {
        let layout = &self.export.run.corpus.layout;
        let (case, own) =
            (Case::new(pair, layout, pair.score, self.export.thresholds)?, Fields::from_json(&pair.fields));
        let cells = self.columns.iter().map(|column| Ok((column.clone(), self.cell(column, &case, &own, layout)?)));
        let mut row = Fields(cells.collect::<Result<_>>()?);
        if case.labels.len() > 1 {
            self.vague.push(row);
            return Ok(());
        }
        self.noisy.row(&row)?;
        row.set("original_text", &pair.text);
        self.clean.iter_mut().try_for_each(|clean| clean.row(&row))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        if !self.vague.is_empty() {
            let path = beside(&self.path, "_multi_label");
            let mut file = table(self.export, self.destination, &path, self.columns)?;
            self.vague.iter().try_for_each(|row| file.row(row))?;
            file.finish()?;
            tracing::info!(
                "{} of the rows have a set of labels, which the authors' script cannot score; they go to {}",
                self.vague.len(),
                path.display()
            );
        }
        [Some(self.noisy), self.clean].into_iter().flatten().try_for_each(TableWriter::finish)
    }
}
