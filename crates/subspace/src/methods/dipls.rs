//! Domain-invariant partial least squares (Nikzad-Langerodi et al. 2018, 2020), for values.
//!
//! Each domain is centred by its own mean. A component's direction is then `(I + λ D / yᵀy)⁻¹ Xᵀy`, where `D` is the
//! difference of the domains' covariances with its eigenvalues made positive. So it follows the values, as in PLS, but
//! shuns the ways in which the domains vary differently. Both domains then lose what the component explains of them.
//! All of that needs only their covariances, so the rows are read once.

use ndarray::{Axis, s};
use rayon::prelude::*;
use transom_core::{
    Accepts, Algorithm, Context, Domains, Error, Method, Range, Result, Setting, Shape, preprocess, settings,
};
use transom_eval::intervals::Residuals;
use transom_eval::{Head, LearnerChoice, labelled};
use transom_learn::linear::Linear;
use transom_learn::{Design, Folds};
use transom_linalg::{Eigen, Matrix, Reduction, Vector, View, gram, matmul, rows};

use crate::lift::Lift;
use crate::projection::{Affine, Projection};

/// The most components that `auto` tries.
const MOST_COMPONENTS: usize = 30;
/// A component is worth having if it lowers the held-out squared error to this share of the least so far.
const GAIN: f64 = 0.98;
/// The search ends after this many components that are not.
const PATIENCE: usize = 4;
/// Less than this share of the rows' scatter is rounding error.
const NEGLIGIBLE: f64 = 1e-13;

pub static DIPLS: Method = Method {
    accepts: &[Accepts::Values, Accepts::Weights, Accepts::LabelledTarget],
    seeded: true,
    preprocess: preprocess::unadapted,
    ..Method::new::<DiPls>(
        "di-pls",
        "DIPLS",
        "Domain-invariant PLS: a linear calibration for values that carries over to another instrument",
    )
};

settings! {
    struct DiPls {
        components: Option<usize> =
            Setting::new("auto", Range::Count(1, 256), "Latent variables; auto is chosen on held-out rows"),
        lambda: Option<f64> = Setting::new(
            "auto",
            Range::Real(0.0, 1e18),
            "Weight of the difference between the domains' covariances; 0 is plain PLS, and auto suits each component",
        ),
    }
}

impl Algorithm for DiPls {
    type Model = Projection;

    fn memory(&self, shape: Shape) -> f64 {
        let width = shape.features.min(Design::COLUMNS) as f64;
        LearnerChoice::Linear.memory(shape, shape.features)
            + 8.0 * width * (shape.rows() as f64 + 60.0 * width)
    }

    fn fit(&self, domains: &Domains, context: &Context) -> Result<Projection> {
        let design = Design::fit(domains.rows(), Design::COLUMNS, context)?;
        let (mut features, weights) = (design.apply(domains.rows()), labelled::weights(domains));
        let (mut source, mut target) = features.view_mut().split_at(Axis(0), domains.shape().source_rows);
        let means =
            [rows::weighted_moments(source.view(), &weights[..source.nrows()]).0, rows::mean(target.view())];
        source -= &means[0];
        target -= &means[1];
        let covariance = gram(target.view()) / target.nrows() as f64;

        // The Gram matrix of the weighted [1, features, value] holds all that a fit needs of the labelled rows.
        let (width, level) = (features.ncols(), ndarray::aview1(domains.values()).mean().unwrap_or(0.0));
        let products = |listed: &[usize]| {
            rows::gram_of((listed.len(), width + 2), |range| {
                rows::build((range.len(), width + 2), |i, out| {
                    let row = listed[range.start + i];
                    (out[0], out[width + 1]) = (1.0, domains.values()[row] - level);
                    out[1..=width].copy_from_slice(rows::row(features.view(), row));
                    let root = weights[row].sqrt();
                    out.iter_mut().for_each(|cell| *cell *= root);
                })
            })
        };
        let (all, folds) = (products(&Vec::from_iter(0..weights.len())), labelled::folds(domains, context));
        let lambda = self.lambda.map(|lambda| lambda / design.factor.powi(2));
        let start = |products: Matrix| Pls::new(products, level, covariance.clone(), lambda);
        let trials = (0..folds.count()).map(|fold| start(&all - products(&folds.testing(fold)))).collect();
        let (count, held_out) = self.validate(trials, features.view(), &folds, domains, context)?;

        let mut pls = start(all);
        (0..count).try_for_each(|_| context.check().and_then(|()| pls.extend()))?;
        let found = pls.slopes.len();
        if found == 0 {
            return Err(Error::input(
                "no feature varies with the source's values, so there is nothing to fit",
            ));
        }
        if found < count && self.components.is_some() {
            context.notice(format!("the data gives {found} components, not {count}"));
        }
        let [source_map, map] = means.map(|mean| {
            let intercepts = -(mean + &pls.mean).dot(&pls.rotations);
            let Linear { weights, intercepts } =
                design.restore(Linear { weights: pls.rotations.clone(), intercepts });
            Affine { weights, offset: -intercepts }
        });
        let slopes = Vector::from(pls.slopes).insert_axis(Axis(1));
        let linear = Linear { weights: slopes, intercepts: Vector::from_elem(1, pls.level) };
        let residuals = Residuals::new(domains, &folds, held_out.view());
        let scores = |rows: View| map.apply(&Lift::Identity, rows, false);
        let head = Head::from_linear(domains, linear, residuals, scores, context)?;
        Ok(Projection::with_head(map, source_map, head))
    }
}

