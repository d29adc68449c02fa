//! Choosing the takes of an audit, and saying which were chosen.

use mishear_base::error::Result;
use mishear_text::score::{ErrorUnit, Metric, Score, Severity, Thresholds};

use crate::store::{Filter, Matcher, Pair, Run, TakeState};

/// A filter in words, such as `condition white:0; severity major or severe`. `None` if it passes every take.
pub fn selection(filter: &Filter, unit: ErrorUnit) -> Option<String> {
    let severities = Vec::from_iter(filter.severities.iter().map(Severity::to_string));
    let lists = [("voice", &filter.voices), ("condition", &filter.conditions), ("severity", &severities)];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    let limits = [("at least", filter.min_cer), ("at most", filter.max_cer)];
    let parts = lists
        .map(|(kind, names)| format!("{kind} {}", names.join(" or ")))
        .chain(limits.into_iter().filter_map(|(side, cer)| Some(format!("{} {side} {}", unit.rate(), cer?))))
        .chain(filter.columns.iter().cloned());
    parts.reduce(|first, second| format!("{first}; {second}"))
}

/// Whether a take is kept out of every figure, because its voice left out something that counts.
pub fn is_misspoken(pair: &Pair, metric: Metric) -> bool {
    metric.norm.leaves_out(&pair.text, &pair.flags, pair.norm)
}

/// Which takes of one run are audited.
pub struct Chooser {
    matcher: Matcher,
    run: Run,
    metric: Metric,
    thresholds: Thresholds,
}

impl Chooser {
    /// `with_recordings`, a recording that names no speaker belongs with every voice.
    pub fn new(
        run: &Run,
        filter: &Filter,
        with_recordings: bool,
        metric: Metric,
        thresholds: Thresholds,
    ) -> Result<Self> {
        Ok(Self { matcher: Matcher::new(filter, run, with_recordings)?, run: run.clone(), metric, thresholds })
    }

    /// The take, if it is chosen, with any voice and condition that its own row gives it. One with no result that counts
    /// cannot be told by its result, so it is kept, to be reported.
    pub fn choose(&self, mut state: TakeState) -> Result<Option<TakeState>> {
        let accepts = |pair: &Pair, score: Score| self.matcher.accepts(pair, score, self.thresholds);
        let is_chosen = match &state {
            state if !self.matcher.covers(state.pair()) => false,
            TakeState::Done(pair) if self.matcher.needs_a_result() && !is_misspoken(pair, self.metric) => {
                accepts(pair, pair.score_under(self.metric)?)
            }
            _ => true,
        };
        let (TakeState::Done(pair) | TakeState::Failed(pair, _) | TakeState::Pending(pair)) = &mut state;
        pair.adopt_own_variant(&self.run);
        Ok(is_chosen.then_some(state))
    }
}
