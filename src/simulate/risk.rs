//! How likely each token of a text is to be misheard. Each language has its own features of a token.

use mishear_text::score::stats::regression::{binary, fit};
use serde::{Deserialize, Serialize};

use super::counts::{Context, Counts, Key};
use super::example::{Example, Fate, Tokens, leave_one_out};

/// More tokens than this would only slow the fit.
const MOST_FITTED: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct Risk<T: Key> {
    pub fates: Counts<Context<T>, Fate>,
    weights: Vec<f32>,
}

impl<T: Key> Risk<T> {
    /// With the log-odds of each example's tokens, as they would be for a text that it never saw. The first feature is 1.
    pub fn learn<Text: Tokens<Token = T>, const N: usize>(
        examples: &[&Example<Text>],
        features_of: impl Fn(&Self, &Text) -> Vec<[f32; N]>,
    ) -> (Self, Vec<Vec<f32>>) {
        let (mut risk, mut features) = (Self { fates: Counts::default(), weights: Vec::new() }, Vec::new());
        leave_one_out(&mut risk, examples, Self::count, |risk, example| {
            features.push(features_of(risk, &example.said))
        });
        let each = examples.iter().zip(&features).flat_map(|(example, features)| features.iter().zip(&example.fates));
        let choices = each.take(MOST_FITTED).map(|(features, fate)| binary(*features, *fate != Fate::Kept));
        let mut prior = [0.0; N];
        prior[0] = -2.0;
        risk.weights = fit(&Vec::from_iter(choices), prior).into();
        let log_odds = features.iter().map(|each| risk.log_odds(each)).collect();
        (risk, log_odds)
    }

    pub fn log_odds<const N: usize>(&self, features: &[[f32; N]]) -> Vec<f32> {
        let weigh = |features: &[f32; N]| {
            self.weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum::<f32>()
        };
        features.iter().map(|features| weigh(features).clamp(-9.0, 4.0)).collect()
    }

    fn count(&mut self, example: &Example<impl Tokens<Token = T>>, step: i32) {
        for (at, fate) in example.fates.iter().enumerate() {
            let contexts = example.said.contexts(at).into_iter().chain([Context::Any]);
            contexts.for_each(|context| self.fates.add(context, *fate, step));
        }
    }

    /// The rate of errors in a context, drawn towards `usual` as if `weight` more tokens had had that rate.
    fn rate(&self, context: Context<T>, usual: f32, weight: f32) -> f32 {
        let fates = self.fates.of(&context);
        let total = fates.total();
        (total - fates.count(&Fate::Kept) + usual * weight) / (total + weight)
    }

    pub fn overall(&self) -> f32 {
        self.rate(Context::Any, 0.1, 10.0)
    }

    /// The rate in each of a token's [contexts](Tokens::contexts), drawn towards that in the wider one.
    pub fn rates(&self, text: &impl Tokens<Token = T>, at: usize, overall: f32) -> [f32; 4] {
        let [class, token, with_left, with_right] = text.contexts(at);
        let by_class = self.rate(class, overall, 40.0);
        let by_token = self.rate(token, by_class, 15.0);
        [by_class, by_token, self.rate(with_left, by_token, 3.0), self.rate(with_right, by_token, 3.0)]
    }
}
