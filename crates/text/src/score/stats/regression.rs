//! Multinomial logistic regression: the weights under which the choices that were made are likeliest.

use std::array::from_fn;

/// The features of each option. The first is the one that was chosen.
pub type Choice<const N: usize> = Vec<[f32; N]>;

const MOST_STEPS: usize = 30;

pub fn dot<const N: usize>(weights: &[f32; N], features: &[f32; N]) -> f32 {
    weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum()
}

/// Between a thing happening, with these features, and not happening.
pub fn binary<const N: usize>(features: [f32; N], happened: bool) -> Choice<N> {
    if happened { vec![features, [0.0; N]] } else { vec![[0.0; N], features] }
}

/// By Newton's method. Each weight has a normal prior with a variance of 1, so few choices leave it near `prior`.
pub fn fit<const N: usize>(choices: &[Choice<N>], prior: [f32; N]) -> [f32; N] {
    let loss = |weights: &[f32; N]| {
        let penalty: f32 = weights.iter().zip(prior).map(|(weight, prior)| (weight - prior).powi(2) / 2.0).sum();
        choices.iter().map(|choice| -probabilities(weights, choice)[0].ln()).sum::<f64>() + f64::from(penalty)
    };
    let (mut weights, mut least) = (prior, loss(&prior));
    for _ in 0..MOST_STEPS {
        let step = newton_step(choices, &weights, &prior);
        let mut tries = (0..10).map(|halvings| from_fn(|i| weights[i] + (step[i] / f64::from(1 << halvings)) as f32));
        match tries.find_map(|next| Some((next, loss(&next))).filter(|(_, loss)| *loss < least)) {
            Some((next, loss)) if least - loss < 0.01 => return next,
            Some(better) => (weights, least) = better,
            None => break,
        }
    }
    weights
}

fn probabilities<const N: usize>(weights: &[f32; N], choice: &Choice<N>) -> Vec<f64> {
    let mut odds = Vec::from_iter(choice.iter().map(|features| f64::from(dot(weights, features)).exp()));
    let sum: f64 = odds.iter().sum();
    odds.iter_mut().for_each(|odds| *odds /= sum);
    odds
}

fn newton_step<const N: usize>(choices: &[Choice<N>], weights: &[f32; N], prior: &[f32; N]) -> [f64; N] {
    let mut gradient: [f64; N] = from_fn(|i| f64::from(prior[i] - weights[i]));
    let mut curvature: [[f64; N]; N] = from_fn(|i| from_fn(|j| f64::from(i == j)));
    for choice in choices {
        let options = || choice.iter().zip(probabilities(weights, choice));
        let mean = options().fold([0.0; N], |sum, (features, p)| from_fn(|i| sum[i] + p * f64::from(features[i])));
        (0..N).for_each(|i| gradient[i] += f64::from(choice[0][i]) - mean[i]);
        for (features, p) in options() {
            let centred: [f64; N] = from_fn(|i| f64::from(features[i]) - mean[i]);
            for (row, own) in curvature.iter_mut().zip(centred) {
                row.iter_mut().zip(&centred).for_each(|(cell, other)| *cell += p * own * other);
            }
        }
    }
    // Gauss-Jordan elimination. The prior makes the matrix positive definite, so no pivot is zero.
    for pivot in 0..N {
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = curvature[row][pivot] / curvature[pivot][pivot];
            curvature[row] = from_fn(|j| curvature[row][j] - factor * curvature[pivot][j]);
            gradient[row] -= factor * gradient[pivot];
        }
    }
    from_fn(|i| gradient[i] / curvature[i][i])
}

#[cfg(test)]
mod tests {
    use super::*;
    use mishear_base::random::Random;

    #[test]
    fn known_weights_are_recovered_and_no_data_leaves_the_prior() {
        let (truth, mut random) = ([-2.0, 1.5, 0.0], Random::new(1, "regression"));
        let choices = Vec::from_iter((0..5000).map(|_| {
            let features = [1.0, random.normal() as f32, random.normal() as f32];
            binary(features, random.fraction() < 1.0 / (1.0 + f64::from(-dot(&truth, &features)).exp()))
        }));
        let weights = fit(&choices, [0.0; 3]);
        assert!(weights.iter().zip(truth).all(|(weight, truth)| (weight - truth).abs() < 0.15), "{weights:?}");
        assert_eq!(fit(&[], truth), truth);
    }
}
