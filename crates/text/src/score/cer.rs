//! A pair's errors, and their rate.

use mishear_base::error::Result;
use serde::{Deserialize, Serialize};

use super::metric::{ErrorUnit, Metric};
use super::norm::Norm;
use super::unit::{Normalised, Unit, is_plain_han};
use super::{align, flags};

/// A transcript's errors against its reference, both normalised.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The fewest substitutions, deletions and insertions that turn one into the other.
    pub errors: u64,
    /// The length of the normalised reference.
    pub ref_chars: u64,
}

impl Score {
    #[doc(hidden)]
    pub fn new(errors: u64, ref_chars: u64) -> Self {
        Self { errors, ref_chars }
    }

    /// Scores one pair, in the unit of the normaliser's language.
    ///
    /// ```
    /// # mod mishear { pub use {mishear_base::error::Error, mishear_text::score::{steps::align, *}}; }
    /// use mishear::{Norm, Score};
    ///
    /// let score = Score::of("前面是酒吧1", "前面是981。", Norm::Standard)?;
    /// assert_eq!((score.errors, score.ref_chars), (2, 6));
    /// # Ok::<(), mishear::Error>(())
    /// ```
    pub fn of(reference: &str, transcript: &str, norm: Norm) -> Result<Self> {
        Self::in_units(reference, transcript, norm, ErrorUnit::Auto)
    }

    /// As [`of`](Self::of), with `errors` and `ref_chars` counted in these units.
    ///
    /// ```
    /// # mod mishear { pub use {mishear_base::error::Error, mishear_text::score::{steps::align, *}}; }
    /// use mishear::{ErrorUnit, Norm, Score};
    ///
    /// let score = Score::in_units("我要去 Costco", "我要去 Cosco", Norm::Standard, ErrorUnit::Mixed)?;
    /// assert_eq!((score.errors, score.ref_chars), (1, 4));
    /// # Ok::<(), mishear::Error>(())
    /// ```
    pub fn in_units(reference: &str, transcript: &str, norm: Norm, unit: ErrorUnit) -> Result<Self> {
        let (unit, is_plain) = (unit.under(norm), |text: &str| text.chars().all(is_plain_han));
        if unit == ErrorUnit::Char && !norm.is_standard() && is_plain(reference) && is_plain(transcript) {
            // No normaliser but `standard` changes these, and each is three bytes.
            let [said, heard] = [reference, transcript].map(|text| text.as_bytes().as_chunks::<3>().0);
            return Ok(Self { errors: align::distance(said, heard) as u64, ref_chars: said.len() as u64 });
        }
        Ok(Self::between(&Metric { norm, unit }.apply_to_both(reference, transcript)?))
    }

    fn between(Normalised { said, heard, ref_chars, .. }: &Normalised) -> Self {
        let errors = if said == heard { 0 } else { align::distance(&Unit::chars(said), &Unit::chars(heard)) };
        Self { errors: errors as u64, ref_chars: *ref_chars as u64 }
    }

    /// The score that is stored, in its language's unit, with the transcript's flags.
    #[doc(hidden)]
    pub fn with_flags(reference: &str, transcript: &str, norm: Norm) -> Result<(Self, Vec<String>)> {
        let pair = norm.apply_to_both(reference, transcript)?;
        let credit = flags::credit(&pair.said, &pair.heard, norm.language());
        let pair = Metric::from(norm).count(reference, transcript, pair)?;
        let flags = [
            flags::of(&pair.said, &pair.heard),
            Vec::from_iter(credit),
            Vec::from_iter(flags::bracketed(reference, &pair.said, norm)),
        ];
        Ok((Self::between(&pair), flags.concat()))
    }

    /// The error rate, which can pass 1. An empty reference has none.
    pub fn cer(self) -> Option<f64> {
        (self.ref_chars > 0).then(|| self.errors as f64 / self.ref_chars as f64)
    }
}

/// Scores add up to the score of their corpus.
impl std::ops::AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        self.errors += other.errors;
        self.ref_chars += other.ref_chars;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_normaliser_forgives_more_than_the_last() {
        let cases = [
            ("麵包店3，ＯＫ", " 面包店三,ok ", [5, 2, 0]),
            ("臺北十二號", "台北12號", [3, 3, 0]),
            ("酒吧1", "981", [2, 2, 2]),
            ("你好", "", [2, 2, 2]),
            ("好", "好不好啊", [3, 3, 3]),
        ];
        let norms = [Norm::Strict, Norm::Surface, Norm::Standard];
        let errors = |(text, heard, _): (&str, &str, _)| norms.map(|norm| Score::of(text, heard, norm).unwrap().errors);
        assert_eq!(cases.map(errors), cases.map(|case| case.2));
    }

    #[test]
    fn the_reference_is_counted_after_folding() {
        assert_eq!(Score::of("二十五號。", "", Norm::Standard1).unwrap(), Score { errors: 3, ref_chars: 3 });
        assert_eq!(Score::of("25號。", "", Norm::Standard).unwrap(), Score { errors: 4, ref_chars: 4 });
        assert_eq!(Score::of("。", "好", Norm::Standard).unwrap().cer(), None);
    }
}
