//! An older release did not look for labels that it was not told of. They must not go stale in a copy of its runs.

use mishear_base::Remedy::{JobUpdate, ReadSpans};
use mishear_base::error::{Error, Result};
use mishear_base::message;
use mishear_corpus::Sample;

use crate::store::{Database, Run, TakeState};

/// The run, with any spans that its rows show.
pub async fn with_spans(database: &Database, run: &Run) -> Result<Run> {
    let (mut run, mut sample) = (run.clone(), Sample::default());
    let layout = &run.corpus.layout;
    if layout.spans.is_some() || run.corpus.reading.is_some() {
        return Ok(run);
    }
    let roles = layout.other_roles();
    let visit = |state: TakeState| {
        let pair = state.pair();
        if !sample.is_full() {
            sample.add(&pair.fields, &layout.locations(pair.text_column.as_deref()), &roles);
        }
        Ok(())
    };
    database.each_take(&run, visit).await?;
    let cause = match sample.settle(None, &layout.text[0], |_| Vec::new()) {
        Ok(Some(scheme)) if scheme.is_inline() => "its slots were spoken with their marks".into(),
        Ok(scheme) => {
            run.corpus.layout.spans = scheme;
            return Ok(run);
        }
        Err(cause) => cause,
    };
    Err(Error::Input(message!(
        "the run {:?} has labels, and was made without {ReadSpans}; make it again with that and {JobUpdate}: {cause}",
        run.name
    )))
}
