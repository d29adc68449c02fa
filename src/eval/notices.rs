//! What a reader of any figure must be told.

use mishear_report::{Report, counted};

pub struct Notices {
    pub simulation: Option<String>,
    /// Takes that failed or are still to make.
    pub missing: u64,
    pub(super) misspoken: usize,
}

impl Notices {
    /// `failed` prompts have no reply.
    pub fn add_to(&self, report: &mut Report, failed: u64) {
        if let Some(notice) = &self.simulation {
            report.warn(notice);
        }
        if self.missing + failed > 0 {
            let (takes, questions) = (counted(self.missing, "take"), counted(failed, "question"));
            report.warn(format!("INCOMPLETE: {takes} failed or unfinished, and {questions} with no reply"));
        }
        if self.misspoken > 0 {
            report.warn(format!(
                "MISSPOKEN: the voice left out part of the text in {}, whose transcripts are judged like the others",
                counted(self.misspoken, "question")
            ));
        }
    }
}
