//! The stored takes that a changed corpus would cost.
//!
//! One may go when its successor is stored, or when its row is gone from a corpus that was read without a new fault.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use mishear_base::Remedy;
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::Corpus;

use super::reading::Rereading;
use crate::store::{Run, StoredUtterance};

/// What became of a stored utterance.
#[derive(Clone, Copy)]
pub enum Fate {
    /// Its takes hold for the utterance at this index.
    Stands(usize),
    Changed(usize),
    /// Its text is the same, but is now to be left as written.
    Left(usize),
    Gone,
}

/// Is told of each stored utterance, in corpus order.
#[derive(Default)]
pub struct Losses {
    /// For each utterance of the corpus, whether the run has one of its name.
    is_known: Vec<bool>,
    /// The rest count only utterances that have takes.
    standing: usize,
    /// Those whose takes need successors, each with the voices and conditions that gave none before.
    replaced: BTreeMap<usize, Vec<[String; 2]>>,
    first_left: Option<usize>,
    /// The positions of those that are gone, with the first one's id and all their texts.
    gone: Vec<u64>,
    first_gone: Option<String>,
    gone_texts: HashSet<String>,
    /// The indices at which those that are gone would be, and the index after the last that is not gone.
    gaps: Vec<usize>,
    next: usize,
    /// By its text, each failure that the run has: how many rows, and their voices and conditions.
    failed: HashMap<String, (usize, Vec<[String; 2]>)>,
}

/// An utterance whose takes must be made before any stored take goes.
pub struct Successor<'a> {
    pub index: usize,
    /// The voices and conditions that may fail, as they did before.
    pub excused: &'a [[String; 2]],
    /// False for a new row that may be one that seems gone.
    pub is_certain: bool,
}

impl Losses {
    pub fn note(&mut self, stored: &StoredUtterance, fate: Fate) {
        if !stored.failed.is_empty() {
            let (rows, takes) = self.failed.entry(stored.utterance.text.clone()).or_default();
            *rows += 1;
            takes.extend(Vec::from_iter(stored.failed.iter().filter(|take| !takes.contains(take)).cloned()));
        }
        if let Fate::Stands(index) | Fate::Changed(index) | Fate::Left(index) = fate {
            self.is_known.resize(self.is_known.len().max(index + 1), false);
            (self.is_known[index], self.next) = (true, index + 1);
        }
        match fate {
            _ if stored.done.is_empty() => {}
            Fate::Stands(_) => self.standing += 1,
            Fate::Changed(index) => drop(self.replaced.insert(index, stored.failed.clone())),
            Fate::Left(index) => drop(self.first_left.get_or_insert(index)),
            Fate::Gone => {
                self.gone.push(stored.utterance.position as u64);
                self.gone_texts.insert(stored.utterance.text.clone());
                self.first_gone.get_or_insert_with(|| stored.utterance.id.clone());
                self.gaps.extend((self.gaps.last() != Some(&self.next)).then_some(self.next));
            }
        }
    }

    /// Refuses a corpus that only has the name of the run's own. With the run's name given, an update may go on.
    pub fn require_same_corpus(&self, run: &Run, corpus: &Corpus, database: &Path, asked: Asked) -> Result<()> {
        let lost = self.gone.len() + self.replaced.len();
        let is_same = run.corpus.is_where(corpus, database).unwrap_or(asked.is_named || self.standing >= lost);
        if lost == 0 || is_same || run.corpus.sha256 == corpus.sha256 || asked.is_named && asked.update {
            return Ok(());
        }
        Err(Error::Conflict(message!(
            "{} is not the corpus that the run {:?} was made from; start another run with {}",
            corpus.path.display(),
            run.name,
            asked.naming
        )))
    }

