use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use transom_linalg::Matrix;

use super::*;
use crate::tensor::to_matrix;
use crate::testing::{assert_close, assert_loss, differentiate, normal, on_cpu};

/// The kernel and the portable form must give the same output, and the same gradients of a random mix of it.
#[track_caller]
fn assert_same<const N: usize>(
    inputs: [Matrix; N],
    kernel: impl Fn([Tensor; N]) -> Tensor,
    portable: impl Fn([Tensor; N]) -> Tensor,
) {
    let expected = to_matrix(&portable(inputs.each_ref().map(on_cpu)));
    assert_close(&to_matrix(&kernel(inputs.each_ref().map(on_cpu))), &expected, 2e-5);
    let mix = on_cpu(&normal(expected.dim(), 99));
    let found = differentiate(&inputs, |inputs| (kernel(inputs) * mix.clone()).sum()).1;
    let expected = differentiate(&inputs, |inputs| (portable(inputs) * mix.clone()).sum()).1;
    found.iter().zip(&expected).for_each(|(found, expected)| assert_close(found, expected, 2e-4));
}

fn convolutions_agree(samples: usize, grid: Grid, window: Window, [inputs, outputs]: [usize; 2], relu: bool) {
    let parts = [
        normal((samples * grid.positions(), inputs), 1),
        normal((window.taps() * inputs, outputs), 2),
        normal((1, outputs), 3),
        normal((samples * window.output(grid).positions(), outputs), 4),
    ];
    let by = |convolve: fn(Tensor, Grid, Filter) -> Tensor| {
        move |[maps, weight, bias, shortcut]: [Tensor; 4]| {
            convolve(maps, grid, Filter { window, weight, bias: Some(bias), shortcut: Some(shortcut), relu })
        }
    };
    assert_same(parts, by(convolve), by(portable::convolve));
}

fn norms_agree(samples: usize, parts: usize, channels: usize, pooling: Pooling) {
    let inputs = [
        normal((parts * samples * pooling.length, channels), 1) + 5.0,
        normal((1, channels), 2),
        normal((1, channels), 3),
    ];
    let [found, expected] = [normalize, portable::normalize].map(|normalize| {
        let [maps, scale, shift] = inputs.each_ref().map(on_cpu);
        let moments =
            normalize(maps.clone(), scale.clone(), shift.clone(), Statistics::Batch { parts }, pooling).1;
        let inferred =
            normalize(maps, scale, shift, Statistics::Stored(&moments.clone().narrow(0, 0, 2)), pooling).0;
        [moments, inferred].map(|tensor| to_matrix(&tensor))
    });
    found.iter().zip(&expected).for_each(|(found, expected)| assert_close(found, expected, 2e-5));
    assert_same(
        inputs,
        |[maps, scale, shift]| normalize(maps, scale, shift, Statistics::Batch { parts }, pooling).0,
        |[maps, scale, shift]| {
            portable::normalize(maps, scale, shift, Statistics::Batch { parts }, pooling).0
        },
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn convolutions_of_photos(
        (samples, height, width) in (1usize..4, 1usize..9, 1usize..9),
        (radius, stride) in (0usize..3, 1usize..3),
        channels in [1usize..20, 1usize..80],
        relu: bool,
    ) {
        convolutions_agree(samples, Grid { height, width }, Window::square(2 * radius + 1, stride), channels, relu);
    }

    #[test]
    fn norms_with_any_pooling(samples in 4usize..9, parts in 1usize..3, channels in 1usize..40, length in 4usize..30, pool in 0usize..3) {
        norms_agree(samples, parts, channels, Pooling { length, pool: [Pool::Runs(1), Pool::Runs(2), Pool::Adaptive(4)][pool] });
    }
}

#[test]
fn work_that_is_cut_into_pieces() {
    convolutions_agree(7, Grid::line(400), Window::line(15), [2, 16], false);
    convolutions_agree(70, Grid::line(1), Window::line(1), [801, 301], false);
    norms_agree(9, 2, 24, Pooling { length: 501, pool: Pool::Adaptive(4) });
}

#[test]
fn convolution_is_the_direct_sum() {
    let (window, mix) = (Window::line(3), normal((2 * 4, 3), 3));
    assert_loss(
        [normal((2 * 6, 2), 1), normal((3 * 2, 3), 2)],
        |[maps, weight]| (convolve(maps, Grid::line(6), Filter::new(window, weight)) * on_cpu(&mix)).sum(),
        |[maps, weight]| {
            let term =
                |row: usize, out, k: usize| maps[[row / 4 * 6 + row % 4 + k / 2, k % 2]] * weight[[k, out]];
            mix.indexed_iter()
                .map(|((row, out), mix)| mix * (0..6).map(|k| term(row, out, k)).sum::<f64>())
                .sum()
        },
    );
}

#[test]
fn of_equal_values_one_gets_the_pooled_gradient() {
    let inputs =
        [ndarray::array![[1.0], [1.0], [0.0], [-2.0]], ndarray::array![[1.0]], ndarray::array![[9.0]]];
    let (pooling, statistics) = (Pooling { length: 4, pool: Pool::Runs(2) }, Statistics::Batch { parts: 1 });
    let (_, [maps, _, shift]) = differentiate(&inputs, |[maps, scale, shift]| {
        normalize(maps, scale, shift, statistics, pooling).0.sum()
    });
    assert_eq!(shift[[0, 0]], 2.0);
    assert!(maps.sum().abs() < 1e-6, "a shift of every input changes nothing");
}

#[test]
fn max_pooling_agrees() {
    let (grid, window) = (Grid { height: 7, width: 6 }, Window::square(3, 2));
    let maps = on_cpu(&normal((2 * grid.positions(), 5), 1).abs());
    assert_eq!(
        to_matrix(&max_pool(&maps, grid, window)),
        to_matrix(&portable::max_pool(&maps, grid, window))
    );
}

#[test]
fn optimisers_follow_their_formulas() {
    let [weight, mean, square, gradient] = [1, 2, 3, 4].map(|seed| normal((5, 7), seed).abs());
    let (update, decayed) = (Update { rate: 0.1, decay: 0.01 }, &gradient + 0.01 * &weight);
    for sgd in [sgd, portable::sgd] {
        let [moved, velocity] = sgd([&weight, &mean].map(on_cpu), &on_cpu(&gradient), update);
        assert_close(&to_matrix(&velocity), &(0.9 * &mean + &decayed), 1e-6);
        assert_close(&to_matrix(&moved), &(&weight - 0.1 * to_matrix(&velocity)), 1e-6);
    }
    let state = || [&weight, &mean, &square].map(on_cpu);
    let (first, second) = (0.9 * &mean + 0.1 * &decayed, 0.999 * &square + 0.001 * decayed.pow2());
    let step = (first / (1.0 - 0.9f64.powi(3))) / ((second / (1.0 - 0.999f64.powi(3))).sqrt() + 1e-8);
    assert_close(&to_matrix(&adam(state(), &on_cpu(&gradient), update, 3)[0]), &(&weight - 0.1 * step), 1e-5);
    let [found, expected] =
        [cpu::update::adam, portable::adam].map(|adam| adam(state(), &on_cpu(&gradient), update, 2.0));
    found
        .iter()
        .zip(&expected)
        .for_each(|(found, expected)| assert_close(&to_matrix(found), &to_matrix(expected), 1e-6));
}
