//! An F1 that is of all questions' counts together, and so no mean of their own scores.

use std::collections::BTreeMap;

/// For each class that a question bears on: the right answers of that class, and those given and expected together.
pub type Counts = Vec<(String, [f64; 2])>;

/// A value for each question, whose mean is the mean of each class's F1. Each is that figure with the question's own
/// influence on it, so a bootstrap of their mean has the figure's variance, and they can be paired like any scores.
pub fn pseudo_values(questions: &[&Counts]) -> Vec<f64> {
    let mut totals = BTreeMap::<&str, [f64; 2]>::new();
    for (class, [right, all]) in questions.iter().copied().flatten().filter(|(_, [_, all])| *all > 0.0) {
        let total = totals.entry(class).or_default();
        *total = [total[0] + right, total[1] + all];
    }
    let classes = totals.len().max(1) as f64;
    let figure = totals.values().map(|[right, all]| 2.0 * right / all).sum::<f64>() / classes;
    let influence = |(class, [own_right, own_all]): &(String, [f64; 2])| {
        totals.get(&**class).map_or(0.0, |[right, all]| 2.0 * (own_right - own_all * right / all) / all / classes)
    };
    questions.iter().map(|counts| figure + questions.len() as f64 * counts.iter().map(influence).sum::<f64>()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn their_mean_is_the_macro_f1() {
        let class = |name: &str, right, all| (name.to_owned(), [right, all]);
        // The label is a, a, a and b. The third is answered b.
        let questions = [
            vec![class("a", 1.0, 2.0)],
            vec![class("a", 1.0, 2.0)],
            vec![class("a", 0.0, 1.0), class("b", 0.0, 1.0)],
            vec![class("b", 1.0, 2.0)],
        ];
        let values = pseudo_values(&Vec::from_iter(&questions));
        assert!((values.iter().sum::<f64>() / 4.0 - (0.8 + 2.0 / 3.0) / 2.0).abs() < 1e-12);
        assert!(values[2] < values[0] && values[0] < values[3], "{values:?}");
    }
}
