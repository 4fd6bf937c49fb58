//! Penalised least squares for every fold and several penalties, from one pass over the rows.

use ndarray::{Axis, s};
use rayon::prelude::*;
use transom_core::Result;
use transom_linalg::{Cholesky, Matrix, View, gram, rows};

use crate::affine::Linear;
use crate::examples::{Examples, Validated};

/// Rows whose features are held at once.
const BLOCK: usize = 4096;

/// Minimises the weighted squared error on the rows `listed` plus `strength · wᵀ penalty w`, with a free intercept.
/// Of the `strengths`, the one with the least held-out error is taken. `lift` turns rows into features.
pub(crate) fn fit(
    examples: Examples,
    listed: &[usize],
    lift: impl Fn(Matrix) -> Matrix + Sync,
    penalty: View,
    strengths: &[f64],
) -> Result<Validated<Linear>> {
    let (folds, width) = (examples.folds, penalty.nrows());
    let features = |listed: &[usize]| lift(rows::select(examples.rows, listed));
    // The Gram matrix of [1, features, aims] holds both sides of the normal equations.
    let products = |listed: &[usize], features: View| {
        let aims = examples.answers.aims(listed);
        let design = rows::build((listed.len(), 1 + width + aims.ncols()), |i, out| {
            out[0] = 1.0;
            out[1..=width].copy_from_slice(rows::row(features, i));
            out[1 + width..].copy_from_slice(rows::row(aims.view(), i));
            let root = examples.weights[listed[i]].sqrt();
            out.iter_mut().for_each(|cell| *cell *= root);
        });
        gram(design.view())
    };
    let tests: Vec<(Matrix, Matrix)> = (0..folds.count())
        .into_par_iter()
        .map(|fold| {
            let testing = folds.testing(fold);
            let features = features(&testing);
            (products(&testing, features.view()), features)
        })
        .collect();
    let always: Vec<usize> = listed.iter().copied().filter(|&row| folds.of(row).is_none()).collect();
    let mut total = tests[1..].iter().fold(tests[0].0.clone(), |total, test| total + &test.0);
    for block in always.chunks(BLOCK) {
        total += &products(block, features(block).view());
    }

    let solve = |products: &Matrix, strength: f64| -> Result<Linear> {
        let mut normal = products.slice(s![..=width, ..=width]).to_owned();
        normal.slice_mut(s![1.., 1..]).scaled_add(strength, &penalty);
        // Rounding in the sums must not outweigh a weak penalty.
        normal.diag_mut().mapv_inplace(|value| value + 1e-11 * value.abs() + 1e-9);
        let solution = Cholesky::new(normal)?.solve(products.slice(s![..=width, 1 + width..]).to_owned());
        let (intercepts, weights) = solution.view().split_at(Axis(0), 1);
        Ok(Linear { weights: rows::copy(weights), intercepts: intercepts.row(0).to_owned() })
    };
    let trainings: Vec<Matrix> = tests.iter().map(|test| &total - &test.0).collect();
    let validate = |strength: f64| -> Result<Matrix> {
        let parts = trainings.par_iter().zip(&tests);
        let parts = parts.map(|(training, test)| Ok(solve(training, strength)?.scores(test.1.view())));
        Ok(folds.merge(&parts.collect::<Result<Vec<_>>>()?))
    };
    let mut best: Option<(f64, f64, Matrix)> = None;
    for &strength in strengths {
        let held_out = validate(strength)?;
        let error = examples.squared_error(held_out.view());
        if best.as_ref().is_none_or(|best| error < best.0) {
            best = Some((error, strength, held_out));
        }
    }
    let (_, strength, held_out) = best.expect("there is a strength to try");
    Ok(Validated { model: solve(&total, strength)?, held_out })
}