    /// Refuses to delete takes whose rows may still be there. `faults` are the utterances that cannot be read, with why.
    pub fn require_rows_gone(
        &self,
        run: &Run,
        corpus: &Corpus,
        rereading: &Rereading,
        faults: impl Iterator<Item = Result<(usize, String)>>,
        naming: Remedy,
    ) -> Result<()> {
        let another_run = message!("read it as before, or start another run with {naming}");
        if let Some(index) = self.first_left {
            let cause = corpus.about(index, " has takes, and would be left as written:", "");
            return Err(left_as_it_was(&message!("{cause}{another_run}")));
        }
        let Some(id) = &self.first_gone else { return Ok(()) };
        if rereading.hides_rows() || run.corpus.sha256 == corpus.sha256 {
            let how = String::from_iter(rereading.lines().map(|line| format!(" ({line})")));
            let cause = format!("the corpus is read otherwise{how}, and the row {id:?} would lose its takes");
            return Err(left_as_it_was(&message!("{cause}; {another_run}")));
        }
        if let Some(file) = self.emptied_file(run, corpus) {
            return Err(left_as_it_was(&format!("{file} has lost all its rows; mend it, or delete it")));
        }
        let mut known: HashMap<&str, usize> = self.failed.iter().map(|(text, (rows, _))| (&**text, *rows)).collect();
        for fault in faults {
            let (index, reason) = fault?;
            match known.get_mut(&*corpus.utterance(index)?.text) {
                Some(rows @ 1..) => *rows -= 1,
                _ => {
                    let fault = corpus.about(index, " cannot be read:", &reason);
                    return Err(left_as_it_was(&format!("the row {id:?} seems gone, but {fault}\n{MEND}")));
                }
            }
        }
        Ok(())
    }

    /// A file that is still in the corpus's folder, and gives no row any more. A failed copy leaves such a one.
    fn emptied_file<'a>(&self, run: &'a Run, corpus: &Corpus) -> Option<&'a str> {
        let mut end = 0;
        let with_rows = corpus.layout.files.iter().filter(|file| std::mem::replace(&mut end, file.end) < file.end);
        let with_rows = HashSet::<_>::from_iter(with_rows.map(|file| &*file.name));
        let names = BTreeSet::from_iter(self.gone.iter().map(|&position| run.corpus.layout.file_name(position)));
        names.into_iter().find(|name| !name.is_empty() && !with_rows.contains(name) && corpus.path.join(name).is_file())
    }

    /// An edit may give a row another id. So a new row counts if it has the text of one that is gone, or has a recording,
    /// or stands in the place of one that is gone where ids are made from the texts.
    pub fn successors(&self, corpus: &Corpus) -> Result<Vec<Successor<'_>>> {
        let changed = self.replaced.iter().map(|(&index, excused)| Successor { index, excused, is_certain: true });
        let mut successors = Vec::from_iter(changed);
        if self.gone.is_empty() {
            return Ok(successors);
        }
        let gaps = HashSet::<_>::from_iter(self.gaps.iter().filter(|_| corpus.layout.id.is_none()));
        let mut is_in_a_gap = false;
        for index in 0..corpus.utterances().size_hint().0 {
            let is_new = self.is_known.get(index) != Some(&true);
            is_in_a_gap = is_new && (is_in_a_gap || gaps.contains(&index));
            let Some(row) = is_new.then(|| corpus.utterance(index)).transpose()? else { continue };
            if is_in_a_gap || row.recording.is_some() || self.gone_texts.contains(&row.text) {
                let excused = self.failed.get(&row.text).map_or(&[][..], |(_, takes)| takes);
                successors.push(Successor { index, excused, is_certain: false });
            }
        }
        Ok(successors)
    }
}

/// How the run was asked for.
#[derive(Clone, Copy)]
pub struct Asked {
    /// Whether its name was given, and not taken from the corpus's file.
    pub is_named: bool,
    pub update: bool,
    /// The option that names a run.
    pub naming: Remedy,
}

const MEND: &str = "Mend that, or remove the row from the corpus";

pub fn left_as_it_was(cause: &impl Display) -> Error {
    Error::Conflict(message!("the run is left as it was, because {cause}"))
}

pub fn no_successor(corpus: &Corpus, index: usize, reason: &str) -> Error {
    left_as_it_was(&format!("{}\n{MEND}", corpus.about(index, " cannot be made again:", reason)))
}
