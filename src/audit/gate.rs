//! Whether runs are good enough to go on with.

use mishear_report::rate;

use super::sets::Set;
use super::summary::Audit;

impl Audit {
    /// Why a run does not pass a limit on its corpus CER, or `None` if all do.
    ///
    /// A CER says nothing of the takes that are not in it. So a run does not pass if any take failed or is still to
    /// make, or if more are misspoken than scored, unless `allow_partial` is set. A run with no scored take never does.
    pub fn gate(&self, limit: f64, allow_partial: bool) -> Option<String> {
        let name = self.options.metric.unit.rate();
        self.by_run().find_map(|(run, set)| {
            let (run, &Set { ref tally, misspoken, failed, pending, .. }) = (&run.name, set);
            let counts = [(failed, "failed"), (pending, "still to make"), (misspoken, "misspoken")];
            let others = counts.into_iter().filter(|(count, _)| *count > 0);
            let others = String::from_iter(others.map(|(count, state)| format!(", {count} {state}")));
            let is_partial = failed + pending > 0 || misspoken > tally.takes;
            match set.rates[0].value {
                None => Some(format!("the run {run:?} has no {name}: 0 takes scored{others}")),
                Some(cer) if cer > limit || limit.is_nan() => {
                    Some(format!("the corpus {name} of {run:?} is {}, which is above {limit}", rate(Some(cer))))
                }
                Some(_) => (is_partial && !allow_partial).then(|| {
                    format!(
                        "the {name} of {run:?} is not of all its {} takes: {} scored{others}",
                        set.all(),
                        tally.takes
                    )
                }),
            }
        })
    }
}
