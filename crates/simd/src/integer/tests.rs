use rten_simd::isa::GenericIsa;

use super::tile::Kernel;
use super::*;

/// What each kernel adds to ones, which must be the same.
fn product(rows: &[Vec<f32>], columns: &[Vec<f32>]) -> Vec<f32> {
    let (mut left, mut right, depth) = (Left::default(), Right::default(), rows[0].len());
    // What a deeper product left there is not seen.
    for depth in [depth + 1, depth] {
        let sized = |values: &[f32]| Vec::from_iter(values.iter().copied().chain([9.0]).take(depth));
        left.reshape(rows.len(), depth);
        right.reshape(depth, columns.len());
        rows.iter().enumerate().for_each(|(at, row)| left.set_rows(GenericIsa::new(), at..at + 1, (&sized(row), 0)));
        columns.iter().enumerate().for_each(|(at, column)| right.set_column(GenericIsa::new(), at, &sized(column)));
    }
    let run = |kernel| {
        let mut out = vec![1.0_f32; rows.len() * columns.len()];
        let (left, right) = ((&left, 0..rows.len()), (&right, 0..columns.len()));
        Product { left, right, out: (&mut out, columns.len()), add: true }.run_with(kernel);
        Vec::from_iter(out.into_iter().map(f32::to_bits))
    };
    let results = Vec::from_iter(Kernel::all().into_iter().map(run));
    assert!(results.iter().all(|result| *result == results[0]));
    results[0].iter().map(|&bits| f32::from_bits(bits) - 1.0).collect()
}

#[test]
fn it_is_within_the_rounding_of_half_precision_at_every_edge() {
    let mut random = fastrand::Rng::with_seed(0);
    for (rows, depth, columns) in [(1, 1, 1), (6, 128, 64), (101, 511, 67), (13, 30, 200)] {
        let mut draw =
            |count| Vec::from_iter((0..count).map(|_| Vec::from_iter((0..depth).map(|_| random.f32() - 0.5))));
        let (rows, columns) = (draw(rows), draw(columns));
        let dot = |a: &Vec<f32>, b: &Vec<f32>| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let exact = Vec::from_iter(rows.iter().flat_map(|row| columns.iter().map(|column| dot(row, column))));
        let errors = Vec::from_iter(product(&rows, &columns).iter().zip(&exact).map(|(ours, exact)| ours - exact));
        let share = (dot(&errors, &errors) / dot(&exact, &exact)).sqrt();
        assert!(share < 2.5e-4, "{share} at a depth of {depth}");
    }
}

#[test]
fn the_largest_sums_do_not_overflow_and_nothing_stays_nothing() {
    let spike = [vec![-3.0], vec![0.0; 4095]].concat();
    let all = [vec![1.0; 4096], spike, vec![0.0; 4096]];
    let ours = product(&all, &all);
    let exact = [4096.0, -3.0, 0.0, -3.0, 9.0, 0.0, 0.0, 0.0, 0.0_f32];
    assert!(ours.iter().zip(exact).all(|(ours, exact)| (ours - exact).abs() <= exact.abs() * 1e-3), "{ours:?}");
    assert!(product(&[vec![f32::NAN, 1.0]], &[vec![1.0, 1.0]])[0].is_nan());
}
