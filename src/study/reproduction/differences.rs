//! How an export that was made again differs from the first.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use console::truncate_str;
use mishear_base::files;
use mishear_report::{Report, counted};
use serde::Deserialize;
use serde_json::{Value, json};

use super::provenance::Provenance;
use crate::run::differences;

/// In Latin letters.
const LONGEST_EXCERPT: usize = 80;

/// What came of a [`Reproduction`](crate::Reproduction).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reproduced {
    /// The name of the export.
    pub export: String,
    /// Each way in which the corpus, the settings, the takes or the files differ. With none, every byte is the same.
    pub differences: Vec<String>,
    /// What differs in the release or the machine. That may explain a difference, and is none by itself.
    pub circumstances: Vec<String>,
}

impl Reproduced {
    pub(super) fn of(was: &Provenance, now: &Provenance) -> Self {
        let compare = |pick: fn(&Value) -> Value| {
            Vec::from_iter(differences(&pick(&was.json), &pick(&now.json)).iter().map(ToString::to_string))
        };
        let mut differences = compare(|json| {
            let (corpus, export) = (&json["corpus"], &json["export"]);
            json!({ "corpus": { "sha256": corpus["sha256"] }, "settings": json["settings"], "takes": export["takes"] })
        });
        if was.json["export"]["takes_sha256"] != now.json["export"]["takes_sha256"] {
            differences.push("the texts or their transcripts are not the same".into());
        }
        let [first, second] = [was, now].map(hashes);
        for name in BTreeMap::from_iter(first.iter().chain(&second)).into_keys() {
            let [old, new] =
                [was, now].map(|each| if name.is_empty() { each.export.clone() } else { each.export.join(name) });
            let (shown, recorded) = (old.display(), first.get(name));
            let is_intact = files::sha256_of_file(&old).ok().map(|hash| Some(&hash) == recorded);
            differences.extend(match second.get(name) {
                None => Some(format!("{shown} was not made this time")),
                Some(_) if recorded.is_none() => Some(format!("{shown} was not made the first time")),
                hash if hash != recorded => {
                    let lines = is_intact.filter(|is_intact| *is_intact).and_then(|_| changed_lines(&old, &new));
                    Some(format!("{shown} has other bytes{}", lines.unwrap_or_default()))
                }
                _ => (is_intact == Some(false)).then(|| format!("{shown} has been changed since it was exported")),
            });
        }
        let circumstances = compare(|json| {
            let (export, build) = (&json["export"], &json["builds"][0]);
            json!({ "version": export["mishear"], "commit": export["commit"], "backend": build["backend"], "voices": build["voice_backends"] })
        });
        Self { export: was.export.display().to_string(), differences, circumstances }
    }

    /// Whether nothing differs.
    pub fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    /// `export`, `is_same`, `differences` and `circumstances`.
    pub fn to_json(&self) -> Value {
        let Self { export, differences, circumstances } = self;
        json!({ "export": export, "is_same": self.is_same(), "differences": differences, "circumstances": circumstances })
    }

    /// A line for each difference.
    pub fn to_report(&self) -> Report {
        let mut report = Report::default();
        match self.differences.len() {
            0 => report.note(format!("{} was made again, with the same bytes.", self.export)),
            count => report.warn(format!("{} was made again, with {}:", self.export, counted(count, "difference"))),
        }
        self.differences.iter().for_each(|difference| report.note(difference));
        self.circumstances
            .iter()
            .for_each(|change| report.note(format!("Made elsewhere or by another release. {change}")));
        report
    }
}

/// Of each file by its path in the export's folder, or of the export itself under an empty name.
fn hashes(provenance: &Provenance) -> BTreeMap<String, String> {
    let export = &provenance.json["export"];
    let own = || export["sha256"].as_str().map(|hash| (String::new(), hash.into())).into_iter().collect();
    BTreeMap::deserialize(&export["files"]).unwrap_or_else(|_| own())
}

/// `None` unless both are text.
fn changed_lines(old: &Path, new: &Path) -> Option<String> {
    let (old, new) = (fs::read_to_string(old).ok()?, fs::read_to_string(new).ok()?);
    let mut changed = (1..).zip(old.lines().zip(new.lines())).filter(|(_, (old, new))| old != new);
    let (number, (was, now)) = changed.next()?;
    let alike = was.chars().zip(now.chars()).take_while(|(was, now)| was == now).count();
    let excerpt = |line: &str| {
        let rest = String::from_iter(line.chars().skip(alike.saturating_sub(10)).take(LONGEST_EXCERPT));
        truncate_str(&rest, LONGEST_EXCERPT, "…").into_owned()
    };
    Some(format!(
        ", on {}. Line {number} had `{}`, and has `{}`",
        counted(1 + changed.count(), "line"),
        excerpt(was),
        excerpt(now)
    ))
}