impl DiPls {
    /// The number of components, and the held-out predictions with that many. `trials` has a fit for each fold.
    fn validate(
        &self,
        mut trials: Vec<Pls>,
        features: View,
        folds: &Folds,
        domains: &Domains,
        context: &Context,
    ) -> Result<(usize, Matrix)> {
        let tests =
            Vec::from_iter((0..folds.count()).map(|fold| rows::select(features, &folds.testing(fold))));
        let (most, mut best) = (self.components.unwrap_or(MOST_COMPONENTS), None::<(usize, Matrix, f64)>);
        let weights = labelled::weights(domains);
        for count in 1..=most {
            context.progress("finding components", count - 1, most)?;
            trials.par_iter_mut().try_for_each(Pls::extend)?;
            if self.components.is_some_and(|wanted| count < wanted) {
                continue;
            }
            let held_out =
                folds.merge(&Vec::from_iter(trials.iter().zip(&tests).map(|(pls, test)| pls.predict(test))));
            let errors = folds.held().iter().zip(&held_out);
            let error = errors.map(|(&row, own)| weights[row] * (own - domains.values()[row]).powi(2)).sum();
            match &best {
                Some((last, _, least)) if error >= GAIN * least && count >= last + PATIENCE => break,
                Some((_, _, least)) if error >= GAIN * least => {}
                _ => best = Some((count, held_out, error)),
            }
        }
        Ok(best.map(|(count, held_out, _)| (count, held_out)).expect("there is a count to try"))
    }
}

/// The components so far, and what they have left of the data.
struct Pls {
    lambda: Option<f64>,
    /// The labelled rows' total weight, mean features and mean value.
    total: f64,
    mean: Vector,
    level: f64,
    /// `XᵀX`, `Xᵀy` and `yᵀy`.
    scatter: Matrix,
    cross: Vector,
    squares: f64,
    target_covariance: Matrix,
    /// A scatter too small to make a component of.
    floor: f64,
    /// For each component: the column that gives its score from centred rows, its loadings, and its slope.
    rotations: Matrix,
    loadings: Matrix,
    slopes: Vec<f64>,
}

impl Pls {
    /// From the Gram matrix of [1, features, value − `level`].
    fn new(products: Matrix, level: f64, target_covariance: Matrix, lambda: Option<f64>) -> Self {
        let (total, width) = (products[[0, 0]], target_covariance.nrows());
        let means = &products.slice(s![0, 1..]) / total;
        let centred = &products.slice(s![1.., 1..]) - outer(&means, total);
        Self {
            lambda,
            total,
            mean: means.slice(s![..width]).to_owned(),
            level: level + means[width],
            scatter: centred.slice(s![..width, ..width]).to_owned(),
            cross: centred.slice(s![width, ..width]).to_owned(),
            squares: centred[[width, width]],
            target_covariance,
            floor: NEGLIGIBLE * centred.diag().slice(s![..width]).sum(),
            rotations: Matrix::zeros((width, 0)),
            loadings: Matrix::zeros((width, 0)),
            slopes: Vec::new(),
        }
    }

    /// Adds a component, unless nothing is left to make one of.
    fn extend(&mut self) -> Result<()> {
        let mut direction = unit(self.cross.clone());
        let variance = direction.dot(&self.scatter.dot(&direction)) / self.total;
        if self.slopes.len() == direction.len() || variance * self.total <= self.floor || self.squares <= 0.0
        {
            return Ok(());
        }
        // `auto` halves a direction in which the domains' variances differ by as much as the plain direction has.
        let strength = self.lambda.map_or(1.0 / variance, |lambda| lambda / self.squares);
        if strength > 0.0 {
            // One vector is cheaper to take to the tridiagonal form and back than all eigenvectors are.
            let difference = Reduction::new((&self.scatter / self.total - &self.target_covariance).view())?;
            let Eigen { values, vectors } = difference.band.leading(direction.len())?;
            let reduced = difference.reduce(direction.insert_axis(Axis(1)));
            let shrunk =
                rows::combination(reduced.column(0), vectors.view()) / (values.abs() * strength + 1.0);
            direction =
                unit(difference.restore(vectors.dot(&shrunk).insert_axis(Axis(1))).remove_axis(Axis(1)));
        }
        let (image, target_image) = (self.scatter.dot(&direction), self.target_covariance.dot(&direction));
        let (own, target) = (direction.dot(&image), direction.dot(&target_image));
        if own <= self.floor {
            return Ok(());
        }
        let slope = self.cross.dot(&direction) / own;
        self.scatter -= &outer(&image, 1.0 / own);
        self.cross.scaled_add(-slope, &image);
        self.squares -= slope * slope * own;
        if target * self.total > self.floor {
            self.target_covariance -= &outer(&target_image, 1.0 / target);
        }
        let rotation = &direction - self.rotations.dot(&direction.dot(&self.loadings));
        self.rotations.push_column(rotation.view()).expect("the widths agree");
        self.loadings.push_column((image / own).view()).expect("the widths agree");
        self.slopes.push(slope);
        Ok(())
    }

    fn predict(&self, features: &Matrix) -> Matrix {
        let weights = self.rotations.dot(&ndarray::aview1(&self.slopes));
        let intercept = self.level - self.mean.dot(&weights);
        matmul(features.view(), weights.insert_axis(Axis(1)).view()) + intercept
    }
}

/// `scale · v vᵀ`.
fn outer(vector: &Vector, scale: f64) -> Matrix {
    &vector.view().insert_axis(Axis(1)) * &(vector * scale)
}

fn unit(mut vector: Vector) -> Vector {
    rows::unit(vector.as_slice_mut().expect("the layout is standard"));
    vector
}
