//! A convex quadratic programme with bounds on each unknown and on their mean, by Mehrotra's interior-point method.

use ndarray::{Axis, concatenate, s};
use transom_core::{Context, Result};
use transom_linalg::{Cholesky, Matrix, Vector, View, rows};

const MOST_STEPS: usize = 60;
/// The mean product of a bound's slack and its multiplier at which to stop.
const TOLERANCE: f64 = 1e-7;
/// A step goes this share of the way to the nearest bound.
const REACH: f64 = 0.99;

/// Minimises `½ xᵀ square x − aimᵀx`, where each `x` is from 0 to `bound` and their mean is within `leeway` of 1.
/// `square` is positive semidefinite with entries of about 1. `bound` is above 1, and `leeway` above 0.
pub fn minimise(square: View, aim: &Vector, bound: f64, leeway: f64, context: &Context) -> Result<Vector> {
    let n = aim.len();
    // There is a lower bound for each unknown and for their mean, and then an upper one for each of those.
    let rise = |x: &Vector| {
        let own = concatenate![Axis(0), x.view(), [x.sum() / n as f64]];
        concatenate![Axis(0), own, -&own]
    };
    let push = |forces: &Vector| {
        let net = &forces.slice(s![..=n]) - &forces.slice(s![n + 1..]);
        &net.slice(s![..n]) + net[n] / n as f64
    };
    let mut x = Vector::ones(n);
    let mut slacks = concatenate![Axis(0), x, [leeway], Vector::from_elem(n, bound - 1.0), [leeway]];
    let mut multipliers = (square.dot(&x) - aim).abs().mean().unwrap_or(0.0).max(1.0) / &slacks;
    for _ in 0..MOST_STEPS {
        context.check()?;
        let gap = slacks.dot(&multipliers);
        if gap < TOLERANCE * slacks.len() as f64 {
            break;
        }
        let (downhill, stiffness) = (aim - square.dot(&x), &multipliers / &slacks);
        let both = &stiffness.slice(s![..=n]) + &stiffness.slice(s![n + 1..]);
        let mut normal: Matrix = &square + both[n] / (n * n) as f64;
        normal.diag_mut().scaled_add(1.0, &both.slice(s![..n]));
        // Rounding can end the method early, and every point on its way is within the bounds.
        let Ok(factor) = Cholesky::new(rows::plus_identity(normal, 1e-11)) else { break };

        // Newton's step towards these products of slack and multiplier, and how much of it is allowed.
        let step = |products: Vector| {
            let forces = products / &slacks;
            let dx = factor.solve((&downhill + push(&forces)).insert_axis(Axis(1))).remove_axis(Axis(1));
            let d_slacks = rise(&dx);
            let d_multipliers = forces - &multipliers - &stiffness * &d_slacks;
            let falls = (&d_slacks / &slacks).into_iter().chain(&d_multipliers / &multipliers);
            let length = REACH / falls.fold(REACH, |most, fall| f64::max(most, -fall));
            (dx, d_slacks, d_multipliers, length)
        };
        let (_, d_slacks, d_multipliers, length) = step(Vector::zeros(slacks.len()));
        let reachable = (&slacks + &d_slacks * length).dot(&(&multipliers + &d_multipliers * length));
        let centring = (reachable / gap).powi(3) * gap / slacks.len() as f64;
        let (dx, d_slacks, d_multipliers, length) = step(centring - d_slacks * d_multipliers);
        x.scaled_add(length, &dx);
        slacks.scaled_add(length, &d_slacks);
        multipliers.scaled_add(length, &d_multipliers);
    }
    Ok(x)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn with_the_identity_it_finds_the_nearest_allowed_point() {
        let nearest = |aim: Vector, leeway, expected: Vector| {
            let found = minimise(Matrix::eye(3).view(), &aim, 2.0, leeway, &Context::new(0)).unwrap();
            assert!((&found - expected).iter().all(|gap| gap.abs() < 1e-5), "{found}");
        };
        nearest(array![-1.0, 0.7, 5.0], 0.5, array![0.0, 0.7, 2.0]);
        nearest(array![-1.0, 0.1, 0.4], 0.5, array![0.0, 0.6, 0.9]);
        nearest(array![1.5, 2.0, 9.0], 0.5, array![1.0, 1.5, 2.0]);
    }
}
